from datetime import UTC, date, datetime, timedelta

import pytest

from neotoma_core import Memory


def last_recorded(memory):
    return memory.changes().items[0].recorded_at


def test_late_news_changes_what_was_true_but_not_what_was_known(memory, put):
    ida = put("contact", name="Ida", role="Clerk", observed_at="2022-01-01")
    before_the_news = last_recorded(memory)
    put("contact", name="Ida", role="Director", observed_at="2023-01-01")
    assert memory.get(ida, at="2024-01-01").fields["role"] == "Director"
    assert memory.get(ida, known_at=before_the_news).fields["role"] == "Clerk"
    assert memory.get(ida, at="2024-01-01", known_at=before_the_news).fields["role"] == "Clerk"


def test_both_clocks_read_through_todays_schema(memory, put):
    ida = put("contact", name="Ida", shoe_size=39, observed_at="2022-01-01")
    known = last_recorded(memory)
    memory.review.approve("shoe_size")
    assert memory.get(ida, at="2023-01-01").fields["shoe_size"] == 39
    assert memory.get(ida, known_at=known).fields["shoe_size"] == 39


@pytest.mark.parametrize("clock", ["at", "known_at"])
def test_entity_cannot_be_read_before_anything_was_said_of_it(memory, put, refused, clock):
    ida = put("contact", name="Ida", observed_at="2022-01-01")
    assert "Nothing was known" in refused(memory.get, ida, **{clock: "2021-01-01"})


@pytest.mark.parametrize("roles", [("Baker", "Clerk"), ("Clerk", "Baker")])
def test_later_write_wins_between_equal_times(memory, put, roles):
    put("contact", name="Ida", role=roles[0], observed_at="2024-05-01T12:00:00Z")
    put("contact", name="Ida", role=roles[1], observed_at="2024-05-01T14:00:00+02:00")
    assert memory.get("Ida").fields["role"] == roles[1]


def test_time_may_be_hours_ahead_but_not_more_than_a_day(memory, put, load, refused):
    now = datetime.now(UTC)
    put("contact", name="Ida", observed_at=now + timedelta(hours=23))
    assert "ahead" in refused(put, "contact", name="Joe", observed_at=now + timedelta(hours=25))
    assert "ahead" in refused(load, "people.csv", "contact", "name\nJoe\n", as_of=now + timedelta(hours=25))


@pytest.mark.parametrize(
    "moment", ["2024-05-01", "2024-05-01T00:00:00Z", date(2024, 5, 1), datetime(2024, 5, 1, tzinfo=UTC)], ids=repr
)
def test_times_are_iso_strings_or_date_objects(memory, put, moment):
    ida = put("contact", name="Ida", observed_at=moment)
    assert memory.why(ida, "name").observations[0].observed_at == datetime(2024, 5, 1, tzinfo=UTC)
    assert memory.get(ida, at=moment).name == "Ida"
    assert (memory.timeline(since=moment).total, memory.timeline(until=moment).total) == (1, 0)


def test_time_without_a_zone_stays_in_the_zone_of_its_write(memory, monkeypatch):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Asia/Tokyo")
    with Memory(memory.path) as in_tokyo:
        in_tokyo.store(
            [{"entity_type": "event", "title": "Tea", "start": "2025-03-10T09:00", "observed_at": "2025-03-01T09:00"}]
        )
        digest = in_tokyo.digest()
    with Memory(memory.path, timezone="America/Lima") as in_lima:
        in_lima.rebuild()
        assert in_lima.digest() == digest
        assert in_lima.get("Tea").fields["start"] == "2025-03-10T00:00:00Z"
        assert in_lima.why("Tea", "start").observations[0].observed_at == datetime(2025, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("zone", "local_day"),
    [("America/Los_Angeles", date(2025, 3, 14)), ("Asia/Shanghai", date(2025, 3, 15)), ("UTC", date(2025, 3, 15))],
)
def test_instant_falls_on_the_readers_day_and_a_date_never_moves(memory, put, names, zone, local_day):
    put("event", title="Call", start="2025-03-15T02:00:00Z")
    put("event", title="Fair", start="2025-03-15")
    put("contact", name="Ida", birthday="1990-03-15")
    with Memory(memory.path, timezone=zone) as reader:
        days = {item.entity_name: item.day for item in reader.timeline(kind="dated").items}
        assert days == {"Call": local_day, "Fair": date(2025, 3, 15), "Ida": date(1990, 3, 15)}
        assert "Call" in names(reader.find("event", [f"start={local_day}"]))
        assert "Fair" in names(reader.find("event", ["start=2025-03-15"]))
        assert names(reader.find("event", [f"start<{local_day}"])) == []
        assert reader.timeline("Ida", since="1990-03-15", until="1990-03-16").total == 1
        assert reader.get("Ida").fields["birthday"] == "1990-03-15"


