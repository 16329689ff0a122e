"""Refreshes a store's watches and makes its queued writes in the background, for as long as it is served."""

import logging
import os
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from neotoma_core.api.background import in_background
from neotoma_core.api.memory import Memory
from neotoma_core.api.queueing import queue_of
from neotoma_core.cancelling import cancelled_by
from neotoma_core.errors import NeotomaError
from neotoma_core.importers.bundles import is_litter
from neotoma_core.importing.watching.scanning import is_of_store

_TICK_MS = 1000
_QUEUE_SECONDS = 0.5
_RESCAN_SECONDS = 60
"""Network drives send no events, and nothing announces a drive that is mounted again."""
_WAIT_SECONDS, _RETRY_SECONDS = 3, 5

_log = logging.getLogger(__name__)


@contextmanager
def following(store: Path) -> Iterator[None]:
    """Keep a store current during a block. At its end, the file that is being imported is left for the next time."""
    with in_background("watches", partial(_follow, store), wait=_RETRY_SECONDS), working_off(store):
        yield


def working_off(store: Path) -> AbstractContextManager[None]:
    """During a block, and once at its end, make a store's queued writes whenever it is free."""
    queue = queue_of(store)

    def work(stop: threading.Event) -> None:
        is_last = False
        while not is_last:
            is_last = stop.wait(_QUEUE_SECONDS)
            with suppress(NeotomaError):  # The next write reports it.
                queue.work_off()

    return in_background("queue", work, wait=_RETRY_SECONDS)


def _follow(store: Path, stop: threading.Event) -> None:
    reported = ""
    while not stop.is_set():
        try:
            with cancelled_by(stop):
                _follow_until_watches_change(store, stop)
        except Exception as error:  # Nothing else would start this thread again.
            if str(error) != reported and not stop.is_set():
                _log.warning("The watches were not refreshed: %s", error, exc_info=not isinstance(error, NeotomaError))
            reported = str(error)
            stop.wait(_RETRY_SECONDS)


def _follow_until_watches_change(store: Path, stop: threading.Event) -> None:
    written, watched = _stamps([store, Path(f"{store}-wal")]), _watched(store)
    paths = [Path(os.path.realpath(path)) for path in watched]
    files = [path for path in paths if not path.is_dir()]
    refreshed_at, is_due, stamps = time.monotonic(), True, _stamps(files)
    for has_changed in _ticks([path for path in paths if path not in files], store, stop):
        is_late, before, stamps = time.monotonic() - refreshed_at > _RESCAN_SECONDS, stamps, _stamps(files)
        if watched and (is_due or has_changed or is_late or stamps != before):
            with Memory(store) as memory:
                is_due = bool(memory.refresh(wait=_WAIT_SECONDS).unsettled)
            refreshed_at = time.monotonic()
        # An idle store is not opened.
        before, written = written, _stamps([store, Path(f"{store}-wal")])
        if (written != before or (watched and is_late)) and _watched(store) != watched:
            return


def _ticks(folders: list[Path], store: Path, stop: threading.Event) -> Iterator[bool]:
    """Tell, at each event and else once a second, whether anything in some folders has changed."""
    own = os.path.realpath(store)

    def counts(_: object, path: str) -> bool:
        within = (Path(path).relative_to(one) for one in folders if Path(path).is_relative_to(one))
        return not is_of_store(path, own) and any(not any(map(is_litter, one.parts)) for one in within)

    if folders:
        import watchfiles  # Loaded late, since most stores have no watch.

        # Where the system has run out of watches, the scan of each minute remains.
        with suppress(OSError, RuntimeError):
            events = watchfiles.watch(
                *folders,
                watch_filter=counts,
                debounce=_TICK_MS,
                rust_timeout=_TICK_MS,
                yield_on_timeout=True,
                stop_event=stop,
                ignore_permission_denied=True,
            )
            yield from map(bool, events)
    while not stop.wait(_TICK_MS / 1000):
        yield False


def _watched(store: Path) -> dict[str, object]:
    """Return, by each watch's path, what makes it the same watch: a folder that is made anew sends no more events."""
    if not store.exists():
        return {}
    with Memory(store) as memory:
        return {one.path: (one.added_at, one.options, _folder_id(one.path)) for one in memory.watches.list().items}


def _folder_id(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = Path(path).stat()
        return (status.st_dev, status.st_ino) if stat.S_ISDIR(status.st_mode) else None
    return None


def _stamps(files: list[Path]) -> list[tuple[int, int]]:
    """Return the size and the time of each of some files that holds anything."""
    stamps = []
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps += [(status.st_size, status.st_mtime_ns)] if status.st_size else []
    return stamps
