"""What a connection remembers between writes never outlives a change that it rests on."""

import pytest

from neotoma_core import Memory, NeotomaError


@pytest.fixture(params=["itself", "another connection"])
def changer(request, memory):
    with Memory(memory.path) as other:
        yield memory if request.param == "itself" else other


def stored(memory, title, **fields):
    return memory.store({"entity_type": "task", "title": title, **fields}).entities[0]


def test_a_run_of_new_records_reads_the_schemas_once(memory):
    stored(memory, "First"), stored(memory, "Second")
    statements = []
    memory._db.connection.set_trace_callback(statements.append)
    stored(memory, "Third")
    memory._db.connection.set_trace_callback(None)
    assert any("into log" in one for one in statements)
    assert not any("from schemas" in one or "from slots" in one for one in statements)


def test_a_schema_change_a_rule_and_their_undo_reach_the_next_write(memory, changer):
    assert stored(memory, "A", room="attic").preserved == ["room"]
    added = changer.schemas.apply(changer.schemas.plan_add("task", "room"))
    assert stored(memory, "B", room="attic").preserved == []
    rule = changer.filing_rules.add("task", ["room=attic"], {"priority": "high"})
    assert memory.get(stored(memory, "C", room="attic").id).fields["priority"] == "high"
    changer.undo([rule.change_id, added.change_id])
    assert stored(memory, "D", room="attic").preserved == ["room"]
    assert memory.verify().ok


def test_slots_that_an_erase_or_a_rebuild_numbered_anew_are_read_again(memory, changer):
    gone = stored(memory, "A", notes="only here", priority="high")
    stored(memory, "B")
    changer.erase(gone.id)
    stored(memory, "C", notes="again")
    changer.rebuild()
    stored(memory, "D", notes="again")
    assert memory.find("task", "notes=again").total == 2
    assert memory.verify().ok


def test_slots_of_a_refused_write_are_not_remembered(memory):
    with pytest.raises(NeotomaError):
        memory.store({"entity_type": "task", "title": "A"}, links=[{"from_id": "#1", "relation": "x", "to_id": "No"}])
    memory.store({"entity_type": "contact", "name": "Ana"})
    stored(memory, "B")
    assert memory.verify().ok


def test_a_word_that_is_no_longer_common_leads_to_similar_names_again(memory, changer):
    stored(memory, "The chimney sweep's yearly visit")
    memory.store({"entity_type": "task", "title": f"M{n}"} for n in range(6))
    crowd = memory.store({"entity_type": "task", "title": f"{n} chimney sweep's yearly"} for n in range(30))
    probe = stored(memory, "Chimney sweep's yearly")
    assert probe.near == []
    changer.undo([crowd.change_id])
    names = [one.name for one in stored(memory, "Chimney sweep's yearly visit").near]
    assert "The chimney sweep's yearly visit" in names
