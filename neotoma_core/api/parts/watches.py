"""The watched files and folders, as `memory.watches`."""

import os
import secrets
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from neotoma_core import clock, config
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.values.times import Moment
from neotoma_core.progress import Progress
from neotoma_core.results import Page, Refreshed, Watch
from neotoma_core.store import Session, Watched, watches

WAIT_SECONDS = 10.0
_MAX_WAIT = 3600


class ImportOptions(TypedDict, total=False):
    """The options of `Memory.import_file` that say how a file is read."""

    entity_type: str | None
    as_of: Moment | None
    day_first: bool | None
    decimal_mark: Literal[".", ","] | None
    encoding: str | None
    account: str | None
    columns: dict[str, str | None] | None


@with_checked_arguments
class Watches:
    """A watch is a file or a folder whose changes a refresh imports. Only the owner has any."""

    def __init__(self, session: Session) -> None:
        self._session, self._db = session, session.db

    def add(self, path: str | os.PathLike[str], **import_options: Unpack[ImportOptions]) -> Watch:
        """Watch a file or a folder from the next refresh on, or give a watch other options."""
        from neotoma_core.importers.bundles import printable
        from neotoma_core.importing.options import as_arguments
        from neotoma_core.importing.watching import scanning, status

        self._session.author.must_own("set up a watch")
        given, options = _path(path), as_arguments(import_options, self._session.author.zone)
        if not (os.path.isfile(given) or os.path.isdir(given)) or printable(str(given)) != str(given):  # noqa: PTH112, PTH113
            raise NotFound(f"There is no file or folder {printable(str(given))} to watch.", code="no_file")
        if scanning.is_of_store(os.path.realpath(given), os.path.realpath(self._db.path)):
            raise NeotomaError(f"{given} belongs to the store itself. Watch another file.", code="bad_argument")
        watch = Watched(secrets.token_hex(8), str(given), given.name or "root", options, clock.now())
        scanning.scan(watch, self._db.path)  # Refuses a folder that is too large.
        with self._db.transaction(write=True):
            every = watches.saved(self._db)
            if same := _find(every, given):
                watch, same.options = same, options
                watches.retry(self._db, same.id, "waiting", "failed", "empty")
            else:
                _refuse_overlap(every, given)
                # A note is known by its name, which starts with its watch's.
                names = (watch.name, f"{given.parent.name}-{watch.name}", f"{watch.name}-{watch.id[:4]}")
                watch.name = next(one for one in names if all(one != other.name for other in every))
                every.append(watch)
            watches.save(self._db, every)
            return status.described(self._db, watch)

    def list(self) -> Page[Watch]:
        """List the watches, oldest first, each with its last result."""
        from neotoma_core.importing.watching import status

        self._session.author.must_own("list the watches")
        with self._db.transaction():
            items = [status.described(self._db, one) for one in watches.saved(self._db)]
        return Page[Watch](items=items, total=len(items))

    def remove(self, path: str | os.PathLike[str]) -> Watch:
        """Stop watching, and return the watch as it was. What it imported stays."""
        from neotoma_core.importers.bundles import printable
        from neotoma_core.importing.watching import status

        self._session.author.must_own("remove a watch")
        with self._db.transaction(write=True):
            every = watches.saved(self._db)
            if not (watch := _find(every, given := _path(path))):
                raise NotFound(f"{printable(str(given))} is not watched.", code="no_watch")
            removed = status.described(self._db, watch)
            watches.save(self._db, [one for one in every if one is not watch])
        return removed

    def answer(self, path: str | os.PathLike[str], **import_options: Unpack[ImportOptions]) -> Refreshed:
        """Read one file that waits or has failed with further options, which are kept for it, and refresh."""
        from neotoma_core.importers.bundles import printable
        from neotoma_core.importing.options import as_arguments
        from neotoma_core.importing.watching import scanning

        self._session.author.must_own("answer for a watched file")
        given, answers = _path(path), as_arguments(import_options, self._session.author.zone)
        with self._db.transaction(write=True):
            found = (
                (watch, key, one)
                for watch in watches.saved(self._db)
                for key, one in watches.files(self._db, watch.id).items()
                if "problem" in one.said and _real(scanning.path_of(watch, one.said["name"])) == _real(given)
            )
            if not (waiting := next(found, None)):
                raise NotFound(
                    f"{printable(str(given))} is no watched file that waits for an answer.", code="not_waiting"
                )
            watch, key, one = waiting
            earlier = watch.options | one.said.get("answers", {})
            if "columns" in answers:
                answers["columns"] = earlier.get("columns", {}) | answers["columns"]
            one.state, one.said["answers"] = "retry", one.said.get("answers", {}) | answers
            watches.save_files(self._db, watch.id, {key: one})
        return refreshed(self._session, WAIT_SECONDS)


def refreshed(session: Session, wait: float, progress: Progress | None = None) -> Refreshed:
    """Refresh every watch."""
    from neotoma_core.importers.bundles import printable
    from neotoma_core.importing.watching.refreshing import Refresh

    session.author.must_own("refresh the watches")
    if type(wait) not in (int, float) or not 0 <= wait <= _MAX_WAIT:
        raise NeotomaError(
            f"wait is a number of seconds from 0 to {_MAX_WAIT:,}.", code="bad_argument", argument="wait"
        )
    (refresh := Refresh(session, progress)).run(wait)
    unsettled = sorted(map(printable, refresh.unsettled))
    return Refreshed(imported=refresh.imported, unsettled=unsettled, watches=Watches(session).list().items)


def _path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike) or not str(given).strip():
        raise NeotomaError(
            "Give the path of a file or a folder, such as ~/Notes.", code="bad_argument", argument="path"
        )
    return Path(os.path.normpath(config.checked_path(given)))


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _find(every: list[Watched], path: Path) -> Watched | None:
    return next((one for one in every if one.path == str(path) or _real(one.path) == _real(path)), None)


def _refuse_overlap(every: list[Watched], path: Path) -> None:
    for other in every:
        outer, inner = sorted((_real(other.path), _real(path)))
        # A watch leaves hidden folders out, so one of them may have its own.
        if inner.is_relative_to(outer) and not any(part[0] == "." for part in inner.relative_to(outer).parts):
            cause = f"{path} overlaps {other.path}, which is watched already. Watch only one of the two."
            raise NeotomaError(cause, code="watch_overlaps", watched=other.path)
