"""Validates a tool's arguments, accepts the forms that clients commonly send, and describes them in JSON Schema."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import JSON_DECODER
from neotoma_core.model.values.text import Json, clip, nearest, quoted


class Arguments(BaseModel):
    """The base of every tool's arguments."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @classmethod
    def read(cls, given: Mapping[str, Json]) -> Self:
        """Check a call's arguments, or refuse them with what to send instead."""
        properties = plain_schema(cls)["properties"]
        for name in sorted(given.keys() - properties.keys()):
            near = nearest(name[:100], properties)
            hint = f"Did you mean {near}? " if near else ""
            lacking = "".join(
                f" {one}: {properties[one]['description']}"
                for one in plain_schema(cls).get("required", ())
                if one not in given and "description" in properties[one]
            )
            takes = f"This tool takes: {', '.join(properties)}.{lacking}"
            raise NeotomaError(
                f"There is no argument {quoted(name)}. {hint}{takes}", code="bad_argument", argument=name
            )
        # Clients that must fill in every argument send null or "" for the ones that they do not mean.
        sent = {
            name: value
            for name, value in given.items()
            if value not in (None, "") or cls.model_fields[name].is_required()
        }
        try:
            return cls.model_validate({name: _shaped(value, properties[name]) for name, value in sent.items()})
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(str(part + 1) if isinstance(part, int) else clip(part, 60) for part in fault["loc"])
            about = properties[str(fault["loc"][0])].get("description", "")
            raise NeotomaError(
                f"{place}: {fault['msg']}. {about}".strip(), code="bad_argument", argument=fault["loc"][0]
            ) from None


def _shaped(value: Json, schema: dict[str, Json]) -> Json:
    """Accept a list or an object that was sent as JSON text, and one item for a list. Text stays text."""
    if schema["type"] not in ("array", "object"):
        return value
    value = from_json_text(value)
    if schema["type"] == "object":
        return value
    return [_shaped(item, schema["items"]) for item in (value if isinstance(value, list) else [value])]


def from_json_text(value: Json) -> Json:
    """Return the list or object that text spells, or else the value as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            return JSON_DECODER.decode(value)
    return value


@cache
def plain_schema(model: type[BaseModel]) -> dict[str, Json]:
    """Return a model's JSON Schema without references, unions and titles, which strict clients refuse."""
    schema = model.model_json_schema()
    schema.pop("description", None)
    return _plain(schema, schema.get("$defs", {}))


def _plain(node: dict[str, Json], definitions: dict[str, Json]) -> dict[str, Json]:
    if "anyOf" in node:
        node = node["anyOf"][0] | {key: value for key, value in node.items() if key != "anyOf"}
    if "$ref" in node:
        node = {key: value for key, value in definitions[node["$ref"].split("/")[-1]].items() if key != "description"}
    kept: dict[str, Json] = {key: node[key] for key in ("type", "description", "enum", "required") if key in node}
    if "properties" in node:
        kept["properties"] = {name: _plain(one, definitions) for name, one in node["properties"].items()}
    if node.get("additionalProperties"):
        kept["additionalProperties"] = True
    if "items" in node:
        kept["items"] = _plain(node["items"], definitions)
    if node.get("default") not in (None, False, "", []):
        kept["default"] = node["default"]
    # Gemini fails every request if one argument has several types, or none. Any value can be spelt as text.
    return {"type": "string"} | kept
