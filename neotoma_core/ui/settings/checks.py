"""Verify, rebuild and the digest. Each reads the whole store, so each runs only when asked."""

from typing import Any

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.results import Rebuilt, Verification
from neotoma_core.ui import jobs
from neotoma_core.ui.markup import Content, draw, tag
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.widgets import notice

_VERIFY = (
    "Checks that no entry of the history was altered, and that all you see follows from it. "
    "The quick check does only the first. Neither changes anything."
)
_REBUILD = "Works out every entity, the search and the timeline again from the history, which stays as it is."
_DIGEST = "A fingerprint of every entity and link. Two stores that hold the same have the same digest."
_ASKED, _ANSWERS = "rebuild-asked", "check-answers"


def draw_checks(memory: Memory) -> None:
    """Draw the three checks, each with its answer once it has run."""
    # Streamlit forgets a button once it is off the page, which is how we know that this is a new visit.
    if "verify" not in st.session_state:
        st.session_state.pop(_ANSWERS, None)
    with section("Verify", _VERIFY):
        with st.container(horizontal=True):
            in_full, quick = st.button("Verify the store", type="primary", key="verify"), st.button("Quick check")
        title = "Checking the history" if quick else "Verifying the store"
        verify = jobs.Task(title, lambda own: own.verify(quick=quick), _verified, "read", title)
        _draw_answer(memory, "verify", verify if in_full or quick else None)
    with section("Rebuild", _REBUILD):
        rebuild = jobs.Task("Rebuilding", Memory.rebuild, _rebuilt, "write")
        _draw_answer(memory, "rebuild", rebuild if _confirm_rebuild() else None)
    with section("Digest", _DIGEST):
        digest = jobs.Task("Working out the digest", Memory.digest, _digest, "read", "digest")
        _draw_answer(memory, "digest", digest if st.button("Show the digest") else None)


def _draw_answer(memory: Memory, name: str, task: jobs.Task[Any] | None) -> None:
    """Run any task, and draw the last answer under a name. It outlasts the rerun that the end of another job brings."""
    answers = st.session_state.setdefault(_ANSWERS, {})
    if task:
        answers.pop(name, None)
        answers[name] = task.report(jobs.run(memory, task), memory)
    if name in answers:
        draw(answers[name])


def _digest(digest: str, _: Memory) -> Content:
    return tag("div.command", tag("code", digest))


def _verified(found: Verification, _: Memory) -> Content:
    if found.ok:
        verdict = "No entry was altered." if found.quick else "All is well."
        return notice(f"{verdict} Checked {counted(found.entries, 'entry', 'entries')}.", tone="good")
    problems = (tag("p", explained(problem)) for problem in found.notices)
    return notice(tag("strong", f"Found {counted(len(found.problems), 'problem')}."), problems, tone="refusal")


def _confirm_rebuild() -> bool:
    # The question lasts for one run, so that neither a second click nor a later visit can answer it.
    confirmed = st.session_state.pop(_ASKED, False) and st.session_state.get("rebuild-now")
    if st.button("Rebuild…"):
        st.session_state[_ASKED] = True
        draw(notice("Nothing else can write until it ends, which for a large store takes a while.", tone="warning"))
        with st.container(horizontal=True):
            st.button("Rebuild now", type="primary", key="rebuild-now")
            st.button("Cancel")
        return False
    return bool(confirmed)


def _rebuilt(done: Rebuilt, _: Memory) -> Content:
    entities = counted(done.entities, "entity", "entities")
    return notice(f"Rebuilt {entities}, of which {done.changed:,} came out differently.", tone="good")
