"""The input that fits a schema's field."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import Json, slug
from neotoma_core.model.values.types import elements
from neotoma_core.ui.display import Display

_DAYS = date(2, 1, 1), date(9998, 12, 31)
_OFFERED = 50
_PROSE = ("notes", "text", "description", "summary")
_HINTS = {
    "integer": "42",
    "decimal": "-12.50",
    "date": "2027-03-15",
    "datetime": "2027-03-15 09:00",
    "email": "name@example.com",
    "phone": "+44 7700 900000",
    "url": "example.com",
    "ref": "Choose one, or type a name",
}


def field_input(memory: Memory, name: str, field: Field, key: str, value: Json = None) -> Json:
    """Draw the input for a field, and return the value to store, or None when it is empty."""
    # A label is read as Markdown, and a slug holds none.
    label = wording.label(slug(name))
    if field.type == "json":
        return _nested(label, key, value)
    if field.list or field.type in ("choice", "boolean", "ref"):
        return _chosen(label, field, key, value, _options(memory, field, elements(value)))
    if field.type == "date":
        return _day(label, key, date.fromisoformat(value) if value else None)
    if field.type == "datetime":
        return _moment(memory, label, key, value)
    # Numbers are typed as text too: a number box would round them through a float.
    shown = "" if value is None else str(value)
    box: Callable[..., str] = st.text_area if name in _PROSE or "\n" in shown else st.text_input
    typed = box(label, shown, placeholder=_HINTS.get(field.type), key=key)
    return value if typed == shown else typed.strip() or None


def distinct(named: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    """Map labels to values, numbering equal labels, since a select box needs distinct ones."""
    options: dict[str, Json] = {}
    for words, value in named:
        shown, number = words, 1
        while shown in options and options[shown] != value:
            number += 1
            shown = f"{words} ({number})"
        options[shown] = value
    return options


def _options(memory: Memory, field: Field, held: list[Json]) -> dict[str, Json]:
    display = Display(memory)
    names = display.names(held) if field.type == "ref" else {}
    for target in field.targets:
        with suppress(NeotomaError):
            names |= {one.id: one.name for one in memory.find(target, limit=_OFFERED).items}
    offered = [True, False] if field.type == "boolean" else field.choices or sorted(names, key=names.__getitem__)
    plain = field.type in ("integer", "decimal")
    return distinct((str(one) if plain else display.words(one, field, names), one) for one in (*offered, *held))


def _chosen(label: str, field: Field, key: str, value: Json, options: Mapping[str, Json]) -> Json:
    is_open = field.type not in ("choice", "boolean")
    held = [next(words for words, one in options.items() if one == element) for element in elements(value)]
    hint = _HINTS.get(field.type, "Type one, and press Enter") if is_open else "Choose"
    if field.list:
        many = st.multiselect(label, list(options), held, placeholder=hint, accept_new_options=is_open, key=key)
        return [options.get(words, words) for words in many] or None
    # A box can be cleared only if it starts without an index, so its first value goes in through its key.
    st.session_state.setdefault(key, held[0] if held else None)
    one = st.selectbox(label, list(options), None, placeholder=hint, accept_new_options=is_open, key=key)
    return None if one is None else options.get(one, one)


def _day(label: str, key: str, day: date | None) -> str | None:
    st.session_state.setdefault(key, day)
    chosen = st.date_input(label, None, *_DAYS, format="YYYY-MM-DD", key=key)
    return chosen.isoformat() if chosen else None


def _moment(memory: Memory, label: str, key: str, value: Json) -> Json:
    local = datetime.fromisoformat(value).astimezone(memory.timezone) if value and "T" in value else None
    first_day = local.date().isoformat() if local else value
    first_time = time(local.hour, local.minute) if local else None
    left, right = st.columns([3, 2])
    with left:
        day = _day(label, key, date.fromisoformat(first_day) if first_day else None)
    st.session_state.setdefault(f"{key}-time", first_time)
    clock = right.time_input(f"{label} time", None, key=f"{key}-time")
    if (day, clock) == (first_day, first_time):
        return value
    return datetime.combine(date.fromisoformat(day), clock, memory.timezone).isoformat() if day and clock else day


def _nested(label: str, key: str, value: Json) -> Json:
    shown = "" if value is None else json.dumps(value, ensure_ascii=False, indent=2)
    typed = st.text_area(label, shown, placeholder="JSON, or plain text", key=key).strip()
    try:
        return json.loads(typed)
    except (ValueError, RecursionError):
        return typed or None
