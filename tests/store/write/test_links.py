from datetime import UTC, datetime, timedelta

import pytest

from neotoma_core import NeotomaError
from neotoma_core.wording import Wording


@pytest.fixture
def pinned(memory, put):
    """A task whose project, and an event whose attendees, the owner has corrected."""
    put("project", name="Garden")
    put("contact", name="Bo")
    memory.correct(put("task", title="Paint"), "project", "Kitchen")
    memory.correct(put("event", title="Tea"), "attendees", ["Ada"])


def linked(memory, name):
    return [one.name for one in memory.related(name).items]


@pytest.mark.parametrize(
    ("verb", "ends", "after"),
    [
        ("link", ("Paint", "project", "Garden"), {"Garden"}),
        ("unlink", ("Paint", "project", "Kitchen"), set()),
        ("link", ("Tea", "attendees", "Bo"), {"Ada", "Bo"}),
        ("unlink", ("Tea", "attendees", "Ada"), set()),
    ],
)
def test_a_pinned_link_is_changed_by_the_owner_and_refused_to_an_agent(memory, agent, pinned, verb, ends, after):
    digest = memory.digest()
    with pytest.raises(NeotomaError, match="Only the owner"):
        getattr(agent, verb)(*ends)
    receipt = getattr(memory, verb)(*ends)
    assert receipt.entities[0].changed == [ends[1]]
    assert set(linked(memory, ends[0])) == after
    assert memory.get(ends[0]).pinned == [ends[1]]
    memory.undo(receipt.change_id)
    assert memory.digest() == digest


def test_an_agent_may_repeat_a_pinned_link(agent, pinned):
    assert agent.link("Paint", "project", "Kitchen").entities[0].changed == []


def test_a_link_beats_an_observation_that_is_dated_ahead(memory, put):
    put("task", title="Paint", project="Kitchen", observed_at=datetime.now(UTC) + timedelta(hours=5))
    memory.link("Paint", "project", put("project", name="Garden"))
    assert linked(memory, "Paint") == ["Garden"]


def test_a_link_that_the_merge_policy_would_ignore_is_refused(memory, put):
    memory.schemas.apply(memory.schemas.plan_change("task", "project", merge="earliest"))
    put("task", title="Paint", project="Kitchen")
    garden, revision = put("project", name="Garden"), memory.revision()
    with pytest.raises(NeotomaError, match="Correct it instead"):
        memory.link("Paint", "project", garden)
    assert memory.revision() == revision


def test_a_ref_to_a_deleted_entity_is_marked_until_it_is_restored(memory, put):
    task = put("task", title="Paint", project="Kitchen")
    kitchen = memory.delete("Kitchen").entities[0].id
    assert memory.get(task).deleted_refs == [kitchen]
    assert Wording(memory).of_field("task", "project", kitchen) == "Kitchen (deleted)"
    memory.restore(kitchen)
    assert memory.get(task).deleted_refs == []
    assert Wording(memory).of_field("task", "project", kitchen) == "Kitchen"
