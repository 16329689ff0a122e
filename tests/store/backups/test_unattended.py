"""Daily backups when nothing but agents use the store."""

import json
import subprocess
import sys
import time

import pytest

from neotoma_core.api import chats
from neotoma_core.api.backups.background import backing_up
from neotoma_core.store.backups import files

NEOTOMA = [sys.executable, "-m", "neotoma_core"]


def test_a_first_session_is_backed_up_as_it_ends(memory, put):
    with backing_up(memory.path):
        put("task", title="Paint")
    assert len(memory.automatic_backups()) == 1


def test_a_folder_that_is_gone_stops_no_server_and_is_reported_once(memory, put, tmp_path, caplog):
    memory.backups.set_folder(tmp_path / "drive"), (tmp_path / "drive").rmdir(), put("task", title="Paint")
    with backing_up(memory.path):
        put("task", title="Tile")
    assert (caplog.text.count("cannot be reached"), len(memory.automatic_backups())) == (1, 1)


def test_an_mcp_server_makes_the_days_backup(memory, put):
    put("task", title="Paint")
    subprocess.run([*NEOTOMA, "mcp"], input=b"", check=True, timeout=60)
    assert len(memory.automatic_backups()) == 1


def test_a_hook_leaves_the_backup_to_another_process_and_does_not_wait_for_it(memory, put, tmp_path, monkeypatch):
    put("task", title="Paint")
    monkeypatch.setenv("HOME", str(tmp_path)), monkeypatch.delenv("CODEX_HOME", raising=False)
    event = {"hook_event_name": "Stop", "session_id": "s1", "cwd": "/app", "last_assistant_message": "Done."}
    with files.in_turn(memory.path):
        hook = subprocess.run(
            [*NEOTOMA, "hook", "codex"], input=json.dumps(event).encode(), capture_output=True, timeout=25
        )
    assert (hook.stdout.strip(), hook.stderr) == (b"{}", b"")
    deadline = time.monotonic() + 60
    while not memory.automatic_backups() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(memory.automatic_backups()) == 1


@pytest.mark.parametrize("is_on", [True, False])
def test_hooks_start_one_backup_a_day_and_try_a_failed_one_again_in_an_hour(memory, put, next_day, is_on):
    def claims():
        store = chats.Chats(memory.path, ["codex"])
        found = [store.claim_backup(), store.claim_backup()]
        store.close()
        return found.count(True)

    memory.settings.update(daily_backups=is_on)
    assert claims() == 0
    put("task", title="Paint")
    assert (claims(), claims(), next_day(0.05), claims()) == (is_on, 0, None, is_on)
    memory.daily_backup()
    assert (claims(), next_day(), claims()) == (0, None, is_on)
