"""Whatever is written, in whatever order, the projections equal a replay of the log."""

import os
import random
from contextlib import suppress

import pytest

from neotoma_core import Memory, NeotomaError

NAMES = ["Ana", "ana ", "Bo", "Cy"]
VALUES = {
    "contact": {
        "name": NAMES,
        "email": ["a@example.com", "B@example.com", ["c@example.com", "junk"], None],
        "company": ["Acme", "Zenith", None],
        "role": ["CTO", "CEO", None],
        "external_id": ["x1", "x2"],
        "friend": NAMES,
        "size": [1, True, "2", "big"],
    },
    "company": {"name": ["Acme", "Zenith"], "website": ["example.com", "none"]},
    "task": {"title": ["Rent", "Paint"], "status": ["done", "todo", "?"], "due": ["2027-01-01", "Feb 1, 2027", "soon"]},
    "event": {"title": ["Call"], "start": ["2027-01-01", "2027-01-01T10:00"], "attendees": [NAMES, "Bo", []]},
    "transaction": {"amount": [5, "5.00"], "counterparty": [*NAMES, "AMZN"]},
    "note": {"title": ["Idea"], "about": [["Acme", "Rent"], "Ana", "Nobody"]},
    "pet": {"name": ["Rex", "Tom"], "born": ["2020-01-01", "old"], "external_id": ["x1"]},
}
RULES = {
    "transaction": (
        ["amount>1", "counterparty:ana|amzn", "counterparty=Bo", "counterparty="],
        ["counterparty", "kind"],
    ),
    "contact": (
        ["name:ana", "role!=CTO", "company~acm", "size=2", "friend=Bo"],
        ["company", "friend", "role", "size"],
    ),
    "event": (["title~call", "start=2027-01-01", "attendees!:cy"], ["attendees", "kind"]),
    "task": (["status=open", "title=Rent"], ["status", "due"]),
}
TIMES = [None, None, "2020-01-01", "2021-01-01", "2022-01-01"]


class Player:
    """Makes random writes, many of which are refused."""

    def __init__(self, owner, agent, seed):
        self.owner, self.agent, self.random = owner, agent, random.Random(seed)
        self.pick = self.random.choice
        self.entities, self.changes = [], []

    def record(self, entity_type):
        options = VALUES[entity_type]
        names = self.random.sample(sorted(options), self.random.randint(1, min(3, len(options))))
        fields = {name: self.pick(options[name]) for name in names}
        return {"entity_type": entity_type, "observed_at": self.pick(TIMES), **fields}

    def schema(self):
        schema = self.owner.schemas.show("contact").definition.as_data()
        policy = self.pick(["latest", "earliest", "priority"])
        schema["fields"] |= self.pick(
            [
                {"friend": {"type": "ref", "targets": ["contact"]}},
                {"friend": {"type": "text"}},
                {"size": {"type": "integer", "merge": policy}},
                {"role": {"type": "text", "merge": policy}},
                {"email": {"type": "email", "list": True, "merge": self.pick(["union", "latest"])}},
            ]
        )
        return self.owner.schemas.apply(schema | {"aliases": self.pick([[], [], ["pet"]])})

    def rule(self, other):
        rules, pick = self.owner.filing_rules, self.pick
        old = pick([None, None, *(one for one in rules.list().items[-2:] if one.type in RULES)])
        if old and self.random.random() < 0.4:
            return rules.remove(old.id)
        entity_type = old.type if old else pick(sorted(RULES))
        conditions, fields = RULES[entity_type]
        where, field = self.random.sample(conditions, pick([1, 1, 2])), pick(fields)
        values = {field: pick([other.id, *VALUES[entity_type].get(field, ["red", "blue"])])}
        return rules.edit(old.id, where, values) if old else rules.add(entity_type, where, values)

    def write(self):
        who, owner, pick = self.pick([self.owner, self.owner, self.agent]), self.owner, self.pick
        if len(self.entities) < 2 or self.random.random() < 0.3:
            return who.store([self.record(pick([*VALUES, "contact"])) for _ in range(self.random.randint(1, 3))])
        one = pick(self.entities)
        other, twin = pick(self.entities), pick([entity for entity in self.entities if entity.type == one.type])
        field = pick(sorted(VALUES[one.type]))
        value = pick(VALUES[one.type][field])
        actions = [
            lambda: who.store(self.record(one.type) | {"entity_id": pick([one.id, "new"])}),
            lambda: who.correct(one.id, field, value),
            lambda: who.release(one.id, field),
            lambda: who.remove(one.id, field, pick(value) if type(value) is list and value else value),
            lambda: who.link(one.id, pick(["knows", "company", "about", "attendees"]), other.id),
            lambda: who.unlink(one.id, pick(["knows", "company", "about", "attendees"]), other.id),
            lambda: who.link_text("transaction", "counterparty", pick(["AMZN", "Ana"]), other.id),
            lambda: owner.merge(one.id, twin.id),
            lambda: owner.merge(one.id, twin.id),
            lambda: owner.split(one.id, [pick(owner.observations(one.id).items).id]),
            lambda: who.delete(one.id),
            lambda: who.restore(one.id),
            lambda: who.undo(pick(self.changes)),
            lambda: owner.undo(pick(self.changes)),
            lambda: owner.undo(pick(self.changes[-3:])),
            lambda: self.decide(pick([owner.review.approve, owner.review.reject])),
            self.schema,
            *[lambda: self.rule(other)] * 4,
        ]
        return pick(actions)()

    def decide(self, verdict):
        identifier = self.pick([one.id for one in self.owner.review.pending().items] or ["none"])
        self.owner.review.preview(identifier)
        return verdict(identifier)

    def play(self, turns):
        for _ in range(turns):
            with suppress(NeotomaError):
                receipt = self.write()
                self.entities += receipt.entities
                self.changes.append(receipt.change_id)


SEEDS = range(int(os.environ.get("NEOTOMA_TEST_SEEDS", "25")))


@pytest.mark.parametrize("seed", SEEDS)
def test_projections_equal_a_replay_and_every_read_agrees(memory, agent, seed):
    player = Player(memory, agent, seed)
    for _ in range(3):
        player.play(30)
        assert memory.verify().problems == []
    for summary in memory.schemas.list().items:
        for entity in memory.find(summary.name, limit=None).items:
            assert memory.get(entity.id, known_at="2999") == entity
            steps = memory.history(entity.id, limit=None).items
            standing = {step.field for step in steps if step.until is None and step.value is not None}
            assert standing == {*entity.fields, *entity.preserved}
            for name, value in (entity.preserved | entity.fields).items():
                assert memory.why(entity.id, name).value == value
    timeline = memory.timeline(limit=None)
    assert len(timeline.items) == timeline.total == sum(row.count for row in memory.activity().items)
    assert memory.changes(limit=None).total >= len(set(player.changes) - {"chg_1"})
    assert memory.rebuild().changed == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_undoing_any_write_gives_the_digest_from_before_it_and_undoing_that_the_one_after(tmp_path, seed):
    with Memory(tmp_path / "m.db") as owner, Memory(tmp_path / "m.db", actor="bot") as agent:
        player = Player(owner, agent, seed)
        for _ in range(40):
            before, count = owner.digest(), owner.changes(limit=1).total
            player.play(1)
            after = owner.digest()
            if owner.changes(limit=1).total == count:
                assert after == before
                continue
            undo = owner.undo(player.changes[-1])
            assert owner.digest() == before
            owner.undo(undo.change_id)
            assert owner.digest() == after
