"""An entity's story: all that is linked to it or mentions it, in order of time, and what that adds up to."""

from operator import attrgetter
from typing import NamedTuple

from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.times import from_micros, instant_text
from neotoma_core.recall.statuses import closed_values, not_closed
from neotoma_core.recall.story.money import money
from neotoma_core.recall.text.words import PARTIES
from neotoma_core.results import Page, Story, StoryItem
from neotoma_core.store import (
    AsOf,
    Mentioned,
    Quote,
    Selection,
    Tracked,
    Window,
    as_mention,
    dated,
    neighbours,
    series,
)

_PAST_ONLY = ("message", "transaction", "note")
"""At an earlier time, these are left out if they are dated later. A meeting or a deadline is known ahead."""
_SHOWN = Window(10, 0)


class Asked(NamedTuple):
    """Which items of a story are wanted, and the moment that divides the last contact from the next."""

    entity_type: str | None
    only_mentions: bool
    window: Window
    now: int
    owner_id: str | None


def story(as_of: AsOf, subject: Tracked, asked: Asked) -> Story:
    """Return an entity's story. A firm's takes in its people's, and an invoice brings its payments."""
    reader, direct = as_of.reader, as_of.linked([subject.n])
    rows = dated.Dated(as_of, direct)
    linked = rows.by_type()
    people = _people(as_of, subject, linked, asked.owner_id)
    between = [*people, *sorted(linked.get("invoice", ()))]
    if indirect := _indirect(as_of, people, linked.get("invoice", set())) - direct - {subject.n}:
        rows.add(as_of, indirect)
        linked = rows.by_type()
    mentioned = Mentioned(as_of, [subject.n, *people], {subject.n}.union(*linked.values()))
    # People and firms are no items of a story that they are linked to: nothing happened by their being there.
    rows.drop([number for name in PARTIES for number in linked.get(name, ())])
    rows.add(as_of, mentioned.numbers)
    if as_of.at is not None:
        rows.drop([number for name in _PAST_ONLY for number in rows.after(as_of.at, name)])
    everything = rows.by_type()
    mentions = set().union(*(numbers & mentioned.numbers for numbers in everything.values()))
    linked = {name: numbers - mentions for name, numbers in everything.items()}
    mentioned_events = everything.get("event", set()) & mentions
    contacts = [_contacts(as_of, rows, one, asked.now) for one in (linked, {"event": mentioned_events})]
    last, coming = (by_link or by_mention for by_link, by_mention in zip(*contacts, strict=True))

    def item(row: dated.Row) -> StoryItem:
        return _item(as_of, row, [subject.n, *between], mentioned.quote(row.entity))

    def page(numbers: set[int], *, soonest_first: bool = False) -> Page[StoryItem]:
        found = rows.page(numbers, _SHOWN, soonest_first=soonest_first)
        return Page[StoryItem](items=list(map(item, found)), total=len(numbers))

    wanted = None if asked.entity_type is None else everything.get(reader.lens(asked.entity_type).type, set())
    if asked.only_mentions:
        wanted = mentions if wanted is None else wanted & mentions
    kinds = {name: len(numbers) for name, numbers in everything.items()}
    flows = money(as_of, linked.get("transaction", set()))
    return Story(
        items=list(map(item, rows.page(wanted, asked.window))),
        total=sum(kinds.values()) if wanted is None else len(wanted),
        offset=asked.window.offset,
        kinds=kinds,
        mentions=len(mentions),
        people=[as_mention(as_of.entity(number)) for number in people],
        last_contact=item(last) if last else None,
        next_contact=item(coming) if coming else None,
        money=flows.whole,
        money_by_month=flows.by_month,
        money_unreadable=flows.unreadable,
        notices=flows.notices,
        open_tasks=page(_not_closed(as_of, "task", linked), soonest_first=True),
        open_invoices=page(_not_closed(as_of, "invoice", linked), soonest_first=True),
        notes=page(_attached(as_of, subject, linked.get("note", set()))),
    )


