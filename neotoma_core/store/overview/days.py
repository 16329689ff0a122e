"""One day across all types."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.times import DAY, day_micros, from_micros
from neotoma_core.results import Day, DayItem
from neotoma_core.store.agenda import occurrences
from neotoma_core.store.agenda.occurrences import Occurrence
from neotoma_core.store.agenda.period import day_at, midnight
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log.imported import Imported
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader, Window, as_mention
from neotoma_core.store.review.filing_evidence import made_by_filing

_YEARS_BACK = 120


class Item(NamedTuple):
    """An entity on a day: by a date `field`, as written down, or as a conversation with its number of messages."""

    day: date
    is_timed: bool
    at: int
    entity: int
    field: str
    messages: int = 0
    occurrence: Occurrence | None = None


def day(reader: Reader, chosen: date, window: Window) -> Day:
    """Return a page of a day's items, one for each entity and for each conversation."""
    if not date.min.year < chosen.year < date.max.year:
        raise NeotomaError(f"{chosen} is at the edge of the calendar. Use a nearer day.", code="bad_argument")
    after = chosen + timedelta(days=1)
    found = items_in(reader, chosen, after, occurrences.between(reader, chosen, after))
    items = [_item(reader, one) for one in found[window.slice]]
    return Day(day=chosen, items=items, total=len(found), offset=window.offset, earlier=list(_earlier(reader, chosen)))


def items_in(reader: Reader, first: date, after: date, dated: Iterable[Occurrence]) -> list[Item]:
    """Return a period's occurrences with what was written down in it, one item a day for an entity or conversation."""
    found: dict[tuple[date, int], Item] = {}
    # An entity's earliest date says more than that it was written down.
    for one in dated:
        day = max(one.day, first)
        is_timed = not one.all_day and one.day >= first
        found.setdefault((day, one.entity), Item(day, is_timed, one.at, one.entity, one.field, 0, one))
    for number, at in _written(reader, first, after):
        day = day_at(reader, at, all_day=False)
        found.setdefault((day, number), Item(day, True, at, number, ""))
    return _folded(reader, found)


def _written(reader: Reader, first: date, after: date) -> list[tuple[int, int]]:
    """Return the undated records that were written in a period, and when, but not by an import or by filing."""
    sql = (
        "select entity, at from moments cross join entities on n = entity"
        " where moments.type in (select id from slots where role = ?) and all_day = 0 and at >= ? and at < ?"
        f" and field = '' and seq = entity and not has_own_date and +status = {LIVE}"
    )
    imported, key = Imported(reader.db), (Role.TYPE, midnight(reader, first), midnight(reader, after))
    rows = [row for row in reader.db.execute(sql, key) if row[0] not in imported]
    payees = made_by_filing(reader, (number for number, _ in rows))
    return [row for row in rows if row[0] not in payees]


def saved(reader: Reader, first: date, after: date, types: Iterable[str]) -> dict[int, tuple[int, bool]]:
    """Return the entities that were written or changed in a period: when last, and whether only by an import."""
    sql = (
        "select entity, seq, at from moments cross join entities on n = entity"
        f" where moments.type in {IN_LIST} and all_day = 0 and at >= ? and at < ? and field = ''"
        f" and +status = {LIVE} order by at"
    )
    slots, imported = listed(reader.slots.find(name, Role.TYPE, "") for name in types), Imported(reader.db)
    found: dict[int, tuple[int, bool]] = {}
    for number, seq, at in reader.db.execute(sql, (slots, midnight(reader, first), midnight(reader, after))):
        if seq not in imported or found.get(number, (0, True))[1]:
            found[number] = at, seq in imported
    payees = made_by_filing(reader, (number for number, (_, is_imported) in found.items() if not is_imported))
    return {number: one for number, one in found.items() if number not in payees}


def _bounds(reader: Reader, chosen: date) -> tuple[int, int]:
    return midnight(reader, chosen), midnight(reader, chosen + timedelta(days=1))


def _folded(reader: Reader, found: dict[tuple[date, int], Item]) -> list[Item]:
    """Put each conversation in the place of its first message of a day."""
    sql = f"select entity, conversation, at from messages where entity in {IN_LIST}"
    said = {number: (within, at) for number, within, at in reader.db.execute(sql, (listed(n for _, n in found),))}
    kept = {key: one for key, one in found.items() if one.entity not in said}
    for one in sorted((one for one in found.values() if one.entity in said), key=_order):
        within, sent_at = said[one.entity]
        if one.field or sent_at == one.at:  # Otherwise it was only written down today, and sent on another day.
            first = kept.get((one.day, number := within or one.entity))
            start = first if first and first.messages else one._replace(entity=number, field="", occurrence=None)
            kept[one.day, number] = start._replace(messages=start.messages + 1)
    return sorted(kept.values(), key=_order)


def _order(one: Item) -> tuple[date, bool, int, int]:
    return one.day, one.is_timed, one.at, one.entity


def _item(reader: Reader, found: Item) -> DayItem:
    dated = found.occurrence
    return DayItem(
        entity=as_mention(reader.entities.candidate(found.entity)),
        field=found.field or None,
        time=f"{from_micros(found.at).astimezone(reader.zone):%H:%M}" if found.is_timed else None,
        messages=found.messages,
        cancelled=bool(dated and dated.cancelled),
        last_day=dated.last_day if dated and dated.last_day > dated.day else None,
    )


def _earlier(reader: Reader, chosen: date) -> Iterator[date]:
    """Yield the same date in the earlier years that have something dated on it."""
    types = listed(reader.db.column("select id from slots where role = ?", (Role.TYPE,)))
    part = f"select 1 from moments where type in {IN_LIST} and all_day = ? and at >= ? and at < ? and field != ''"
    for year in range(chosen.year - 1, max(chosen.year - _YEARS_BACK, date.min.year), -1):
        with suppress(ValueError):  # Most years have no 29 February.
            then = chosen.replace(year=year)
            ranges = ((1, day_micros(then), day_micros(then) + DAY), (0, *_bounds(reader, then)))
            if any(reader.db.value(f"{part} limit 1", (types, *one)) for one in ranges):
                yield then
