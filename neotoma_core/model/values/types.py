"""Strict conversion of one value to a field type, and the key by which values of that type compare."""

import hashlib
import re
from collections.abc import Callable
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import lru_cache, partial
from typing import Literal, TypeAlias

from neotoma_core.model.values.text import Json, as_text, fold
from neotoma_core.model.values.times import Unreadable, instant_text, read_moment, to_instant

FieldType: TypeAlias = Literal[
    "text", "integer", "decimal", "boolean", "date", "datetime", "email", "phone", "url", "choice", "ref", "json"
]
Key: TypeAlias = str | int
Reader: TypeAlias = Callable[[Json, tzinfo], Json]

LONG_KEY = 160
"""Text longer than this is compared by its start and a hash, so that the value index stays small."""

_INTEGER = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,18})")
_DECIMAL = re.compile(r"[+-]?(?:0|[1-9][0-9]*|(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)?\.[0-9]+)")
_EMAIL = re.compile(r"[^\s@<>(),;:\"\[\]\\]{1,64}@(?:[^\s@<>(),;:\"\[\]\\/.]{1,63}\.)+[^\s@<>(),;:\"\[\]\\/.]{2,63}")
_PHONE = re.compile(r"(\(?\+?[\d ()./\u2010-\u2015-]{3,30}?)(?:,? ?(?:x|ext\.?|#) ?\d{1,6})?", re.IGNORECASE)
_NOT_DIALLED = re.compile(r"[^\d+x]")
_URL = re.compile(r"https?://[^\s/?#]+(?:[/?#]\S*)?|(?:[\w-]{1,63}\.)+[a-z]{2,24}(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE)
_BOOLEANS = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
_COMPLEMENT = str.maketrans("0123456789", "9876543210")
_MAX_DIGITS = 100


def read_text(value: Json, zone: tzinfo | None = None) -> str:
    """Read text as it is, and a number as its digits."""
    if type(value) is str:
        return value
    if type(value) in (int, float):
        return repr(value)
    raise Unreadable("not text")


def _short_text(value: Json, reason: str) -> str:
    text = repr(value) if type(value) is int else value
    if type(text) is not str or len(text) > 4096:
        raise Unreadable(reason)
    return text.strip()


def _integer(value: Json, zone: tzinfo) -> int:
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        return int(value)
    text = _short_text(value, "not a whole number").replace("−", "-")
    if not _INTEGER.fullmatch(text) or not -(2**63) <= int(text) < 2**63:
        raise Unreadable("not a whole number")
    return int(text)


def _decimal(value: Json, zone: tzinfo) -> str:
    if type(value) is float:
        value = format(Decimal(repr(value)), "f")
    text = _short_text(value, "not a number").replace("−", "-")
    if len(text) > _MAX_DIGITS or not _DECIMAL.fullmatch(text):
        raise Unreadable("not a number")
    number = Decimal(text.replace(",", ""))
    return format(number if number else number.copy_abs(), "f")


def _boolean(value: Json, zone: tzinfo) -> bool:
    answer = value if type(value) is bool else _BOOLEANS.get(_short_text(value, "not yes or no").lower())
    if answer is None:
        raise Unreadable("not yes or no")
    return answer


def _date(value: Json, zone: tzinfo, day_first: bool | None = None) -> str:
    moment = read_moment(_short_text(value, "not a date"), day_first)
    # The day is the one that was written, whatever time and zone follow it.
    return (moment.date() if isinstance(moment, datetime) else moment).isoformat()


def _datetime(value: Json, zone: tzinfo, day_first: bool | None = None) -> str:
    moment = read_moment(_short_text(value, "not a date"), day_first)
    return instant_text(to_instant(moment, zone)) if isinstance(moment, datetime) else moment.isoformat()


def _email(value: Json, zone: tzinfo) -> str:
    text = _short_text(value, "not an email address").lower().removeprefix("mailto:")
    if not _EMAIL.fullmatch(text):
        raise Unreadable("not an email address")
    return text


def _phone(value: Json, zone: tzinfo) -> str:
    text = " ".join(_short_text(value, "not a phone number").removeprefix("tel:").split()).strip("\u202a\u202c\u202d")
    found = _PHONE.fullmatch(text)
    if not found or not 3 <= sum(map(str.isdigit, found[1])) <= 17:
        raise Unreadable("not a phone number")
    return text


def _url(value: Json, zone: tzinfo) -> str:
    text = _short_text(value, "not a web address")
    if not _URL.fullmatch(text):
        raise Unreadable("not a web address")
    return text


READERS: dict[FieldType, Reader] = {
    "text": read_text,
    "integer": _integer,
    "decimal": _decimal,
    "boolean": _boolean,
    "date": _date,
    "datetime": _datetime,
    "email": _email,
    "phone": _phone,
    "url": _url,
    "json": lambda value, zone: value,
}
"""A reader for each type that needs no schema. The lens reads `choice` and `ref`."""


def date_reader(field_type: FieldType, *, day_first: bool) -> Reader:
    """Return the reader of a date or datetime field that knows whether the day or the month comes first."""
    return partial(_date if field_type == "date" else _datetime, day_first=day_first)


def exact_key(text: str) -> str:
    """Return the key of text in which case counts."""
    if len(text) <= LONG_KEY:
        return text
    return text[:LONG_KEY] + hashlib.sha256(text.encode()).hexdigest()[:16]


def text_key(value: Json) -> str:
    """Return the key of any value read as text, in which case and spacing do not count."""
    if type(value) is str and len(value) <= LONG_KEY and value.isascii() and "\0" not in value:
        return " ".join(value.lower().split())  # The usual case, which each record of a bulk write has many times.
    return exact_key(fold(value if type(value) is str else as_text(value)))


@lru_cache(maxsize=64)  # A write asks for one number's key several times.
def _phone_key(value: str) -> str:
    return _NOT_DIALLED.sub("", value.lower().replace("#", "x"))


def decimal_key(value: str) -> str:
    """Return text that sorts as the number does, exactly."""
    number = Decimal(value)
    if not number:
        return "1"
    digits = value.lstrip("+-").replace(".", "").strip("0")
    magnitude = f"{number.adjusted() + 500:03}{digits}"
    return "2" + magnitude if number > 0 else "0" + magnitude.translate(_COMPLEMENT) + "~"


def decimal_from_key(key: str) -> Decimal:
    """Return the number that a decimal key stands for."""
    if key == "1":
        return Decimal(0)
    sign, magnitude = ("", key[1:]) if key[0] == "2" else ("-", key[1:-1].translate(_COMPLEMENT))
    return Decimal(f"{sign}{magnitude[3]}.{magnitude[4:]}e{int(magnitude[:3]) - 500}")


KEYS: dict[FieldType, Callable[[Json], Key]] = {
    "text": text_key,
    "integer": int,
    "decimal": decimal_key,
    "boolean": int,
    "date": str,
    # Without the Z, a whole second sorts before its fractions.
    "datetime": lambda value: str(value).removesuffix("Z"),
    "email": text_key,
    "phone": _phone_key,
    "url": text_key,
    "choice": text_key,
    "ref": str,
    "json": text_key,
}
"""For each type, the key by which two of its values are equal, and by which they sort."""


def is_blank(value: Json) -> bool:
    """Tell whether a value is empty text, which says nothing."""
    return type(value) is str and (not value or value.isspace())


def elements(value: Json) -> list[Json]:
    """Return a list as it is, one value as a list of one, and no value as an empty list."""
    return value if type(value) is list else [] if value is None else [value]
