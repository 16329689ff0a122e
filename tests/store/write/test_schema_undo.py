"""Random edits of one schema, undone and brought back in any order."""

import os
import random

import pytest

from neotoma_core import NeotomaError


def edit(schemas, draw):
    a, b = draw.sample("abcd", 2)
    plans = [
        lambda: schemas.plan_add("contact", a),
        lambda: schemas.plan_add("contact", a, field_type="integer"),
        lambda: schemas.plan_change("contact", a, name=b),
        lambda: schemas.plan_change("contact", a, field_type=draw.choice(["text", "integer"])),
        lambda: schemas.plan_change("contact", draw.choice([a, "notes"]), aliases=[b]),
        lambda: schemas.plan_retire("contact", a),
        lambda: schemas.plan_rollback("contact", draw.randint(1, 4)),
    ]
    return schemas.apply(draw.choices(plans, [3, 3, 2, 2, 2, 1, 0.3])[0]())


@pytest.mark.parametrize("seed", range(max(int(os.environ.get("NEOTOMA_TEST_SEEDS", 0)), 2)))
def test_any_undo_is_refused_for_a_named_change_or_can_be_taken_back(memory, put, seed):
    draw, made = random.Random(seed), []
    put("contact", name="Ana", a=1, b="x", c=3, d=4)

    def state():
        return memory.schemas.show("contact").definition.model_dump_json(), memory.digest()

    built_in = state()
    for _ in range(40):
        before, is_undo = state(), made and draw.random() < 0.4
        try:
            receipt = memory.undo(draw.choice(made)) if is_undo else edit(memory.schemas, draw)
        except NeotomaError as refusal:
            assert state() == before
            if is_undo and refusal.code != "already_undone":
                named = memory.change(refusal.details.get("blocker") or refusal.details["base"])
                assert named.undone == (refusal.code == "base_undone")
            continue
        if not receipt.summary.startswith("Nothing changed"):
            after, undo = state(), memory.undo(receipt.change_id)
            assert state() == before
            made += [receipt.change_id, memory.undo(undo.change_id).change_id][: 1 + bool(is_undo)]
            assert state() == after
    if standing := [one.id for one in memory.changes(kind="schema", limit=None).items if not one.undone]:
        memory.undo(standing)
    assert memory.verify().ok
    assert state() == built_in
