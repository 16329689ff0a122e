import json
import re
import shlex
import sqlite3
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from neotoma_core import Memory, NeotomaError, demo
from neotoma_core.cli.app import app
from neotoma_core.clients.catalog import CLIENTS
from neotoma_core.hooks import failures
from neotoma_core.recall.embeddings import embedder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path / "home"


def test_the_store_is_described(visit, memory, put):
    put("task", title="Pack")
    assert re.search(rf"{re.escape(str(memory.path))} [\d.]+ [kM]B · 1 entity · 1 change", visit("/settings").text)


def test_a_time_zone_is_saved_unless_the_environment_decides(visit, memory, monkeypatch):
    page = visit("/settings")
    assert "Set by the environment: NEOTOMA_TIMEZONE" in page.text
    assert page.widget("selectbox", "Time zone").disabled
    monkeypatch.delenv("NEOTOMA_TIMEZONE")
    assert memory.settings.get().timezone is None
    assert "Set by the environment" not in visit("/settings").set("selectbox", "Time zone", "Asia/Tokyo").text
    with Memory(memory.path) as opened:
        assert opened.timezone.key == "Asia/Tokyo"


def test_the_owner_is_chosen_among_namesakes_and_may_be_deleted(visit, memory, put):
    put("contact", name="Ada", entity_id="new")
    second = put("contact", name="Ada", entity_id="new")
    page = visit("/settings").set("selectbox", "Your contact", second)
    assert memory.settings.get().owner_id == second
    assert f"/entity?id={second}" in page.links
    memory.delete(second)
    assert "The contact that you chose is gone" in page.run().text


def test_a_setting_saved_elsewhere_shows_and_is_not_written_back(visit, memory):
    page = visit("/settings").set("number_input", "Fewest entities", 3)
    assert memory.settings.get().promote_min_entities == 3
    memory.settings.update(promote_min_entities=10)
    assert page.run().widget("number_input", "Fewest entities").value == 10
    assert memory.settings.get().promote_min_entities == 10


def test_verify_finds_damage_that_a_confirmed_rebuild_mends(visit, memory, put):
    put("task", title="Pack")
    with closing(sqlite3.connect(memory.path)) as db, db:
        db.execute("update entities set name = 'Wrong'")
    page = visit("/settings?view=checks").press("Verify the store")
    assert "Found 1 problem" in page.text
    assert "`" not in page.text
    page.press("Rebuild…").press("Cancel")
    assert not memory.verify().ok
    assert "1 came out differently" in page.press("Rebuild…").press("Rebuild now").text
    assert "All is well" in page.press("Verify the store").text
    assert memory.digest() in page.press("Show the digest").text


def test_the_command_for_agents_writes_under_the_agents_name(visit):
    page = visit("/settings?view=agents")
    command = re.search(r"neotoma (--db .*?plumber')", page.text)[1]
    assert CliRunner().invoke(app, shlex.split(command)).exit_code == 0
    assert "/sources?actor=NAME" in page.run().links


def test_each_client_is_shown_what_the_command_prints(visit):
    page = visit("/settings?view=agents").set("toggle", "Read only", True)
    for name in CLIENTS:
        printed = CliRunner().invoke(app, ["connect", name, "--read-only"]).stdout
        assert "--read-only" in printed
        assert " ".join(printed.split()) in page.set("selectbox", "Client", name.replace("claude-desktop", "")).text


def test_a_clients_file_is_written_only_once_confirmed(visit, memory, home):
    page = visit("/settings?view=agents&client=cursor").press("Add to Cursor…").press("Cancel")
    assert not home.exists()
    assert "Added to Cursor" in page.press("Add to Cursor…").press("Change the file").text
    file = home / ".cursor" / "mcp.json"
    assert str(memory.path) in json.loads(file.read_text())["mcpServers"]["neotoma"]["args"]
    file.write_text("{")
    assert "not valid JSON" in page.press("Add to Cursor…").press("Change the file").text
    assert file.read_text() == "{"


def test_the_demo_offers_no_write_to_a_clients_file(visit, monkeypatch):
    monkeypatch.setenv("NEOTOMA_DB", str(demo.demo_path()))
    page = visit("/settings?view=agents")
    assert "This points to the demo" in page.text
    assert not page.app.main.button


def test_the_promotion_rule_is_not_listed_as_an_agent(visit, memory, agent):
    memory.settings.update(auto_promote=True, promote_min_entities=1, promote_min_sources=1)
    agent.store([{"entity_type": "task", "title": f"Pack {n}", "suitcase": "red"} for n in range(5)])
    assert "promotion rule" in [one.name for one in memory.actors().items]
    assert [link for link in visit("/settings?view=agents").links if "actor=" in link] == ["/sources?actor=assistant"]


def test_switching_meaning_on_consolidates_and_it_can_be_switched_off(visit, memory, put):
    try:
        embedder.load(embedder.DEFAULT_MODEL, download=True)
    except NeotomaError as error:
        pytest.skip(str(error))
    dog = put("message", speaker="Ana", text="My dog is ill.")
    page = visit("/settings")
    assert "downloads the model once from Hugging Face" in page.text
    assert "Up to date: 1 message" in page.press("Switch on").text
    assert [one.id for one in memory.search("sick puppy").items] == [dog]
    assert "Off. Only words are matched." in page.press("Switch off").text
    assert memory.settings.get().embeddings is None


def test_a_model_that_cannot_be_loaded_is_not_kept(visit, memory, tmp_path):
    page = visit("/settings")
    page.widget("text_input", "Model name or folder").set_value(str(tmp_path))
    assert "holds no embedding model" in page.press("Switch on").text
    assert memory.settings.get().embeddings is None


def test_meaning_says_what_the_environment_decides_and_what_is_not_installed(visit, monkeypatch):
    monkeypatch.setenv("NEOTOMA_EMBEDDINGS", "./mine")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    page = visit("/settings")
    assert "On, with ./mine. Set by the environment: NEOTOMA_EMBEDDINGS" in page.text
    assert "pip install '.[embeddings]'" in page.text
    assert page.widget("button", "Consolidate").disabled
    assert "Switch off" not in [button.label for button in page.app.button]


def test_hooks_are_installed_after_a_question_and_removed_and_their_errors_show(visit, memory):
    failures.note(memory.path, "codex", NeotomaError("The <b>input</b> was odd."))
    page, file = visit("/settings?view=agents").press("Install for Codex…"), CLIENTS["codex"].hooks.file()
    assert "The <b>input</b> was odd." in page.text and not file.exists()
    assert "trust the hooks" in page.press("Install the hooks").text and "hook codex" in file.read_text()
    assert "Removed Codex's hooks" in page.press("Remove from Codex").text and "hook codex" not in file.read_text()
    assert "was odd" not in page.press("Clear the errors").text
    page.set("text_area", "Excluded folders, one a line", "/a b\n\n/c/").press("Save the folders")
    assert memory.settings.get().excluded_folders == ("/a b", "/c")
