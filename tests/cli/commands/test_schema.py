import json
import tomllib

import pytest


@pytest.fixture
def shoes(put):
    return put("contact", name="Ana", shoe_size="38")


def test_every_shown_schema_applies_unchanged_on_a_narrow_screen(cli, memory, file, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    for summary in memory.schemas.list().items:
        path = file("type.toml", cli("schema", "show", summary.name).out)
        assert "Nothing changed" in cli("schema", "apply", path).out


def test_an_edited_schema_becomes_the_next_version(cli, memory, file, shoes):
    text = cli("schema", "show", "contact").out + '\n[fields.shoe_size]\ntype = "integer"\n'
    cli("schema", "apply", file("contact.toml", text), "--reason", "For presents")
    assert memory.get(shoes).fields["shoe_size"] == 38
    assert memory.schemas.show("contact").reason == "For presents"
    assert cli("schema", "list").row("A person").split()[:3] == ["contact", "1", "2"]


def test_a_bad_schema_file_is_refused(refused, file):
    assert "not valid TOML" in refused("schema", "apply", file("bad.toml", "name = "))


def test_a_schema_survives_a_console_that_is_not_utf8(spawn, memory):
    memory.schemas.apply({"name": "plant", "description": "蕨 🌿 \x1b\x9b", "fields": {"höhe": {"type": "text"}}})
    out, _ = spawn("schema", "show", "plant", PYTHONIOENCODING="ascii").communicate()
    assert tomllib.loads(out.decode("ascii")) == memory.schemas.show("plant").definition.as_data()


CHANGES = [
    ("add contact shoe_size --type integer", "Added shoe_size (integer)"),
    ("rename contact role job", "Renamed role to job"),
    ("retype contact role --list", "Changed role from text to list of text"),
    ("retire contact role", "Retired role"),
    ("create recipe --name-field title", "Created the type recipe with title (text)"),
    ("rollback task 1", "Retired effort"),
]


@pytest.mark.parametrize(("line", "diff"), CHANGES)
def test_a_schema_change_is_previewed_by_a_dry_run_and_logged_with_its_reason(cli, refused, memory, shoes, line, diff):
    memory.schemas.apply(memory.schemas.plan_add("task", "effort"))
    words, before = ["schema", *line.split()], memory.changes().total
    assert diff in cli(*words, "--dry-run").out
    assert diff in cli(*words, "--dry-run", "--json").json["diff"]
    assert memory.changes().total == before
    assert "owner" in refused(*words, "--actor", "assistant")
    done = cli(*words, "--reason", "Tidier").out
    assert diff in done
    assert "Nothing has changed" not in done
    assert (
        f"by owner in {memory.changes().items[0].id}\n  Why: Tidier\n  - {diff}"
        in cli("schema", "versions", words[2]).out
    )


def test_a_schema_change_answers_with_its_receipt_as_json(cli, memory):
    assert cli("schema", "add", "task", "effort", "--json").json["change_id"] == memory.schemas.show("task").change_id


def test_retiring_a_ref_shows_the_name_that_it_held_and_the_text_that_stays(cli, put):
    ana = put("contact", name="Ana", company="Acme")
    rows = [line.split() for line in cli("schema", "retire", "contact", "company").out.splitlines()]
    assert [ana, "Ana", "company", "Acme", "Acme", "(preserved)"] in rows


def test_a_dry_run_of_a_file_changes_nothing(cli, memory, file, shoes):
    text = cli("schema", "export", "contact").out + '\n[fields.shoe_size]\ntype = "date"\n'
    assert "not a date" in cli("schema", "apply", file("contact.toml", text), "--dry-run").row(shoes)
    assert memory.schemas.show("contact").version == 1


def test_an_undone_version_is_marked(cli, memory):
    memory.undo(cli("schema", "add", "task", "effort", "--json").json["change_id"])
    assert "(undone)" in cli("schema", "versions", "task").row("Version 2")


def test_a_schema_exports_as_json_schema(cli, memory):
    assert json.loads(cli("schema", "export", "task", "--format", "json-schema").out) == memory.schemas.json_schema(
        "task"
    )


@pytest.mark.parametrize("line", ["retype task title", "export task --format xml", "rollback task first"])
def test_an_incomplete_schema_command_is_a_usage_error(cli, line):
    assert cli("schema", *line.split()).status == 2


def test_preserved_values_are_summed_and_then_folded(cli, memory, put):
    put("project", name="Roof", cost=900)
    put("job", name="Roof")
    assert "900" in cli("totals", "project", "--sum", "cost", "--preserved").out
    assert "Roof" in cli("find", "project", "--where", "cost>5", "--preserved").out
    cli("schema", "fold", "project", "cost", "notes")
    cli("schema", "fold-type", "job", "project")
    assert memory.get("Roof").fields["notes"] == "900"
