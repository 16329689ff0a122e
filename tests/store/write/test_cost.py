"""A write's cost, counted in SQLite's instructions and Python's calls rather than in time."""

import sys

import pytest


def cost(memory, action):
    counts = {"sqlite": 0, "python": 0}

    def count(name):
        counts[name] += 1

    # Keeps the background checkpoint out: it would be counted, and would deadlock with setting the handler.
    with memory._db._turn:
        memory._db.connection.set_progress_handler(lambda: count("sqlite"), 1)
        sys.setprofile(lambda *_: count("python"))
        try:
            action()
        finally:
            sys.setprofile(None)
            memory._db.connection.set_progress_handler(None, 1)
    return counts


@pytest.mark.parametrize(
    "write",
    [
        lambda memory, name: memory.store({"entity_type": "task", "title": name, "status": "done"}),
        lambda memory, name: memory.store({"entity_type": "task", "title": name, "tags": "x", "observed_at": "2020"}),
        lambda memory, name: memory.correct(name, "priority", "high"),
        lambda memory, name: memory.remove(name, "tags", "a"),
    ],
    ids=["update", "backdated", "correction", "removal"],
)
def test_write_costs_the_same_however_long_the_history(memory, write):
    for name, length in (("warm", 100), ("tiny", 100), ("long", 5_000)):
        memory.store({"entity_type": "task", "title": name, "notes": f"n{n}", "tags": "a"} for n in range(length))
    _, short, long = (cost(memory, lambda name=name: write(memory, name)) for name in ("warm", "tiny", "long"))
    assert long["python"] <= short["python"] * 1.1
    assert long["sqlite"] <= short["sqlite"] * 1.5


def test_late_observation_in_a_long_history_is_in_order_when_the_timeline_is_read(memory, put):
    memory.store(
        {"entity_type": "task", "title": "T", "status": "open", "observed_at": str(y)} for y in range(1900, 2000)
    )
    put("task", title="T", status="blocked", observed_at="1950-06-01")
    assert memory.verify().ok
    assert [item.at[:7] for item in memory.timeline("T").items] == ["1900-01", "1950-06", "1951-01"]


@pytest.mark.parametrize(
    "record",
    [
        lambda n: {"entity_type": "event", "title": "Stand-up", "start": f"{2000 + n}-01-01"},
        lambda n: {"entity_type": "transaction", "description": "Coffee", "amount": -3},
        lambda n: {"entity_type": "conversation", "title": "New chat", "external_id": f"chat:{n}"},
    ],
    ids=["event", "payment", "conversation"],
)
def test_namesakes_do_not_make_a_bulk_write_quadratic(memory, record):
    first = cost(memory, lambda: memory.store(map(record, range(300))))
    memory.store(map(record, range(300, 3_000)))
    last = cost(memory, lambda: memory.store(map(record, range(3_000, 3_300))))
    assert memory.find(record(0)["entity_type"]).total == 3_300
    assert last["python"] <= first["python"] * 2


def test_undoing_many_changes_costs_each_the_same(memory, agent):
    def undone(count):
        changes = [agent.store({"entity_type": "task", "title": f"{count} {n}"}).change_id for n in range(count)]
        return cost(memory, lambda: memory.undo(changes))

    few, many = undone(20), undone(200)
    assert memory.find("task").total == 0
    assert (many["python"] <= few["python"] * 10, many["sqlite"] <= few["sqlite"] * 12) == (True, True)


def test_merging_undoing_and_erasing_beside_a_much_linked_contact_read_none_of_its_messages(memory, put):
    def costs(name, count):
        hub, twin, other = (put("contact", name=f"{name} {last}") for last in ("Hub", "Twin", "Other"))
        memory.store({"entity_type": "message", "text": f"Text {n}", "sent_by": hub} for n in range(count))
        actions = (
            lambda: memory.merge(hub, twin),
            lambda: memory.undo(memory.changes(limit=1).items[0].id),
            lambda: memory.preview_erase(other),
            lambda: memory.erase(other),
        )
        # An erase has SQLite go through the file, and counting each of its instructions makes four events in Python.
        return [one["python"] - 4 * one["sqlite"] for one in (cost(memory, action) for action in actions)]

    _, small, large = costs("Warm", 1), costs("Small", 10), costs("Large", 400)
    assert [0 < after < before * 1.5 for before, after in zip(small, large, strict=True)] == [True] * 4, (small, large)
