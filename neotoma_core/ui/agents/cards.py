"""The bodies of two cards in the review queue: a held write, and two agents that disagree."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import Json, clip
from neotoma_core.results import Preview, ProposedWrite, Suggestion
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.agents.effects import before_and_after, quotes
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.schemas import form

_LONGEST_GIVEN = 5_000


def draw_write(memory: Memory, card: Suggestion, held: ProposedWrite, display: Display) -> None:
    """Draw what a held write would do, or else what is known of it and why it no longer fits."""
    agent = tag("a", text(card.by or ""), href=address.to("agents", name=card.by))
    draw(tag("p.small.muted", "Said by ", agent, " on ", display.moment(held.said_at)))
    if held.given:
        st.code(clip(held.given, _LONGEST_GIVEN), language=None, wrap_lines=True)
    with attempt():
        *earlier, own = writes = cached(memory, _preview, card.id).writes
        new = {effect.id for one in writes for effect in one.effects if effect.effect == "appears"}
        also = tag("p.small.muted", "It builds on this, which approving it approves too:") if earlier else None
        draw(before_and_after(own, display, new), also, *(before_and_after(one, display, new) for one in earlier))
        return
    draw(*quotes(held.messages))


def _preview(memory: Memory, suggestion_id: str) -> Preview:
    return memory.review.preview(suggestion_id)


def captions(card: Suggestion) -> tuple[str, str]:
    """Return what to call the two sides of a disagreement."""
    return f"{card.choices[0]} · stands now", f"{card.choices[1]} · does not stand"


def draw_sides(card: Suggestion, key: str) -> dict[str, Json]:
    """Draw the choice between two agents' values, and return it as edits."""
    options = ("Keep the current value", "Take the other value")
    chosen = st.radio(
        "Which value?", options, horizontal=True, label_visibility="collapsed", **form.kept(f"{key}-side")
    )
    return {"onto": card.choices[1]} if chosen == options[1] else {}
