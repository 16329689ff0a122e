from collections import Counter
from datetime import timedelta

import pytest

from neotoma_core import Memory, NeotomaError


@pytest.fixture
def story(memory, agent):
    memory.import_file("a.csv", "task", content=b"title,due\nFix boiler,2026-03-29\nPaint,1999-12-31\n")
    agent.store({"entity_type": "event", "title": "Boiler visit", "start": "2026-03-01T02:00:00Z"})
    agent.store({"entity_type": "task", "title": "Paint", "status": "done"})


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"actor": "assistant", "kind": "changed"}, ["Boiler visit", "Paint"]),
        ({"text": "boiler", "kind": "dated"}, ["Boiler visit", "Fix boiler"]),
        ({"text": "boiler", "entity_type": "task"}, ["Fix boiler", "Fix boiler"]),
        ({"text": '"'}, []),
    ],
)
def test_timeline_is_filtered(memory, story, filters, expected):
    assert [item.entity_name for item in memory.timeline(**filters).items] == expected


def test_timeline_of_one_source_has_only_what_that_file_said(memory, story):
    timeline = memory.timeline(source=memory.sources().items[0].id)
    assert (timeline.total, {item.observation.source.name for item in timeline.items}) == (4, {"a.csv"})


def test_misspelt_filter_is_refused(memory):
    with pytest.raises(NeotomaError, match="no filter actr"):
        memory.timeline(actr="assistant")


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Kolkata"])
@pytest.mark.parametrize("clock", ["observed", "recorded"])
@pytest.mark.parametrize(
    ("period", "start"),
    [
        ("day", lambda day: day),
        ("week", lambda day: day - timedelta(day.weekday())),
        ("month", lambda day: day.replace(day=1)),
        ("year", lambda day: day.replace(month=1, day=1)),
    ],
)
def test_activity_bins_exactly_the_items_of_the_timeline(memory, put, story, zone, clock, period, start):
    put("task", title="Never", due="9999-12-31"), put("task", title="Long ago", due="0001-01-01")
    with Memory(memory.path, timezone=zone) as reader:
        expected = Counter((start(item.day), item.entity_type) for item in reader.timeline(clock=clock).items)
        assert {(row.day, row.type): row.count for row in reader.activity(clock=clock, period=period).items} == expected


@pytest.fixture
def payments(memory):
    rows = "".join(f"2020-01-{day:02},-3.50,Cafe {day}\n" for day in range(1, 8))
    memory.undo(
        memory.import_file("a.csv", "transaction", content=b"date,amount,description\n" + rows.encode()).change_id
    )
    memory.import_file("a.csv", "transaction", content=b"date,amount,description\n" + rows.encode())


@pytest.mark.parametrize("clock", ["observed", "recorded"])
def test_each_payment_is_one_line_across_pages_and_counts(memory, payments, clock):
    pages = [memory.timeline(clock=clock, limit=3, offset=offset) for offset in (0, 3, 6)]
    assert [item.entity_name for page in pages for item in page.items] == [f"Cafe {day}" for day in range(1, 8)]
    assert pages[0].total == sum(row.count for row in memory.activity(clock=clock).items) == 7


def test_old_payments_happened_on_their_own_dates_and_a_later_edit_when_it_was_made(memory, put, payments):
    assert memory.timeline(since="2021-01-01").total == 0
    put("transaction", entity_id=memory.timeline().items[0].entity_id, category="Coffee")
    put("contact", name="Ana", birthday="1980-01-01")
    assert [(item.entity_name, item.created) for item in memory.timeline(since="2021-01-01").items] == [
        ("Cafe 1", False),
        ("Ana", True),
    ]
    assert memory.verify().ok
