import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.store.file import database

PROCESSES = multiprocessing.get_context("fork")
WRITERS, WRITES = 8, 10
PEOPLE = b"name,email\n" + b"".join(b"Person %d,p%d@example.com\n" % (n, n) for n in range(600))


def write(path, name, start):
    start.wait()
    with Memory(path, actor=name) as memory:
        for n in range(WRITES):
            task = {"entity_type": "task", "title": f"{name} {n}", "project": "Shared"}
            memory.store([task, {"entity_type": "transaction", "description": f"{name} {n}", "amount": 1}])


def read_as_the_pages_do(path, start, finished):
    start.wait()
    is_last = False
    while not is_last:
        is_last = finished.is_set()
        with Memory(path) as memory:
            memory.revision(), memory.review.pending(), memory.timeline(), memory.changes(), memory.daily_backup()
            assert len({one.id for one in memory.search("Shared", entity_type="project").items}) <= 1
            with memory._db.transaction():
                assert memory.find("task").total == memory.find("transaction").total


def test_eight_processes_write_to_a_new_store_while_another_reads(tmp_path):
    path, start, finished = tmp_path / "new.db", PROCESSES.Barrier(WRITERS + 1), PROCESSES.Event()
    writers = [PROCESSES.Process(target=write, args=(path, f"agent{n}", start)) for n in range(WRITERS)]
    reader = PROCESSES.Process(target=read_as_the_pages_do, args=(path, start, finished))
    for process in (*writers, reader):
        process.start()
    for process in writers:
        process.join()
    finished.set(), reader.join()
    assert [process.exitcode for process in (*writers, reader)] == [0] * (WRITERS + 1)
    with Memory(path) as memory:
        assert (memory.find("task").total, memory.find("project").total) == (WRITERS * WRITES, 1)
        assert memory.verify().problems == []


def test_agents_write_waits_for_an_import(memory, agent):
    asked, writes = threading.Event(), []
    agent._db.connection.set_trace_callback(lambda sql: sql == "begin immediate" and asked.set())

    def meanwhile(done, total):
        if done < total:
            writes.append(pool.submit(agent.store, {"entity_type": "task", "title": "Wait"}))
            assert asked.wait(60) and not writes[0].done()

    with ThreadPoolExecutor(1) as pool:
        imported = memory.import_file("people.csv", "contact", content=PEOPLE, progress=meanwhile).change_id
    assert [one.id for one in memory.changes(limit=2).items] == [writes[0].result().change_id, imported]


def test_agent_that_outwaits_an_import_is_told_to_retry_and_can_read(memory, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
    seen = []

    def meanwhile(done, total):
        with Memory(memory.path, actor="assistant") as agent:
            with pytest.raises(NeotomaError, match=r"such as an import. Nothing was stored; retry"):
                agent.store({"entity_type": "task", "title": "Wait"})
            seen.append(agent.find("contact").total)

    memory.import_file("people.csv", "contact", content=PEOPLE, progress=meanwhile)
    assert (seen, memory.find("contact").total, memory.find("task").total) == ([0, 0], 600, 0)
