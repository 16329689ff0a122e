"""Turns through the queue, and beside the imports of their transcripts."""

import json
import os
import sqlite3
import stat
import uuid
from contextlib import closing, contextmanager

import pytest

from neotoma_core import Memory
from neotoma_core.api.chats import Chats, Turn, backlog, enqueue
from neotoma_core.store import queue_files

KEY = "ghp_" + "q7ZtXw3Lp9Rk2Vb8Nc5Hd1Jm6Fs4Gy0TaUeW"
CHAT = [
    ("user", "yes"),
    ("assistant", "Shall I push?"),
    ("user", "yes"),
    ("user", f"Use {KEY}"),
    ("assistant", "Done."),
]


def hear(memory, turns, client="claude-code", session="s1", **more):
    with closing(Chats(memory.path, [client])) as chats:
        for speaker, text in turns:
            chats.keep(Turn(f"{client}:{session}", speaker, text, **more))
            chats.catch_up()


def transcript(client, turns, sessions=("s1",) * 9):
    lines = {
        "claude-code": [],
        "codex": [{"type": "session_meta", "payload": {"id": "s1"}}],
        "gemini-cli": [{"sessionId": "s1", "projectHash": "p", "startTime": "2026-01-05T10:00:00Z"}],
    }[client]
    for number, (speaker, text) in enumerate(turns):
        name, at = str(uuid.UUID(int=number)), f"2026-01-05T10:0{number}:00Z"
        message = {"role": speaker, "content": [{"type": "text", "text": text}]}
        forms = {
            "claude-code": {"parentUuid": None, "sessionId": sessions[number], "uuid": name, "type": speaker},
            "codex": {"type": "response_item", "payload": {"type": "message", **message}},
            "gemini-cli": {"id": name, "type": speaker.replace("assistant", "gemini"), "content": text},
        }
        lines.append({"timestamp": at, **forms[client], **({"message": message} if client == "claude-code" else {})})
    return "\n".join(map(json.dumps, lines)).encode()


def take_in(memory, turns, client="claude-code", **more):
    return memory.import_file("s1.jsonl", content=transcript(client, turns, **more))


def said(memory):
    return [one.fields["text"] for one in memory.find("message", sort="sent_at").items]


@contextmanager
def locked(memory):
    with closing(sqlite3.connect(memory.path, isolation_level=None)) as other:
        other.execute("begin immediate")
        yield


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli"])
@pytest.mark.parametrize("steps", ["hook import", "import hook"])
def test_a_turn_is_stored_once_whichever_comes_first(memory, client, steps):
    for step in steps.split():
        (hear if step == "hook" else take_in)(memory, CHAT, client)
    assert said(memory) == ["yes", "Shall I push?", "yes", "Use [secret]", "Done."]
    hear(memory, [("user", "yes")], client)
    take_in(memory, [*CHAT, ("user", "yes"), ("user", "yes")], client)
    assert (said(memory).count("yes"), len(said(memory)), memory.find("conversation").total) == (4, 7, 1)
    assert memory.verify().ok


def test_a_resumed_transcript_and_an_answer_in_parts_repeat_nothing(memory):
    hear(memory, [("user", "Plan it")])
    hear(memory, [("user", "Go on"), ("assistant", "First this.\nThen that.")], session="s2")
    turns = [("user", "Plan it"), ("user", "Go on"), ("assistant", "Reading."), ("assistant", "First this.")]
    take_in(memory, [*turns, ("assistant", "Then that.")], sessions=["s1", *["s2"] * 4])
    assert said(memory) == ["Reading.", "Plan it", "Go on", "First this.\nThen that."]


def test_a_turn_that_was_erased_or_undone_does_not_come_back_with_its_transcript(memory):
    hear(memory, [("user", "Hello"), ("user", "Private"), ("user", "Regretted")])
    memory.undo(memory.changes().items[0].id)
    memory.erase(memory.find("message", {"text": "Private"}).items[0].id)
    take_in(memory, [("user", "Hello"), ("user", "Private"), ("user", "Regretted"), ("user", "New")])
    assert said(memory) == ["New", "Hello"]


def test_a_turn_that_is_delivered_twice_is_one(memory):
    hear(memory, [("user", "yes")] * 2, name="turn-1")
    hear(memory, [("assistant", "Done.")] * 2)
    assert said(memory) == ["yes", "Done."]


