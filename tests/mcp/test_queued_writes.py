"""Writes that outwait another are checked, kept, and made once and in order."""

import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, nullcontext
from datetime import UTC, datetime
from threading import Event

import anyio
import pytest

from neotoma_core import Busy, Memory, NeotomaError
from neotoma_core.api.chats import backlog
from neotoma_core.api.following import following
from neotoma_core.mcp.server import Service
from neotoma_core.store import queue_files
from neotoma_core.store.file import database
from neotoma_core.store.log import chain
from neotoma_core.store.queue import applying

TASK = {"entity_type": "task", "title": "Lay tiles"}
FIELD = {"kind": "field", "entity_type": "contact", "field": "shoe_size"}


@pytest.fixture
def service(memory, put, monkeypatch):
    put("contact", name="Ana Ruiz", shoe_size=38), put("contact", name="Bo Lind", shoe_size=44)
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
    with closing(Service(memory.path, read_only=False)) as opened:
        yield opened


@pytest.fixture
def call(service):
    return lambda tool, actor="bot", **arguments: service.call(actor, tool, arguments)


@contextmanager
def locked(memory):
    with closing(sqlite3.connect(memory.path, isolation_level=None)) as other:
        other.execute("begin immediate")
        yield


@contextmanager
def overtaken(memory):
    """Let a block write as if it had held the lock since before anything was queued."""
    folder = queue_files.folder_of(memory.path)
    aside = folder.rename(folder.with_name("aside"))
    yield
    aside.rename(folder)
    Memory(memory.path).close()


def cards(memory):
    return memory.review.pending(kind="write").items


def test_every_writing_tool_is_queued_and_then_made_in_order_as_of_its_time(service, call, memory):
    writes = [
        ("store", {"records": [TASK]}),
        ("correct", {"entity_id": "Lay tiles", "field": "status", "value": "blocked"}),
        ("link", {"from_id": "Lay tiles", "relation": "assignee", "to_id": "Ana Ruiz"}),
        ("delete", {"entity_id": "Bo Lind"}),
        ("suggest", FIELD),
    ]
    assert {name for name, _ in writes} == {name for name, tool in service.tools.items() if tool.effect != "reads"}
    with locked(memory):
        replies = [call(name, **arguments) for name, arguments in writes]
        assert call("find", entity_type="task")["total"] == 0
        freed = datetime.now(UTC)
    assert all(reply["queued"] and "Queued" in reply["summary"] and "change_id" not in reply for reply in replies)
    Memory(memory.path).close()
    assert [one.kind for one in memory.changes(actor="bot").items][::-1] == [name for name, _ in writes]
    assert (memory.get("Lay tiles").fields["status"], memory.find("contact").total) == ("blocked", 1)
    assert all(one.observed_at < freed < one.recorded_at for one in memory.observations("Lay tiles").items)
    assert (backlog(memory.path), cards(memory), memory.verify().ok) == (0, [], True)


def test_what_would_be_refused_is_refused_and_not_queued(call, memory):
    memory.agents.set("reader", "read"), memory.agents.set("blind", hidden_types=["contact"])
    refused = [
        ("no_entity", "correct", "bot", {"entity_id": "Nobody", "field": "role", "value": "Tiler"}),
        ("refused", "store", "bot", {"records": [{"title": "No type"}]}),
        ("read_only", "store", "reader", {"records": [TASK]}),
        ("read_only", "suggest", "reader", FIELD),
        ("hidden_type", "store", "blind", {"records": [{"entity_type": "contact", "name": "Cy"}]}),
        ("no_entity", "delete", "blind", {"entity_id": "Ana Ruiz"}),
        ("hidden_type", "suggest", "blind", FIELD),
    ]
    with locked(memory):
        for code, tool, actor, arguments in refused:
            with pytest.raises(NeotomaError) as refusal:
                call(tool, actor, **arguments)
            assert refusal.value.code == code
        with Memory(memory.path, "bot") as program, pytest.raises(Busy):
            program.store(TASK)
    assert backlog(memory.path) == 0


