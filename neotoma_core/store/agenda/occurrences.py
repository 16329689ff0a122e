"""What is on in a period, across all types. Recall, the brief and Home read this, and the timeline the same dates."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from neotoma_core.model.values.date_roles import meaning_of
from neotoma_core.model.values.statuses import STATUS_KEYS, is_cancelled, is_closed, says_cancelled
from neotoma_core.store.agenda import series
from neotoma_core.store.agenda.date_keys import date_keys, dates_near, dates_of, spans
from neotoma_core.store.agenda.implied import implied, last_day
from neotoma_core.store.agenda.period import Bounds, day_at, midnight
from neotoma_core.store.agenda.series import EVENT, Expansion
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader

_FIRST, _LAST = date(2, 1, 1), date(9998, 12, 31)


class Occurrence(NamedTuple):
    """One date of an entity, from `day` to `last_day`. `at` is its start: for a whole day, the reader's midnight.

    `is_own` marks the date on which the thing took place, as against a due date or a birthday. `closed` is true of
    what is done, paid or cancelled.
    """

    at: int
    entity: int
    type: str
    field: str
    all_day: bool
    day: date
    last_day: date
    cancelled: bool
    closed: bool
    is_own: bool


class Occurrences(list[Occurrence]):
    """Occurrences in order of time. `warnings` names the repeating events that are there only at their start."""

    def __init__(self, found: Iterable[Occurrence], warnings: list[str]) -> None:
        super().__init__(sorted(found, key=lambda one: (one.at, not one.all_day, one.entity, one.field)))
        self.warnings = warnings


class _Row(NamedTuple):
    entity: int
    type: str
    field: str
    place: int
    all_day: bool


def between(
    reader: Reader,
    first: date,
    after: date,
    types: Collection[str] | None = None,
    among: Collection[int] | None = None,
    *,
    once: bool = False,
) -> Occurrences:
    """Return what is on from one day to just before another. A long event is one occurrence, even if it began earlier.

    With `once`, a series gives only its first start in the period.
    """
    since, until = (midnight(reader, min(max(day, _FIRST), _LAST)) for day in (first, after))
    bounds = Bounds(since, until, until)
    among = None if among is None else {*among, *series.edits_of(reader, among)}
    extra = implied(reader, bounds, types, among)
    rows = [row for row in _stored(reader, bounds, types, among) if not extra.replaces(row.entity, row.field)]
    for run in extra.runs:
        places = run.places[: 1 if once else None] if run.began is None else [run.began]
        rows += (_Row(run.entity, run.type, run.field, place, run.all_day) for place in places)
    return Occurrences(_described(reader, rows, extra), extra.warnings)


def around(reader: Reader, among: Collection[int], now: int) -> tuple[Occurrence | None, Occurrence | None]:
    """Return the last occurrence of some entities up to a moment, and the next after it, apart from cancelled ones.

    An entity's other dates count only if it has none of its own.
    """
    today, last, coming = day_at(reader, now, all_day=False).toordinal(), None, None
    for days in series.REACHES:
        first, after = (date.fromordinal(min(max(today + n, 1), _LAST.toordinal())) for n in (-days, days))
        found = [one for one in between(reader, first, after, among=among) if not one.cancelled]
        dated = {one.entity for one in found if one.is_own}
        found = [one for one in found if one.is_own or one.entity not in dated]
        last = last or next((one for one in reversed(found) if one.at <= now), None)
        coming = coming or next((one for one in found if one.at > now), None)
        if last and coming:
            break
    return last, coming


def has_dates(reader: Reader, entity_type: str) -> bool:
    """Tell whether any entity of a type holds a date."""
    return any(
        dates_near(reader, key, _FIRST, _LAST, None) if not key.is_field else True
        for key in date_keys(reader, [entity_type])
    )


def closed_among(reader: Reader, entity_type: str, numbers: Collection[int]) -> dict[int, bool]:
    """Return those of a type's entities that are closed, and whether each was cancelled."""
    lens, found, among = reader.catalog.lens(entity_type), {}, listed(numbers)
    rule = lens.identity.recurrence
    with_closed = (name for name, one in lens.fields.items() if any(map(is_closed, one.definition.choices)))
    names = [rule.status] if rule else [*STATUS_KEYS, *with_closed]
    slots = [reader.slots.find(entity_type, role, name) for name in names for role in (Role.FIELD, Role.PRESERVED)]
    closing = [lens.fields[rule.status].key(value) for value in rule.closed] if rule else []
    judged = cache(lambda status: (is_cancelled(status), is_closed(status) or status in closing))
    for slot in filter(None, slots):
        sql = f"select entity, value from vals where entity in {IN_LIST} and slot = ?"
        for number, status in reader.db.execute(sql, (among, slot)):
            if any(verdict := judged(status)):
                found[number] = verdict[0]
    if entity_type == EVENT:
        sql = f"select n, name from entities where n in {IN_LIST} and name like '%cancel%'"
        found |= {number: True for number, name in reader.db.execute(sql, (among,)) if says_cancelled(name)}
    return found


def _stored(
    reader: Reader, bounds: Bounds, types: Collection[str] | None, among: Collection[int] | None
) -> Iterator[_Row]:
    """Yield the values of date fields, from the time index."""
    named = dict(reader.db.execute("select id, type from slots where role = ?", (Role.TYPE,)).fetchall())
    slots = listed(slot for slot, name in named.items() if types is None or name in types)
    # A few entities' rows are found by entity, instead of by walking the period.
    chosen = f"type in {IN_LIST}" if among is None else f"+type in {IN_LIST} and entity in {IN_LIST}"
    sql = f"select entity, type, field, at from moments where {chosen} and all_day = ? and at >= ? and at < ?"
    for all_day in (True, False):
        key = (
            slots,
            *([] if among is None else [listed(among)]),
            all_day,
            *bounds.on_scale(reader, all_day=all_day)[:2],
        )
        for number, slot, field, at in reader.db.execute(f"{sql} and field != ''", key):
            yield _Row(number, named[slot], field, at, all_day)


def _described(reader: Reader, rows: list[_Row], extra: Expansion) -> Iterator[Occurrence]:
    by_type: dict[str, list[_Row]] = {}
    for row in rows:
        by_type.setdefault(row.type, []).append(row)
    spanning, start_of = spans(date_keys(reader, by_type)), cache(lambda day: midnight(reader, day))
    for name, own in by_type.items():
        happens_on, closed = reader.catalog.lens(name).happens_on, closed_among(reader, name, {r.entity for r in own})
        start, end = (key.name for key in spanning[name]) if name in spanning else ("", "")
        ends = dict(dates_of(reader, spanning[name][1], {r.entity for r in own if r.field == start})) if end else {}
        if name == EVENT:  # An event's end is never a date by itself.
            own = [row for row in own if row.field != "end"]
        own = [row for row in own if row.field == happens_on or meaning_of(row.field) != "bookkeeping"]
        lasting = set()
        for number, _, field, place, all_day in sorted(own, key=lambda row: row.field != start):
            if field == end and number in lasting:
                continue
            day, last = day_at(reader, place, all_day=all_day), None
            if field == start and (stop := ends.get(number)):
                stop = extra.series[number].end_at(place, stop) if number in extra.series else stop
                if last := last_day(reader, name, day, stop):
                    lasting.add(number)
            is_own = field == happens_on if happens_on else bool(last) or meaning_of(field) == "happens"
            at, states = start_of(day) if all_day else place, (closed.get(number, False), number in closed)
            yield Occurrence(at, number, name, field, all_day, day, last or day, *states, is_own)
