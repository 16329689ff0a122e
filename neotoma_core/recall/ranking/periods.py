"""The days that a question or a message speaks of."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from typing import TypeAlias

from neotoma_core.model.values.times import MONTH_NUMBERS, WEEKDAYS

Period: TypeAlias = tuple[int, int]
"""A first and a last day, as ordinals."""

_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_UNITS = {"day": 1, "night": 1, "weekend": 7, "week": 7, "month": 30, "year": 365}
_COUNTS = {"a": 1, "one": 1, "two": 2, "couple": 2, "three": 3, "few": 3, "four": 4, "five": 5, "six": 6, "ten": 10}

_MONTH, _YEAR, _TH = "|".join(MONTH_NUMBERS), r"(?:19|20)\d\d", "(?:st|nd|rd|th)?"
_NUMERIC = re.compile(rf"\b(?:({_YEAR})[-/.](\d\d?)[-/.](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.]({_YEAR}))\b")
_WRITTEN = re.compile(
    rf"\b(?:(?P<before>\d\d?){_TH} (?:of )?)?(?P<month>{_MONTH})\b\.?(?: ?(?P<after>\d\d?){_TH}\b)?"
    rf"(?:,? ?(?:of )?(?P<year>{_YEAR})\b)?|\b(?:(?P<season>{'|'.join(_SEASONS)}) (?:of )?)?(?P<alone>{_YEAR})\b",
    re.IGNORECASE,
)
_LEADS_TO_MONTH = re.compile(r"\b(?:in|of|during|since|last|this|early|mid|late|and|between)[ -]$", re.IGNORECASE)
RELATIVE = re.compile(
    rf"\b(?:(?P<near>yesterday|today|tonight|tomorrow|this (?:morning|afternoon|evening))"
    rf"|(?P<way>last|past|this|next|on) (?P<unit>{'|'.join((*_UNITS, *WEEKDAYS))})"
    rf"|(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?:of )?(?P<units>{'|'.join(_UNITS)})s? (?:ago|back))\b",
    re.IGNORECASE | re.ASCII,
)


def named(text: str, years: Iterable[int]) -> tuple[list[Period], str]:
    """Return the periods that a text names and the rest of it. A date without a year may be in any of some years."""
    periods: list[Period] = []
    likely = [int(year) for year in re.findall(rf"\b{_YEAR}\b", text)] or list(years)

    def numeric(found: re.Match[str]) -> str:
        first, second, third = (int(part) for part in found.groups() if part)
        for year, month, day in (
            [(first, second, third)] if found[1] else [(third, first, second), (third, second, first)]
        ):
            periods.extend(_day(year, month, day))
        return " "

    def written(found: re.Match[str]) -> str:
        if found["alone"]:
            start = _SEASONS.get((found["season"] or "").casefold())
            periods.append(_months(int(found["alone"]), start or 1, 3 if start else 12))
            return " "
        day, month = found["before"] or found["after"], MONTH_NUMBERS.get(found["month"].casefold())
        # By themselves, May, Jan and March are as likely a verb or a person.
        if not month or not (day or found["year"] or _LEADS_TO_MONTH.search(found.string[: found.start()])):
            return found[0]
        for year in [int(found["year"])] if found["year"] else likely:
            periods.extend(_day(year, month, int(day)) if day else [_months(year, month, 1)])
        return " "

    rest = _WRITTEN.sub(written, _NUMERIC.sub(numeric, text))
    if len(periods) == 2 and re.search(r"\b(?:between|from)\b", text, re.IGNORECASE) and len(set(likely)) <= 2:
        periods = [(min(periods)[0], max(periods)[1])]
    return periods, rest


def relative(text: str, today: int) -> Iterator[Period]:
    """Yield the periods that words such as `yesterday` and `last week` mean on a given day."""
    day = date.fromordinal(today)
    for found in RELATIVE.finditer(text):
        near, way, unit, count, units = ((part or "").lower() for part in found.groups())
        step = {"last": -1, "past": -1, "next": 1, "yesterday": -1, "tomorrow": 1}.get(way or near, 0)
        if near or unit in ("day", "night"):
            yield today + step, today + step
        elif count:
            middle, slack = today - (_COUNTS.get(count) or int(count)) * _UNITS[units], _UNITS[units] // 2
            yield middle - slack, middle + slack
        elif unit in WEEKDAYS:
            back = (day.weekday() - WEEKDAYS.index(unit)) % 7
            then = today - back + 7 if step > 0 else today - (back or -7 * step)
            yield then, then
        elif unit.startswith("week"):
            monday = today - day.weekday() + 7 * step
            yield monday + 5 * (unit == "weekend"), monday + 6
        else:
            yield _months(day.year, day.month + step, 1) if unit == "month" else _months(day.year + step, 1, 12)


def _day(year: int, month: int, day: int) -> list[Period]:
    with suppress(ValueError):
        return [(date(year, month, day).toordinal(),) * 2]
    return []


def _months(year: int, month: int, count: int) -> Period:
    indexes = (min(max(year * 12 + month - 1 + step, 12), 9999 * 12) for step in (0, count))
    first, end = (date(index // 12, index % 12 + 1, 1).toordinal() for index in indexes)
    return first, end - 1
