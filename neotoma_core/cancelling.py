"""Lets a caller withdraw the writes that another thread is making for it, until they commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from neotoma_core.errors import NeotomaError

_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)


@contextmanager
def cancelled_by(cancel: Event) -> Iterator[None]:
    """Run a block in which no write commits once an event is set."""
    token = _cancel.set(cancel)
    try:
        yield
    finally:
        _cancel.reset(token)


def is_cancellable() -> bool:
    """Tell whether the caller may withdraw this write."""
    return _cancel.get() is not None


def refuse_if_cancelled() -> None:
    """Raise if the caller has withdrawn this write."""
    if (cancel := _cancel.get()) and cancel.is_set():
        raise NeotomaError("The write was cancelled. Nothing was stored.", code="cancelled")
