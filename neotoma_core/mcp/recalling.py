"""The tools whose reply is a text to read."""

from collections.abc import Callable

from pydantic import Field

from neotoma_core.api.memory import Memory
from neotoma_core.mcp.arguments import Arguments
from neotoma_core.mcp.replies import MAX_CHARACTERS, Reply, lean, size
from neotoma_core.mcp.tool import tool
from neotoma_core.mcp.wording import explained
from neotoma_core.recall.text.quoting import flat
from neotoma_core.results import Recollection, Result, Strategy


class Budgeted(Arguments):
    budget: int = Field(4000, ge=1, description="In characters.")
    now: str | None = Field(None, description="An ISO date, if not today.")


class Recall(Budgeted):
    question: str
    strategy: Strategy = "structured"
    pieces: bool = True


_NOTHING = "No evidence was found."


def _as_prose(reply: Reply) -> str:
    notes = "\n".join(f"Note: {flat(note)}" for note in reply.get("notes", ()))
    return "\n\n".join(filter(None, [reply["text"] or _NOTHING, notes]))


def _traced(found: Recollection) -> Reply:
    pieces = [
        _only(one, "kind", "entity_id", "field", "at", "reason") | {"starts": one.text[:40]} for one in found.pieces
    ]
    query = {"query": _only(found.query, "entity_type", "where", "linked_to", "sort", "total")} if found.query else {}
    return {"text": found.text, "pieces": pieces, **query, "notes": list(map(explained, found.notices))}


def _text_alone(found: Recollection) -> Reply:
    notes = list(map(explained, found.notices))
    return {"text": found.text or _NOTHING} | ({"notes": notes} if notes else {})


def _only(result: Result, *names: str) -> Reply:
    return lean(result, "total", without=type(result).model_fields.keys() - names)


def as_told(found: Recollection) -> str:
    """Return the text with which the tool gives some evidence."""
    return _as_prose(_text_alone(found))


def _within_a_reply(budget: int, ask: Callable[[int], Reply]) -> Reply:
    """Ask again with a lower budget until the reply fits, so that nothing is cut and what is left out is counted."""
    used = min(budget, MAX_CHARACTERS)
    while (taken := size(reply := ask(used))) > MAX_CHARACTERS and used > 1:
        used = max(1, min(used, len(reply["text"])) * MAX_CHARACTERS * 19 // (taken * 20))
    if used < budget:
        lowered = f"The budget was lowered to {used:,} characters, which is all that one reply holds."
        reply["notes"] = [*reply.get("notes", ()), lowered]
    return reply


@tool(Recall, {"text": "string", "pieces": "array", "query": "object", "notes": "array"}, prose=_as_prose)
def recall(memory: Memory, call: Recall) -> Reply:
    """Dated evidence for a question in plain words: an entity's whole story, a complete set, or what was said.
    Start here, with pieces=false, which is far shorter: `pieces` only adds ids for get and why.
    Lines that start with > continue a message."""
    shaped = _traced if call.pieces else _text_alone
    return _within_a_reply(
        call.budget, lambda budget: shaped(memory.recall(call.question, budget, strategy=call.strategy, now=call.now))
    )


@tool(Budgeted, {"text": "string", "notes": "array"}, prose=_as_prose)
def brief(memory: Memory, call: Budgeted) -> Reply:
    """A MEMORY.md of what is recent, active and lasting. Read it when a conversation starts."""
    return _within_a_reply(
        call.budget, lambda budget: {"text": memory.brief(budget, now=call.now).text or "Raise the budget."}
    )


TOOLS = (recall, brief)
