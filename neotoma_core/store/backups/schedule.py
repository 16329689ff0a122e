"""How the last daily backup went. It is a small file beside the store, so that asking waits for no lock or drive."""

import os
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import orjson

from neotoma_core import clock
from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.times import DAY, from_micros
from neotoma_core.results import Notice
from neotoma_core.store.file.database import Database

_RETRY = DAY // 24


class Attempt(NamedTuple):
    """When a backup was last begun, the day that it settled if any, and what went wrong."""

    at: int = 0
    day: str | None = None
    problem: Notice | None = None
    newest: str | None = None
    """The last backup that was made, for when the store can no longer say where its folder is."""


def _file(store: Path) -> Path:
    return Path(f"{os.path.realpath(store)}.last-backup")


def last(store: Path) -> Attempt:
    """Return the last attempt."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        said = orjson.loads(_file(store).read_bytes())
        return Attempt(int(said["at"]), said["day"], said["problem"] and Notice(**said["problem"]), said.get("newest"))
    return Attempt()


def note(store: Path, day: date | None, error: NeotomaError | Notice | None, made: Path | None = None) -> None:
    """Record an attempt, if that can be done. One without a day is repeated in an hour."""
    problem = error and {"code": error.code, "cause": error.cause, "fix": error.fix}
    newest = str(made) if made else last(store).newest
    _save(store, {"at": clock.now(), "day": day, "problem": problem, "newest": newest})


def _save(store: Path, attempt: dict[str, object]) -> None:
    with (
        suppress(OSError, TypeError),
        open(_file(store), "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
    ):
        file.write(orjson.dumps(attempt))


def make_due(store: Path) -> None:
    """Make a backup due at once. Where the newest one is stays known."""
    if _file(store).exists():
        _save(store, Attempt(newest=last(store).newest)._asdict())


def is_due(store: Path, zone: ZoneInfo) -> bool:
    """Tell whether today's backup is still to be made, and has not been tried in the last hour."""
    attempt, today = last(store), from_micros(clock.now()).astimezone(zone).date()
    return attempt.day != str(today) and (attempt.day is not None or not 0 <= clock.now() - attempt.at < _RETRY)


def has_records(db: Database) -> bool:
    """Tell whether there is anything to back up."""
    with db.transaction(), db.unscreened():
        return bool(db.value("select 1 from entities") or db.value("select 1 from log where kind = 'held_write'"))
