import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.store.backups import encryption, files

PASSPHRASE = "tiles on a Friday"

pytestmark = pytest.mark.usefixtures("quick_passphrases")


@pytest.fixture
def folder(memory, put, tmp_path):
    """An encrypted backup folder, with today's backup of one task."""
    put("task", title="Paint")
    memory.backups.set_folder(tmp_path / "synced", passphrase=PASSPHRASE)
    return tmp_path / "synced"


def places(memory):
    return [file.parent.name if file.parent != memory.path.parent else "beside" for file in memory.automatic_backups()]


def codes(memory):
    return [one.code for one in memory.backups.status().notices]


def test_three_days_are_kept_and_it_can_be_switched_off(memory, put, next_day):
    assert memory.daily_backup() is None
    put("task", title="Kept")
    made = [(next_day(), memory.daily_backup())[1] for _ in range(4)]
    assert (memory.daily_backup(), memory.automatic_backups()) == (None, made[1:])
    memory.settings.update(daily_backups=False), next_day()
    assert memory.daily_backup() is None


def test_backups_under_a_clock_that_was_ahead_push_out_no_true_one(memory, put, next_day):
    put("task", title="Kept"), next_day(365)
    for _ in range(3):
        next_day(), memory.daily_backup()
    next_day(-368)
    assert memory.daily_backup().exists()


def test_a_damaged_log_pushes_out_and_replaces_no_sound_backup(memory, put, next_day):
    put("task", title="Paint")
    sound = {file: file.read_bytes() for file in [(next_day(), memory.daily_backup())[1] for _ in range(3)]}
    with closing(sqlite3.connect(memory.path)) as db, db:
        db.execute("drop trigger payloads_no_update")
        db.execute("update payloads set body = replace(body, 'Paint', 'Saint')")
    for _ in range(2):
        with pytest.raises(NeotomaError, match="earlier backups are kept"):
            memory.backups.run()
        next_day()
    assert ({file: file.read_bytes() for file in sound}, codes(memory)) == (sound, ["damaged_store"])


def test_the_folder_and_the_passphrase_are_all_that_a_new_computer_needs(memory, put, folder, tmp_path, next_day):
    put("task", title="Tile"), next_day()
    newest, new = memory.daily_backup(), tmp_path / "new" / "memory.db"
    assert not any(word in file.read_bytes() for file in folder.iterdir() for word in (b"Paint", b"SQLite"))
    for file in filter(Path.is_file, tmp_path.rglob("*")):
        assert not any(secret in file.read_bytes() for secret in (PASSPHRASE.encode(), b"AGE-SECRET-KEY"))
    assert not any(b"BEGIN AGE" in Path(f"{memory.path}{suffix}").read_bytes() for suffix in ("", "-wal"))
    Memory.recover(newest, new, passphrase=PASSPHRASE), next_day()
    with Memory(new) as recovered:
        assert (recovered.digest(), recovered.daily_backup().parent) == (memory.digest(), folder)


def test_each_backup_opens_with_the_passphrase_of_its_day(memory, folder, tmp_path, next_day):
    next_day(), memory.backups.set_folder(folder, passphrase="grout on a Monday")
    first, second = memory.automatic_backups()
    Memory.recover(first, tmp_path / "a.db", passphrase=PASSPHRASE)
    Memory.recover(second, tmp_path / "b.db", passphrase="grout on a Monday")
    with pytest.raises(NeotomaError, match="does not open"):
        Memory.recover(second, tmp_path / "c.db", passphrase=PASSPHRASE)


def test_a_lost_key_file_is_put_back_and_with_none_no_useless_backup_is_made(memory, folder, tmp_path, next_day):
    files.keys_in(folder)[0].unlink(), next_day(), memory.daily_backup()
    for key in files.keys_in(folder) + files.keys_in(tmp_path):
        key.unlink()
    next_day()
    with pytest.raises(NeotomaError, match="key file"):
        memory.daily_backup()
    assert places(memory) == ["beside", "synced", "synced"]


def test_encrypting_leaves_no_plain_backup_and_follows_to_another_folder(memory, put, tmp_path, next_day):
    put("task", title="Paint")
    memory.backups.set_folder(tmp_path / "one"), next_day()
    memory.backups.set_folder(tmp_path / "one", passphrase=PASSPHRASE)
    assert memory.backups.set_folder(tmp_path / "two").is_encrypted
    assert [file.suffix for name in ("one", "two") for file in (tmp_path / name).iterdir()] == [".age"] * 4
    assert not memory.backups.set_folder(tmp_path / "two", plain=True).backups[0].is_encrypted


def test_settings_from_an_old_backup_put_no_plain_copy_in_an_encrypted_folder(memory, put, tmp_path):
    put("task", title="Paint")
    memory.backups.set_folder(folder := tmp_path / "synced")
    memory.backup(tmp_path / "old.db")
    memory.backups.set_folder(folder, passphrase=PASSPHRASE)
    Memory.recover(tmp_path / "old.db", new := tmp_path / "new" / "memory.db")
    with Memory(new) as recovered, pytest.raises(NeotomaError, match="were encrypted"):
        recovered.daily_backup()
    assert {file.suffix for file in folder.iterdir()} == {".age"}


