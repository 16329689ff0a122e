import pytest

from neotoma_core import NeotomaError

COSTS = {"Roof": 900, "Shed": "40.50", "Gate": "about 70", "Path": "1.200", "Pond": None}


@pytest.fixture(params=["project", "job"], ids=["a type with a schema", "a type without"])
def kind(request, memory):
    common = {"entity_type": request.param, "currency": "EUR", "observed_at": "2025-01-01"}
    for month, (name, cost) in enumerate(COSTS.items(), 1):
        memory.store(
            common | {"name": name, "Begun On": f"2024-0{month % 2 + 1}-05"} | ({"cost": cost} if cost else {})
        )
    return request.param


def test_preserved_values_are_read_only_on_request(memory, kind):
    with pytest.raises(NeotomaError, match="--preserved"):
        memory.find(kind, ["cost>50"])
    before, found = memory.digest(), memory.find(kind, iter(["cost>50"]), preserved=True)
    assert ([one.preserved["cost"] for one in found.items], found.unreadable) == ([900], 2)
    assert [one.name for one in memory.find(kind, ["cost>50"], preserved=True, unreadable=True).items] == [
        "Gate",
        "Path",
    ]
    assert [one.name for one in memory.find(kind, {"cost": "about 70"}, preserved=True).items] == ["Gate"]
    assert [one.name for one in memory.find(kind, ["cost="], preserved=True).items] == ["Pond"]
    assert memory.find(kind, sort="begun_on", preserved=True).items[0].name == "Shed"
    assert memory.digest() == before


def test_a_sum_of_preserved_values_counts_what_it_cannot_read(memory, kind):
    totals = memory.totals(kind, by="begun_on:month", sum="cost", preserved=True)
    groups = [(one.label, one.count, one.sum, one.currency) for one in totals.items]
    assert (groups, totals.unreadable) == ([("2024-01", 2, "40.50", "EUR"), ("2024-02", 3, "900.00", "EUR")], 2)


def test_preserved_values_are_summed_as_of_a_time_and_in_their_latest_spelling(memory, kind):
    memory.store({"entity_type": kind, "name": "Roof", "Cost": 1000, "observed_at": "2025-06-01"})
    sums = [memory.totals(kind, sum="cost", preserved=True, at=at).items[0].sum for at in ("2025-03-01", None)]
    assert sums == ["940.50", "1040.50"]
