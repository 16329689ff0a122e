"""Looks at a store without changing it, whatever state it is in."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from neotoma_core.errors import NeotomaError
from neotoma_core.model.reducer import REDUCER_VERSION
from neotoma_core.store.file import stamp
from neotoma_core.store.file.database import Database
from neotoma_core.store.file.opening import versions_of
from neotoma_core.store.log import chain

SQLITE_VERSION = sqlite3.sqlite_version_info
UNREADABLE = (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError)
"""What reading a damaged store may raise: damage can put anything anywhere, and no reader is written for that."""

_WAIT_SECONDS = 2
_WAL_RESET_MENDED = (3, 51, 3)


def has_wal_reset_race() -> bool:
    """Tell whether this SQLite is from before the fix of a rare race between a write and a checkpoint."""
    return SQLITE_VERSION < _WAL_RESET_MENDED


@contextmanager
def looked_at(path: Path) -> Iterator[Database]:
    """Yield a connection that cannot write and waits only briefly. Nothing is upgraded or taken from the queue."""
    with closing(Database(path, read_only=True)) as db:
        db.execute(f"pragma busy_timeout = {_WAIT_SECONDS * 1000}")
        yield db


def versions(db: Database) -> tuple[bool, bool]:
    """Tell whether a store has been set up, and whether it is up to date. Refuse a file that opening would."""
    with db.transaction():
        found = versions_of(db)
    return bool(found[0]), found == (stamp.FORMAT_VERSION, REDUCER_VERSION)


def damage(db: Database) -> str | None:
    """Describe the first damage to a store's pages or its log. This is far quicker than a replay."""
    try:
        with db.transaction(), db.unscreened():
            if (found := db.value("pragma main.quick_check(1)")) != "ok":
                return f"SQLite finds the store damaged: {' '.join(found.split())}."
            return chain.first_fault(db)
    except NeotomaError as error:
        if error.code != "damaged":
            raise
        return error.cause
    except UNREADABLE as error:
        return f"The store holds what cannot be read ({type(error).__name__})."


def is_locked(db: Database) -> bool:
    """Tell whether another program holds the write lock for more than a moment."""
    # While `db` is open, closing this connection leaves the WAL as it is.
    with closing(sqlite3.connect(db.path, timeout=_WAIT_SECONDS, isolation_level=None)) as probe:
        try:
            probe.execute("begin immediate")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorname.startswith("SQLITE_BUSY")
    return False


def last_change_at(db: Database) -> int:
    """Return when the last change was recorded."""
    with db.transaction():
        return int(db.value("select recorded_at from changes order by id desc limit 1") or 0)
