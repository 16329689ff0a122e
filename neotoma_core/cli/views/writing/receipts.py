"""Receipts and import reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.model.values.text import counted
from neotoma_core.wording import Wording, balances_added_up, remembered_choices, short

if TYPE_CHECKING:
    from neotoma_core.results import ImportReport, Outcome, Overwrite, Page, Receipt, Relative

_SHOWN = 20


def receipt(result: Receipt, wording: Wording) -> None:
    """Print a change, and what it did to each entity."""
    terminal.line(f"{result.change_id}: {result.summary}")
    shown = result.entities[:_SHOWN]
    terminal.table(("id", "type", "name", "outcome"), [(e.id, e.type, short(e.name), _outcome(e)) for e in shown])
    paging.rest(_SHOWN, len(result.entities), "With --json, a receipt lists every entity.")
    meant = {one.type: one.nearest["entity_type"] for one in result.entities if "entity_type" in one.nearest}
    for given, known in meant.items():
        terminal.note(f"Warning: {given} has no schema. If it means {known}, see `neotoma review pending`.")
    if overruled := sum(bool(one.overruled) for one in result.entities):
        subject = counted(overruled, "record")
        terminal.note(f"Warning: {subject} disagreed with a correction, which stands. See `neotoma review pending`.")


def still_linked(linked: Page[Relative]) -> None:
    """Warn of the entities that stay when one that they are linked with is deleted."""
    if linked.total:
        names = ", ".join(f"{short(one.name, 40)} ({one.type})" for one in linked.items)
        more = f" and {rest:,} more" if (rest := linked.total - len(linked.items)) else ""
        terminal.note(f"Warning: still linked to it, and not deleted with it: {names}{more}.")


def _outcome(one: Outcome) -> str:
    parts = {
        "changed": [] if one.created else one.changed,
        "preserved": one.preserved,
        "overruled": one.overruled,
        "resembles": [f"{short(near.name, 40)} ({near.id})" for near in one.near],
    }
    notes = [f"{word} {', '.join(names)}" for word, names in parts.items() if names]
    return "; ".join([*["created"] * one.created, *notes, *["deleted, so hidden"] * one.deleted])


def import_report(report: ImportReport, wording: Wording) -> None:
    """Print what an import did, or would do."""
    if report.format == "neotoma" and report.change_id:
        entities = counted(report.total, "entity", "entities")
        terminal.line(f"Restored the log in {report.file}, up to its {report.change_id}: {entities}.")
        return
    start = f"{report.change_id}: {'Already imported' if report.repeated else 'Imported'}"
    types = ", ".join(f"{count:,} {name}" for name, count in report.types.items())
    terminal.line(
        f"{start if report.change_id else 'Dry run, nothing stored:'} {report.file}, "
        f"{counted(report.total, 'record')}{f' ({types})' if types else ''}, read as {report.format}"
        f"{f' in {report.encoding}' if report.encoding else ''}."
    )
    left = report.skipped - report.unchanged - report.unreadable
    rest = f", {left:,} left in the source" if left else ""
    terminal.line(
        f"{report.created:,} created, {report.updated:,} updated, "
        f"{report.unchanged:,} unchanged, {report.unreadable:,} unreadable{rest}."
    )
    if report.repeated:
        return
    for line in remembered_choices(report):
        terminal.line(line)
    if report.remembered:
        terminal.line("An option that you pass takes the place of the remembered one.")
    if added_up := balances_added_up(report):
        terminal.line(added_up)
    mapped = _mapping(report)
    if mapped:
        terminal.line()
        terminal.table(("columns", "field", "preserved"), mapped, right=["preserved"])
    if report.preserved and report.change_id:
        terminal.line("Preserved values are kept as given. To give them a field, see `neotoma review pending`.")
    if report.overwrites:
        terminal.line()
        terminal.line(
            f"{counted(report.overwritten, 'existing value')} {'changed' if report.change_id else 'would change'}:"
        )
        rows = [_overwrite(one, wording) for one in report.overwrites[:_SHOWN]]
        terminal.table(("id", "name", "field", "before", "after"), rows)
        paging.rest(len(rows), report.overwritten)
    if report.name_matches:
        terminal.line()
        went = "went" if report.change_id else "would go"
        terminal.line(f"{counted(report.matched_by_name, 'row')} {went} into an existing entity by name alone:")
        rows = [(one.place, one.entity_id, short(one.entity_name)) for one in report.name_matches[:_SHOWN]]
        terminal.table(("place", "id", "name"), rows)
        paging.rest(len(rows), report.matched_by_name, "With --json, a report lists more of them.")


def _mapping(report: ImportReport) -> list[tuple[str, str, str]]:
    """Return each field with the columns that fed it, and then each column that only gave preserved values."""
    fed: dict[str, list[str]] = {}
    for column, field in report.columns.items():
        if field:
            fed.setdefault(field, []).append(column)
    counts = {name: f"{count:,}" for name, count in report.preserved.items()}
    rows = [(short(", ".join(columns)), field, counts.get(field, "")) for field, columns in fed.items()]
    return rows + [(short(name), "", count) for name, count in counts.items() if name not in fed]


def _overwrite(one: Overwrite, wording: Wording) -> tuple[str, ...]:
    values = (wording.of_field(one.entity_type, one.field, value) for value in (one.before, one.after))
    return one.entity_id, short(one.entity_name), one.field, *map(short, values)


def import_warnings(report: ImportReport) -> None:
    """Print an import's warnings and unreadable rows on standard error."""
    for warning in report.warnings:
        terminal.note(f"Warning: {warning}")
    for problem in report.problems[:_SHOWN]:
        terminal.note(f"Warning: {report.file}, {problem.place} was skipped: {problem.reason}")
    if report.unreadable > _SHOWN:
        terminal.note(f"Warning: {counted(report.unreadable - _SHOWN, 'more row')} could not be read.")
