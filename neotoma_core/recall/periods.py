"""Reads `Friday`, `last month` or `3 March` as days.

A condition has to be exact, so `period_at` takes only forms with one meaning. Ranking can use a guess, so `named` and
`relative` also take `03/04/2023`, `summer 2022` and `a few days ago`.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal, NamedTuple, TypeAlias

from neotoma_core.model.values.times import MONTH_NUMBERS, WEEKDAYS

Lean: TypeAlias = Literal["past", "future", "near"]
"""Which Friday or March is meant when the words do not say."""

_DAY = timedelta(days=1)
COUNTS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SHIFTS = {"last": -1, "previous": -1, "past": -1, "this": 0, "current": 0, "next": 1, "coming": 1}
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_LENGTHS = {"day": 1, "night": 1, "weekend": 7, "week": 7, "month": 30, "year": 365}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}

_SHIFT = f"(?P<shift>{'|'.join(_SHIFTS)})"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)})"
_UNIT = "(?P<unit>day|weekend|week|month|quarter|year)s?"
_MONTH = f"(?P<month>{'|'.join(MONTH_NUMBERS)})"
_NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ITS_YEAR = rf"(?:,? ?(?:of )?(?:{_YEAR}|(?P<years>last|this|next) year))?"
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_DAY_MONTH = rf"{_NUMBER} (?:of )?{_MONTH}\b\.?{_ITS_YEAR}"
_MONTH_DAY = rf"{_MONTH}\.? {_NUMBER}\b{_ITS_YEAR}"
_NEAR = f"(?P<near>{'|'.join(_NEAR_DAYS)})"
_FORMS = [
    re.compile(f"(?:the )?(?:{form})(?= |$)")
    for form in (
        r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        f"(?:{_WEEKDAY} )?{_DAY_MONTH}",
        f"(?:{_WEEKDAY} )?{_MONTH_DAY}",
        f"(?:{_SHIFT} )?{_MONTH}{_ITS_YEAR}",
        f"{_WEEKDAY} (?:of )?(?P<weeks>last|this|next) week",
        f"(?:{_SHIFT} )?{_WEEKDAY}",
        _NEAR,
        f"{_SHIFT} (?:{_COUNT} )?{_UNIT}",
        f"{_COUNT} {_UNIT} (?P<ago>ago)",
        f"q(?P<quarter>[1-4]){_ITS_YEAR}",
        "(?P<unit>weekend|week|month|quarter|year)",
        _YEAR,
    )
]
_NAMED_FORMS = [
    re.compile(rf"\b{form}\b", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<month>\d\d?)(?P<either>[-/.])(?P<day>\d\d?)[-/.]{_YEAR}",
        _DAY_MONTH,
        _MONTH_DAY,
        rf"{_MONTH}\.?,? ?(?:of )?{_YEAR}",
        # By themselves, May, Jan and March are as likely a verb or a person.
        f"(?:in|of|during|since|last|this|early|mid|late|and|between)[ -]{_MONTH}",
        f"(?:(?P<season>{'|'.join(_SEASONS)}) (?:of )?)?{_YEAR}",
    )
]
RELATIVE = re.compile(
    rf"\b(?:{_NEAR}|this (?:morning|afternoon|evening)"
    rf"|(?P<shift>last|past|this|next|on) (?:(?P<unit>{'|'.join(_LENGTHS)})|{_WEEKDAY})"
    rf"|(?:{_COUNT}|(?P<about>couple|few)) (?:of )?(?P<ago>{'|'.join(_LENGTHS)})s? (?:ago|back))\b",
    re.IGNORECASE | re.ASCII,
)
RELATIVE_WORDS = frozenset((*_NEAR_DAYS, *WEEKDAYS, "ago", "last", "next", "now"))


class Period(NamedTuple):
    """The days from `first` to just before `after`, and the number of words that named them."""

    first: date
    after: date
    length: int = 0

    @property
    def ordinals(self) -> tuple[int, int]:
        """The first and the last day, as ordinals."""
        return self.first.toordinal(), self.after.toordinal() - 1


def period_at(words: list[str], today: date, lean: Lean) -> Period | None:
    """Return the period that some words start with, if they do."""
    text = " ".join(words[:8])
    for form in _FORMS:
        if found := form.match(text):
            if found[0] in ("week", "month", "quarter", "year"):
                return None
            try:
                return Period(*_days(_parts(found), today, lean), len(found[0].split()))
            except (ValueError, OverflowError):
                return None
    return None


def named(text: str, years: Iterable[int]) -> tuple[list[Period], str]:
    """Return the periods that a text names and the rest of it. A date without a year may be in any of some years."""
    periods: list[Period] = []
    likely = re.findall(rf"\b{_YEAR}\b", text) or list(map(str, years))

    def take(found: re.Match[str]) -> str:
        parts = _parts(found)
        readings = [parts | {"year": year} for year in ([parts["year"]] if "year" in parts else likely)]
        readings += [parts | {"day": parts["month"], "month": parts["day"]}] if "either" in parts else []
        for reading in readings:
            with suppress(ValueError):
                periods.append(Period(*_days(reading, date.min, "past")))
        return " "

    rest = text
    for form in _NAMED_FORMS:
        rest = form.sub(take, rest)
    if len(periods) == 2 and re.search(r"\b(?:between|from)\b", text, re.IGNORECASE) and len(set(likely)) <= 2:
        periods = [Period(min(periods).first, max(periods).after)]
    return periods, rest


def relative(text: str, today: date) -> Iterator[Period]:
    """Yield the periods that words such as `yesterday` and `last week` mean on a given day."""
    for parts in map(_parts, RELATIVE.finditer(text)):
        with suppress(ValueError, OverflowError):
            if length := _LENGTHS.get(parts.get("ago", "")):
                # "Two weeks ago" is said of any day within half a week of that.
                count = {"couple": 2, "few": 3}.get(parts.get("about", "")) or _count(parts["count"])
                first = today - (count * length + length // 2) * _DAY
                yield Period(first, first + (length | 1) * _DAY)
            else:
                yield Period(*_days(parts or {"near": "today"}, today, "past"))


def is_relative(text: str) -> bool:
    """Say whether a text's meaning may depend on the day on which it was said."""
    words = {word.removesuffix("s") for word in re.findall(r"\w+", text.lower())}
    return not RELATIVE_WORDS.isdisjoint(words) or bool(RELATIVE.search(text))


