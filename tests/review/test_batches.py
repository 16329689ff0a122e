import pytest

from neotoma_core import NeotomaError


@pytest.fixture
def cards(memory, put):
    """Give a merge, a new type, a ref field, a plain field and a payee."""
    put("contact", name="Alex Kim", email="a@example.com"), put("contact", name="Alex Kim", email="b@example.com")
    put("contact", name="Ida Roe"), put("contact", name="Bo Lind", coach="Ida Roe", shoe="44")
    put("gadget", name="Kettle")
    put("transaction", description="NORVIK 412"), put("transaction", description="NORVIK 7731")
    found = memory.review.pending().items
    assert sorted(card.kind for card in found) == ["duplicate", "field", "field", "filing", "type"]
    return found


def test_each_decision_of_a_batch_is_undone_alone_and_all_together(memory, cards):
    before, batch = memory.digest(), memory.review.approve_each(cards, "Fine")
    changes = [receipt.change_id for receipt in batch.receipts]
    assert {(one.batch, one.reason) for one in memory.review.decisions().items} == {(changes[0], "Fine")}
    for card in cards:
        undo = memory.review.undo(card.id)
        assert [one.subject for one in memory.review.pending().items] == [card.subject]
        memory.undo(undo.change_id)
    memory.undo(changes)
    assert (memory.digest(), memory.verify().problems) == (before, [])


def test_a_refused_card_and_one_decided_elsewhere_are_named_and_the_rest_go_on(memory, cards):
    memory.review.reject("gadget")
    batch = memory.review.approve_each(cards, edits={memory.review.get("shoe").id: {"name": "email"}})
    assert len(batch.receipts) == 3
    causes = {one.title: one.cause for one in batch.undecided}
    assert "already rejected" in causes["Add the type gadget"]
    assert "already has the field email" in causes["Add the field shoe to contact"]
    assert [card.field for card in memory.review.pending().items] == ["shoe"]


@pytest.mark.parametrize("verb", ["approve_each", "reject_each"])
def test_a_card_that_offers_something_else_by_now_is_not_decided(memory, cards, put, verb):
    put("contact", name="Cy Dow", shoe="big"), put("company", name="Norvik")
    batch = getattr(memory.review, verb)(cards)
    assert sorted(one.code for one in batch.undecided) == ["stale_suggestion"] * 2
    assert sorted(card.kind for card in memory.review.pending().items) == ["field", "filing"]


def test_more_values_of_the_same_sort_do_not_make_a_card_stale(memory, cards, put):
    put("contact", name="Cy Dow", shoe="41"), put("transaction", description="NORVIK 99")
    assert memory.review.approve_each(cards).undecided == []


def test_one_preview_counts_several_cards_and_changes_nothing(memory, cards):
    before = memory.revision()
    effect = memory.review.preview({"shoe": {"name": "size"}, "gadget": {}})
    assert (effect.entities, effect.converted, memory.revision()) == (2, 2, before)
    assert any("Added size" in line for line in effect.diff)


def test_a_batch_takes_the_owners_suggestions_and_edits_of_those_alone(memory, agent, cards):
    for call, words in [
        (lambda: agent.review.approve_each(cards), "owner"),
        (lambda: memory.review.reject_each(["shoe"]), "that pending or get returned"),
        (lambda: memory.review.approve_each(cards, edits={"shoe": {}}), "must map ids"),
    ]:
        with pytest.raises(NeotomaError, match=words):
            call()
    assert memory.review.decisions().total == 0
