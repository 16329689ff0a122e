"""Reads a caller's arguments as a request, and words what is wrong with them."""

from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import plain
from neotoma_core.model.requests import FieldEdits, Sent
from neotoma_core.model.values.text import Json, nearest, quoted

_WANTED = {
    "string": "text",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "list": "a list",
    "dict": 'an object, as in {"born": {"field_type": "date"}}',
    "model": 'an object, as in {"field_type": "date"}',
}
"""What to give instead, by the first word of pydantic's name for a fault."""
_MEANT = {"type": "field_type", "list": "is_list"}
"""A schema file's words, which edits spell otherwise."""


def checked(model: type[Sent], given: Mapping[str, Json]) -> Sent:
    """Return a caller's arguments as a request, or refuse them with their first fault."""
    try:
        return model.model_validate({key: plain(value, key) for key, value in given.items()})
    except ValidationError as error:
        fault = error.errors()[0]
    place, kind = ".".join(map(str, fault["loc"])), fault["type"]
    if kind == "extra_forbidden":
        known, name = (FieldEdits if fault["loc"][1:] else model).model_fields, str(fault["loc"][-1])
        near = _MEANT[name] if _MEANT.get(name) in known else nearest(name, known)
        reason = f"no such setting. Use {near or 'one of: ' + ', '.join(known)}"
    elif kind == "literal_error":
        reason = f"{quoted(fault['input'])} is not known. Use " + fault["ctx"]["expected"].replace("'", "")
    elif kind == "string_too_long":
        reason = f"too long. Use at most {fault['ctx']['max_length']:,} characters"
    elif wanted := _WANTED.get(kind.partition("_")[0]):
        reason = f"{quoted(fault['input'])} does not fit. Give {wanted}"
    else:
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should be", "it must be")
    raise NeotomaError(f"{place}: {reason}.", code="bad_argument", argument=place, reason=reason)


def several(given: str | Iterable[str]) -> list[str]:
    """Return an argument that may be one name or several as a list."""
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
