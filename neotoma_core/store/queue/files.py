"""The queue's folder: one private file for each write, named so that they sort in the order of their arrival."""

import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import zone_named
from neotoma_core.store.file.copies import put_in_place

_WAITING, _PARTIAL = ".json", ".part"


class Queued(NamedTuple):
    """A write as JSON, with its author, its time, and the idempotency key by which it is made once.

    The parts from `seen` on come from its check: the log's last position then, and what it did.
    """

    actor: str
    zone: str
    at: int
    key: str
    action: str
    arguments: list[Json]
    request: str = ""
    seen: int = 0
    summary: str = ""
    type: str = ""
    entities: Sequence[str] = ()
    filed: int = 0


def folder_of(store: Path) -> Path:
    """Return the folder of a store's queue. Like the WAL, it lies beside the file that a link leads to."""
    return Path(f"{os.path.realpath(store)}.queue")


def put(store: Path, write: Queued) -> None:
    """Add a write to the queue, whole and durably."""
    folder = folder_of(store)
    draft = folder / f"{write.at:020}-{token_hex(4)}{_PARTIAL}"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(json.dumps(write._asdict()).encode())
        put_in_place(draft, draft.with_suffix(_WAITING))
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        cause = f"{folder} cannot be written: {error.strerror}."
        raise NeotomaError(cause, code="unwritable", fix="Check the folder and the disk.") from None


def listed(store: Path) -> list[Path]:
    """Return the files of the writes that wait for a store, oldest first."""
    return waiting_in(folder_of(store))


def waiting_in(folder: Path, suffix: str = _WAITING) -> list[Path]:
    """Do as `listed` does, given the queue's folder."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 - every write asks, and this is several times quicker
    except OSError:
        return []
    return [folder / name for name in sorted(names) if name.endswith(suffix)]


def read(file: Path) -> Queued:
    """Return the write in a file."""
    return parsed(file.read_bytes())


def parsed(content: bytes) -> Queued:
    """Return the write in a file's content, or raise `ValueError`."""
    try:
        write = Queued(**json.loads(content))
        zone_named(write.zone)
    except (TypeError, AttributeError, RecursionError, NeotomaError) as error:
        raise ValueError(error) from None
    if list(map(type, write[:-2])) != [str, str, int, str, str, list, str, int, str, str]:
        raise ValueError("A part has the wrong type.")
    return write


def discard(store: Path, is_meant: Callable[[list[Json]], bool]) -> None:
    """Delete the writes whose texts fit, and every file that cannot be read."""
    for file in waiting_in(folder_of(store), ""):
        try:
            write = read(file)
            if not is_meant([write.arguments, write.key, write.summary, list(write.entities)]):
                continue
        except FileNotFoundError:
            continue
        except ValueError:
            if file.suffix == _PARTIAL and time.time() - file.stat().st_mtime < 60:  # It is being written.
                continue
        file.unlink(missing_ok=True)
