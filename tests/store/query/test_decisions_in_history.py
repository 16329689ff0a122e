"""Merges, settled conflicts and advice, in an entity's chain and on its timeline."""

import pytest


def story(memory, entity):
    return [
        (item.observation.kind, item.created, item.merged_name, {one.field: one.after for one in item.changes})
        for item in memory.timeline(entity, kind="changed").items
    ]


@pytest.fixture
def merged(memory, put):
    ana, anna = put("contact", name="Ana Silva", role="Cook"), put("contact", name="Ana Silvia", notes="Tall")
    return ana, anna


def test_merge_is_one_item_and_renames_nobody(memory, put, merged):
    ana, anna = merged
    merge = memory.merge(ana, anna)
    put("contact", entity_id=ana, role="Chef")
    assert story(memory, ana) == [
        ("observation", True, None, {"name": "Ana Silva", "role": "Cook"}),
        ("observation", True, "Ana Silvia", {"name": "Ana Silvia", "notes": "Tall"}),
        ("merge", False, None, {"notes": "Tall"}),
        ("observation", False, None, {"role": "Chef"}),
    ]
    assert [step.value for step in memory.history(ana, "name").items] == ["Ana Silva"]
    why = memory.why(ana, "name")
    assert [one.kind for one in why.observations] == ["merge", "observation", "observation"]
    assert "orrect" not in why.model_dump_json()
    assert [one.change_id for one in memory.why(ana, "notes").decisions] == [merge.change_id]
    assert memory.why(ana, "role").decisions == []
    assert memory.verify().ok
    memory.undo(merge.change_id)
    assert [kind for kind, *_ in story(memory, ana)] == ["observation", "observation"]


def test_approved_duplicate_says_who_merged_when_and_why(memory, agent, merged):
    card = agent.review.propose("duplicate", entities=list(merged)).suggestion
    receipt = memory.review.approve(card.id, "Same phone", onto=merged[0])
    [decided] = memory.why(merged[0], "name").decisions
    assert (decided.kind, decided.actor, decided.reason, decided.agent) == ("merge", "owner", "Same phone", "assistant")
    assert decided.title == 'Merged "Ana Silvia" into "Ana Silva"'
    assert decided.recorded_at == memory.change(receipt.change_id).recorded_at
    assert memory.timeline(merged[0]).items[-1].observation.decision == decided


@pytest.mark.parametrize(("verdict", "role"), [("approve", "Pilot"), ("reject", "Judge")])
def test_settled_conflict_shows_with_its_reason_until_it_is_undone(memory, agent, put, verdict, role):
    ana = put("contact", name="Ana", role="Cook")
    memory.correct(ana, "role", "Judge")
    agent.store({"entity_id": ana, "role": "Pilot"})
    [card] = memory.review.pending().items
    receipt = getattr(memory.review, verdict)(card.id, "She told me")
    why = memory.why(ana, "role")
    assert (why.value, [(one.kind, one.reason) for one in why.decisions]) == (role, [("conflict", "She told me")])
    assert memory.timeline(ana).items[-1].observation.decision == why.decisions[0]
    assert memory.why(ana, "name").decisions == []
    assert memory.verify().ok
    memory.undo(receipt.change_id)
    assert memory.why(ana, "role").decisions == []
    assert not any(item.observation.decision for item in memory.timeline(ana).items)


@pytest.mark.parametrize(("edits", "taken"), [({"name": "shoe_size", "field_type": "text"}, True), ({}, False)])
def test_promotion_says_whether_it_took_the_advice(memory, agent, put, edits, taken):
    ana = put("contact", name="Ana", shoe=38, hat=7)
    agent.review.propose("field", entity_type="contact", field="shoe", name="shoe_size", field_type="text")
    memory.review.approve("shoe", "For presents", **edits)
    memory.review.approve("hat")
    [decided] = memory.why(ana, "shoe").decisions
    assert (decided.reason, decided.agent, decided.advice_taken) == ("For presents", "assistant", taken)
