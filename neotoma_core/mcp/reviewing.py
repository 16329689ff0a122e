"""The tools of the review queue. An agent reads it and suggests; only the owner decides."""

from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from neotoma_core.api.memory import Memory
from neotoma_core.errors import NeotomaError
from neotoma_core.mcp import replies
from neotoma_core.mcp.arguments import Arguments, from_json_text
from neotoma_core.mcp.replies import Reply, lean
from neotoma_core.mcp.tool import WRITTEN, Offset, tool
from neotoma_core.mcp.wording import explained
from neotoma_core.model.values.text import Json, clip, word_set
from neotoma_core.model.values.types import FieldType
from neotoma_core.results import Answer
from neotoma_core.review.advice.instructions import FORMS

_PAGE = 24_000
_ROOM_FOR_COUNTS = 1_000
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_PARTS = ("schemas", "cards", "categories", "payees", "texts")
_FILED = "Filed. It waits for the owner's review."
_PLAIN_KINDS = ("field", "type", "alias", "retype", "duplicate")
_PLAIN = word_set("kind reason entity_type field field_type is_list choices description onto fields entities")
"""Programs rely on a single suggestion with only these parts being filed whole, however poorly it fits."""


class Review(Arguments):
    offset: Offset = 0
    guide: bool = Field(False, description="Instead, explain the forms that suggest takes.")


@tool(Review, dict.fromkeys(_PARTS, "array") | {"unread": "object", "read_token": "string", "next_offset": "integer"})
def review(memory: Memory, call: Review) -> Reply:
    """Page through the schemas, open cards, payees without a category, and texts that no model has read."""
    if call.guide:
        return {"guide": FORMS}
    page = memory.review.material(call.offset, size=min(_PAGE, replies.page_size() - _ROOM_FOR_COUNTS))
    reply = lean(page, "cards", "total_cards")
    for part in ("schemas", "cards"):
        if part in reply:
            reply[part] = [replies.fitted(one, _PAGE) for one in reply[part]]
    return reply


def _object(**properties: Json) -> WithJsonSchema:
    """Describe an open object by some of its keys, since some models cannot fill in one that has none."""
    return WithJsonSchema({"type": "object", "properties": properties, "additionalProperties": True})


class Suggestion(Arguments):
    kind: Literal["field", "type", "alias", "retype", "duplicate", "fact", "filing"] | None = None
    reason: str = ""
    entity_type: str | None = None
    field: str | None = None
    name: str | None = None
    field_type: FieldType | None = None
    targets: list[str] | None = None
    is_list: bool | None = None
    choices: list[str] | None = None
    description: str | None = None
    onto: str | None = Field(None, description="What an alias means.")
    fields: Annotated[dict[str, Any], _object(name=_TEXT)] | None = Field(None, description='As {"born": "date"}.')
    name_field: str | None = None
    main_date: str | None = None
    keys: list[str] | None = None
    entities: list[str] | None = Field(None, description="Two duplicates, or a fact's subject.")
    value: Any = None
    source: str | None = None
    quote: str | None = None
    payee: str | None = None
    category: str | None = None
    where: list[str] | None = None
    set: Annotated[dict[str, Any], _object(category=_TEXT)] | None = None


_COMMON = dict.fromkeys(("kind", "entity_type", "field", "name", "field_type", "onto", "value", "source"), _TEXT)
_LISTED = _object(**_COMMON, quote=_TEXT, payee=_TEXT, category=_TEXT, targets=_TEXTS, entities=_TEXTS)


class Suggest(Suggestion):
    # Each is checked by itself later, so that a bad one does not sink the others.
    suggestions: list[Annotated[Any, _LISTED]] | None = Field(None, description="A batch of the above.")
    model: str | None = Field(None, description="Your name.")
    read_token: str | None = Field(None, description="Marks a review page's texts as read.")


_GIVES = WRITTEN | {"id": "string", "title": "string", "results": "array"}


@tool(Suggest, _GIVES, "adds")
def suggest(memory: Memory, call: Suggest) -> Reply:
    """Suggest schema changes, merges, filing rules, or facts with a quote from a source text. Each is filed or
    dropped. Nothing changes until the owner approves."""
    single = call.model_dump(include=set(Suggestion.model_fields), exclude_defaults=True)
    if "value" in single:
        single["value"] = from_json_text(single["value"])
    is_batch = call.suggestions is not None or (call.read_token is not None and not call.kind)
    given = [*(call.suggestions or ()), *([single] if call.kind or not is_batch else ())]
    vetted = memory.review.propose_all(given, model=call.model, read_token=call.read_token)
    about = lean(vetted, "filed", "dropped", without=["items"])
    if is_batch:
        room = replies.MAX_CHARACTERS // max(len(vetted.items), 1) - 110
        return about | {"results": [{"index": at} | _result(one, room) for at, one in enumerate(vetted.items)]}
    answer = vetted.items[0]
    if (answer.left_out or not answer.filed) and call.kind in _PLAIN_KINDS and single.keys() <= _PLAIN:
        return _filed_anyway(memory, single, answer)
    if not answer.filed:
        raise NeotomaError(answer.reason, code=answer.code, fix=answer.fix)
    filed = {"change_id": answer.change_id, "id": answer.id, "title": answer.title}
    more = lean(vetted, without=["items", "filed", "change_id"]) | lean(answer, without=["filed", "subject"])
    return replies.fitted(more | filed | {"summary": _FILED})


def _filed_anyway(memory: Memory, single: dict[str, Json], answer: Answer) -> Reply:
    """File a suggestion that the data does not bear out, beside the rules' version and with a low confidence."""
    given = single.get("fields", {})
    fields = {key: {"field_type": one} if isinstance(one, str) else one for key, one in given.items()}
    details: dict[str, Json] = single | ({"fields": fields} if fields else {})
    filed = memory.review.propose(**details)
    warnings = [answer.reason] if answer.reason else [one.reason for one in answer.left_out]
    about = {"change_id": filed.change_id, "id": filed.suggestion.id, "title": filed.suggestion.title}
    return replies.fitted(about | {"summary": _FILED, "warnings": warnings})


def _result(answer: Answer, room: int) -> Reply:
    """Return one answer of a batch, with as many words as its share of the reply allows."""

    def worded(text: str, share: float = 0.7) -> str:
        return clip(text, max(1, int(room * share) * len(text) // replies.size(text)))

    subject = worded(answer.subject, 0.3)
    if not answer.filed:
        reason = explained(NeotomaError(answer.reason, code=answer.code, fix=answer.fix))
        return {"status": "dropped", "subject": subject, "code": answer.code, "reason": worded(reason)}
    left_out = " ".join(f"Left out {one.subject}: {one.reason}" for one in answer.left_out)
    about = {"status": "filed", "subject": subject, "id": answer.id}
    return about | ({"warning": worded(left_out)} if left_out else {})


TOOLS = (suggest, review)
