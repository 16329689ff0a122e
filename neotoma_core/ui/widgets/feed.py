"""What happened, as lists: timeline items by day, and the latest changes."""

from collections.abc import Mapping
from datetime import datetime
from itertools import groupby

from neotoma_core import wording
from neotoma_core.exporting.spreadsheet import flattened
from neotoma_core.results import Attribution, Change, FieldChange, Page, Timeline, TimelineItem
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, decision, mention, type_badge
from neotoma_core.ui.markup import Content, Html, joined, tag, text
from neotoma_core.ui.widgets import lines

_CHANGES_SHOWN, _ENTITIES_SHOWN = 4, 2


def by_day(timeline: Timeline, display: Display, *, named: bool = True) -> list[Html]:
    """Return items under their days. They need not be `named` on their entity's page."""
    return [
        tag(
            "section.day",
            tag("h3", wording.day(day), tag("span.small.muted", f"{day:%A}")),
            tag("ul", (_item(item, timeline.names, display, named) for item in items)),
        )
        for day, items in groupby(timeline.items, lambda item: item.day)
    ]


def latest(changes: Page[Change], display: Display) -> Html:
    """Return changes, each with what it touched, who made it and when."""

    def line(change: Change) -> tuple[Content, Content]:
        summary = tag("del" if change.undone else "span", text(change.summary))
        shown = change.entities[:_ENTITIES_SHOWN]
        more = f" and {change.touched - len(shown):,} more" if change.touched > len(shown) else None
        touched = joined(", ", (mention(one.id, one.name) for one in shown)), more
        actor = tag("a", text(wording.actor(change.actor)), href=address.to("sources", actor=change.actor))
        what = tag("a.plain", summary, href=address.to("sources", change=change.id))
        when = display.moment(change.recorded_at), " · by ", actor, " · undone" * change.undone
        return what, (tag("div.brief", touched), when)

    return lines(map(line, changes.items))


def _item(item: TimelineItem, names: Mapping[str, str], display: Display, named: bool) -> Html:
    time = f"{datetime.fromisoformat(item.at).astimezone(display.zone):%H:%M}" if "T" in item.at else "All day"
    fields = display.fields(item.entity_type)
    details: Content
    if item.field:
        verb = "Cancelled" if item.cancelled else display.label(item.entity_type, item.field)
        verb, time = ("Still on, since", "All day") if item.ongoing and not item.cancelled else (verb, time)
        value = None if item.value == item.at else display.value(item.value, fields.get(item.field), names)
        amount = display.look_up_amount(item.entity_id, item.entity_type) if named else ""
        details = joined(" · ", [value, amount and text(amount)])
    else:
        how, decided = wording.how_said(item.observation), item.observation.decision
        verb = "Added" if item.created else "Changed" if how in ("written", "approved") else how.capitalize()
        verb += f" as “{item.merged_name}”" if item.merged_name else ""
        changes = _telling(item, display)
        shown = [one if one.field in fields else _flat(one) for one in changes[:_CHANGES_SHOWN]]
        more = len(changes) - len(shown)
        details = (
            decided and decision(decided),
            display.changes(item.entity_type, shown, names),
            tag("span.muted", f"and {more} more") if more else None,
        )
    field_name = item.field or next((change.field for change in item.changes), None)
    trace = address.to("entity", id=item.entity_id, field=field_name, observation=item.observation.id)
    if not item.field and item.observation.kind in ("merge", "decision"):
        trace = address.to("sources", change=item.observation.change_id)
    subject = (mention(item.entity_id, item.entity_name), " ", type_badge(item.entity_type), " ") if named else None
    what = tag("a.plain.muted" if named else "a.plain", text(verb), href=trace, title="See why")
    body = tag("div", _origin(item.observation), subject, what, tag("div.small", details))
    return tag("li", tag("span.small.muted", time), body)


def _telling(item: TimelineItem, display: Display) -> list[FieldChange]:
    """Return an item's changes, the schema's fields first, without the name that a new entity already shows."""
    schema = display.schema(item.entity_type)
    changes = [one for one in item.changes if not (item.created and schema and one.field == schema.name_field)]
    fields = display.fields(item.entity_type)
    return sorted(changes, key=lambda one: one.field not in fields or one.field == "other_details")


def _flat(change: FieldChange) -> FieldChange:
    before, after = (None if value is None else flattened(value) for value in (change.before, change.after))
    return FieldChange(field=change.field, before=before, after=after)


def _origin(said: Attribution) -> Html:
    if said.source.kind == "file":
        words = joined(", ", [text(said.source.name), said.source.place])
        return tag("a.from", words, href=address.to("sources", source=said.source.id))
    verb = wording.how_said(said)
    return tag(
        "a.from", f"{verb} by ", text(wording.actor(said.actor)), href=address.to("sources", change=said.change_id)
    )
