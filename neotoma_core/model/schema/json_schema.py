"""A schema as JSON Schema, for programs that write records."""

from neotoma_core.model.schema.definition import EXTERNAL_ID, Field, Schema
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import FieldType

_DATE = {"type": "string", "format": "date"}
_INSTANT = {"type": "string", "format": "date-time"}
_TYPES: dict[FieldType, dict[str, Json]] = {
    "integer": {"type": "integer"},
    "decimal": {"type": ["string", "number"], "pattern": r"^-?[0-9]+(\.[0-9]+)?$"},
    "boolean": {"type": "boolean"},
    "date": _DATE,
    "datetime": {"anyOf": [_INSTANT, _DATE]},
    "email": {"type": "string", "format": "email"},
    "json": {},
}


def json_schema(schema: Schema) -> dict[str, Json]:
    """Describe a record of a type. Other keys are allowed, as Neotoma preserves them."""
    reserved = {"entity_type": {"enum": [schema.name, *schema.aliases]}, "observed_at": _TYPES["datetime"]}
    texts = {name: {"type": "string"} for name in ("entity_id", "source_message", EXTERNAL_ID)}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": schema.name,
        "description": schema.description,
        "type": "object",
        "properties": {name: _property(field) for name, field in schema.fields.items()} | reserved | texts,
        "additionalProperties": True,
    }


def _property(field: Field) -> dict[str, Json]:
    one = {"enum": field.choices} if field.choices else _TYPES.get(field.type, {"type": "string"})
    forms = [*([{"type": "array", "items": one}] if field.list else []), one, {"type": "null"}]
    notes = {"description": field.description, "default": field.default}
    return {"anyOf": forms} | {key: note for key, note in notes.items() if note not in ("", None)}
