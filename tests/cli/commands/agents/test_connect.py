import json
import sys
import tomllib

import anyio
import pytest
from mcp import Client, StdioServerParameters


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path / "home"


def test_the_printed_command_serves_the_store_from_any_folder_in_a_bare_environment(cli, memory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = cli("connect", "claude-desktop", "--db", "memory.db", "--read-only").json["mcpServers"]["neotoma"]
    project = tmp_path / "project"
    project.mkdir()
    (project / "typer.py").write_text("raise SystemExit('A module of the open project was imported.')")
    # The SDK passes on only a few variables, such as these.
    monkeypatch.setenv("PATH", "")

    async def ask():
        async with Client(StdioServerParameters(**printed, cwd=project)) as client:
            return await client.list_tools(), await client.call_tool("schema", {})

    listed, schema = anyio.run(ask)
    assert {tool.name for tool in listed.tools} & {"search", "store"} == {"search"}
    assert str(memory.path) in schema.structured_content.values()


def test_printing_names_the_file_and_writes_nothing(cli, memory, home, monkeypatch):
    monkeypatch.delenv("NEOTOMA_TIMEZONE")
    run = cli("connect", "codex", "--actor", "coder")
    args = ["-P", "-m", "neotoma_core", "mcp", "--db", str(memory.path), "--actor", "coder"]
    assert tomllib.loads(run.out) == {"mcp_servers": {"neotoma": {"command": sys.executable, "args": args}}}
    assert str(home / "config.toml") in run.err
    assert not home.exists()


def test_a_write_reports_its_backup_and_a_second_that_nothing_changed(cli, home):
    home.mkdir()
    (home / ".claude.json").write_text("{}")
    done = cli("connect", "claude-code", "--write", "--json").json
    assert (done["changed"], done["backup"]) == (True, str(home / ".claude.json.neotoma-1.backup"))
    again = cli("connect", "claude-code", "--write")
    assert again.json == json.loads((home / ".claude.json").read_text())
    assert "already has this" in again.err


def test_a_folder_in_the_files_place_is_refused(refused, home):
    (home / "config.toml").mkdir(parents=True)
    assert "config.toml was left as it is" in refused("connect", "codex", "--write")


def test_an_unknown_client_is_told_the_known_ones(cli):
    run = cli("connect", "emacs")
    assert (run.status, "vscode" in run.err) == (2, True)
