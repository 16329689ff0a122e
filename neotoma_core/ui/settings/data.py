"""Exports, backups and erasing."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.results import ErasePreview, Format
from neotoma_core.ui import address
from neotoma_core.ui.actions import stamp
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import mention
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.settings.layout import section
from neotoma_core.ui.widgets import notice

_EXPORTS: dict[Format, tuple[str, str]] = {
    "jsonl": ("The whole history", "neotoma.jsonl"),
    "markdown": ("Markdown files", "neotoma-markdown.zip"),
    "csv": ("CSV tables", "neotoma-csv.zip"),
}
_ERASED = "erased"


def draw_data(memory: Memory) -> None:
    """Draw the downloads, the daily backups' switch, and erasing."""
    with (
        section("Export", "The whole history can be imported into a new store. The others are for reading."),
        st.container(horizontal=True),
    ):
        for form, (words, name) in _EXPORTS.items():
            st.download_button(words, partial(_made, memory.path, form), name, on_click="ignore")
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
        _draw_erase(memory)


def _made(path: Path, form: Format | None) -> bytes:
    # This runs in another thread, after the page has closed its store.
    with Memory(path) as memory, tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "neotoma")
        memory.backup(target) if form is None else memory.export(target, form)
        return (Path(shutil.make_archive(str(target), "zip", target)) if target.is_dir() else target).read_bytes()


def _draw_erase(memory: Memory) -> None:
    if summary := st.session_state.pop(_ERASED, None):
        draw(notice(text(summary), ".", tone="good"))
    if not (given := address.get("erase")):
        draw(tag("p.muted", "Open the entity, choose Delete, and then Erase it for good."))
        return
    preview = cached(memory, Memory.preview_erase, given)
    draw(_consequences(preview))
    key = stamp(preview)
    with_backups = st.checkbox("Delete the automatic backups too", key=f"backups-{key}")
    is_sure = st.checkbox("I understand that this cannot be undone", key=f"sure-{key}")
    if st.button("Erase for good", type="primary", disabled=not is_sure, key=f"erase-{key}"):
        with st.spinner("Erasing…"):
            st.session_state[_ERASED] = memory.erase(preview.entity.id, delete_backups=with_backups).summary
        address.change(erase=None)
        st.rerun()


def _consequences(preview: ErasePreview) -> Content:
    removed = [
        f"{counted(preview.entries, 'entry', 'entries')} of its history",
        f"Its name in {counted(preview.referrers_total, 'other entity', 'other entities')}"
        * bool(preview.referrers_total),
        counted(preview.suggestions, "suggestion or prompt", "suggestions and prompts") * bool(preview.suggestions),
        *(("The stored copy of ", text(name), ", whose other records stay") for name in preview.files),
    ]
    others = joined(" · ", (mention(one.id, one.name) for one in preview.mentioned_by))
    how_many = counted(preview.mentioned_by_total, "entity", "entities")
    rest = preview.mentioned_by_total - len(preview.mentioned_by)
    stays = f"It stays in the text of {how_many}, and in any stored file of theirs that is not named above: "
    return [
        notice("Erasing ", mention(preview.entity.id, preview.entity.name), " removes:", tone="warning"),
        tag("ul", (tag("li", item) for item in removed if item)),
        tag("p", stays, others, f" and {rest:,} more" * bool(rest)) if preview.mentioned_by_total else None,
        tag("p", "Exports and backups that you made yourself keep it."),
    ]
