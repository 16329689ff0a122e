"""What is coming up: events, birthdays, and what is due or runs out."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal

from neotoma_core.errors import NeotomaError
from neotoma_core.model import documents
from neotoma_core.model.filters import Condition
from neotoma_core.model.values.date_roles import meaning_of
from neotoma_core.model.values.times import from_micros
from neotoma_core.recall.asking import query_of
from neotoma_core.recall.statuses import not_closed
from neotoma_core.results import Agenda, AgendaItem, Query
from neotoma_core.store import Occurrence, Reader, Window, as_mention, entity_queries, occurrences, queries

USUAL_DAYS, MAX_DAYS = 30, 366
RECORDS = ("message", "conversation", "transaction", "note", "decision", *documents.TYPES)
"""The types whose dates tell what has happened, and never what is planned."""


def agenda(reader: Reader, since: date, until: date | None, shown: Window) -> Agenda:
    """Return what is on from one day to just before another, and not closed."""
    until = until or since + timedelta(days=min(USUAL_DAYS, (date.max - since).days))
    if not 0 <= (until - since).days <= MAX_DAYS:
        raise NeotomaError(f"until must be 0 to {MAX_DAYS} days after since, which is {since}.", code="bad_period")
    dated = occurrences.between(reader, since, until, planned(entity_queries.live_types(reader)))
    ahead = [one for one in dated if not one.closed]
    found = Agenda(
        items=[_item(reader, one, since) for one in ahead[shown.slice]],
        total=len(ahead),
        offset=shown.offset,
        event_count=sum(kind_of(one) == "event" for one in ahead),
        cancelled=[_item(reader, one, since) for one in [one for one in dated if one.cancelled][: shown.limit]],
        warnings=dated.warnings,
    )
    if _is_date(reader, "task", "due_date"):
        found.tasks, _ = still_open(reader, "task", "due_date", since, until, 0)
        found.overdue, _ = still_open(reader, "task", "due_date", None, since, 0)
    if _is_date(reader, "event", "start"):
        found.events, _ = still_open(reader, "event", "start", since, until, 0)
    return found


def planned(types: Iterable[str]) -> list[str]:
    """Return those of some types whose dates belong in a calendar."""
    return [name for name in types if name not in RECORDS]


def kind_of(one: Occurrence) -> Literal["task", "event", "birthday", "date"]:
    """Return what an occurrence is in the agenda."""
    if (one.type, one.field) == ("task", "due_date"):
        return "task"
    if (one.type, one.field) == ("event", "start"):
        return "event"
    return "birthday" if meaning_of(one.field) == "yearly" and "anniversary" not in one.field.lower() else "date"


def local_time(reader: Reader, one: Occurrence) -> str | None:
    """Return the time on the reader's clock at which an occurrence starts, unless it lasts all day."""
    return None if one.all_day else f"{from_micros(one.at).astimezone(reader.zone):%H:%M}"


def still_open(
    reader: Reader, entity_type: str, field: str | None, since: date | None, until: date | None, limit: int
) -> tuple[Query, list[int]]:
    """Return the query for a type's entities that are not closed, by a date field if it has it, and the first."""
    lens = reader.catalog.lens(entity_type)
    field = field if field in lens.fields else None
    bounds = [Condition(field, sign, str(day)) for sign, day in ((">=", since), ("<", until)) if field and day]
    query = query_of(entity_type, [*bounds, *not_closed(reader, lens)], field)
    selection = queries.select(reader, entity_type, query.where, None, 1)
    numbers, query.total = queries.page_of(reader, selection, field if limit else None, Window(limit, 0))
    return query, numbers


def _is_date(reader: Reader, entity_type: str, name: str) -> bool:
    field = reader.catalog.lens(entity_type).fields.get(name)
    return bool(field and field.type in ("date", "datetime") and not field.list)


def _item(reader: Reader, one: Occurrence, since: date) -> AgendaItem:
    return AgendaItem(
        kind=kind_of(one),
        day=max(one.day, since),
        time=local_time(reader, one) if one.day >= since else None,
        entity=as_mention(reader.entities.candidate(one.entity)),
        field=one.field,
        last_day=one.last_day if one.last_day > one.day else None,
    )
