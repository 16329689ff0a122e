import pytest

from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.results import Advice, Confidence, ProposedFiling, Suggestion
from neotoma_core.ui.review.matters import grouped, in_sight, starts_ticked


def sure(share):
    return Confidence(score=share, entities=2, sources=1, share=share, looked_at=2)


def card(kind="field", name="a", share=1.0, values=(), **more):
    plain = {"origin": "rule", "entity_type": "contact", "title": name, "reason": "", "impact": 2}
    plain |= {"definition": Field()} if kind == "field" else {}
    counts = [{"value": value, "count": 1} for value in values]
    made = Suggestion(id=f"sug_{name}", kind="field", confidence=sure(share), values=counts, **plain | more)
    return made.model_copy(update={"kind": kind})


def filing(counts, **more):
    plain = {"rules": [], "target": None, "new_company": None, "category": None, "labels": {}}
    return ProposedFiling(counts=counts, **plain | more)


ADVICE = Advice(origin="model", by="m", summary="", reason="", edits={"name": "b"}, confidence=sure(1), demo=False)
GADGET = Schema(name="gadget")


@pytest.mark.parametrize(
    ("one", "topic"),
    [
        (card(), "obvious"),
        (card("type", type_definition=GADGET, impact=1), "obvious"),
        (card("retype", value="paused"), "obvious"),
        (card(impact=1), "one-offs"),
        (card(impact=1, field_type="ref"), "obvious"),
        (card(impact=1, origin="model", advice=[ADVICE]), "fields"),
        (card(share=0.9), "fields"),
        (card(folds={"b": "a"}), "fields"),
        (card("alias", onto="role"), "fields"),
        (card("retype"), "fields"),
        (card("type", type_definition=GADGET, folds={"tool": "gadget"}), "alone"),
        (card(advice=[ADVICE]), "alone"),
        (card(values=["03/02/2026"]), "alone"),
        (card(values=["03/02/2026", "25/01/2026"]), "obvious"),
        (card("filing", filing=filing({"transaction": 2}, new_company="Norvik")), "payees"),
        (card("filing", filing=filing({"message": 2, "transaction": 1}, target="ent_1")), "speakers"),
        (card("filing", filing=filing({"message": 2})), "alone"),
        (card("duplicate"), "duplicates"),
        (card("fact"), "facts"),
        (card("fact", choices=["ent_1", "ent_2"]), "alone"),
        (card("conflict"), "alone"),
        (card("of_a_later_version"), "alone"),
    ],
)
def test_a_card_is_placed_by_its_data(one, topic):
    assert [matter.topic for matter in grouped([one])] == [topic]


def test_judgement_comes_first_and_every_card_is_in_one_matter():
    cards = [card(name="once", impact=1), card(name="a"), card("type", "t", 0.5, type_definition=GADGET)]
    cards += [card(name="b", entity_type="task"), card(name="c", share=0.5), card(name="d", share=0.5)]
    matters = grouped([*cards, card("conflict", "x")])
    assert [[one.title for one in matter.cards] for matter in matters] == [
        ["x"],
        ["t"],
        ["c", "d"],
        ["a", "b"],
        ["once"],
    ]
    assert [(one.title, one.needs_judgement) for one in in_sight(matters)[2:]] == [
        ("2 fields of contact", True),
        ("2 obvious changes", False),
    ]


def test_a_doubtful_merge_or_fact_starts_unticked():
    cards = [card(kind, share=share, quote="said") for kind in ("duplicate", "fact") for share in (1, 0.5)]
    assert list(map(starts_ticked, cards)) == [True, False, True, False]