def test_another_store_of_the_same_name_leaves_the_folders_backups_alone(memory, folder, tmp_path, next_day):
    [mine] = memory.automatic_backups()
    with Memory(tmp_path / "other" / "memory.db") as other:
        other.store({"entity_type": "task", "title": "Other"}), other.backups.set_folder(folder)
        for _ in range(4):
            next_day(), other.daily_backup()
        other.delete_automatic_backups()
    assert mine.exists()


def test_an_unplugged_folder_is_reported_and_the_backup_stays_beside_the_store(memory, folder, tmp_path, next_day):
    folder.rename(tmp_path / "unplugged"), next_day()
    with pytest.raises(NeotomaError, match="cannot be reached"):
        memory.daily_backup()
    assert (places(memory), codes(memory), folder.exists()) == (["beside"], ["backup_folder_missing"], False)
    (tmp_path / "unplugged").rename(folder), memory.daily_backup()
    assert (places(memory), codes(memory)) == (["synced", "synced"], [])


def test_the_folder_that_an_unplugged_drive_leaves_behind_gets_no_backup(memory, put, tmp_path, monkeypatch, next_day):
    put("task", title="Paint")
    with monkeypatch.context() as plugged_in:
        plugged_in.setattr(os.path, "ismount", lambda _: True)
        memory.backups.set_folder(tmp_path / "drive")
    next_day()
    with pytest.raises(NeotomaError, match="cannot be reached"):
        memory.daily_backup()


def test_a_full_folder_is_reported_and_keeps_what_it_has(memory, folder, monkeypatch, next_day):
    def full(public_key, plain, target):
        target.write(b"age-")
        raise OSError(28, "No space left on device")

    before = sorted(folder.iterdir())
    monkeypatch.setattr(encryption, "encrypt_to", full), next_day()
    with pytest.raises(NeotomaError, match="No space left"):
        memory.daily_backup()
    assert (sorted(folder.iterdir()), places(memory), codes(memory)) == (before, ["beside", "synced"], ["unwritable"])


def test_erasing_reaches_this_folder_an_earlier_one_and_what_a_kill_left(memory, put, folder, tmp_path):
    put("contact", name="Ana Ruiz"), memory.backups.set_folder(second := tmp_path / "second", plain=True)
    shutil.copy(newest := memory.automatic_backups()[0], second / f".{newest.name}.0a0a0a0a.part")
    files.workshop_of(memory.path).mkdir(), shutil.copy(newest, files.workshop_of(memory.path))
    assert memory.preview_erase("Ana Ruiz").backups == 2
    memory.erase("Ana Ruiz", delete_backups=True)
    assert [file for file in tmp_path.rglob("*") if "daily" in file.name] == []


def test_erasing_says_when_the_folder_is_out_of_reach(memory, put, folder, tmp_path):
    put("contact", name="Ana Ruiz"), folder.rename(tmp_path / "unplugged")
    assert memory.preview_erase("Ana Ruiz").unreachable_folders == [str(folder)]
    assert f"{folder} cannot be reached" in memory.erase("Ana Ruiz", delete_backups=True).summary


@pytest.mark.parametrize("name", ["", "no/such/parent", "memory.db"])
def test_a_folder_that_cannot_serve_is_refused(memory, tmp_path, name):
    with pytest.raises(NeotomaError):
        memory.backups.set_folder(tmp_path / name)
    assert memory.backups.status().folder is None


def test_a_watch_on_the_backup_folder_passes_over_the_backups(memory, folder):
    memory.watches.add(folder)
    refreshed = memory.refresh(wait=0)
    assert (refreshed.unsettled, refreshed.watches[0].left_out) == ([], [])


def test_an_agent_cannot_send_the_backups_elsewhere(agent, tmp_path):
    with pytest.raises(NeotomaError, match="owner"):
        agent.backups.set_folder(tmp_path / "mine")


@pytest.mark.parametrize(
    ("name", "marker", "is_synced"),
    [
        ("Dropbox/notes", "", True),
        ("OneDrive - Acme", "", True),
        ("Library/Mobile Documents/com~apple~CloudDocs", "", True),
        ("shared/notes", "shared/.stfolder", True),
        ("home/notes", "home/.dropbox", False),
        ("dropbox-exports", "", False),
    ],
)
def test_a_store_in_a_synced_folder_is_warned_of_also_behind_a_link(tmp_path, new_store, name, marker, is_synced):
    (tmp_path / name).mkdir(parents=True), (tmp_path / marker).mkdir(exist_ok=True)
    (tmp_path / "link.db").symlink_to(shutil.copy(new_store, tmp_path / name))
    with Memory(tmp_path / "link.db") as memory:
        assert codes(memory) == ["synced_store"] * is_synced
