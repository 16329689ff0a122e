"""How to connect an agent, and the agents that have written."""

import shlex

import streamlit as st

from neotoma_core import Memory, demo
from neotoma_core.clients import connecting
from neotoma_core.clients.catalog import CLIENTS
from neotoma_core.model.history import OWNER, PROMOTION_RULE
from neotoma_core.ui import address
from neotoma_core.ui.actions import stamp
from neotoma_core.ui.display import Display, actor
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.settings.hooks import draw_hooks
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.widgets import empty, notice, table

_WITHOUT = "Without --actor it writes as you, so tell the agent always to give its name."
_ASKED = "connect-asked"
_USUAL = "claude-desktop"


def draw_agents(memory: Memory) -> None:
    """Draw each way to connect an agent, and the agents that have written."""
    with section("Connect an agent", "It can then read this memory, and write to it under its own name."):
        _draw_client(memory)
    draw_hooks(memory)
    with section("From a shell", "An agent that can run commands on this computer writes under its own name."):
        command = f"neotoma --db {shlex.quote(str(memory.path))} --actor NAME store task title='Call the plumber'"
        draw(tag("div.command", tag("code", text(command))), tag("p.small.muted", _WITHOUT))
    with section("Who has written", "Open a name to see what it wrote, or to undo it."):
        display = Display(memory)
        rows = [
            (actor(one.name), display.moment(one.last_at), f"{one.changes:,}")
            for one in memory.actors().items
            if one.name not in (OWNER, PROMOTION_RULE)
        ]
        nobody = empty("No agent has written yet", "Each will show here after its first write.")
        draw(table(["Name", "Last wrote", "Changes"], rows, [2]) if rows else nobody)


def _draw_client(memory: Memory) -> None:
    titles = {"" if name == _USUAL else name: client.title for name, client in CLIENTS.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        address.choice("Client", "client", titles)
        read_only = st.toggle("Read only", address.get("read_only") == "1", key="connect-read-only")
    address.change(read_only="1" if read_only else None)
    connection = connecting.describe(address.one_of("client", titles) or _USUAL, memory.path, read_only=read_only)
    draw(
        tag("div.command", tag("code", text(connection.configuration.rstrip()))),
        tag("p.small.muted", "This belongs in ", tag("code", text(str(connection.file))), ". ", connection.next_step),
    )
    if memory.path == demo.demo_path():
        draw(notice("This points to the demo. Connect an agent from your own memory instead.", tone="warning"))
    else:
        _draw_write(connection)


def _draw_write(connection: connecting.Connection) -> None:
    title, key = CLIENTS[connection.client].title, f"connect-{stamp(connection)}"
    # The question lasts for one run, and its answer counts only for the configuration that was shown.
    confirmed = st.session_state.pop(_ASKED, False) and st.session_state.get(key)
    if st.button(f"Add to {title}…", type="primary"):
        st.session_state[_ASKED] = True
        question = f"Change {title}'s file? This sets its server named neotoma, leaves the rest and keeps a backup."
        draw(notice(question, tone="warning"))
        with st.container(horizontal=True):
            st.button("Change the file", type="primary", key=key)
            st.button("Cancel")
    elif confirmed:
        done = connecting.write(connection)
        outcome = f"Added to {title}. " if done.changed else f"{title} already has this. "
        kept = tag("p", "The file as it was is kept at ", tag("code", text(str(done.backup)))) if done.backup else None
        draw(notice(outcome, done.next_step, kept, tone="good"))