def test_due_date_repeated_and_then_moved_is_one_item_and_one_change(memory, put):
    memory.store([{"entity_type": "task", "title": "Pack", "due_date": "2025-03-01"}] * 1500)
    task = put("task", title="Pack", due_date="2025-04-01")
    assert [item.day for item in memory.timeline(task, kind="dated").items] == [date(2025, 4, 1)]
    created, moved = memory.timeline(task, kind="changed").items
    assert created.created
    assert [(one.field, one.before, one.after) for one in moved.changes] == [("due_date", "2025-03-01", "2025-04-01")]


def test_cleared_date_leaves_the_timeline(memory, put):
    put("task", title="Pack", due_date="2025-03-01")
    put("task", title="Pack", due_date=None)
    assert memory.timeline(kind="dated").total == 0


def test_late_observation_takes_its_place_among_the_changes(memory, put):
    for day, role in [("2021-01-01", "Clerk"), ("2023-01-01", "Clerk"), ("2022-01-01", "Baker")]:
        ida = put("contact", name="Ida", role=role, observed_at=day)
    changes = [
        (item.day.year, change.after)
        for item in memory.timeline(ida).items
        for change in item.changes
        if change.field == "role"
    ]
    assert changes == [(2021, "Clerk"), (2022, "Baker"), (2023, "Clerk")]


def test_range_includes_since_and_excludes_until(memory, put):
    for day in range(1, 5):
        put("task", title=f"Day {day}", due_date=f"2025-03-0{day}")
    items = memory.timeline(since="2025-03-02", until="2025-03-04").items
    assert [item.entity_name for item in items] == ["Day 2", "Day 3"]


@pytest.mark.parametrize(("clock", "order"), [("observed", ["Joe", "Ida"]), ("recorded", ["Ida", "Joe"])])
def test_timeline_follows_either_clock(memory, put, clock, order):
    put("contact", name="Ida", observed_at="2024-01-01")
    put("contact", name="Joe", observed_at="2020-01-01")
    assert [item.entity_name for item in memory.timeline(clock=clock).items] == order


def test_import_is_observed_as_of_its_date_and_never_at_a_due_date(memory, put, load):
    put("task", title="Pack", priority="high", observed_at="2024-06-01")
    load("old.csv", "task", "title,priority,due\nPack,low,2025-01-01\n", as_of="2024-01-01")
    assert memory.get("Pack").fields["priority"] == "high"
    assert memory.why("Pack", "due_date").observations[0].observed_at == datetime(2024, 1, 1, tzinfo=UTC)


def test_preview_and_report_of_an_import_list_the_values_that_it_changes(memory, put, load):
    put("contact", name="Ida", role="Clerk")
    for dry_run, role in [(True, "Clerk"), (False, "Director")]:
        report = load("people.csv", "contact", "name,role\nIda,Director\nJoe,Baker\n", dry_run=dry_run)
        assert [(one.entity_name, one.before, one.after) for one in report.overwrites] == [("Ida", "Clerk", "Director")]
        assert memory.get("Ida").fields["role"] == role
