"""The timestamps that open WhatsApp's lines, in the forms that phones write them."""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from neotoma_core.errors import NeedsChoice

_AM = (
    r"a\.?\s?m\.?|vorm\.|ص|上午|凌晨|清晨|早上|午前|오전|ÖÖ|π\.μ\.|f\.?m\.?|morgens|vormittags|Mitternacht|midnight"
    r"|in the morning|(?:da|de la) (?:manhã|mañana|madrugada)|meia-noite|du matin"
    r"|SA|PG|ق\.ظ\.?|قبل.?از.?ظهر|de\.|дп|dop\."
)
_PM = (
    r"p\.?\s?m\.?|nachm\.|م|下午|中午|晚上|傍晚|午後|오후|ÖS|μ\.μ\.|e\.?m\.?|(?:nach)?mittags|abends|noon|meio-dia"
    r"|in the (?:afternoon|evening)|(?:da|de la) tarde|del mediodía|de l['’]après-midi|du soir"
    r"|CH|PTG|ب\.ظ\.?|بعد.?از.?ظهر|du\.|пп|odp\."
)
_NIGHT = r"nachts|at night|da noite|de la noche"
_DATE = r"(?P<a>\d{1,4})(?P<separator>[./-]) ?(?P<b>\d\d?)[./-] ?(?P<c>\d{1,4})\.?(?:\s?г\.)?"
_TIME = (
    rf"(?:(?:klo|kl\.?|à|às|um|at|ساعت)\s)?(?P<before>{_AM}|{_PM})?\s?"
    r"(?P<hour>\d\d?)(?:[:.]|\s?h\s?)(?P<minute>\d\d)(?:(?:[:.]|\smin\s)(?P<second>\d\d)(?:\ss\b)?)?"
    rf"(?:\s?(?P<after>{_AM}|{_PM}|{_NIGHT}))?(?:\s(?:น|ч)\.)?"
)
_END = r"(?(open)\](?:\s-|:)?\s?|(?:\s[-–](?:\s|$)|:\s))"
_STAMP = re.compile(rf"(?P<open>\[)?{_DATE}[,،]?\s{_TIME}{_END}", re.IGNORECASE)
_TIME_FIRST = re.compile(rf"(?P<open>\[)?{_TIME},?\s{_DATE}{_END}", re.IGNORECASE)
BIDI_CONTROLS = "\ufeff\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
"""The invisible characters that set the direction of writing."""
_BIDI = re.compile(f"[{BIDI_CONTROLS}]")


class Style(NamedTuple):
    """How a phone writes its stamps. It may change within a file, with the phone or its language."""

    is_bracketed: bool
    separator: str
    is_year_first: bool
    is_year_long: bool
    is_time_first: bool


class Stamp(NamedTuple):
    """A date's three numbers as written, and the time of day."""

    typed: str
    style: Style
    date: tuple[int, int, int]
    time: tuple[int, int, int]

    def moment(self, day_first: bool) -> datetime | None:
        """Return the time on the phone's clock, if there is such a time."""
        a, b, c = self.date
        year, month, day = (a, b, c) if self.style.is_year_first else (c, b, a) if day_first else (c, a, b)
        # Thai phones count years from the Buddha.
        year += 2000 if year < 100 else -543 if 2550 < year < 2650 else 0
        try:
            if 1380 < year < 1500:
                year, month, day = _from_persian(year, month, day)
            return datetime(year, month, day, *self.time) if 1970 < year < 3000 else None  # noqa: DTZ001
        except ValueError:
            return None


def _from_persian(year: int, month: int, day: int) -> tuple[int, int, int]:
    from persiantools.jdatetime import JalaliDate

    found = JalaliDate(year, month, day).to_gregorian()  # type: ignore[no-untyped-call]
    return found.year, found.month, found.day


def without_bidi(text: str) -> str:
    """Return text without the characters that set the direction of writing."""
    return _BIDI.sub("", text)


def split(line: str) -> tuple[Stamp, str] | None:
    """Return a line's stamp and what follows it, if it has one."""
    start = without_bidi(line[:80])
    if not (found := _STAMP.match(start) or _TIME_FIRST.match(start)):
        return None
    hour, end = int(found["hour"]), found.end()
    if (half := found["before"] or found["after"]) and hour <= 12:
        is_early = re.fullmatch(f"{_AM}|{_NIGHT}" if hour % 12 < 6 else _AM, half, re.IGNORECASE)
        hour = hour % 12 + (0 if is_early else 12)
    for control in _BIDI.finditer(line[:80]):
        end += control.start() < end
    style = Style(
        bool(found["open"]), found["separator"], len(found["a"]) == 4, len(found["c"]) == 4, found.re is _TIME_FIRST
    )
    date = (int(found["a"]), int(found["b"]), int(found["c"]))
    time = (hour, int(found["minute"]), int(found["second"] or 0))
    return Stamp(found[0].strip("[]-–: "), style, date, time), line[end:]


def follows(stamp: Stamp, earlier: Stamp, *, may_guess: bool) -> bool:
    """Tell whether a stamp is no earlier than another however it is read or, with `may_guess`, in one reading."""
    own, others = ([moment for order in (True, False) if (moment := one.moment(order))] for one in (stamp, earlier))
    return bool(own and others) and (max if may_guess else min)(own) >= min(others).replace(second=0)


def day_orders(stamps: Iterable[Stamp], given: bool | None, name: str) -> dict[Style, bool]:
    """Decide for each style whether the day comes first. The others may settle what its own stamps leave open."""
    days = [next(some) for _, some in groupby(stamps, lambda stamp: (stamp.style, stamp.date))]
    orders: dict[Style, bool] = {}
    unclear: dict[Style, NeedsChoice] = {}
    for style in dict.fromkeys(day.style for day in days):
        try:
            own = [day for day in days if day.style == style and not style.is_year_first]
            orders[style] = _is_day_first(own, given, name)
        except NeedsChoice as question:
            unclear[style] = question
    for style, asked in unclear.items():
        if len(rising := [order for order in (True, False) if _rises(days, orders | {style: order})]) != 1:
            raise asked
        orders[style] = rising[0]
    return orders


def _rises(days: list[Stamp], orders: dict[Style, bool]) -> bool:
    moments = filter(None, (day.moment(orders[day.style]) for day in days if day.style in orders))
    return all(one.date() <= two.date() for one, two in pairwise(moments))


def _is_day_first(days: list[Stamp], given: bool | None, name: str) -> bool:
    """Decide by a number over 12, else by the flag, else by the order of the days."""
    readings = {order: [moment for day in days if (moment := day.moment(order))] for order in (True, False)}
    if len(readings[True]) != len(readings[False]):
        is_mixed = max(map(len, readings.values())) < sum(bool(day.moment(True) or day.moment(False)) for day in days)
        return given if is_mixed and given is not None else len(readings[True]) > len(readings[False])
    if given is not None or readings[True] == readings[False]:
        return given is not False
    rising = [order for order, moments in readings.items() if all(one <= two for one, two in pairwise(moments))]
    if len(rising) == 1:
        return rising[0]
    if days[0].style.separator == ".":  # No phone puts the month first between dots.
        return True
    unclear = next(day for day in days if day.moment(True) != day.moment(False))
    raise NeedsChoice(
        f"{name}: {unclear.typed} may have its day or its month first.", fix="Pass --day-first or --month-first.",
        code="date_order", argument="day_first", choices=[True, False], file=name, sample=unclear.typed,
    )  # fmt: skip
