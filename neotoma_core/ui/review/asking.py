"""Asks the model in a thread of its own, so that the pages stay usable while it thinks or hangs."""

import threading
import time
from pathlib import Path

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.results import Advised, Outgoing


class Asking(threading.Thread):
    """One run of the adviser. `outcome` is its result or its refusal, once it has ended."""

    def __init__(self, memory: Memory, outgoing: Outgoing, texts: list[str], *, new_texts: bool) -> None:
        super().__init__(daemon=True)
        self._path, self._zone = memory.path, memory.timezone.key
        self._texts, self._new_texts, self._allow_remote = texts, new_texts, outgoing.needs_consent
        self.progress, self.cancel, self.started = (0, len(outgoing.prompts)), threading.Event(), time.monotonic()
        self.outcome: Advised | NeotomaError = NeotomaError("Asking the model failed. The server's log says why.")

    def run(self) -> None:
        try:
            with Memory(self._path, timezone=self._zone) as memory:
                self.outcome = memory.review.suggest(
                    self._texts,
                    new_texts=self._new_texts,
                    allow_remote=self._allow_remote,
                    progress=self._note,
                    cancel=self.cancel,
                )
        except NeotomaError as error:
            self.outcome = error

    def _note(self, done: int, total: int) -> None:
        self.progress = done, total


@st.cache_resource(show_spinner=False)
def runs() -> dict[Path, Asking]:
    """Return each store's run that is under way or not yet reported. All tabs share it, so none starts a second."""
    return {}
