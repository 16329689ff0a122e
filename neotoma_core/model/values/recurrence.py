"""A series: an event's start, its `recurrence` text and its zone, and the occurrences that they give in a window."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.repeat_rules import (
    Budget,
    Rule,
    TooMuch,
    clock_times,
    days_and_times,
    is_by_day,
    read_rule,
    read_stamp,
)
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import DAY, Unreadable, day_micros, from_micros, to_instant, to_micros, zone_named

OCCURRENCE_SEPARATOR = "#occurrence="
"""Separates an edited occurrence's `external_id` from that of its series, which may arrive in a later file."""

STEPS = 100_000
"""The work allowed to one series in one window."""

_FIRST, _LAST = day_micros(date(2, 1, 5)), day_micros(date(9998, 12, 25))
_FOR_EVER = 2300
"""Some calendars write "for ever" as an end in this year or thousands of years later."""
_MAX_RULES, _SEARCHED_YEARS = 20, 50
# A rule that comes round more often than every quarter of an hour has to end soon.
_DENSE_A_DAY, _DENSE_IN_ALL = 96, 1_000
_LINE = re.compile(r"(RRULE|RDATE|EXDATE|DTSTART)((?:;[^:]*)?):(.*)", re.IGNORECASE)


def read_zone(name: str) -> tzinfo:
    """Read a zone's IANA name, or a fixed offset such as UTC+05:30."""
    if found := re.fullmatch(r"UTC([+-])([01]\d):([0-5]\d)", name):
        return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3])))
    try:
        return zone_named(name.strip())
    except NeotomaError:
        raise Unreadable(f"{quoted(name)} is not a time zone such as Europe/Berlin") from None


def day_meant(moment: date, zone: tzinfo) -> date:
    """Return the day that a time stands for in an all-day series. Midnight means its own day in any zone."""
    if not isinstance(moment, datetime):
        return moment
    is_plain = not moment.tzinfo or moment.time() == time() or not 1 < moment.year < 9999
    return (moment if is_plain else moment.astimezone(zone)).date()


class Series(NamedTuple):
    """A repeating event. Its occurrences are places on the timeline: instants, or dates if it lasts all day."""

    start: date
    zone: tzinfo
    rules: list[Rule]
    added: list[date]
    dropped: list[date]

    @property
    def is_all_day(self) -> bool:
        return not isinstance(self.start, datetime)

    @property
    def is_endless(self) -> bool:
        return any(map(_is_endless, self.rules))

    @property
    def _clock_start(self) -> datetime:
        if isinstance(self.start, datetime):
            return self.start.astimezone(self.zone).replace(tzinfo=None, fold=0)
        return datetime.combine(self.start, time())

    def place(self, moment: date) -> int:
        """Return the place of the occurrence that a date or a time names."""
        if self.is_all_day:
            return day_micros(day_meant(moment, self.zone))
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, self._clock_start.time())
        return to_micros(to_instant(moment, self.zone))

    def places(self, since: int, until: int, horizon: int, budget: Budget, *, cut_all: bool = False) -> list[int]:
        """Return the occurrences in a window. Endless rules stop at the horizon, and with `cut_all` so do the rest."""
        found = [self.place(moment) for moment in (self.start, *self.added)]
        for rule in self.rules:
            found += self._given(rule, since, min(until, horizon) if cut_all or _is_endless(rule) else until, budget)
        found = sorted(dict.fromkeys(found))
        found = found[bisect_left(found, since) : bisect_left(found, until)]
        for moment in self.dropped:
            low = self.place(moment)
            high = low + 1
            if not (self.is_all_day or isinstance(moment, datetime)):  # A date drops every time on it.
                low, high = (to_micros(datetime.combine(moment, edge, self.zone)) for edge in (time.min, time.max))
            del found[bisect_left(found, low) : bisect_left(found, high)]
        return found

    def _given(self, rule: Rule, since: int, until: int, budget: Budget) -> list[int]:
        end = self._end_of(rule)
        self._check(rule, end, budget)
        until = min(until, end)
        # Two days either side cover the offset of any zone.
        first, last = (from_micros(min(max(n, _FIRST), _LAST)).date() for n in (since - 2 * DAY, until + 2 * DAY))
        # The start counts as the first occurrence.
        found, wanted = list[int](), rule.times - 1 if rule.times else None
        for places in self._after_start(rule, self._clock_start.date() if rule.times else first, last, wanted, budget):
            found += places
            if wanted is not None and len(found) >= wanted:
                break
        return found[: min(bisect_left(found, until), len(found) if wanted is None else wanted)]

    def _after_start(
        self, rule: Rule, first: date, last: date, wanted: int | None, budget: Budget
    ) -> Iterator[list[int]]:
        """Yield a rule's places in a range of days, in order and some at a time."""
        start, zone = self._clock_start, UTC if self.is_all_day else self.zone

        def place(moment: datetime) -> int:
            return day_micros(moment) if self.is_all_day else to_micros(moment.replace(tzinfo=zone))

        if not is_by_day(rule):
            moments = islice(clock_times(rule, start, first, last, budget), wanted)
            yield sorted(map(place, takewhile(lambda moment: moment.date() <= last, moments)))
            return
        for days, times in days_and_times(rule, start, first, last, budget):
            places = sorted(chain(*(_on_days(days, timedelta() if self.is_all_day else one, zone) for one in times)))
            yield places[bisect_left(places, place(start) + 1) :]

    def _end_of(self, rule: Rule) -> int:
        """Return the first place after a rule's UNTIL."""
        if rule.until is None or rule.until.year > 9997:
            return _LAST
        is_time = isinstance(rule.until, datetime)
        return self.place(rule.until if is_time else datetime.combine(rule.until, time.max)) + 1

    def _check(self, rule: Rule, end: int, budget: Budget) -> None:
        """Refuse a rule that never comes round, or that comes round too often, whatever the window."""
        start = self._clock_start
        years = _SEARCHED_YEARS + (min(rule.interval, 1000) if rule.frequency == "YEARLY" else 0)
        times = clock_times(rule, start, start.date(), date(min(start.year + years, 9998), 12, 31), budget)
        if (first := next(times, None)) is None:
            raise Unreadable(f"it falls on no day in the {years} years after its start")
        if rule.times and rule.times <= _DENSE_IN_ALL:
            return
        for count, moment in enumerate(times, 2):
            if self.place(moment) >= end or (count <= _DENSE_A_DAY + 1 and (moment - first).days):
                return
            if count > _DENSE_IN_ALL:
                raise Unreadable("it repeats more often than every quarter of an hour")

    def end_at(self, place: int, end: date) -> date:
        """Return the end of the occurrence at a place, which lasts as long as the first."""
        moment = from_micros(min(max(place + self.place(end) - self.place(self.start), _FIRST), _LAST))
        return moment.date() if self.is_all_day else moment


