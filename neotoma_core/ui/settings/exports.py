"""The downloads of the whole store."""

import shutil
import tempfile
from functools import partial
from pathlib import Path
from uuid import uuid4

import streamlit as st

from neotoma_core import Memory
from neotoma_core.results import Format
from neotoma_core.ui import jobs
from neotoma_core.ui.markup import Content, draw, tag

_EXPORTS: dict[Format, tuple[str, str]] = {
    "jsonl": ("The whole history", "neotoma.jsonl"),
    "markdown": ("Markdown files", "neotoma-markdown.zip"),
    "csv": ("CSV tables", "neotoma-csv.zip"),
}


def draw_exports(memory: Memory) -> None:
    """Draw a button for each format, which makes the file and starts its download."""
    with st.container(horizontal=True):
        pressed = [(form, name) for form, (words, name) in _EXPORTS.items() if st.button(words)]
    for form, name in pressed:
        file = jobs.run(memory, jobs.Task(f"Exporting {name}", partial(_made, form, name), _ready, "read", name))
        with st.container(horizontal=True, vertical_alignment="center"):
            draw(_ready(file, memory))
            st.download_button("Save again", file.content, name, on_click="ignore", key=f"start-download-{uuid4().hex}")


def _made(form: Format, name: str, memory: Memory) -> jobs.Download:
    with tempfile.TemporaryDirectory() as folder:
        memory.export(target := Path(folder, "neotoma"), form)
        packed = Path(shutil.make_archive(str(target), "zip", target)) if target.is_dir() else target
        return jobs.Download(name, packed.read_bytes())


def _ready(file: jobs.Download, _: Memory) -> Content:
    return tag("p.muted", f"{file.name} is ready, with {max(len(file.content) / 1e6, 0.1):,.1f} MB.")
