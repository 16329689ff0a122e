"""The imported files, and their originals."""

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import SourceFile
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, actor, file_link
from neotoma_core.ui.markup import Html, draw, tag
from neotoma_core.ui.widgets import empty, pager

SIZE = 15


def draw_files(memory: Memory, display: Display) -> None:
    """Draw the imported files, newest first."""
    part = memory.sources(limit=SIZE, offset=address.offset(SIZE))
    if not part.total:
        start = tag("a", "Import one", href=address.to("sources", view="import"))
        draw(empty("No files yet", start, ", and its original is kept here exactly as it came in."))
    with st.container(key="history", gap=None):
        for one in part.items:
            with st.container(horizontal=True, vertical_alignment="center"):
                mark = (" ", tag("span.mark", "undone")) if one.undone else None
                name = tag("strong", file_link(one.id, one.name)), mark
                who = f" · imported {display.moment(one.recorded_at)} by ", actor(one.actor)
                about = tag("div", tag("div", name), tag("div.small.muted", measures(one), who))
                draw(tag("div.source-file", about, timeline_link(one)))
                draw_download(memory, one)
    draw(pager(part, SIZE))


def measures(file: SourceFile) -> str:
    """Return a file's format, rows and size."""
    return f"{file.format.upper()} · {counted(file.rows, 'row')} · {wording.size(file.size)}"


def timeline_link(file: SourceFile) -> Html | None:
    """Return a link to what a file put on the timeline, unless it was undone."""
    return None if file.undone else tag("a", "See it on the timeline", href=address.to("timeline", source=file.id))


def draw_download(memory: Memory, file: SourceFile) -> None:
    """Draw a button that fetches a file's bytes when it is pressed."""
    if not file.has_bytes:
        draw(tag("span.muted", "The original went with an erased entity, or is a watched transcript."))
        return
    path = memory.path

    def original() -> bytes:
        # This runs in another thread, after the page has closed its store.
        with Memory(path) as opened:
            return opened.source_bytes(file.id)

    st.download_button(
        "Download the original", original, file.name, "application/octet-stream", f"get-{file.id}", on_click="ignore"
    )
