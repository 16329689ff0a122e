"""Exports, backups and erasing."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.results import Format
from neotoma_core.ui.cache import cached
from neotoma_core.ui.markup import draw
from neotoma_core.ui.settings.erasing import draw_erase
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.shell import refusal

_EXPORTS: dict[Format, tuple[str, str]] = {
    "jsonl": ("The whole history", "neotoma.jsonl"),
    "markdown": ("Markdown files", "neotoma-markdown.zip"),
    "csv": ("CSV tables", "neotoma-csv.zip"),
}


def draw_data(memory: Memory) -> None:
    """Draw the downloads, the daily backups' switch, and erasing."""
    with section("Export", "The whole history can be imported into a new store. The others are for reading."):
        # A download that fails cannot say why, so the log is checked before its button is offered.
        damage = cached(memory, _damage, _last_written(memory.path))
        with st.container(horizontal=True):
            for form, (words, name) in _EXPORTS.items():
                made, is_refused = partial(_made, memory.path, form), form == "jsonl" and damage is not None
                st.download_button(words, made, name, on_click="ignore", disabled=is_refused)
        if damage:
            draw(refusal(damage))
    with section("Backup", "A copy of the store's one file, which Neotoma opens as it is."):
        st.download_button(
            "Download a backup", partial(_made, memory.path, None), "neotoma-backup.db", on_click="ignore"
        )
        is_on = memory.settings.get().daily_backups
        if (
            st.toggle("Keep daily backups of the last three days on which the pages ran", is_on, key=f"daily-{is_on}")
            != is_on
        ):
            memory.settings.update(daily_backups=not is_on)
            st.rerun()
    with section("Erase", "Removes an entity and its history for good. To hide one, delete it instead."):
        draw_erase(memory)


def _made(path: Path, form: Format | None) -> bytes:
    # This runs in another thread, after the page has closed its store.
    with Memory(path) as memory, tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "neotoma")
        memory.backup(target) if form is None else memory.export(target, form)
        return (Path(shutil.make_archive(str(target), "zip", target)) if target.is_dir() else target).read_bytes()


def _damage(memory: Memory, _written: list[int]) -> NeotomaError | None:
    try:
        memory.check_export()
    except NeotomaError as error:
        return error.with_traceback(None)
    return None


def _last_written(path: Path) -> list[int]:
    """Return when the store's files last changed, since damage changes no revision."""
    return [file.stat().st_mtime_ns for file in (path, Path(f"{path}-wal")) if file.exists()]
