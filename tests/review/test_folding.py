import pytest

from neotoma_core import NeotomaError


@pytest.fixture
def priced(memory):
    for name, kind in (("price", "integer"), ("cost", "decimal")):
        memory.schemas.apply(memory.schemas.plan_add("project", name, field_type=kind))
    values = {"Roof": {"price": 900}, "Shed": {"cost": "40.50"}, "Gate": {"price": 70, "cost": 60}, "Path": {"fee": 5}}
    memory.store([{"entity_type": "project", "name": name, **more} for name, more in values.items()])


def test_a_folded_field_is_previewed_keeps_its_sources_and_is_undone(memory, priced):
    before, plan = memory.digest(), memory.schemas.plan_fold("project", "cost", "price")
    preview = memory.schemas.preview(plan)
    assert "Folded cost into price" in preview.diff
    assert [one.value for one in preview.failures] == [60]
    source = memory.why("Shed", "cost").observations[0].source
    receipt = memory.schemas.apply(plan)
    assert (memory.get("Shed").fields["price"], memory.get("Gate").preserved) == ("40.50", {"cost": 60})
    assert memory.why("Shed", "price").observations[0].source == source
    memory.undo(receipt.change_id)
    assert memory.digest() == before


def test_a_preserved_name_is_folded_and_a_rule_follows_its_field(memory, priced):
    memory.filing_rules.add("project", where=["cost<50"], set={"notes": "small"})
    for name in ("cost", "fee"):
        memory.schemas.apply(memory.schemas.plan_fold("project", name, "price"))
    assert {one.name for one in memory.find("project", where={"notes": "small"}).items} == {"Shed", "Path"}


@pytest.fixture
def cars(memory):
    records = [("car", "Golf", {"seats": 5}), ("car", "Polo", {"seats": 4}), ("asset", "Golf", {"worth": 900})]
    memory.store([{"entity_type": kind, "name": name, **more} for kind, name, more in records])
    memory.review.approve(["car", "asset"])


def test_a_folded_type_brings_its_fields_merges_what_is_the_same_and_is_undone(memory, cars):
    before, plan = memory.digest(), memory.schemas.plan_fold_type("car", "asset")
    assert memory.schemas.preview(plan).joined == 1
    receipt = memory.schemas.apply(plan)
    assert "car" not in [one.name for one in memory.schemas.list().items]
    assert (memory.find("car").total, memory.get("Golf").fields) == (2, {"name": "Golf", "worth": "900", "seats": 5})
    assert memory.verify().ok
    after, undo = memory.digest(), memory.undo(receipt.change_id)
    assert memory.digest() == before
    memory.undo(undo.change_id)
    assert memory.digest() == after


@pytest.mark.parametrize(
    ("method", "names", "code"),
    [
        ("plan_fold", ("project", "title", "name"), "same_field"),
        ("plan_fold", ("project", "nothing", "name"), "no_field"),
        ("plan_fold", ("project", "notes", "external_id"), "common_field"),
        ("plan_fold_type", ("task", "task"), "same_type"),
        ("plan_fold_type", ("task", "project"), "built_in_type"),
        ("plan_fold_type", ("nothing", "project"), "no_type"),
    ],
)
def test_a_fold_that_cannot_be_is_refused(memory, method, names, code):
    with pytest.raises(NeotomaError) as refusal:
        getattr(memory.schemas, method)(*names)
    assert refusal.value.code == code


def test_an_alias_that_comes_back_does_not_swallow_a_type_made_since(memory):
    memory.store({"entity_type": "job", "name": "Roof"})
    undo = memory.undo(memory.schemas.apply(memory.schemas.plan_fold_type("job", "project")).change_id)
    made = memory.schemas.apply(memory.schemas.plan_create("job"))
    with pytest.raises(NeotomaError, match=f"Undo {made.change_id} first"):
        memory.undo(undo.change_id)
