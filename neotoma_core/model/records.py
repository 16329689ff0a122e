"""A record on its way in: checked, made plain JSON, and parted from its reserved keys."""

import json
import math
from collections.abc import Mapping
from datetime import date, time, tzinfo
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from neotoma_core.errors import NeotomaError
from neotoma_core.model.schema.definition import MAX_NAME, RESERVED_KEYS
from neotoma_core.model.values.text import Json, quoted, slug
from neotoma_core.model.values.times import DAY, micros_of
from neotoma_core.model.values.types import is_blank

MAX_DEPTH = 64
MAX_FIELDS = 2_000
MAX_KEY = 500
MAX_TEXT = 20_000_000
MAX_DIGITS = 100_000
MAX_ARGUMENT_DIGITS = 1_000

_SMALLEST_REFUSED = 10**MAX_ARGUMENT_DIGITS


class Draft(NamedTuple):
    """A checked record. `notes` goes into the log beside it: its place in its source, and its cells as typed."""

    type: str | None
    entity_id: str | None
    at: int | None
    source_message: str | None
    fields: dict[str, Json]
    notes: dict[str, Json]


def check_size(given: object, what: str) -> None:
    """Refuse what is so deep, or so long a number, that Python could not even print it in another refusal."""
    level = [given]
    for _ in range(MAX_DEPTH + 2):
        inner: dict[int, object] = {}
        for one in level:
            if isinstance(one, int) and abs(one) >= _SMALLEST_REFUSED:
                cause = f"{what} holds a number of more than {MAX_ARGUMENT_DIGITS:,} digits. Check what is passed."
                raise NeotomaError(cause, code="too_large", argument=what)
            if isinstance(one, list | tuple | set | frozenset | Mapping):
                parts = (*one, *one.values()) if isinstance(one, Mapping) else one
                inner.update((id(part), part) for part in parts if type(part) is not str)
        if not (level := list(inner.values())):
            return
    cause = f"{what} is nested more than {MAX_DEPTH} levels deep. Flatten it."
    raise NeotomaError(cause, code="too_large", argument=what)


def draft_of(record: object, zone: tzinfo, now: int, notes: dict[str, Json]) -> Draft:
    """Check a record. A refusal does not say which record it is about; the caller knows."""
    if type(record) is not dict and not isinstance(record, Mapping):
        raise NeotomaError('it is not an object. Write it like {"entity_type": "task", "title": "Call Ana"}.')
    fields = dict(record)
    if len(fields) > MAX_FIELDS:
        raise NeotomaError(f"it has {len(fields):,} keys, and the limit is {MAX_FIELDS:,}. Split it into records.")
    reserved = []
    for key in RESERVED_KEYS:
        reserved.append(value := fields.pop(key, None))
        if value is not None and type(value) is not str:
            check_size(value, key)
    entity_type, entity_id, at, message = reserved
    has_value = False
    for key, value in fields.items():
        if type(key) is not str or not key.isascii() or not 0 < len(key) <= MAX_KEY:
            _check_key(key)
        if type(value) is not str or not value.isascii() or len(value) > MAX_TEXT:
            fields[key] = plain(value, key)
        has_value = has_value or not (value is None or is_blank(fields[key]))
    if entity_id is not None:
        entity_id = _reserved_text(entity_id, "entity_id")
    if entity_type is not None and not is_blank(entity_type):
        entity_type = type_name(entity_type)
    elif entity_id in (None, "new"):
        raise NeotomaError('it has no entity_type. Add one, such as "entity_type": "task".')
    else:
        entity_type = None
    if not has_value and (entity_id in (None, "new") or None not in fields.values()):
        raise NeotomaError("it has no values. Add a field, such as name or title.")
    if message is not None:
        message = _reserved_text(message, "source_message")
    at = None if at is None or is_blank(at) else observed_at(at, zone, now, "observed_at")
    return Draft(entity_type, entity_id, at, message, fields, notes)


