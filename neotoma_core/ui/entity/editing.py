"""The panels that change an entity's values."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from neotoma_core import NeotomaError, wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import Json, quoted, same
from neotoma_core.model.values.types import elements
from neotoma_core.results import Receipt
from neotoma_core.ui import address
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity.receipts import Desk
from neotoma_core.ui.markup import draw, joined, tag, text
from neotoma_core.ui.widgets import empty, notice
from neotoma_core.ui.widgets.inputs import distinct, field_input


def chosen_field(desk: Desk, display: Display) -> tuple[str, Field]:
    """Return the field that the address names."""
    name, fields = address.get("field") or "", display.fields(desk.entity.type)
    if name not in fields:
        raise NeotomaError(f"{quoted(name)} is not a field of this type. Choose a field's source, and then Correct.")
    return name, fields[name]


def draw_edit(desk: Desk, display: Display) -> None:
    """Draw a form of every field, which saves those that were changed."""
    memory, entity, fields = desk.memory, desk.entity, display.fields(desk.entity.type)
    values = entity.fields if fields else entity.preserved
    # Without a schema, the preserved values are all that there is to edit.
    fields = fields or {name: Field(type="text" if type(old) in (str, int) else "json") for name, old in values.items()}
    if not fields:
        review = tag("a", "Review it", href=address.to("review", type=entity.type))
        draw(empty("This type has no fields yet", review, " to give it some."))
        return
    draw(tag("p.muted", "For what has changed. Later writes can change it again, unless you have pinned it."))
    with st.form(desk.key("edit"), border=False):
        held = {name: values.get(name) for name in fields}
        given = {name: field_input(memory, name, fields[name], desk.key(name, old), old) for name, old in held.items()}
        if not st.form_submit_button("Save", type="primary"):
            return
    changed = {name: new for name, new in given.items() if not same(new, None if held[name] == [] else held[name])}
    if not changed:
        draw(notice("Nothing was changed.", tone="warning"))
        return
    writes: list[Callable[[], Receipt]] = []
    record: dict[str, Json] = {}
    for name, new in changed.items():
        if name in entity.pinned:
            writes.append(partial(memory.correct, entity.id, name, new))
        elif new and fields[name].merge == "union":
            # A union keeps what a record leaves out.
            old = elements(held[name])
            writes += [partial(memory.remove, entity.id, name, one) for one in old if one not in new]
            record |= {name: added} if (added := [one for one in new if one not in old]) else {}
        else:
            record[name] = new
    if record:
        writes.append(partial(memory.store, {"entity_type": entity.type, "entity_id": entity.id, **record}))
    desk.write(
        ("Saved your edit of ", joined(", ", (text(wording.label(name).lower()) for name in changed)), "."), *writes
    )


def draw_correct(desk: Desk, display: Display) -> None:
    """Draw what can be done to one field: correct it, release it, or take an element out of its list."""
    memory, entity, (name, field) = desk.memory, desk.entity, chosen_field(desk, display)
    label, old = text(wording.label(name).lower()), entity.fields.get(name)
    draw(
        tag("p.muted", "For what is wrong. A correction is pinned: no import or agent changes it until you release it.")
    )
    with st.form(desk.key("correct", name), border=False):
        new = field_input(memory, name, field, desk.key("correct", name, old), old)
        pressed = st.form_submit_button("Correct and pin", type="primary")
    if pressed:
        value = "nothing" if new is None else display.value(new, field, display.names([new]))
        desk.write(
            ("Corrected the ", label, " to ", value, ", and pinned it."), partial(memory.correct, entity.id, name, new)
        )
    if name in entity.pinned and st.button("Release the pin", key=desk.key("release", name)):
        desk.write(("Released the ", label, ". Later writes count again."), partial(memory.release, entity.id, name))
    held = [*elements(old), *elements(entity.preserved.get(name))] if field.list else []
    if options := distinct((display.words(one, field, entity.names), one) for one in held):
        left, right = st.columns([3, 1], vertical_alignment="bottom")
        words = left.selectbox("Or take one out of the list", list(options), None, key=desk.key("element", name))
        if right.button("Remove", key=desk.key("remove", name), disabled=not words, width="stretch") and words:
            remove = partial(memory.remove, entity.id, name, options[words])
            desk.write(("Removed ", text(words), " from the ", label, "."), remove)
