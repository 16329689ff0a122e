"""The deleted entities, each of which can be brought back."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.display import mention, type_badge
from neotoma_core.ui.markup import draw
from neotoma_core.ui.widgets import empty, notice, pager, title

_ROWS = 25
_RESTORED = "restored"


def draw_deleted(memory: Memory) -> None:
    """List what is hidden."""
    found = memory.deleted(limit=_ROWS, offset=address.offset(_ROWS))
    draw(title("Deleted", f"{counted(found.total, 'entity', 'entities')}, hidden until restored"))
    with st.container():
        _draw_receipt(memory)
        if not found.total:
            draw(empty("Nothing is deleted", "What you delete waits here, with its history."))
    for one in found.items:
        name, action = st.columns([5, 1], vertical_alignment="center")
        with name:
            draw(mention(one.id, one.name), " ", type_badge(one.type))
        if action.button("Restore", key=f"restore-{one.id}", width="stretch"):
            with attempt():
                change_id = memory.restore(one.id).change_id
                st.session_state[_RESTORED] = one, change_id, (memory.path, memory.revision())
                st.rerun()
    draw(pager(found, _ROWS))


def _draw_receipt(memory: Memory) -> None:
    """Draw the last restoring with its Undo, until the store next changes."""
    one, change_id, state = st.session_state.get(_RESTORED, (None, None, None))
    if state != (memory.path, memory.revision()):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="receipt"):
        draw(notice("Restored ", mention(one.id, one.name), ".", tone="good"))
        pressed = st.button("Undo", key=f"undo-{change_id}")
    if pressed:
        with attempt():
            memory.undo(change_id)
            st.rerun()
