import sqlite3
from contextlib import closing

import pytest

from neotoma_core import NeotomaError


@pytest.fixture
def db(memory):
    memory.import_file("tasks.csv", "task", content=b"title,due,project\nPaint,2027-01-05,Kitchen\n")
    with closing(sqlite3.connect(memory.path, isolation_level=None)) as connection:
        yield connection


def drop_triggers(db):
    for (name,) in db.execute("select name from sqlite_master where type = 'trigger'").fetchall():
        db.execute(f"drop trigger {name}")


@pytest.mark.parametrize(
    "statement",
    [
        "update log set kind = 'x'",
        "delete from log",
        "insert or replace into log select * from log",
        "update payloads set body = '{}'",
        "delete from payloads",
        "insert or replace into payloads select * from payloads",
        "delete from blobs",
    ],
)
def test_log_is_append_only(db, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(statement)


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("update payloads set body = replace(body, 'company', 'firm') where seq >= 3", "entry 3 was altered"),
        ("update log set change = 7 where seq = 5", "entry 5 was altered"),
        ("delete from log where seq = 4", "entry 4 is missing"),
        ("delete from payloads where seq = 6", "entry 6 has lost its payload"),
    ],
)
def test_verify_names_the_first_damaged_entry_and_rebuild_refuses(memory, db, statement, problem):
    drop_triggers(db)
    db.execute(statement)
    assert problem in memory.verify().problems[0]
    assert memory.verify(quick=True).problems == memory.verify().problems
    with pytest.raises(NeotomaError, match=problem):
        memory.rebuild()


def test_verify_notices_a_cut_off_log_and_altered_source_bytes(memory, db):
    drop_triggers(db)
    db.execute("update blobs set data = x'00'")
    assert memory.verify().problems == ["The bytes of the source tasks.csv are missing or altered."]
    for table in ("log", "payloads"):
        db.execute(f"delete from {table} where seq = (select max(seq) from {table})")
    assert any("entities differs" in problem for problem in memory.verify().problems)


@pytest.mark.parametrize(
    "statement",
    [
        "update entities set state = replace(state, 'Paint', 'Pain')",
        "insert into vals select entity, slot, 'extra' from vals limit 1",
        *(f"delete from {table}" for table in ("vals", "marks", "links", "moments", "words", "entries", "changes")),
        "drop table entities",
    ],
)
def test_verify_finds_and_rebuild_mends_a_projection(memory, db, statement):
    digest = memory.digest()
    db.execute(statement)
    result = memory.verify()
    assert not result.ok
    assert "neotoma rebuild" in result.problems[0]
    memory.rebuild()
    assert memory.verify().ok
    assert memory.digest() == digest


def test_quick_verify_checks_the_chain_alone_and_says_so(memory, db):
    db.execute("delete from vals")
    quick, full = memory.verify(quick=True), memory.verify()
    assert (quick.ok, quick.quick, quick.entries) == (True, True, full.entries)
    assert (full.ok, full.quick) == (False, False)
