"""Values as people read them: names for the ids in refs, and local times for instants."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json, label

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.model.schema.definition import Field, Schema
    from neotoma_core.results import Entity

NOTHING = "(none)"
_LONGEST = 2_000


def short(text: str, length: int = 80) -> str:
    """Return the start of a text, on one line."""
    start = text[: length + 1].replace("\r\n", " ").replace("\n", " ").replace("\t", " ")
    return start if len(text) <= length else start[: length - 1].rstrip() + "…"


def long(text: str) -> str:
    """Return a text with its lines, and say how much is left out of a very long one."""
    start = text[:_LONGEST].replace("\r\n", "\n")
    return start if len(text) <= _LONGEST else f"{start}… ({len(text) - _LONGEST:,} more characters; --json has all)"


def plain(value: Json) -> str:
    """Return a value as it was given: text as it is, a list with commas, and anything else as JSON."""
    if type(value) is list and value and all(type(element) is str for element in value):
        return ", ".join(value)
    return value if type(value) is str else NOTHING if value is None else json.dumps(value, ensure_ascii=False)


class Wording:
    """Words the values of one answer, by the schemas and the time zone of its store."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._schemas: dict[str, Schema | None] = {}
        self._entities: dict[str, Entity | None] = {}

    def schema(self, entity_type: str) -> Schema | None:
        """Return a type's schema, if it has one."""
        if entity_type not in self._schemas:
            try:
                self._schemas[entity_type] = self.memory.schemas.show(entity_type).definition
            except NeotomaError:
                self._schemas[entity_type] = None
        return self._schemas[entity_type]

    def field(self, entity_type: str, given: str) -> tuple[str, Field | None]:
        """Return the name and the definition of the field that a name or an alias stands for."""
        schema = self.schema(entity_type)
        fields = schema.fields if schema else {}
        if given in fields:
            return given, fields[given]
        meant = (pair for pair in fields.items() if label(given) in map(label, (pair[0], *pair[1].aliases)))
        return next(meant, (given, None))

    def entity(self, entity_id: str) -> Entity | None:
        """Return an entity that a result mentions; one that a dry run would create does not exist."""
        if entity_id not in self._entities:
            try:
                self._entities[entity_id] = self.memory.get(entity_id, include_deleted=True)
            except NeotomaError:
                self._entities[entity_id] = None
        return self._entities[entity_id]

    def type_of(self, entity_id: str) -> str:
        """Return the type of an entity that a result mentions."""
        entity = self.entity(entity_id)
        return entity.type if entity else ""

    def name_of(self, entity_id: str, names: Mapping[str, str] | None = None) -> str:
        """Return an entity's name, from the names in a result or else from the store."""
        if names and entity_id in names:
            return names[entity_id] or entity_id
        entity = self.entity(entity_id) if entity_id.startswith("ent_") else None
        return (entity and entity.name) or entity_id

    def time(self, moment: datetime | str) -> str:
        """Return an instant in the reader's zone, and a date as it is."""
        if isinstance(moment, str) and not moment.endswith("Z"):
            return moment
        try:
            instant = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
            return instant.astimezone(self.memory.timezone).replace(tzinfo=None).isoformat(" ", "minutes")
        except (ValueError, OverflowError):
            return str(moment)

    def value(self, entity_type: str, field: str, value: Json, names: Mapping[str, str] | None = None) -> str:
        """Return the value of a field."""
        definition = self.field(entity_type, field)[1]
        if definition is None or definition.type not in ("ref", "datetime"):
            return plain(value)

        def worded(element: Json) -> Json:
            if type(element) is not str:
                return element
            return self.name_of(element, names) if definition.type == "ref" else self.time(element)

        return plain([worded(element) for element in value] if type(value) is list else worded(value))