def test_an_idempotency_key_holds_before_during_and_after_the_queue(call, memory):
    first = call("store", records=[TASK | {"title": "Earlier"}], idempotency_key="a")
    with locked(memory):
        assert call("store", records=[TASK | {"title": "Earlier"}], idempotency_key="a") == first
        assert [call("store", records=[TASK], idempotency_key="b")["queued"] for _ in range(2)] == [True, True]
        for key in "ab":
            with pytest.raises(NeotomaError, match="already used"):
                call("store", records=[TASK | {"title": "Other"}], idempotency_key=key)
        assert backlog(memory.path) == 1
    reply = call("store", records=[TASK], idempotency_key="b")
    assert (reply["entities"][0]["created"], "queued" in reply, memory.changes(actor="bot").total) == (True, False, 2)


def test_a_later_write_does_not_overtake_a_queued_one(call, memory):
    with locked(memory):
        call("store", records=[TASK | {"status": "open"}])
    memory.correct("Lay tiles", "status", "done")
    assert [one.actor for one in memory.changes(limit=2).items] == ["owner", "bot"]


@pytest.mark.parametrize("is_stopped", [False, True])
def test_the_long_writer_makes_what_was_queued_as_it_ends(call, memory, is_stopped):
    def meanwhile(done, total):
        if not backlog(memory.path):
            assert call("store", records=[TASK])["queued"]
        if is_stopped:
            raise NeotomaError("Stopped.")

    with pytest.raises(NeotomaError) if is_stopped else nullcontext():
        memory.import_file("people.csv", "contact", content=b"name\nCy\n", progress=meanwhile)
    assert (memory.find("task").total, memory.find("contact").total) == (1, 2 if is_stopped else 3)


def test_servers_make_what_is_queued_without_a_further_call(call, memory, connect):
    def wait_for(title):
        with locked(memory):
            call("store", records=[TASK | {"title": title}])
        deadline = time.monotonic() + 60
        while not memory.find("task", {"title": title}).total:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    with following(memory.path):  # As the pages and `serve` do.
        time.sleep(0.1)
        wait_for("By the pages")
    connect()
    wait_for("By another client's server")


def test_a_crash_between_the_commit_and_the_removal_repeats_nothing(call, memory):
    with locked(memory):
        call("store", records=[TASK | {"entity_id": "new"}]), call("suggest", **FIELD)
        call("correct", entity_id="Bo Lind", field="role", value="Tiler")
    folder = queue_files.folder_of(memory.path)
    kept = shutil.copytree(folder, folder.with_name("kept"))
    with overtaken(memory):
        memory.delete("Bo Lind")
    revision = memory.revision()
    shutil.copytree(kept, folder, dirs_exist_ok=True)
    Memory(memory.path).close()
    assert (memory.revision(), backlog(memory.path), len(cards(memory))) == (revision, 0, 1)


def test_a_full_disk_loses_no_queued_write_and_lets_none_overtake(call, memory, monkeypatch):
    def full(db, *_):
        db.execute("pragma max_page_count = 1")
        return make(db, *_)

    with locked(memory):
        call("store", records=[{"entity_type": "note", "title": "Long", "text": "tile " * 50_000}])
    with monkeypatch.context() as patched:
        make = applying.make
        patched.setattr(applying, "make", full)
        with pytest.raises(NeotomaError, match="disk is full"):
            memory.store(TASK)
    memory.store(TASK)
    assert ([one.actor for one in memory.changes(limit=2).items], cards(memory)) == (["owner", "bot"], [])


