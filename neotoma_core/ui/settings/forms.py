"""The forms for the owner's settings."""

from collections.abc import Iterable

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import Json
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.markup import draw, joined, tag


def draw_promotion_form(memory: Memory) -> None:
    """Draw the promotion rule's switch and thresholds. Each is saved as it changes."""
    now = memory.settings.get()
    switch = st.toggle("Run by itself after every write", now.auto_promote)
    entities, sources, names = st.columns(3, vertical_alignment="bottom")
    given = {
        "auto_promote": switch,
        "promote_min_entities": entities.number_input("Fewest entities", 1, value=now.promote_min_entities),
        "promote_min_sources": sources.number_input("Fewest sources", 1, value=now.promote_min_sources),
        "promote_max_resemblance": names.number_input(
            "Hold back names this alike (%)", 0, 100, now.promote_max_resemblance, step=5
        ),
    }
    if changed := {name: value for name, value in given.items() if value != getattr(now, name)}:
        save(memory, changed)


def draw_overrides(memory: Memory, names: Iterable[str]) -> None:
    """Say which of some settings the environment decides."""
    fixed = memory.settings.overridden()
    if variables := [tag("code", fixed[name]) for name in names if name in fixed]:
        advice = ". To choose here, start Neotoma without that."
        draw(tag("p.small.muted", "Set by the environment: ", joined(", ", variables), advice))


def save(memory: Memory, values: dict[str, Json]) -> None:
    """Save some settings, and show the page with them."""
    with attempt():
        memory.settings.update(**values)
        st.toast("Saved.")
        st.rerun()
