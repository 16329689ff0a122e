"""Every read answers, and answers the same, while another connection holds the write lock."""

import inspect
import shutil
import sqlite3
from contextlib import closing, contextmanager
from datetime import date

import pytest

from neotoma_core import Busy, Memory, NeotomaError
from neotoma_core.api.chats import Chats, Turn, enqueue
from neotoma_core.cli import main
from neotoma_core.mcp.server import Service
from neotoma_core.paths import ROOT
from neotoma_core.store.file import database
from tests.ui.conftest import Visit

WRITES = {
    "": "close store import_file refresh correct release remove link unlink link_text link_mention dismiss_mention "
    "merge split delete restore undo consolidate delete_automatic_backups erase rebuild",
    "review": "approve reject approve_each reject_each reopen undo propose propose_all paste suggest auto_promote",
    "schemas": "apply",
    "agents": "set set_default keep",
    "filing_rules": "add edit remove",
    "watches": "add remove answer",
    "settings": "update models",
    "tokens": "add revoke",
    "originals": "",
}
"""By part of `Memory`, the methods that write or ask a server. Every other is tried."""
LONG = "Quincy Long"


@pytest.fixture
def store(tmp_path, demo_of):
    """The demo, with a late observation in a long history, and a write in the queue."""
    with Memory(shutil.copy(demo_of(date(2025, 6, 18)), tmp_path / "memory.db")) as memory:
        said = ({"role": f"R{n // 2}", "observed_at": f"2025-01-01T{n // 60:02}:{n % 60:02}"} for n in range(70))
        memory.store([{"entity_type": "contact", "name": LONG, **one} for one in said])
        memory.agents.set("blind", hidden_types=["transaction"])
        memory.store({"entity_id": LONG, "role": "Late", "observed_at": "2025-01-01T00:02:30"})
        return memory.path


@contextmanager
def locked(path, monkeypatch):
    """Hold the lock, and fail if anything waited for it, even if it then went on without."""
    waited, take = [], database.Database._lock_in_turn

    def noting(db):
        try:
            take(db)
        except sqlite3.OperationalError:
            waited.extend(inspect.stack(0) if db.value("pragma busy_timeout") else ())
            raise

    with closing(sqlite3.connect(path, isolation_level=None)) as other, monkeypatch.context() as patched:
        patched.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
        patched.setattr(database.Database, "_lock_in_turn", noting)
        other.execute("begin immediate")
        yield
    assert not [frame.function for frame in waited if "neotoma_core" in frame.filename]


def test_every_read_of_memory_answers(store, monkeypatch, tmp_path):
    enqueue(store, "codex", Turn("codex:s1", "user", "Hello"))
    with locked(store, monkeypatch), Memory(store) as memory:
        given = {
            **dict.fromkeys(("entity_id", "query", "question"), LONG),
            **dict.fromkeys(("actor", "name", "token"), "blind"),
            "entity_type": "contact",
            "field": "role",
            "onto": "notes",
            "version": 1,
            "where": ["role=Late"],
            "set": {"notes": "Filed"},
            "rule_id": memory.filing_rules.list().items[0].id,
            "theme_id": memory.themes().items[0].id,
            "source_id": memory.sources().items[0].id,
            "change_id": memory.changes().items[0].id,
            "suggestion_id": memory.review.pending(kind="duplicate").items[0].id,
            "observation_id": memory.observations(LONG).items[0].id,
            "schema": memory.schemas.plan_add("contact", "hat", field_type="text"),
        }
        refused = set()
        for part, writes in WRITES.items():
            for name, method in inspect.getmembers(getattr(memory, part, memory), inspect.ismethod):
                if name[0] != "_" and name not in writes.split():
                    needed = [
                        one.name
                        for one in inspect.signature(method).parameters.values()
                        if one.default is one.empty and one.kind is one.POSITIONAL_OR_KEYWORD
                    ]
                    try:
                        method(*((given | {"path": tmp_path / name})[one] for one in needed))
                    except Busy:
                        raise
                    except NeotomaError:
                        refused.add(name)
        assert refused <= {"plan_add", "plan_create", "plan_fold_type", "plan_rollback", "outgoing", "read", "save"}


@pytest.mark.parametrize("actor", ["owner", "blind"])
def test_a_timeline_is_in_order_although_a_late_observation_cannot_be_settled(store, monkeypatch, actor):
    def answers():
        return [
            memory.timeline(LONG, limit=None),
            memory.timeline(since="2025-01-01", until="2025-01-09", limit=None),
            memory.timeline(clock="recorded", newest_first=True),
            memory.activity(period="month"),
            memory.day("2025-01-01"),
            memory.brief(now="2025-01-02"),
            memory.recall(f"How did the role of {LONG} change?"),
            memory.find("contact", at="2025-01-01T00:02:45"),
        ]

    with Memory(store, actor) as memory:
        with locked(store, monkeypatch):
            meanwhile = answers()
        assert meanwhile[0].total == 37 and "Late" in str(meanwhile[0])
        assert meanwhile == answers()


def test_the_tools_the_hooks_the_command_and_the_pages_answer(store, monkeypatch, capsys):
    arguments = {"entity_id": LONG, "entity_type": "contact", "field": "role", "query": LONG, "question": LONG}
    enqueue(store, "codex", Turn("codex:s1", "user", "Hello"))
    with locked(store, monkeypatch), closing(Service(store, read_only=True)) as service:
        for name, tool in service.tools.items():
            needed = [one for one, field in tool.takes.model_fields.items() if field.is_required()]
            assert service.call("blind", name, {one: arguments[one] for one in needed})
        with closing(Chats(store, ["codex"])) as chats:
            assert chats.brief(4000) and chats.evidence(Turn("codex:s2", "user", f"Who is {LONG}?"), 2000)
        for command in (["get", LONG], ["timeline"], ["brief"], ["changes"]):
            with pytest.raises(SystemExit) as ending:
                main(command)
            assert (ending.value.code, capsys.readouterr().err) == (0, "")
        for page in sorted(ROOT.glob("pages/*.py")):
            assert "is busy" not in Visit(f"/{page.stem}" + f"?id={LONG}" * (page.stem == "entity")).text
