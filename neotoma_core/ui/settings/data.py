"""Exports, backups and erasing."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from neotoma_core import Memory
from neotoma_core.ui.settings.erasing import draw_erase
from neotoma_core.ui.settings.exports import draw_exports
from neotoma_core.ui.settings.layout import section


def draw_data(memory: Memory) -> None:
    """Draw the downloads, the daily backups' switch, and erasing."""
    with section("Export", "The whole history can be imported into a new store. The others are for reading."):
        draw_exports(memory)
    with section("Backup", "A copy of the store's one file, which Neotoma opens as it is."):
        st.download_button("Download a backup", partial(_backup, memory.path), "neotoma-backup.db", on_click="ignore")
        is_on = memory.settings.get().daily_backups
        if (
            st.toggle("Keep daily backups of the last three days on which the pages ran", is_on, key=f"daily-{is_on}")
            != is_on
        ):
            memory.settings.update(daily_backups=not is_on)
            st.rerun()
    with section("Erase", "Removes an entity and its history for good. To hide one, delete it instead."):
        draw_erase(memory)


def _backup(path: Path) -> bytes:
    # This runs in another thread, after the page has closed its store.
    with Memory(path) as memory, tempfile.TemporaryDirectory() as folder:
        memory.backup(target := Path(folder, "neotoma"))
        return target.read_bytes()
