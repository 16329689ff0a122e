"""Types, and the versions of their schemas."""

from datetime import datetime

from neotoma_core.model.schema.definition import Schema
from neotoma_core.results.base import Result


class SchemaVersion(Result):
    """One version of a type's schema, with who made it and why."""

    type: str
    version: int
    definition: Schema
    diff: list[str]
    actor: str
    recorded_at: datetime
    change_id: str
    reason: str
    undone: bool = False
    built_in: bool = False


class Admission(Result):
    """The schema version that first had a field."""

    version: int
    actor: str
    recorded_at: datetime
    change_id: str
    reason: str
    built_in: bool = False


class TypeSummary(Result):
    """A type, with how many entities it has. A type without a schema has no version."""

    name: str
    description: str
    count: int
    version: int | None
