import os
import random
from datetime import date, timedelta

import pytest

from neotoma_core import Memory

FIRST = date(2027, 2, 10)


def on(number):
    return FIRST + timedelta(days=number)


def planned(chance):
    """Return records, and the days on which each name is on, worked out without the agenda."""
    records, days = [], {}
    for n in range(3):
        start, length, every = chance.randrange(-20, 40), chance.choice([0, 0, 3]), chance.choice([5, 7])
        starts = list(range(start, 500, every))
        dropped, moved, off = chance.sample(starts[1:8], 3)
        clock, end = chance.choice([("", ""), ("T00:15", "T01:00"), ("T23:00", "T23:45")])
        rule = f"RRULE:FREQ=DAILY;INTERVAL={every}\nEXDATE:{on(dropped):%Y%m%d}"
        times = {"start": f"{on(start)}{clock}", "end": f"{on(start + length)}{end}"}
        records.append({"entity_type": "event", "title": f"Class{n}", "recurrence": rule, **times})
        edit = {"entity_type": "event", "series": f"Class{n}"}
        records.append(
            edit | {"title": f"Moved{n}", "start": str(on(moved + 1)), "original_start": f"{on(moved)}{clock}"}
        )
        records.append(edit | {"title": f"Off{n}", "start": f"{on(off)}{clock}", "status": "cancelled"})
        days[f"Class{n}"] = {on(one + k) for one in set(starts) - {dropped, moved, off} for k in range(length + 1)}
        days[f"Moved{n}"] = {on(moved + 1)}
    for n in range(3):
        start, length = chance.randrange(-10, 50), chance.randrange(1, 20)
        kind, keys = chance.choice([("event", ("start", "end")), ("stay", ("check_in", "check_out"))])
        records.append(
            {"entity_type": kind, "name": f"Trip{n}", keys[0]: str(on(start)), keys[1]: str(on(start + length))}
        )
        days[f"Trip{n}"] = {on(start + k) for k in range(length + 1)}
        ends, spelling = on(chance.randrange(60)), chance.choice(["%Y-%m-%d", "%d %B %Y"])
        records.append({"entity_type": f"permit{n}", "name": f"Permit{n}", "expires": ends.strftime(spelling)})
        days[f"Permit{n}"] = {ends}
    born = on(chance.randrange(60))
    for name, birthday, day in (("Leap", "1988-02-29", date(2027, 2, 28)), ("Shy", f"--{born:%m-%d}", born)):
        records.append({"entity_type": "contact", "name": name, "birthday": birthday})
        days[name] = {day}
    return [one | {"observed_at": "2020-01-01"} for one in records], days


@pytest.mark.parametrize("seed", range(int(os.environ.get("NEOTOMA_TEST_SEEDS", "3"))))
def test_recall_the_brief_home_and_the_timeline_agree_on_what_is_on(memory, seed):
    chance = random.Random(seed)
    records, days = planned(chance)
    with Memory(memory.path, timezone=chance.choice(["Europe/Berlin", "America/Los_Angeles"])) as local:
        for record in records:
            local.store(record)
        for _ in range(8):
            first = on(chance.randrange(60))
            after = first + timedelta(days=chance.choice([1, 1, 2, 7, 30]))
            last = after - timedelta(days=1)

            def during(first, after):
                return {name for name, own in days.items() if any(first <= day < after for day in own)}

            expected, home = during(first, after), local.agenda(first, after, limit=None)
            assert {one.entity.name for one in home.items} == expected
            timeline = local.timeline(since=first, until=after, kind="dated", limit=None).items
            assert {one.entity_name for one in timeline if not one.cancelled} == expected
            assert {one.entity_name for one in timeline if one.cancelled} == {one.entity.name for one in home.cancelled}
            assert sum(one.count for one in local.activity(since=first, until=after, kind="dated").items) == len(
                timeline
            )
            one_day = local.day(first, limit=None).items
            assert {one.entity.name for one in one_day if not one.cancelled} == during(first, first + timedelta(days=1))
            told = local.recall(f"What is on from {first} to {last}?", 50_000, now=FIRST)
            assert {one.name for one in told.pieces if not one.name.startswith("Off")} == expected
            assert f"Total: {home.total}." in told.text or not expected
            active = {one.name for one in local.brief(50_000, now=first).tiers[1].items}
            assert expected <= active <= during(first, date.max)


def test_an_event_that_ends_at_midnight_is_not_on_the_next_day(memory, put):
    put("event", title="Dance", start="2027-03-01T20:00", end="2027-03-02T00:00")
    put("event", title="Night train", start="2027-03-01T22:00", end="2027-03-02T07:00")
    put("event", title="Canceled: Lunch", start="2027-03-02T12:00")
    found = memory.agenda("2027-03-02", "2027-03-03")
    assert [(one.entity.name, one.time, one.last_day) for one in found.items] == [
        ("Night train", None, date(2027, 3, 2))
    ]
    assert [one.entity.name for one in found.cancelled] == ["Canceled: Lunch"]
