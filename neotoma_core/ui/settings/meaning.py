"""The switch for matching by meaning."""

from functools import partial
from importlib.util import find_spec

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.recall.embeddings.embedder import DEFAULT_MODEL
from neotoma_core.results import Consolidated
from neotoma_core.ui.ask.controls import bring_up_to_date, consolidate
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.settings.forms import draw_overrides, save
from neotoma_core.ui.widgets import notice

_EXTRA = ("huggingface_hub", "onnxruntime", "tokenizers")
_DOWNLOAD = (
    "Switching on downloads the model once from Hugging Face (about 90 MB for the default), unless you name a folder. "
    "It then runs on this computer, and none of your data is sent."
)
_DONE = "meaning-done"


def draw_meaning(memory: Memory) -> None:
    """Draw whether meaning is matched and with which model, and the buttons that change it."""
    model, is_fixed = memory.settings.get().embeddings, "embeddings" in memory.settings.overridden()
    is_installed = all(map(find_spec, _EXTRA))
    state = (tag("strong", "On"), ", with ", tag("code", text(model))) if model else tag("strong", "Off")
    draw(tag("p", state, "." if model else ". Only words are matched."))
    draw_overrides(memory, ["embeddings"])
    if not is_installed:
        command = tag("div.command", tag("code", "pip install '.[embeddings]' -c constraints.txt"))
        draw(tag("p", "This needs the embeddings extra. Run this in Neotoma's folder, and start it again:"), command)
    with st.form("meaning", border=False):
        given = st.text_input("Model name or folder", model or DEFAULT_MODEL, disabled=is_fixed or not is_installed)
        draw(tag("p.small.muted", _DOWNLOAD))
        with st.container(horizontal=True):
            words = "Consolidate" if is_fixed else "Save and consolidate" if model else "Switch on"
            wants_on = st.form_submit_button(words, disabled=not is_installed)
            wants_off = bool(model) and not is_fixed and st.form_submit_button("Switch off")
    if done := st.session_state.pop(_DONE, None):
        draw(notice(done, tone="good"))
    if wants_off:
        save(memory, {"embeddings": None})
    elif wants_on:
        st.session_state[_DONE] = consolidate(memory, None if is_fixed else partial(_switch, model, given.strip()))
        st.rerun()


def _switch(before: str | None, model: str, memory: Memory) -> Consolidated:
    memory.settings.update(embeddings=model or DEFAULT_MODEL)
    try:
        return bring_up_to_date(memory)
    except NeotomaError:
        # A model that cannot be loaded would put a warning under every answer.
        memory.settings.update(embeddings=before)
        raise
