"""The form that connects a language model, with the server's models to choose from."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.results import ServedModels
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.settings.forms import draw_overrides, save
from neotoma_core.ui.widgets import notice

_BOXES = {
    "llm_url": ("Address", "http://localhost:11434/v1"),
    "llm_model": ("Model", "Type its name, or list the models"),
}
_PROMPTS = {
    "Small for a model on this computer, large for any other": None,
    "Small: one column or one text at a time": False,
    "Large: whole types, for better advice. Needs a context of 16,000 tokens": True,
}
_LISTED = "served_models"


def draw_model_form(memory: Memory) -> None:
    """Draw the address and the name of the language model. The server is asked for its list only by the button."""
    now, fixed = memory.settings.get(), memory.settings.overridden()
    with st.form("model", border=False):
        given = {
            name: column.text_input(label, getattr(now, name) or "", placeholder=example, disabled=name in fixed)
            for column, (name, (label, example)) in zip(st.columns(2), _BOXES.items(), strict=True)
        }
        draw_overrides(memory, _BOXES)
        key = tag("code", "NEOTOMA_LLM_KEY")
        draw(tag("p.small.muted", "If the service needs a key, start Neotoma with it in ", key, ". It is never saved."))
        with st.container(horizontal=True):
            is_saving = st.form_submit_button("Save the model")
            is_listing = st.form_submit_button("List its models", disabled="llm_model" in fixed)
    if is_saving or is_listing:
        st.session_state.pop(_LISTED, None)
    if is_saving:
        save(memory, {name: value.strip() or None for name, value in given.items() if name not in fixed})
    if is_listing and not given["llm_url"].strip():
        draw(notice("Give the server's address first.", tone="warning"))
    elif is_listing:
        with attempt(), st.spinner("Asking the server"):
            st.session_state[_LISTED] = memory.settings.models(given["llm_url"])
    if served := st.session_state.get(_LISTED):
        _draw_choice(memory, served)
    if now.llm_url and now.llm_model:
        chosen = st.selectbox("Prompts", list(_PROMPTS), list(_PROMPTS.values()).index(now.llm_whole_types))
        if _PROMPTS[chosen] != now.llm_whole_types:
            save(memory, {"llm_whole_types": _PROMPTS[chosen]})


def _draw_choice(memory: Memory, served: ServedModels) -> None:
    if not served.items:
        draw(notice(text(served.url), " offers no model yet. Download or load one there.", tone="warning"))
        return
    labels = {one.name: one.name if one.is_local else f"{one.name} · not on this computer" for one in served.items}
    chosen = st.selectbox(
        "Models on offer",
        list(labels),
        None,
        labels.__getitem__,
        placeholder=f"Choose one of {served.total:,}",
        key=f"served-{stamp(served)}",
    )
    if chosen:
        del st.session_state[_LISTED]
        address = {} if "llm_url" in memory.settings.overridden() else {"llm_url": served.url}
        save(memory, address | {"llm_model": chosen})
