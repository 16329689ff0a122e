"""What callers send (edits to a field or a suggestion, and proposals), and how it is checked."""

from collections.abc import Iterable, Mapping
from typing import TypedDict, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic import Field as Default

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import plain
from neotoma_core.model.schema.definition import Policy
from neotoma_core.model.values.text import Json, nearest, quoted
from neotoma_core.model.values.types import FieldType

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


class Request(BaseModel):
    """The base of what callers send: a setting that is misspelt is refused."""

    model_config = ConfigDict(defer_build=True, extra="forbid", str_max_length=2_000)


Sent = TypeVar("Sent", bound=Request)


class FieldEdits(Request):
    """Changes to a field's definition. What is left out stays as it is."""

    name: str | None = None
    field_type: FieldType | None = None
    is_list: bool | None = None
    merge: Policy | None = None
    description: str | None = None
    aliases: list[str] | None = None
    choices: list[str] | None = None
    targets: list[str] | None = None
    day_first: bool | None = None


class Edits(FieldEdits):
    """Changes to a suggestion. `onto` maps it onto an existing field or type; the last four are for a new type.

    A filing suggestion takes the `name` of a new company or the entity to file `onto`, and a `category`.
    `apart` names the fields or types, of those that a card offers as one, that are not to be joined.
    """

    onto: str | None = None
    category: str | None = None
    apart: list[str] | None = None
    fields: dict[str, FieldEdits] | None = None
    name_field: str | None = None
    main_date: str | None = None
    """The date on which a record happens. The timeline takes it, and it tells records of one name apart."""
    keys: list[str] | None = None


class Proposal(Edits):
    """A suggestion as a model or an agent files it."""

    kind: str
    entity_type: str | None = None
    field: str | None = None
    entities: list[str] = Default(default_factory=list)
    """The two entities of a duplicate, or the one that a fact is about."""
    value: Json = None
    quote: str | None = None
    source: str | None = None
    """The message or note in which a fact's quote stands."""
    payee: str | None = None
    """What a filing suggestion is about: a filing card, or a contact or company that has transactions."""
    where: list[str] | None = None
    set: dict[str, Json] | None = None
    """With `where`, a filing rule of the author's own."""
    reason: str = ""
    demo: bool = False


class FieldArguments(TypedDict, total=False):
    """`FieldEdits` as keyword arguments, for editors and type checkers."""

    name: str | None
    field_type: FieldType | None
    is_list: bool | None
    merge: Policy | None
    description: str | None
    aliases: list[str] | None
    choices: list[str] | None
    targets: list[str] | None
    day_first: bool | None


class EditArguments(FieldArguments, total=False):
    """`Edits` as keyword arguments."""

    onto: str | None
    category: str | None
    apart: list[str] | None
    fields: dict[str, FieldArguments] | None
    name_field: str | None
    main_date: str | None
    keys: list[str] | None


class ProposalArguments(EditArguments, total=False):
    """A `Proposal`, apart from its kind, as keyword arguments."""

    entity_type: str | None
    field: str | None
    entities: list[str]
    value: Json
    quote: str | None
    source: str | None
    payee: str | None
    where: list[str] | None
    set: dict[str, Json] | None
    reason: str
    demo: bool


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
