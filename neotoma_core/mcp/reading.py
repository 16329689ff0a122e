"""The tools that read."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from neotoma_core import results
from neotoma_core.api.memory import Memory
from neotoma_core.errors import NeotomaError
from neotoma_core.mcp import replies
from neotoma_core.mcp.arguments import Arguments
from neotoma_core.mcp.replies import MAX_ITEMS, Reply, lean
from neotoma_core.mcp.tool import PAGED, Limit, Offset, tool
from neotoma_core.mcp.wording import explained
from neotoma_core.model.values.text import as_text, label, quoted
from neotoma_core.model.versions import may_give_period
from neotoma_core.results import Matches

_MENTIONS = 10
"""How many mentions come with the first page of linked entities."""


class Paged(Arguments):
    limit: Limit = 20
    offset: Offset = 0

    @property
    def fetched(self) -> int:
        return min(self.limit, MAX_ITEMS)


def _entity(entity: results.Entity, without: Iterable[str] = ()) -> Reply:
    return lean(entity, "fields", without=without)


def _said(said: results.Attribution) -> Reply:
    return lean(said, "value", without=("kind", "source", "decision")) | {"source": str(said.source)}


class Get(Arguments):
    entity_id: str
    at: str | None = Field(None, description="As it was at this ISO time.")
    known_at: str | None = Field(None, description="As memory knew it at this time.")
    field: str | None = Field(None, description="Read only this value, as text, from offset on.")
    offset: Offset | None = None


@tool(
    Get,
    {"id": "string", "type": "string", "name": "string", "fields": "object", "preserved": "object", "text": "string"},
)
def get(memory: Memory, call: Get) -> Reply:
    """One entity. `names` gives the names of the ids in its refs. Read a value that was cut with field and offset."""
    entity = memory.get(call.entity_id, call.at, call.known_at)
    if call.field is None and call.offset is None:
        return replies.fitted(_entity(entity) | ({} if call.at or call.known_at else _versions(memory, entity)))
    about = {"id": entity.id, "type": entity.type, "name": entity.name}
    if call.field is None:
        return replies.part(as_text(_entity(entity)), call.offset or 0, about)
    values = entity.preserved | entity.fields
    name = call.field if call.field in values else next((n for n in values if label(n) == label(call.field)), None)
    if name is None:
        raise NeotomaError(
            f"{quoted(entity.name)} has no {quoted(call.field)}. It has: {', '.join(list(values)[:50])}."
        )
    return replies.part(as_text(values[name]), call.offset or 0, about | {"field": name})


def _versions(memory: Memory, entity: results.Entity) -> Reply:
    """Return the periods of an entity's values, unless the values that it shows simply hold."""
    found = memory.versions(entity.id).items if any(map(may_give_period, entity.fields | entity.preserved)) else []
    if all(one.state == "in_force" for one in found):
        return {}
    periods = (one.model_dump(mode="json", include={"state", "since", "until"}, exclude_none=True) for one in found)
    values = ({name: (one.preserved | one.fields).get(name) for name in one.differing} for one in found)
    return {"versions": [period | {"values": own} for period, own in zip(periods, values, strict=True)]}


class Find(Paged):
    entity_type: str
    where: list[str] = Field(
        [],
        description='All must hold, as ["status=open|blocked", "due_date<2027-03-19", "notes~boiler"]. '
        'Operators: = != < <= > >= ~ (contains) : (has words) !~ !:. "field=" means no value.',
    )
    linked_to: str | None = Field(None, description="Only entities linked to this one.")
    sort: str | None = Field(None, description='A field; "-date" sorts downwards.')
    by: str | None = Field(None, description='Give counts for each value of this field, or of "date:month".')
    sum: str | None = Field(None, description="Give this field's sum, for each currency.")
    preserved: bool = False
    at: str | None = Field(None, description="As in get.")
    known_at: str | None = Field(None, description="As in get.")


@tool(Find, PAGED | {"unreadable": "integer", "counted_twice": "integer", "duplicate_ids": "array", "notes": "array"})
def find(memory: Memory, call: Find) -> Reply:
    """The complete set of one type's entities that fit conditions, with its exact total, or their counts and sums.
    Use it for any "all", "how many" or "last" question. `unreadable` counts those that a condition could not judge."""
    query = (call.entity_type, call.where, call.linked_to)
    at, known_at = call.at, call.known_at
    if call.by or call.sum:
        if call.sort:
            raise NeotomaError("Counts and sums cannot be sorted. Leave out sort, or else by and sum.")
        groups = memory.totals(
            *query,
            by=call.by,
            sum=call.sum,
            limit=call.fetched,
            offset=call.offset,
            preserved=call.preserved,
            at=at,
            known_at=known_at,
        )
        items = (lean(group, "value") for group in groups.items)
        notes = list(map(explained, groups.notices))
        repeats = groups.model_dump(include={"counted_twice", "duplicate_ids"} if groups.counted_twice else set())
        return replies.page(items, groups.total, call.offset, unreadable=groups.unreadable, notes=notes, **repeats)
    found = memory.find(
        *query, call.sort, call.fetched, call.offset, preserved=call.preserved, at=at, known_at=known_at
    )
    notes = list(map(explained, found.notices))
    reasons = {reason for one in found.items for reason in one.reasons.values()}
    is_one_reason = len(reasons) == 1 and not any(one.fields for one in found.items)  # As without a schema.
    if is_one_reason:
        notes.append(f"Every value is preserved: {min(reasons)}.")
    items = (_entity(one, ["reasons"] if is_one_reason else []) for one in found.items)
    return replies.page(items, found.total, call.offset, unreadable=found.unreadable, notes=notes)


