"""Expands recurring events for one period."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime

from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.recurrence import OCCURRENCE_SEPARATOR, STEPS, Series, read_series, read_zone
from neotoma_core.model.values.repeat_rules import Budget, TooMuch, read_stamp
from neotoma_core.model.values.text import Json, counted, quoted
from neotoma_core.model.values.times import DAY, Unreadable, day_micros, from_micros, instant_text
from neotoma_core.store.agenda.period import END, Bounds, Run
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log.past import entries_at
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader

EVENT = "event"
REACHES = (40, 800, 15_000)
"""How many days either side are searched for an occurrence, until there is one on both."""

_STEPS_IN_ALL = 40 * STEPS
_WARNINGS = 20


@dataclass
class Expansion:
    """A period's dates that have no rows, the recurring events behind some, and the faults of those that gave none."""

    runs: list[Run] = field(default_factory=list)
    series: dict[int, Series] = field(default_factory=dict)
    edited: set[int] = field(default_factory=set)
    is_cut: bool = False
    faults: list[str] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        more = len(self.faults) - _WARNINGS
        return self.faults[:_WARNINGS] + [f"The same goes for {counted(more, 'more event')}."] * (more > 0)

    def replaces(self, number: int, name: str) -> bool:
        """Tell whether a stored date is left out. An edited occurrence is one item like the others, without its end."""
        return (name in ("start", "end") and number in self.series) or (name == "end" and number in self.edited)

    def end_of(self, entity: Tracked, place: int) -> str | None:
        """Return the end of an entity's occurrence, if it is one and has one."""
        end = _text(entity.snapshot.fields, "end")
        if not end or entity.n not in self.series:
            return end if entity.n in self.edited else None
        with suppress(Unreadable):
            moment = self.series[entity.n].end_at(place, read_stamp(end))
            return instant_text(moment) if isinstance(moment, datetime) else moment.isoformat()
        return None


def expand(reader: Reader, scales: Mapping[bool, Bounds], among: Collection[int] | None) -> Expansion:
    """Return the occurrences of some recurring events, or of all. `scales` has the period for dates and instants."""
    result, left = Expansion(), _STEPS_IN_ALL
    if not (numbers := _recurring(reader)):
        return result
    replaced = replaced_starts(reader, map(reader.entities.candidate, edited_occurrences(reader)), result.edited)
    sql = f"select entity, seq, at, all_day from moments where entity in {IN_LIST} and field = 'start' order by entity"
    starts = reader.db.execute(sql, (listed(numbers if among is None else numbers.intersection(among)),)).fetchall()
    for number, seq, at, all_day in starts:
        entity, (since, until, horizon) = reader.entities.candidate(number), scales[bool(all_day)]
        budgets = [Budget(min(STEPS, left))]
        left -= budgets[0].steps
        try:
            series = _series(reader, entity, seq, from_micros(at).date() if all_day else from_micros(at))
            earliest = max(since - _length(entity, series), -END)
            try:
                places, is_cut = series.places(earliest, until, horizon, budgets[0]), series.is_endless
            except TooMuch:
                if until != END:
                    raise
                budgets.append(Budget(min(STEPS, left)))
                left -= budgets[-1].steps
                places, is_cut = series.places(earliest, until, horizon, budgets[-1], cut_all=True), True
        except Unreadable as reason:
            fix = "Ask for a shorter range, or mend" if isinstance(reason, TooMuch) else "Mend"
            result.faults.append(f"{quoted(entity.name)} is shown only at its start: {reason}. {fix} its recurrence.")
            continue
        finally:
            left += max(budgets[-1].steps, 0)
        result.series[number], result.is_cut = series, result.is_cut or (is_cut and until == END)
        if gone := _gone(entity, series, replaced):
            places = [place for place in places if place not in gone]
        if since < until:
            result.runs += _runs(Run(number, EVENT, "start", bool(all_day), places), since)
    return result


def _recurring(reader: Reader) -> set[int]:
    slot = reader.slots.find(EVENT, Role.FIELD, "recurrence")
    return set(reader.db.numbers("select entity from vals where slot = ?", (slot,)))


def _length(event: Tracked, series: Series) -> int:
    """Return how long before a place an occurrence can start, and still be on."""
    if end := _text(event.snapshot.fields, "end"):
        with suppress(Unreadable):
            return max(0, series.place(read_stamp(end)) - series.place(series.start) - (not series.is_all_day))
    return 0


def _runs(whole: Run, since: int) -> Iterator[Run]:
    begun = bisect_left(whole.places, since)
    yield from (whole._replace(places=[since], began=place) for place in whole.places[:begun])
    if begun < len(whole.places):
        yield whole._replace(places=whole.places[begun:]) if begun else whole


def edits_of(reader: Reader, numbers: Collection[int]) -> set[int]:
    """Return the events that stand in for occurrences of any series among some entities."""
    own = map(reader.entities.candidate, _recurring(reader).intersection(numbers))
    if not (keys := {key for one in own for key in (one.id, _text(one.snapshot.fields, EXTERNAL_ID)) if key}):
        return set()
    return {n for n in edited_occurrences(reader) if _series_key(reader, reader.entities.candidate(n)) in keys}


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
            for days in REACHES:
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


def _series_key(reader: Reader, event: Tracked) -> str:
    """Return the id, or else the `external_id`, of the series that an event is an edited occurrence of."""
    fields = event.snapshot.fields
    series = reader.entities.surviving(_text(fields, "series")) if "series" in fields else None
    return series.id if series else _text(fields, EXTERNAL_ID).rpartition(OCCURRENCE_SEPARATOR)[0]


def replaced_starts(reader: Reader, events: Iterable[Tracked], edited: set[int]) -> dict[str, list[str]]:
    """Return the starts that edited occurrences replace, by series id or `external_id`, and add those to `edited`."""
    replaced: dict[str, list[str]] = {}
    for entity in events:
        fields = entity.snapshot.fields
        key = _series_key(reader, entity)
        if key and key != entity.id and "start" in fields:
            edited.add(entity.n)
            replaced.setdefault(key, []).append(_text(fields, "original_start") or _text(fields, "start"))
    return replaced
