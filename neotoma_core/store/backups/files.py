"""The names of the files that backing up leaves, beside a store and in a backup folder."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from neotoma_core.errors import Busy, NeotomaError
from neotoma_core.store.file.database import LOCK_WAIT_SECONDS, Database
from neotoma_core.store.log import chain

_DAILY = r"\.daily-(\d{4}-\d\d-\d\d)\.backup(?:\.age)?"
_KEY = r"\.\w+\.key\.age"


def store_id(db: Database) -> str:
    """Return what tells a store and its copies from all others: a part of its first entry's salted hash."""
    with db.transaction(), db.unscreened():
        return chain.link_at(db, 1)[:4].hex()


def stem(db: Database) -> str:
    """Return how a store's files start in a backup folder, which other stores of the same name may share."""
    return f"{db.path.name}.{store_id(db)}"


def daily_name(start: str, day: date, *, is_encrypted: bool = False) -> str:
    """Return the name of a day's backup."""
    return f"{start}.daily-{day}.backup{'.age' * is_encrypted}"


def day_of(file: Path) -> date | None:
    """Return the day of a daily backup."""
    with suppress(ValueError):
        return date.fromisoformat(found[1]) if (found := re.search(f"{_DAILY}$", file.name)) else None
    return None


def is_in_folder(name: str) -> bool:
    """Tell whether a name is that of a backup or a key in a backup folder."""
    return name.endswith((".backup", ".age")) and bool(re.search(rf"\.[0-9a-f]{{8}}(?:{_DAILY}|{_KEY})$", name))


def key_name(start: str, public_key: str) -> str:
    """Return the name of the file that holds a public key's secret half."""
    return f"{start}.{public_key[-8:]}.key.age"


def _matching(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(file for file in folder.iterdir() if re.fullmatch(pattern, file.name))
    except OSError:
        return []


def daily_in(folder: Path, start: str) -> list[Path]:
    """Return the daily backups of one store, oldest first."""
    return _matching(folder, re.escape(start) + _DAILY)


def keys_in(folder: Path, start: str | None = None) -> list[Path]:
    """Return the key files of one store, or of all."""
    return _matching(folder, (re.escape(start) if start else ".+") + _KEY)


def beside(store: Path) -> list[Path]:
    """Return the backups beside a store: the daily ones, and those from before an upgrade or a recovery."""
    return _matching(store.parent, rf"{re.escape(store.name)}(?:{_DAILY}|\.(?:format-\d+\.|replaced-)\w+\.backup)")


def workshop_of(store: Path) -> Path:
    """Return the private folder in which a backup is checked before it takes a store's place."""
    return Path(f"{os.path.realpath(store)}.recovering")


def holds(file: Path, content: bytes) -> bool:
    """Tell whether a file is there with some content."""
    with suppress(OSError):
        return file.read_bytes() == content
    return False


@contextmanager
def in_turn(store: Path, wait: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Let one process at a time make, delete or recover a store's backups."""
    import filelock  # Loaded late, since a hook only asks whether a backup is due.

    lock = filelock.FileLock(f"{os.path.realpath(store)}-backup-lock", mode=0o600)
    try:
        lock.acquire(timeout=wait)
    except filelock.Timeout:
        raise Busy(f"Another program is backing up or recovering {store}. Retry when it is done.") from None
    except OSError as error:
        cause = f"{store.parent} cannot be written: {error.strerror}."
        raise NeotomaError(cause, code="unwritable", fix="Check the folder and the disk.") from None
    try:
        yield
    finally:
        lock.release()
