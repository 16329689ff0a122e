"""Expands recurring events into temporary tables, for the window of one timeline."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime

from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.recurrence import OCCURRENCE_SEPARATOR, STEPS, Series, read_series, read_zone
from neotoma_core.model.values.repeat_rules import Budget, TooMuch, read_stamp
from neotoma_core.model.values.text import Json, counted, quoted
from neotoma_core.model.values.times import DAY, Unreadable, day_micros, from_micros, instant_text
from neotoma_core.store.log.past import entries_at
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.query.selection import Sql

EVENT, TABLE = "event", "temp.occurrences"
NOT_EXPANDED = Sql("not (field in ('start', 'end') and entity in temp.expanded)")
"""Leaves out the stored moments for which the table of occurrences stands in."""

_STEPS_IN_ALL = 20 * STEPS
_WARNINGS = 20
_REACHES = (40, 800, 15_000)
"""How many days either side are searched for an occurrence, until there is one on both."""


@dataclass
class Expansion:
    """The recurring events that a timeline expanded, and the faults of those that it could not."""

    series: dict[int, Series] = field(default_factory=dict)
    edited: set[int] = field(default_factory=set)
    is_cut: bool = False
    faults: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        more = len(self.faults) - _WARNINGS
        return self.faults[:_WARNINGS] + [f"The same goes for {counted(more, 'more event')}."] * (more > 0)

    def end_of(self, entity: Tracked, place: int) -> str | None:
        """Return the end of an entity's occurrence, if it is one and has one."""
        end = _text(entity.snapshot.fields, "end")
        if not end or entity.n not in self.series:
            return end if entity.n in self.edited else None
        with suppress(Unreadable):
            moment = self.series[entity.n].end_at(place, read_stamp(end))
            return instant_text(moment) if isinstance(moment, datetime) else moment.isoformat()
        return None


def any_recurring(reader: Reader) -> bool:
    """Tell whether any live event has a rule."""
    slot = reader.slots.find(EVENT, Role.FIELD, "recurrence")
    return bool(slot and reader.db.value("select 1 from vals where slot = ?", (slot,)))


def expand(
    reader: Reader, table: str, where: Sql, windows: Mapping[bool, tuple[int, int, int]], *, is_open: bool
) -> Expansion:
    """Fill the table of occurrences for the series whose starts pass a timeline's filters.

    `windows` has the start, the end and the horizon, on the scale of dates (True) and of instants.
    """
    db, result, left = reader.db, Expansion(), _STEPS_IN_ALL
    db.execute(f"create table if not exists {TABLE} as select * from moments where 0")
    db.execute("create index if not exists temp.occurrences_at on occurrences (type, all_day, at, seq)")
    db.execute("create table if not exists temp.expanded (entity integer primary key)")
    db.execute(f"delete from {TABLE}")
    db.execute("delete from temp.expanded")
    replaced = replaced_starts(reader, map(reader.entities.candidate, edited_occurrences(reader)), result.edited)
    # The cross join keeps the few series outermost, so that no other event is looked at.
    starts = db.execute(
        f"select moments.* from (select distinct entity as n from vals where slot = ?) cross join {table} moments"
        f" on entity = n and field = 'start' where {where.text} order by entity",
        (reader.slots.find(EVENT, Role.FIELD, "recurrence"), *where.parameters),
    ).fetchall()
    for number, name, seq, at, all_day, slot, _ in starts:
        entity, (since, until, horizon) = reader.entities.candidate(number), windows[bool(all_day)]
        budgets = [Budget(min(STEPS, left))]
        left -= budgets[0].steps
        try:
            series = _series(reader, entity, seq, from_micros(at).date() if all_day else from_micros(at))
            try:
                places, is_cut = series.places(since, until, horizon, budgets[0]), series.is_endless
            except TooMuch:
                if not is_open:
                    raise
                # Some calendars write "for ever" as an end thousands of years away.
                budgets.append(Budget(min(STEPS, left)))
                left -= budgets[-1].steps
                places, is_cut = series.places(since, until, horizon, budgets[-1], cut_all=True), True
        except Unreadable as reason:
            fix = "Ask for a shorter range, or mend" if isinstance(reason, TooMuch) else "Mend"
            result.faults.append(f"{quoted(entity.name)} is shown only at its start: {reason}. {fix} its recurrence.")
            continue
        finally:
            left += max(budgets[-1].steps, 0)
        result.series[number], result.is_cut = series, result.is_cut or (is_cut and is_open)
        gone = _gone(entity, series, replaced)
        rows = [(number, name, seq, place, all_day, slot) for place in places if place not in gone]
        db.many(f"insert into {TABLE} values (?, ?, ?, ?, ?, ?, 0)", rows)
    # An edited occurrence is one item like the others, so its start moves over and its end is left out.
    db.many("insert into temp.expanded values (?)", [(n,) for n in result.edited - result.series.keys()])
    db.execute(f"insert into {TABLE} select * from {table} where entity in temp.expanded and field = 'start'")
    db.many("insert into temp.expanded values (?)", [(n,) for n in result.series])
    return result