def _is_endless(rule: Rule) -> bool:
    return rule.times is None and (rule.until is None or rule.until.year >= _FOR_EVER)


def _on_days(days: Sequence[int], clock: timedelta, zone: tzinfo) -> list[int]:
    """Return the instants of one time on the clock on some days of one year, which are ordinals."""
    midnights, offset = _midnights(zone, date.fromordinal(days[0]).year), clock // timedelta(microseconds=1)
    return [
        midnights[day] + offset
        if day in midnights
        else to_micros((datetime.fromordinal(day) + clock).replace(tzinfo=zone))
        for day in days
    ]


@lru_cache(maxsize=256)
def _midnights(zone: tzinfo, year: int) -> dict[int, int]:
    """Return the start of each day of a year on which the clocks do not change."""
    days = range(date(year, 1, 1).toordinal(), date(year + 1, 1, 2).toordinal())
    starts = [to_micros(datetime.fromordinal(day).replace(tzinfo=zone)) for day in days]
    return {day: start for day, start, end in zip(days, starts, starts[1:], strict=False) if end - start == DAY}


def read_series(text: str, start: date, zone: tzinfo) -> Series:
    """Read a `recurrence`: RRULE, RDATE and EXDATE lines, or a rule alone."""
    series = Series(start, zone, [], [], [])
    # A form's single line, or an agent, may part them with spaces.
    for line in re.split(r"(?i)[\r\n]|\\n|[ \t](?=(?:RRULE|RDATE|EXDATE|EXRULE)[;:])", text):
        found = _LINE.fullmatch(line.strip())
        name, parameters, value = (found[1].upper(), found[2], found[3]) if found else ("RRULE", "", line)
        if name == "RRULE" and value.strip():
            series.rules.append(read_rule(value))
        elif name in ("RDATE", "EXDATE"):
            (series.added if name == "RDATE" else series.dropped).extend(_listed(value, parameters))
    if len(series.rules) > _MAX_RULES:
        raise TooMuch(f"it has more than {_MAX_RULES} rules")
    return series


def _listed(values: str, parameters: str) -> Iterable[date]:
    named = re.search(r'(?i);TZID="?([^;"]+)', parameters)
    zone = read_zone(named[1]) if named else None
    for value in filter(str.strip, values.split(",")):
        moment = read_stamp(value.partition("/")[0])
        yield moment.replace(tzinfo=moment.tzinfo or zone) if isinstance(moment, datetime) else moment
