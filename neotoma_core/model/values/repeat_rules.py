"""One RRULE: its parts, and the times on the clock that it gives, found with bounded work."""

import re
from bisect import bisect_left, bisect_right
from calendar import monthrange
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import chain, groupby, product
from typing import Any, NamedTuple

from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import Unreadable, read_moment

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_SECONDS = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
_CLOCK = (("BYHOUR", 3600, 24), ("BYMINUTE", 60, 60), ("BYSECOND", 1, 60))
_RANGES = {
    "BYSECOND": (0, 59), "BYMINUTE": (0, 59), "BYHOUR": (0, 23), "BYMONTH": (1, 12), "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366), "BYWEEKNO": (-53, 53), "BYSETPOS": (-366, 366),
}  # fmt: skip
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?)?(Z|[+-]\d{4})?", re.IGNORECASE)
_PERIOD_DAYS = {"YEARLY": 365, "MONTHLY": 30, "WEEKLY": 6}
_YEAR_STEPS = 40


class TooMuch(Unreadable):
    """A rule takes more work than it is allowed."""


@dataclass
class Budget:
    """The steps that may still be taken, each about the work of one occurrence."""

    steps: int

    def spend(self, steps: int) -> None:
        """Take some steps, or give up."""
        self.steps -= steps
        if self.steps < 0:
            raise TooMuch("it gives too many occurrences")


class Rule(NamedTuple):
    """An RRULE. `weekdays` pairs each day of BYDAY with its ordinal, or with 0."""

    frequency: str
    interval: int
    times: int | None
    until: date | None
    week_start: int
    weekdays: tuple[tuple[int, int], ...]
    by: Mapping[str, tuple[int, ...]]


def read_stamp(text: str) -> date | datetime:
    """Read a date or a time in iCalendar's compact form, or in any form that a field takes."""
    if found := _COMPACT.fullmatch(text.strip()):
        year, month, day, hour, minute, second, zone = found.groups("")
        text = f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{min(second or '00', '59')}{zone}" if hour else "")
    try:
        return read_moment(text.strip())
    except Unreadable:
        raise Unreadable(f"{quoted(text)} is not a date") from None


def read_rule(text: str) -> Rule:
    """Read the value of an RRULE."""
    pairs = (part.partition("=") for part in "".join(text.upper().split()).split(";"))
    parts = {name: value for name, _, value in pairs if value and not name.startswith("X-")}
    frequency, week_start = parts.pop("FREQ", ""), parts.pop("WKST", "MO")
    if frequency not in ("YEARLY", "MONTHLY", "WEEKLY", "DAILY", *_SECONDS) or week_start not in _WEEKDAYS:
        raise Unreadable(f"{quoted(text)} is not a rule such as FREQ=WEEKLY;COUNT=4")
    interval = _numbers("INTERVAL", parts.pop("INTERVAL", "1"), 1, 10**9)[0]
    count = _numbers("COUNT", parts.pop("COUNT"), 1, 10**10)[0] if "COUNT" in parts else None
    until = read_stamp(parts.pop("UNTIL")) if "UNTIL" in parts else None
    weekdays = set()
    for day in filter(None, parts.pop("BYDAY", "").split(",")):
        if day[-2:] not in _WEEKDAYS:
            raise Unreadable(f"{quoted(day)} is not a day of the week")
        ordinal = _numbers("BYDAY", day[:-2], -53, 53)[0] if day[:-2] else 0
        weekdays.add((_WEEKDAYS.index(day[-2:]), ordinal if frequency in ("YEARLY", "MONTHLY") else 0))
    for name, value in parts.items():
        if name not in _RANGES and (name, value) not in (("RSCALE", "GREGORIAN"), ("SKIP", "OMIT")):
            raise Unreadable(f"{quoted(f'{name}={value}')} is not understood")
    by = {name: _numbers(name, value, *_RANGES[name]) for name, value in parts.items() if name in _RANGES}
    return Rule(frequency, interval, count, until, _WEEKDAYS.index(week_start), tuple(sorted(weekdays)), by)


