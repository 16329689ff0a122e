"""Lets a caller withdraw the writes that another thread is making for it, or limit their wait for the lock."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from threading import Event

from neotoma_core.context import set_to
from neotoma_core.errors import NeotomaError

_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)
_patience: ContextVar[float | None] = ContextVar("patience", default=None)


def cancelled_by(cancel: Event) -> AbstractContextManager[None]:
    """Run a block in which no write commits once an event is set."""
    return set_to(_cancel, cancel)


def is_cancellable() -> bool:
    """Tell whether the caller may withdraw this write, or has limited its wait."""
    return _cancel.get() is not None or _patience.get() is not None


def refuse_if_cancelled() -> None:
    """Raise if the caller has withdrawn this write."""
    if (cancel := _cancel.get()) and cancel.is_set():
        raise NeotomaError("The write was cancelled. Nothing was stored.", code="cancelled")


def waiting_at_most(seconds: float) -> AbstractContextManager[None]:
    """Run a block in which a write that has not had the lock within some seconds is refused as `Busy`."""
    return set_to(_patience, seconds)


def allowed_wait(usual: float) -> float:
    """Return how many seconds this write may wait for the lock."""
    return usual if (limit := _patience.get()) is None else min(usual, limit)
