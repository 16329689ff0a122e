"""Conditions such as `due_date<2027-03-19`, read by the type of their field."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple, TypeAlias

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import checked_text, plain
from neotoma_core.model.schema.lens import LensField
from neotoma_core.model.values.phrases import Phrase, phrases_of
from neotoma_core.model.values.text import Json, as_text, fold, quoted
from neotoma_core.model.values.times import Unreadable, instant_text, to_instant
from neotoma_core.model.values.types import Key

MAX_CONDITIONS = 100

_CONDITION = re.compile(r"([^=!<>~]+)(!=|<=|>=|==|=|<|>|!~|~)(.*)", re.DOTALL)
# Tried second, since a colon may also stand in a field's alias, as in `dc:title=Emma`.
_WORDS = re.compile(r"([^:!]+)(!?:)(.*)", re.DOTALL)
# The types to which "contains" or an order does not apply, with what does.
_OPERATORS = {
    "integer": "<>",
    "decimal": "<>",
    "boolean": "",
    "choice": "~:",
    "ref": "~:",
    "json": "~:",
    "datetime": "<>",
}


class Condition(NamedTuple):
    """A field, an operator and a value, as typed."""

    field: str
    operator: str
    text: str


Where: TypeAlias = Mapping[str, Json] | Iterable[str] | str | None


def parse(where: Where) -> list[Condition]:
    """Return the conditions in some texts, or the equalities that a mapping stands for."""
    if where is not None and not isinstance(where, Iterable):
        raise NeotomaError('where must be a list of conditions, such as ["status=open"], or a mapping of fields.')
    given = [where] if isinstance(where, str) else list(where or ())
    if len(given) > MAX_CONDITIONS:
        raise NeotomaError(f"A query takes at most {MAX_CONDITIONS} conditions. Drop some.")
    if isinstance(where, Mapping):
        return [_equality(checked_text(field, "A field's name"), value) for field, value in where.items()]
    conditions = []
    for text in given:
        text = checked_text(text, "A condition").strip()
        found = _CONDITION.fullmatch(text) or _WORDS.fullmatch(text)
        if not found:
            raise NeotomaError(
                f"{quoted(text)} is not a condition. Write a field, one of = != < <= > >= ~ : !~ !:, and a value,"
                " as in status=open.",
                code="bad_condition",
            )
        conditions.append(Condition(found[1].strip(), found[2].replace("==", "="), found[3].strip()))
    return conditions


def _equality(field: str, given: object) -> Condition:
    if isinstance(value := plain(given, field), list | dict):
        raise NeotomaError(
            f"where gives several values for {quoted(field)}.",
            fix='Give one, or write conditions such as ["status=open|blocked"] or ["tags=a", "tags=b"].',
        )
    return Condition(field, "=", "" if value is None else as_text(value).strip())


def is_negative(condition: Condition) -> bool:
    """Tell whether a condition rules out what it finds. `field=` asks for no value, and `field!=` for any."""
    return condition.operator.startswith("!") if condition.text else condition.operator == "="


def checked_operator(condition: Condition, field: LensField) -> str:
    """Return a condition's operator without its negation, or refuse one that does not apply to its field."""
    _, given, text = condition
    if (operator := given.removeprefix("!")) == "=":
        return operator
    if not text:
        raise NeotomaError(f"{field.name}{given} lacks its value. Write one after the {given}.")
    if operator[0] not in _OPERATORS.get(field.type, "~:<>"):
        raise NeotomaError(f"{given} does not apply to {field.name}, which is of type {field.type}. Use = or !=.")
    return operator


def needle(text: str, field: LensField) -> str:
    """Return what `~` looks for."""
    if not (found := str(field.key(text)) if field.type == "phone" else fold(text)):
        raise NeotomaError(f"{field.name} cannot contain {quoted(text)}. Give some of its digits.")
    return found


def phrases(text: str, field: LensField) -> list[Phrase]:
    """Return the alternatives that `:` looks for."""
    found = phrases_of(text)
    if not all(phrase.letters for phrase in found):
        cause = f"{field.name}: needs words, and {quoted(text)} has {'an alternative with ' * (len(found) > 1)}none."
        raise NeotomaError(cause, code="bad_condition", fix="Write it like description:grey heron|the heron.")
    return found


def spellings(text: str, field: LensField) -> list[str]:
    """Return the values that an equality asks for: alternatives of a choice, and text with or without its quotes."""
    unquoted = text[1:-1] if len(text) > 2 and text[0] == text[-1] in "\"'" else text
    if field.type == "choice" and unquoted not in field.definition.choices:
        return [part.strip() for part in unquoted.split("|")]
    return list(dict.fromkeys([unquoted, text] if field.type in ("text", "ref", "json") else [unquoted]))


def key_of(text: str, field: LensField, zone: tzinfo) -> Key:
    """Return the key of a condition's value, or refuse a value that its field could not hold."""
    try:
        return field.key(field.read(text, zone))
    except Unreadable as reason:
        example = " Write it as 2027-03-15." if field.type in ("date", "datetime") else ""
        raise NeotomaError(
            f"{field.name} cannot be compared with {quoted(text)}: {reason}.{example}", code="bad_condition"
        ) from None


def day_start(day: str, zone: tzinfo) -> str:
    """Return the key of the instant at which a date starts, so that it sorts among instants."""
    try:
        return day_and_instants(day, zone)[2]
    except NeotomaError:
        return day


def day_and_instants(key: str, zone: tzinfo) -> tuple[str, bool, str, str | None]:
    """Place a datetime key on both scales that such a field mixes.

    Returns its local day, whether it is that day's very start, its first instant, and the instant after its last
    if it is a whole day.
    """

    def instant(moment: date) -> str:
        return instant_text(to_instant(moment, zone)).removesuffix("Z")

    try:
        if len(key) == 10:
            day = date.fromisoformat(key)
            return key, True, instant(day), instant(day + timedelta(days=1))
        day = datetime.fromisoformat(key + "Z").astimezone(zone).date()
        return day.isoformat(), instant(day) == key, key, None
    except (Unreadable, OverflowError):
        raise NeotomaError(f"{quoted(key)} is outside the years 2 to 9998. Use a nearer date.") from None
