import json
import os
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neotoma_core import NeotomaError
from neotoma_core.clients import files, json_text
from neotoma_core.clients.catalog import CLIENTS
from neotoma_core.clients.connecting import describe, write

STORE = Path('/a "b"\\ü/memory.db').absolute()
SECTIONS = {"vscode": "servers", "codex": "mcp_servers"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def prepared(client, content):
    connection = describe(client, STORE)
    connection.file.parent.mkdir(parents=True, exist_ok=True)
    connection.file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return connection


def server(client):
    text = CLIENTS[client].file().read_text("utf-8-sig")
    held = tomllib.loads(text) if client == "codex" else json_text.parsed(text, client == "vscode")
    return held[SECTIONS.get(client, "mcpServers")]["neotoma"]


@pytest.mark.parametrize(
    ("client", "platform", "variable", "file"),
    [
        ("claude-desktop", "darwin", None, "Library/Application Support/Claude/claude_desktop_config.json"),
        ("claude-desktop", "win32", "APPDATA", "set/Claude/claude_desktop_config.json"),
        ("claude-desktop", "linux", None, ".config/Claude/claude_desktop_config.json"),
        ("claude-code", "linux", None, ".claude.json"),
        ("claude-code", "darwin", "CLAUDE_CONFIG_DIR", "set/.claude.json"),
        ("cursor", "win32", "APPDATA", ".cursor/mcp.json"),
        ("vscode", "darwin", "XDG_CONFIG_HOME", "Library/Application Support/Code/User/mcp.json"),
        ("vscode", "win32", None, "AppData/Roaming/Code/User/mcp.json"),
        ("vscode", "linux", "XDG_CONFIG_HOME", "set/Code/User/mcp.json"),
        ("codex", "linux", None, ".codex/config.toml"),
        ("codex", "win32", "CODEX_HOME", "set/config.toml"),
    ],
)
def test_each_file_is_where_its_client_looks(client, platform, variable, file, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        if variable:
            patch.setenv(variable, str(home / "set"))
        found = CLIENTS[client].file()
    assert found == home / file


def test_packaged_claude_desktop_gets_the_file_that_it_reads(home, monkeypatch):
    def found():
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            return CLIENTS["claude-desktop"].file()

    package = home / "AppData/Local/Packages/Claude_abc123"
    package.mkdir(parents=True)
    packaged = package / "LocalCache/Roaming/Claude/claude_desktop_config.json"
    assert found() == packaged
    for file in (home / "AppData/Roaming/Claude/claude_desktop_config.json", packaged):
        file.parent.mkdir(parents=True)
        file.write_text("{}")
        assert found() == file


@pytest.mark.parametrize("client", CLIENTS)
def test_a_new_file_is_the_configuration_as_shown(client):
    done = write(describe(client, STORE))
    assert (done.changed, done.backup, done.file.read_text("utf-8")) == (True, None, done.configuration)
    assert server(client)["args"][-1] == str(STORE)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("cursor", ""),
        ("claude-desktop", '\ufeff{\n\t"z": 1.50,\n\t"mcpServers": {\n\t\t"a": {"url": "http://a/*,}"}\n\t}\n}\n'),
        ("claude-code", '{"projects":{"/p":{"mcpServers":{}}},"cut":"\\ud83d","n":1e3}\n'),
        ("vscode", "// nothing yet\n// {"),
        ("vscode", '// {\n{\n  "servers": { /* } */\n    "a": {"args": [1,],}, // mine, "\n  },\n}\n'),
        ("vscode", '{\n  "servers": {\n    "a": {} // a, b \n  }\n}'),
        ("vscode", '{"servers": { // none\n}}'),
        ("codex", '\ufeff# top\nmodel = "x" # why\n[mcp_servers.a]\ncommand = "a"\n\n# next\n[tui]\nb = 1'),
        ("codex", 'mcp_servers = { a = { command = "a" } } # inline\n'),
        ("codex", 'mcp_servers.a.command = "a"\n'),
        ("codex", "[mcp_servers.neotoma]\n# mine\nenabled = true\n\n[tui]\n\n[mcp_servers.b]\nc = 1\n"),
    ],
)
def test_a_write_only_inserts_and_a_second_changes_nothing(client, text, newline):
    old = text.replace("\n", newline).encode()
    connection = prepared(client, old)
    assert write(connection).backup.read_bytes() == old
    new = connection.file.read_bytes()
    rest = iter(new)
    assert all(byte in rest for byte in old)
    assert new.count(b"\r") == (new.count(b"\n") if b"\r" in old else 0)
    assert (server(client)["args"], server(client)["env"]) == (connection.args, {"NEOTOMA_TIMEZONE": "UTC"})
    assert not write(connection).changed
    assert connection.file.read_bytes() == new
    assert len(list(connection.file.parent.iterdir())) == 2


@given(st.dictionaries(st.text('a"\\/*,}é'), st.text('a"\\/*,]{\n') | st.lists(st.integers())), st.none() | st.just(3))
def test_marks_inside_strings_are_not_taken_for_syntax(held, indent):
    text = json.dumps(held | {"servers": held}, indent=indent)
    assert json.loads(json_text.merged(text, {"servers": {"new": 1}}, "\n")) == held | {"servers": held | {"new": 1}}


@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("cursor", '{"mcpServers": {"neotoma": {"command": "old", "mine": 1, "env": {"A": "b"}}}}'),
        ("codex", '[mcp_servers.neotoma]\ncommand = "old"\nmine = 1\nenv = { A = "b" }\n'),
    ],
)
def test_connecting_again_keeps_the_owners_settings_and_every_backup(client, text):
    first = write(prepared(client, text))
    second = write(describe(client, STORE, read_only=True))
    assert first.backup.read_text() == text
    assert second.backup != first.backup
    now = server(client)
    assert (now["command"], now["args"][-1], now["mine"], now["env"]["A"]) == (sys.executable, "--read-only", 1, "b")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, and links need a privilege.")
def test_a_link_and_its_files_mode_stay_and_the_backup_is_private(home):
    real = home / "dotfile"
    real.write_text("{}")
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)
    done = write(describe("claude-code", STORE))
    assert done.file.is_symlink()
    assert "neotoma" in real.read_text("utf-8")
    assert (real.stat().st_mode & 0o777, done.backup.stat().st_mode & 0o777) == (0o640, 0o600)


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("claude-desktop", b'{"a": 1,}', "not valid JSON"),
        ("vscode", b"{} /* open", "not valid JSON"),
        ("vscode", b"{,}", "not valid JSON"),
        ("cursor", b"[]", "top level"),
        ("cursor", b'{"mcpServers": []}', '"mcpServers" should hold'),
        ("cursor", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", b"[a", "not valid TOML"),
        ("codex", b"[[mcp_servers]]", '"mcp_servers" should hold'),
        ("codex", b'[mcp_servers.neotoma]\nurl = "x"', "remote server"),
    ],
)
def test_a_file_that_cannot_take_the_server_is_refused_untouched(client, content, cause):
    connection = prepared(client, content)
    with pytest.raises(NeotomaError, match=cause):
        write(connection)
    assert [file.read_bytes() for file in connection.file.parent.iterdir()] == [content]


def test_what_the_client_saved_meanwhile_is_not_overwritten():
    file = prepared("cursor", "newer").file
    with pytest.raises(NeotomaError, match="Try again"):
        files.replace(file, b"older", b"ours")
    assert file.read_text() == "newer"
    assert not list(file.parent.glob("*.tmp"))
