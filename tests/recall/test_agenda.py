from datetime import date

import pytest

from neotoma_core import NeotomaError


def test_the_agenda_pages_through_all_kinds_in_order(memory, put):
    put("task", title="Pack", due_date="2027-03-03")
    put("event", title="Party", start="2027-03-02T19:00:00Z")
    put("event", title="Later", start="2027-03-04")
    put("contact", name="Ada", birthday="1990-03-01")
    found = memory.agenda("2027-03-01", "2027-03-04", limit=2, offset=1)
    assert [(one.kind, one.entity.name, one.day) for one in found.items] == [
        ("event", "Party", date(2027, 3, 2)),
        ("task", "Pack", date(2027, 3, 3)),
    ]
    assert found.total == 3
    assert memory.find("event", found.events.where).total == found.event_count == 1


def test_an_empty_store_has_an_empty_agenda(memory):
    assert (memory.agenda().items, memory.agenda().total) == ([], 0)


@pytest.mark.parametrize("until", ["2027-02-28", "2029-01-01"])
def test_a_period_that_is_backwards_or_too_long_is_refused(memory, until):
    with pytest.raises(NeotomaError, match="0 to 366 days") as refusal:
        memory.agenda("2027-03-01", until)
    assert refusal.value.code == "bad_period"
