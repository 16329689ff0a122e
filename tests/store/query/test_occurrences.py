import random
from datetime import date, datetime, timedelta
from itertools import islice

import pytest
from dateutil.rrule import rrulestr

from neotoma_core import Memory
from neotoma_core.model.values.repeat_rules import Budget, clock_times, read_rule


def starts(memory, **arguments):
    return [item.at for item in memory.timeline(kind="dated", limit=None, **arguments).items]


@pytest.mark.parametrize(
    "rule",
    [
        "DAILY", "DAILY;BYMONTH=1,6;BYHOUR=8,20", "WEEKLY", "WEEKLY;BYDAY=TU,SU;WKST=SU", "WEEKLY;BYDAY=TU,SU",
        "MONTHLY", "MONTHLY;BYDAY=-1FR,2MO", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1", "MONTHLY;BYMONTHDAY=-1,15",
        "YEARLY", "YEARLY;BYWEEKNO=1,53;BYDAY=MO,FR", "YEARLY;BYDAY=20MO", "YEARLY;BYYEARDAY=-1,100",
        "YEARLY;BYMONTH=11;BYDAY=4TH", "HOURLY;BYDAY=MO;BYMINUTE=0,30", "MINUTELY;BYHOUR=9", "SECONDLY",
    ],
)  # fmt: skip
def test_a_rule_gives_the_times_that_dateutil_gives(rule):
    chance = random.Random(rule)
    for interval in (1, 2, 7):
        start = datetime.fromisoformat("2020-01-01") + timedelta(minutes=chance.randrange(10**6))
        text = f"FREQ={rule};INTERVAL={interval}"
        expected = list(islice((one for one in rrulestr(text, dtstart=start) if one > start), 40))
        for first in (start, expected[20]):
            found = clock_times(read_rule(text), start, first.date(), expected[-1].date(), Budget(10**6))
            wanted = [one for one in expected if one >= first]
            assert list(islice((one for one in found if one >= first), len(wanted))) == wanted


def test_a_bare_rule_keeps_the_writers_clock_across_summer_time(memory, monkeypatch):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Europe/Berlin")
    event = {"title": "Yoga", "start": "2024-03-25T09:00", "end": "2024-03-25T10:00"}
    with Memory(memory.path) as berlin:
        berlin.store([{"entity_type": "event", "recurrence": "FREQ=WEEKLY;COUNT=2", **event}])
    found = memory.timeline(kind="dated")
    assert [(item.at, item.end) for item in found.items] == [
        ("2024-03-25T08:00:00Z", "2024-03-25T09:00:00Z"), ("2024-04-01T07:00:00Z", "2024-04-01T08:00:00Z"),
    ]  # fmt: skip
    assert (found.repeats_until, found.warnings) == (None, [])
    assert [item.field for item in memory.timeline(kind="dated", clock="recorded").items].count("start") == 1


@pytest.mark.parametrize(
    ("start", "rule", "days"),
    [
        ("2024-01-01", "RRULE:FREQ=DAILY;UNTIL=20240103\nEXDATE:20240101\nRDATE:20240109", [2, 3, 9]),
        ("2024-01-01T23:00Z", "FREQ=DAILY;UNTIL=20240103 EXDATE;VALUE=DATE:20240102", [1, 3]),
        ("2024-01-01T09:00Z", "FREQ=DAILY;COUNT=3\nEXDATE;TZID=Europe/Berlin:20240102T100000", [1, 3]),
        ("2024-01-01", "FREQ=WEEKLY;BYDAY=TU;COUNT=2", [1, 2]),
    ],
)
def test_until_count_and_listed_dates_shape_a_series(memory, put, start, rule, days):
    put("event", title="Run", start=start, recurrence=rule)
    assert [int(at[8:10]) for at in starts(memory)] == days


def test_occurrences_page_in_order_with_the_rest_decades_later(memory, put):
    put("event", title="Run", start="1990-01-01T09:00Z", recurrence="FREQ=DAILY")
    put("event", title="Rent", start="1990-01-02", recurrence="FREQ=MONTHLY")
    put("event", title="Tea", start="2070-01-02T08:00Z")
    window = {"since": "2070-01-01", "until": "2070-01-04"}
    names = ["Run", "Rent", "Tea", "Run", "Run"]
    for newest_first in (False, True):
        pages = [memory.timeline(**window, limit=2, offset=n, newest_first=newest_first) for n in (0, 2, 4)]
        assert [item.entity_name for page in pages for item in page.items] == names[:: -1 if newest_first else 1]
        assert {page.total for page in pages} == {5}
    assert [one.count for one in memory.activity(**window).items] == [1, 3, 1]
    assert memory.verify().ok


def test_every_filter_applies_to_occurrences(memory, agent, put, tmp_path):
    run = put("event", title="Run", start="2020-01-01", recurrence="FREQ=DAILY;COUNT=3", attendees=["Ana"])
    agent.store([{"entity_type": "event", "title": "Swim", "start": "2020-01-01", "rrule": "FREQ=DAILY;COUNT=5"}])
    (tmp_path / "a.ics").write_text("BEGIN:VEVENT\nDTSTART:20200101\nRRULE:FREQ=DAILY;COUNT=7\nEND:VEVENT\n")
    memory.import_file(tmp_path / "a.ics")
    for filters, total in [
        ({"entity": run}, 3), ({"entity": "Ana"}, 0), ({"entity": "Ana", "hops": 1}, 3), ({"actor": "assistant"}, 5),
        ({"text": "swim"}, 5), ({"source": memory.sources().items[0].id}, 7), ({"entity_type": "event"}, 15),
        ({"entity_type": "task"}, 0), ({"kind": "changed"}, 0),
    ]:  # fmt: skip
        assert memory.timeline(until="2021", **filters).total == total
        assert sum(one.count for one in memory.activity(until="2021", **filters).items) == total


@pytest.mark.parametrize("rule", ["FREQ=DAILY", "FREQ=DAILY;UNTIL=99991231"])
def test_an_endless_rule_stops_a_year_on_and_says_so(memory, put, rule):
    put("event", title="Run", start="2020-01-01", recurrence=rule)
    found = memory.timeline(since="2101-03-01")
    assert (found.total, found.repeats_until) == (365, date(2102, 3, 1))
    last = memory.timeline(newest_first=True, limit=1)
    assert last.items[0].day + timedelta(days=1) == last.repeats_until
    assert last.repeats_until.year == memory.changes().items[0].recorded_at.year + 1
    assert memory.timeline(until="2021").repeats_until is None


@pytest.mark.parametrize(
    "rule",
    ["every Tuesday", "FREQ=SECONDLY", "FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
     "FREQ=DAILY;INTERVAL=0", "FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", "FREQ=MINUTELY;COUNT=999999999"],
)  # fmt: skip
def test_a_hopeless_rule_shows_its_start_and_says_why(memory, put, rule):
    put("event", title="Odd", start="2020-01-01T09:00Z", recurrence=rule)
    found = memory.timeline(kind="dated")
    assert [item.at for item in found.items] == ["2020-01-01T09:00:00Z"]
    assert found.warnings[0].startswith('"Odd" is shown only at its start')


def test_the_agenda_shows_occurrences_but_not_a_cancelled_one(memory, put):
    series = put("event", title="Run", start="2020-01-06", recurrence="FREQ=WEEKLY")
    off = put("event", title="Run", start="2024-01-08", series=series, status="cancelled")
    assert [one.day.day for one in memory.agenda(date(2024, 1, 1)).items] == [1, 15, 22, 29]
    memory.delete(off)
    assert memory.agenda(date(2024, 1, 1)).total == 5
