"""Pages of mentions, and what the owner does with one."""

import sqlite3
from contextlib import closing

import pytest

from neotoma_core import Memory, NeotomaError, NotFound

PRIYA = {"entity_type": "contact", "name": "Priya Nair"}
TEXTS = [
    {"entity_type": "message", "text": "Ask Priya", "sent_at": "2026-03-01T10:00Z"},
    {"entity_type": "note", "title": "Roof", "text": "Priya knows a roofer", "date": "2026-01-01"},
    {"entity_type": "transaction", "description": "TO NAIR PRIYA", "amount": -5, "date": "2026-02-01"},
]


@pytest.fixture
def ids(memory):
    return [one.id for one in memory.store([PRIYA, *TEXTS]).entities]


def listed(memory, entity="Priya Nair", **options):
    page = memory.mentions(entity, **options)
    return [one.type for one in page.items], page.total


def test_mentions_come_newest_first_with_an_exact_total(memory, ids):
    assert listed(memory) == (["message", "transaction", "note"], 3)
    assert listed(memory, limit=1, offset=1) == (["transaction"], 3)
    assert listed(memory, entity_type="note") == (["note"], 1)
    assert listed(memory, at="2026-02-15") == (["transaction", "note"], 2)


def test_the_order_of_writing_does_not_matter(memory, ids, tmp_path):
    with Memory(tmp_path / "other.db") as other:
        for record in (*reversed(TEXTS), PRIYA):
            other.store(record)
        assert other.mentions("Priya Nair") == memory.mentions("Priya Nair")


def test_a_mention_is_no_link_until_the_owner_makes_it_one(memory, ids):
    assert memory.related(ids[0]).total == 0
    receipt = memory.link_mention(ids[0], ids[1])
    assert [(one.id, one.links[0].relation) for one in memory.related(ids[0]).items] == [(ids[1], "mentions")]
    assert listed(memory) == (["transaction", "note"], 2)
    memory.undo(receipt.change_id)
    assert listed(memory)[1] == 3


def test_a_dismissal_hides_one_mention_until_it_is_undone(memory, ids):
    receipt = memory.dismiss_mention(ids[0], ids[2])
    assert (receipt.summary, listed(memory)) == ('Dismissed a mention of "Priya Nair"', (["message", "transaction"], 2))
    assert (memory.rebuild().changed, memory.verify().problems, listed(memory)[1]) == (0, [], 2)
    undone = memory.undo(receipt.change_id)
    assert listed(memory)[1] == 3
    memory.undo(undone.change_id)
    assert listed(memory)[1] == 2


def test_a_dismissal_follows_the_merges_of_both_sides(memory, ids, put):
    memory.dismiss_mention(ids[0], ids[2])
    person, note = put("contact", name="Priya S. Nair"), put("note", title="Roofing")
    memory.merge(person, ids[0]), memory.merge(note, ids[2])
    assert "Priya" in memory.get(note).fields["text"]
    assert listed(memory, person) == (["message", "transaction"], 2)


@pytest.mark.parametrize("side", [0, 2])
def test_erasing_either_side_erases_the_dismissal(memory, ids, side):
    change = memory.dismiss_mention(ids[0], ids[2]).change_id
    memory.erase(ids[side])
    with closing(sqlite3.connect(memory.path)) as db:
        bodies = db.execute("select body from log join payloads using (seq) where kind = 'dismissal'").fetchall()
        assert (len(bodies), ids[side] in str(bodies)) == (1, False)
        assert db.execute("select * from dismissals").fetchall() == []
    assert ("Priya" in memory.change(change).summary, memory.verify().problems) == (False, [])


def test_only_a_listed_mention_can_be_dismissed_or_linked(memory, ids, put):
    memory.dismiss_mention(ids[0], ids[1])
    for record in (ids[1], put("note", title="Milk")):
        for action in (memory.dismiss_mention, memory.link_mention):
            with pytest.raises(NotFound, match="is not among the mentions"):
                action(ids[0], record)


def test_an_agent_cannot_dismiss(memory, agent, ids):
    with pytest.raises(NeotomaError, match="owner"):
        agent.dismiss_mention(ids[0], ids[1])
    assert listed(memory)[1] == 3


def test_among_hundreds_of_namesakes_only_the_full_name_is_a_mention(memory, put):
    memory.store({"entity_type": "contact", "name": f"Guest {number} Rivera"} for number in range(250))
    named = put("note", title="Seats", text="Guest 7 Rivera sits by the door.")
    put("note", title="Others", text="Ask Rivera, and Guest 8 Rivera.")
    assert [one.id for one in memory.mentions("Guest 7 Rivera").items] == [named]
