"""The imported files by their bytes and names, and the rows of those that the owner undid."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from neotoma_core.model.values.text import Json
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import changes
from neotoma_core.store.log.past import Past, entries_at
from neotoma_core.store.reimport.rows import said_rows

_SELECT = (
    "select sources.seq, change, undone, hash, json_extract(body, '$.name'), json_extract(body, '$.format')"
    " from sources join changes on id = change join payloads on payloads.seq = sources.seq where"
)


class LoggedFile(NamedTuple):
    """A source."""

    seq: int
    change: int
    is_undone: bool
    hash: str
    name: str
    format: str


def _where(db: Database, condition: str, *parameters: object) -> list[LoggedFile]:
    return list(map(LoggedFile._make, db.execute(f"{_SELECT} {condition} order by sources.seq desc", parameters)))


def with_hash(db: Database, content_hash: str) -> list[LoggedFile]:
    """Return the sources that had some bytes, the newest first."""
    return _where(db, "hash = ?", content_hash)


def at(db: Database, seq: int) -> LoggedFile | None:
    """Return the source at a position."""
    return next(iter(_where(db, "sources.seq = ?", seq)), None)


def first_of(db: Database, change: int) -> int:
    """Return the position of an import's first source."""
    return int(db.value("select min(seq) from sources where seq >= ?", (changes.span(db, change)[0],)) or 0)


def files(db: Database) -> list[LoggedFile]:
    """Return the sources that are undone."""
    return _where(db, "change in (select target from undos) and undone")


def rows(db: Database, change: int) -> Iterator[tuple[int, Mapping[str, Json]]]:
    """Yield the rows that an import logged, each made whole, with its source's position."""
    past, seqs = Past(db), "(select seq from log where seq between ? and ? and kind = 'observation')"
    for entry in entries_at(db, seqs, changes.span(db, change)):
        cells = entry.fields
        if "revises" in entry.payload:
            history = (one for one in past.written_to(past.family(entry.entity)) if "source" in one.payload)
            cells = next(row.cells for row in said_rows(history, past.repeated_by) if row.entry.seq == entry.seq)
        yield entry.payload.get("source", 0), cells
