"""Refreshes a store's watches in the background, for as long as the pages or the server run."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from neotoma_core.api.memory import Memory
from neotoma_core.cancelling import cancelled_by
from neotoma_core.errors import NeotomaError
from neotoma_core.importing.watching.scanning import is_of_store

_TICK_MS = 1000
_RESCAN_SECONDS = 60
"""Network drives send no events, and nothing announces a drive that is mounted again."""
_WAIT_SECONDS, _RETRY_SECONDS = 3, 5

_log = logging.getLogger(__name__)


@contextmanager
def following(store: Path) -> Iterator[None]:
    """Keep a store current during a block. At its end, the file that is being imported is left for the next time."""
    stop = threading.Event()
    thread = threading.Thread(target=_follow, args=(store, stop), name="watches", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_RETRY_SECONDS)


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
    watched, written = _watched(store), _written(store)
    refreshed_at, is_due = time.monotonic(), True
    for has_changed in _ticks([path for path, _, is_there in watched if is_there], store, stop):
        is_late = time.monotonic() - refreshed_at > _RESCAN_SECONDS
        if watched and (is_due or has_changed or is_late):
            with Memory(store) as memory:
                is_due = bool(memory.refresh(wait=_WAIT_SECONDS).unsettled)
            refreshed_at = time.monotonic()
        if written != _written(store) or (watched and is_late):
            if _watched(store) != watched:
                return
            written = _written(store)


def _ticks(paths: list[str], store: Path, stop: threading.Event) -> Iterator[bool]:
    """Tell, at each event and else once a second, whether a file has changed."""
    if paths:
        import watchfiles

        own = os.path.realpath(store)
        # An editor replaces a file rather than writing to it, which only its folder sees.
        real = [Path(os.path.realpath(one)) for one in paths]
        events = watchfiles.watch(
            *(one if one.is_dir() else one.parent for one in real),
            watch_filter=lambda _, path: not is_of_store(path, own) and any(map(Path(path).is_relative_to, real)),
            recursive=any(one.is_dir() for one in real),
            debounce=_TICK_MS,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        )
        # Where the system has run out of watches, the scan of each minute remains.
        with suppress(OSError, RuntimeError):
            yield from map(bool, events)
    while not stop.wait(_TICK_MS / 1000):
        yield False


def _watched(store: Path) -> list[tuple[str, object, bool]]:
    """Return each watch's path and options, and whether there is anything at that path."""
    if not store.exists():
        return []
    with Memory(store) as memory:
        return [(one.path, one.options, os.access(one.path, os.R_OK)) for one in memory.watches.list().items]


def _written(store: Path) -> list[int]:
    """Return what changes with every write, so that an idle store need not be opened."""
    times = []
    for file in (store, Path(f"{store}-wal")):
        with suppress(OSError):
            status = file.stat()
            times += [status.st_mtime_ns] if status.st_size else []
    return times
