import random

import pytest

from neotoma_core import Memory, NeedsChoice, NeotomaError
from neotoma_core.review import filing_matches

SHOP = ("NORVIK 0412", "NORVIK 7731")


def test_the_name_and_category_can_be_edited_and_one_undo_takes_all_back(memory, pay, cards):
    ids, before = pay(*SHOP), memory.digest()
    edits = {"name": "Norvik Foods", "category": "Groceries"}
    preview = memory.review.preview("Norvik", **edits)
    assert (preview.title, preview.created) == ('File 2 transactions under "Norvik Foods"', 1)
    change = memory.review.approve("Norvik", **edits).change_id
    line = memory.get(ids[0])
    assert (line.names[line.fields["counterparty"]], line.fields["category"], cards()) == (*edits.values(), [])
    memory.undo(change)
    assert (memory.digest(), len(cards())) == (before, 1)


def test_a_kept_preview_is_what_a_new_one_would_be(memory, put, pay, cards):
    shop, ids = put("company", name="The corner shop"), pay(*SHOP)
    memory.review.preview("Norvik", onto=shop).rows.clear()
    put("task", title="Sweep the yard")
    preview = memory.review.preview("Norvik", onto=shop)
    change = memory.review.approve("Norvik", onto=shop).change_id
    assert [row.after for row in preview.rows] == [memory.get(one) for one in ids]
    memory.undo(change)
    memory.review.preview("Norvik", onto=shop)
    memory.correct(shop, "name", "The other shop")
    assert memory.review.preview("Norvik", onto=shop).rows[0].after.names == {shop: "The other shop"}
    memory.correct(ids[0], "account", "Joint")
    assert memory.review.preview("Norvik", onto=shop).rows[0].after.fields["account"] == "Joint"


def test_a_new_spelling_goes_where_the_others_went_with_their_category(memory, put, pay, cards):
    shop = put("company", name="The corner shop")
    pay("GREY HERON STORES", "GREY HERON STORES")
    memory.review.approve(cards()[0].id, onto=shop, category="Groceries")
    [later] = pay("GREY HERON STO")
    memory.review.approve(cards()[0].id)
    assert [memory.get(later).fields[name] for name in ("counterparty", "category")] == [shop, "Groceries"]


def test_namesakes_need_a_choice(memory, put, pay, cards):
    both = {put("contact", name=name) for name in ("Ian Roe", "Ida Roe")}
    [line], [card] = pay("FP I ROE"), cards()
    with pytest.raises(NeedsChoice) as refusal:
        memory.review.approve(card.id)
    assert (refusal.value.details["argument"], set(refusal.value.details["choices"])) == ("onto", both)
    memory.review.approve(card.id, onto="Ida Roe")
    assert list(memory.get(line).names.values()) == ["Ida Roe"]


@pytest.mark.parametrize("edits", [{"name": " "}, {"name": "A", "onto": "B"}, {"onto": "Nobody"}, {"merge": "union"}])
def test_edits_that_make_no_sense_are_refused(memory, pay, cards, edits):
    pay(*SHOP)
    with pytest.raises(NeotomaError):
        memory.review.approve("Norvik", **edits)
    assert len(cards()) == 1


def test_a_rejected_card_stays_rejected_when_new_spellings_come_and_can_be_reopened(memory, pay, cards):
    pay("NORVIK MARKET 12", "NORVIK MARKET 14")
    [card] = cards()
    memory.review.reject(card.id)
    pay("NORVIK 9001", "NORVIK 9002 OSTLEY")
    assert not cards()
    memory.review.reopen(card.id)
    assert [(one.id, one.impact) for one in cards()] == [(card.id, 4)]


def test_an_approved_card_does_not_come_back(memory, pay, cards, filed):
    filed(ids := pay(*SHOP, "NORVIK 12 OSTLEY"))
    memory.correct(ids[2], "counterparty", None)
    assert not cards()
    memory.filing_rules.remove(memory.filing_rules.list().items[0].id)
    assert not cards()


def test_a_card_leaves_alone_what_the_owners_own_rule_files(memory, put, pay, filed):
    ids = pay(*SHOP, "NORVIK 88", "NORVIK GARAGE 12")
    memory.filing_rules.add("transaction", "description:norvik garage", {"counterparty": put("company", name="Pumps")})
    assert filed(ids) == ["Norvik", "Norvik", "Norvik", "Pumps"]


def test_the_order_of_records_and_approvals_does_not_matter(tmp_path):
    lines = [(text, -30.17 - n) for n, text in enumerate((*SHOP, "A QUIST NORVIK", "GREY HERON", "SQ *GREY HERON INN"))]
    records = [{"entity_type": "transaction", "description": text, "amount": amount} for text, amount in lines]
    records += [{"entity_type": "transaction", "description": "NORVIK MOBILE", "amount": -9.99}] * 2
    records += [{"entity_type": "contact", "name": "Ada Quist"}]
    outcomes = []
    for seed in range(4):
        chance = random.Random(seed)
        with Memory(tmp_path / f"{seed}.db") as memory:
            memory.store(chance.sample(records, len(records)))
            while waiting := memory.review.pending(kind="filing").items:
                memory.review.approve(chance.choice(waiting).id)
            payees = {one.name: list(one.names.values()) for one in memory.find("transaction").items}
            outcomes.append((payees, sorted(one.where for one in memory.filing_rules.list().items)))
    assert all(one == outcomes[0] for one in outcomes)
    assert len({name for [name] in outcomes[0][0].values()}) == 4


def test_payees_are_not_worked_out_again_after_other_writes_or_an_approval(memory, put, pay, chat, cards, monkeypatch):
    pay(*SHOP, "GREY HERON", "GREY HERON")
    assert len(cards()) == 2
    monkeypatch.setattr(filing_matches, "Payees", None)
    put("task", title="Pack")
    chat("Choir", "Ada")
    memory.review.approve("Norvik")
    assert len(cards()) == 1


def test_erasing_a_person_leaves_no_trace_in_the_decision(memory, put, pay, filed):
    ada = put("contact", name="Ada Quist")
    filed(pay("A QUIST"))
    memory.erase(ada)
    assert "Quist" not in str([memory.review.decisions(), memory.changes(), memory.filing_rules.list()])
