"""The queue's folder: one private file for each write, named so that they sort in the order of their arrival."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json

WAITING, REFUSED, _PARTIAL = ".json", ".refused", ".part"


class Queued(NamedTuple):
    """A `WriteRequest` as JSON, with its author, its time, and the idempotency key by which it is made once."""

    actor: str
    zone: str
    at: int
    key: str
    action: str
    arguments: list[Json]


def folder_of(store: Path) -> Path:
    """Return the folder of a store's queue. Like the WAL, it lies beside the file that a link leads to."""
    return Path(f"{os.path.realpath(store)}.queue")


def put(store: Path, write: Queued) -> None:
    """Add a write to the queue, whole and durably."""
    folder = folder_of(store)
    draft = folder / f"{time.time_ns():020}-{token_hex(4)}{_PARTIAL}"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(orjson.dumps(write._asdict()))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(draft.with_suffix(WAITING))
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        cause = f"{folder} cannot be written: {error.strerror}."
        raise NeotomaError(cause, code="unwritable", fix="Check the folder and the disk.") from None
    with suppress(OSError):  # Windows opens no folder, and needs no such step.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def listed(store: Path, suffix: str = WAITING) -> list[Path]:
    """Return the files of the writes that wait, or of those that were refused, oldest first."""
    try:
        return sorted(file for file in folder_of(store).iterdir() if file.name.endswith(suffix))
    except OSError:
        return []


def read(file: Path) -> Queued:
    """Return the write in a file."""
    return Queued(**orjson.loads(file.read_bytes()))


def discard(store: Path, is_meant: Callable[[list[Json]], bool]) -> None:
    """Delete the writes whose arguments fit, be they waiting or refused, and every file that cannot be read."""
    for file in listed(store, ""):
        try:
            if not is_meant(read(file).arguments):
                continue
        except FileNotFoundError:
            continue
        except (ValueError, TypeError):
            if file.suffix == _PARTIAL and time.time() - file.stat().st_mtime < 60:  # It is being written.
                continue
        file.unlink(missing_ok=True)
