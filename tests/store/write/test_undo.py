from datetime import UTC, datetime

import pytest

from neotoma_core import NeotomaError


def contact(memory, **fields):
    return memory.store([{"entity_type": "contact", **fields}])


def test_undo_brings_the_earlier_value_back_and_earlier_reads_still_show_what_was_undone(memory):
    ana = contact(memory, name="Ana", role="Engineer").entities[0].id
    change = contact(memory, name="Ana", role="CTO").change_id
    then = datetime.now(UTC)
    undo = memory.undo(change)
    assert memory.get(ana).fields["role"] == "Engineer"
    assert memory.get(ana, known_at=then).fields["role"] == "CTO"
    with pytest.raises(NeotomaError, match=f"already undone.*{undo.change_id}"):
        memory.undo(change)


def test_later_observation_keeps_its_entity_alive(memory):
    first = contact(memory, name="Ana", email="ana@example.com")
    contact(memory, email="ana@example.com", role="CTO")
    memory.undo(first.change_id)
    assert memory.get(first.entities[0].id).fields == {"email": ["ana@example.com"], "role": "CTO"}


def test_entity_keeps_its_name_for_as_long_as_a_later_record_refers_to_it(memory):
    empty = memory.digest()
    first = memory.store([{"entity_type": "company", "name": "Acme", "website": "example.com"}])
    second = contact(memory, name="Bo", company="acme")
    memory.undo(first.change_id)
    assert memory.get(memory.get("Bo").fields["company"]).fields == {"name": "Acme"}
    memory.undo(second.change_id)
    assert memory.digest() == empty


def test_undone_import_can_be_imported_again_and_brought_back_without_doubling(memory):
    content = b"date,amount,description\n2026-01-05,-3.50,Cafe\n2026-01-05,-3.50,Cafe\n"
    first = memory.import_file("bank.csv", "transaction", content=content)
    digest = memory.digest()
    undo = memory.undo(first.change_id)
    assert memory.find("transaction").total == 0
    assert memory.import_file("bank.csv", "transaction", content=content).created == 2
    assert memory.digest() == digest
    memory.undo(undo.change_id)
    assert memory.digest() == digest


def test_undone_event_does_not_come_back_into_a_namesake_on_another_day(memory, put):
    undo = memory.undo(memory.store([{"entity_type": "event", "title": "Call", "start": "2027-01-01"}]).change_id)
    put("event", title="Call", start="2027-02-01")
    memory.undo(undo.change_id)
    assert [event.fields["start"] for event in memory.find("event").items] == ["2027-01-01", "2027-02-01"]


def test_undo_that_a_merge_builds_on_names_the_merge(memory, put):
    first = contact(memory, name="Ana")
    merge = memory.merge(first.entities[0].id, put("contact", name="Anna"))
    with pytest.raises(NeotomaError, match=rf"because {merge.change_id} \(Merged"):
        memory.undo(first.change_id)
    memory.undo(merge.change_id)
    memory.undo(first.change_id)
    assert [entity.name for entity in memory.find("contact").items] == ["Anna"]


def test_undo_of_a_merge_that_a_later_merge_builds_on_is_blocked(memory, put):
    a, b, c = (put("contact", name=name) for name in "ABC")
    first, second = memory.merge(a, b), memory.merge(c, a)
    with pytest.raises(NeotomaError, match=second.change_id):
        memory.undo(first.change_id)


def test_undo_that_a_split_builds_on_names_the_split(memory):
    contact(memory, name="Ana")
    second = contact(memory, name="Ana", role="CTO")
    split = memory.split("Ana", [second.entities[0].observation_id])
    with pytest.raises(NeotomaError, match=split.change_id):
        memory.undo(second.change_id)


def test_each_promotion_is_undone_and_brought_back_by_itself(memory):
    contact(memory, name="Ana", a=1, b=2, c=3)
    first, second = memory.review.approve("a"), memory.review.approve("b")
    undo_first = memory.undo(first.change_id)
    assert memory.get("Ana").preserved == {"a": 1, "c": 3}
    assert {card.field for card in memory.review.pending().items} == {"a", "c"}
    memory.review.approve("c")
    undo_second = memory.undo(second.change_id)
    assert memory.get("Ana").preserved == {"a": 1, "b": 2}
    memory.undo(undo_first.change_id)
    assert memory.get("Ana").preserved == {"b": 2}
    memory.undo(undo_second.change_id)
    assert list(memory.schemas.show("contact").definition.fields)[-3:] == ["a", "b", "c"]
    assert memory.why("Ana", "a").admitted.change_id == first.change_id
    assert memory.verify().ok and not memory.rebuild().changed