def _people(as_of: AsOf, firm: Tracked, linked: dict[str, set[int]], owner_id: str | None) -> list[int]:
    """Return who works at a firm. The owner is left out, or their employer's story would be their whole life."""
    contacts = linked.get("contact", set()) if firm.lens.type == "company" else set()
    return [
        n for n in sorted(contacts) if ("company", firm.n) in as_of.links_from(n) and as_of.entity(n).id != owner_id
    ]


def _indirect(as_of: AsOf, people: list[int], invoices: set[int]) -> set[int]:
    payments = neighbours.by_type(as_of, as_of.linked(invoices)).get("transaction", set()) if invoices else set()
    return payments | (as_of.linked(people) if people else set())


def _contacts(
    as_of: AsOf, rows: dated.Dated, linked: dict[str, set[int]], now: int
) -> tuple[dated.Row | None, dated.Row | None]:
    """Return the last and the next of some messages and events, and move each series to its last start."""
    reader, events = as_of.reader, _not_closed(as_of, "event", linked)
    recurring = _recurring(as_of, linked.get("event", set()))
    found = rows.around(linked.get("message", set()) | (events - recurring), now)
    edited = as_of.existing(series.edited_occurrences(reader)) if recurring else set()
    replaced = series.replaced_starts(reader, map(as_of.entity, edited), set())
    for event in map(as_of.entity, sorted(recurring)):
        starts = series.starts_around(reader, event, replaced, now)
        around = [dated.row_at(reader, event, "start", start) for start in starts]
        rows.put(around[:1])
        found += around if event.n in events else []
    by_time = attrgetter("at")
    last = max((row for row in found if row.at <= now), key=by_time, default=None)
    return last, min((row for row in found if row.at > now), key=by_time, default=None)


def _recurring(as_of: AsOf, events: set[int]) -> set[int]:
    lens = as_of.reader.catalog.lens("event")
    if not events or "recurrence" not in lens.fields or lens.happens_on != "start":
        return set()
    unchanged = Selection(as_of.reader, lens, ["recurrence!="], events - as_of.replayed.keys()).numbers
    return unchanged | {n for n in events & as_of.replayed.keys() if "recurrence" in as_of.entity(n).snapshot.fields}


def _not_closed(as_of: AsOf, entity_type: str, linked: dict[str, set[int]]) -> set[int]:
    """Return the linked entities of a type that were not done, paid or cancelled."""
    reader, numbers = as_of.reader, linked.get(entity_type, set())
    lens = reader.catalog.lens(entity_type)
    if not numbers or not (status := closed_values(reader, lens)):
        return numbers
    found = Selection(reader, lens, list(map("".join, not_closed(reader, lens))), numbers - as_of.replayed.keys())
    then = {n: as_of.entity(n).snapshot.fields.get(status[0].name) for n in numbers & as_of.replayed.keys()}
    return found.numbers | {n for n, value in then.items() if not (value in status[1] or is_closed(value))}


def _attached(as_of: AsOf, subject: Tracked, notes: set[int]) -> set[int]:
    return {number for number in notes if ("about", subject.n) in as_of.links_from(number)}


def _item(as_of: AsOf, row: dated.Row, ends: list[int], quote: Quote | None) -> StoryItem:
    """Return a row as an item, joined to the first of `ends` that it is linked with. The subject is the first."""
    reader, entity = as_of.reader, as_of.entity(row.entity)
    targets = {target for _, target in as_of.links_from(row.entity)}
    likeliest = [ends[0], *sorted(ends[1:], key=lambda end: end not in targets)] if quote is None else []
    joins = ((end, neighbours.links_between(as_of, row.entity, end)) for end in likeliest)
    end, links = next((join for join in joins if join[1]), (quote.named if quote else ends[0], []))
    day = from_micros(row.at).astimezone(reader.zone).date()
    return StoryItem(
        entity=dated.described(reader, entity),
        at=day.isoformat() if row.all_day else instant_text(from_micros(row.at)),
        day=day,
        date_field=row.field or None,
        channel=dated.file_format(reader, entity),
        relations=sorted({relation for _, relation, _ in links}),
        through=None if end == ends[0] else as_mention(as_of.entity(end)),
        quote=quote.words if quote else None,
        quote_field=quote.field if quote else None,
    )
