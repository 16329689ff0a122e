import json
import sqlite3
from contextlib import closing

import pytest


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        (["notes", '["a", 1]'], '["a", 1]'),
        (["notes", "null"], "null"),
        (["notes", "--", "--json"], "--json"),
        (["notes", "- milk"], "- milk"),
        (["notes", "--json-value", '"a\\nb"'], "a\nb"),
        (["tags", "x"], ["x"]),
        (["tags", "x", "y"], ["x", "y"]),
        (["labels", '["x", "y"]'], ["x", "y"]),
        (["tags", "[draft]"], ["[draft]"]),
        (["tags", "[]"], None),
        (["tags", "--clear"], None),
        (["notes", "--json-value", "null"], None),
    ],
)
def test_a_correction_reads_its_value_by_the_field(cli, memory, put, arguments, value):
    task = put("task", title="Call", notes="old", tags=["old"])
    assert cli("correct", task, *arguments).status == 0
    (field,) = memory.get(task).pinned
    assert memory.get(task).fields.get(field) == value


@pytest.mark.parametrize("arguments", [["amount", "-12.50"], ["--json", "amount", "-12.50", "--actor", "bank"]])
def test_a_negative_number_is_a_value(cli, memory, put, arguments):
    payment = put("transaction", amount="3")
    cli("correct", payment, *arguments)
    assert memory.get(payment).fields["amount"] == "-12.50"


@pytest.mark.parametrize("arguments", [[], [""], ["x", "--clear"], ["--claer"], ["x", "--db"]])
def test_a_slip_in_a_correction_is_a_usage_error(cli, memory, put, arguments):
    task = put("task", title="Call", notes="old")
    assert cli("correct", task, "notes", *arguments).status == 2
    assert memory.get(task).fields["notes"] == "old"


def test_a_value_that_does_not_fit_is_refused(refused, put):
    task = put("task", title="Call")
    assert "in quotes" in refused("correct", task, "notes", "two", "words")
    assert "not valid JSON" in refused("correct", task, "notes", "--json-value", "{")
    assert "not one JSON value" in refused("correct", task, "notes", "--json-value", "1 2")
    assert "not a date" in refused("correct", task, "due", "soon")


def test_a_correction_overrules_an_agent_until_it_is_released(cli, memory, put):
    ana = put("contact", name="Ana", role="Cook")
    cli("correct", "Ana", "role", "CTO")
    run = cli("store", "contact", "name=Ana", "role=CEO", "--actor", "assistant")
    assert "overruled role" in run.row(ana)
    assert "correction" in run.err
    assert cli("get", "Ana").row("CTO").endswith("pinned")
    assert "CTO; CEO" in cli("review").row("conflict")
    cli("release", "Ana", "role")
    assert memory.get(ana).pinned == []


def test_remove_takes_one_element_out(cli, memory, put):
    ana = put("contact", name="Ana", email=["a@example.com", "b@example.com"])
    cli("remove", "Ana", "email", "a@example.com")
    assert memory.get(ana).fields["email"] == ["b@example.com"]


def test_a_link_shows_its_direction_until_it_is_ended(cli, memory, put):
    ana, ben = put("contact", name="Ana"), put("contact", name="Ben")
    cli("link", "Ana", "manages", "Ben")
    assert cli("related", "Ana").row(ben).endswith("manages <- Ana")
    assert cli("related", "Ben").row(ana).endswith("manages -> Ben")
    cli("unlink", "Ana", "manages", "Ben")
    assert memory.related(ana).total == 0


def test_unresolved_text_is_linked_in_one_step(cli, memory, put):
    shop = put("company", name="Amazon")
    for amount in ("-1", "-2"):
        put("transaction", amount=amount, counterparty="AMZN*2K4")
    cli("link-text", "transaction", "counterparty", "AMZN*2K4", "Amazon")
    assert memory.find("transaction", linked_to=shop).total == 2


def test_a_merge_is_split_by_the_ids_that_observations_lists(cli, memory, put):
    ana, other = put("contact", name="Ana"), put("contact", name="A. Ruiz", role="Cook")
    cli("merge", "Ana", "A. Ruiz")
    assert memory.get(other).id == ana
    observation = cli("observations", ana).row("A. Ruiz").split()[0]
    new = cli("split", ana, observation, "--json").json["entities"][0]["id"]
    assert memory.get(new).fields == {"name": "A. Ruiz", "role": "Cook"}


def test_a_deleted_entity_is_hidden_until_it_is_restored(cli, refused, put):
    ana = put("contact", name="Ana")
    cli("delete", "Ana")
    assert f"neotoma restore {ana}" in refused("get", "Ana")
    assert "deleted" in cli("get", "Ana", "--include-deleted").row(ana)
    cli("restore", ana)
    assert not cli("get", "Ana", "--json").json["deleted"]


def test_an_agents_change_is_listed_and_undone(cli, memory, put):
    put("task", title="Mine")
    change = cli("--actor", "assistant", "store", "task", "title=Junk", "--json").json["change_id"]
    assert [one["id"] for one in cli("changes", "--by", "assistant", "--json").json["items"]] == [change]
    assert "--by" in cli("changes", "--actor", "assistant").err
    cli("undo", change)
    assert [task.name for task in memory.find("task").items] == ["Mine"]
    assert cli("changes", "--by", "assistant").row(change).endswith("undone")


def test_verify_fails_on_a_damaged_projection_until_a_rebuild(cli, memory, put):
    put("task", title="Call")
    with closing(sqlite3.connect(memory.path)) as connection, connection:
        connection.execute("delete from vals")
    run = cli("verify")
    assert run.status == 1
    assert "neotoma rebuild" in run.out
    run = cli("verify", "--json")
    assert (run.status, json.loads(run.out)["ok"]) == (1, False)
    cli("rebuild")
    assert cli("verify").status == 0


def test_deleted_lists_what_restore_can_bring_back(cli, memory, put):
    put("task", title="Kept"), memory.delete(gone := put("task", title="Gone"))
    assert gone in cli("deleted").row("Gone")
    assert cli("deleted", "--json").json["total"] == 1


def test_an_undo_names_the_change_that_it_took_back(cli, memory):
    change = memory.store({"entity_type": "contact", "name": "Ana"}).change_id
    assert f"(undoes {change})" in cli("undo", change).out
    assert f"(undoes {change})" in cli("changes").out


def test_why_and_the_timeline_tell_of_a_merge(cli, memory, put):
    ana, _ = put("contact", name="Ana Silva"), put("contact", name="Ana Silvia")
    memory.review.approve(memory.review.pending().items[0].id, "Same phone", onto=ana)
    for line in (f"why {ana} name", f"timeline {ana}"):
        assert 'Merged "Ana Silvia" into "Ana Silva" (by owner: Same phone)' in cli(*line.split()).out


def test_a_deletion_warns_of_what_is_still_linked_and_recall_marks_the_ref(cli, memory, put):
    put("task", title="Paint the gate", project="Garden")
    assert "not deleted with it: Paint the gate (task)." in cli("delete", "Garden").err
    assert "Garden (deleted)" in memory.recall("Paint the gate").text
    assert "Warning" not in cli("delete", "Paint the gate").err
