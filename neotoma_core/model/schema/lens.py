"""A schema as a lens: it sorts what a record says into values that it admits and values that are preserved."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from datetime import tzinfo
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from neotoma_core.errors import NotFound
from neotoma_core.model.history import Refs
from neotoma_core.model.schema.definition import EXTERNAL_ID, Field, Identity, Schema
from neotoma_core.model.values.text import Json, label, nearest, quoted, slug
from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import (
    KEYS,
    READERS,
    Key,
    Reader,
    date_reader,
    elements,
    exact_key,
    is_blank,
    read_text,
)

if TYPE_CHECKING:
    from neotoma_core.model.filing.rules import Rules

UNKNOWN = ""
"""Stands for the reason of a value whose field or type the schema lacks, which would be the same for all of them."""

UNRESOLVED = "matches no single entity"

_EXTERNAL_ID = Field(description="The record's id in the system that it came from.")


class Reading(NamedTuple):
    """What one record says through a lens: field values, where None clears, and preserved values with reasons."""

    values: dict[str, Json]
    preserved: dict[str, tuple[Json, str]]


class LensField:
    """One field, prepared for reading and comparing values."""

    __slots__ = ("definition", "is_text", "key", "list", "merge", "name", "read", "type")

    def __init__(self, name: str, field: Field) -> None:
        self.name, self.definition = name, field
        self.type, self.list, self.merge = field.type, field.list, field.merge
        self.is_text = field.type == "text" and not field.list
        self.key: Callable[[Json], Key] = exact_key if name == EXTERNAL_ID else KEYS[field.type]
        self.read: Reader = _choice_reader(field) if field.choices else READERS.get(field.type, read_text)
        if field.day_first is not None:
            self.read = date_reader(field.type, day_first=field.day_first)

    def convert(self, given: Json, zone: tzinfo, refs: Mapping[str, str] | None) -> Json:
        """Read one value or element; `refs` holds the ids that its text was resolved to."""
        if type(given) is list and not self.list and self.type != "json":
            raise Unreadable(f"a list, and {self.name} holds one value")
        if self.type != "ref":
            return self.read(given, zone)
        if not refs or (target := refs.get(ref_text(given) or "")) is None:
            raise Unreadable(UNRESOLVED)
        return target


class Unpromoted(NamedTuple):
    """The fields as which one query reads preserved names, each spelling an alias, and which values it may trust."""

    fields: Mapping[str, Field]
    is_clear: Callable[[Json, LensField], bool]


def ref_text(given: Json) -> str | None:
    """Return the id or name that a ref's value holds, if it can hold one."""
    return (str(given).strip() or None) if type(given) in (str, int) else None


def _choice_reader(field: Field) -> Reader:
    known = {label(word): choice for choice in field.choices for word in (choice, *field.synonyms.get(choice, []))}
    reason = "not one of " + ", ".join(field.choices)

    def read(value: Json, zone: tzinfo) -> str:
        if type(value) not in (str, int) or len(str(value)) > 200 or (choice := known.get(label(str(value)))) is None:
            raise Unreadable(reason)
        return choice

    return read


