from datetime import UTC, datetime, timedelta

import pytest

from neotoma_core import NeotomaError


def test_refs_and_links_follow_a_merge_and_return_on_its_undo(memory, put):
    keep, drop = put("contact", name="Ana Ruiz"), put("contact", name="A. Ruiz")
    task, note = put("task", title="Call", assignee=drop), put("note", title="Idea")
    memory.link(note, "mentions", drop)
    merge = memory.merge(keep, drop)
    assert memory.get(task).fields["assignee"] == keep == memory.get(drop).id
    assert {entity.id for entity in memory.related(keep).items} == {task, note}
    memory.undo(merge.change_id)
    assert memory.get(task).fields["assignee"] == drop
    assert memory.related(keep).total == 0


def test_write_under_a_merged_away_key_goes_back_with_it(memory, put):
    keep, drop = (put("contact", name="Alex", email=f"{name}@example.com") for name in ("a", "b"))
    merge = memory.merge(keep, drop)
    assert put("contact", email="b@example.com", role="Pilot") == keep
    memory.undo(merge.change_id)
    assert memory.get(keep).fields == {"name": "Alex", "email": ["a@example.com"]}
    assert memory.get(drop).fields["role"] == "Pilot"


def test_split_moves_observations_with_their_keys(memory, put):
    first = put("contact", name="Alex Kim", role="Dentist")
    wrong = memory.store([{"entity_type": "contact", "name": "Alex Kim", "email": "kim@example.com", "role": "Pilot"}])
    second = memory.split(first, [wrong.entities[0].observation_id]).entities[0].id
    assert memory.get(first).fields == {"name": "Alex Kim", "role": "Dentist"}
    assert put("contact", email="kim@example.com") == second != first
    assert memory.review.pending().total == 0


def test_split_of_none_all_or_foreign_observations_is_refused(memory, put):
    ana, bo = put("contact", name="Ana"), put("contact", name="Bo")
    own, foreign = (memory.observations(entity).items[0].id for entity in (ana, bo))
    for chosen in ([], [own], [foreign], ["nonsense"]):
        with pytest.raises(NeotomaError):
            memory.split(ana, chosen)


def test_correction_shows_at_once_despite_an_observation_dated_later_today(memory, put):
    ana = put("contact", name="Ana", email="a@example.com", observed_at=datetime.now(UTC) + timedelta(hours=5))
    memory.remove(ana, "email", "A@example.com")
    assert "email" not in memory.get(ana).fields


@pytest.mark.parametrize("action", ["release", "restore", "merge", "split", "remove", "approve", "reject", "schema"])
def test_agent_cannot_do_what_is_the_owners(memory, agent, put, action):
    ana, bo, gone = put("contact", name="Ana", size=1), put("contact", name="Bo"), put("contact", name="Cy")
    pinned = memory.correct(ana, "email", ["a@example.com"])
    memory.delete(gone)
    attempts = {
        "release": lambda: agent.release(ana, "email"),
        "restore": lambda: agent.restore(gone),
        "merge": lambda: agent.merge(ana, bo),
        "split": lambda: agent.split(ana, [pinned.entities[0].observation_id]),
        "remove": lambda: agent.remove(ana, "email", "a@example.com"),
        "approve": lambda: agent.review.approve("size"),
        "reject": lambda: agent.review.reject("size"),
        "schema": lambda: agent.schemas.apply({"name": "pet"}),
    }
    with pytest.raises(NeotomaError, match="Only the owner"):
        attempts[action]()


def test_field_that_becomes_a_ref_is_resolved_in_the_same_change(memory, put):
    bo, before = put("contact", name="Bo"), memory.schemas.show("contact").definition.as_data()
    put("contact", name="Ana", manager="bo")
    digest = memory.digest()
    before["fields"]["manager"] = {"type": "ref", "targets": ["contact"]}
    change = memory.schemas.apply(before).change_id
    assert memory.get("Ana").fields["manager"] == bo
    memory.undo(change)
    assert memory.digest() == digest


@pytest.mark.parametrize(
    ("record", "name"),
    [
        ({"entity_type": "transaction", "description": "Café Élan"}, "CAFÉ  élan"),
        ({"entity_type": "paper", "masthead": "Daily Post"}, "daily post"),
        ({"entity_type": "message", "text": "word " * 100}, "word " * 100),
        ({"entity_type": "contact", "email": "a@example.com"}, "contact:A@example.com"),
    ],
)
def test_entity_of_any_type_answers_to_the_name_that_it_shows(memory, record, name):
    assert memory.store(record).entities[0].id == memory.get(name).id


def test_linked_text_stands_for_its_entity_in_later_records_until_that_is_undone(memory, put):
    shop = put("company", name="Amazon")
    put("transaction", amount=-1, counterparty="AMZN*2K4")
    change = memory.link_text("transaction", "counterparty", "AMZN*2K4", shop).change_id
    assert memory.get(put("transaction", amount=-2, counterparty="amzn*2k4")).fields["counterparty"] == shop
    memory.undo(change)
    assert memory.get(put("transaction", amount=-3, counterparty="AMZN*2K4")).preserved == {"counterparty": "AMZN*2K4"}


@pytest.mark.parametrize("wipe", ["pin", "agent", "null", "remove"])
def test_merge_keeps_the_name_and_both_sides_keys_whatever_one_side_once_cleared(memory, agent, put, wipe):
    keep, drop = put("contact", name="Ana", email="a@example.com", role="CTO"), put("contact", name="Bo")
    put("contact", entity_id=drop, email="a@example.com", role=None)
    {
        "pin": lambda: memory.correct(drop, "email", "b@example.com"),
        "agent": lambda: agent.correct(drop, "email", "b@example.com"),
        "null": lambda: put("contact", entity_id=drop, email=None),
        "remove": lambda: memory.remove(drop, "email", "a@example.com"),
    }[wipe]()
    put("contact", entity_id=drop, email="b@example.com")
    before = memory.digest()
    merge = memory.merge(keep, drop)
    fields = memory.get(keep).fields
    assert (fields["name"], fields["role"], sorted(fields["email"])) == (
        "Ana",
        "CTO",
        ["a@example.com", "b@example.com"],
    )
    assert memory.get("a@example.com").id == memory.get("b@example.com").id == memory.get("Bo").id == keep
    memory.undo(merge.change_id)
    assert memory.digest() == before