def test_chats_that_start_alike_stay_apart_and_keep_their_folders(memory):
    for name in ("a", "b"):
        hear(memory, [("user", "Fix it")], session=name, folder=f"/work/{name}")
    assert sorted(one.fields["folder"] for one in memory.find("conversation").items) == ["/work/a", "/work/b"]
    hear(memory, [("user", "Fix it")], "codex")
    assert (memory.find("conversation").total, memory.review.pending(kind="duplicate").total) == (3, 0)


def test_turns_wait_masked_and_private_while_the_store_is_locked_and_are_stored_once_in_order(memory):
    with locked(memory):
        hear(memory, CHAT)
        Memory(memory.path).close()
    files = {file: file.read_bytes() for file in queue_files.listed(memory.path)}
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert (len(files), said(memory)) == (5, []) and KEY.encode() not in b"".join(files.values())
    for _ in range(2):
        Memory(memory.path, "another agent").close()
        assert said(memory) == ["yes", "Shall I push?", "yes", "Use [secret]", "Done."]
        assert backlog(memory.path) == 0
        for file, content in files.items():  # As if the process had died between its commit and the file's removal.
            file.write_bytes(content)


def test_a_queued_file_that_cannot_be_read_becomes_a_card_and_stops_nothing(memory):
    enqueue(memory.path, "codex", Turn("codex:s1", "user", "Hello"))
    (queue_files.folder_of(memory.path) / "0.json").write_text("{")
    Memory(memory.path).close()
    assert (said(memory), backlog(memory.path)) == (["Hello"], 0)
    assert [one.write.given for one in memory.review.pending(kind="write").items] == ['["{"]']


def test_erasing_reaches_the_turns_that_come_while_it_holds_the_lock(memory, put, monkeypatch):
    def discard_after_turns(*given):
        for text in ("Write to Ana Ruiz", "Run the tests"):
            enqueue(memory.path, "codex", Turn("codex:s1", "user", text))
        discard(*given)

    ana, discard = put("contact", name="Ana Ruiz"), queue_files.discard
    monkeypatch.setattr(queue_files, "discard", discard_after_turns)
    memory.erase(ana)
    assert said(memory) == ["Run the tests"]


def test_access_and_excluded_folders_bind_a_turn_when_it_is_stored(memory):
    memory.agents.set("reader", "read")
    memory.agents.set("blind", hidden_types=["message"])
    memory.agents.set("reviewed", "review")
    memory.settings.update(excluded_folders=["/work/client"])
    for name in ("reader", "blind", "reviewed", "reviewed"):
        enqueue(memory.path, name, Turn(f"{name}:s1", "user", "yes"))
    enqueue(memory.path, "writer", Turn("writer:s1", "user", "Private", "/work/client/api"))
    Memory(memory.path).close()
    assert (said(memory), backlog(memory.path)) == ([], 0)
    cards = [one for one in memory.review.pending().items if one.kind == "write"]
    assert [one.quote for one in cards] == ["yes", "yes"]
    for card in cards:
        memory.review.approve(card.id)
    assert (said(memory), memory.find("conversation").total) == (["yes", "yes"], 1)


def test_only_strong_evidence_from_outside_the_chat_is_offered(memory, put):
    put("contact", name="Ana Ruiz", email="ana@example.org")
    hear(memory, [("user", "The staging database lives on the grey server"), ("user", "Run the linter again")])
    hear(memory, [("user", "thanks"), ("user", "Where does the staging database live?")], session="s2")

    def offered(prompt, session="new", names=("codex",)):
        with closing(Chats(memory.path, names)) as chats:
            return chats.evidence(Turn(f"claude-code:{session}", "user", prompt), 2000)

    assert "ana@example.org" in offered("What is Ana Ruiz's email?")
    assert "grey server" in offered("Where does the staging database live?")
    assert "grey server" not in offered("Which server has the staging database?", "s1")
    assert [offered(one) for one in ("thanks", "Run the linter again", "How do I center a div?")] == [""] * 3
    memory.agents.set("codex-mcp-client", hidden_types=["contact"])
    assert offered("What is Ana Ruiz's email?", names=("codex", "codex-mcp-client")) == ""


def test_a_watched_transcript_adds_only_what_no_hook_has_stored(memory, tmp_path):
    hear(memory, CHAT)
    (tmp_path / "chats").mkdir()
    (file := tmp_path / "chats/s1.jsonl").write_bytes(transcript("claude-code", [*CHAT, ("user", "Thanks")]))
    os.utime(file, (0, 0))
    memory.watches.add(file.parent)
    memory.refresh()
    assert sorted(said(memory)) == ["Done.", "Shall I push?", "Thanks", "Use [secret]", "yes", "yes"]
