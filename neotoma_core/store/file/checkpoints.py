"""Copies commits from the write-ahead log into the store's file, so that a copy of that file alone has them."""

import threading
import time
from collections.abc import Callable

IDLE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 60.0


class IdleCheckpoints:
    """Runs a checkpoint once writing pauses. One after every commit would double the cost of a small write."""

    def __init__(self, checkpoint: Callable[[], bool]) -> None:
        self._checkpoint = checkpoint
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._last_commit, self._pause = 0.0, IDLE_SECONDS

    def after_commit(self, began: float) -> None:
        """Note the commit of a write that began at some time, and see to it that a checkpoint follows."""
        with self._lock:
            self._last_commit = time.monotonic()
            # The next batch of a bulk write takes a while to prepare, which is no pause.
            self._pause = min(max(IDLE_SECONDS, self._last_commit - began), _LONGEST_PAUSE_SECONDS)
            if self._thread is None:
                # No daemon, so that a program that ends without closing the store waits for the checkpoint.
                self._thread = threading.Thread(target=self._run, name="neotoma-checkpoint", daemon=False)
                try:
                    self._thread.start()
                except RuntimeError:  # Python is shutting down.
                    self._thread = None
                    self._checkpoint()

    def _run(self) -> None:
        while True:
            seen = self._last_commit
            is_closing = self._closing.wait(self._pause)
            if seen != self._last_commit and not is_closing:
                continue
            # A reader of an earlier state holds a checkpoint back, so it is tried again.
            is_done = self._checkpoint() or time.monotonic() - seen > _LONGEST_WAIT_SECONDS
            with self._lock:
                if seen == self._last_commit and (is_done or is_closing or not threading.main_thread().is_alive()):
                    self._thread = None
                    return

    def close(self) -> None:
        """Run the checkpoint that is due, now."""
        self._closing.set()
        if thread := self._thread:
            thread.join()
