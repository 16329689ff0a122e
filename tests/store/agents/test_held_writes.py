import pytest

from neotoma_core import Memory, NeotomaError, NotFound


@pytest.fixture
def reviewed(memory, agent, put):
    put("contact", name="Ana Ruiz", role="Tiler", tags=["a", "b"]), put("contact", name="Bo Lind")
    put("transaction", date="2026-01-05", amount="-5", description="Tiles", counterparty="RUIZ*A")
    put("note", title="Tiles", text="Ask Ana Ruiz about them.")
    memory.link("Ana Ruiz", "knows", "Bo Lind")
    memory.agents.set("Assistant", access="review")
    return agent


def cards(memory):
    return sorted(memory.review.pending(kind="write").items, key=lambda card: card.write.said_at)


WRITES = {
    "store": lambda m: m.store({"entity_type": "task", "title": "Lay tiles", "boxes": 2**70}),
    "correct": lambda m: m.correct("Ana Ruiz", "role", "Foreman"),
    "remove": lambda m: m.remove("Ana Ruiz", "tags", "a"),
    "link": lambda m: m.link("Bo Lind", "manages", "Ana Ruiz"),
    "unlink": lambda m: m.unlink("Ana Ruiz", "knows", "Bo Lind"),
    "link_text": lambda m: m.link_text("transaction", "counterparty", "RUIZ*A", "Ana Ruiz"),
    "link_mention": lambda m: m.link_mention("Ana Ruiz", "note:Tiles"),
    "delete": lambda m: m.delete("Bo Lind"),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_held_write_changes_nothing_until_it_is_approved_and_then_does_what_it_would_have(memory, reviewed, write):
    before = memory.digest()
    with Memory(memory.path, "trusted") as trusted:
        direct = write(trusted)
    wanted = memory.digest()
    memory.undo(direct.change_id)

    receipt = write(reviewed)
    [card] = cards(memory)
    assert (receipt.held, receipt.entities, card.by) == (True, [], "assistant")
    [[effect]] = (one.effects for one in memory.review.preview(card.id).writes)
    assert effect.changes or effect.effect == "disappears"
    assert memory.digest() == before != wanted

    approval = memory.review.approve(card.id)
    assert (memory.digest(), cards(memory)) == (wanted, [])
    assert [one.id for one in approval.entities] == [one.id for one in direct.entities]

    undo = memory.undo(approval.change_id)
    assert (memory.digest(), [one.id for one in cards(memory)]) == (before, [card.id])
    memory.undo(undo.change_id)
    assert (memory.digest(), cards(memory), memory.verify().problems) == (wanted, [], [])


def test_what_cannot_be_held_is_refused_and_so_is_a_write_that_would_fail(memory, reviewed, tmp_path):
    held, revision = WRITES["store"](reviewed), memory.revision()
    for code, write in [
        ("cannot_be_held", lambda: reviewed.import_file("a.csv", "contact", content=b"name\nCy Moss\n")),
        ("cannot_be_held", lambda: reviewed.merge("Ana Ruiz", "Bo Lind")),
        ("cannot_be_held", lambda: reviewed.undo(held.change_id)),
        ("no_entity", lambda: reviewed.delete("Nobody")),
        ("bad_value", lambda: reviewed.correct("Ana Ruiz", "birthday", "soon")),
        ("owner_only", lambda: reviewed.agents.set("assistant", access="write")),
        ("owner_only", lambda: reviewed.agents.set_default(access="write")),
        ("partly_hidden", lambda: reviewed.export(tmp_path / "all.jsonl")),
        ("partly_hidden", lambda: reviewed.backup(tmp_path / "copy.db")),
    ]:
        with pytest.raises(NeotomaError) as refusal:
            write()
        assert refusal.value.code == code
    assert memory.revision() == revision


def test_an_approved_write_keeps_its_agent_and_its_time_with_the_decision_in_the_chain(memory, reviewed):
    reviewed.store({"entity_type": "contact", "name": "Ana Ruiz", "role": "Foreman", "phone": "+49 30 111111"})
    memory.store({"entity_type": "contact", "name": "Ana Ruiz", "role": "Retired"})
    [card] = cards(memory)
    approval = memory.review.approve(card.id, "She told me")

    assert memory.get("Ana Ruiz").fields["role"] == "Retired"
    why = memory.why("Ana Ruiz", "phone")
    [said], [decision] = why.observations, why.decisions
    assert (said.actor, said.observed_at) == ("assistant", card.write.said_at)
    assert (decision.actor, decision.reason, decision.change_id) == ("owner", "She told me", approval.change_id)
    assert said.decision == decision
    assert memory.agents.writes("assistant").total == 0


def test_a_write_may_build_on_the_same_agents_held_write_and_on_no_others(memory, reviewed):
    reviewed.store({"entity_type": "task", "title": "Unrelated"})
    reviewed.store({"entity_type": "contact", "name": "Cy Moss"})
    reviewed.link("Cy Moss", "knows", "Ana Ruiz")
    memory.agents.set("other", access="review")
    with Memory(memory.path, "other") as other, pytest.raises(NotFound):
        other.link("Cy Moss", "knows", "Bo Lind")
    unrelated, first, second = cards(memory)
    assert second.write.after == [first.id]

    memory.review.reject(first.id)
    with pytest.raises(NotFound, match="no longer fits"):
        memory.review.approve(second.id)
    memory.review.reopen(first.id)
    memory.review.approve(second.id)
    assert [one.name for one in memory.related("Cy Moss").items] == ["Ana Ruiz"]
    assert [one.id for one in cards(memory)] == [unrelated.id]


def test_one_of_several_approved_writes_can_be_undone_alone(memory, reviewed):
    for title in ("One", "Two"):
        reviewed.store({"entity_type": "task", "title": title})
    one, two = cards(memory)
    memory.review.approve([two.id, one.id])
    assert 'assistant: Added the task "One"' in [decision.title for decision in memory.review.decisions().items]
    memory.review.undo(one.id)
    assert ([task.name for task in memory.find("task").items], cards(memory)[0].id) == (["Two"], one.id)


def test_a_key_that_is_sent_again_holds_nothing_more_whatever_the_access_is_by_then(memory, reviewed):
    record = {"entity_type": "task", "title": "Lay tiles"}
    first = reviewed.store(record, "k")
    assert reviewed.store(record, "k") == first
    with pytest.raises(NeotomaError, match="other records"):
        reviewed.store(record | {"status": "done"}, "k")
    [card] = cards(memory)
    memory.review.approve(card.id)
    memory.agents.set("assistant", access="write")
    assert reviewed.store(record, "k").change_id == first.change_id
    assert memory.observations("Lay tiles").total == 1


@pytest.mark.parametrize("verdict", [None, "reject", "approve"])
def test_erase_reaches_a_held_write(memory, reviewed, put, verdict):
    put("contact", name="Zelda")
    reviewed.store({"entity_type": "contact", "name": "Zelda", "role": "Quixotic"})
    if verdict:
        getattr(memory.review, verdict)(cards(memory)[0].id)
    WRITES["store"](reviewed)
    memory.erase("Zelda")
    assert [card.entity_type for card in cards(memory)] == ["task"]
    assert not any(word in file.read_bytes() for file in memory.path.parent.glob("memory.db*") for word in GONE)
    assert memory.verify().problems == []


GONE = (b"Zelda", b"Quixotic")


def test_a_held_write_about_nothing_that_exists_is_erased_by_its_card(memory, reviewed):
    reviewed.store({"entity_type": "contact", "name": "Zelda", "role": "Quixotic"}, "Zelda's role")
    [card] = cards(memory)
    assert memory.preview_erase(card.id).suggestions == 1
    memory.erase(card.id)
    assert not any(word in file.read_bytes() for file in memory.path.parent.glob("memory.db*") for word in GONE)
    assert (cards(memory), memory.verify().problems) == ([], [])


def test_an_agent_that_may_only_read_writes_nothing_and_the_default_binds_only_new_agents(memory, agent):
    agent.store({"entity_type": "task", "title": "Before"})
    memory.agents.set_default(access="read")
    assert not agent.store({"entity_type": "task", "title": "After"}).held
    with Memory(memory.path, "newcomer") as new:
        for write in (WRITES["store"], lambda m: m.review.propose("field", entity_type="task", field="size")):
            with pytest.raises(NeotomaError) as refusal:
                write(new)
            assert refusal.value.code == "read_only"
        assert new.find("task").total == 2
