"""The strip under the navigation, with the jobs that run and the outcomes of those that no page waited for."""

from functools import partial
from typing import Any

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.ui.jobs.running import Download, Job, jobs_of
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.widgets import notice


class Banner:
    """The strip's place on a page, which may be drawn several times in a run."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._place, self._turn = memory, st.empty(), 0
        self.shown: list[Job[Any]] = []

    def draw(self) -> None:
        """Draw the store's jobs as they are now."""
        self._turn += 1
        for job in jobs_of(self._memory.path):
            if not job.is_alive() and (job.task.kind == "preview" or job.is_outdated(self._memory)):
                job.forget()
        self.shown = [job for job in jobs_of(self._memory.path) if not job.is_given_up]
        if not self.shown:
            self._place.empty()
            return
        with self._place.container(gap=None):
            for job in self.shown:
                key = f"{job.name}-{self._turn}"
                with st.container(horizontal=True, vertical_alignment="center", key=f"job-{key}"):
                    if job.is_alive() or job.waiting_pages:
                        _draw_progress(job, key)
                    else:
                        _draw_outcome(self._memory, job, key)


def _draw_progress(job: Job[Any], key: str) -> None:
    share, words = job.status()
    hint = "" if job.task.kind == "preview" else "You can go to other pages meanwhile."
    head = tag("div", tag("strong", text(job.task.title), "…"), tag("span.muted", hint), tag("span.status", words))
    bar = tag("progress", value=str(share) if share else None, aria_label=job.task.title)
    draw(tag("div.running", head, bar, data_poll=job.address))
    if job.task.cancel:
        st.button("Cancel", on_click=job.task.cancel.set, key=f"cancel-{key}")


def _draw_outcome(memory: Memory, job: Job[Any], key: str) -> None:
    result: object = None
    try:
        result = job.result()
        verdict, words = "finished", job.task.report(result, memory)
    except NeotomaError as error:
        verdict, words = "stopped", _refusal(error)
    draw(tag("p", tag("strong", text(job.task.title)), tag("span.muted", f" · {verdict}")), words)
    if isinstance(file := result, Download):
        content = partial(_content, job, file)
        st.download_button("Save the file", content, file.name, on_click="ignore", type="primary", key=f"save-{key}")
    st.button("Dismiss", on_click=job.forget, key=f"dismiss-{key}")


def _content(job: Job[Any], file: Download) -> bytes:
    """Return a file at the click on its button, which may have been drawn before an erase."""
    with Memory(job.path) as memory:
        if job.is_outdated(memory):
            raise NeotomaError(f"{file.name} was made before an erase. Export it again.")
    return file.content


def _refusal(error: NeotomaError) -> Content:
    return notice(explained(error), tone="warning" if error.code == "cancelled" else "refusal")