def _numbers(name: str, text: str, low: int, high: int) -> tuple[int, ...]:
    parts = text.rstrip(",").split(",")
    if all(re.fullmatch(r"[+-]?[0-9]{1,10}", part) for part in parts):
        numbers = sorted({int(part) for part in parts})
        if low <= numbers[0] and numbers[-1] <= high and (low == 0 or 0 not in numbers):
            return tuple(numbers)
    raise Unreadable(f"{name} cannot be {quoted(text)}")


def clock_times(rule: Rule, start: datetime, first: date, last: date, budget: Budget) -> Iterator[datetime]:
    """Yield in order, without a zone, a rule's times after its start in the periods that meet a range of days.

    COUNT and UNTIL are left to the caller.
    """
    origin, positions = _period(rule, start), rule.by.get("BYSETPOS")
    low, high = _period(rule, max(first, start.date())), _period(rule, last)
    # BYSETPOS counts within whole periods, so the days of the first and the last one are all needed.
    margin = _PERIOD_DAYS.get(rule.frequency, 0)
    days = _days(rule, start, max(first, start.date()).toordinal() - margin, last.toordinal() + margin, budget)
    is_short = rule.frequency in _SECONDS
    offsets = _offsets(rule, start, budget)
    if is_short and positions:
        offsets, positions = [offsets[n] for n in _chosen(positions, len(offsets))], None
    for period, group in groupby(map(datetime.fromordinal, chain.from_iterable(days)), lambda day: _period(rule, day)):
        if period > high:
            return
        if period < low or (not is_short and (period - origin) % rule.interval):
            continue
        bases = list(group)
        if is_short:
            bases = list(_ticks(rule, start, bases[0], budget))
        size = len(bases) * len(offsets)
        budget.spend(len(positions or ()))
        for n in _chosen(positions, size) if positions else range(size):
            budget.spend(1)
            if (moment := bases[n // len(offsets)] + offsets[n % len(offsets)]) > start:
                yield moment


def is_by_day(rule: Rule) -> bool:
    """Tell whether a rule has the same times on each of its days, so that `days_and_times` can give it."""
    return rule.frequency not in _SECONDS and "BYSETPOS" not in rule.by


def days_and_times(
    rule: Rule, start: datetime, first: date, last: date, budget: Budget
) -> Iterator[tuple[Sequence[int], list[timedelta]]]:
    """Yield a rule's days in a range, as ordinals and a year at a time, with its times on each of them."""
    origin, times, step = _period(rule, start), _offsets(rule, start, budget), rule.interval
    for days in _days(rule, start, max(first, start.date()).toordinal(), last.toordinal(), budget):
        kept = days if step == 1 else [n for n in days if not (_period(rule, date.fromordinal(n)) - origin) % step]
        budget.spend(len(kept) * len(times))
        if kept:
            yield kept, times


def _chosen(positions: tuple[int, ...], size: int) -> list[int]:
    return sorted({n - 1 if n > 0 else size + n for n in positions if abs(n) <= size})


def _period(rule: Rule, day: date) -> int:
    if rule.frequency == "YEARLY":
        return day.year
    if rule.frequency == "MONTHLY":
        return day.year * 12 + day.month
    return (day.toordinal() - 1 - rule.week_start) // 7 if rule.frequency == "WEEKLY" else day.toordinal()


def _offsets(rule: Rule, start: datetime, budget: Budget) -> list[timedelta]:
    """Return the times within a day, or within the hour or minute that a shorter rule steps by."""
    unit, own = _SECONDS.get(rule.frequency, 86400), (start.hour, start.minute, start.second)
    choices = [
        [n * size for n in rule.by.get(name, (value,))]
        for (name, size, _), value in zip(_CLOCK, own, strict=True)
        if size < unit
    ]
    offsets = []
    for parts in product(*choices):
        budget.spend(1)
        offsets.append(timedelta(seconds=sum(parts), microseconds=start.microsecond))
    return offsets


def _ticks(rule: Rule, start: datetime, day: datetime, budget: Budget) -> Iterator[datetime]:
    """Yield the hours, minutes or seconds of a day on which a rule falls."""
    unit = _SECONDS[rule.frequency]
    ahead = (start - day) // timedelta(seconds=unit)
    limits = [(rule.by[name], size, base) for name, size, base in _CLOCK if size >= unit and name in rule.by]
    seconds = range(ahead % rule.interval * unit, 86400, rule.interval * unit)
    budget.spend(1 + len(seconds) // 2)
    for second in seconds:
        if all(second // size % base in allowed for allowed, size, base in limits):
            yield day + timedelta(seconds=second)


def _days(rule: Rule, start: datetime, first: int, last: int, budget: Budget) -> Iterator[Sequence[int]]:
    """Yield each year's days in a range that a rule's parts allow, with what they leave open taken from its start."""
    months, dates, weekdays = rule.by.get("BYMONTH"), rule.by.get("BYMONTHDAY"), rule.weekdays
    if not (weekdays or rule.by.keys() & {"BYMONTHDAY", "BYYEARDAY"}):
        if rule.frequency == "WEEKLY" or "BYWEEKNO" in rule.by:
            weekdays = ((start.weekday(), 0),)
        elif rule.frequency in ("MONTHLY", "YEARLY"):
            dates, months = (start.day,), months or ((start.month,) if rule.frequency == "YEARLY" else None)
    if rule.frequency == "MONTHLY":  # With months named, "the second Monday" counts within each.
        months = months or tuple(range(1, 13))
    weekdays = weekdays or tuple((day, 0) for day in range(7))
    parts = (months, dates, rule.by.get("BYYEARDAY"), rule.by.get("BYWEEKNO"))
    years = [date.fromordinal(min(max(n, 1), date.max.toordinal())).year for n in (first, last)]
    for year in range(max(years[0], 2), min(years[1], 9998) + 1):
        budget.spend(_YEAR_STEPS + len(weekdays))
        days = _days_of(year, rule.week_start, weekdays, parts)
        budget.spend(len(days) // 8)
        yield days[bisect_left(days, first) : bisect_right(days, last)]


@lru_cache(maxsize=4096)
def _days_of(
    year: int, week_start: int, weekdays: tuple[tuple[int, int], ...], parts: tuple[tuple[int, ...] | None, ...]
) -> tuple[int, ...]:
    months, dates, *others = parts
    if not any(others) and not any(n for _, n in weekdays):  # Nearly every rule, and many times quicker than rrule.
        allowed, found = {day for day, _ in weekdays}, list[int]()
        for month in months or range(1, 13):
            before, length = date(year, month, 1).toordinal() - 1, monthrange(year, month)[1]
            numbers = [n % (length + 1) for n in dates if abs(n) <= length] if dates else range(1, length + 1)
            found += (before + n for n in numbers if (before + n - 1) % 7 in allowed)
        return tuple(sorted(set(found)))
    from dateutil import rrule

    # Left to itself, rrule looks for a 30 February until the year 9999. This interval ends it after one year.
    named: dict[str, Any] = dict(zip(("bymonth", "bymonthday", "byyearday", "byweekno"), parts, strict=True))
    days: set[datetime] = set()
    # It also takes MO,1TU to mean days that are both, so the two kinds are asked for apart.
    for is_counted in (False, True):
        wanted = [
            rrule.weekday(day, n or None)
            for day, n in weekdays
            if bool(n) == is_counted and abs(n) <= (5 if named["bymonth"] else 53)
        ]
        try:
            if wanted:
                first = date(year, 1, 1)
                days.update(rrule.rrule(rrule.YEARLY, first, 10_000, week_start, byweekday=wanted, **named))
        except IndexError:
            raise Unreadable("its BYDAY counts beyond the year") from None
    return tuple(sorted(day.toordinal() for day in days))