def test_a_write_that_then_fails_becomes_a_card_and_can_be_tried_again(call, memory):
    bo = memory.get("Bo Lind").id
    with locked(memory):
        call("correct", entity_id=bo, field="role", value="Tiler"), call("store", records=[TASK])
    with overtaken(memory):
        memory.delete(bo)
    [card] = cards(memory)
    assert (card.by, card.entity_type, memory.find("task").total) == ("bot", "contact", 1)
    assert "deleted" in card.reason and "Tiler" in card.write.given
    with pytest.raises(NeotomaError, match="no longer fits"):
        memory.review.approve(card.id)
    memory.restore(bo)
    memory.review.approve(card.id)
    [said] = memory.why(bo, "role").observations
    assert (said.actor, said.observed_at, memory.verify().ok) == ("bot", card.write.said_at, True)


def test_a_key_that_went_to_other_records_meanwhile_and_a_dropped_suggestion_become_cards(call, memory):
    with locked(memory):
        call("store", records=[TASK], idempotency_key="k")
        call("suggest", suggestions=[{"kind": "duplicate", "entities": ["Ana Ruiz", "Bo Lind"]}, FIELD])
    with overtaken(memory):
        call("store", records=[TASK | {"title": "Other"}], idempotency_key="k")
        memory.review.approve("shoe_size")
    assert sorted(card.write.action for card in cards(memory)) == ["propose_all", "store"]
    for card in cards(memory):
        memory.review.reject(card.id)


def test_a_reviewed_agents_queued_write_is_held_as_of_its_time(call, memory):
    memory.agents.set("bot", "review")
    with locked(memory):
        assert call("store", records=[TASK])["queued"]
        freed = datetime.now(UTC)
    Memory(memory.path).close()
    [card] = cards(memory)
    assert (card.write.said_at < freed, card.write.refusal, memory.find("task").total) == (True, None, 0)


@pytest.mark.parametrize("when", ["before", "during", "too late for it", "as a card"])
def test_erasing_leaves_nothing_of_a_queued_write(call, memory, when, monkeypatch):
    def queue():
        call("correct", entity_id="Ana Ruiz", field="role", value="Quixotic"), call("store", records=[TASK])

    def discard_after_queueing(*given):
        if not backlog(memory.path):
            queue()
        discard(*given)

    ana, discard = memory.get("Ana Ruiz").id, queue_files.discard
    if when == "during":
        monkeypatch.setattr(queue_files, "discard", discard_after_queueing)
    else:
        with locked(memory):
            queue()
    if when == "as a card":
        with overtaken(memory):
            memory.delete(ana)
    with overtaken(memory) if when == "too late for it" else nullcontext():
        memory.erase(ana)
    assert (memory.find("task").total, backlog(memory.path), memory.verify().ok) == (1, 0, True)
    # In another process, since closing a file of the store would drop this process's locks on it.
    found = subprocess.check_output(["cat", memory.path, f"{memory.path}-wal"]).lower()
    assert b"lay tiles" in found and b"quixotic" not in found and b"ana ruiz" not in found


def test_a_slow_write_holds_up_no_read_of_the_same_server(service, memory, monkeypatch):
    began, may_end, store = Event(), Event(), Memory.store

    def slow(self, *given, **more):
        with self._db.transaction(write=True):
            began.set()
            assert may_end.wait(60)
            return store(self, *given, **more)

    async def run():
        async with anyio.create_task_group() as group:
            group.start_soon(service.answer, "bot", "store", {"records": [TASK]})
            await anyio.to_thread.run_sync(began.wait)
            for tool, arguments in (("find", {"entity_type": "task"}), ("timeline", {}), ("brief", {})):
                assert "Lay tiles" not in str(await service.answer("bot", tool, arguments))
            may_end.set()

    monkeypatch.setattr(Memory, "store", slow)
    anyio.run(run)
    assert memory.find("task").total == 1


@pytest.mark.parametrize("work", ["check", "verify"])
def test_a_kill_would_leave_no_copy_of_the_store_in_the_temporary_folder(memory, call, tmp_path, monkeypatch, work):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    head, seen = chain.head, []
    monkeypatch.setattr(chain, "head", lambda db: seen.append(list(folder.iterdir())) or head(db))
    with locked(memory):
        call("store", records=[TASK]) if work == "check" else memory.verify()
    assert seen and not any(seen)
