"""Finds the zone behind a TZID: by its name, by the file's definition of it, or by the offset in its name."""

import re
from bisect import bisect_right
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from neotoma_core.importers.calendars.components import Component
from neotoma_core.importers.reading import Warnings
from neotoma_core.model.values.recurrence import STEPS
from neotoma_core.model.values.repeat_rules import Budget, clock_times, read_rule, read_stamp
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import Unreadable

_OFFSET = re.compile(r"([+-])([01]?\d)(?:[:.]?([0-5]\d)(?:\d\d)?)?(?!\d)")


@cache
def _names() -> dict[str, str]:
    known = available_timezones() - {"localtime", "Factory"}
    windows = {name.lower(): iana for name, iana in WINDOWS_TO_OLSON.items() if iana in known}
    return windows | {name.lower(): name for name in known} | {"z": "UTC"}


def _named(tzid: str) -> ZoneInfo | None:
    """Return the zone of an IANA or Windows name, which may follow a prefix such as /mozilla.org/20070129_1/."""
    parts = tzid.lower().split("/")[-4:]
    tails = ("/".join(parts[n:]) for n in range(len(parts)))
    return next((ZoneInfo(_names()[tail]) for tail in tails if tail in _names()), None)


def _offset(text: str) -> timedelta:
    if not (found := _OFFSET.search(text)):
        raise Unreadable("no offset")
    return int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0))


def _clock(text: str) -> datetime:
    moment = read_stamp(text)
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())


def _transitions(definition: Component, year: int) -> list[tuple[datetime, timedelta]]:
    """Return when a definition's offsets set in, as far as is needed for a year and the next."""
    found, budget = [], Budget(STEPS)
    for part in definition.parts:
        start, offset = _clock(part.text("DTSTART")), _offset(part.text("TZOFFSETTO"))
        onsets = [start, *(_clock(value) for one in part.every("RDATE") for value in one.raw.split(","))]
        for one in part.every("RRULE"):
            rule = read_rule(one.raw)
            last = min(year + 1, rule.until.year if rule.until else start.year + (rule.times or 9999) - 1, 9998)
            onsets += clock_times(rule, start, date(max(last - 2, 1), 1, 1), date(last, 12, 31), budget)
        found += [(onset, offset) for onset in onsets]
    if not found:
        raise Unreadable("no offsets")
    return sorted(found)


def _offset_at(transitions: list[tuple[datetime, timedelta]], moment: datetime) -> timedelta:
    return transitions[max(bisect_right(transitions, (moment, timedelta.max)) - 1, 0)][1]


class Zones:
    """The zones of one file. Each is an IANA zone or a fixed offset, so that a series can name it."""

    def __init__(self, definitions: list[Component], owners: tzinfo, warnings: Warnings) -> None:
        self._definitions: dict[str, dict[int, Component]] = {}
        for one in definitions:
            self._definitions.setdefault(one.text("TZID").strip('"').lower(), {})[_home(one)] = one
        self._owners, self._warnings = owners, warnings
        self._read: dict[tuple[int, int], tuple[tzinfo | None, list[tuple[datetime, timedelta]]]] = {}
        self._doubted: set[str] = set()

    def usual(self, component: Component) -> tzinfo | None:
        """Return the zone that a component's calendar gives as its own."""
        return _named(name) if (name := component.inherited("X-WR-TIMEZONE")) else None

    def localised(self, moment: datetime, tzid: str, component: Component) -> datetime:
        """Return a time in the zone in which it would repeat."""
        if not 2 < moment.year < 9998:
            raise Unreadable(f"the year {moment.year} is out of range")
        if moment.tzinfo:
            return moment.astimezone(self.usual(component) or (moment.tzinfo if moment.utcoffset() else UTC))
        tzid = tzid.strip().strip('"')
        zone = (_named(tzid) or self._defined(tzid, moment, component) or self._guessed(tzid)) if tzid else None
        return moment.replace(tzinfo=zone or self.usual(component) or self._owners)

    def _defined(self, tzid: str, moment: datetime, component: Component) -> tzinfo | None:
        if not (definitions := self._definitions.get(tzid.lower())):
            return None
        definition = definitions.get(_home(component)) or next(iter(definitions.values()))
        key = (definition.line, moment.year)
        if key not in self._read:
            self._read[key] = None, []
            with suppress(Unreadable):
                transitions = _transitions(definition, moment.year)
                hints = [_named(definition.text("X-LIC-LOCATION")), *_cities(tzid), self.usual(component)]
                self._read[key] = _alike(transitions, moment.year, [*hints, self._owners]), transitions
        zone, transitions = self._read[key]
        if zone or not transitions:
            return zone
        if len({offset for _, offset in transitions}) > 1 and "RRULE" in component.lines:
            self._doubt(tzid, "is like no known zone, so events repeat in it without summer time")
        return timezone(_offset_at(transitions, moment))

    def _guessed(self, tzid: str) -> tzinfo | None:
        """Return the zone for a name such as (UTC+01:00) Amsterdam, Berlin, which the file does not define."""
        cities = _cities(tzid)
        try:
            offset = _offset(tzid)
        except Unreadable:
            if not cities:
                self._doubt(tzid, "is unknown, so its times were read in the calendar's zone, or else in yours")
            return next(iter(cities), None)
        for zone in cities:
            if offset in (zone.utcoffset(_clock("20200115")), zone.utcoffset(_clock("20200715"))):
                return zone
        self._doubt(tzid, f"is not defined, so it was read as {timezone(offset)} all year")
        return timezone(offset)

    def _doubt(self, tzid: str, what: str) -> None:
        if tzid not in self._doubted:
            self._doubted.add(tzid)
            self._warnings.append(f"The time zone {quoted(tzid)} {what}.")


def _home(component: Component) -> int:
    return component.calendar.line if component.calendar else 0


@cache
def _by_city() -> dict[str, str]:
    return {key.rpartition("/")[2].replace("_", " "): name for key, name in sorted(_names().items()) if "/" in key}


def _cities(tzid: str) -> list[tzinfo]:
    words = re.split(r"\s*[(),/]\s*", re.sub(r"^\(.*?\)| time\b", "", tzid.lower()).strip())
    return [ZoneInfo(_by_city()[word]) for word in words if word in _by_city()]


def _alike(transitions: list[tuple[datetime, timedelta]], year: int, hints: list[tzinfo | None]) -> tzinfo | None:
    """Return a zone that keeps the same time as a definition on each day of a year and the next."""
    noons = [datetime.combine(date(year, 1, 1), time(12)) + timedelta(days=n) for n in range(730)]
    offsets = [(noon, _offset_at(transitions, noon)) for noon in noons]
    # A zone without summer time in these years might have it in others, so a constant offset stays one.
    is_fixed = len({offset for _, offset in offsets}) == 1
    usual = () if is_fixed else ("Europe/Berlin", "Europe/London", "America/New_York", "America/Chicago")
    others = () if is_fixed else sorted(set(WINDOWS_TO_OLSON.values()))
    for zone in (*hints, *map(_named, (*usual, *others))):
        if zone and all(zone.utcoffset(noon) == offset for noon, offset in offsets):
            return zone
    return None
