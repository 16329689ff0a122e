"""Hooks as a client runs them: the installed command line, through a shell."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from neotoma_core import Memory
from neotoma_core.api.chats import backlog
from neotoma_core.hooks import failures

NEOTOMA = [sys.executable, "-m", "neotoma_core"]
PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": "/app", "prompt": "Hello there"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def answer(command, payload):
    """Run a hook, with its input left open."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, shell=isinstance(command, str), **pipes) as hook:
        if payload:
            hook.stdin.write(json.dumps(payload).encode())
            hook.stdin.flush()
        assert hook.wait(60) == 0
        return json.loads(hook.stdout.read())


def test_a_chat_draws_on_the_memory_and_is_kept_although_the_store_is_locked(home, new_store):
    (home / "Ana's files").mkdir()
    with Memory(shutil.copy(new_store, home / "Ana's files" / "my memory.db")) as memory:
        memory.store({"entity_type": "contact", "name": "Ana Ruiz", "email": "ana@example.org"})
        memory.store({"entity_type": "task", "title": "Order tiles", "status": "open"})
        memory.settings.update(excluded_folders=["/private"])
        subprocess.run([*NEOTOMA, "connect", "claude-code", "--hooks", "--write", "--db", memory.path], check=True)
        installed = json.loads((home / ".claude/settings.json").read_text())["hooks"]

        def fire(event, **given):
            reply = answer(installed[event][0]["hooks"][0]["command"], PROMPT | {"hook_event_name": event} | given)
            assert not reply or reply["hookSpecificOutput"]["hookEventName"] == event
            return reply and reply["hookSpecificOutput"]["additionalContext"]

        assert "Order tiles" in fire("SessionStart", source="startup")
        assert fire("UserPromptSubmit", prompt="What is Ana Ruiz's email?", cwd="/private/diary") == {}
        with closing(sqlite3.connect(memory.path, isolation_level=None)) as other:
            other.execute("begin immediate")
            assert "ana@example.org" in fire("UserPromptSubmit", prompt="What is Ana Ruiz's email?")
        assert fire("Stop", last_assistant_message="Log in with password=hunter22") == {}
        said = [(one.fields["speaker"], one.fields["text"]) for one in memory.find("message", sort="sent_at").items]
        assert said == [("user", "What is Ana Ruiz's email?"), ("assistant", "Log in with password=[secret]")]
        assert (memory.changes().items[0].actor, failures.recent(memory.path)) == ("claude-code", [])


@pytest.mark.parametrize(
    ("arguments", "reply"), [(["hook"], {}), (["--actor", "x", "hook", "cursor", "--wrong"], {"continue": True})]
)
def test_wrong_arguments_block_nothing_and_are_noted(arguments, reply, tmp_path):
    assert answer([*NEOTOMA, *arguments], None) == reply
    assert len(failures.recent(tmp_path / "memory.db")) == 1


def test_a_store_that_cannot_be_opened_blocks_nothing_and_loses_no_turn(new_store, tmp_path):
    with closing(sqlite3.connect(path := shutil.copy(new_store, tmp_path / "memory.db"))) as db:
        db.execute("pragma user_version = 99")
    assert answer([*NEOTOMA, "hook", "codex"], PROMPT) == {}
    assert ([one.error.code for one in failures.recent(path)], backlog(path)) == (["newer_store"], 1)
