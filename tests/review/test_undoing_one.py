"""One decision is taken back, and those that were made with it stay."""

import pytest

from neotoma_core import NeotomaError


@pytest.fixture
def promoted(memory):
    memory.store([{"entity_type": "contact", "name": n, "shoe": 38, "hat": 57, "dob": "1990-01-02"} for n in "AB"])
    before = memory.digest()
    return before, memory.review.approve(["shoe", "hat", "dob"]).change_id


@pytest.mark.parametrize("name", ["shoe", "hat", "dob"])
def test_a_field_or_an_alias_goes_alone_and_its_card_comes_back(memory, promoted, name):
    after = memory.digest()
    receipt = memory.review.undo(name)
    assert list(memory.get("A").preserved) == [card.field for card in memory.review.pending().items] == [name]
    assert memory.verify().ok

    memory.undo(receipt.change_id)
    assert memory.digest() == after
    memory.undo(promoted[1])
    assert memory.digest() == promoted[0]


def test_undoing_each_in_turn_restores_the_digest(memory, promoted):
    for name in ("hat", "dob", "shoe"):
        memory.review.undo(name)
    assert memory.digest() == promoted[0]


def test_a_field_that_was_changed_since_stays(memory, promoted):
    memory.schemas.apply(memory.schemas.plan_change("contact", "hat", field_type="text"))
    with pytest.raises(NeotomaError, match="later version of contact"):
        memory.review.undo("hat")
    memory.review.undo("shoe")
    assert memory.get("A").fields["hat"] == "57"


def test_an_agents_proposal_comes_back_too(memory, agent):
    ids = [agent.review.propose("field", entity_type="task", field=name).suggestion.id for name in ("room", "floor")]
    memory.review.approve(ids)
    memory.review.undo("room")
    assert [card.field for card in memory.review.pending().items] == ["room"]
    with pytest.raises(NeotomaError, match="Only the owner"):
        agent.review.undo("floor")


def test_a_merge_is_undone_alone_only_if_it_was_approved_alone(memory):
    memory.store([{"entity_type": "company", "entity_id": "new", "name": name} for name in ["Kiln", "Forge"] * 2])
    first, second = (card.id for card in memory.review.pending().items)
    both = memory.review.approve([first, second])
    with pytest.raises(NeotomaError, match=both.change_id):
        memory.review.undo(first)
    memory.undo(both.change_id), memory.review.approve(first), memory.review.approve(second)
    memory.review.undo(first)
    assert memory.find("company").total == 3
