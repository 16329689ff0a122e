import json
import shlex
from pathlib import Path

import pytest

from neotoma_core import NeotomaError
from neotoma_core.clients import hooking, json_text

STORE = Path("/Ana's files/memory.db").absolute()
OWN = """{
\t// Mine
\t"theme": "dark",
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"matcher": "startup", "hooks": [{"type": "command", "command": "echo hello"}]} // Greets
\t\t],
\t\t"sessionStart": [
\t\t\t{"command": "echo hello"},
\t\t]
\t},
\t"version": 1 /* Last */
}
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def prepared(client, text):
    hooks = hooking.describe(client, STORE)
    hooks.file.parent.mkdir()
    hooks.file.write_bytes(text.encode())
    return hooks


@pytest.mark.parametrize(
    ("client", "file", "events", "timeout"),
    [
        ("claude-code", ".claude/settings.json", ["SessionStart", "UserPromptSubmit", "Stop"], 15),
        ("codex", ".codex/hooks.json", ["SessionStart", "UserPromptSubmit", "Stop"], 15),
        ("gemini-cli", ".gemini/settings.json", ["SessionStart", "BeforeAgent", "AfterAgent"], 15_000),
        ("cursor", ".cursor/hooks.json", ["sessionStart", "beforeSubmitPrompt", "afterAgentResponse"], 15),
    ],
)
def test_hooks_are_written_as_each_client_reads_them(client, file, events, timeout, home):
    assert not hooking.remove(client).changed and not (home / file).exists()
    hooking.write(hooking.describe(client, STORE))
    held = json.loads((home / file).read_text())
    assert (list(held["hooks"]), held.get("version")) == (events, 1 if client == "cursor" else None)
    for [entry] in held["hooks"].values():
        [hook] = [entry] if client == "cursor" else entry["hooks"]
        assert (shlex.split(hook["command"])[4:8], hook["timeout"]) == (["hook", client, "--db", str(STORE)], timeout)


@pytest.mark.parametrize("client", ["gemini-cli", "cursor"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_twice_is_once_and_removing_leaves_the_file_as_it_was(client, newline):
    hooks = prepared(client, own := OWN.replace("\n", newline))
    hooking.write(hooking.describe(client, Path("/elsewhere.db")))
    assert hooking.state(hooks) == "other"
    assert hooking.write(hooks).changed and not hooking.write(hooks).changed
    assert (hooking.state(hooks), hooks.file.read_text().count("neotoma_core")) == ("installed", 3)
    assert hooking.remove(client).changed
    assert (hooking.state(hooks), hooks.file.read_bytes().decode()) == ("absent", own)


def test_a_hook_that_shares_a_group_with_ours_stays():
    mine = {"type": "command", "command": "notify"}
    group = {"hooks": [{"type": "command", "command": "neotoma hook codex"}, mine]}
    hooks = prepared("codex", json.dumps({"hooks": {"Stop": [group]}}))
    hooking.write(hooks)
    hooking.remove("codex")
    assert json_text.parsed(hooks.file.read_text(), False) == {"hooks": {"Stop": [{"hooks": [mine]}]}}


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": "x"}}'])
def test_a_file_of_another_shape_is_left_as_it_is(text):
    hooks = prepared("claude-code", text)
    with pytest.raises(NeotomaError, match="was left as it is"):
        hooking.write(hooks)
    assert hooks.file.read_text() == text
