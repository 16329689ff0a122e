"""An open form remembers the values that it started from, so that a write by someone else is noticed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import Json, same
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.display import Display, origin
from neotoma_core.ui.entity.actions.receipts import Desk
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.widgets import notice
from neotoma_core.ui.widgets.inputs import Entered, checked, field_input

_DRAFT = "entity-draft"


@dataclass
class _Opened:
    """The values at the opening of a form, and the later ones of which the owner has been told."""

    values: Mapping[str, Json]
    clashes: dict[str, Json] = field(default_factory=dict)
    key: str = field(default_factory=lambda: uuid4().hex)


class Draft:
    """A form over some fields of an entity. `now` holds their present values, and `start` those that it shows."""

    def __init__(self, desk: Desk, display: Display, fields: Mapping[str, Field], now: Mapping[str, Json]) -> None:
        self._desk, self._display, self._fields = desk, display, fields
        self.now = {name: now.get(name) for name in fields}
        opened: _Opened | None = st.session_state.get(_DRAFT)
        self._key = desk.key("save", address.get("do"), address.get("field") if len(fields) == 1 else None)
        # Streamlit forgets a button once it is off the page, which is how we know that its form was closed.
        if opened is None or self._key not in st.session_state:
            opened = st.session_state[_DRAFT] = _Opened(self.now)
        self._opened = opened
        self.start = {name: opened.values.get(name, self.now[name]) for name in fields}

    def draw_inputs(self) -> dict[str, Entered]:
        """Draw an input for each field."""
        return {
            name: field_input(self._display, name, one, self._desk.key(self._opened.key, name), self.start[name])
            for name, one in self._fields.items()
        }

    def draw_save(self, words: str, entered: dict[str, Entered]) -> dict[str, Json] | None:
        """Draw the button and any clash. Once it is pressed, return the values, without those that were given up.

        `notices` is then the place beside the button for what the form has to say.
        """
        clashes = self._opened.clashes
        with st.container(key="form-foot"):
            self.notices = st.container()
            with st.container(horizontal=True):
                mine = st.button("Save mine" if clashes else words, type="primary", key=self._key)
                theirs = bool(clashes) and st.button("Keep theirs", key=f"{self._key}-theirs")
        with self.notices, attempt():
            if clashes:
                advice = tag("p", "Nothing is saved yet. Which should stand?")
                draw(notice([self._clash(name) for name in clashes], advice, tone="warning"))
            if mine or theirs:
                return checked({name: one for name, one in entered.items() if mine or name not in clashes})
        return None

    def stop_at_clashes(self, wanted: Mapping[str, Json], merged: Collection[str] = ()) -> None:
        """Ask first if a value would replace one that the owner has not seen. The `merged` fields replace nothing."""
        clashes = {
            name: self.now[name]
            for name, new in wanted.items()
            if name not in merged and not same(self.now[name], self.start[name]) and not same(self.now[name], new)
        }
        told = self._opened.clashes
        if any(name not in told or not same(told[name], value) for name, value in clashes.items()):
            self._opened.clashes = clashes
            st.rerun()

    @property
    def has_clashed(self) -> bool:
        """Whether the owner was asked about a clash."""
        return bool(self._opened.clashes)

    def _clash(self, name: str) -> Content:
        entity, display, value = self._desk.entity, self._display, self._opened.clashes[name]
        said = self._desk.memory.why(entity.id, name, limit=1).observations if value is not None else []
        shown = "nothing" if value is None else display.value(value, self._fields.get(name), display.names([value]))
        label = text(display.label(entity.type, name).lower())
        source = (" (", origin(said[0]), ")") if said else None
        return tag("p", "While this form was open, the ", label, " became ", tag("strong", shown), source, ".")
