from itertools import permutations

import pytest

from neotoma_core import Memory


def values(memory, entity, field):
    return [step.value for step in memory.history(entity, field).items]


@pytest.mark.parametrize("in_one_batch", [False, True])
@pytest.mark.parametrize(
    "statuses", [["open", "blocked", "open"], ["done", "open", "done"], ["open", "blocked", "open", "blocked"]]
)
def test_value_that_returns_is_current_again_and_each_step_is_kept(memory, statuses, in_one_batch):
    records = [{"entity_type": "task", "title": "Mend the gate", "status": status} for status in statuses]
    for batch in [records] if in_one_batch else [[record] for record in records]:
        task = memory.store(batch).entities[0].id
    assert memory.get(task).fields["status"] == statuses[-1]
    assert values(memory, task, "status") == statuses


@pytest.mark.parametrize(("field", "part"), [("address", "fields"), ("city", "preserved")])
def test_order_of_arrival_does_not_change_what_was_true_when(tmp_path, field, part):
    moves = [("2021-05-01", "Oslo"), ("2023-05-01", "Paris"), ("2025-05-01", "Rome")]
    digests = set()
    for number, order in enumerate(permutations(moves)):
        with Memory(tmp_path / f"{number}.db") as memory:
            for day, city in order:
                memory.store([{"entity_type": "contact", "name": "Ida", field: city, "observed_at": day}])
            seen = [getattr(memory.get("Ida", at=at), part)[field] for at in ("2022-01-01", "2024-01-01", None)]
            assert seen == values(memory, "Ida", field) == ["Oslo", "Paris", "Rome"]
            digests.add(memory.digest())
    assert len(digests) == 1


@pytest.mark.parametrize(
    "record",
    [
        {"entity_type": "contact", "name": "Ida", "email": "ida@example.com", "external_id": "crm:7", "shoe": 39},
        {
            "entity_type": "transaction",
            "amount": "-4.50",
            "date": "2025-03-01",
            "extra": {"a": 1, "b": {"c": 2, "d": 3}},
        },
        {"entity_type": "task", "title": "Pack", "due": "2025-03-01", "deadline": "2025-04-01"},
        {"entity_type": "task", "title": "Pack", "project": "Move", "assignee": "Ida"},
        {"entity_type": "contact", "name": "Ida", "email": "b@example.com", "emails": ["a@example.com"]},
        {"entity_type": "plant", "name": "Fern", "title": "The big one", "Pot": "clay", "pot": "tin"},
    ],
)
def test_order_of_keys_changes_neither_ids_nor_digest(memory, other, record):
    def backwards(value):
        return {key: backwards(value[key]) for key in reversed(value)} if isinstance(value, dict) else value

    assert memory.store([record]).entities[0].id == other.store([backwards(record)]).entities[0].id
    assert memory.digest() == other.digest()


@pytest.mark.parametrize("way", ["store", "correct"])
def test_owners_correction_stands_against_an_agent(memory, agent, put, suggested, way):
    ida = put("contact", name="Ida", role="Clerk")
    memory.correct(ida, "role", "Director")
    if way == "store":
        receipt = agent.store([{"entity_type": "contact", "name": "Ida", "role": "Intern"}])
    else:
        receipt = agent.correct(ida, "role", "Intern")
    assert receipt.entities[0].overruled == ["role"]
    assert memory.get(ida).fields["role"] == "Director"
    assert [(one.entity_type, one.field) for one in suggested("conflict")] == [("contact", "role")]
    said = [(one.value, one.actor) for one in memory.why(ida, "role").observations]
    assert said[0] == ("Director", "owner")
    assert ("Intern", "assistant") in said


def test_write_that_agrees_with_a_correction_is_no_conflict_and_sets_other_fields(memory, agent, put, write, suggested):
    ida = put("contact", name="Ida", role="Clerk")
    memory.correct(ida, "role", "Director")
    assert write("contact", by=agent, name="Ida", role="Director", address="1 Pier Road").overruled == []
    assert memory.get(ida).fields["address"] == "1 Pier Road"
    assert suggested("conflict") == []


def test_released_field_follows_later_writes(memory, agent, put, write):
    ida = put("contact", name="Ida", role="Clerk")
    memory.correct(ida, "role", "Director")
    memory.release(ida, "role")
    write("contact", by=agent, name="Ida", role="Chair")
    assert memory.get(ida).fields["role"] == "Chair"


def test_neither_an_edit_nor_an_agents_correction_pins(memory, agent, put, write):
    task = put("task", title="Pack", status="done")
    agent.correct(task, "status", "blocked")
    assert memory.get(task).fields["status"] == "blocked"
    assert write("task", by=agent, title="Pack", status="open").overruled == []
    assert memory.get(task).fields["status"] == "open"


@pytest.mark.parametrize("ending", ["", "\n"], ids=["same bytes", "saved again"])
def test_corrected_list_is_not_refilled_by_importing_the_file_again(memory, load, ending):
    text = '[{"title": "Pack", "tags": ["a", "b"]}]'
    load("tasks.json", "task", text)
    memory.correct("Pack", "tags", ["a"])
    load("tasks.json", "task", text + ending)
    assert memory.get("Pack").fields["tags"] == ["a"]


def test_same_bytes_imported_again_change_nothing_under_any_name(memory, put, load):
    text = "name,role\nIda,Clerk\n"
    load("people.csv", "contact", text)
    put("contact", name="Ida", role="Director")
    before = memory.digest()
    report = load("people (1).csv", "contact", text)
    assert (report.created, report.updated, memory.digest()) == (0, 0, before)


