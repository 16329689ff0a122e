"""The form for an agent's access and hidden types."""

from collections.abc import Callable

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.results import Permissions
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.markup import draw, tag

_BINDS = "This binds an agent that uses its tools under this name, not a program that reads the store's file."


def draw_permissions(memory: Memory, subject: str, now: Permissions, save: Callable[..., object]) -> None:
    """Draw some permissions, and save each as it changes."""
    key, levels = stamp(subject, now.access, now.hidden_types), list(wording.ACCESS)
    types = sorted({*(one.name for one in memory.schemas.list().items), *now.hidden_types})
    with st.container(border=True):
        left, right = st.columns(2, gap="medium")
        access = left.radio(
            "Access",
            levels,
            levels.index(now.access),
            lambda level: f"**{level.capitalize()}** · {wording.ACCESS[level]}",
            key=f"access-{key}",
        )
        with right:
            hidden = st.multiselect("Hidden types", types, now.hidden_types, placeholder="None", key=f"hidden-{key}")
            draw(tag("p.small.muted", _BINDS))
        if (access, sorted(hidden)) != (now.access, now.hidden_types):
            with attempt():
                save(access=access, hidden_types=hidden)
                st.toast("Saved. It holds from the next call.")
                st.rerun()


def draw_naming(memory: Memory) -> None:
    """Draw the box that lists an agent before it has written."""
    with st.form("naming", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(
            "Set up one agent before it first writes, or to give it a token", placeholder="Its name, such as cursor"
        )
        is_named = st.form_submit_button("Add")
    if is_named:
        with attempt():
            address.change(name=memory.agents.set(name).name, view=None)
            st.rerun()
