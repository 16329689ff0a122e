"""What is coming up: tasks and events that are not closed, and birthdays."""

from calendar import isleap
from collections import Counter
from datetime import date, datetime, timedelta
from typing import Literal

from neotoma_core.errors import NeotomaError
from neotoma_core.model.filters import Condition
from neotoma_core.recall.asking import query_of
from neotoma_core.recall.statuses import not_closed
from neotoma_core.results import Agenda, AgendaItem, Entity, Query
from neotoma_core.store import Reader, Window, as_mention, queries, timeline, timeline_scans, totals, window

USUAL_DAYS, MAX_DAYS = 30, 366


def agenda(reader: Reader, since: date, until: date | None, shown: Window) -> Agenda:
    """Return what falls from one day to just before another, leaving out any kind whose field is retired."""
    until = until or since + timedelta(days=min(USUAL_DAYS, (date.max - since).days))
    if not 0 <= (until - since).days <= MAX_DAYS:
        raise NeotomaError(f"until must be 0 to {MAX_DAYS} days after since, which is {since}.", code="bad_period")
    found, limit = Agenda(items=[], total=0, offset=shown.offset), shown.offset + shown.limit
    if _is_date(reader, "contact", "birthday", ("date",)):
        found.items, found.total = _birthdays(reader, since, until, limit)
    if _is_date(reader, "task", "due_date"):
        found.tasks, tasks = still_open(reader, "task", "due_date", since, until, limit)
        found.overdue, _ = still_open(reader, "task", "due_date", None, since, 0)
        found.items += (_item(reader, "task", one.fields["due_date"], one.id) for one in tasks)
        found.total += found.tasks.total
    if _is_date(reader, "event", "start"):
        found.events, events = still_open(reader, "event", "start", since, until, limit)
        starts, found.event_count = [(one.fields["start"], one.id) for one in events], found.events.total
        if (
            "recurrence" in reader.lens("event").fields
            and queries.select(reader, "event", "recurrence!=", None, 1).numbers
        ):
            starts = _occurrences(reader, since, until)
            found.event_count = len(starts)
        found.items += (_item(reader, "event", *start) for start in starts[:limit])
        found.total += found.event_count
    found.items = sorted(found.items, key=lambda one: (one.day, one.time or ""))[shown.slice]
    return found


def still_open(
    reader: Reader, entity_type: str, field: str | None, since: date | None, until: date | None, limit: int
) -> tuple[Query, list[Entity]]:
    """Return the query for a type's entities that are not closed, by a date field if it has it, and the first."""
    lens = reader.catalog.lens(entity_type)
    field = field if field in lens.fields else None
    bounds = [Condition(field, sign, str(day)) for sign, day in ((">=", since), ("<", until)) if field and day]
    query = query_of(entity_type, [*bounds, *not_closed(reader, lens)], field)
    found = queries.find(reader, queries.select(reader, entity_type, query.where, None, 1), field, Window(limit, 0))
    query.total = found.total
    return query, found.items


def _is_date(reader: Reader, entity_type: str, name: str, kinds: tuple[str, ...] = ("date", "datetime")) -> bool:
    field = reader.catalog.lens(entity_type).fields.get(name)
    return bool(field and field.type in kinds and not field.list)


def _item(reader: Reader, kind: Literal["task", "event", "birthday"], at: str, entity_id: str) -> AgendaItem:
    entity = reader.entities.known(entity_id)
    local = datetime.fromisoformat(at).astimezone(reader.zone) if "T" in at else None
    day, time = (local.date(), f"{local:%H:%M}") if local else (date.fromisoformat(at), None)
    return AgendaItem(kind=kind, day=day, time=time, entity=as_mention(entity))


def _occurrences(reader: Reader, since: date, until: date) -> list[tuple[str, str]]:
    """Return each start of an event that is not closed, with its id, from the timeline, which expands series."""
    scope = timeline_scans.scope_of(reader, None, since, until, "observed", {"entity_type": "event", "kind": "dated"})
    dated = timeline.timeline(reader, scope, False, window(None, 0)).items
    events = queries.select(reader, "event", map("".join, not_closed(reader, reader.lens("event"))), None, 1).numbers
    return [
        (one.at, one.entity_id)
        for one in dated
        if one.field == "start" and reader.entities.known(one.entity_id).n in events
    ]


def _birthdays(reader: Reader, since: date, until: date, limit: int) -> tuple[list[AgendaItem], int]:
    days = [since + timedelta(days=n) for n in range((until - since).days)]
    endings = [(day, f"-{day:%m-%d}") for day in days]
    endings += [(day, "-02-29") for day in days if (day.month, day.day) == (2, 28) and not isleap(day.year)]
    # Each day of the year is counted first, so that only the contacts that are shown get read.
    counts = Counter[str]()
    for month in {day.month for day in days}:
        born = queries.select(reader, "contact", f"birthday~-{month:02}-", None, 1)
        for group in totals.totals(reader, born, "birthday:day", None, window(None, 0)).items:
            counts[group.label[4:]] += group.count
    items: list[AgendaItem] = []
    for day, ending in sorted(endings):
        if counts[ending] and len(items) < limit:
            born = queries.select(reader, "contact", f"birthday~{ending}", None, 1)
            found = queries.find(reader, born, None, Window(limit, 0))
            items += (_item(reader, "birthday", str(day), one.id) for one in found.items)
    return items, sum(counts[ending] for _, ending in endings)
