import pytest

from neotoma_core import NeotomaError
from neotoma_core.review.inference import similar_names


@pytest.mark.parametrize(
    ("key", "values", "onto"),
    [
        ("dob", ["1990-01-02", "Mar 3, 1985"], "birthday"),
        ("Birthdy", ["1990-01-02"], "birthday"),
        ("emial", ["a@example.com"], "email"),
        ("work_email", ["a@example.com"], "email"),
        ("job", ["Pilot"], "role"),
    ],
)
def test_another_name_for_a_field_is_suggested_as_its_alias(memory, people, only, key, values, onto):
    people(key, values)
    assert (only().kind, only().onto) == ("alias", onto)
    memory.review.approve(only().id)
    assert memory.find("contact", f"{onto}!=").total == len(values)


@pytest.mark.parametrize(
    ("key", "values"), [("born", ["Paris", "Rome"]), ("former_company", ["Acme"]), ("address_2", ["Flat 1"])]
)
def test_like_name_with_another_meaning_is_a_field_of_its_own(people, only, key, values):
    people(key, values)
    assert only().kind == "field"


def test_key_that_stands_beside_a_field_is_no_alias_of_it(put, only):
    put("contact", name="Ana", role="Lead", occupation="Chemist")
    assert only().kind == "field"


def test_type_alias_joins_what_proves_the_same_and_every_id_still_leads_somewhere(memory, put, only):
    task, todo = put("task", title="Call Ana"), put("todo", title="call ana", due="2027-01-05")
    assert (only().kind, only().onto) == ("alias", "task")
    change = memory.review.approve("todo").change_id
    assert {one.id for one in memory.find("task").items} == {task} == {memory.get(todo).id}
    assert memory.get(todo).fields["due_date"] == "2027-01-05"
    assert memory.review.pending().total == 0
    memory.undo(change)
    assert memory.get(todo).type == "todo"


def test_new_type_comes_with_its_fields_and_identity(memory, put, only):
    for n in range(3):
        put("contract", title=f"Lease {n}", isbn=f"978-{n}", signed=f"2026-01-0{n + 1}")
    schema = only().type_definition
    assert only().kind == "type"
    assert (schema.name_field, schema.identity.keys, schema.fields["signed"].type) == ("title", ["isbn"], "date")
    memory.review.approve("contract")
    assert put("contract", isbn="978-1", title="Renamed") == memory.get("Renamed").id
    assert memory.find("contract").total == 3


def test_each_new_choice_is_its_own_suggestion_and_they_can_be_approved_together(memory, put):
    for title, status in (("A", "Needs Parts"), ("B", "needs-parts"), ("C", "someday")):
        put("task", title=title, status=status)
    cards = memory.review.pending(kind="retype").items
    assert [(card.value, card.impact) for card in cards] == [("needs_parts", 2), ("someday", 1)]
    memory.review.approve([card.id for card in cards])
    assert [task.fields["status"] for task in memory.find("task").items] == ["needs_parts", "needs_parts", "someday"]


@pytest.mark.parametrize(
    ("later", "field_type", "is_list"),
    [([1.5, 2.5], "decimal", False), ([[1, 2], [3]], "integer", True), (["S", "M", "L"], "text", False)],
)
def test_values_that_keep_failing_suggest_a_wider_type(memory, people, only, later, field_type, is_list):
    people("size", [1, 2, 3])
    memory.review.approve("size")
    people("size", later[:1])
    assert memory.review.pending().total == 0
    people("size", later[1:])
    assert (only().kind, only().field_type, only().definition.list) == ("retype", field_type, is_list)
    memory.review.approve("size")
    assert not any(one.preserved for one in memory.find("contact").items)


@pytest.mark.parametrize(
    ("entity_type", "one", "other", "is_duplicate"),
    [
        ("contact", "Jon Smith", "John Smith", True),
        ("contact", "Ruiz, Ana", "Ana Ruiz", True),
        ("contact", "José García", "Jose Garcia", True),
        ("contact", "A. Ruiz", "Ana Ruiz", True),
        ("contact", "Ana María Ruiz", "Dr Ana Ruiz", True),
        ("contact", "Katherine Obi", "Catherine Obi", True),
        ("company", "Acme GmbH", "ACME", True),
        ("contact", "Mark Smith", "Mary Smith", False),
        ("contact", "Ana Ruiz", "Ana Diaz", False),
        ("contact", "Person A", "Person B", False),
        ("project", "Budget 2026", "Budget 2027", False),
    ],
)
def test_like_names_are_suggested_as_duplicates(memory, put, entity_type, one, other, is_duplicate):
    put(entity_type, name=one), put(entity_type, name=other)
    assert memory.review.pending(kind="duplicate").total == is_duplicate


def test_names_are_not_compared_in_all_pairs(monkeypatch):
    compared = []
    monkeypatch.setattr(similar_names.fuzz, "ratio", lambda *pair, score_cutoff: compared.append(pair))
    names = tuple(f"{a}{b}{c}x" for a in "abcdefghij" for b in "abcdefghij" for c in "abcdefghij")
    similar_names.lookalikes(names, True)
    assert len(names) <= len(compared) <= 8 * len(names)


def test_owner_chooses_which_duplicate_is_kept(memory, put, only):
    put("contact", name="Jon Smith", role="Pilot")
    john = put("contact", name="John Smith")
    assert memory.review.preview(only().id, onto=john).rows[0].after.fields["role"] == "Pilot"
    memory.review.approve(only().id, onto=john)
    assert [one.id for one in memory.find("contact").items] == [john]


def test_text_that_names_an_entity_by_now_is_offered_as_a_link(memory, put, only):
    payment, ida = put("transaction", amount=-1, counterparty="Ida"), put("contact", name="Ida")
    assert memory.review.preview(only().id).rows[0].after.fields["counterparty"] == ida
    memory.review.approve(only().id)
    assert memory.get(payment).fields["counterparty"] == ida
    assert memory.review.pending().total == 0


def test_confidence_shows_its_parts_and_grows_with_the_evidence(memory, people, only):
    people("size", [1, 2])
    few = only().confidence
    people("size", range(20))
    many = only().confidence
    assert (few.entities, few.sources, few.share, many.entities, many.sources) == (2, 1, 1.0, 22, 2)
    assert few.score < many.score < 1


def test_overtaken_suggestion_leaves_the_queue_and_cannot_be_approved(memory, people, only):
    change = people("size", [1]).change_id
    card = only()
    memory.undo(change)
    assert memory.review.pending().total == 0
    with pytest.raises(NeotomaError, match="overtaken"):
        memory.review.approve(card.id)
