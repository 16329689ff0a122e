import pytest

from neotoma_core import Memory, NeedsChoice

ANA = {"entity_type": "contact", "name": "Ana Ruiz"}


@pytest.fixture
def cursor(memory):
    with Memory(memory.path, "cursor") as opened:
        yield opened


def test_the_owner_sees_each_write_as_before_and_after_with_its_message_until_it_is_kept_or_undone(memory, agent):
    first = agent.store(ANA | {"role": "Tiler"})
    said = {"entity_type": "message", "speaker": "user", "text": "Ana is foreman now."}
    second = agent.store([said, ANA | {"role": "Foreman", "source_message": "#1"}])
    third = agent.delete("Ana Ruiz")

    deleted, promoted, added = memory.agents.writes("assistant").items
    assert [one.effects[0].effect for one in (deleted, promoted, added)] == ["disappears", "changes", "appears"]
    assert [tuple(dict(one).values()) for one in promoted.effects[0].changes] == [("role", "Tiler", "Foreman")]
    assert ([one.text for one in promoted.messages], promoted.touched) == ([said["text"]], 1)

    memory.undo(third.change_id), memory.agents.keep("assistant", second.change_id)
    assert [one.change_id for one in memory.agents.writes("assistant").items] == [first.change_id]
    later = agent.store(ANA | {"role": "Owner"})
    assert memory.agents.keep("assistant", until=second.change_id) == 1
    assert [one.change_id for one in memory.agents.writes("assistant").items] == [later.change_id]
    assert [(one.name, one.access, one.unseen) for one in memory.agents.list().items] == [("assistant", "write", 1)]


@pytest.mark.parametrize(("edits", "role"), [({}, "Foreman"), ({"onto": "assistant"}, "Tiler")])
def test_two_agents_that_disagree_raise_a_card_that_pins_nothing(memory, agent, cursor, edits, role):
    agent.store(ANA | {"role": "Tiler"}), cursor.store(ANA | {"role": "Foreman"})
    [card] = memory.review.pending(kind="conflict").items
    assert ([one.value for one in card.samples], card.choices) == (["Foreman", "Tiler"], ["cursor", "assistant"])
    with pytest.raises(NeedsChoice):
        memory.review.approve(card.id, onto="nobody")

    approval = memory.review.approve(card.id, **edits)
    ana = memory.get("Ana Ruiz")
    assert (ana.fields["role"], ana.pinned, memory.review.pending(kind="conflict").total) == (role, [], 0)
    memory.undo(approval.change_id)
    assert [one.id for one in memory.review.pending(kind="conflict").items] == [card.id]


def test_news_raises_no_card(memory, agent, cursor):
    task = {"entity_type": "task", "title": "Lay tiles"}
    agent.store([task | {"status": "open", "tags": ["a"]}, ANA | {"role": "Tiler", "observed_at": "2020-01-01"}])
    cursor.store([task | {"status": "done", "tags": ["b"]}, ANA | {"role": "Foreman", "observed_at": "2020-01-05"}])
    for due in ("2027-01-01", "2027-01-02"):
        cursor.store(task | {"due_date": due})
    agent.store(task | {"due_date": "2027-01-02"})
    assert memory.review.pending(kind="conflict").total == 0
