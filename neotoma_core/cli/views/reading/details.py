"""One entity: its values, where they came from, and what they have been."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.cli.views.writing import filing
from neotoma_core.wording import Wording, decided, long, short, verbatim

if TYPE_CHECKING:
    from neotoma_core.results import Entity, Evidence, History, Observation, Page, Provenance

_SOURCE_LINES = 30


def entity(found: Entity, wording: Wording) -> None:
    """Print an entity's fields, and then its preserved values with their reasons."""
    terminal.line(f"{short(found.name)}  ({found.type}{', deleted' if found.deleted else ''})  {found.id}")
    values = found.fields | {name: None for name in found.pinned if name not in found.fields}

    def mark(name: str) -> str:
        return "pinned" if name in found.pinned else f"filed by {found.filed[name]}" if name in found.filed else ""

    rows = [
        (name, long(wording.of_field(found.type, name, value, found.names)), mark(name))
        for name, value in values.items()
    ]
    if rows:
        terminal.line()
        terminal.table(("", "", ""), rows)
    if found.preserved:
        terminal.line()
        kept = [(name, long(verbatim(value)), found.reasons.get(name, "")) for name, value in found.preserved.items()]
        terminal.table(("preserved", "value", "reason"), kept)


def provenance(why: Provenance, wording: Wording, offset: int) -> None:
    """Print a value, the rule that chose it, its observations, and the source's own text of the first."""
    entity_type = wording.type_of(why.entity_id)

    def worded(value: object, *, as_given: bool = False) -> str:
        return short(verbatim(value) if as_given else wording.of_field(entity_type, why.field, value, why.names), 200)

    value = worded(why.value, as_given=why.policy == "preserved")
    terminal.line(f"{why.field} of {short(wording.name_of(why.entity_id))}: {value}")
    terminal.line(why.explanation)
    if why.rule:
        filing.behind_value(why, why.rule, wording)
    if why.admitted and why.admitted.version > 1:
        when = wording.time(why.admitted.recorded_at)
        terminal.line(f"In the schema since version {why.admitted.version}, {when}. {why.admitted.reason}")
    for one in why.decisions:
        terminal.line(f"{wording.time(one.recorded_at)}, {one.change_id}: {decided(one)}.")
    if why.rule and not why.total:
        return
    terminal.line()
    if why.elements:
        brought = [(worded(one.value), one.observation.id, str(one.observation.source)) for one in why.elements]
        terminal.table(("element", "brought by", "source"), brought)
        terminal.line()
    rows = [
        (
            one.id,
            wording.time(one.observed_at),
            worded(one.value, as_given=one.outcome == "preserved") + _as_typed(one),
            one.outcome,
            str(one.source),
        )
        for one in why.observations
    ]
    terminal.table(("id", "observed", "value", "outcome", "source"), rows)
    paging.total(len(rows), why.total, offset, "observation")
    if why.observations and why.observations[0].kind != "merge":
        _source_text(why.observations[0], wording)


def _as_typed(evidence: Evidence) -> str:
    return f" (typed {short(evidence.typed, 40)})" if evidence.typed not in (None, evidence.value) else ""


def _source_text(evidence: Evidence, wording: Wording) -> None:
    excerpt = wording.memory.excerpt(evidence.id, context=0)
    terminal.line()
    terminal.line(
        f"{evidence.id}, {excerpt.source}, recorded {wording.time(evidence.recorded_at)} in {evidence.change_id}:"
    )
    if evidence.quote is not None:
        terminal.line(f"  Quoted from {evidence.source_message}: {long(evidence.quote)}")
    lines = [(str(number), text) for number, text in enumerate(excerpt.lines[:_SOURCE_LINES], excerpt.first_line)]
    if excerpt.header:
        lines.insert(0, ("columns", ", ".join(excerpt.header)))
    margin = max((len(number) for number, _ in lines), default=0)
    for number, text in lines:
        terminal.line(f"  {number:>{margin}} | {long(text)}" if excerpt.source.kind == "file" else f"  {long(text)}")
    paging.rest(_SOURCE_LINES, len(excerpt.lines), "`neotoma observations --json` has the whole record.")


def history(page: History, wording: Wording, entity_type: str) -> None:
    """Print the values that fields have had."""
    rows = [
        (
            step.field,
            f"{short(verbatim(step.value))} (preserved)"
            if step.preserved
            else short(wording.of_field(entity_type, step.field, step.value, page.names)),
            wording.time(step.since),
            wording.time(step.until) if step.until else "",
            f"{step.repeats:,}" if step.repeats else "",
            str(step.observation.source),
        )
        for step in page.items
    ]
    terminal.table(("field", "value", "since", "until", "repeats", "source"), rows, right=["repeats"])
    paging.total(len(rows), page.total, page.offset, "value")


def observations(page: Page[Observation], wording: Wording) -> None:
    """Print what each source said, as it was given."""
    rows = [
        (
            one.id,
            wording.time(one.observed_at),
            str(one.source) + ("" if one.kind == "observation" or one.decision else f" ({one.kind})"),
            "\n".join(f"{short(name)}: {short(verbatim(value))}" for name, value in one.fields.items() if value != ""),
        )
        for one in page.items
    ]
    terminal.table(("id", "observed", "source", "said"), rows)
    paging.total(len(rows), page.total, page.offset, "observation")
