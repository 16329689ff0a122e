"""One operation in a thread of its own, and the list of each store's, which all tabs share."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from neotoma_core import Memory, NeotomaError
from neotoma_core.progress import reporting_to
from neotoma_core.ui.markup import Content
from neotoma_core.ui.polling import Polled

Result = TypeVar("Result")
Kind: TypeAlias = Literal["write", "preview", "read"]
"""A write holds the write lock for long. So may a preview, which is given up once no page waits for it."""

_log = logging.getLogger(__name__)
_JOBS: dict["Job[Any]", None] = {}


@dataclass(frozen=True)
class Download:
    """A result that is a file to save."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Task(Generic[Result]):
    """What to do, and how to speak of it. Those with one `key` are the same, and run once.

    `report` words the result for an owner who did not wait for it. With a `unit`, progress is a count and not a share.
    """

    title: str
    work: Callable[[Memory], Result]
    report: Callable[[Result, Memory], Content]
    kind: Kind
    key: str | None = None
    unit: str = ""
    cancel: threading.Event | None = None


class Job(Polled, Generic[Result]):
    """A task on a connection of its own. It starts once the jobs in `after` have ended."""

    def __init__(self, memory: Memory, task: Task[Result], after: list["Job[Any]"]) -> None:
        super().__init__()
        self.task, self.path, self._zone, self._after = task, memory.path, memory.timezone.key, after
        self.waiting_pages, self.is_given_up = set[int](), False
        self._progress, self._began = (0, 0), time.monotonic()
        self._erases = _count_erases(memory) if task.kind == "read" else None
        self._outcome: Result | NeotomaError = NeotomaError("It failed. The terminal that serves the pages says why.")

    def begin(self) -> None:
        """Start, and join the store's list."""
        self.start()
        _JOBS[self] = None

    def forget(self) -> None:
        """Leave the store's list."""
        _JOBS.pop(self, None)

    def run(self) -> None:
        while self._after:
            self._after.pop().join()
        try:
            with Memory(self.path, timezone=self._zone) as memory, reporting_to(self._note_stage):
                try:
                    self._outcome = self.task.work(memory)
                finally:
                    if self.task.kind == "write":  # It may be an erase itself.
                        self._erases = _count_erases(memory)
        except NeotomaError as error:
            self._outcome = error
        except Exception:  # No caller is left to take it.
            _log.exception("%s failed.", self.task.title)

    def is_outdated(self, memory: Memory) -> bool:
        """Tell whether the outcome may hold what has been erased since, by the pages or by another program."""
        return self._erases is not None and self._erases != _count_erases(memory)

    def result(self) -> Result:
        """Return what the work gave, or raise its refusal."""
        if isinstance(self._outcome, NeotomaError):
            raise self._outcome.with_traceback(None)
        return self._outcome

    def note(self, done: int, total: int) -> None:
        """Keep how far the work is, or end a preview that nobody wants."""
        if self.is_given_up:
            raise NeotomaError("The preview was given up. Ask for it again.", code="cancelled")
        self._progress = done, total

    def _note_stage(self, done: int, total: int) -> None:
        if done < total and not self.task.unit:
            self.note(done, total)

    def status(self) -> tuple[float | None, str]:
        (done, total), unit = self._progress, self.task.unit
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        share = done / total if done < total else None
        reached = f"{done:,} of {total:,} {unit} · " if unit and total else f"{share:.0%} · " if share else ""
        return share or None, f"{reached}{minutes}:{seconds:02}"


def _count_erases(memory: Memory) -> int | None:
    with suppress(NeotomaError):  # A check or a rebuild must run on a damaged store too.
        return memory.changes(kind="erase", limit=1).total
    return None


def jobs_of(path: Path) -> list[Job[Any]]:
    """Return a store's jobs that are under way, or whose outcome the owner has not dismissed."""
    return [job for job in list(_JOBS) if job.path == path]


def under_way(path: Path, *kinds: Kind) -> list[Job[Any]]:
    """Return a store's running jobs of some kinds."""
    return [job for job in jobs_of(path) if job.task.kind in kinds and job.is_alive()]


def advance(done: int, total: int) -> None:
    """Report progress from within a job's work."""
    if isinstance(job := threading.current_thread(), Job):
        job.note(done, total)
