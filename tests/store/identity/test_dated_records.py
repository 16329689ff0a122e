from datetime import date, timedelta

import pytest

SAID = {"observed_at": "2026-06-01"}


def count(agent, *records):
    for record in records:
        agent.store([{"entity_type": "thing", "name": "It", **SAID, **record}])
    return agent.find("thing").total


def approve_type(memory):
    [card] = memory.review.pending().items
    memory.review.approve(card.id)
    return memory.schemas.show("thing").definition.identity.distinguishing


TWO = [
    ({"date": "2026-03-01", "cost": 20}, {"date": "2026-04-01", "cost": 20}),
    ({"date": "2028-03-01"}, {"date": "2028-04-01"}),
    ({"gewogen_am": "14.03.2026", "kg": 80}, {"gewogen_am": "01.04.2026", "kg": 79}),
    ({"le": "3 mars 2026"}, {"le": "9 avril 2026"}),
    ({"測定日": "2026年3月5日"}, {"測定日": "2026年4月5日"}),
    ({"at": "2026-03-01T08:00", "pulse": 60}, {"at": "2026-03-01T20:00", "pulse": 72}),
    ({"measured": "2026-03-01", "level": 4.2}, {"noted": "2026-04-01", "level": 4.9}),
    ({"from": "2026-03-01", "to": "2026-03-08"}, {"from": "2026-05-01", "to": "2026-05-04"}),
    ({"given": "2025-03-01", "next_due": "2026-03-01"}, {"given": "2026-03-01", "next_due": "2027-03-01"}),
]
ONE = [
    ({"date": "2026-03-01"}, {"Date": "March 1, 2026", "cost": 20}),
    ({"date": "2026-03-01"}, {"cost": 20}),
    ({"stage": "agreed"}, {"stage": "paid", "paid": "2026-03-01"}),
    ({"stage": "agreed", "agreed": "2026-02-01"}, {"stage": "paid", "paid": "2026-03-01"}),
    ({"price": 9, "valid_from": "2025-01-01"}, {"price": 11, "valid_from": "2026-01-01"}),
    ({"miete": 900, "gültig_ab": "2025-01-01"}, {"miete": 950, "gültig_ab": "2026-01-01"}),
    ({"cuota": 30, "desde": "2025-01-01"}, {"cuota": 35, "desde": "2026-01-01"}),
    ({"scadenza": "2026-02-01"}, {"scadenza": "2026-08-01"}),
    ({"lejár": "2028-02-01"}, {"lejár": "2038-02-01"}),
    ({"szám": "PX-449120", "lejár": "2026-07-01"}, {"szám": "PX-449120", "lejár": "2026-10-01"}),
    ({"make": "Brio"}, {"serviced": "2025-03-01"}, {"serviced": "2026-03-01"}),
]


@pytest.mark.parametrize("records", TWO)
def test_records_of_one_name_on_two_dates_are_two_before_and_after_approval(memory, agent, records):
    assert count(agent, *records, records[0]) == 2
    assert approve_type(memory)
    assert count(agent, records[1]) == 2
    assert not [card for card in memory.review.pending().items if card.kind == "duplicate"]


@pytest.mark.parametrize("records", TWO[:6] + TWO[7:])
def test_a_type_approved_after_one_occurrence_keeps_the_next_apart(memory, agent, records):
    count(agent, records[0])
    approve_type(memory)
    assert count(agent, records[1]) == 2


@pytest.mark.parametrize("records", ONE)
def test_a_term_or_a_further_detail_is_a_new_version_of_one_thing(agent, records):
    assert count(agent, *records) == 1


@pytest.mark.parametrize("records", ONE[2:3] + ONE[4:9] + ONE[10:])
def test_a_term_does_not_become_distinguishing(memory, agent, records):
    count(agent, *records)
    assert approve_type(memory) == []


def test_records_of_one_date_that_name_different_entities_are_two(memory, agent, put):
    put("contact", name="Ada Moss"), put("contact", name="Ben Moss"), put("contact", name="Cy Moss")
    day = {"date": "2026-03-01"}
    assert count(agent, day | {"for": "Ada Moss", "state": "Booked"}, day | {"for": "Ben Moss"}) == 2
    assert count(agent, day | {"for": "ada moss", "state": "Done"}) == 2
    assert approve_type(memory) == ["date", "for"]
    assert count(agent, day | {"for": "Cy Moss"}) == 3


def test_the_named_entities_may_come_in_the_same_write(agent):
    jabs = [{"entity_type": "jab", "name": "Rabies", "date": "2026-03-01", "pet": pet} for pet in ("Rex", "Tom")]
    agent.store([*jabs, {"entity_type": "pet", "name": "Rex"}, {"entity_type": "pet", "name": "Tom"}])
    assert agent.find("jab").total == 2


def test_a_day_is_found_again_among_many(agent):
    days = [{"entity_type": "weight", "name": "Me", "date": date(2026, 1, 1) + timedelta(n)} for n in range(60)]
    agent.store([*days, days[3], days[50]])
    assert not any(one.created for one in agent.store([days[0], days[59]]).entities)
    assert agent.find("weight").total == 60


def test_an_undone_occurrence_does_not_lend_its_id_to_another(memory, agent):
    cut = {"entity_type": "expense", "title": "Haircut"}
    undo = memory.undo(agent.store([cut | {"date": "2026-03-01"}]).change_id)
    agent.store([cut | {"date": "2026-04-01"}])
    memory.undo(undo.change_id)
    assert memory.find("expense").total == 2


@pytest.mark.parametrize("is_approved", [False, True])
def test_recall_gives_every_occurrence_of_a_name_in_order(memory, agent, is_approved):
    count(agent, *({"name": "Water gauge", "level": f"{n}7 cm", "noted": f"2026-0{n}-01"} for n in (1, 2, 3)))
    if is_approved:
        approve_type(memory)
    text = memory.recall("How has the water gauge changed?", budget=1500).text
    assert text.index("17 cm") < text.index("27 cm") < text.index("37 cm")
