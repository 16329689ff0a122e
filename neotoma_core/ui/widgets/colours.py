"""The colours of charts, which cannot read the style sheets."""

import streamlit as st

TEAL, AMBER, GREY = "#2aa395", "#c98f22", "#7d8789"


def ink() -> str:
    """Return the colour of text in the current theme."""
    return {"dark": "#e6e8e6", "light": "#24292b"}.get(st.context.theme.type or "", GREY)
