"""A floor to measure against: a durable hash chain and its indexes in bare sqlite3, with no checks and no reducer."""

import json
import sqlite3
import time
from contextlib import closing
from hashlib import sha256
from pathlib import Path

_LAYOUT = """
    pragma journal_mode = wal;
    pragma synchronous = full;
    pragma cache_size = -64000;
    create table journal (position integer primary key, thing integer, record text, chain blob);
    create index journal_thing on journal (thing);
    create table things (thing integer primary key, id text unique, snapshot text);
    create table lookup (name text primary key, thing integer) without rowid;
    create table facts (field integer, value, thing integer, primary key (field, value, thing)) without rowid;
    create index facts_thing on facts (thing);
    create table days (day text, thing integer, primary key (day, thing)) without rowid;
    create virtual table search using fts5(text, content = '');
"""
_INDEXED = ("title", "status", "priority", "due_date", "name", "email", "role")


def write(path: Path, records: list[dict[str, str]], batch: int = 1000) -> float:
    """Write records to a new file, committing once a batch, and return the CPU seconds that it took."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript(_LAYOUT)
        started, chain = time.process_time(), b""
        for first in range(0, len(records), batch):
            with db:
                for position, record in enumerate(records[first : first + batch], first + 1):
                    chain = _write_one(db, position, record, chain)
        return time.process_time() - started


def _write_one(db: sqlite3.Connection, position: int, record: dict[str, str], chain: bytes) -> bytes:
    name, text = record.get("email", record.get("title", "")).lower(), json.dumps(record, sort_keys=True)
    (thing,) = db.execute("select thing from lookup where name = ?", (name,)).fetchone() or (position,)
    if thing == position:
        db.execute("insert into lookup values (?, ?)", (name, thing))
    chain = sha256(chain + sha256(text.encode()).digest()).digest()
    db.execute("insert into journal values (?, ?, ?, ?)", (position, thing, text, chain))
    snapshot = json.dumps({field: (value, thing) for field, value in record.items()})
    row = thing, sha256(name.encode()).hexdigest()[:20], snapshot
    db.execute("insert or replace into things values (?, ?, ?)", row)
    facts = [(number, record[field], thing) for number, field in enumerate(_INDEXED) if field in record]
    db.executemany("insert or ignore into facts values (?, ?, ?)", facts)
    db.execute("insert into search (rowid, text) values (?, ?)", (position, " ".join(record.values())))
    if day := record.get("due_date"):
        db.execute("insert or ignore into days values (?, ?)", (day, thing))
    return chain
