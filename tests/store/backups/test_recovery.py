import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from neotoma_core import Busy, Memory, NeotomaError
from neotoma_core.api import chats
from neotoma_core.store.backups import recovery
from neotoma_core.store.file import copies
from tests.promises.test_stores import DIGESTS, copy_of


@pytest.fixture
def backup(memory, put, tmp_path):
    """A backup with one task, of a store that has gained a second since."""
    put("task", title="Old")
    (tmp_path / "away").mkdir()
    memory.backup(tmp_path / "away" / "copy.db")
    put("task", title="New")
    return tmp_path / "away" / "copy.db"


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and "lock" not in file.name}


def alter(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(";".join(statements))


def test_programs_that_have_the_store_open_go_on_with_the_recovered_one(memory, agent, backup, titles):
    untouched = contents(backup.parent)
    assert titles(agent) == ["New", "Old"]
    result = Memory.recover(backup, memory.path)
    agent.store({"entity_type": "task", "title": "After"})
    assert (result.entities, titles(memory), memory.verify().ok) == (1, ["After", "Old"], True)
    assert (contents(backup.parent), memory.automatic_backups()) == (untouched, [Path(result.kept)])
    Memory.recover(result.kept, memory.path)
    assert titles(agent) == ["New", "Old"]


def test_no_write_slips_in_between_keeping_the_store_and_replacing_it(memory, backup, monkeypatch):
    new_file, tried = copies.new_file, []

    def racing(target):
        with memory._db.impatient(), pytest.raises(Busy):
            memory.store({"entity_type": "task", "title": "Lost"})
        tried.append(target)
        return new_file(target)

    monkeypatch.setattr(copies, "new_file", racing)
    assert tried == [Path(Memory.recover(backup, memory.path).kept)]


def test_a_long_write_makes_it_refuse(memory, backup, titles, monkeypatch):
    monkeypatch.setattr(recovery, "LOCK_WAIT_SECONDS", 0.05)
    with memory._db.transaction(write=True), pytest.raises(Busy, match="Nothing was changed"):
        Memory.recover(backup, memory.path)
    assert (titles(memory), memory.automatic_backups()) == (["New", "Old"], [])


def test_a_store_that_cannot_be_kept_is_not_replaced(memory, backup, titles, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(copies, "put_in_place", full)
    with pytest.raises(NeotomaError, match="No space"):
        Memory.recover(backup, memory.path)
    assert titles(memory) == ["New", "Old"]


SPOILERS = {
    "empty": lambda path: path.write_bytes(b""),
    "text": lambda path: path.write_bytes(b"name,email\n" * 50),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-5000]),
    "zeroed": lambda path: path.write_bytes((data := path.read_bytes())[:4096] + bytes(len(data) - 4096)),
    "altered": lambda path: path.write_bytes(path.read_bytes().replace(b'"Old"', b'"Odd"')),
    "garbled table": lambda path: path.write_bytes(path.read_bytes().replace(b"CREATE TABLE", b"CREATE \xffABLE")),
    "garbled column": lambda path: path.write_bytes(path.read_bytes().replace(b'"recorded_at" I', b'"recorded_ax" I')),
    "newer": lambda path: alter(path, "pragma user_version = 99"),
}


@pytest.mark.parametrize("how", SPOILERS)
def test_a_damaged_backup_changes_nothing(memory, backup, tmp_path, how):
    memory.close()
    SPOILERS[how](backup)
    before = contents(tmp_path)
    with pytest.raises(NeotomaError) as refusal:
        Memory.recover(backup, memory.path)
    assert (refusal.value.code, contents(tmp_path)) == ("newer_store" if how == "newer" else "bad_backup", before)
    assert str(backup) in str(refusal.value) and "recovering" not in str(refusal.value)


@pytest.mark.parametrize("how", SPOILERS)
def test_a_damaged_store_is_replaced_and_kept(memory, backup, titles, how):
    memory.close()
    SPOILERS[how](memory.path)
    damaged = memory.path.read_bytes()
    kept = Path(Memory.recover(backup, memory.path).kept)
    with Memory(memory.path) as recovered:
        assert (titles(recovered), recovered.verify().ok) == (["Old"], True)
    assert kept.read_bytes()[100:] == damaged[100:]