class Lens:
    """Reads records of one type. Without a schema it admits nothing."""

    def __init__(self, entity_type: str, schema: Schema | None = None) -> None:
        self.type, self.schema = entity_type, schema
        self.rules: Rules | None = None
        fields = {**schema.fields, EXTERNAL_ID: _EXTERNAL_ID} if schema else {}
        self.fields = {name: LensField(name, field) for name, field in fields.items()}
        self.defaults = {name: field.default for name, field in fields.items() if field.default is not None}
        self.dated = [lens_field for lens_field in self.fields.values() if lens_field.type in ("date", "datetime")]
        self.refs = [lens_field for lens_field in self.fields.values() if lens_field.type == "ref"]
        self.has_lists = any(field.list for field in fields.values())
        self.name_field = schema.name_field if schema else "name"
        self.identity = schema.identity if schema else Identity()
        self.keys = (EXTERNAL_ID, *self.identity.keys)
        self.by_name = self.name_field if self.identity.by_name else None
        recurs = [self.identity.recurrence.field] if self.identity.recurrence else []
        self.telling = (*self.identity.distinguishing, *recurs)
        self.telling_dates = [one.name for one in self.dated if one.name in self.identity.distinguishing]
        # The date on which a record happened, as against a birthday or a due date.
        dates = (one.name for one in self.dated if not one.list)
        self.happens_on = next(
            (name for name in dates if name == "date" or name in self.identity.distinguishing or not self.by_name), None
        )
        self.marked = tuple(dict.fromkeys((*self.keys, *filter(None, [self.by_name]), *self.telling)))
        self.spellings = {
            label(word): (self.fields[name], order)
            for name, field in fields.items()
            for order, word in reversed(list(enumerate((name, *field.aliases))))
        }
        self.plan = lru_cache(maxsize=256)(self._plan)

    def only(self, labels: frozenset[str]) -> "Lens":
        """Return a lens that sees the keys with some labels, and nothing else of a record."""
        part = copy(self)
        part.defaults = {name: value for name, value in self.defaults.items() if label(name) in labels}
        part.dated = [field for field in self.dated if label(field.name) in labels]
        part.plan = lru_cache(maxsize=256)(lambda keys: [pair for pair in self.plan(keys) if label(pair[0]) in labels])
        return part

    def field(self, key: str) -> LensField | None:
        """Return the field that a key or header stands for, by name or alias."""
        found = self.spellings.get(label(key))
        return found[0] if found else None

    def require(self, key: str) -> LensField:
        """Return the field that a person named, or refuse with the nearest one."""
        if field := self.field(str(key)):
            return field
        if not self.schema:
            fix = "Approve its suggestion in the review queue."
            raise NotFound(f"The type {self.type} has no schema yet.", code="no_schema", fix=fix, type=self.type)
        near = nearest(str(key), self.fields)
        hint = f"Did you mean {near}?" if near else f"Its fields are: {', '.join(self.fields)}."
        cause = f"The type {self.type} has no field {quoted(str(key))}. {hint}"
        raise NotFound(cause, code="no_field", type=self.type, field=str(key), near=near)

    def _plan(self, keys: tuple[str, ...]) -> list[tuple[str, LensField | None]]:
        """Pair keys with fields, in an order that the record's own order cannot change: names before aliases."""

        def precedence(key: str) -> tuple[bool, int, str]:
            return key not in self.fields, self.spellings.get(label(key), (None, 0))[1], key

        return [(key, self.field(key)) for key in sorted(keys, key=precedence)]

    def read(self, fields: Mapping[str, Json], refs: Refs, zone: tzinfo) -> Reading:
        """Read a record's fields. No value is dropped, except blank text."""
        values: dict[str, Json] = {}
        preserved: dict[str, tuple[Json, str]] = {}
        for key, field in self.plan(tuple(fields)):
            given = fields[key]
            if type(given) is str and (not given or given.isspace()):
                continue
            if field is None:
                preserved[key] = (given, UNKNOWN)
            elif given is None:
                values.setdefault(field.name, None)
            elif field.is_text and type(given) is str and field.name not in values:
                values[field.name] = given
            elif field.list:
                _read_list(field, given, refs.get(key), zone, values, preserved)
            else:
                try:
                    value = field.convert(given, zone, refs.get(key))
                except Unreadable as reason:
                    preserved[key if field.name in preserved else field.name] = (given, str(reason))
                    continue
                if values.get(field.name) is None:
                    values[field.name] = value
                elif values[field.name] != value:
                    preserved[key] = (given, f"the same record gives another {field.name}")
        return Reading(values, preserved)

    def reason(self, stored: str) -> str:
        """Return in words why a value is preserved."""
        return stored or (f"not a field of {self.type}" if self.schema else f"the type {self.type} has no schema")


def _read_list(
    field: LensField,
    given: Json,
    refs: Mapping[str, str] | None,
    zone: tzinfo,
    values: dict[str, Json],
    preserved: dict[str, tuple[Json, str]],
) -> None:
    name = field.name
    lone = given[0] if type(given) is list and len(given) == 1 else given
    if type(lone) is str and name not in values and name not in preserved and lone.strip():  # The usual case.
        try:
            values[name] = [field.convert(lone, zone, refs)]
        except Unreadable as error:
            preserved[name] = (given, str(error))
        return
    # A plain list of numbers or words is a sequence, in which [0, 0] says more than [0].
    is_sequence = field.merge != "union" and field.type in ("text", "integer", "decimal", "boolean", "json")
    good = {place if is_sequence else field.key(value): value for place, value in enumerate(values.get(name) or ())}
    earlier, reason = preserved.get(name, (None, ""))
    bad = list(elements(earlier))
    for element in elements(given):
        if element is None or is_blank(element):
            continue
        try:
            value = field.convert(element, zone, refs)
            good.setdefault(len(good) if is_sequence else field.key(value), value)
        except Unreadable as error:
            bad.append(element)
            reason = reason or str(error)
    if good or (given == [] and field.merge != "union"):
        values[name] = list(good.values()) or None
    if bad:
        preserved[name] = (given if bad == [given] and type(given) is not list else bad, reason)


class Catalog:
    """Every schema in force, and each type's filing rules. A type's own schema rests while it is another's alias."""

    def __init__(self, schemas: Iterable[Schema]) -> None:
        given = list(schemas)
        folded = {alias for schema in given for alias in schema.aliases if alias != schema.name}
        self.schemas = {schema.name: schema for schema in given if schema.name not in folded}
        self._lenses = {name: Lens(name, schema) for name, schema in self.schemas.items()}
        for schema in self.schemas.values():
            self._lenses.update(dict.fromkeys(schema.aliases, self._lenses[schema.name]))
        self.rules: dict[str, Rules] = {}
        self._depths: dict[str, int] = {}

    def lens(self, entity_type: str) -> Lens:
        """Return the lens for a type's name or alias, in any spelling."""
        lens = self._lenses.get(entity_type)
        if lens is None:
            name = slug(entity_type)
            lens = self._lenses.get(name) or self._lenses.setdefault(name, Lens(name))
        return lens

    def depth(self, entity_type: str) -> int:
        """Return a type's place in the order that writes the targets of refs before the records that name them."""
        if entity_type not in self._depths:
            self._depths[entity_type] = 0  # Ends the search where refs form a circle.
            lens = self.lens(entity_type)
            depths = [1 + self.depth(target) for field in lens.refs for target in field.definition.targets]
            open_ended = any(not field.definition.targets for field in lens.refs)
            self._depths[entity_type] = max([1000 if open_ended else 0, *depths])
        return self._depths[entity_type]
