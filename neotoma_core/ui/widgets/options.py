"""Boxes for lists and choices that cannot hold text which was typed but is not sent."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

import streamlit as st

from neotoma_core.model.values.text import Json

_Option = TypeVar("_Option")


def distinct(named: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    """Map labels to values. Each label is made one line, and equal ones are numbered, so that it finds its value."""
    options: dict[str, Json] = {}
    for given, value in named:
        words = " ".join(given.split()) or "Unnamed"
        shown, number = words, 1
        while shown in options and options[shown] != value:
            number += 1
            shown = f"{words} ({number})"
        options[shown] = value
    return options


def pick(
    label: str, options: Mapping[str, _Option], key: str, start: str | None = None, placeholder: str = "Choose"
) -> _Option | None:
    """Draw a select box that cannot be typed into, and return the value of what is chosen."""
    # A box can be cleared only if it starts without an index, so its first value goes in through its key.
    st.session_state.setdefault(key, start)
    words = st.selectbox(label, list(options), None, placeholder=placeholder, filter_mode=None, key=key)
    return None if words is None else options[words]


def lines_box(label: str, start: Iterable[str], key: str, placeholder: str) -> list[str]:
    """Draw a box for a list with one element on each line, and return its distinct lines."""
    with st.container(key=f"lines-{key}"):
        typed = st.text_area(label, "\n".join(start), placeholder=placeholder, key=key)
    return list(dict.fromkeys(filter(None, map(str.strip, typed.split("\n")))))
