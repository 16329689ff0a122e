"""The input that fits a schema's field.

A form must save what it shows. Streamlit's select boxes drop typed text that was not confirmed with Enter, and its
date box turns 31 February into the 28th. So whatever is typed goes into a plain text box, and is read as the store
reads it; a select box here can only be chosen from.
"""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import tzinfo
from typing import NamedTuple

import streamlit as st

from neotoma_core import NeotomaError, wording
from neotoma_core.model.records import JSON_DECODER, plain
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.schema.lens import LensField
from neotoma_core.model.values.text import Json, as_text, quoted, slug
from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import elements
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import link_box
from neotoma_core.ui.widgets.options import distinct, lines_box, pick

_PROSE = ("notes", "text", "description", "summary")
_EXAMPLES = {
    "integer": "42",
    "decimal": "-12.50",
    "date": "2027-03-15",
    "datetime": "2027-03-15 09:00",
    "email": "name@example.com",
    "phone": "+44 7700 900000",
    "url": "example.com",
}


class Entered(NamedTuple):
    """What an input holds: a value, which is None when it is empty, or else why it cannot be saved."""

    value: Json = None
    problem: str | None = None


def field_input(display: Display, name: str, field: Field, key: str, value: Json = None) -> Entered:
    """Draw the input for a field, with any problem under it. If it is left alone, it holds `value` exactly."""
    # A label is read as Markdown, and a slug holds none.
    label = wording.label(slug(name))
    with st.container(gap="xsmall"):
        try:
            if field.type == "json":
                return Entered(_nested(label, key, value))
            if field.type in ("choice", "boolean"):
                return Entered(_chosen(display, label, field, key, value))
            if field.type == "ref":
                return Entered(link_box.draw_links(display, label, field, key, value))
            return Entered(_typed(display, label, LensField(name, field), key, value))
        except NeotomaError as error:
            draw(tag("p.small.problem", text(error.cause)))
            return Entered(problem=f"{label}: {error.cause}")


def example(field_type: str) -> str | None:
    """Return the placeholder for a type's values, worded so that nobody takes it for a value."""
    return f"e.g. {_EXAMPLES[field_type]}" if field_type in _EXAMPLES else None


def checked(entered: dict[str, Entered]) -> dict[str, Json]:
    """Return a form's values, or refuse with all of its problems."""
    if problems := [one.problem for one in entered.values() if one.problem]:
        raise NeotomaError(" ".join(["Nothing was saved.", *problems]), code="bad_form")
    return {name: one.value for name, one in entered.items()}


def _typed(display: Display, label: str, field: LensField, key: str, value: Json) -> Json:
    def words(one: Json) -> str:
        # In the plain form that can be typed again, not as the pages spell it out.
        return wording.Wording(display.memory).time(one) if field.type == "datetime" else as_text(one)

    hint = example(field.type)
    if field.list:
        held = distinct((words(one), one) for one in elements(value))
        lines = lines_box(label, held, key, f"One on each line, {hint}" if hint else "One on each line")
        if lines == list(held):
            return value
        parts = ([held[line]] if line in held else _elements(line, field, display.zone) for line in lines)
        return [one for part in parts for one in part] or None
    shown = "" if value is None else words(value)
    box: Callable[..., str] = st.text_area if field.name in _PROSE or "\n" in shown else st.text_input
    typed = box(label, shown, placeholder=hint, key=key)
    return value if typed == shown else _read(typed.strip(), field, display.zone) if typed.strip() else None


def _elements(line: str, field: LensField, zone: tzinfo) -> Iterable[Json]:
    """Read a line as one element or, if it is none, as several with commas or semicolons between them."""
    with suppress(NeotomaError):
        return [_read(line, field, zone)]
    return [_read(part.strip(), field, zone) for part in re.split("[,;]", line) if part.strip()]


def _read(typed: str, field: LensField, zone: tzinfo) -> Json:
    try:
        return field.read(typed, zone)
    except Unreadable as reason:
        cause = f"{quoted(typed)} cannot be read: {reason}. Write it like {_EXAMPLES[field.type]}."
        raise NeotomaError(cause, code="bad_form") from None


def _chosen(display: Display, label: str, field: Field, key: str, value: Json) -> Json:
    offered: list[Json] = [True, False] if field.type == "boolean" else [*field.choices]
    options = distinct((display.element(one, field, {}), one) for one in (*offered, *elements(value)))
    held = [next(words for words, one in options.items() if one == element) for element in elements(value)]
    if not field.list:
        return pick(label, options, key, held[0] if held else None)
    many = st.multiselect(label, list(options), held, placeholder="Choose", filter_mode=None, key=key)
    return value if many == held else [options[words] for words in many] or None


def _nested(label: str, key: str, value: Json) -> Json:
    shown = "" if value is None else json.dumps(value, ensure_ascii=False, indent=2)
    typed = st.text_area(label, shown, placeholder="JSON, or plain text", key=key).strip()
    if typed == shown:
        return value
    try:
        return plain(JSON_DECODER.decode(typed), label)
    except (ValueError, RecursionError) as error:
        if typed.startswith(("{", "[")):
            raise NeotomaError(f"This starts as JSON, but is none: {error}.", code="bad_form") from None
        return typed or None
