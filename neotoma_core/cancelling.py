"""Lets a caller withdraw the writes that another thread is making for it, or limit their wait for the lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from neotoma_core.errors import NeotomaError

_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)
_patience: ContextVar[float | None] = ContextVar("patience", default=None)


@contextmanager
def cancelled_by(cancel: Event) -> Iterator[None]:
    """Run a block in which no write commits once an event is set."""
    token = _cancel.set(cancel)
    try:
        yield
    finally:
        _cancel.reset(token)


def is_cancellable() -> bool:
    """Tell whether the caller may withdraw this write, or has limited its wait."""
    return _cancel.get() is not None or _patience.get() is not None


def refuse_if_cancelled() -> None:
    """Raise if the caller has withdrawn this write."""
    if (cancel := _cancel.get()) and cancel.is_set():
        raise NeotomaError("The write was cancelled. Nothing was stored.", code="cancelled")


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """Run a block in which a write that has not had the lock within some seconds is refused as `Busy`."""
    token = _patience.set(seconds)
    try:
        yield
    finally:
        _patience.reset(token)


def allowed_wait(usual: float) -> float:
    """Return how many seconds this write may wait for the lock."""
    return usual if (limit := _patience.get()) is None else min(usual, limit)
