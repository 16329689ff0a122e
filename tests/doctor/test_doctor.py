import json
import shutil
import socket
import sqlite3
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.api import chats
from neotoma_core.cli import main
from neotoma_core.clients import connecting, hooking
from neotoma_core.clients.catalog import CLIENTS
from neotoma_core.doctor.checkup import check
from neotoma_core.hooks import failures
from neotoma_core.store.file import inspection
from tests.promises.test_stores import copy_of
from tests.store.backups.test_recovery import SPOILERS


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "NEOTOMA_LLM_URL", "NEOTOMA_LLM_MODEL", "NEOTOMA_EMBEDDINGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(inspection, "_WAIT_SECONDS", 0.05)


@pytest.fixture
def healthy(memory, put, tmp_path):
    put("task", title="Old"), memory.backups.set_folder(tmp_path / "drive")
    return memory


def troubles(store):
    """Return the problems and warnings by their codes, after making sure that looking changed nothing."""

    def files():
        # Reading a file would drop this process's locks on it.
        found = (file for file in store.parent.rglob("*") if file.is_file())
        return {file: file.name.endswith("-shm") or (file.stat().st_size, file.stat().st_mtime_ns) for file in found}

    before, checkup = files(), check(store)
    found = {one.code: one for one in checkup.findings if one.level in ("problem", "warning")}
    assert files() == before
    assert all(one.fix for one in found.values())
    assert checkup.ok == all(one.level != "problem" for one in found.values())
    return found


def test_a_sound_installation_has_no_trouble_and_contacts_nothing(healthy, monkeypatch):
    for name, client in CLIENTS.items():
        connecting.write(connecting.describe(name, healthy.path))
        if client.hooks:
            hooking.write(hooking.describe(name, healthy.path))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It connects."))
    healthy.close()
    chats.enqueue(healthy.path, "assistant", chats.Turn("chat", "user", "Hello"))
    assert troubles(healthy.path) == {}
    assert [one.code for one in check(healthy.path).findings].count("connected") == 10


@pytest.mark.parametrize("how", [*SPOILERS, "missing"])
def test_a_store_that_does_not_open_is_a_problem_with_the_backup_to_go_back_to(memory, healthy, how):
    [backup] = memory.automatic_backups()
    memory.close(), SPOILERS.get(how, Path.unlink)(memory.path)
    [problem] = [one for one in troubles(memory.path).values() if one.level == "problem"]
    assert ("Install the release" if how == "newer" else f"neotoma recover {backup}") in problem.fix


def test_the_backup_to_go_back_to_is_still_known_after_a_recovery(healthy):
    newest = healthy.backups.status().backups[0].path
    healthy.close()
    Memory.recover(newest, healthy.path)
    healthy.path.unlink()
    assert any(newest in one.fix for one in check(healthy.path).findings if one.code == "no_store")


def test_an_earlier_releases_store_is_not_upgraded(tmp_path):
    assert "needs_upgrade" in troubles(Path(copy_of(1, tmp_path)))


def test_the_wal_that_a_crash_left_is_read_and_stays(healthy, put, tmp_path):
    put("task", title="New")
    for suffix in ("", "-wal", "-shm"):
        shutil.copy(f"{healthy.path}{suffix}", tmp_path / f"crashed.db{suffix}")
    healthy.close()  # Or it would copy its own WAL into its file meanwhile.
    assert troubles(tmp_path / "crashed.db").keys() == {"no_backup"}


@pytest.mark.parametrize(("mode", "level"), [("normal", "warning"), ("exclusive", "problem")])
def test_a_locked_store_is_reported(healthy, mode, level):
    healthy.close()
    with closing(sqlite3.connect(healthy.path, isolation_level=None)) as other:
        other.executescript(f"pragma locking_mode = {mode}; begin immediate")
        assert troubles(healthy.path)["busy"].level == level


def test_backups_that_are_missing_out_of_reach_or_off_are_reported(memory, put, tmp_path):
    put("task", title="Paint")
    assert troubles(memory.path).keys() == {"no_backup_folder", "no_backup"}
    memory.backups.set_folder(tmp_path / "drive"), (tmp_path / "drive").rename(tmp_path / "unplugged")
    assert troubles(memory.path).keys() == {"backup_folder_missing"}
    memory.settings.update(daily_backups=False), memory.close()
    assert troubles(memory.path).keys() == {"backups_off"}


@pytest.mark.parametrize("name", CLIENTS)
def test_a_clients_broken_server_is_reported_with_a_fix_that_works(healthy, name, tmp_path):
    healthy.close()
    sound = connecting.describe(name, healthy.path, read_only=True)
    for broken, code in (
        (sound.model_copy(update={"command": str(tmp_path / "gone" / "python")}), "no_program"),
        (connecting.describe(name, tmp_path / "moved.db", read_only=True), "other_store"),
    ):
        connecting.write(broken)
        assert f"`neotoma connect {name} --read-only --write`" in troubles(healthy.path)[code].fix
        connecting.write(sound)
        assert troubles(healthy.path) == {}
    sound.file.write_text("{ = ")
    assert troubles(healthy.path).keys() == {"bad_configuration"}


def test_a_missing_hook_and_the_errors_of_hooks_are_reported(healthy):
    healthy.close()
    file = hooking.write(hooking.describe("claude-code", healthy.path)).file
    held = json.loads(file.read_text())
    del held["hooks"]["Stop"]
    file.write_text(json.dumps(held | {"disableAllHooks": True}))
    failures.note(healthy.path, "claude-code", NeotomaError("It was slow."))
    assert troubles(healthy.path).keys() == {"hooks_differ", "hooks_off", "hook_errors"}


def test_a_watch_that_is_gone_or_waits_is_reported(healthy, tmp_path):
    for name in ("gone.csv", "unclear.csv"):
        (tmp_path / name).write_text("Date,Description,Amount\n03/04/2026,Bread,-2.50\n")
        healthy.watches.add(tmp_path / name)
    healthy.refresh(wait=5), (tmp_path / "gone.csv").unlink(), healthy.close()
    assert troubles(healthy.path).keys() == {"watch_missing", "watch_waiting"}


def test_only_a_model_server_that_the_owner_agreed_to_is_asked(healthy, monkeypatch):
    asked = []

    class Models(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200), self.end_headers(), self.wfile.write(b'{"data": [{"id": "small"}]}')

    def with_model(**settings):
        with Memory(healthy.path) as memory:
            memory.settings.update(**settings)
        return list(troubles(healthy.path))

    healthy.close()
    with HTTPServer(("127.0.0.1", 0), Models) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        assert with_model(llm_url=f"http://127.0.0.1:{server.server_port}/v1") == ["model_settings"]
        assert (with_model(llm_model="large:cloud"), asked) == (["needs_consent"], [])
        assert (with_model(llm_model="large"), with_model(llm_model="small")) == (["model_not_listed"], [])
        server.shutdown()
    assert (with_model(embeddings="/no/such/model"), set(asked)) == (["model_server", "bad_model"], {"/v1/models"})


def test_the_command_exits_1_only_for_a_problem(memory, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    for store, status in ((memory.path, 0), (tmp_path / "no" / "such.db", 1)):
        with pytest.raises(SystemExit) as ending:
            main(["doctor", "--json", "--db", str(store)])
        assert (ending.value.code, json.loads(capsys.readouterr().out)["ok"]) == (status, not status)
    assert not (tmp_path / "no").exists()