def test_the_wal_of_a_store_that_is_gone_is_not_applied_to_the_recovered_one(memory, put, backup, tmp_path, titles):
    put("task", title="Newest")
    for suffix in ("-wal", "-shm"):
        shutil.copy(f"{memory.path}{suffix}", tmp_path / f"lost.db{suffix}")
    kept = Memory.recover(backup, tmp_path / "lost.db").kept
    with Memory(tmp_path / "lost.db") as recovered:
        assert (titles(recovered), recovered.verify().ok) == (["Old"], True)
    assert Path(f"{kept}-wal").stat().st_size


def test_a_file_that_another_program_holds_is_not_swapped_under_it(memory, backup, monkeypatch):
    monkeypatch.setattr(recovery, "_replace_pages", lambda *_: False)
    with pytest.raises(Busy, match="another program has it open"):
        Memory.recover(backup, memory.path)


def test_a_backup_of_the_first_format_comes_back_upgraded_and_stays_as_it_was(tmp_path, caplog):
    old, store = Path(copy_of(1, tmp_path)), tmp_path / "new" / "memory.db"
    before = old.read_bytes()
    assert Memory.recover(old, store).kept is None
    with Memory(store) as recovered:
        assert (recovered.digest(), recovered.automatic_backups(), old.read_bytes()) == (DIGESTS[1], [], before)
    assert (store.stat().st_mode & 0o777, caplog.text) == (0o600, "")


def test_values_that_differ_from_a_sound_log_are_rebuilt(memory, backup, titles):
    alter(backup, "update entities set name = 'Wrong'")
    assert "rebuilt" in Memory.recover(backup, memory.path).notices[0].cause
    assert (titles(memory), memory.verify().ok) == (["Old"], True)


def test_queued_writes_are_made_in_the_recovered_store(memory, backup):
    chats.enqueue(memory.path, "assistant", chats.Turn("chat", "user", "The tiles come on Friday."))
    assert "1 queued write" in Memory.recover(backup, memory.path).notices[0].cause
    with Memory(memory.path) as recovered:
        assert recovered.find("message").total == 1


def test_going_back_revives_no_token_or_access_and_warns_of_what_was_erased(memory, put, tmp_path):
    put("contact", name="Ana Ruiz"), memory.tokens.add("script")
    memory.backup(tmp_path / "copy.db")
    memory.tokens.revoke("script"), memory.agents.set("script", access="read"), memory.erase("Ana Ruiz")
    assert [one.code for one in Memory.recover(tmp_path / "copy.db", memory.path).notices] == ["erased_is_back"]
    assert (memory.tokens.list().total, memory.agents.list().items[0].access) == (0, "read")


def test_what_is_no_backup_is_refused_with_a_hint(memory, put, tmp_path):
    put("task", title="Old")
    daily = memory.daily_backup()
    for given, words in (
        (memory.path, "the store itself"),
        (tmp_path, daily.name),
        (tmp_path / "no", "Check the path"),
    ):
        with pytest.raises(NeotomaError, match=words):
            Memory.recover(given, memory.path)


def test_an_export_in_place_of_a_backup_is_refused_with_the_way_to_bring_it_in(memory, backup, tmp_path):
    memory.export(tmp_path / "all.jsonl")
    with pytest.raises(NeotomaError, match="Import it into a new store"):
        Memory.recover(tmp_path / "all.jsonl", memory.path)


def test_a_key_in_place_of_a_backup_is_named_as_one(memory, backup, tmp_path, quick_passphrases):
    memory.backups.set_folder(tmp_path / "drive", passphrase="long enough")
    with pytest.raises(NeotomaError, match="is the key"):
        Memory.recover(next((tmp_path / "drive").glob("*.key.age")), memory.path, passphrase="long enough")


def test_a_new_computer_is_told_of_a_moved_folder_and_of_backups_under_another_name(memory, backup, tmp_path):
    def warnings(file, store):
        return [one.code for one in Memory.recover(file, tmp_path / "new" / store).notices]

    daily = Path(memory.backups.set_folder(tmp_path / "drive").backups[0].path)
    assert (warnings(daily, memory.path.name), warnings(daily, "other.db")) == ([], ["other_backups"])
    moved = daily.parent.rename(tmp_path / "moved") / daily.name
    assert warnings(moved, memory.path.name) == ["backup_folder_missing"]
