"""The time at which a write is recorded. Reducing and retrieving never read it."""

import time
from contextlib import AbstractContextManager
from contextvars import ContextVar
from datetime import datetime

from neotoma_core.context import set_to

_stopped_at: ContextVar[int | None] = ContextVar("stopped_at", default=None)


def now() -> int:
    """Return the time in microseconds since 1970."""
    real, stopped = time.time_ns() // 1000, _stopped_at.get()
    return real if stopped is None else min(stopped, real)


def turned_back(moment: datetime) -> AbstractContextManager[None]:
    """Let this thread write as if it were an earlier moment, so that the demo has a year of recording."""
    return set_to(_stopped_at, int(moment.timestamp()) * 10**6)