def observed_at(moment: object, zone: tzinfo, now: int, what: str) -> int:
    """Read a time of observation, which may not lie in the future: it would hide every later update."""
    at = micros_of(moment, zone, what)
    if at > now + DAY:
        raise NeotomaError(
            f"{what} {quoted(str(moment))} is more than a day ahead. It says when a thing was true or said; "
            "put a future date in a field such as due_date or start."
        )
    return at


def type_name(given: object) -> str:
    """Return a type's name in its one spelling."""
    name = slug(given) if isinstance(given, str) and len(given) <= MAX_NAME else ""
    if not name:
        raise NeotomaError(
            f"{quoted(str(given))} cannot name a type. Use a word of at most {MAX_NAME} characters, such as task."
        )
    return name


def _reserved_text(value: object, key: str) -> str | None:
    if not isinstance(value, str):
        raise NeotomaError(f"{key} must be text, not {quoted(str(value))}. Give an id from an earlier receipt.")
    return checked_text(value, key).strip() or None


def _check_key(key: object) -> None:
    if not isinstance(key, str) or not 0 < len(key) <= MAX_KEY:
        check_size(key, "a key")
        raise NeotomaError(f"the key {quoted(str(key))} is not usable. A key is text of 1 to {MAX_KEY} characters.")
    checked_text(key, "a key")


def checked_text(text: object, what: str) -> str:
    """Return text that SQLite can hold; `what` names it in a refusal."""
    if not isinstance(text, str):
        check_size(text, what)
        raise NeotomaError(f"{what} must be text, not {quoted(repr(text))}.")
    if len(text) > MAX_TEXT:
        raise NeotomaError(f"{what} has {len(text):,} characters, and the limit is {MAX_TEXT:,}. Split the text.")
    try:
        return text.encode().decode()
    except UnicodeEncodeError:
        raise NeotomaError(f"{what} holds half of a Unicode character (a lone surrogate). Mend or drop it.") from None


def plain(value: object, key: str, depth: int = 0) -> Json:
    """Return a value as plain JSON. Dates, decimals and integers beyond 64 bits become text, and so stay exact."""
    if depth > MAX_DEPTH:
        raise NeotomaError(f"{quoted(key)} is nested more than {MAX_DEPTH} levels deep. Flatten it.")
    if type(value) is str and value.isascii() and len(value) <= MAX_TEXT:
        return value
    if type(value) is list:
        return [plain(element, key, depth + 1) for element in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return checked_text(value, quoted(key))
    if isinstance(value, int):
        if value.bit_length() * math.log10(2) > MAX_DIGITS:
            raise NeotomaError(f"{quoted(key)} is a number of more than {MAX_DIGITS:,} digits. Send it as text.")
        return int(value) if -(2**63) <= value < 2**63 else format(Decimal(value), "f")
    if isinstance(value, float | Decimal):
        if not (value.is_finite() if isinstance(value, Decimal) else math.isfinite(value)):
            raise NeotomaError(f"{quoted(key)} is {value}, which JSON cannot hold. Send a finite number, or null.")
        if isinstance(value, float):
            return float(value)
        return format(value, "f") if abs(value.adjusted()) < 100 else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, list | tuple):
        return [plain(element, key, depth + 1) for element in value]
    if isinstance(value, Mapping):
        return {checked_text(k, f"a key in {quoted(key)}"): plain(v, key, depth + 1) for k, v in value.items()}
    raise NeotomaError(f"{quoted(key)} is a {type(value).__name__}, which JSON cannot hold. Send text or a number.")


def _exact_number(text: str) -> float | str:
    number = float(text)
    return (
        number
        if len(text.lower().partition("e")[2]) < 6 and math.isfinite(number) and Decimal(repr(number)) == Decimal(text)
        else text
    )


def _without_repeats(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    result: dict[str, Json] = {}
    for key, value in pairs:
        if result.setdefault(key, value) is not value and result[key] != value:
            raise ValueError(f"the key {quoted(key)} appears twice in one object, with different values")
    return result


JSON_DECODER = json.JSONDecoder(
    parse_float=_exact_number,
    parse_int=lambda text: int(text) if len(text) < 20 else text,
    parse_constant=str,
    object_pairs_hook=_without_repeats,
)
"""Reads JSON without loss: a number that a float cannot hold stays text, and a repeated key is an error."""
