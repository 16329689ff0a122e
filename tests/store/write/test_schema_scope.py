"""A schema change works out only what it can affect, and still gives what a replay gives."""

import os
import random
from contextlib import suppress

import pytest

from neotoma_core import NeotomaError
from neotoma_core.store.projections.projector import Projector

NAMING = {"contact": "name", "task": "title", "transaction": "description", "message": "text", "note": "title"}
KEYS = ["size", "Size", "width", "met", "date", "nickname", "role", "tags", "notes", "title", "speaker", "mail"]
VALUES = [
    42, "42", "42.0", 7, True, "yes", None, "", [], ["a", "b"], ["42", "x"], "a", "A", "2027-01-05", "05 Jan 2027",
    "2027-01-05T10:00", "Item 1", "see [[Item 2]]", "a@example.com", "+49 30 123456", {"deep": 1}, "long words " * 80,
]  # fmt: skip
TYPES = ["text", "text", "integer", "decimal", "boolean", "date", "datetime", "email", "phone", "ref", "ref", "json"]
SEEDS = range(int(os.environ.get("NEOTOMA_TEST_SEEDS", "10")))


class Editor:
    """Writes to a few entities of one type, and changes its schema at random."""

    def __init__(self, owner, agent, seed):
        self.owner, self.agent, self.random = owner, agent, random.Random(seed)
        self.pick, self.ids, self.changes = self.random.choice, [], []
        self.type, self.keys = list(NAMING)[seed % len(NAMING)], ["size", *self.random.sample(KEYS, 3)]
        self.values = self.random.sample(VALUES, 8)

    def record(self, **more):
        fields = {key: self.pick(self.values) for key in self.random.sample(self.keys, self.random.randint(1, 3))}
        return {"entity_type": self.type, "observed_at": self.pick([None, None, "2020", "2021"])} | fields | more

    def write(self):
        pick, who = self.pick, self.pick([self.owner, self.agent])
        if len(self.ids) < 12:
            name = {NAMING[self.type]: f"Item {len(self.ids)}"} if self.random.random() < 0.8 else {}
            return self.ids.append(who.store(self.record(entity_id="new", **name)).entities[0].id)
        one, key, value = pick(self.ids[:8]), pick(self.keys), pick(self.values)
        actions = [
            *[lambda: who.store(self.record(entity_id=one))] * 8,
            lambda: who.correct(one, key, value),
            lambda: who.release(one, key),
            lambda: who.remove(one, key, "a"),
            lambda: who.link_text(self.type, key, pick(["a", "42", "yes"]), pick(self.ids)),
            lambda: pick([who.delete, who.restore])(one),
            lambda: self.owner.merge(*self.ids[:2]),
            lambda: self.owner.undo(self.owner.changes(limit=1).items[0].id),
            lambda: self.owner.filing_rules.add(self.type, [f"{key}={pick(['a', '42'])}"], {pick(self.keys): "7"}),
        ]
        return pick(actions)()

    def change_schema(self):
        pick, schemas, key = self.pick, self.owner.schemas, self.pick(self.keys)
        kind = {"field_type": pick(TYPES), "is_list": self.random.random() < 0.25}
        kind |= {"targets": [pick([self.type, "company"])]} if kind["field_type"] == "ref" else {}
        plans = [
            *[lambda: schemas.plan_add(self.type, key, **kind)] * 3,
            *[lambda: schemas.plan_change(self.type, key, **kind)] * 2,
            lambda: schemas.plan_change(self.type, key, merge=pick(["latest", "earliest", "priority", "union"])),
            lambda: schemas.plan_change(self.type, key, choices=["a", "42"]),
            lambda: schemas.plan_change(self.type, key, name=pick([*self.keys, "other"])),
            lambda: schemas.plan_retire(self.type, key),
            lambda: schemas.plan_fold(self.type, key, pick([*self.keys, NAMING[self.type]])),
            lambda: self.with_default(key),
        ]
        if self.changes and self.random.random() < 0.25:
            return self.changes.append(self.owner.undo(pick(self.changes[-3:])).change_id)
        return self.changes.append(schemas.apply(pick(plans)()).change_id)

    def with_default(self, key):
        schema = self.owner.schemas.show(self.type).definition.as_data()
        default = self.pick([{"type": "text", "default": "a"}, {"type": "date", "default": "2027-01-01"}])
        return schema | {"fields": schema["fields"] | {key: default}}


@pytest.mark.parametrize("seed", SEEDS)
def test_any_schema_change_and_its_undo_equal_a_replay(memory, agent, seed):
    editor = Editor(memory, agent, seed)
    for turn in range(14):
        for _ in range(1 if turn else 24):
            with suppress(NeotomaError):
                editor.write()
        try:
            editor.change_schema()
        except NeotomaError:
            continue
        assert memory.verify().problems == []
    assert editor.changes


@pytest.mark.parametrize(
    "plan",
    [
        lambda schemas: schemas.plan_add("contact", "met", field_type="date"),
        lambda schemas: schemas.plan_add("contact", "size", field_type="integer"),
        lambda schemas: schemas.plan_change("contact", "role", name="job"),
        lambda schemas: schemas.plan_change("contact", "role", is_list=True),
        lambda schemas: schemas.plan_change("contact", "role", merge="earliest"),
        lambda schemas: schemas.plan_change("contact", "role", description="What they do."),
        lambda schemas: schemas.plan_retire("contact", "role"),
        lambda schemas: schemas.plan_fold("contact", "size", "notes"),
    ],
    ids=["date", "integer", "rename", "list", "policy", "description", "retire", "fold"],
)
def test_a_change_to_one_field_and_its_undo_reduce_no_entity_in_full(memory, monkeypatch, plan):
    memory.store({"entity_type": "contact", "name": f"P{n}", "role": "Cook", "met": "05 Jan 2027"} for n in range(6))
    memory.store({"entity_type": "contact", "name": f"P{n}", "size": 40 + n} for n in range(3))
    before, reduced, reduce = memory.digest(), [], Projector._reduce
    with monkeypatch.context() as patch:
        patch.setattr(Projector, "_reduce", lambda self, one, *rest: reduced.append(one.id) or reduce(self, one, *rest))
        memory.undo(memory.schemas.apply(plan(memory.schemas)).change_id)
    assert reduced == []
    assert memory.digest() == before
    assert memory.verify().ok


@pytest.mark.parametrize(
    ("records", "definition"),
    [
        ([{"name": "Ana", "size": "42"}, {"name": "Ana", "size": 42}], {"field_type": "integer"}),
        ([{"name": "Ana", "size": "long words " * 80}], {}),
        ([{"name": "Ana", "size": []}], {"is_list": True}),
        ([{"name": "Ana", "size": "2027-01-05"}], {"field_type": "date"}),
        ([{"name": "Ana", "size": "Bo"}, {"name": "Bo"}], {"field_type": "ref", "targets": ["contact"]}),
        ([{"name": "Ana", "size": "Bo"}, {"name": "Ana", "size": "bo"}], {"field_type": "ref", "targets": ["company"]}),
        ([{"name": "Ana Ruiz", "size": "Nita"}], {"name": "nickname"}),
    ],
    ids=["repeat", "long text", "empty list", "date", "ref", "ref repeated", "other name"],
)
def test_what_follows_from_a_promoted_or_retired_value_follows_too(memory, records, definition):
    memory.store({"entity_type": "contact"} | record for record in records)
    memory.schemas.apply(memory.schemas.plan_add("contact", "size", **definition))
    assert memory.verify().problems == []
    memory.schemas.apply(memory.schemas.plan_retire("contact", "size"))
    assert memory.verify().problems == []
