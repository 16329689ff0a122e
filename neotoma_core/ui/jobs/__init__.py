"""Runs the operations that may take long, so that the pages stay usable meanwhile.

A page waits for its job and goes on with the result, as after a plain call. But a click ends that wait and not the
job, whose progress and outcome every page then shows in its banner.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Concatenate, ParamSpec

import streamlit as st

from neotoma_core import Busy, Memory
from neotoma_core.cancelling import waiting_at_most
from neotoma_core.context import set_to
from neotoma_core.results import Receipt
from neotoma_core.ui.cache import cached, key_of
from neotoma_core.ui.display import change_link
from neotoma_core.ui.jobs.banner import Banner
from neotoma_core.ui.jobs.running import Download as Download
from neotoma_core.ui.jobs.running import Job, Result, under_way
from neotoma_core.ui.jobs.running import Task as Task
from neotoma_core.ui.jobs.running import advance as advance
from neotoma_core.ui.markup import Content, text
from neotoma_core.ui.widgets import notice

QUICK = 0.7
"""A job that ends within this many seconds is never shown."""

_PATIENCE, _BRIEF = 5.0, 0.1
"""The seconds that a page waits for another program's write, and for one of its own jobs."""

_Arguments = ParamSpec("_Arguments")
_banner: ContextVar[Banner] = ContextVar("banner")
_starting = threading.Lock()


@contextmanager
def hosted(memory: Memory, banner: Banner) -> Iterator[None]:
    """Run a page's block under the banner. Its own writes are refused soon, rather than leaving it stuck."""
    with set_to(_banner, banner):
        banner.draw()
        with waiting_at_most(_BRIEF if under_way(memory.path, "write") else _PATIENCE):
            yield
        if _give_up_previews(memory):
            banner.draw()


def run(memory: Memory, task: Task[Result]) -> Result:
    """Do a task in the background, and return its result or raise its refusal. One long write runs at a time."""
    for other in under_way(memory.path, "write") if task.kind == "write" else ():
        other.join(QUICK)
    job, page = _job_for(memory, task), threading.get_ident()
    job.waiting_pages.add(page)
    try:
        job.join(QUICK)
        if job.is_alive():
            _banner.get().draw()
        while job.is_alive():
            st.session_state.get("job")  # Streamlit ends a run here if the owner has clicked anything.
            job.join(0.05)
    finally:
        job.waiting_pages.discard(page)
    job.forget()
    if job in _banner.get().shown:
        _banner.get().draw()
    return job.result()


def write(memory: Memory, title: str, work: Callable[[Memory], Receipt]) -> Receipt:
    """Make a change that may take long."""
    return run(memory, Task(title, work, _receipt, "write"))


def undo(memory: Memory, change_id: str | Sequence[str]) -> Receipt:
    """Take back a change, or several."""
    return write(memory, "Undoing", lambda own: own.undo(change_id))


def preview(
    memory: Memory,
    read: Callable[Concatenate[Memory, _Arguments], Result],
    /,
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> Result:
    """Return what `cached` does, for a preview, which does all the work of its change."""
    return try_out(memory, key_of(memory, read, args, kwargs), lambda own: cached(own, read, *args, **kwargs))


def try_out(memory: Memory, key: str, work: Callable[[Memory], Result]) -> Result:
    """Make the preview that a key stands for, without keeping it."""
    patience = _BRIEF if under_way(memory.path, "write") else _PATIENCE

    def impatiently(own: Memory) -> Result:
        with waiting_at_most(patience):
            return work(own)

    try:
        return run(memory, Task("Working out the preview", impatiently, lambda *_: None, "preview", key))
    except Busy:
        raise Busy("A preview has to wait until the long operation on your memory ends.", code="no_preview") from None


def _job_for(memory: Memory, task: Task[Result]) -> Job[Result]:
    """Return the running job with the task's key, or else start one."""
    with _starting:
        for job in under_way(memory.path, task.kind):
            if task.key and job.task.key == task.key and not job.is_given_up:
                return job
            if task.kind == "write":
                raise Busy("Your memory is busy with a long operation.")
        job = Job(memory, task, [] if task.kind == "read" else _give_up_previews(memory))
        job.begin()
        return job


def _give_up_previews(memory: Memory) -> list[Job[Any]]:
    """Tell the previews for which no page waits to end, since they keep other writers out, and return them."""
    unwanted = [job for job in under_way(memory.path, "preview") if not job.waiting_pages]
    for job in unwanted:
        job.is_given_up = True
    return unwanted


def _receipt(receipt: Receipt, _: Memory) -> Content:
    return notice(text(receipt.summary), " · ", change_link(receipt.change_id, "See the change"), tone="good")
