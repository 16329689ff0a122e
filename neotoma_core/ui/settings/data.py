"""Exports, backups and erasing."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.ui import address
from neotoma_core.ui.settings.backups import draw_backups
from neotoma_core.ui.settings.erasing import draw_erase
from neotoma_core.ui.settings.exports import draw_exports
from neotoma_core.ui.settings.layout import section


def draw_data(memory: Memory) -> None:
    """Draw the downloads, the backups, and erasing. An erase that is being prepared stands alone."""
    with st.container():
        if not address.get("erase"):
            with section("Export", "The whole history can be imported into a new store. The others are for reading."):
                draw_exports(memory)
            draw_backups(memory)
    with section("Erase", "Removes an entity and its history for good. To hide one, delete it instead."):
        draw_erase(memory)
