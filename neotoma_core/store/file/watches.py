"""The watches, and what is known of each one's files. Like the settings they are no part of the log or an export.

A file is kept under a hash of its path. Only one that could not be imported has its name here, where an erase finds it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import orjson

from neotoma_core.model.values.text import Json
from neotoma_core.store.file.database import Database

_RANGE = "name > ?1 and name < ?1 || '~'"


@dataclass
class Watched:
    """A watch. Its files are imported under `name`, and `id` salts the hashes of their paths."""

    id: str
    path: str
    name: str
    options: dict[str, Json]
    added_at: int
    is_reachable: bool = True
    device: int = 0
    last: dict[str, Json] | None = None


@dataclass
class Known:
    """A file as it was last looked at: its `stamp` of size, times and inode, its `hash`, and what became of it."""

    stamp: list[int]
    hash: str = ""
    state: str = "imported"
    """One of a `WatchedFile`'s, or `imported`, `empty`, `erased` or `retry`."""
    source: int = 0
    """The position of the source that it last gave."""
    note: str = ""
    """The entity that the whole file is, if it is one."""
    former: list[str] = field(default_factory=list)
    """The keys of the paths that it was renamed from."""
    vanished_at: int = 0
    said: dict[str, Json] = field(default_factory=dict)
    """All its text: any `name` and `problem`, and the owner's `answers`."""


def saved(db: Database) -> list[Watched]:
    """Return the watches, oldest first."""
    return [
        Watched(**one) for one in orjson.loads(db.value("select value from settings where name = 'watches'") or "[]")
    ]


def save(db: Database, watches: Iterable[Watched]) -> None:
    """Replace the watches, and forget the files of any that is no longer among them."""
    kept = list(watches)
    for gone in {one.id for one in saved(db)} - {one.id for one in kept}:
        db.execute(f"delete from settings where {_RANGE}", (_prefix(gone),))
    db.execute("insert or replace into settings values ('watches', ?)", (orjson.dumps(kept).decode(),))


def files(db: Database, watch_id: str) -> dict[str, Known]:
    """Return a watch's files by their keys."""
    prefix = _prefix(watch_id)
    rows = db.execute(f"select name, value from settings where {_RANGE}", (prefix,))
    return {name.removeprefix(prefix): Known(**orjson.loads(value)) for name, value in rows}


def save_files(db: Database, watch_id: str, changed: Mapping[str, Known | None]) -> None:
    """Replace some of a watch's files, and forget those that are None."""
    rows = [(_prefix(watch_id) + key, one and orjson.dumps(one).decode()) for key, one in changed.items()]
    db.many("delete from settings where name = ?", [row[:1] for row in rows if not row[1]])
    db.many("insert or replace into settings values (?, ?)", [row for row in rows if row[1]])


def retry(db: Database, watch_id: str, *states: str) -> None:
    """Have the next refresh read a watch's files in some states again."""
    known = files(db, watch_id).items()
    save_files(db, watch_id, {key: replace(one, state="retry") for key, one in known if one.state in states})


def redact(db: Database, is_naming: Callable[[Json], bool]) -> int:
    """Drop all the text that names an erased entity. A watch that names it ends; return how many did."""
    if not (every := saved(db)):
        return 0
    kept = [one for one in every if not is_naming([one.name, *one.options.values()])]
    for watch in kept:
        naming = {key: one for key, one in files(db, watch.id).items() if one.said and is_naming(one.said)}
        for one in naming.values():
            # A file that was listed by its name is passed over in silence until it changes.
            one.said, one.state = {}, "empty" if "name" in one.said else one.state
        save_files(db, watch.id, naming)
        if watch.last:
            watch.last["notices"] = [one for one in watch.last["notices"] if not is_naming(one)]
    save(db, kept)
    return len(every) - len(kept)


def _prefix(watch_id: str) -> str:
    return f"watched:{watch_id}:"
