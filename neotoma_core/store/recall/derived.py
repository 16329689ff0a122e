"""Hashes and version stamps for the tables that `consolidate` fills, which may be absent or out of date."""

from collections.abc import Iterable
from hashlib import blake2b

from neotoma_core.store.file.database import Database


def digest_of(text: str) -> int:
    """Return a 64-bit hash of a text."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def stamp(db: Database, name: str) -> int | None:
    """Return the random token that each write to a group of tables renews, or None if they are absent."""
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
