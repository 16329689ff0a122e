"""One day across all types."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import starmap
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.times import DAY, day_micros, from_micros
from neotoma_core.results import Day, DayItem
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log.imported import Imported
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader, Window, as_mention
from neotoma_core.store.query.timeline_scans import Scope, midnight, scans_of
from neotoma_core.store.review.filing_evidence import made_by_filing

_YEARS_BACK = 120


class _Found(NamedTuple):
    is_timed: bool
    at: int
    entity: int
    field: str
    messages: int = 0


def day(reader: Reader, chosen: date, window: Window) -> Day:
    """Return a page of a day's items, one for each entity and for each conversation."""
    if not date.min.year < chosen.year < date.max.year:
        raise NeotomaError(f"{chosen} is at the edge of the calendar. Use a nearer day.", code="bad_argument")
    # An entity's earliest date says more than that it was written down.
    ranked = sorted(_found(reader, chosen), key=lambda one: (not one.field, one), reverse=True)
    found = _folded(reader, {one.entity: one for one in ranked})
    items = [_item(reader, one) for one in found[window.slice]]
    return Day(day=chosen, items=items, total=len(found), offset=window.offset, earlier=list(_earlier(reader, chosen)))


def _bounds(reader: Reader, chosen: date) -> tuple[int, int]:
    return midnight(reader, chosen), midnight(reader, chosen + timedelta(days=1))


def _found(reader: Reader, chosen: date) -> Iterator[_Found]:
    """Yield the day's dates, and the undated records that were written on it, but not by an import or by filing."""
    imported = Imported(reader.db)
    for scan in scans_of(reader, Scope(None, None, None, "observed", *_bounds(reader, chosen), None, None, None))[0]:
        sql, parameters = scan.whole
        rows = reader.db.execute(
            f"select not all_day, at, entity, field {sql} and (field != '' or seq = entity)", parameters
        )
        found = [one for one in starmap(_Found, rows.fetchall()) if one.field or one.entity not in imported]
        payees = made_by_filing(reader, (one.entity for one in found if not one.field))
        yield from (one for one in found if one.field or one.entity not in payees)


def _folded(reader: Reader, found: dict[int, _Found]) -> list[_Found]:
    """Put each conversation in the place of its first message, and drop what is deleted or merged."""
    live = reader.db.numbers(f"select n from entities where n in {IN_LIST} and +status = {LIVE}", (listed(found),))
    sql = f"select entity, conversation, at from messages where entity in {IN_LIST}"
    said = {number: (within, at) for number, within, at in reader.db.execute(sql, (listed(live),))}
    kept = {number: found[number] for number in live if number not in said}
    for one in sorted(found[number] for number in said):
        within, sent_at = said[one.entity]
        if one.field or sent_at == one.at:  # Otherwise it was only written down today, and sent on another day.
            first = kept.get(number := within or one.entity)
            start = first if first and first.messages else one._replace(entity=number, field="")
            kept[number] = start._replace(messages=start.messages + 1)
    return sorted(kept.values())


def _item(reader: Reader, found: _Found) -> DayItem:
    entity = reader.entities.candidate(found.entity)
    return DayItem(
        entity=as_mention(entity),
        field=found.field or None,
        time=f"{from_micros(found.at).astimezone(reader.zone):%H:%M}" if found.is_timed else None,
        messages=found.messages,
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
