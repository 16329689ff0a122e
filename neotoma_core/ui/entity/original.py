"""An entity's original. The page shows only its text, or a picture encoded anew; the file itself is a download."""

import base64

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.documents import TYPES
from neotoma_core.results import Entity, Original
from neotoma_core.ui.cache import cached
from neotoma_core.ui.markup import Html, draw, tag, text

_LONGEST = 50_000


def text_of(entity: Entity) -> Html | None:
    """Return a document's text, which is no Markdown."""
    words = entity.fields.get("text") if entity.type in TYPES else None
    if not isinstance(words, str):
        return None
    left_out = len(words) - _LONGEST
    rest = tag("p.muted", f"… and {left_out:,} more characters") if left_out > 0 else None
    return tag("div.prose", (tag("p", part) for part in words[:_LONGEST].split("\n\n")), rest, dir="auto")


def draw_original(memory: Memory, entity: Entity, original: Original) -> None:
    """Draw the original's name with a button that fetches it, and a picture's preview."""
    path = memory.path

    def content() -> bytes:
        # This runs in another thread, after the page has closed its store.
        with Memory(path) as opened:
            return opened.originals.read(entity.id)

    with st.container(horizontal=True, vertical_alignment="center", key="original"):
        if not original.has_bytes:
            draw(tag("p.muted", "The original, ", text(original.file_name), ", went with an erased entity."))
            return
        # Under this type no browser opens it, whatever it holds.
        st.download_button(
            "Download the original", content, original.file_name, "application/octet-stream", on_click="ignore"
        )
        draw(tag("span.muted", text(original.file_name)))
    if original.media_type.startswith("image/"):
        source = cached(memory, _preview, entity.id)
        picture = tag("img.original", src=source, alt=f"A preview of {original.file_name}") if source else None
        draw(picture or tag("p.muted", "This picture has no preview."))


def _preview(memory: Memory, entity_id: str) -> str | None:
    from neotoma_core.importers.documents.photos import preview

    try:
        picture = preview(memory.originals.read(entity_id))
    except NeotomaError:
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}" if picture else None
