"""What a decision or a schema change does to the data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import agents, paging
from neotoma_core.model.values.text import Json, counted
from neotoma_core.wording import NOTHING, Wording, short, verbatim

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Entity, Preview, Sample


def preview(result: Preview, wording: Wording) -> None:
    """Print what a change would do."""
    _effects(result, wording)
    terminal.line("Nothing has changed yet.")


def applied(result: Preview, memory: Memory) -> None:
    """Print the preview of a change that has just been made."""
    _effects(result, Wording(memory))


def _effects(result: Preview, wording: Wording) -> None:
    terminal.line(result.title)
    for write in result.writes:
        agents.effects(write, wording)
    if result.writes:
        return
    if not result.title.endswith("; ".join(result.diff)):
        for line in result.diff:
            terminal.line(f"- {line}")
    effects = [f"Touches {counted(result.entities, 'entity', 'entities')}"]
    effects += [f"reads {counted(result.converted, 'value')}"] * bool(result.converted)
    effects += [f"leaves {counted(result.unconverted, 'value')} preserved"] * bool(result.unconverted)
    effects += [f"keeps {counted(result.lost, 'value')} only in the history"] * bool(result.lost)
    effects += [f"adds {counted(result.events, 'timeline item')}"] * bool(result.events)
    effects += [f"starts {counted(result.created, 'entity', 'entities')}"] * bool(result.created)
    effects += [f"merges {counted(result.joined, 'duplicate')}"] * bool(result.joined and result.diff)
    effects += [f"takes {counted(result.lost_events, 'item')} off the timeline"] * bool(result.lost_events)
    terminal.line(f"{', '.join(effects)}.")
    if result.overlaps:
        holders = counted(result.overlaps, "entity has", "entities have")
        terminal.line(f"{holders} a value in that field already.")
    rows = [
        (
            row.before.id if row.before else "(new)",
            short(row.after.name),
            change.field,
            _value(row.before, change.field, change.before, wording),
            _value(row.after, change.field, change.after, wording),
        )
        for row in result.rows
        for change in row.changes
    ]
    if result.rows and not rows:
        terminal.line("No field changes its value in the entities sampled.")
    if rows:
        terminal.line()
        terminal.table(("id", "name", "field", "before", "after"), rows)
        if result.diff and (shown := sum(bool(row.changes) for row in result.rows)) < result.entities:
            terminal.line(f"This shows {shown} of the {result.entities:,} entities touched.")
    _samples("merged into", result.joins if result.diff else [], result.joined)
    _samples("preserved", result.failures, result.unconverted)
    _samples("only in the history", result.leaving, result.lost)
    if result.dated:
        terminal.line()
        dated = [(wording.time(verbatim(one.value)), short(one.entity_name), one.note) for one in result.dated]
        terminal.table(("on the timeline", "name", "field"), dated)
        paging.rest(len(dated), result.events)
    terminal.line()


def _samples(heading: str, samples: list[Sample], total: int) -> None:
    if samples:
        terminal.line()
        rows = [(one.entity_id, short(verbatim(one.value)), one.note, str(one.source)) for one in samples]
        terminal.table(("id", heading, "reason", "source"), rows)
        paging.rest(len(rows), total)


def _value(entity: Entity | None, field: str, value: Json, wording: Wording) -> str:
    if entity is None:
        return NOTHING
    if value is None and field in entity.preserved:
        return f"{short(verbatim(entity.preserved[field]))} (preserved)"

    # The store's schema is only one side of a preview, so it cannot tell which values are refs.
    def named(element: Json) -> Json:
        return entity.names.get(element, element) if type(element) is str else element

    return short(wording.of_field(entity.type, field, [*map(named, value)] if type(value) is list else named(value)))