def _parts(found: re.Match[str]) -> dict[str, str]:
    return {name: part.lower() for name, part in found.groupdict().items() if part}


def _count(word: str) -> int:
    return int(word) if word.isdigit() else COUNTS.index(word) or 1


def _days(parts: dict[str, str], today: date, lean: Lean) -> tuple[date, date]:
    shift = _SHIFTS.get(parts.get("shift", ""))
    if "month" in parts:
        return _in_month(parts, today, lean, shift)
    if "quarter" in parts:
        first, _ = _in_month(parts | {"month": str(3 * int(parts["quarter"]) - 2)}, today, lean, None)
        return first, _month_start(first, 3)
    if "year" in parts:
        first = date(int(parts["year"]), _SEASONS.get(parts.get("season", ""), 1), 1)
        return first, _month_start(first, 3 if "season" in parts else 12)
    if "unit" in parts:
        return _counted(parts, today, shift or 0)
    if "near" in parts:
        offset = _NEAR_DAYS[parts["near"]]
    else:
        offset = WEEKDAYS.index(parts["weekday"]) - today.weekday()
        if "weeks" in parts:
            offset += 7 * _SHIFTS[parts["weeks"]]
        elif shift:
            offset = shift * (shift * offset % 7 or 7)
        else:
            offset = -(-offset % 7) if lean == "past" else offset % 7
    return today + offset * _DAY, today + (offset + 1) * _DAY


def _month_start(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def _in_month(parts: dict[str, str], today: date, lean: Lean, shift: int | None) -> tuple[date, date]:
    month, day = MONTH_NUMBERS.get(parts["month"]) or int(parts["month"]), int(parts.get("day", 0))
    ahead = month - today.month or (day and (day - today.day) / 32)
    if "year" in parts or "years" in parts:
        year = int(parts.get("year") or today.year + _SHIFTS[parts["years"]])
    elif shift is not None:
        year = today.year + (shift if ahead * shift <= 0 else 0)
    elif lean == "near":
        year = today.year + (ahead < -5) - (ahead > 8)
    else:
        year = today.year + (-(ahead > 0) if lean == "past" else ahead < 0)
    first = date(year, month, day if "day" in parts else 1)
    return first, first + _DAY if day else _month_start(first, 1)


def _counted(parts: dict[str, str], today: date, shift: int) -> tuple[date, date]:
    unit, word = parts["unit"], parts.get("count", "1" if parts.get("shift") == "past" else "")
    count = _count(word) if word else 0
    if "ago" in parts:
        shift = -count
    elif count:
        if unit in _MONTHS_IN:
            start = _month_start(today, shift * count * _MONTHS_IN[unit])
            edge = min(start + (today.day - 1) * _DAY, _month_start(start, 1) - _DAY)
        else:
            edge = today + shift * count * (1 if unit == "day" else 7) * _DAY
        return min(edge, today), max(edge, today) + _DAY
    if size := _MONTHS_IN.get(unit):
        first = _month_start(today, shift * size - (today.month - 1) % size)
        return first, _month_start(first, size)
    if unit in ("day", "night"):
        return today + shift * _DAY, today + (shift + 1) * _DAY
    monday = today + (7 * shift - today.weekday()) * _DAY
    return monday + 5 * (unit == "weekend") * _DAY, monday + 7 * _DAY
