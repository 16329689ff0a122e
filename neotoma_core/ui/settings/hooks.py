"""The hooks of coding assistants: installing and removing them, the folders that they leave out, and their errors."""

import streamlit as st

from neotoma_core import Memory, demo
from neotoma_core.api.chats import backlog
from neotoma_core.clients import hooking
from neotoma_core.clients.catalog import CLIENTS
from neotoma_core.clients.connecting import Connection
from neotoma_core.hooks import failures
from neotoma_core.model.values.text import counted
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.settings.forms import save
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.widgets import notice, table

_ABOUT = (
    "With hooks, an assistant gets the brief and any strong evidence unasked. Your prompts and its final answers are "
    "stored here, with well-known forms of keys and passwords masked."
)
_STATES = {"absent": "No hooks", "installed": "Installed", "other": "Installed for another store, or with options"}
_ASKED, _DONE = "hooks-asked", "hooks-done"


def draw_hooks(memory: Memory) -> None:
    """Draw each client's hooks, the excluded folders, and what has gone wrong."""
    with section("Hooks", _ABOUT):
        _draw_trouble(memory)
        if memory.path == demo.demo_path():
            draw(notice("This is the demo. Install hooks from your own memory instead.", tone="warning"))
            return
        # A question lasts for one run.
        asked, done = st.session_state.pop(_ASKED, None), st.session_state.pop(_DONE, None)
        for name in (name for name, client in CLIENTS.items() if client.hooks):
            with attempt():
                _draw_client(hooking.describe(name, memory.path), asked)
        if done:
            draw(notice(done, tone="good"))
        _draw_excluded(memory)


def _draw_client(hooks: Connection, asked: str | None) -> None:
    title, state, key = CLIENTS[hooks.client].title, hooking.state(hooks), f"hooks-{stamp(hooks)}"
    if asked == key and st.session_state.get(key):
        _finish(f"Installed {title}'s hooks. {hooking.write(hooks).next_step}")
    words, buttons = st.columns(2, vertical_alignment="center")
    with words:
        draw(tag("p", tag("strong", title), tag("span.small.muted", " · ", _STATES[state])))
    with buttons, st.container(horizontal=True):
        is_wanted = state != "installed" and st.button(f"Install for {title}…")
        if state != "absent" and st.button(f"Remove from {title}"):
            hooking.remove(hooks.client)
            _finish(f"Removed {title}'s hooks. What they stored stays.")
    if is_wanted:
        st.session_state[_ASKED] = key
        file = tag("code", text(str(hooks.file)))
        question = f"Store every chat with {title} from now on? This adds three hooks to "
        draw(notice(question, file, ", leaves the rest and keeps a backup.", tone="warning"))
        with st.container(horizontal=True):
            st.button("Install the hooks", type="primary", key=key)
            st.button("Cancel", key="hooks-cancel")


def _finish(outcome: str) -> None:
    st.session_state[_DONE] = outcome
    st.rerun()


def _draw_excluded(memory: Memory) -> None:
    saved = "\n".join(memory.settings.get().excluded_folders)
    hint = "Chats in these folders, or below them, are not stored and get nothing from this memory."
    given = st.text_area("Excluded folders, one a line", saved, placeholder="~/work/client", help=hint)
    if st.button("Save the folders"):
        save(memory, {"excluded_folders": given.splitlines()})


def _draw_trouble(memory: Memory) -> None:
    display = Display(memory)
    if waiting := backlog(memory.path):
        draw(notice(f"Waiting until the store is free: {counted(waiting, 'write')}.", tone="warning"))
    if errors := failures.recent(memory.path):
        rows = [(display.moment(one.at), text(one.client), explained(one.error)) for one in errors]
        draw(table(["When", "Client", "What went wrong"], rows))
        st.button("Clear the errors", on_click=failures.clear, args=(memory.path,))
