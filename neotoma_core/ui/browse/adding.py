"""Adds a record, from a form that its schema generates."""

from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.values.text import Json
from neotoma_core.results import Receipt
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.display import mention
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.widgets import heading, notice
from neotoma_core.ui.widgets.inputs import field_input


@dataclass
class _Form:
    """The state of the form. Its key changes after each write, so that a double click stores one record."""

    key: str = field(default_factory=lambda: uuid4().hex)
    receipt: Receipt | None = None


def draw_form(memory: Memory, schema: Schema) -> None:
    """Draw a box for each field, and what the last record did."""
    state: _Form = st.session_state.setdefault(f"add-{memory.path}-{schema.name}", _Form())
    draw(heading("Add a record", tag("a", "Back to the list", href=address.here(do=None))))
    with st.container():
        if state.receipt:
            draw(_outcome(state.receipt))
            if st.button("Undo", key=f"unadd-{state.receipt.change_id}"):
                with attempt():
                    memory.undo(state.receipt.change_id)
                    state.receipt = None
                    st.rerun()
    names = sorted(schema.fields, key=lambda name: name != schema.name_field)
    given: dict[str, Json] = {}
    with st.container(border=True):
        for start in range(0, len(names), 2):
            for column, name in zip(st.columns(2), names[start : start + 2], strict=False):
                with column:
                    given[name] = field_input(memory, name, schema.fields[name], f"new-{state.key}-{name}")
        if st.button("Add", type="primary", key=f"add-{state.key}"):
            with attempt():
                record = {name: value for name, value in given.items() if value not in (None, "", [])}
                if not record:
                    raise NeotomaError("The record is empty. Fill in at least one field.")
                state.receipt = memory.store({**record, "entity_type": schema.name}, idempotency_key=state.key)
                state.key = uuid4().hex
                st.rerun()


def _outcome(receipt: Receipt) -> Content:
    one = receipt.entities[0]
    link = mention(one.id, one.name)
    remarks: dict[str, list[Content]] = {
        "Kept as given, since the field cannot read it: ": [text(wording.label(name)) for name in one.preserved],
        "Your earlier correction still holds for: ": [text(wording.label(name)) for name in one.overruled],
        "It looks like: ": [mention(other.id, other.name) for other in one.near],
    }
    known = " is deleted, and stays hidden." if one.deleted else " was already here, so the record went into it."
    return (
        notice(("Added ", link, ".") if one.created else (link, known), tone="good" if one.created else "warning"),
        (notice(words, joined(", ", parts), tone="warning") for words, parts in remarks.items() if parts),
    )
