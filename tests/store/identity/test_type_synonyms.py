import pytest


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("person", "contact"),
        ("People", "contact"),
        ("organizations", "company"),
        ("businesses", "company"),
        ("To-Dos", "task"),
        ("meeting", "event"),
        ("payments", "transaction"),
    ],
)
def test_the_receipt_names_the_built_in_type_and_one_card_adds_the_alias(memory, agent, word, meant):
    receipt = agent.store(
        [{"entity_type": word, "name": letter * 9, "amount": 5} for letter in "abcdefghijklmnopqrstuvw"]
    )
    assert receipt.entities[0].nearest == {"entity_type": meant}
    assert [(card.kind, card.onto) for card in memory.review.pending().items] == [("alias", meant)]


def test_one_card_joins_the_same_people_and_one_undo_parts_them(memory, agent, put):
    ada, ben = put("contact", name="Ada Moss", role="Cook"), put("contact", name="Ben Roy", email="ben@example.org")
    put("contact", name="Cy Dean", email="cy@example.org")
    people = [
        {"name": "ada moss", "role": "Chef"},
        {"name": "Benjamin", "email": "Ben@example.org"},
        {"name": "Cy Dean", "email": "other@example.org"},
        {"name": "Di Fox"},
    ]
    agent.store([{"entity_type": "person", **one} for one in people])
    digest, [card] = memory.digest(), memory.review.pending().items
    preview = memory.review.preview(card.id)
    assert (preview.joined, [one.value for one in preview.joins]) == (2, ["Ada Moss", "Ben Roy"])
    assert memory.digest() == digest
    receipt = memory.review.approve(card.id)
    assert {one.id for one in receipt.entities} == {ada, ben}
    assert memory.get(ada).fields == {"name": "Ada Moss", "role": "Chef"}
    assert sorted(one.name for one in memory.find("contact").items) == [
        "Ada Moss", "Ben Roy", "Cy Dean", "Cy Dean", "Di Fox"
    ]  # fmt: skip
    assert memory.verify().ok
    memory.undo(receipt.change_id)
    assert memory.digest() == digest


def test_a_name_that_could_mean_two_joins_nothing(memory, agent, put):
    put("contact", name="Ada Moss", email="a@example.org"), put("contact", name="Ada Moss", email="b@example.org")
    put("event", title="Standup")
    agent.store([{"entity_type": "person", "name": "Ada Moss"}])
    agent.store([{"entity_type": "meeting", "title": "Standup", "start": f"2026-03-0{day}"} for day in (2, 3)])
    for card in [card for card in memory.review.pending().items if card.kind == "alias"]:
        assert memory.review.preview(card.id).joined == 0
        memory.review.approve(card.id)
    assert (memory.find("contact").total, memory.find("event").total) == (3, 3)


@pytest.mark.parametrize("other", [{"company": "Dock Cranes"}, {"role": "Rigger", "address": "2 Quay Lane"}])
def test_namesakes_that_differ_in_a_ref_or_in_two_texts_stay_two(memory, agent, put, other):
    ada = put("contact", name="Ada Moss", company="Fern Cafe", role="Cook", address="9 Hill Road")
    before = memory.get(ada).fields
    agent.store([{"entity_type": "person", "name": "Ada Moss", **other}])
    memory.review.approve("person")
    assert (memory.find("contact").total, memory.get(ada).fields) == (2, before)
    [card] = memory.review.pending().items
    assert (card.kind, card.confidence.score < 0.9) == ("duplicate", True)
