"""Verify, rebuild and the digest. Each reads the whole store, so each runs only when asked."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.widgets import notice

_VERIFY = "Checks that no entry of the history was altered, and that all you see follows from it. It changes nothing."
_REBUILD = "Works out every entity, the search and the timeline again from the history, which stays as it is."
_DIGEST = "A fingerprint of every entity and link. Two stores that hold the same have the same digest."
_ASKED = "rebuild-asked"


def draw_checks(memory: Memory) -> None:
    """Draw the three checks, each with its answer once it has run."""
    with section("Verify", _VERIFY):
        if st.button("Verify the store", type="primary"):
            _draw_verification(memory)
    with section("Rebuild", _REBUILD):
        _draw_rebuild(memory)
    with section("Digest", _DIGEST):
        if st.button("Show the digest"):
            with st.spinner("Reading every entity…"):
                digest = memory.digest()
            draw(tag("div.command", tag("code", digest)))


def _draw_verification(memory: Memory) -> None:
    with st.spinner("Replaying the history…"):
        found = memory.verify()
    if found.ok:
        draw(notice(f"All is well. Checked {counted(found.entries, 'entry', 'entries')}.", tone="good"))
    else:
        problems = (tag("p", explained(problem)) for problem in found.notices)
        draw(notice(tag("strong", f"Found {counted(len(found.problems), 'problem')}."), problems, tone="refusal"))


def _draw_rebuild(memory: Memory) -> None:
    # The question lasts for one run, so that neither a second click nor a later visit can answer it.
    confirmed = st.session_state.pop(_ASKED, False) and st.session_state.get("rebuild-now")
    if st.button("Rebuild…"):
        st.session_state[_ASKED] = True
        draw(notice("Nothing else can write until it ends, which for a large store takes a while.", tone="warning"))
        with st.container(horizontal=True):
            st.button("Rebuild now", type="primary", key="rebuild-now")
            st.button("Cancel")
    elif confirmed:
        with st.spinner("Rebuilding…"):
            done = memory.rebuild()
        entities = counted(done.entities, "entity", "entities")
        draw(notice(f"Rebuilt {entities}, of which {done.changed:,} came out differently.", tone="good"))
