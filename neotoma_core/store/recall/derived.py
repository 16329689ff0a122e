"""What the tables that `consolidate` fills have in common: they may be absent or behind, and each has a stamp."""

from collections.abc import Iterable
from hashlib import blake2b

from neotoma_core.store.file.database import Database


def mark_of(text: str) -> int:
    """Return a number that tells whether a text is still the same."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def stamp(db: Database, name: str) -> int | None:
    """Return a number that is another after each write to a group of tables, or None if they are absent."""
    if not db.value("select 1 from sqlite_master where name = 'recall_stamps'"):
        return None
    found: int | None = db.value("select stamp from recall_stamps where name = ?", (name,))
    return found


def touch(db: Database, name: str, definitions: Iterable[str]) -> int:
    """Create a group of tables if need be, and return its new stamp."""
    for definition in ("table if not exists recall_stamps (name text primary key, stamp integer)", *definitions):
        db.execute(f"create {definition}")
    db.execute("insert or replace into recall_stamps values (?, random())", (name,))
    return int(db.value("select stamp from recall_stamps where name = ?", (name,)))
