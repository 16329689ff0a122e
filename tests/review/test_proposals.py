import pytest

from neotoma_core import NeotomaError
from neotoma_core.model.values.text import stands_in


def test_advice_joins_the_rules_card_and_gets_its_confidence_from_the_data(memory, agent, people, only):
    people("addr1", ["10 Elm", "22"])
    digest = memory.digest()
    agent.review.propose(
        "field", entity_type="contact", field="addr1", name="house", field_type="integer", reason="Sure"
    )
    [advice] = only().advice
    assert (only().origin, only().field_type, only().confidence.share) == ("rule", "text", 1.0)
    assert (advice.by, advice.confidence.share, memory.digest()) == ("assistant", 0.5, digest)
    memory.review.approve(only().id, **advice.edits)
    assert memory.find("contact", "house=22").total == 1


def test_agent_can_suggest_a_field_and_a_type_before_any_value(memory, agent):
    filed = agent.review.propose("field", entity_type="task", field="Effort", field_type="decimal")
    assert agent.review.propose("field", entity_type="task", field="Effort", field_type="decimal") == filed
    agent.review.propose("type", entity_type="pet", fields={"name": {}, "born": {"field_type": "date"}})
    memory.review.approve([card.id for card in memory.review.pending(origin="agent").items])
    assert memory.schemas.show("task").definition.fields["effort"].type == "decimal"
    assert memory.schemas.show("pet").definition.name_field == "name"
    assert memory.review.pending().total == 0


def test_filed_suggestion_leaves_when_it_is_overtaken_or_undone(memory, agent, put):
    one, other = put("contact", name="Bob"), put("contact", name="Robert")
    agent.review.propose("duplicate", entities=["Bob", "Robert"])
    field = agent.review.propose("field", entity_type="task", field="effort")
    assert memory.review.pending().total == 2
    memory.merge(one, other), agent.undo(field.change_id)
    assert memory.review.pending().total == 0


def test_rejected_subject_cannot_be_filed_again(memory, agent):
    memory.review.reject(agent.review.propose("field", entity_type="task", field="effort").suggestion.id)
    with pytest.raises(NeotomaError, match="rejected"):
        agent.review.propose("field", entity_type="task", field="Effort", field_type="integer")


@pytest.fixture
def fact(put):
    put("contact", name="Ana", role="Engineer", observed_at="2025-01-01")
    message = put("message", text="Big news:\nAna is  now CTO, says Bo Lind.", sent_at="2026-03-01T10:00:00Z")
    return {"entities": ["Ana"], "field": "role", "value": "CTO", "source": message, "quote": "Ana is now CTO"}


def test_approved_fact_traces_through_its_suggestion_to_the_message(memory, agent, fact):
    card = agent.review.propose("fact", **fact).suggestion
    assert memory.get("Ana").fields["role"] == "Engineer"
    assert memory.review.preview(card.id).rows[0].changes[0].after == "CTO"
    memory.review.approve(card.id)
    winner = memory.why("Ana", "role").observations[0]
    assert (winner.value, winner.source.kind, winner.source.id) == ("CTO", "suggestion", card.id)
    assert (winner.source_message, winner.quote) == (fact["source"], "Ana is  now CTO")
    assert winner.observed_at.isoformat() == "2026-03-01T10:00:00+00:00"
    assert memory.verify().ok


def test_fact_can_start_an_entity_that_its_text_names(memory, agent, fact):
    card = agent.review.propose("fact", **fact | {"entity_type": "contact", "entities": ["Bo Lind"]}).suggestion
    assert memory.review.preview(card.id).rows[0].before is None
    memory.review.approve(card.id)
    assert memory.get("Bo Lind").fields["role"] == "CTO"


@pytest.mark.parametrize(
    ("change", "clue"),
    [
        ({"quote": "Ana is now CEO"}, "word for word"),
        ({"quote": " "}, "word for word"),
        ({"quote": None}, "Give quote"),
        ({"value": "engineer"}, "already"),
        ({"field": "birthday"}, "cannot be a birthday"),
        ({"field": "entity_id"}, "cannot set"),
        ({"entity_type": "contact", "entities": ["Zed"]}, "names none"),
    ],
)
def test_unfounded_fact_is_refused(memory, agent, fact, change, clue):
    with pytest.raises(NeotomaError, match=clue):
        agent.review.propose("fact", **fact | change)
    assert memory.review.pending().total == 0


def test_fact_leaves_the_queue_with_its_message(memory, agent, fact):
    agent.review.propose("fact", **fact)
    memory.delete(fact["source"])
    assert memory.review.pending().total == 0


def test_subject_that_was_approved_once_can_be_suggested_again(memory, agent, only):
    for field_type in ("integer", "text"):
        agent.review.propose("retype", entity_type="contact", field="role", field_type=field_type)
        assert (only().field_type, only().title.endswith(f"to {field_type}")) == (field_type, True)
        memory.review.approve(only().id)


def test_filed_card_says_what_approving_it_does(agent, only):
    agent.review.propose("alias", entity_type="contact", field="y", onto="role")
    assert (only().kind, only().onto, only().title) == ("alias", "role", "Read y as the field role of contact")


def test_agent_cannot_swap_its_proposal_under_the_owners_decision(memory, agent, only):
    shown = agent.review.propose("field", entity_type="task", field="effort").suggestion
    assert shown.id == only().id
    agent.review.propose("field", entity_type="task", field="effort", aliases=["cost"])
    assert "also read from cost" in only().advice[0].summary
    with pytest.raises(NeotomaError, match="stale"):
        memory.review.approve(shown.id)


def test_fact_leaves_the_queue_once_a_later_value_is_observed(memory, agent, fact, put):
    agent.review.propose("fact", **fact)
    put("contact", name="Ana", role="Surgeon")
    assert memory.review.pending().total == 0


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [(150, "is 1,500", False), (1500, "is 1,500.00.", True), ("Nan", "Banana", False), ("北京", "在北京住", True)],
)
def test_value_stands_in_a_quote_only_as_a_whole(value, text, found):
    assert stands_in(value, text) is found


@pytest.mark.parametrize(
    ("kind", "details", "words"),
    [
        ("alias", {}, "which type it is about. Give entity_type"),
        ("field", {"entity_type": "task"}, "which field it is about"),
        ("conflict", {}, 'kind: "conflict" is not known. Use field, type, alias'),
        ("type", {"fields": {"born": "date"}}, 'fields.born: "date" does not fit. Give an object, as in {"field_type"'),
        ("type", {"fields": {"born": {"type": "date"}}}, "fields.born.type: no such setting. Use field_type."),
        ("field", {"is_list": "maybe"}, "Give true or false."),
        ("field", {"reason": "x" * 2_001}, "reason: too long. Use at most 2,000 characters."),
        ("fact", {"entities": ["Ana"], "field": "role", "source": "Diary"}, "incomplete. Give quote ("),
    ],
)
def test_refusal_says_what_is_wrong_and_what_to_give(agent, kind, details, words):
    with pytest.raises(NeotomaError) as refusal:
        agent.review.propose(kind, **details)
    assert words in str(refusal.value)
