import pytest


def say(memory, **fields):
    return memory.store([{"entity_type": "contact", "name": "Ada Moss", **fields}])


def avoids(memory):
    ada = memory.get("Ada Moss")
    return (ada.preserved | ada.fields).get("avoids")


def promote(memory, **edits):
    [card] = memory.review.pending().items
    memory.review.approve(card.id, **edits)


@pytest.mark.parametrize(
    ("said", "held"),
    [
        ([["nuts"], ["birch pollen"], ["Nuts"]], ["nuts", "birch pollen"]),
        (["nuts", ["milk"], "eggs"], ["nuts", "milk", "eggs"]),
        ([["nuts"], None, ["milk"]], ["milk"]),
        ([["nuts"], [], ["milk"]], ["milk"]),
        (["nuts", "milk"], "milk"),
        ([[51.5, 0.1], [48.9, 2.4]], [48.9, 2.4]),
        ([["go", "stop", "go"]], ["go", "stop", "go"]),
    ],
)
def test_an_agents_preserved_list_adds_to_the_earlier_one(memory, agent, said, held):
    for value in said:
        say(agent, avoids=value)
    assert avoids(memory) == held
    assert memory.verify().ok


def test_the_order_of_arrival_does_not_matter(memory, agent):
    say(agent, avoids=["milk"], observed_at="2026-03-01")
    say(agent, avoids=["nuts"], observed_at="2026-01-01")
    say(memory, avoids=["eggs"], observed_at="2026-02-01")
    assert avoids(memory) == ["eggs", "milk"]
    assert memory.get("Ada Moss", at="2026-01-15").preserved["avoids"] == ["nuts"]
    assert memory.verify().ok


def test_a_correction_replaces_the_list_and_an_undo_takes_an_addition_back(memory, agent):
    say(agent, avoids=["nuts", "milk"])
    agent.correct("Ada Moss", "avoids", ["eggs", "soy"])
    agent.remove("Ada Moss", "avoids", "soy")
    added = say(agent, avoids=["fish"])
    assert avoids(memory) == ["eggs", "fish"]
    memory.undo(added.change_id)
    promote(memory)
    assert memory.get("Ada Moss").fields["avoids"] == ["eggs"]


def test_the_list_goes_on_growing_once_it_is_a_field(memory, agent):
    say(agent, avoids=["nuts"]), say(agent, avoids=["milk"])
    promote(memory)
    say(agent, avoids=["eggs"])
    assert memory.get("Ada Moss").fields["avoids"] == ["nuts", "milk", "eggs"]


def test_additions_stand_in_a_field_that_keeps_the_latest_list(memory, agent):
    say(agent, avoids=["nuts"]), say(agent, avoids=["milk"])
    promote(memory, merge="latest")
    assert memory.get("Ada Moss").fields["avoids"] == ["nuts", "milk"]
    memory.remove("Ada Moss", "avoids", "nuts")
    assert avoids(memory) == ["milk"]
    say(agent, avoids=["eggs"])
    assert avoids(memory) == ["eggs"]


def test_why_credits_each_part_of_the_list(memory, agent):
    say(agent, avoids=["nuts"]), say(agent, avoids=["milk"])
    assert [one.outcome for one in memory.why("Ada Moss", "avoids").observations] == ["preserved", "preserved"]


def test_json_text_for_a_list_field_is_the_list(memory, agent):
    agent.store([{"entity_type": "task", "title": '["Tile"]', "tags": '["bath", "soon"]'}])
    agent.store([{"entity_type": "task", "title": '["Tile"]', "tags": "[draft]"}])
    [task] = memory.find("task").items
    assert (task.name, task.fields["tags"]) == ('["Tile"]', ["bath", "soon", "[draft]"])


def test_a_correction_reads_a_list_that_is_sent_as_text(memory, agent):
    agent.store({"entity_type": "task", "title": "Paint", "tags": ["old"]})
    agent.correct("Paint", "tags", '["gate", "garden"]')
    assert sorted(memory.get("Paint").fields["tags"]) == ["garden", "gate"]
