"""A new ref field is previewed by resolving each text once, and shows what making the whole change shows."""

import pytest

from neotoma_core import Memory
from neotoma_core.review import preview
from neotoma_core.store import schemas

BANKS = ["ING", "ing", "N26", "Twin", "Gone", None, 7, ["N26", "Triodos"], "bo@example.org", "P3"]


@pytest.fixture
def people(memory):
    memory.store([{"entity_type": "company", "entity_id": "new", "name": n} for n in ("N26", "Twin", "Twin", "Gone")])
    memory.delete("Gone")
    memory.store([{"entity_type": "contact", "name": f"P{n}", "bank": BANKS[n % 10]} for n in range(80)])
    later = [("P0", {"bank": "Later"}), ("P1", {"bank": None}), ("P2", {"Bank": "Other key"}), ("P10", {"bank": "N26"})]
    memory.store([{"entity_type": "contact", "name": name, **said} for name, said in later])
    memory.store([{"entity_type": "contact", "name": "Left", "bank": bank} for bank in ("Never started", None)])
    memory.merge("P20", "P22")
    return memory


@pytest.mark.parametrize("is_list", [False, True])
@pytest.mark.parametrize("targets", [["company"], ["contact"], ["company", "contact"]])
def test_the_preview_equals_a_rehearsal_of_the_whole_change(people, monkeypatch, targets, is_list):
    plan = people.schemas.plan_add("contact", "bank", field_type="ref", targets=targets, is_list=is_list)
    quick = people.schemas.preview(plan)
    monkeypatch.setattr(preview, "_only_adds_fields", lambda *_: False)
    assert quick == people.schemas.preview(plan)
    assert quick.converted > 10


def test_an_agent_can_write_while_many_texts_are_resolved(people, monkeypatch):
    real = schemas.resolver

    def resolver(writer):
        with Memory(people.path, actor="assistant") as agent:
            agent.store({"entity_type": "note", "title": "Meanwhile"})
        return real(writer)

    monkeypatch.setattr(preview, "_MANY_TEXTS", 2)
    monkeypatch.setattr(schemas, "resolver", resolver)
    assert people.schemas.preview(
        people.schemas.plan_add("contact", "bank", field_type="ref", targets=["company"])
    ).created
    assert people.find("note").total == 1


def test_a_new_type_with_short_names_is_previewed_as_its_rehearsal_shows_it(memory, monkeypatch):
    memory.store([{"entity_type": "contact", "name": name} for name in ("Ines Mora", "Jon Aas")])
    drivers = ["Ines", "Jon Aas", "Jon", "Nobody Known", None]
    rows = [{"name": f"Run {n}", "km": n, "driver": drivers[n % 5]} for n in range(60)]
    rows.append({"name": "Twice", "driver": "Ines", "Driver": "Jon"})
    memory.store([{"entity_type": "run", **row} for row in rows])
    quick = memory.review.preview("run")
    monkeypatch.setattr(preview, "_refers_to_others", lambda *_: False)
    assert quick == memory.review.preview("run")
    assert quick.unconverted == 12 + 1  # The stranger, and the second driver of one run.
