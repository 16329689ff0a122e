"""The timestamps that open WhatsApp's lines, in the forms that phones write them."""

import re
from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from neotoma_core.errors import NeedsChoice

_AM = (
    r"a\.?\s?m\.?|vorm\.|ص|上午|凌晨|清晨|早上|午前|오전|ÖÖ|π\.μ\.|f\.?m\.?|morgens|vormittags|Mitternacht|midnight"
    r"|in the morning|(?:da|de la) (?:manhã|mañana|madrugada)|meia-noite|du matin"
)
_PM = (
    r"p\.?\s?m\.?|nachm\.|م|下午|中午|晚上|傍晚|午後|오후|ÖS|μ\.μ\.|e\.?m\.?|(?:nach)?mittags|abends|noon|meio-dia"
    r"|in the (?:afternoon|evening)|(?:da|de la) tarde|del mediodía|de l['’]après-midi|du soir"
)
_NIGHT = r"nachts|at night|da noite|de la noche"
_STAMP = re.compile(
    r"(?P<open>\[)?(?P<a>\d{1,4})(?P<separator>[./-]) ?(?P<b>\d\d?)[./-] ?(?P<c>\d{1,4})\.?(?:\s?г\.)?[,،]?\s"
    rf"(?:(?:klo|kl\.?|à|às|um|at)\s)?(?P<before>{_AM}|{_PM})?\s?"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    rf"(?:\s?(?P<after>{_AM}|{_PM}|{_NIGHT}))?"
    r"(?(open)\](?:\s-|:)?\s?|(?:\s[-–](?:\s|$)|:\s))",
    re.IGNORECASE,
)
BIDI_CONTROLS = "\ufeff\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
"""The invisible characters that set the direction of writing."""
_BIDI = re.compile(f"[{BIDI_CONTROLS}]")


class Stamp(NamedTuple):
    """A date's three numbers as written, and the time of day. A file has one `style`."""

    typed: str
    style: tuple[bool, str, bool]
    date: tuple[int, int, int]
    time: tuple[int, int, int]

    @property
    def is_year_first(self) -> bool:
        return self.style[2]

    def moment(self, day_first: bool) -> datetime | None:
        """Return the time on the phone's clock, if there is such a time."""
        a, b, c = self.date
        year, month, day = (a, b, c) if self.is_year_first else (c, b, a) if day_first else (c, a, b)
        # Thai phones count years from the Buddha.
        year += 2000 if year < 100 else -543 if 2550 < year < 2650 else 0
        try:
            return datetime(year, month, day, *self.time) if 1970 < year < 3000 else None  # noqa: DTZ001
        except ValueError:
            return None


def without_bidi(text: str) -> str:
    """Return text without the characters that set the direction of writing."""
    return _BIDI.sub("", text)


def split(line: str) -> tuple[Stamp, str] | None:
    """Return a line's stamp and what follows it, if it has one."""
    if not (found := _STAMP.match(without_bidi(line[:80]))):
        return None
    hour, end = int(found["hour"]), found.end()
    if (half := found["before"] or found["after"]) and hour <= 12:
        is_early = re.fullmatch(f"{_AM}|{_NIGHT}" if hour % 12 < 6 else _AM, half, re.IGNORECASE)
        hour = hour % 12 + (0 if is_early else 12)
    for control in _BIDI.finditer(line[:80]):
        end += control.start() < end
    style = (bool(found["open"]), found["separator"], len(found["a"]) == 4)
    date = (int(found["a"]), int(found["b"]), int(found["c"]))
    time = (hour, int(found["minute"]), int(found["second"] or 0))
    return Stamp(found[0].strip("[]-–: "), style, date, time), line[end:]


def is_day_first(stamps: Iterable[Stamp], given: bool | None, name: str) -> bool:
    """Decide for a whole file: by a number over 12, else by the flag, else by the order of the days."""
    days: list[Stamp] = []
    for stamp in stamps:
        if not stamp.is_year_first and (not days or days[-1].date != stamp.date):
            days.append(stamp)
    readings = {order: [moment for day in days if (moment := day.moment(order))] for order in (True, False)}
    if len(readings[True]) != len(readings[False]):
        is_mixed = max(map(len, readings.values())) < sum(bool(day.moment(True) or day.moment(False)) for day in days)
        return given if is_mixed and given is not None else len(readings[True]) > len(readings[False])
    if given is not None or readings[True] == readings[False]:
        return given is not False
    rising = [order for order, moments in readings.items() if all(one <= two for one, two in pairwise(moments))]
    if len(rising) == 1:
        return rising[0]
    if days[0].style[1] == ".":  # No phone puts the month first between dots.
        return True
    unclear = next(day for day in days if day.moment(True) != day.moment(False))
    raise NeedsChoice(
        f"{name}: {unclear.typed} may have its day or its month first.", fix="Pass --day-first or --month-first.",
        code="date_order", argument="day_first", choices=[True, False], file=name, sample=unclear.typed,
    )  # fmt: skip
