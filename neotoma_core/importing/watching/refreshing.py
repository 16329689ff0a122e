"""One refresh of every watch. Where nothing has changed, it opens no file, takes no lock and writes nothing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product

from neotoma_core import clock
from neotoma_core.cancelling import refuse_if_cancelled
from neotoma_core.errors import Busy, NeotomaError
from neotoma_core.importing.watching.files import Files
from neotoma_core.importing.watching.scanning import Found, scan
from neotoma_core.model.values.times import from_micros
from neotoma_core.progress import Progress
from neotoma_core.results import Imported, ImportReport
from neotoma_core.review import promotion
from neotoma_core.store import Known, Session, Watched, watches

SETTLE_SECONDS = 2.0
"""A file is read once it has not changed for so long."""
LOCK_WAIT_SECONDS = 600.0
_LISTED, _SAVE_EVERY = 20, 200
_FEW = 2
"""If more files than this vanish and leave their folder empty, it is taken for a drive that is not mounted."""


class Refresh:
    """Imports what has changed, and then waits for the files that are still being written."""

    def __init__(self, session: Session, progress: Progress | None) -> None:
        self._session, self._db, self._progress = session, session.db, progress
        self.imported = Imported(at=from_micros(clock.now()))
        self.unsettled: list[str] = []
        self._by_watch: dict[str, Imported] = {}
        self._first_seen: dict[str, tuple[list[int], float]] = {}
        self._pauses: list[float] = []

    def run(self, wait: float) -> None:
        """Refresh, and wait up to so many seconds in all for files to settle."""
        while True:
            self.unsettled, self._pauses = [], []
            with self._db.transaction():
                every = watches.saved(self._db)
            for watch in every:
                self._refresh(watch)
            if not self._pauses or wait <= 0:
                return
            # The files of one burst of saving settle together, so that a renamed one meets its old self.
            pause = min(wait, max(self._pauses) + 0.01)
            time.sleep(pause)
            refuse_if_cancelled()
            wait -= max(pause, 0.2)

    def _refresh(self, watch: Watched) -> None:
        with self._db.transaction():
            known = watches.files(self._db, watch.id)
        found, device = self._scan(watch, known)
        is_as_noted = watch.is_reachable == (found is not None)
        if is_as_noted and (found is None or not (self._due(found, known) or _flipped(found, known))):
            self._note_unsettled(found or {}, known)
            return
        with self._locked():
            # Again, since another process may have done the work while this one waited.
            with self._db.transaction():
                current = next((one for one in watches.saved(self._db) if one.id == watch.id), None)
                known = watches.files(self._db, watch.id)
            if current is None:
                return
            found, device = self._scan(watch := current, known)
            watch.is_reachable, watch.device = found is not None, device
            files = Files(self._session, watch, found or {}, known)
            try:
                if found is not None:
                    self._import(watch, files, found)
            finally:
                self._save(watch, files)
        self._note_unsettled(found or {}, files.known)

    def _scan(self, watch: Watched, known: dict[str, Known]) -> tuple[dict[str, Found] | None, int]:
        try:
            scanned = scan(watch, self._db.path)
        except NeotomaError:  # It has outgrown the limit, which must not stop the other watches.
            scanned = None
        if scanned is None:
            return None, watch.device
        found, device = scanned
        present = sum(not one.vanished_at for one in known.values())
        is_unmounted = not found and (present > _FEW or (present and device != watch.device))
        return (None, watch.device) if is_unmounted else (found, device)

    def _import(self, watch: Watched, files: Files, found: dict[str, Found]) -> None:
        own = self._by_watch.setdefault(watch.id, Imported(at=self.imported.at))
        due, preserved = self._due(found, files.known), set[tuple[str, str]]()
        files.find_renames(due)

        def order(key: str) -> tuple[bool, bool, str]:
            # A note gives up its path, or a task, before another takes it.
            has_shrunk = key in files.known and found[key].stamp[0] < files.known[key].stamp[0]
            return key not in files.renamed, not has_shrunk, found[key].name

        while due and self._is_watched(watch):
            has_table = False
            for done, key in enumerate(sorted(due, key=order), 1):
                if report := files.take(key):
                    has_table |= bool(report.columns)
                    preserved.update(product(report.types, report.preserved))
                    for tally in (own, self.imported):
                        _add(tally, report, key in files.renamed)
                    watch.last = own.model_dump(mode="json")
                if self._progress:
                    self._progress(done, len(due))
                if len(files.changed) >= _SAVE_EVERY and not self._save(watch, files):
                    return
            # The choices of a table are remembered, and may settle the questions of others.
            waiting = [key for key, one in files.known.items() if one.state == "waiting" and key in found]
            due = [key for key in waiting if files.known[key].stamp == found[key].stamp] if has_table else []
            files.known.update({key: replace(files.known[key], state="retry") for key in due})
        for key in _flipped(found, files.known):
            files.known[key].vanished_at = 0 if key in found else clock.now()
            files.changed.add(key)
        promotion.after_write(self._session, preserved)

    def _due(self, found: dict[str, Found], known: dict[str, Known]) -> list[str]:
        return [key for key, file in found.items() if _is_changed(file, known.get(key)) and self._pause(file) <= 0]

    def _note_unsettled(self, found: dict[str, Found], known: dict[str, Known]) -> None:
        for key, file in found.items():
            if _is_changed(file, known.get(key)):
                self.unsettled.append(file.path)
                self._pauses.append(max(self._pause(file), 0))

    def _pause(self, file: Found) -> float:
        """Return how long a file has yet to stay as it is. One from a clock that runs ahead counts from now."""
        now = time.time()
        if self._first_seen.get(file.path, [None])[0] != file.stamp:
            self._first_seen[file.path] = file.stamp, now
        return min(max(file.stamp[1:3]) / 1e9, self._first_seen[file.path][1]) + SETTLE_SECONDS - now

    def _is_watched(self, watch: Watched) -> bool:
        with self._db.transaction():
            return any(one.id == watch.id for one in watches.saved(self._db))

    def _save(self, watch: Watched, files: Files) -> bool:
        """Save what was found out, unless the watch has ended meanwhile, and tell whether it goes on."""
        with self._db.transaction(write=True):
            every = watches.saved(self._db)
            current = next((one for one in every if one.id == watch.id), None)
            if current:
                current.is_reachable, current.device, current.last = watch.is_reachable, watch.device, watch.last
                watches.save(self._db, every)
                watches.save_files(self._db, watch.id, {key: files.known.get(key) for key in files.changed})
        files.changed.clear()
        return current is not None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Let one process refresh at a time. The store's own lock would keep every other writer out meanwhile."""
        import filelock  # Loaded late, since most refreshes find nothing.

        lock = filelock.FileLock(f"{self._db.path.resolve()}-refresh", mode=0o600)
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while not lock.is_locked:
            refuse_if_cancelled()
            try:
                lock.acquire(timeout=0.2)
            except filelock.Timeout:
                if time.monotonic() > deadline:
                    raise Busy("Another program is still refreshing this store. Retry when it is done.") from None
            except OSError:
                raise self._db.fault("unwritable") from None
        try:
            yield
        finally:
            lock.release()


def _is_changed(file: Found, known: Known | None) -> bool:
    return known is None or known.stamp != file.stamp or known.state == "retry"


def _flipped(found: dict[str, Found], known: dict[str, Known]) -> list[str]:
    """Return the files that have vanished or come back since that was last noted."""
    return [key for key, one in known.items() if (key in found) == bool(one.vanished_at)]


def _add(tally: Imported, report: ImportReport, is_renamed: bool) -> None:
    tally.files, tally.renamed = tally.files + 1, tally.renamed + is_renamed
    tally.created, tally.updated = tally.created + report.created, tally.updated + report.updated
    tally.unreadable += report.unreadable
    tally.change_ids = [*tally.change_ids, *filter(None, [report.change_id])][-_LISTED:]
    tally.notices = [*tally.notices, *report.notices][-_LISTED:]
