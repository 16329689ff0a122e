"""The OpenAPI document, made from the tools' definitions."""

from collections.abc import Iterable
from importlib.metadata import version

from neotoma_core.http.statuses import MEANINGS
from neotoma_core.mcp.arguments import plain_schema
from neotoma_core.mcp.tool import Tool
from neotoma_core.mcp.wording import INSTRUCTIONS
from neotoma_core.model.values.text import Json

PREFIX = "/api/v1"

_TEXTS = {"type": "array", "items": {"type": "string"}}
_KEYS: dict[str, dict[str, Json]] = {
    "change_id": {"description": "The change in the log, which the owner can undo."},
    "entities": {"description": "For each record, its entity's id and name, and what was matched or preserved."},
    "held": {"description": "The write waits for the owner's review, and counts only once it is approved."},
    "total": {"description": "The exact size of the whole list."},
    "next_offset": {"description": "Pass it as offset to go on. The last page has none."},
    "notes": _TEXTS | {"description": "What was left out or needs care."},
    "duplicate_ids": _TEXTS,
    "categories": _TEXTS,
    "fields": {"description": "The current values, by field."},
    "preserved": {"description": "The values that the schema does not know yet."},
    "queued": {"description": "The store was busy. The write is kept, and is made as soon as the store is free."},
    "pieces": {"description": "For each piece of evidence, the entity_id and field to pass to get or why."},
    "unreadable": {"description": "How many entities a condition could not judge."},
}
"""What the keys of replies mean, whichever tool gives them. MCP's definitions have no room for this."""

_REFUSAL = {
    "type": "object",
    "required": ["code", "message", "details"],
    "properties": {
        "code": {"type": "string", "description": "A stable word for the kind of refusal, such as no_entity."},
        "message": {"type": "string", "description": "The cause and the fix."},
        "details": {"type": "object", "description": "What it is about, such as the argument or the choices."},
    },
}


def document(tools: Iterable[Tool], url: str) -> dict[str, Json]:
    """Return the document for a server at an address."""
    return {
        "openapi": "3.1.0",
        "info": {"title": "Neotoma", "version": version("neotoma"), "description": INSTRUCTIONS},
        "servers": [{"url": url}],
        "security": [{"token": []}],
        "paths": {f"{PREFIX}/{tool.name}": {"post": _operation(tool)} for tool in tools},
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Refusal": _REFUSAL},
        },
    }


def _operation(tool: Tool) -> dict[str, Json]:
    takes = plain_schema(tool.takes) | {"additionalProperties": False}
    gives = {"notes": "array", **tool.gives}
    reply = {"type": "object", "properties": {name: _key(name, kind) for name, kind in gives.items()}}
    refusal = _json({"$ref": "#/components/schemas/Refusal"})
    return {
        "operationId": tool.name,
        "summary": tool.name.capitalize(),
        "description": tool.description,
        "tags": ["Read" if tool.effect == "reads" else "Write"],
        "requestBody": {"required": "required" in takes} | _json(takes),
        "responses": {
            "200": {"description": "The reply. A key that would be empty may be left out."} | _json(reply),
            **{str(status): {"description": meaning} | refusal for status, meaning in MEANINGS.items()},
        },
    }


def _key(name: str, kind: str) -> dict[str, Json]:
    return {"type": kind} | ({"items": {"type": "object"}} if kind == "array" else {}) | _KEYS.get(name, {})


def _json(schema: Json) -> dict[str, Json]:
    return {"content": {"application/json": {"schema": schema}}}
