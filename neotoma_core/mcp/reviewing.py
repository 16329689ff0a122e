"""The tools of the review queue. An agent can suggest; only the owner decides."""

from typing import Any, Literal

from pydantic import Field

from neotoma_core.api.memory import Memory
from neotoma_core.mcp import replies
from neotoma_core.mcp.arguments import Arguments
from neotoma_core.mcp.replies import Reply
from neotoma_core.mcp.tool import tool
from neotoma_core.model.values.types import FieldType


class Suggest(Arguments):
    kind: Literal["field", "type", "alias", "retype", "duplicate"] = Field(description="duplicate suggests a merge.")
    reason: str = ""
    entity_type: str | None = None
    field: str | None = None
    field_type: FieldType | None = None
    is_list: bool | None = None
    choices: list[str] | None = None
    description: str | None = None
    onto: str | None = Field(None, description="For an alias: the existing field or type that it means.")
    fields: dict[str, Any] | None = Field(None, description='For a type: {"name": "text", "born": "date"}.')
    entities: list[str] | None = Field(None, description="For a duplicate: the two entities.")


@tool(Suggest, {"change_id": "string", "id": "string", "title": "string", "summary": "string"}, "adds")
def suggest(memory: Memory, call: Suggest) -> Reply:
    """Suggest a field, a type or a merge. Nothing changes until the owner approves it."""
    details = call.model_dump(exclude_none=True)
    if call.fields:
        details["fields"] = {
            key: {"field_type": one} if isinstance(one, str) else one for key, one in call.fields.items()
        }
    filed = memory.review.propose(**details)
    about = {"change_id": filed.change_id, "id": filed.suggestion.id, "title": filed.suggestion.title}
    return replies.fitted(about | {"summary": "Filed. It waits for the owner's review."})


TOOLS = (suggest,)
