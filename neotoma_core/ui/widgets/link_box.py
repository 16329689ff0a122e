"""The input for a link: a name is typed, and a choice under it says which entity that means, or makes a new one."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.values.text import Json, clip, quoted
from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import READERS, elements
from neotoma_core.results import Receipt
from neotoma_core.ui.actions import stamp
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.widgets import finding
from neotoma_core.ui.widgets.options import distinct, lines_box, pick


class New(NamedTuple):
    """An entity that the owner chose to create. It stands in for its id until the form is saved."""

    type: str
    field: str
    text: str


class NewTargets:
    """The entities that some values need, to be created before those are written."""

    def __init__(self, memory: Memory, values: Iterable[Json]) -> None:
        self._memory, self._ids = memory, dict[New, str]()
        self._new = list(dict.fromkeys(one for value in values for one in elements(value) if isinstance(one, New)))

    @property
    def writes(self) -> list[Callable[[], Receipt]]:
        """The write that creates them, if there are any."""
        return [self._create] if self._new else []

    def filled(self, value: Json) -> Json:
        """Return a value with the ids of those that have been created."""
        if isinstance(value, New):
            return self._ids[value]
        return list(map(self.filled, value)) if isinstance(value, list) else value

    def _create(self) -> Receipt:
        receipt = self._memory.store(
            [{"entity_type": one.type, "entity_id": "new", one.field: one.text} for one in self._new]
        )
        self._ids = {new: made.id for new, made in zip(self._new, receipt.entities, strict=True)}
        return receipt


def draw_links(display: Display, label: str, field: Field, key: str, value: Json) -> Json:
    """Draw the input for a ref field, and return its ids, new entities and plain texts. Refuse an unsettled name."""
    # Kept from the first run, so that a target which is renamed meanwhile is still known by the name in the box.
    start = distinct((display.ref(one), one) for one in elements(value))
    held: dict[str, Json] = st.session_state.setdefault(f"{key}-held", start)
    if field.list:
        lines = lines_box(label, held, key, "A name on each line")
    else:
        lines = list(filter(None, [draw_name(label, key, next(iter(held), ""))]))
    if lines == list(held):
        return value
    # With one type of target, the store would create an entity from any text.
    as_text = len(field.targets) != 1
    meant = [held.get(line) or draw_choice(display, label, line, field.targets, key, as_text=as_text) for line in lines]
    if unsettled := [quoted(line) for line, one in zip(lines, meant, strict=True) if one is None]:
        raise NeotomaError(f"Choose what is meant by {', '.join(unsettled)}.", code="bad_form")
    return list(dict.fromkeys(meant)) or None if field.list else next(iter(meant), None)


def draw_name(label: str, key: str, start: str = "") -> str:
    """Draw the box for a name, which is looked up as it is typed."""
    return st.text_input(label, start, placeholder="Type a name", autocomplete="off", live=True, key=key).strip()


def draw_choice(
    display: Display, label: str, typed: str, types: Sequence[str], key: str, *, as_text: bool = False, but: str = ""
) -> str | New | None:
    """Draw what a name may mean, existing entities first, and return the choice. `but` is an id to leave out.

    It starts chosen only if exactly one entity has that name, or if none has anything like it.
    """
    found = cached(display.memory, finding.by_name, typed, tuple(types))
    exact, others = ([one for one in part if one.id != but] for part in (found.exact, found.similar))
    shown = f"“{clip(typed, 40)}”"
    named: list[tuple[str, Json]] = [(finding.described(one, display), one.id) for one in (*exact, *others)]
    for schema in filter(None, map(display.schema, types)):
        if naming := _naming_field(schema, typed, display):
            named.append((f"Create the {schema.name.replace('_', ' ')} {shown}", New(schema.name, naming, typed)))
    if as_text and len(exact) != 1:
        named.insert(len(named) if exact or others else 0, (f"Keep {shown} as text, without a link", typed))
    if not (options := distinct(named)):
        draw(tag("p.small.muted", "Nothing else is called that."))
        return None
    is_plain = len(exact) == 1 or (not exact and not others and (as_text or len(options) == 1))
    key = f"{key}-{stamp(typed, [*options.values()])}"
    chosen = pick(
        f"{label}: which one?", options, key, next(iter(options)) if is_plain else None, f"Choose for {shown}"
    )
    if found.has_more:
        draw(tag("p.small.muted", "More names fit. Type more of it."))
    return chosen


def _naming_field(schema: Schema, typed: str, display: Display) -> str | None:
    """Return the field under which text starts an entity: a key that it fits, such as an email, or else the name."""
    for name in schema.identity.keys:
        if (kind := schema.fields[name].type) in ("email", "phone", "url"):
            with suppress(Unreadable):
                READERS[kind](typed, display.zone)
                return name
    return schema.name_field
