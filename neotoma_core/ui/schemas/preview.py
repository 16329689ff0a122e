"""What a decision or a schema change would do, before it is made."""

from collections.abc import Iterable, Mapping, Sequence

from neotoma_core.model.schema.definition import Field
from neotoma_core.results import Entity, Preview, PreviewRow, Sample
from neotoma_core.ui.display import NOTHING, Display, mention, source
from neotoma_core.ui.markup import Content, Html, tag, text
from neotoma_core.ui.widgets import figure, heading, table

_ROWS = 3


def preview(
    effect: Preview, fields: Mapping[str, Field], display: Display, *, is_merge: bool = False, with_diff: bool = True
) -> Html:
    """Return a preview. `fields` are the definitions that would hold afterwards."""
    lost = effect.lost_events
    figures = (
        figure(effect.entities, "entity touched", "entities touched"),
        figure(effect.converted, "value converts", "values convert") if effect.diff else None,
        figure(effect.unconverted, "would not convert", is_risk=True) if effect.diff else None,
        figure(effect.lost, "value leaves", "values leave", is_risk=True) if effect.lost else None,
        figure(effect.overlaps, "already has a value", "already have a value", is_risk=True) if effect.diff else None,
        figure(effect.created, "entity is added", "entities are added") if effect.created else None,
        figure(effect.joined, "duplicate is merged", "duplicates are merged") if effect.joined else None,
        figure(effect.events, "new timeline event", "new timeline events"),
        figure(lost, "event leaves the timeline", "events leave the timeline", is_risk=True) if lost else None,
    )
    rows = [_row(row, fields, display) for row in effect.rows[:_ROWS]]
    first = f"{len(rows)} of {effect.entities:,}" if len(rows) < effect.entities and not is_merge else "Entity"
    overlap = "Where an entity has a value already, the field's policy decides between them. Both stay in its history."
    failures = _some(effect.failures, effect.unconverted, "Would stay preserved")
    leaving = _some(effect.leaving, effect.lost, "Would be left only in the history")
    joins = _some(effect.joins, effect.joined, "Would be merged into")
    dated = _some(effect.dated, effect.events, "Would appear on the timeline")
    return tag(
        "section.preview",
        heading("Preview", "Nothing changes until you decide"),
        diff(effect.diff) if with_diff else None,
        None if is_merge else tag("div.figures", figures),
        table([first, "Before", "After"], rows) if rows else None,
        tag("p.small.muted", overlap) if effect.overlaps else None,
        samples(effect.joins, display, joins) if effect.joins and not is_merge else None,
        samples(effect.leaving, display, leaving) if effect.leaving else None,
        samples(effect.failures, display, failures) if effect.failures else None,
        samples(effect.dated, display, dated, Field(type="datetime", list=True)) if effect.dated else None,
    )


def diff(lines: Iterable[str]) -> Html:
    """Return the differences between two versions of a schema."""
    return tag("ul.diff", (tag("li", text(line)) for line in lines))


def samples(some: Sequence[Sample], display: Display, caption: str, field: Field | None = None) -> Html:
    """Return values, each with its entity and its source."""
    rows = (
        (
            (display.value(one.value, field, {}), tag("div.small.muted", text(one.note)) if one.note else None),
            (mention(one.entity_id, one.entity_name), tag("div.small.muted", source(one.source))),
        )
        for one in some
    )
    return tag("div.samples", table([caption, "Entity and source"], rows))


def _some(shown: Sequence[Sample], total: int, caption: str) -> str:
    return f"{caption} ({len(shown)} of {total:,})" if len(shown) < total else caption


def _row(row: PreviewRow, fields: Mapping[str, Field], display: Display) -> list[Content]:
    before, after, changed = row.before, row.after, [change.field for change in row.changes]
    if before is None:
        known = display.fields(after.type) | dict(fields)
        return [(text(after.name), " (new)"), NOTHING, _side(after, changed, after.preserved, known, display)]
    moved = [key for key in before.preserved | after.preserved if before.preserved.get(key) != after.preserved.get(key)]
    name = mention(before.id, before.name)
    if not changed and not moved:
        return [name, tag("span.muted", "No change"), None]
    now = display.fields(before.type)
    return [
        name,
        _side(before, changed, moved, now, display),
        _side(after, changed, moved, now | dict(fields), display),
    ]


def _side(
    entity: Entity, changed: Iterable[str], moved: Iterable[str], fields: Mapping[str, Field], display: Display
) -> Content:
    def line(name: str, *value: Content) -> Html:
        return tag("div", tag("span.muted", text(name)), " ", value)

    mark = tag("span.mark", "preserved")
    held = (name for name in changed if name in entity.fields)
    kept = (key for key in moved if key in entity.preserved)
    return [
        *(line(name, display.value(entity.fields[name], fields.get(name), entity.names)) for name in held),
        *(line(key, display.value(entity.preserved[key], None, {}), " ", mark) for key in kept),
    ] or NOTHING
