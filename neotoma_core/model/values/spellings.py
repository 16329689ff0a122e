"""What stays of a cell when a spreadsheet saves it again."""

import re
from collections.abc import Hashable

from neotoma_core.model.values.text import Json, as_text, fold

_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ T](\d\d?):(\d\d)(?::\d\d)?)?")
_DECIMAL = re.compile(r"(-?\d+)[.,](\d+)")


def without_spelling(value: Json) -> Hashable:
    """Return a form in which 2026-01-05 equals 05/01/26, and 71.50 equals 71,5.

    The order of day and month is lost, so equal forms are a sign of equal values and no proof.
    """
    text = as_text(value).strip()
    if date := _DATE.fullmatch(text):
        first, middle, last, hour, minute = map(int, date.groups("0"))
        year, other = (first, last) if len(date[1]) == 4 else (last, first)
        return year % 100, min(middle, other), max(middle, other), hour, minute
    if number := _DECIMAL.fullmatch(text):
        return f"{number[1]}.{number[2]}".rstrip("0").rstrip(".")
    return fold(text)
