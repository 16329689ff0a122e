"""Reads `Friday`, `last month` or `3 March` as days.

A condition has to be exact, so `period_at` and `span_in` take only forms with one meaning. Ranking can use a guess, so
`named` and `relative` also take `03/04/2023` and read `two weeks ago` loosely.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal, NamedTuple, TypeAlias

from dateutil.easter import easter

from neotoma_core.model.values.times import MONTH_NUMBERS, WEEKDAYS

Lean: TypeAlias = Literal["past", "future", "near"]
"""Which Friday or March is meant when the words do not say."""

_DAY = timedelta(days=1)
COUNTS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SHIFTS = {"last": -1, "previous": -1, "past": -1, "this": 0, "current": 0, "next": 1, "coming": 1}
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_LENGTHS = {"day": 1, "night": 1, "weekend": 7, "week": 7, "month": 30, "year": 365}
_ALSO_NAMES = ("jan", "mar", "march", "april", "may", "jun", "june", "aug", "august", "sep", "dec")
"""By themselves, these are as likely people or other words."""
_ORDINALS = ("first", "second", "third", "fourth")
_ROUGHLY = {"couple": 2, "few": 3}
_RECENT_DAYS, _SOON_DAYS = 14, 30
_LONGEST_PHRASE = 10
_EDGES = {
    **dict.fromkeys(("on or before", "no later than", "by", "until", "till", "through", "up to", "up until"), "by"),
    **dict.fromkeys(("before", "earlier than", "prior to"), "before"),
    **dict.fromkeys(("on or after", "since", "starting", "starting from"), "since"),
    **{"after": "after", "later than": "after", "between": "between", "from": "from", "within": "within"},
    **dict.fromkeys(("during", "over", "in", "at", "throughout", "as of", "as at"), "in"),
    **dict.fromkeys(("on", "for"), "in or about"),
}
_JOINS = ("to", "until", "till", "through")
_PARTS = {
    **dict.fromkeys(("start", "beginning", "early"), "start"),
    **{"middle": "middle", "mid": "middle", "end": "end", "late": "end", "rest": "rest"},
}
_PART = re.compile(rf"(?:the )?(?P<part>{'|'.join(_PARTS)})(?: of)? ")
_TENSES: dict[Lean, str] = {
    "future": r"will|ll|shall|wo not|going to|upcoming|coming|next",
    "past": r"did|was|were|had|happened|ago|since|went|been|spent|paid"
    r"|ha(?:ve|s) (?:\w+ ){1,3}?(?!booked|planned|scheduled|arranged|lined)\w{3,}ed",
}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_HOLIDAYS = {
    "christmas eve": (12, 24, 1),
    "christmas day": (12, 25, 1),
    "boxing day": (12, 26, 1),
    "christmas": (12, 24, 3),
    "xmas": (12, 24, 3),
    "new year eve": (12, 31, 1),
    "new year day": (1, 1, 1),
    "new year": (12, 31, 2),
    "valentine day": (2, 14, 1),
    "halloween": (10, 31, 1),
    "good friday": (0, -2, 1),
    "easter sunday": (0, 0, 1),
    "easter monday": (0, 1, 1),
    "easter": (0, -2, 4),
}
"""The month, the first day and the number of days. Without a month, the day is counted from Easter Sunday."""

_SHIFT = f"(?P<shift>{'|'.join(_SHIFTS)})"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(COUNTS)})"
_UNIT = "(?P<unit>day|weekend|week|fortnight|month|quarter|year)s?"
_SOME = f"(?:{_COUNT}|(?:a )?(?P<about>couple|few)(?: of)?)"
_MONTH = f"(?P<month>{'|'.join(MONTH_NUMBERS)})"
_NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ITS_YEAR = rf"(?:,? ?(?:of )?(?:{_YEAR}|(?P<years>last|this|next) year))?"
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})"
_DAY_MONTH = rf"{_NUMBER} (?:of )?{_MONTH}\b\.?{_ITS_YEAR}"
_MONTH_DAY = rf"{_MONTH}\.? {_NUMBER}\b{_ITS_YEAR}"
_NEAR = f"(?P<near>{'|'.join(_NEAR_DAYS)})"
# Before another noun, as in "the Christmas party", a holiday is part of a name.
_HOLIDAY = re.compile(
    f"(?:{_SHIFT} )?(?P<holiday>{'|'.join(_HOLIDAYS)}){_ITS_YEAR}"
    "(?=$| (?:and|or|to|until|than|at|on|in|with|for|from|did|do|was|were|is|are)(?: |$))"
)
_FORMS = [
    re.compile(f"(?:the )?(?:{form})(?= |$)")
    for form in (
        r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?P<opens>\d\d?)(?:st|nd|rd|th)? (?:(?:{'|'.join(_JOINS)}) (?:the )?)?{_DAY_MONTH}",
        f"(?:{_WEEKDAY} )?(?:the )?{_DAY_MONTH}",
        rf"{_MONTH} (?P<opens>\d\d?)(?:st|nd|rd|th)? (?:(?:{'|'.join(_JOINS)}) )?{_NUMBER}\b{_ITS_YEAR}",
        f"(?:{_WEEKDAY} )?{_MONTH_DAY}",
        f"(?:{_SHIFT} )?{_MONTH}{_ITS_YEAR}",
        f"{_WEEKDAY} (?:of )?(?P<weeks>last|this|next) week",
        f"(?:{_SHIFT} )?{_WEEKDAY}",
        f"(?P<further>day (?:before|after) )?{_NEAR}",
        "(?P<shift>last) (?P<unit>night)",
        "(?P<shift>this) (?P<daytime>morning|afternoon|evening)",
        f"{_UNIT} (?P<further>after|before) (?P<shift>next|last)",
        f"{_SHIFT} (?:{_SOME} )?{_UNIT}",
        f"{_SOME} {_UNIT} (?:(?P<ago>ago|back)|(?P<hence>from (?:now|today)|time))",
        f"(?:{_SHIFT} )?(?P<season>{'|'.join(_SEASONS)}){_ITS_YEAR}",
        "(?P<ordinal>first|second|third|fourth) quarter" + _ITS_YEAR,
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


class Span(NamedTuple):
    """The days from `first` to just before `after`, where None is an open end, as `words[start:stop]` name them."""

    first: date | None
    after: date | None
    start: int
    stop: int


def lean_of(words: list[str]) -> Lean:
    """Return the tense of a question, as far as its words show it."""
    text = " ".join(words)
    cues = [(found.start(), lean) for lean, cue in _TENSES.items() if (found := re.search(rf"\b(?:{cue})\b", text))]
    return min(cues)[1] if cues else "near"


def period_at(words: list[str], today: date, lean: Lean) -> Period | None:
    """Return the period that some words start with, if they do."""
    text = " ".join(words[:_LONGEST_PHRASE])
    if part := _PART.match(text):
        used = len(part[0].split())
        whole = period_at(words[used:], today, lean)
        return whole and _part_of(whole, _PARTS[part["part"]], today)._replace(length=used + whole.length)
    for form in _FORMS:
        if found := form.match(text):
            if found[0] in ("week", "month", "quarter", "year", *_SEASONS):
                return None
            with suppress(ValueError, OverflowError):
                return Period(*_days(_parts(found), today, lean), len(found[0].split()))
            if "opens" not in _parts(found):
                return None
    return None


def span_in(words: list[str], today: date, lean: Lean) -> Span | None:
    """Return the first period among some words, with any edge such as `since`, `by` or `between ... and`."""
    for start, word in enumerate(words):
        if word in ("recently", "lately") and words[start - 1 : start] != ["most"]:
            return Span(today - _RECENT_DAYS * _DAY, today + _DAY, start, start + 1)
        if word in MONTH_NUMBERS and re.fullmatch(_NUMBER, "".join(words[start - 1 : start])):
            continue  # There is no 31 February, and all of February is not what was asked for.
        if word == "soon":
            return Span(today, today + (_SOON_DAYS + 1) * _DAY, start, start + 1)
        phrases = ((_EDGES.get(" ".join(words[start : start + n])), n) for n in (3, 2, 1))
        edge, used = next((one for one in phrases if one[0]), (None, 0))
        with suppress(ValueError, OverflowError):
            if found := _edged(words[start + used :], edge, today, lean):
                return Span(found[0], found[1], start, start + used + found[2])
    return None


def _edged(words: list[str], edge: str | None, today: date, lean: Lean) -> tuple[date | None, date | None, int] | None:
    """Return the ends of the period that follows an edge, and its number of words."""
    if edge in ("between", "from", None) and (both := _range(words, edge, today, lean)):
        return both
    lean = "past" if edge == "since" and lean != "future" else lean
    if period := _holiday(words, edge, today, lean) or period_at(words, today, lean):
        if not edge and period.length == 1 and words[0] in MONTH_NUMBERS and words[0] in _ALSO_NAMES:
            return None
    elif edge:
        period = _needing_an_edge(words, edge, today, lean)
    if not period:
        return None
    first, after, length = period
    if words[length : length + 1] in (["onwards"], ["onward"]):
        return first, None, length + 1
    edge = "by" if edge == "before" and "end" in words[:2] else edge
    ends = {"before": (None, first), "by": (None, after), "after": (after, None), "since": (first, None)}
    return *ends.get(edge or "", (first, after)), length


def _holiday(words: list[str], edge: str | None, today: date, lean: Lean) -> Period | None:
    """Read `at Christmas` and `last Easter`. What is bought `for Christmas` is bought at another time."""
    if not (found := _HOLIDAY.match(" ".join(words[:_LONGEST_PHRASE]))):
        return None
    parts = _parts(found)
    month, day, length = _HOLIDAYS[parts["holiday"]]
    is_a_day = length == 1 and " " in parts["holiday"]
    if edge in (None, "in or about") and not is_a_day and "shift" not in parts:
        return None
    year = int(parts.get("year") or today.year + _SHIFTS.get(parts.get("years", ""), 0))
    years = [year] if {"year", "years"} & parts.keys() else [year - 1, year, year + 1]
    firsts = [date(one, month, day) if month else easter(one) + day * _DAY for one in years]
    shift = _SHIFTS.get(parts.get("shift", ""))
    if shift == -1 or (not shift and lean == "past"):
        firsts = [one for one in firsts if one + length * bool(shift) * _DAY <= today] or firsts
    elif shift == 1 or (not shift and lean == "future"):
        firsts = [one for one in firsts if one + length * (not shift) * _DAY > today] or firsts
    # Without a tense, a holiday is the coming one unless it is only just over.
    first = min(firsts, key=lambda one: max(one - today, (today - one) * (4 if lean == "near" else 1)))
    after = first + length * _DAY
    return Period(after - _DAY if edge == "since" else first, after, len(found[0].split()))


def _needing_an_edge(words: list[str], edge: str, today: date, lean: Lean) -> Period | None:
    """Read `in summer`, `on the 25th` and `within ten days`, whose words are no period by themselves."""
    if words[:1] and words[0] in _SEASONS:
        whole = period_at(["the", *words], today, lean)
        return whole and whole._replace(length=whole.length - 1)
    if words[:1] == ["the"] and (found := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)", "".join(words[1:2]))):
        day = int(found[1])
        shift = -(day > today.day) if lean == "past" else day < today.day
        first = _month_start(today, shift).replace(day=day)
        return Period(first, first + _DAY, 2)
    if edge == "within" and (whole := period_at(["past" if lean == "past" else "next", *words], today, lean)):
        return whole._replace(length=whole.length - 1)
    return None


def _range(words: list[str], edge: str | None, today: date, lean: Lean) -> Period | None:
    """Read `3 and 9 May`, `March to May` or `Monday until 3 June`."""
    joins = ("and", *_JOINS) if edge == "between" else _JOINS
    at = next((at for at, word in enumerate(words[:_LONGEST_PHRASE]) if word in joins), 0)
    if not at:
        return None
    if (
        edge == "between"
        and (both := period_at([*words[:at], "to", *words[at + 1 :]], today, lean))
        and both.length > at
    ):
        return both
    opening = period_at(words[:at], today, lean)
    is_now = words[at + 1 : at + 2] == ["now"]
    closing = Period(today, today + _DAY, 1) if is_now else period_at(words[at + 1 :], today, lean)
    if words[:at] == ["now"]:
        opening, closing = Period(today, today + _DAY, 1), period_at(words[at + 1 :], today, "future")
    if not (opening and closing and opening.length == at):
        return None
    if any(re.fullmatch(_YEAR, word) for word in words[at : at + 1 + closing.length]):
        # "March to May 2025" is all of that year, and "November to February 2025" starts in the one before.
        is_calendar = not MONTH_NUMBERS.keys().isdisjoint(words[:at])
        opening = (is_calendar and period_at(words[:at], closing.first, "past")) or opening
    elif closing.after <= opening.first:
        if lean == "past":
            opening = period_at(words[:at], closing.first, "past") or opening
        else:
            closing = period_at(words[at + 1 :], opening.first, "future") or closing
    return Period(opening.first, closing.after, at + 1 + closing.length) if opening.first < closing.after else None


def _part_of(whole: Period, part: str, today: date) -> Period:
    """Return the first, middle or last third of a period, or what is left of it."""
    if part == "rest":
        return Period(min(max(today, whole.first), whole.after - _DAY), whole.after)
    third = -((whole.first - whole.after).days // 3) * _DAY
    if part == "middle" and whole.after - whole.first > 2 * third:
        return Period(whole.first + third, whole.after - third)
    ends = {"start": (whole.first, whole.first + third), "end": (whole.after - third, whole.after)}
    return Period(*ends.get(part, whole[:2]))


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
                count = _count(parts)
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


def _count(parts: dict[str, str]) -> int:
    """Return how many days or weeks some words count, or 0."""
    if word := parts.get("count"):
        return int(word) if word.isdigit() else COUNTS.index(word) or 1
    return _ROUGHLY.get(parts.get("about", ""), 0)


def _days(parts: dict[str, str], today: date, lean: Lean) -> tuple[date, date]:
    shift = _SHIFTS.get(parts.get("shift", ""))
    if "opens" in parts:
        first, _ = _in_month(parts | {"day": parts["opens"]}, today, lean, shift)
        if int(parts["day"]) <= first.day:
            raise ValueError(parts["day"])
        return first, first.replace(day=int(parts["day"])) + _DAY
    if "month" in parts:
        return _in_month(parts, today, lean, shift)
    if "quarter" in parts or "ordinal" in parts:
        number = int(parts.get("quarter") or _ORDINALS.index(parts["ordinal"]) + 1)
        return _three_months(parts, 3 * number - 2, today, lean, None)
    if "season" in parts:
        return _three_months(parts, _SEASONS[parts["season"]], today, lean, shift)
    if "year" in parts:
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]) + 1, 1, 1)
    if "unit" in parts:
        is_behind = shift is None and lean == "past" and parts["unit"] == "weekend" and today.weekday() < 5
        return _counted(parts, today, (shift or -is_behind) * (1 + ("further" in parts)))
    if "weekday" not in parts:
        offset = _NEAR_DAYS[parts.get("near", "today")] + {"day after ": 1, "day before ": -1}.get(
            parts.get("further", ""), 0
        )
    else:
        offset = WEEKDAYS.index(parts["weekday"]) - today.weekday()
        if "weeks" in parts:
            offset += 7 * _SHIFTS[parts["weeks"]]
        elif shift:
            offset = shift * (shift * offset % 7 or 7)
        else:
            offset = -(-offset % 7) if lean == "past" else offset % 7
    return today + offset * _DAY, today + (offset + 1) * _DAY


def _three_months(parts: dict[str, str], month: int, today: date, lean: Lean, shift: int | None) -> tuple[date, date]:
    """Return a quarter or a season. The one that is under way is meant, unless the words say last or next."""
    begun = (today.month - month) % 12
    is_under_way = begun < 3 and not {"year", "years"} & parts.keys()
    # Seen from its first month, what is under way is neither behind nor ahead.
    seen_from = _month_start(today, -begun) if is_under_way else today
    first, _ = _in_month(parts | {"month": str(month)}, seen_from, lean, shift)
    return first, _month_start(first, 3)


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
    unit, count = parts["unit"], _count(parts) or parts.get("shift") == "past"
    if unit == "fortnight":
        unit, count, shift = "week", 2 * (count or 1), shift or 1
    if "ago" in parts or "hence" in parts:
        shift = count if "hence" in parts else -count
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