def starts_around(reader: Reader, event: Tracked, replaced: Mapping[str, list[str]], now: int) -> list[date]:
    """Return a recurring event's last start up to a moment and its next one, as far as it has them."""
    claim, start = event.snapshot.origins.get("start"), _text(event.snapshot.fields, "start")
    found: list[date] = []
    if claim and start:
        with suppress(Unreadable):
            series = _series(reader, event, claim.seq, read_stamp(start))
            gone = _gone(event, series, replaced)
            # A date is placed at its midnight in UTC.
            cut = day_micros(from_micros(now).astimezone(reader.zone).date()) if series.is_all_day else now
            for days in _REACHES:
                since, until = cut - days * DAY, cut + days * DAY
                places = [one for one in series.places(since, until, until, Budget(STEPS)) if one not in gone]
                earlier, later = [one for one in places if one <= cut][-1:], [one for one in places if one > cut][:1]
                found = [from_micros(one).date() if series.is_all_day else from_micros(one) for one in earlier + later]
                if earlier and later:
                    break
            return found
    return found or ([read_stamp(start)] if start else [])


def _gone(event: Tracked, series: Series, replaced: Mapping[str, list[str]]) -> set[int]:
    """Return the occurrences of a series for which edited or cancelled ones stand in."""
    gone = set()
    for text in (*replaced.get(event.id, ()), *replaced.get(_text(event.snapshot.fields, EXTERNAL_ID), ())):
        with suppress(Unreadable):
            gone.add(series.place(read_stamp(text)))
    return gone


def _text(fields: Mapping[str, Json], name: str) -> str:
    """Return a field's value, unless the owner has given the field a type that is not written as text."""
    value = fields.get(name)
    return value if type(value) is str else ""


def _series(reader: Reader, entity: Tracked, seq: int, start: date) -> Series:
    fields = entity.snapshot.fields
    if not (_text(fields, "recurrence") and _text(fields, "start")):
        raise Unreadable("it does not have one start and one text as its recurrence")
    name = _text(fields, "time_zone")
    zone = read_zone(name) if name else entries_at(reader.db, "(?)", (seq,))[0].zone
    return read_series(fields["recurrence"], start, zone)


def edited_occurrences(reader: Reader) -> list[int]:
    """Return the events that may stand in for an occurrence of a series."""
    slots = [reader.slots.find(EVENT, Role.FIELD, name) for name in ("series", "original_start")]
    return reader.db.column("select distinct entity from vals where slot in (?, ?)", slots)


def replaced_starts(reader: Reader, events: Iterable[Tracked], edited: set[int]) -> dict[str, list[str]]:
    """Return the starts that edited occurrences replace, by series id or `external_id`, and add those to `edited`."""
    replaced: dict[str, list[str]] = {}
    for entity in events:
        fields = entity.snapshot.fields
        series = reader.entities.surviving(_text(fields, "series")) if "series" in fields else None
        key = series.id if series else _text(fields, EXTERNAL_ID).rpartition(OCCURRENCE_SEPARATOR)[0]
        if key and key != entity.id and "start" in fields:
            edited.add(entity.n)
            replaced.setdefault(key, []).append(_text(fields, "original_start") or _text(fields, "start"))
    return replaced
