import pytest

from neotoma_core import Memory

NOW = "2027-03-17"  # A Wednesday.


@pytest.fixture(scope="module")
def household(tmp_path_factory):
    records = [
        {"entity_type": "event", "title": "Choir", "start": "2026-01-01T19:00", "recurrence": "FREQ=WEEKLY"},
        {"entity_type": "event", "title": "Picnic", "start": "2027-03-20", "status": "cancelled"},
        {"entity_type": "event", "title": "Fair", "start": "2027-03-19", "end": "2027-03-21"},
        {"entity_type": "task", "title": "Tax", "due_date": "2027-03-01"},
        {"entity_type": "task", "title": "Pack", "due_date": "2027-03-24"},
        {"entity_type": "task", "title": "Post", "due_date": "2027-03-23", "status": "done"},
        {"entity_type": "passport", "name": "Passport", "valid_until": "2027-05-02", "updated": "2027-03-18"},
        {"entity_type": "contact", "name": "Ola", "birthday": "--04-02"},
        {"entity_type": "transaction", "description": "Bakery", "amount": "-4", "date": "2027-03-10"},
    ]
    with Memory(tmp_path_factory.mktemp("days") / "memory.db", timezone="UTC") as memory:
        memory.store([one | {"observed_at": "2025-01-01"} for one in records])
        memory.store({"entity_type": "note", "title": "Fence", "text": "Green", "observed_at": "2025-06-09T12:00"})
        yield memory


@pytest.mark.parametrize(
    ("question", "now", "names"),
    [
        ("What's on tomorrow?", NOW, ["Choir"]),
        ("What is in the calendar this weekend?", NOW, ["Fair", "Picnic"]),
        ("What happened on 10 March?", NOW, ["Bakery"]),
        ("What have I got planned between 22 and 26 March?", NOW, ["Pack", "Choir"]),
        ("What expires in the next 60 days?", NOW, ["Passport"]),
        ("What runs out in May?", NOW, ["Passport"]),
        ("What do I need to do by the end of next week?", NOW, ["Tax", "Pack"]),
        ("Whose birthday is in April?", NOW, ["Ola"]),
        ("notes from yesterday", "2025-06-10", ["Fence"]),
        ("What did I save recently?", "2025-06-20", ["Fence"]),
    ],
)
def test_a_period_is_answered_across_types(household, question, now, names):
    assert [one.name for one in household.recall(question, now=now).pieces] == names


def test_a_cancelled_event_is_shown_but_not_counted(household):
    assert "Total: 1. Not counted: 1 cancelled." in household.recall("events on Saturday", now=NOW).text


def test_an_empty_period_says_so(household):
    assert "Nothing is recorded" in household.recall("What is on on Monday?", now=NOW).text
