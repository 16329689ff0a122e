"""Agents: what each may do, and what it wrote since the owner last looked."""

from functools import partial

import streamlit as st

from neotoma_core import NotFound
from neotoma_core.model.values.text import fold, quoted
from neotoma_core.ui import address, shell
from neotoma_core.ui.agents import permissions, tokens, writes
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import heading, title

with shell.page("agents") as memory:
    agents, name = memory.agents.list().items, address.get("name")
    chosen = None
    if not address.one_of("view", ("", "new")):
        chosen = next((one for one in agents if fold(one.name) == fold(name or one.name)), None)
        if name and not chosen:
            raise NotFound(f"No agent called {quoted(name)} has written or been given access.")
    head, last = st.columns([4, 3], vertical_alignment="center")
    with head:
        draw(title("Agents", "What each may do, and what it wrote since you last looked."))
    with last:
        writes.draw_last(memory)
    menu, body = st.columns([1, 4], gap="large")
    with menu:
        links = [
            tag(
                "a",
                text(one.name),
                tag("span.count", f"{one.held + one.unseen:,}") if one.held + one.unseen else None,
                href=address.to("agents", name=one.name),
                aria_current="true" if one is chosen else None,
            )
            for one in agents
        ]
        new = tag("a", "New agents", href=address.to("agents", view="new"), aria_current=None if chosen else "true")
        draw(tag("nav.menu", links, new, aria_label="Agents"))
    with body:
        if chosen:
            display = Display(memory)
            draw(
                heading(
                    text(chosen.name), f"Last wrote on {display.moment(chosen.last_at)}" if chosen.last_at else None
                )
            )
            permissions.draw_permissions(memory, chosen.name, chosen, partial(memory.agents.set, chosen.name))
            writes.draw_held(memory, chosen, display)
            writes.draw_unseen(memory, chosen, display)
            tokens.draw_tokens(memory, chosen.name, display)
        else:
            connect = tag("a", "Connect an agent", href=address.to("settings", view="agents"))
            about = "For every agent that is not in the list yet. Those in the list keep what they have."
            draw(heading("New agents", connect), tag("p.muted", about))
            permissions.draw_permissions(memory, "", memory.agents.default(), memory.agents.set_default)
            permissions.draw_naming(memory)
