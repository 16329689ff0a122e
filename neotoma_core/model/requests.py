"""What callers send: edits to a field or a suggestion, and proposals."""

from typing import TypedDict, TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic import Field as Default

from neotoma_core.model.schema.definition import Policy
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import FieldType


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


class Edits(FieldEdits):
    """Changes to a suggestion. `onto` maps it onto an existing field or type; the last three are for a new type."""

    onto: str | None = None
    fields: dict[str, FieldEdits] | None = None
    name_field: str | None = None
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


class EditArguments(FieldArguments, total=False):
    """`Edits` as keyword arguments."""

    onto: str | None
    fields: dict[str, FieldArguments] | None
    name_field: str | None
    keys: list[str] | None


class ProposalArguments(EditArguments, total=False):
    """A `Proposal`, apart from its kind, as keyword arguments."""

    entity_type: str | None
    field: str | None
    entities: list[str]
    value: Json
    quote: str | None
    source: str | None
    reason: str
    demo: bool