def test_entity_deleted_again_is_deleted_and_takes_no_correction(memory, put, refused):
    ida = put("contact", name="Ida", role="Clerk")
    memory.delete(ida)
    memory.restore(ida)
    assert memory.get(ida).fields == {"name": "Ida", "role": "Clerk"}
    memory.delete(ida)
    assert "deleted" in refused(memory.correct, ida, "role", "Director")
    assert "deleted" in refused(memory.get, ida)


def test_deleted_entity_is_in_no_list(memory, put):
    project = put("project", name="Move")
    memory.delete(put("task", title="Pack", project=project, due_date="2025-03-01", boxes=12))
    pages = memory.find("task"), memory.search("Pack"), memory.related(project), memory.timeline(kind="dated")
    assert [page.total for page in (*pages, memory.review.pending())] == [0] * 5


def test_write_to_a_deleted_entity_is_kept_hidden_and_its_receipt_says_so(memory, put, write):
    ida = put("contact", name="Ida", email="ida@example.com")
    memory.delete(ida)
    outcome = write("contact", email="ida@example.com", role="Clerk")
    assert (outcome.id, outcome.deleted, memory.find("contact").total) == (ida, True, 0)
    memory.restore(ida)
    assert memory.get(ida).fields["role"] == "Clerk"


@pytest.mark.parametrize(
    "bad",
    [
        {"title": "No type"},
        {"entity_type": " ", "title": "Blank type"},
        {"entity_type": 7, "title": "A number for a type"},
        {"entity_type": "task"},
        {"entity_type": "task", "title": "Lost", "entity_id": "ent_0000000000000000"},
        {"entity_type": "task", "title": "Lost", "source_message": "ent_0000000000000000"},
        {"entity_type": "task", "title": "Vague", "observed_at": "last week"},
        {"entity_type": "task", "title": "Early", "observed_at": "2999-01-01"},
        {"entity_type": "task", "title": "Endless", "cost": float("inf")},
        {"entity_type": "task", "title": "Half \ud83d"},
        {"entity_type": "task", "title": b"bytes"},
        {"entity_type": "task", 1: "A number for a key"},
        "a sentence",
        None,
    ],
    ids=ascii,
)
def test_one_bad_record_refuses_its_batch_by_number(memory, refused, bad):
    good = [{"entity_type": "task", "title": title, "project": "Move"} for title in ("Pack", "Ship", "Unpack")]
    assert "record 3" in refused(memory.store, [*good[:2], bad, good[2]]).lower()
    assert [outcome.created for outcome in memory.store(good).entities] == [True] * 3


def test_idempotency_key_repeats_its_first_receipt_and_refuses_other_content(memory, refused):
    payment = {"entity_type": "transaction", "description": "Bakery", "amount": "-3.20"}
    first = memory.store([payment], idempotency_key="k1")
    with Memory(memory.path) as reopened:
        assert reopened.store([dict(reversed(payment.items()))], idempotency_key="k1") == first
    assert "k1" in refused(memory.store, [payment | {"amount": "-3.30"}], idempotency_key="k1")
    assert memory.find("transaction").total == 1


def test_refused_write_does_not_use_up_its_idempotency_key(memory, refused):
    refused(memory.store, [{"title": "Pack"}], idempotency_key="k1")
    assert memory.store([{"entity_type": "task", "title": "Pack"}], idempotency_key="k1").entities[0].created


@pytest.mark.parametrize("entity_type", ["note", "decision", "agreement", "recipe"])
def test_second_text_under_one_title_is_reported_as_a_change_and_keeps_the_first(memory, write, entity_type):
    first = write(entity_type, title="Soup", text="Leeks")
    second = write(entity_type, title="Soup", text="Lentils")
    assert (second.id, second.created, second.changed) == (first.id, False, ["text"])
    assert values(memory, first.id, "text") == ["Leeks", "Lentils"]


def test_repeated_fact_is_one_step_of_history(memory):
    memory.store([{"entity_type": "preference", "name": "Tea", "value": "Green"}] * 100)
    assert [(step.value, step.repeats) for step in memory.history("Tea", "value").items] == [("Green", 99)]


def test_value_leads_to_its_row_of_the_file(memory, load):
    load("people.csv", "contact", "Full name,Job title\nIda,Clerk\nJoe,Baker\n")
    winner = memory.why("Joe", "role").observations[0]
    assert (winner.source.name, winner.source.line) == ("people.csv", 3)
    assert memory.excerpt(winner.id, context=0).lines == ["Joe,Baker"]


def test_value_leads_to_its_message(memory, agent, put, write):
    message = put("message", speaker="Ida", text="I was made director")
    write("contact", by=agent, name="Ida", role="Director", source_message=message)
    winner = memory.why("Ida", "role").observations[0]
    assert (winner.actor, winner.source_message) == ("assistant", message)


def test_each_element_of_a_list_leads_to_its_own_source(memory, load):
    load("old.csv", "contact", "name,email,phone\nIda,ida@example.com,+44 7700 900001\n")
    load("new.csv", "contact", "name,email,phone\nIda,ida@example.com,+44 7700 900002\n")
    assert [one.observation.source.name for one in memory.why("Ida", "phone").elements] == ["old.csv", "new.csv"]


def test_receipt_says_when_a_later_observation_hides_the_write(memory, put):
    put("task", title="Rent", status="blocked")
    [outcome] = memory.store({"entity_type": "task", "title": "Rent", "status": "done", "observed_at": "2020"}).entities
    assert (outcome.changed, outcome.superseded, outcome.overruled) == ([], ["status"], [])


def test_repeated_key_says_when_its_change_was_undone(memory):
    record = {"entity_type": "task", "title": "Rent"}
    memory.undo(memory.store(record, "k").change_id)
    assert "since been undone" in memory.store(record, "k").summary
