"""New files that are whole or absent, and copies of a store."""

import glob
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from neotoma_core.errors import NeotomaError
from neotoma_core.store.file.database import Database, create_private

SIDE_FILES = ("-journal", "-wal", "-shm")


@contextmanager
def new_file(target: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield a private file that takes a new name only once it is complete and on the disk."""
    draft = target.with_name(f".{target.name}.{token_hex(4)}.part")
    try:
        if target.exists() and not replace:
            raise NeotomaError(f"{target} exists already. Name a new file, or move that one away.")
        create_private(draft)
        try:
            yield draft
            put_in_place(draft, target)
        finally:
            delete(draft)
    except OSError as error:
        cause = f"{target} cannot be written: {error.strerror}."
        raise NeotomaError(cause, code="unwritable", fix="Check the folder and the disk.") from None


def put_in_place(draft: Path, target: Path) -> None:
    """Rename a file so that a power cut leaves the old one or all of the new."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    with suppress(OSError):  # Windows opens no folder, and needs no such step.
        handle = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def delete(file: Path) -> None:
    """Delete a file with those that SQLite keeps beside it."""
    for suffix in (*SIDE_FILES, ""):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def drafts(folder: Path, start: str) -> list[Path]:
    """Return the unfinished files whose names were to start in some way."""
    return list(folder.glob(f".{glob.escape(start)}*.part*"))


def back_up(db: Database, target: Path, *, replace: bool = False) -> None:
    """Copy the last committed state of a store, while others may write to it."""
    with new_file(target, replace=replace) as draft:
        db.back_up(draft, target)


@contextmanager
def snapshot(db: Database) -> Iterator[BinaryIO]:
    """Yield the last committed state of a store, in a file beside it that has no name, so that no crash leaves it."""
    store = db.path.resolve()
    handle, name = tempfile.mkstemp(".part", f".{store.name}.snapshot.", store.parent)
    try:
        with os.fdopen(handle, "rb") as file:
            with db.explained(), closing(sqlite3.connect(store)) as origin, closing(sqlite3.connect(name)) as copy:
                copy.execute("pragma journal_mode = off")
                with suppress(PermissionError):  # Windows deletes no file that is open.
                    Path(name).unlink()
                origin.backup(copy)
            yield file
    finally:
        delete(Path(name))