class Search(Paged):
    query: str = Field(description="A few plain words, all of which must occur.")
    entity_type: str | None = None


@tool(Search, PAGED)
def search(memory: Memory, call: Search) -> Reply:
    """Entities of any type whose values hold some words, best first."""
    found = memory.search(call.query, call.fetched, call.offset, entity_type=call.entity_type)
    meaning = found.model_dump(include={"by_meaning"})
    notes = list(map(explained, found.notices)) if isinstance(found, Matches) else []
    return replies.page(map(_entity, found.items), found.total, call.offset, notes=notes, **meaning)


class Why(Paged):
    entity_id: str
    field: str


@tool(Why, {"policy": "string", "explanation": "string", "observations": "array", "total": "integer"})
def why(memory: Memory, call: Why) -> Reply:
    """Why a field has its value: who said what, when and in which file or message. The winner comes first."""
    found = memory.why(call.entity_id, call.field, limit=call.fetched, offset=call.offset)
    about = found.model_dump(mode="json", include={"entity_id", "field", "value", "policy", "explanation", "names"})
    about |= {"decisions": list(map(lean, found.decisions))} if found.decisions else {}
    if found.rule:
        about |= {"rule": lean(found.rule, "type", "count"), "matched": found.matched}
    return replies.page(map(_said, found.observations), found.total, call.offset, under="observations", **about)


class Timeline(Paged):
    entity_id: str | None = None
    hops: Offset = Field(0, description="1 adds what is linked to the entity: its whole story.")
    entity_type: str | None = None
    kind: Literal["dated", "changed"] | None = None
    since: str | None = None
    until: str | None = Field(None, description="Excluded.")
    clock: Literal["observed", "recorded"] = "observed"
    newest_first: bool = False


@tool(Timeline, PAGED)
def timeline(memory: Memory, call: Timeline) -> Reply:
    """Dates (due, start, paid) and changes of values, in order of time, for one entity or for all."""
    found = memory.timeline(
        call.entity_id, call.since, call.until, call.clock, call.fetched, call.offset,
        newest_first=call.newest_first, hops=call.hops, entity_type=call.entity_type, kind=call.kind,
    )  # fmt: skip
    items = (
        lean(item, without=("observation",))
        | {"actor": item.observation.actor, "source": str(item.observation.source)}
        | ({"decision": lean(item.observation.decision)} if item.observation.decision else {})
        for item in found.items
    )
    return replies.page(items, found.total, call.offset, names=found.names, notes=found.caveats)


class Related(Paged):
    entity_id: str
    hops: int = 1
    relation: str | None = None
    entity_type: str | None = None
    mentions: bool = Field(False, description="Page through the mentions instead.")


def _mentioning(one: results.Mentioning) -> Reply:
    return one.model_dump(mode="json", include={"id", "type", "at", "quote"})


@tool(Related, PAGED)
def related(memory: Memory, call: Related) -> Reply:
    """The entities that links and refs join to one, in either direction, nearest first.
    `mentions` quotes the newest texts that only name it."""
    if call.mentions:
        named = memory.mentions(call.entity_id, call.fetched, call.offset, entity_type=call.entity_type)
        return replies.page(map(_mentioning, named.items), named.total, call.offset)
    about: Reply = {}
    if not call.offset and call.relation is None:
        named = memory.mentions(call.entity_id, min(call.limit, _MENTIONS), entity_type=call.entity_type)
        if named.total:
            about["mentions"] = {"items": list(map(_mentioning, named.items)), "total": named.total}
    found = memory.related(
        call.entity_id, call.hops,
        relation=call.relation, entity_type=call.entity_type, limit=call.fetched, offset=call.offset,
    )  # fmt: skip
    return replies.page(map(_entity, found.items), found.total, call.offset, **about)


class Describe(Arguments):
    entity_type: str | None = None
    offset: Offset = 0


@tool(Describe, PAGED)
def schema(memory: Memory, call: Describe) -> Reply:
    """Without arguments, every type with its count and field names. With a type, its fields and identity in full."""
    if call.entity_type is None:
        types = memory.schemas.list().items
        items = (
            lean(one, "count", without=("version",))
            | {"fields": list(memory.schemas.show(one.name).definition.fields) if one.version else []}
            for one in types[call.offset :]
        )
        return replies.page(items, len(types), call.offset, store=str(memory.path), timezone=memory.timezone.key)
    data = memory.schemas.show(call.entity_type).definition.as_data()
    fields = [{"name": name} | field for name, field in data.pop("fields").items()]
    return replies.page(fields[call.offset :], len(fields), call.offset, **data)


TOOLS = (get, find, search, why, timeline, related, schema)
