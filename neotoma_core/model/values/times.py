"""Dates and instants: strict reading, and the microseconds in which the store counts time."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import TypeAlias
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import quoted

Moment: TypeAlias = str | date | datetime

DAY = 86_400_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

# Spelt out, because the calendar module's names follow the machine's locale.
MONTHS = ("January", "February", "March", "April", "May", "June",
          "July", "August", "September", "October", "November", "December")  # fmt: skip
MONTH_NUMBERS = {name.lower()[:end]: n for n, name in enumerate(MONTHS, 1) for end in (3, 9)} | {"sept": 9}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_WEEKDAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)")
_MONTH_FIRST = re.compile(r"(?P<month>[a-z]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})")
_DAY_FIRST = re.compile(r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?:of )?(?P<month>[a-z]+)\.?,?[ -](?P<year>\d{4})")
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_TIME = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d{1,9}))?)?)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?P<zone>z|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?|utc|gmt)?"
)


class Unreadable(ValueError):
    """A value is not of the type asked for; the message is the reason."""


class Ambiguous(Unreadable):
    """A date can be read day first or month first."""


@lru_cache(maxsize=4096)  # A column has far fewer days than rows.
def read_moment(text: str, day_first: bool | None = None) -> date | datetime:
    """Read a date, or a date with a time, as written. The result has a zone only if the text gave one.

    `day_first` settles a date such as 03/02/2026, which is otherwise refused as ambiguous.
    """
    if len(text) == 10 and text[4] == "-" == text[7]:
        try:
            return date.fromisoformat(text)
        except ValueError:
            raise Unreadable("no such day") from None
    if len(text) > 80:
        raise Unreadable("not a date")
    text = " ".join(text.lower().split())
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    try:
        day, rest = _read_day(text, day_first)
        return datetime.combine(day, _read_time(rest)) if rest else day
    except Unreadable:
        raise
    except ValueError:
        raise Unreadable("no such day or time") from None


def date_order(texts: Iterable[str]) -> tuple[bool | None, str | None]:
    """Return whether a column's dates put the day first, if they show one order only, and its first ambiguous date."""
    orders, ambiguous = set[bool](), None
    for text in texts:
        if found := _NUMERIC.search(text):
            try:
                read_moment(text)
            except Ambiguous:
                ambiguous = ambiguous or text
            except Unreadable:
                continue
            else:
                orders |= {int(found[1]) > int(found[3])} if int(found[1]) != int(found[3]) else set()
    return orders.pop() if len(orders) == 1 else None, ambiguous


def _read_day(text: str, day_first: bool | None) -> tuple[date, str]:
    for pattern in (_YEAR_FIRST, _MONTH_FIRST, _DAY_FIRST):
        found = pattern.match(text)
        if found and (found["month"].isdigit() or found["month"] in MONTH_NUMBERS):
            month = MONTH_NUMBERS.get(found["month"]) or int(found["month"])
            return date(int(found["year"]), month, int(found["day"])), text[found.end() :]
    if not (found := _NUMERIC.match(text)):
        raise Unreadable("not a date")
    first, second = int(found[1]), int(found[3])
    if first != second and 0 < first <= 12 and 0 < second <= 12:
        if day_first is None:
            raise Ambiguous(f"may be {first} {MONTHS[second - 1]} or {second} {MONTHS[first - 1]}")
        day, month = (first, second) if day_first else (second, first)
        return date(int(found[4]), month, day), text[found.end() :]
    return date(int(found[4]), min(first, second), max(first, second)), text[found.end() :]


def _read_time(text: str) -> time:
    found = _TIME.fullmatch(text)
    if not found or not (found["minute"] or found["half"]):
        raise Unreadable("not a date")
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if found["half"][0] == "p" else 0)
    zone = None
    if found["zone"]:
        digits = re.sub(r"\D", "", found["zone"])
        offset = timedelta(hours=int(digits[:2] or 0), minutes=int(digits[2:] or 0))
        zone = timezone(-offset if "-" in found["zone"] else offset)
    part = int((found["part"] or "").ljust(6, "0")[:6])
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0), part, zone)


def to_instant(moment: date | datetime, zone: tzinfo) -> datetime:
    """Return a moment in UTC. A date is its midnight, and a time without a zone is read in the given one."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    # The first and last year are kept free, so that every instant can be shown in every zone.
    if not 1 < moment.year < 9999:
        raise Unreadable("outside the years 2 to 9998")
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def to_micros(instant: datetime) -> int:
    """Return an instant as microseconds since 1970."""
    return (instant - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    """Return microseconds since 1970 as an instant in UTC."""
    return _EPOCH + timedelta(microseconds=micros)


def day_micros(day: date) -> int:
    """Return a date's place on the time line, which no zone shifts: its midnight in UTC."""
    return (day.toordinal() - _EPOCH.toordinal()) * DAY


def instant_text(instant: datetime) -> str:
    """Return an instant in UTC as `2027-03-15T09:00:00Z`."""
    return instant.isoformat().replace("+00:00", "Z")


def micros_of(moment: object, zone: tzinfo, what: str) -> int:
    """Read a caller's time; `what` names it in a refusal. A year or a month means its first day."""
    try:
        if isinstance(moment, str):
            short = re.fullmatch(r"(\d{4})(-\d\d)?", moment.strip())
            moment = read_moment(f"{short[1]}{short[2] or '-01'}-01" if short else moment.strip())
        if not isinstance(moment, date):
            raise Unreadable("not a date")
        return to_micros(to_instant(moment, zone))
    except Unreadable as reason:
        raise NeotomaError(
            f"{what} {quoted(str(moment))} cannot be read: {reason}. Write it as 2027-03-15 or 2027-03-15T09:00:00Z.",
            code="bad_time",
        ) from None


def zone_named(name: str) -> ZoneInfo:
    """Return the time zone with the given IANA name."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        fix = "Set NEOTOMA_TIMEZONE to a name such as Europe/Berlin."
        raise NeotomaError(f"{quoted(name)} is not a time zone.", code="bad_zone", fix=fix, zone=name) from None
