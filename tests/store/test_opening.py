import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from sqlite_utils import Migrations

from neotoma_core import Memory, NeotomaError
from neotoma_core.store.file import database, migrations, opening, stamp
from neotoma_core.store.projections import replay


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_store_is_private_durable_and_in_wal_mode(memory):
    assert (memory._db.value("pragma journal_mode"), memory._db.value("pragma synchronous")) == ("wal", 2)
    assert sys.platform == "win32" or stat.S_IMODE(memory.path.stat().st_mode) == 0o600


@pytest.mark.parametrize("content", [b"x", b"name,email\nAna,ana@example.com\n" * 50])
def test_file_that_is_no_store_is_refused_and_left_alone(tmp_path, content):
    path = tmp_path / "other"
    path.write_bytes(content)
    with pytest.raises(NeotomaError, match="not a Neotoma store"):
        Memory(path)
    assert path.read_bytes() == content


def test_another_programs_database_is_refused_and_left_alone(tmp_path):
    run_sql(path := tmp_path / "other.db", "create table photos (id)")
    content = path.read_bytes()
    with pytest.raises(NeotomaError, match="not a Neotoma store"):
        Memory(path)
    assert path.read_bytes() == content


def test_folder_and_truncated_file_are_refused(tmp_path):
    with pytest.raises(NeotomaError, match="is a folder"):
        Memory(tmp_path)
    Memory(path := tmp_path / "m.db").close()
    path.write_bytes(path.read_bytes()[:9_000])
    with pytest.raises(NeotomaError, match="damaged"):
        Memory(path)


@pytest.mark.parametrize("script", ["pragma user_version = 999", "update settings set value = '999'"])
def test_newer_store_is_refused(memory, script):
    run_sql(memory.path, script)
    with pytest.raises(NeotomaError, match="newer release"):
        Memory(memory.path)


@pytest.fixture
def next_migration(monkeypatch):
    """Play a later release that has one more migration."""
    later = Migrations("neotoma")
    later._migrations = list(migrations.migrations._migrations)
    monkeypatch.setattr(migrations, "migrations", later)
    monkeypatch.setattr(stamp, "FORMAT_VERSION", stamp.FORMAT_VERSION + 1)
    return later(name="next")


def test_store_is_backed_up_before_a_migration(memory, put, next_migration):
    put("contact", name="Ana")
    next_migration(lambda db: db.execute("create table extra (id)"))
    with Memory(memory.path) as upgraded:
        assert upgraded.get("Ana").type == "contact"
        assert upgraded._db.utils["extra"].exists()
    [backup] = memory.path.parent.glob("*.backup")
    with closing(sqlite3.connect(backup)) as db:
        assert db.execute("select name from entities").fetchall() == [("Ana",)]
        assert db.execute("select 1 from sqlite_master where name = 'extra'").fetchall() == []


def test_failed_migration_changes_nothing(memory, next_migration):
    next_migration(lambda db: (db.execute("create table extra (id)"), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        Memory(memory.path)
    assert not memory._db.utils["extra"].exists()


def test_new_reducer_version_rebuilds_and_reports_what_changed(memory, put, monkeypatch, caplog):
    put("contact", name="Ana")
    run_sql(memory.path, "update entities set state = replace(state, 'Ana', 'ANA')")
    for module in (opening, replay):
        monkeypatch.setattr(module, "REDUCER_VERSION", module.REDUCER_VERSION + 1)
    with Memory(memory.path) as upgraded:
        assert upgraded.get("Ana").fields == {"name": "Ana"}
    assert "1 entity came out differently" in caplog.text


def test_writer_that_cannot_get_the_lock_is_told_to_retry(memory, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with memory._db.transaction(write=True), Memory(memory.path) as other:
        assert other.find("task").total == 0
        with pytest.raises(NeotomaError, match="retry"):
            other.store({"entity_type": "task", "title": "Wait"})


WRITER = """
import sys
from neotoma_core import Memory
print("ready", flush=True)
sys.stdin.read()
with Memory(sys.argv[1], actor=sys.argv[2]) as memory:
    for n in range(40):
        memory.store([
            {"entity_type": "task", "title": f"{sys.argv[2]} {n}", "project": "Shared"},
            {"entity_type": "note", "title": "Tally", "tags": f"{sys.argv[2]} {n}"},
        ])
        memory.find("task")
"""


def test_processes_that_start_together_on_a_new_store_lose_no_write(tmp_path):
    path = tmp_path / "new.db"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, f"agent{n}"], **pipes) for n in range(4)]
    assert [writer.stdout.readline().strip() for writer in writers] == [b"ready"] * 4
    for writer in writers:
        writer.stdin.close()
    assert [(writer.stderr.read(), writer.wait()) for writer in writers] == [(b"", 0)] * 4
    with Memory(path) as memory:
        assert (memory.find("task").total, memory.find("project").total) == (160, 1)
        assert len(memory.get("Tally").fields["tags"]) == 160
        assert memory.verify().ok


def test_a_sqlite_that_is_too_old_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    database.refuse_unfit_sqlite.cache_clear()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    with pytest.raises(NeotomaError, match=r"older than 3\.37.*another Python"):
        Memory(tmp_path / "memory.db")
    assert list(tmp_path.iterdir()) == []
