"""Clears erased bytes out of the store's files, and sees to it that this is finished after a crash.

`secure_delete` zeroes a deleted row, but not the copies that it left in a page's free space when it was moved, so the
file is written anew. That cannot be part of the erase's transaction, which therefore notes that it is due.
"""

import sqlite3
from contextlib import suppress
from secrets import token_hex

from neotoma_core.errors import NeotomaError
from neotoma_core.store.file.database import Database

_FILE, _WAL = "scrub_file", "scrub_wal"


def note_due(db: Database) -> None:
    """Note, in the transaction that is open, that the file and then the WAL must be cleared."""
    db.many("insert or replace into settings values (?, ?)", [(step, token_hex(8)) for step in (_FILE, _WAL)])


def finish(db: Database) -> bool:
    """Take the steps that are due. Tell whether other programs and the disk let them finish."""
    with suppress(NeotomaError, sqlite3.OperationalError):
        with db.transaction():
            due = dict(db.execute("select name, value from settings where name in (?, ?)", (_FILE, _WAL)))
        for step, take in ((_FILE, db.vacuum), (_WAL, db.empty_wal)):
            if step in due:
                take()
                with db.transaction(write=True):  # By its value, so that the note of a later erase stays.
                    db.execute("delete from settings where name = ? and value = ?", (step, due[step]))
        return True
    return False
