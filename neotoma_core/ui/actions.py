"""Helpers for buttons that write: stable keys, refusals shown in place, and Undo."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.ui import jobs
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.shell import refusal


def stamp(*shown: object) -> str:
    """Return a widget key that hashes what is shown, so that a late click cannot act on anything else."""
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


@contextmanager
def attempt() -> Iterator[None]:
    """Show a refusal in place, and go on with the page."""
    try:
        yield
    except NeotomaError as error:
        draw(refusal(error))


def draw_undo(memory: Memory, change_id: str | Sequence[str], summary: str) -> bool:
    """Draw a change, or several, with a button that takes it back, and tell whether that has just been done."""
    with st.container(horizontal=True, vertical_alignment="center", key="last"):
        draw(tag("div.last", tag("span.muted", "Last decision · "), text(summary), role="status", title=summary))
        pressed = st.button("Undo", key=f"undo-{stamp(change_id)}")
    if pressed:
        with attempt():
            jobs.undo(memory, change_id)
            return True
    return False
