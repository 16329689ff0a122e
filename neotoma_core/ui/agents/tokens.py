"""An agent's tokens for the HTTP server, with the buttons that make and revoke them."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import fold
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import heading, notice


def draw_tokens(memory: Memory, name: str, display: Display) -> None:
    """Draw an agent's tokens. A new one is shown in the run that made it, and is kept nowhere."""
    about = "With a token, a program such as Open WebUI or n8n calls ", tag("code", "neotoma serve"), " as this agent."
    draw(heading("Tokens"), tag("p.muted", about))
    # The container is always there, so that the rows below keep their places when the token goes.
    is_pressed, shown = st.button("Make a token", key=f"token-{stamp(name)}"), st.container()
    if is_pressed:
        with shown, attempt():
            made = memory.tokens.add(name)
            draw(notice("Copy it now. It is not shown again.", tone="good"))
            st.code(made.token, language=None, wrap_lines=True)
    for token in memory.tokens.list().items:
        if fold(token.name) == fold(name):
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                made_at = tag("span.muted", f" · made on {display.moment(token.created_at)}")
                draw(tag("div", tag("code", text(token.id)), made_at))
                if st.button("Revoke", key=f"revoke-{token.id}"):
                    with attempt():
                        memory.tokens.revoke(token.id)
                        st.toast("Revoked. It is refused from its next call.")
                        st.rerun()
