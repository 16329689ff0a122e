"""Confidence, computed from the data and from nothing that a model says."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from neotoma_core.model.schema.lens import LensField
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import Unreadable, read_moment
from neotoma_core.model.values.types import elements, is_blank
from neotoma_core.results import Confidence
from neotoma_core.review.inference.name_hints import hint, is_flag

MAYBE_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2}\.\d{3}")
"""In much of the world, `1.234` is more than a thousand."""

_EXACT_DIGITS = 15
_NANOSECONDS = re.compile(r":\d\d[.,]\d{6}0*[1-9]")
_SIGNS = re.compile(r"[+#<>=%$€£]|^-|-$")


def confidence(entities: int, sources: int, share: float, looked_at: int) -> Confidence:
    """Score a suggestion: its share, held back while few entities and few sources speak for it."""
    score = share * entities / (entities + 2) * (1 - 0.1 / max(sources, 1))
    return Confidence(score=round(score, 2), entities=entities, sources=sources, share=share, looked_at=looked_at)


def lossless_share(values: Iterable[Json], field: LensField) -> float:
    """Return the part of some values that a field reads without loss."""
    verdicts = [is_lossless(value, field) for value in values]
    return sum(verdicts) / len(verdicts) if verdicts else 0.0


def is_lossless(given: Json, field: LensField) -> bool:
    """Tell whether a field reads all of a value, and its reading says all that the value did."""
    singles = [one for one in elements(given) if one is not None and not is_blank(one)] if field.list else [given]
    try:
        read = [field.read(one, UTC) for one in singles]
    except Unreadable:
        return False
    # A list keeps each value once, so [3, 3, 5] would lose one.
    is_whole = len(read) < 2 or len(set(map(field.key, read))) == len(read)
    return is_whole and all(_keeps(one, value, field) for one, value in zip(singles, read, strict=True))


def _keeps(given: Json, read: Json, field: LensField) -> bool:
    text = str(given).strip()
    match field.type:
        case "date":
            return not isinstance(read_moment(text, field.definition.day_first), datetime)
        case "datetime":
            return not _NANOSECONDS.search(text)
        case "boolean":
            return not text.isdigit() or is_flag(field.name)
        case "choice":
            return _SIGNS.findall(text) == _SIGNS.findall(read)
        case "integer" | "decimal" if type(given) is str:
            return _is_amount(text, field.name)
    return True


def _is_amount(text: str, name: str) -> bool:
    """Tell whether digits can only mean the number that they read as: no phone, card, version or thousand."""
    if text.startswith("+") or MAYBE_THOUSANDS.fullmatch(text):
        return False
    return hint(name) != "version" if "." in text else len(text.lstrip("-−")) <= _EXACT_DIGITS
