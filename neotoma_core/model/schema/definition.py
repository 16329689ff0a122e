"""What a schema file may say, and the checks that make it usable."""

import builtins
import json
import tomllib
from collections.abc import Mapping
from datetime import UTC, date
from typing import Literal, Self, TypeAlias

import tomli_w
from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError, field_validator, model_validator

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json, label, quoted, slug
from neotoma_core.model.values.types import READERS, FieldType

Policy: TypeAlias = Literal["latest", "earliest", "priority", "union"]

RESERVED_KEYS = ("entity_type", "entity_id", "observed_at", "source_message")
EXTERNAL_ID = "external_id"
_EXAMPLE = "`neotoma schema show task` prints an example."
MAX_NAME = 100


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Field(_Part):
    """One field of a type."""

    type: FieldType = "text"
    list: bool = False
    merge: Policy = "latest"
    description: str = ""
    aliases: builtins.list[str] = []
    choices: builtins.list[str] = []
    synonyms: dict[str, builtins.list[str]] = {}
    targets: builtins.list[str] = []
    default: JsonValue = None
    day_first: bool | None = None

    @field_validator("default", mode="before")
    @classmethod
    def _toml_date_as_text(cls, value: object) -> object:
        return value.isoformat() if isinstance(value, date) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.merge == "union" and not self.list:
            raise ValueError('merge = "union" needs list = true')
        if (self.type == "choice") != bool(self.choices):
            raise ValueError("a choice field needs its choices, and no other field has any")
        if self.targets and self.type != "ref":
            raise ValueError('targets needs type = "ref"')
        if self.day_first is not None and self.type not in ("date", "datetime"):
            raise ValueError('day_first needs type = "date" or "datetime"')
        if unknown := set(self.synonyms) - set(self.choices):
            raise ValueError(f"synonyms names {quoted(min(unknown))}, which is not among the choices")
        _distinct({choice: self.synonyms.get(choice, []) for choice in self.choices}, "choices")
        if len(set(self.choices)) < len(self.choices):
            raise ValueError("a choice is listed twice")
        if self.default is not None and not self._fits(self.default):
            raise ValueError(f"default must be a {self.type} as Neotoma writes it, on a field that is no list or ref")
        return self

    def _fits(self, value: Json) -> bool:
        if self.list or self.type not in READERS:
            return not self.list and value in self.choices
        return bool(READERS[self.type](value, UTC) == value)


class Recurrence(_Part):
    """An entity whose `status` is one of `closed` does not match a record with another value for `field`."""

    field: str
    status: str
    closed: list[str]


class Identity(_Part):
    """How a record of a type finds its entity."""

    keys: list[str] = []
    by_name: bool = True
    distinguishing: list[str] = []
    recurrence: Recurrence | None = None


class Schema(_Part):
    """A type: its fields, the field that names an entity, and its identity rules."""

    name: str
    description: str = ""
    aliases: list[str] = []
    name_field: str | None = None
    identity: Identity = Identity()
    fields: dict[str, Field] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in (self.name, *self.aliases, *self.fields):
            if not name or name != slug(name) or len(name) > MAX_NAME:
                raise ValueError(f"{quoted(name)} is not a usable name; write it like {slug(name)[:40] or 'due_date'}")
        reserved = {label(key) for key in (*RESERVED_KEYS, EXTERNAL_ID)}
        for name, field in self.fields.items():
            taken = [name] if label(name) in reserved else [a for a in field.aliases if label(a) == label(EXTERNAL_ID)]
            if taken:
                raise ValueError(f"{taken[0]} is reserved on every type; choose another name")
        _distinct({name: field.aliases for name, field in self.fields.items()}, "fields")
        rule = self.identity.recurrence
        used = [*self.identity.keys, *self.identity.distinguishing, *([rule.field, rule.status] if rule else [])]
        for name in (*used, *filter(None, [self.name_field])):
            if name not in self.fields:
                raise ValueError(f"{quoted(name)} is used for identity or naming but is not among the fields")
        naming = self.fields.get(self.name_field or "")
        if naming and (naming.list or naming.type in ("ref", "json")):
            raise ValueError("name_field must hold a single value that is no ref or json")
        return self

    def as_data(self) -> dict[str, Json]:
        """Return the schema as plain data, without the settings that are at their defaults."""
        data = self.model_dump(mode="json", exclude_defaults=True)
        fields = data.get("fields", {})
        return data | {"fields": {name: {"type": self.fields[name].type} | fields[name] for name in fields}}

    def as_toml(self) -> str:
        """Return the schema as the text of a schema file."""
        return tomli_w.dumps(self.as_data())


def _distinct(spellings: Mapping[str, list[str]], what: str) -> None:
    owners: dict[str, str] = {}
    for name, others in spellings.items():
        for spelling in (name, *others):
            if owners.setdefault(label(spelling), name) != name:
                raise ValueError(f"{quoted(spelling)} would mean two {what}: {owners[label(spelling)]} and {name}")


def validated(data: Json, origin: str) -> Schema:
    """Return data as a schema, or refuse it with its first fault; `origin` names it in the refusal."""
    try:
        return Schema.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part) for part in fault["loc"])
        reason, fix = fault["msg"].removeprefix("Value error, "), ""
        if fault["type"] == "extra_forbidden":
            reason, fix = "no such setting", _EXAMPLE
        raise NeotomaError(f"{origin}{', ' + place if place else ''}: {reason}.", code="bad_schema", fix=fix) from None


def parse_schema(text: str, origin: str) -> Schema:
    """Read the text of a schema file, in TOML or JSON."""
    is_json = text.lstrip().startswith("{")
    try:
        data = json.loads(text) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"{origin} is not valid {'JSON' if is_json else 'TOML'}: {error}."
        raise NeotomaError(cause, code="bad_schema", fix=_EXAMPLE) from None
    # `neotoma schema show --json` wraps the schema in its version.
    return validated(data.get("definition", data), origin)
