"""The errors of hooks, in a small file beside the store, since the store itself may be what failed."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from neotoma_core.errors import NeotomaError

_KEPT, _LONGEST_FILE = 20, 50_000


class Failure(NamedTuple):
    """When a client's hook failed, and why. It never quotes the chat."""

    at: datetime
    client: str
    error: NeotomaError


def _file(store: Path) -> Path:
    return Path(f"{os.path.realpath(store)}.hook-errors")


def note(store: Path, client: str, error: NeotomaError) -> None:
    """Record an error, if that can be done."""
    said = {"cause": error.context + error.cause, "code": error.code, "fix": error.fix}
    line = json.dumps({"at": datetime.now(UTC).isoformat(), "client": client[:40], **said})
    with suppress(OSError, ValueError):
        with open(_file(store), "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"{line}\n")
            is_long = file.tell() > _LONGEST_FILE
        if is_long:
            _file(store).write_bytes(b"".join(_file(store).read_bytes().splitlines(keepends=True)[-_KEPT:]))


def recent(store: Path) -> list[Failure]:
    """Return the last errors, newest first."""
    found = []
    with suppress(OSError):
        for line in _file(store).read_bytes().splitlines()[-_KEPT:]:
            with suppress(ValueError, KeyError, TypeError):
                said = json.loads(line)
                error = NeotomaError(said["cause"], code=said["code"], fix=said["fix"])
                found.append(Failure(datetime.fromisoformat(said["at"]), said["client"], error))
    return found[::-1]


def clear(store: Path) -> None:
    """Forget the errors."""
    with suppress(OSError):
        _file(store).unlink()
