"""The three ways into an empty store."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.ui import address, importing
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.widgets import heading, title


def draw_welcome(memory: Memory) -> None:
    """Offer an import, an agent and the demo."""
    draw(title("Your memory is empty", "What you and your agents put here stays on this computer, with its source."))
    own, agent, invented = st.container(key="welcome").columns([4, 3, 3], border=True)
    with own:
        draw(heading("Import a file"), tag("p.muted", "Contacts, tasks, payments or anything else. No column is lost."))
        importing.draw_importer(memory)
    with agent:
        words = "Let an assistant remember things as you talk. You see all that it writes, and can undo it."
        draw(heading("Let an agent write"), tag("p.muted", words))
        draw(tag("a.button", "Connect an agent", href=address.to("settings", view="agents")))
    with invented:
        words = "An invented year of one person's life, in a store of its own. Nothing from it enters yours."
        draw(heading("Look around first"), tag("p.muted", words))
        draw(tag("a.button", "Open the demo", href=address.to("", demo=1)))
