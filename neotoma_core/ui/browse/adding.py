"""Adds a record, from a form that its schema generates."""

from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.values.text import Json
from neotoma_core.results import Receipt
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.browse import namesakes
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, draw, joined, tag
from neotoma_core.ui.widgets import heading, notice, remarks
from neotoma_core.ui.widgets.inputs import Entered, checked, field_input
from neotoma_core.ui.widgets.link_box import NewTargets


@dataclass
class _Form:
    """The state of the form. Its key changes after each record, so that a double click stores one."""

    key: str = field(default_factory=lambda: uuid4().hex)
    receipts: list[Receipt] = field(default_factory=list)
    words: Content = None
    is_asking: bool = False


def draw_form(memory: Memory, schema: Schema, display: Display) -> None:
    """Draw a box for each field, and what the last record did."""
    state: _Form = st.session_state.setdefault(f"add-{memory.path}-{schema.name}", _Form())
    if f"add-{state.key}" not in st.session_state:
        state.is_asking = False
    draw(heading("Add a record", tag("a", "Back to the list", href=address.here(do=None))))
    names = sorted(schema.fields, key=lambda name: name != schema.name_field)
    entered: dict[str, Entered] = {}
    with st.container(border=True, key="panel-add"):
        for start in range(0, len(names), 2):
            for column, name in zip(st.columns(2), names[start : start + 2], strict=False):
                with column:
                    entered[name] = field_input(display, name, schema.fields[name], f"new-{state.key}-{name}")
        with st.container(key="form-foot"):
            notices = st.container()
            pressed = st.button("Add a new one" if state.is_asking else "Add", type="primary", key=f"add-{state.key}")
        with notices:
            if pressed or state.is_asking:
                with attempt():
                    _submit(display, schema, state, entered, pressed)
            # Beside a refusal, "Added" would seem to be about the record in the form.
            if not (pressed and any(one.problem for one in entered.values())):
                _draw_receipt(memory, state)


def _submit(display: Display, schema: Schema, state: _Form, entered: dict[str, Entered], pressed: bool) -> None:
    """Store the record, after asking whether it is about an entity that is already there."""
    record = {name: value for name, value in checked(entered).items() if value not in (None, "", [])}
    if not record:
        raise NeotomaError("The record is empty. Fill in at least one field.")
    found = namesakes.find_namesakes(display.memory, schema, record)
    if pressed and (state.is_asking or not found):
        _store(display, schema, state, record, "new")
    elif state.is_asking != bool(found):
        state.is_asking = bool(found)
    elif same_one := namesakes.draw_question(display, schema, record, found, state.key):
        _store(display, schema, state, record, same_one)
    else:
        return
    st.rerun()


def _store(display: Display, schema: Schema, state: _Form, record: dict[str, Json], home: str) -> None:
    targets = NewTargets(display.memory, record.values())
    done = [write() for write in targets.writes]
    created = [remarks.created(one) for receipt in done for one in receipt.entities]
    if done:  # So that they are on the receipt even if the record is refused.
        state.receipts, state.words = done, joined(" ", created)
    values = {name: targets.filled(value) for name, value in record.items()}
    receipt = display.memory.store({**values, "entity_type": schema.name, "entity_id": home}, state.key)
    one = receipt.entities[0]
    link = mention(one.id, one.name)
    said = (
        ("Added ", link, ".") if one.created else ("Updated ", link, ".") if one.changed else (link, " is unchanged.")
    )
    state.receipts, state.words = [*done, receipt], joined(" ", [said, *created, *remarks.not_taken([one], display)])
    state.key, state.is_asking = uuid4().hex, False


def _draw_receipt(memory: Memory, state: _Form) -> None:
    if not state.receipts or state.is_asking:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="receipt"):
        draw(notice(state.words, tone="good"))
        pressed = st.button("Undo", key=f"unadd-{state.receipts[-1].change_id}")
    if pressed:
        with attempt():
            memory.undo([receipt.change_id for receipt in state.receipts])
            state.receipts = []
            st.rerun()
