import io
import sqlite3

import pyrage
import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.store.backups import encryption

PASSPHRASE = "tiles on a Friday"


def test_an_encrypted_copy_is_a_plain_age_file_that_its_passphrase_alone_opens(memory, put, tmp_path):
    put("task", title="Paint")
    memory.backup(copy := tmp_path / "copy.age", passphrase=PASSPHRASE)
    assert b"Paint" not in copy.read_bytes()
    (tmp_path / "opened.db").write_bytes(pyrage.passphrase.decrypt(copy.read_bytes(), PASSPHRASE))
    with Memory(tmp_path / "opened.db") as opened:
        assert opened.digest() == memory.digest()
    with pytest.raises(NeotomaError, match="does not open"):
        Memory.recover(copy, tmp_path / "new.db", passphrase="tiles on a Monday")


@pytest.mark.parametrize("largest", [encryption.LARGEST_AT_ONCE, 1000])
def test_only_the_right_passphrase_recovers_a_whole_copy(
    memory, put, tmp_path, monkeypatch, quick_passphrases, largest
):
    monkeypatch.setattr(encryption, "LARGEST_AT_ONCE", largest)
    put("task", title="Paint")
    memory.backup(copy := tmp_path / "copy.age", passphrase=PASSPHRASE)
    whole, new = copy.read_bytes(), tmp_path / "new" / "memory.db"
    flipped = whole[:50_000] + bytes([whole[50_000] ^ 1]) + whole[50_001:]
    for content, passphrase, code in (
        (whole, None, "needs_passphrase"),
        (whole, "another one", "wrong_passphrase"),
        (whole[:-1], PASSPHRASE, "bad_backup"),
        (flipped, PASSPHRASE, "bad_backup"),
    ):
        copy.write_bytes(content)
        with pytest.raises(NeotomaError) as refusal:
            Memory.recover(copy, new, passphrase=passphrase)
        assert (refusal.value.code, [one for one in tmp_path.glob("new/*") if "lock" not in one.name]) == (code, [])
    copy.write_bytes(whole)
    Memory.recover(copy, new, passphrase=PASSPHRASE)
    with Memory(new) as recovered:
        assert recovered.digest() == memory.digest()


def test_no_plain_copy_has_a_name_while_it_is_encrypted(memory, put, tmp_path, monkeypatch):
    put("task", title="Paint")
    seen = []

    def look(passphrase, plain, target):
        seen.extend(file.name for file in tmp_path.rglob("*") if file.is_file() and file.stat().st_size)
        raise sqlite3.Error

    monkeypatch.setattr(encryption, "encrypt_with", look)
    with pytest.raises(sqlite3.Error):
        memory.backup(tmp_path / "copy.age", passphrase=PASSPHRASE)
    assert (
        sorted(seen)
        == sorted(file.name for file in tmp_path.iterdir())
        == [f"memory.db{s}" for s in ("", "-shm", "-wal")]
    )


def test_a_disk_that_fills_up_at_the_last_write_is_noticed():
    class Small(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > 200_000:
                raise OSError(28, "No space left on device")
            return super().write(data)

    with pytest.raises(OSError, match="No space"):
        encryption.encrypt_to(str(pyrage.x25519.Identity.generate().to_public()), io.BytesIO(bytes(200_000)), Small())


@pytest.mark.parametrize("passphrase", ["", "short", b"some bytes here", "lone \ud800 surrogate"])
def test_a_poor_passphrase_is_refused_and_writes_nothing(memory, tmp_path, passphrase):
    with pytest.raises(NeotomaError, match="at least 8"):
        memory.backup(tmp_path / "copy.age", passphrase=passphrase)
    assert not list(tmp_path.glob("*copy*"))
