"""The tools that write. None can approve, change a schema, erase, or move the owner's correction."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from neotoma_core.api.memory import Memory
from neotoma_core.errors import NotFound
from neotoma_core.mcp import replies
from neotoma_core.mcp.arguments import Arguments, from_json_text
from neotoma_core.mcp.replies import Reply
from neotoma_core.mcp.tool import RECEIPT, tool
from neotoma_core.model.chats.roles import as_message
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import unnamed
from neotoma_core.model.values.text import Json, label, slug
from neotoma_core.results import Outcome, Receipt

_QUEUED = (
    "Queued, as the store is busy with a long write. It was checked and is kept, and it counts as soon as the store is "
    "free. Reads do not show it until then. Do not send it again."
)
_LESSONS = {
    "preserved": "Preserved values are kept and searchable, but cannot be filtered on. See `reasons`; if `nearest` "
    "names the field that you meant, store again under it. Otherwise the owner is asked.",
    "overruled": "The owner's correction stands for the `overruled` fields. Your value waits for their review.",
    "superseded": "Another observation, such as one dated later, stands for the `superseded` fields.",
    "near": "`near` lists entities that may be the same. If one is, suggest a duplicate, and use its id from now on.",
    "deleted": "An entity marked `deleted` stays hidden until the owner restores it.",
}


def _outcome(one: Outcome) -> Reply:
    # As `lean` would, but a batch has many, and all that is not `near` is plain JSON already.
    left_out = ("observation_id", "changed", "match") if one.created else ("observation_id",)
    said = {name: value for name, value in vars(one).items() if (value or name == "created") and name not in left_out}
    return said | {"near": [dict(other) for other in one.near]} if one.near else said


def _receipt(receipt: Receipt) -> Reply:
    outcomes = list(map(_outcome, receipt.entities))
    told = set[str]().union(*outcomes)
    notes = [lesson for name, lesson in _LESSONS.items() if name in told]
    meant = {one.type: one.nearest["entity_type"] for one in receipt.entities if "entity_type" in one.nearest}
    notes += [
        f"The type {given} has no schema. If you meant {known}, use that from now on." for given, known in meant.items()
    ]
    if any(one.created and one.preserved and one.name == unnamed(one.type) for one in receipt.entities):
        notes.append("An `Unnamed` entity got no name or title. Records are flat: put each field beside entity_type.")
    if receipt.held:
        notes.append("Do not send it again. A later write may refer to what it holds by name or external_id.")
    about = {"change_id": receipt.change_id, "summary": receipt.summary, "held": receipt.held, "notes": notes}
    reply = replies.page(outcomes, len(outcomes), 0, under="entities", **about)
    if reply.pop("next_offset", None) is not None:
        reply["notes"] = [*notes, "All were stored, but only the first are listed. Use find to see the rest."]
    return reply


def as_queued(reply: Reply) -> Reply:
    """Return the reply for a write that is queued, without what only making it can tell."""
    return {name: value for name, value in reply.items() if name != "change_id"} | {"queued": True, "summary": _QUEUED}


class Link(Arguments):
    from_id: str
    relation: str
    to_id: str


# Some models send an object that declares no property empty.
Record = Annotated[
    dict[str, Any],
    WithJsonSchema({"type": "object", "properties": {"entity_type": {"type": "string"}}, "additionalProperties": True}),
]


class Store(Arguments):
    records: list[Record] = Field(
        max_length=10_000,
        description='Flat objects, as {"entity_type": "task", "title": "Call Ana", "due_date": "2027-03-15"}. '
        'Optional keys: entity_id (to update; "new" to force a new entity), external_id, observed_at (when it was '
        "true or said; never a future date), source_message. A ref field takes a name or an id. null clears a field.",
    )
    links: list[Link] = Field([], description='As an id, "#2" means the second record of this call.')
    idempotency_key: str | None = Field(None, description="Makes a retry safe.")


@tool(Store, RECEIPT, "adds")
def store(memory: Memory, call: Store) -> Reply:
    """Add or update entities, all or nothing. A record finds its entity by id, key or name, so send only what is new.
    Unknown fields are kept. If the call has one record of type message, the others are traced to it as their source."""
    return _receipt(memory.store(_traced(call.records), call.idempotency_key, links=[dict(one) for one in call.links]))


def _traced(records: list[dict[str, Json]]) -> list[dict[str, Json]]:
    """Name a call's only message as the source of its other records, unless they name one or say null."""
    types = [slug(str(as_message(record).get("entity_type"))[:100]) for record in records]
    if types.count("message") != 1:
        return records
    source = {"source_message": f"#{types.index('message') + 1}"}
    return [
        one if kind in ("message", "conversation") else source | one for kind, one in zip(types, records, strict=True)
    ]


class Linking(Link):
    remove: bool = False


@tool(Linking, RECEIPT, "removes")
def link(memory: Memory, call: Linking) -> Reply:
    """Link two entities by a relation such as settles or reports_to, or remove that link."""
    return _receipt((memory.unlink if call.remove else memory.link)(call.from_id, call.relation, call.to_id))


class Correct(Arguments):
    entity_id: str
    field: str
    value: Any = Field(description="A list as JSON text.")
    remove: bool = Field(False, description="Take this one element out of a list.")


@tool(Correct, RECEIPT, "removes")
def correct(memory: Memory, call: Correct) -> Reply:
    """Replace a wrong value, a list whole; the old one stays in the history. For news, such as a task that is done,
    use store. A value that the owner has corrected stands."""
    if call.remove:
        return _receipt(memory.remove(call.entity_id, call.field, call.value))
    value = call.value
    if (parsed := from_json_text(value)) is not value:
        with suppress(NotFound):  # The entity may stand only in a held write. If not, the correction is refused.
            value = parsed if _takes(memory, call, parsed) else value
    receipt = memory.correct(call.entity_id, call.field, value)
    if any(one.overruled for one in receipt.entities):
        receipt.summary = "Not corrected: the owner's value stands"
    return _receipt(receipt)


def _takes(memory: Memory, call: Correct, parsed: Json) -> bool:
    """Tell whether what is corrected holds lists or objects, so that JSON text stands for one."""
    entity = memory.get(call.entity_id)
    held = [value for key, value in entity.preserved.items() if label(key) == label(call.field)]
    with suppress(NotFound):  # Without such a field, the value is a preserved one.
        field = Lens(entity.type, memory.schemas.show(entity.type).definition).require(call.field)
        return field.type == "json" or (field.list and isinstance(parsed, list))
    return any(type(value) is type(parsed) for value in held)


class Delete(Arguments):
    entity_id: str


@tool(Delete, RECEIPT, "removes")
def delete(memory: Memory, call: Delete) -> Reply:
    """Hide an entity. Only the owner can restore it."""
    return _receipt(memory.delete(call.entity_id))


TOOLS = (store, link, correct, delete)
