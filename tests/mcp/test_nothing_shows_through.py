"""Walks every tool that the server lists. An agent may guess the word Quixote, and must never learn of Windmill."""

import json
import shutil
from itertools import product

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.mcp.server import Service
from neotoma_core.mcp.wording import refusal

SECRET = "windmill"
DAY = "2026-03-02"
HIDDEN = ["company", "transaction", "message", "diary"]
ANA = {"entity_type": "contact", "name": "Ana Ruiz"}
PRIVATE = [
    {"entity_type": "company", "name": "Quixote Windmill", "external_id": "Quixote", "windmill_count": 3},
    {"entity_type": "company", "name": "Quixote Windmill Ltd"},
    {"entity_type": "message", "speaker": "user", "text": "Ana Ruiz built the Quixote windmill.", "sent_at": DAY},
    {"entity_type": "diary", "title": "Quixote windmill day", "date": DAY, "text": "With Ana Ruiz. " * 60 + SECRET},
    {"entity_type": "transaction", "date": DAY, "amount": -7, "description": "Windmill", "counterparty": "Ana Ruiz"},
    ANA | {"company": "Quixote Windmill", "source_message": "#3"},
]
ARGUMENTS = {
    "entity_id": ["Ana Ruiz", "Quixote"],
    "from_id": ["Ana Ruiz"],
    "to_id": ["Quixote"],
    "linked_to": ["Ana Ruiz"],
    "entity_type": ["contact", *HIDDEN, "diar"],
    "field": ["company", "windmil_count"],
    "relation": ["company"],
    "value": ["Quixote"],
    "query": ["Quixote", "Ana"],
    "question": ["Quixote?", "What do I know about Ana Ruiz?", "How much did I spend?", f"What happened on {DAY}?"],
    "strategy": ["themes", "ranked"],
    "records": [[{"entity_type": "company", "name": "Quixote Windmil"}], [ANA | {"company": "Quixote"}]],
    "suggestions": [[{"kind": "duplicate", "entities": ["Quixote", "Ana Ruiz"]}]],
    "by": ["company", "counterparty"],
    "at": ["2100-01-01"],
    "known_at": ["2100-01-01"],
    "now": [DAY],
    "clock": ["recorded"],
    "hops": [3],
    "mentions": [True],
}
"""What to try for each argument. A new tool that requires another fails the walk until that is added here."""


def calls(tool):
    """Yield a tool's required arguments in every combination, alone and with each optional one."""
    fields = tool.takes.model_fields
    required = [name for name, field in fields.items() if field.is_required()]
    optional = [{name: one} for name in fields.keys() - set(required) for one in ARGUMENTS.get(name, ())]
    for values, more in product(product(*(ARGUMENTS[name] for name in required)), [{}, *optional]):
        yield dict(zip(required, values, strict=True)) | more


def walk(path, actor):
    """Return all that each tool answers, or refuses with. Those that read come first."""
    service, answers = Service(path, read_only=False), {}
    reads = [tool for tool in service.tools.values() if tool.effect == "reads"]
    for tool in (*reads, *(tool for tool in service.tools.values() if tool not in reads and tool.name != "delete")):
        answers[tool.name] = [answer(service, actor, tool.name, arguments) for arguments in calls(tool)]
    answers["delete"] = [answer(service, actor, "delete", arguments) for arguments in calls(service.tools["delete"])]
    assert answers.keys() == service.tools.keys()
    service.close()
    return answers


def answer(service, actor, name, arguments):
    try:
        return service.call(actor, name, arguments)
    except NeotomaError as error:
        return refusal(error)


def showing(answers, words):
    return {name for name, replies in answers.items() if any(word in json.dumps(replies).lower() for word in words)}


@pytest.fixture(scope="module")
def private(tmp_path_factory, new_store):
    """A store with secrets, and the words and ids that would give them away."""
    folder = tmp_path_factory.mktemp("private")
    with Memory(shutil.copy(new_store, folder / "memory.db")) as memory:
        words = [SECRET, *(one.id for one in memory.store(PRIVATE).entities[:-1])]
        memory.link("Ana Ruiz", "audits", "Quixote")
        memory.schemas.apply(memory.schemas.plan_add("company", "sails", description="Of the windmill"))
        memory.filing_rules.add("contact", where=["name=Ana Ruiz"], set={"company": "Quixote"})
        memory.consolidate()
    return memory.path, words


def values_of_hidden(memory):
    return [(one.fields, one.preserved) for name in HIDDEN for one in memory.find(name).items]


def test_a_hidden_type_shows_through_no_tool(private, tmp_path):
    path, words = private
    # In the same process, so that whatever the first walk caches is there for the second.
    unbound = walk(shutil.copy(path, tmp_path / "unbound.db"), "cursor")
    with Memory(shutil.copy(path, tmp_path / "bound.db")) as memory:
        memory.agents.set("cursor", hidden_types=HIDDEN)
        before = values_of_hidden(memory)
        bound = walk(memory.path, "cursor")
        assert values_of_hidden(memory) == before
    assert showing(unbound, words) >= unbound.keys() - {"correct", "link"}  # These two answer about Ana alone.
    assert showing(bound, words) == set()
    for name in ("search", "find", "recall", "brief", "timeline", "related", "review"):
        replies = [reply for reply in bound[name] if "code" not in reply]
        assert replies
        assert all("may be incomplete" in reply["notes"][-1] for reply in replies)


@pytest.mark.parametrize("reader", ["cursor", "claude"])
def test_a_held_write_shows_through_no_tool(memory, reader):
    memory.store(ANA), memory.agents.set("cursor", access="review")
    service = Service(memory.path, read_only=False)
    receipt = service.call("cursor", "store", {"records": PRIVATE})
    service.call("cursor", "correct", {"entity_id": "Ana Ruiz", "field": "role", "value": "Windmill builder"})
    service.close()
    assert (receipt["held"], receipt["entities"]) == (True, [])
    waiting, rejected = sorted(memory.review.pending(kind="write").items, key=lambda card: card.write.said_at)
    memory.review.reject(rejected.id, "No windmill")
    words = [SECRET, waiting.id, rejected.id]
    assert SECRET in waiting.model_dump_json().lower()

    assert showing(walk(memory.path, reader), words) == set()
    with Memory(memory.path, reader) as agent:
        lists = (agent.changes(), agent.review.decisions(), agent.review.pending())
        assert not showing({"lists": [one.model_dump_json() for one in lists]}, words)
        assert "hold" not in {change.kind for change in lists[0].items}


def test_a_change_of_access_binds_a_running_server_at_its_next_call(memory):
    service, task = Service(memory.path, read_only=False), {"entity_type": "task", "title": "Lay tiles"}

    def call(tool, **arguments):
        return answer(service, "Cursor", tool, arguments)

    assert "held" not in call("store", records=[task])
    memory.agents.set("cursor", access="review")
    assert "review" in call("store", records=[task | {"status": "done"}])["summary"]
    assert call("find", entity_type="task")["items"][0]["fields"]["status"] == "open"
    memory.agents.set("cursor", access="read", hidden_types=["task"])
    assert call("find", entity_type="task")["code"] == "hidden_type"
    assert call("store", records=[ANA])["code"] == "read_only"
    service.close()
