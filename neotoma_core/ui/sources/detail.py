"""One change or imported file: what it did, and its undo."""

from datetime import timedelta

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.history import OWNER
from neotoma_core.results import Change
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display, actor
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.sources import files
from neotoma_core.ui.sources.changes import entities
from neotoma_core.ui.sources.undoing import draw_undo
from neotoma_core.ui.widgets import feed, heading, notice, pager, table

_ITEMS = 20


def draw_change(memory: Memory, change_id: str, display: Display) -> None:
    """Draw a change, with its file if it was an import."""
    change = memory.change(change_id)
    draw(heading(text(change.summary)), tag("div.about", table([], _facts(change, display))))
    if change.file:
        files.draw_download(memory, change.file)
    if change.undone:
        undos = tag("a", "the undos since", href=address.to("sources", kind="undo", start=change.id))
        draw(
            notice("This was undone. To bring it back, take back its undo, which is among ", undos, ".", tone="warning")
        )
        return
    offers = {"import": "Take back this import.", "undo": "This undo is done. Undo it to bring back what it took."}
    draw_undo(memory, display, change.id, offers.get(change.kind, "Take back this change."), lambda: [change.id])
    if change.actor != OWNER:
        onwards = address.to("sources", actor=change.actor, start=change.id)
        with st.container():
            draw(tag("p", tag("a", "See or undo all that ", text(change.actor), " wrote from here on", href=onwards)))
    draw(_written(memory, change, display))


def _written(memory: Memory, change: Change, display: Display) -> Content:
    """Return the values that a change added or altered. No two changes are recorded at the same instant."""
    since, offset = change.recorded_at, address.offset(_ITEMS, "items")
    until = since + timedelta(microseconds=1)
    part = cached(memory, Memory.timeline, None, since, until, "recorded", _ITEMS, offset, kind="changed")
    return (heading("What it wrote"), feed.by_day(part, display), pager(part, _ITEMS, "items")) if part.total else None


def _facts(change: Change, display: Display) -> list[tuple[Content, Content]]:
    facts: list[tuple[Content, Content]] = [("When", display.moment(change.recorded_at)), ("Who", actor(change.actor))]
    if file := change.file:
        facts.append(("File", (files.measures(file), None if file.undone else " · ", files.timeline_link(file))))
    if change.entities:
        facts.append(("Entities", entities(change)))
    return facts
