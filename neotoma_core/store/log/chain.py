"""The append-only, hash-chained log."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

import orjson

from neotoma_core.model.entries import Kind, read
from neotoma_core.model.values.text import Json
from neotoma_core.progress import stage
from neotoma_core.store.file.database import IN_LIST, Database, listed

SALT_BYTES = 16


class Logged(NamedTuple):
    """An entry as it stands in the log."""

    seq: int
    change: int
    kind: str
    payload: dict[str, Json]

    @property
    def typed(self) -> Kind:
        return read(self.kind, self.payload, self.seq, self.change)


def _linked(previous: bytes, seq: int, change: int, kind: str, digest: bytes) -> bytes:
    return sha256(previous + digest + f"{seq} {change} {kind}".encode()).digest()


def sealed(salt: bytes, payload: dict[str, Json]) -> tuple[bytes, bytes, bytes]:
    """Return a payload's salt, body and digest. The salt goes with the body, so an erased one cannot be guessed."""
    body = orjson.dumps(payload)
    return salt, body, sha256(salt + body).digest()


def _salts() -> Iterator[bytes]:
    while True:
        pool = os.urandom(SALT_BYTES * 32)
        yield from (pool[start : start + SALT_BYTES] for start in range(0, len(pool), SALT_BYTES))


class Appender:
    """Appends the entries of one change. They reach the file on `flush`."""

    def __init__(self, db: Database) -> None:
        self._db = db
        last = db.execute("select seq, change, chain from log order by seq desc limit 1").fetchone() or (0, 0, b"")
        self.seq: int = last[0]
        self.change: int = last[1] + 1
        self._chain = bytes(last[2])
        self.waiting_bytes = 0
        self._salts = _salts()
        self._entries: list[tuple[int, int, str, bytes, bytes]] = []
        self._payloads: list[tuple[int, bytes, str]] = []

    def append(self, kind: str, payload: dict[str, Json]) -> int:
        """Add an entry and return its position."""
        self.seq = seq = self.seq + 1
        salt, body, digest = sealed(next(self._salts), payload)
        self._chain = _linked(self._chain, seq, self.change, kind, digest)
        self._entries.append((seq, self.change, kind, digest, self._chain))
        self._payloads.append((seq, salt, body.decode()))
        self.waiting_bytes += len(body)
        return seq

    def flush(self) -> None:
        """Write what was appended."""
        self._db.insert("log", self._entries)
        self._db.insert("payloads", self._payloads)
        self.waiting_bytes = 0


def entries(db: Database, first: int = 1, last: int = 2**62) -> Iterator[Logged]:
    """Yield the entries between two positions, both included."""
    rows = db.execute(
        "select seq, change, kind, body from log join payloads using (seq) where seq between ? and ? order by seq",
        (first, last),
    )
    for seq, change, kind, body in rows:
        yield Logged(seq, change, kind, orjson.loads(body))


def payload_at(db: Database, seq: int) -> dict[str, Json]:
    """Return the payload at a position."""
    payload: dict[str, Json] = orjson.loads(db.value("select body from payloads where seq = ?", (seq,)) or "{}")
    return payload


def head(db: Database) -> int:
    """Return the position of the last entry."""
    return int(db.value("select max(seq) from log") or 0)


def last_link(db: Database) -> bytes:
    """Return the chain's last hash, which stands for the whole log."""
    return bytes(db.value("select chain from log order by seq desc limit 1") or b"")


def link_at(db: Database, seq: int) -> bytes:
    """Return the chain's hash at a position, which stands for the log up to there."""
    return bytes(db.value("select chain from log where seq = ?", (seq,)) or b"")


def _redactions(db: Database) -> dict[str, str]:
    """Return the digest that each redacted payload has had since the last erase that touched it."""
    digests: dict[str, str] = {}
    for body in db.column("select body from log join payloads using (seq) where kind = 'erase' order by seq"):
        # An erase that was itself altered fails its own check.
        with suppress(ValueError, TypeError, KeyError):
            digests |= orjson.loads(body)["redacted"]
    return digests


def payload_fault(db: Database, seqs: Iterable[int]) -> str | None:
    """Describe the first of some entries whose payload was altered, if any was."""
    redacted = _redactions(db)
    sql = f"select seq, digest, salt, cast(body as blob) from log join payloads using (seq) where seq in {IN_LIST}"
    for seq, digest, salt, body in db.execute(sql, (listed(seqs),)):
        if sha256(salt + body).hexdigest() != redacted.get(str(seq), digest.hex()):
            return f"Log entry {seq} was altered: its payload does not match its hash."
    return None


def first_fault(db: Database, share: float = 0.05) -> str | None:
    """Describe the first entry that is missing or altered, if any is. `share` is its part of the caller's work."""
    chain, expected, redacted = b"", 1, _redactions(db)
    rows = db.execute(
        "select seq, change, kind, digest, chain, salt, cast(body as blob) from log left join payloads using (seq)"
        " order by seq"
    )
    for seq, change, kind, digest, stored, salt, body in stage(rows, head(db), share):
        if seq != expected:
            return f"Log entry {expected} is missing."
        chain, expected = _linked(chain, seq, change, kind, digest), seq + 1
        if chain != stored:
            return f"Log entry {seq} was altered: it does not follow from the entry before."
        if body is None:
            return f"Log entry {seq} has lost its payload."
        if sha256(salt + body).hexdigest() != redacted.get(str(seq), digest.hex()):
            return f"Log entry {seq} was altered: its payload does not match its hash."
    return (
        f"Log entry {expected} is missing." if db.value("select 1 from payloads where seq >= ?", (expected,)) else None
    )
