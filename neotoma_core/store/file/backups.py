"""Copies of a store: on request, before a migration, and one a day."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from secrets import token_hex

from neotoma_core.errors import NeotomaError
from neotoma_core.store.file.database import Database, create_private
from neotoma_core.store.log import chain

DAILY_KEPT = 3

_AUTOMATIC = re.compile(r"\.(?:daily-\d{4}-\d\d-\d\d|format-\d+\.\w+)\.backup")


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Yield a private file that takes a new name only once it is complete."""
    draft = target.with_name(f".{target.name}.{token_hex(4)}.part")
    try:
        if target.exists():
            raise NeotomaError(f"{target} exists already. Name a new file, or move that one away.")
        create_private(draft)
        try:
            yield draft
            draft.replace(target)
        finally:
            for suffix in ("", "-journal", "-wal", "-shm"):
                Path(f"{draft}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        raise NeotomaError(f"{target} cannot be written: {error.strerror}. Check the folder and the disk.") from None


def back_up(db: Database, target: Path) -> None:
    """Copy the last committed state of a store, while others may write to it."""
    with new_file(target) as draft:
        db.back_up(draft, target)


def automatic(path: Path) -> list[Path]:
    """Return the backups that Neotoma made of a store by itself."""
    found = path.parent.glob(glob.escape(path.name) + ".*.backup")
    return sorted(file for file in found if _AUTOMATIC.fullmatch(file.name.removeprefix(path.name)))


def delete_automatic(path: Path) -> None:
    """Delete the backups that Neotoma made of a store by itself, and what a crash left of unfinished ones."""
    drafts = path.parent.glob(f".{glob.escape(path.name)}.*.backup.*.part*")
    for file in (*automatic(path), *(one for one in drafts if _AUTOMATIC.match(one.name, len(path.name) + 1))):
        try:
            for suffix in ("-wal", "-shm", ""):
                Path(f"{file}{suffix}").unlink(missing_ok=True)
        except OSError as error:
            raise NeotomaError(f"{file} cannot be deleted: {error.strerror}. Delete it yourself.") from None


def keep_daily(db: Database, today: date) -> Path | None:
    """Make today's backup unless there is one or nothing to keep, and if the log is sound drop the oldest."""
    target = db.path.with_name(f"{db.path.name}.daily-{today}.backup")
    with db.transaction():
        if target.exists() or not db.value("select 1 from entities"):
            return None
    back_up(db, target)
    with db.transaction(), db.unscreened():
        if fault := chain.first_fault(db):
            raise NeotomaError(f"{fault} The earlier backups are kept, so that you can go back to a sound one.")
    for old in [file for file in automatic(db.path) if ".daily-" in file.name.removeprefix(db.path.name)][:-DAILY_KEPT]:
        old.unlink(missing_ok=True)
    return target
