"""Keeps a thread at work for the length of a block."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def in_background(name: str, work: Callable[[threading.Event], None], *, wait: float | None) -> Iterator[None]:
    """Run `work` beside a block. Then set its event, and `wait` some seconds for it to end, or without limit."""
    stop = threading.Event()
    thread = threading.Thread(target=work, args=(stop,), name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(wait)