def test_field_that_is_promoted_again_is_admitted_by_the_new_decision(memory):
    contact(memory, name="Ana", a=1, b=2)
    first, _ = memory.review.approve("a"), memory.review.approve("b")
    undo = memory.undo(first.change_id)
    again = memory.review.approve("a", field_type="text")
    assert memory.why("Ana", "a").admitted.change_id == again.change_id
    with pytest.raises(NeotomaError, match=f"because {again.change_id}"):
        memory.undo(undo.change_id)


def test_one_of_two_columns_mapped_onto_a_field_is_undone_alone(memory):
    contact(memory, name="Ana", remark="Tall"), contact(memory, name="Bo", aside="Kind")
    first, _ = memory.review.approve("remark", onto="notes"), memory.review.approve("aside", onto="notes")
    memory.undo(first.change_id)
    assert (memory.get("Ana").preserved, memory.get("Bo").fields["notes"]) == ({"remark": "Tall"}, "Kind")


@pytest.mark.parametrize("edits", [{"name": "z"}, {"field_type": "text"}, {"aliases": ["y"]}])
def test_promotion_stays_while_a_later_change_to_that_field_does(memory, edits):
    contact(memory, name="Ana", a=1, b=2)
    first, _ = memory.review.approve("a", field_type="integer"), memory.review.approve("b")
    later = memory.schemas.apply(memory.schemas.plan_change("contact", "a", **edits))
    with pytest.raises(NeotomaError, match=f"because {later.change_id}"):
        memory.undo(first.change_id)
    undo_later = memory.undo(later.change_id)
    memory.undo(first.change_id)
    assert memory.get("Ana").preserved == {"a": 1}
    with pytest.raises(NeotomaError, match=f"builds on {first.change_id}"):
        memory.undo(undo_later.change_id)


def test_type_goes_after_its_fields_and_the_refs_to_it(memory):
    schemas = memory.schemas
    made = schemas.apply(schemas.plan_create("plant"))
    a, b = (schemas.apply(schemas.plan_add("plant", name)) for name in "ab")
    ref = schemas.apply(schemas.plan_add("task", "plant", targets=["plant"]))
    for blocker in (a, b, ref):
        with pytest.raises(NeotomaError, match=f"because {blocker.change_id}"):
            memory.undo(made.change_id)
        memory.undo(blocker.change_id)
    undo = memory.undo(made.change_id)
    with pytest.raises(NeotomaError, match="plant"):
        schemas.show("plant")
    memory.undo(undo.change_id)
    assert list(schemas.show("plant").definition.fields) == ["name"]


def test_one_of_two_merges_into_an_entity_is_undone_alone(memory, put):
    ana = put("contact", name="Ana")
    anna, ann = put("contact", name="Anna", role="Cook"), put("contact", name="Ann", notes="Tall")
    first, _ = memory.merge(ana, anna), memory.merge(ana, ann)
    digest, undo = memory.digest(), memory.undo(first.change_id)
    assert memory.get(ana).fields == {"name": "Ana", "notes": "Tall"}
    assert memory.get(anna).fields == {"name": "Anna", "role": "Cook"}
    assert memory.verify().ok
    memory.undo(undo.change_id)
    assert memory.digest() == digest


def test_undo_after_a_split_does_not_bring_back_the_name_that_was_split_off(memory, put):
    [first] = contact(memory, name="Ana", email="home@example.com").entities
    put("task", title="Call", assignee="home@example.com")
    contact(memory, entity_id=first.id, name="Bo", observed_at="2020-01-01")
    memory.split(first.id, [first.observation_id])
    digest = memory.digest()
    memory.undo(contact(memory, entity_id=first.id, role="Cook").change_id)
    assert (memory.get(first.id).name, memory.digest()) == ("Bo", digest)


@pytest.mark.parametrize("change", ["chg_1", "chg_2", "chg_99", "yesterday", None])
def test_undo_of_no_undoable_change_is_refused(memory, change):
    with pytest.raises(NeotomaError):
        memory.undo(change)
    assert memory.changes().total == 0


def test_agent_undoes_only_its_own_changes(memory, agent):
    mine, theirs = contact(memory, name="Ana"), contact(agent, name="Bo")
    with pytest.raises(NeotomaError, match="Only the owner"):
        agent.undo(mine.change_id)
    agent.undo(theirs.change_id)
    assert [entity.name for entity in memory.find("contact").items] == ["Ana"]
