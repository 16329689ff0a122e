"""The panels that change an entity's values."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import streamlit as st

from neotoma_core import NeotomaError, wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import Json, quoted, same
from neotoma_core.model.values.types import elements
from neotoma_core.results import Receipt
from neotoma_core.ui import address
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity.actions.drafts import Draft
from neotoma_core.ui.entity.actions.receipts import Desk
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.widgets import empty, notice
from neotoma_core.ui.widgets.link_box import New, NewTargets
from neotoma_core.ui.widgets.options import distinct, pick


def chosen_field(desk: Desk, display: Display) -> tuple[str, Field]:
    """Return the field that the address names."""
    name, fields = address.get("field") or "", display.fields(desk.entity.type)
    if name not in fields:
        raise NeotomaError(f"{quoted(name)} is not a field of this type. Choose a field's source, and then Correct.")
    return name, fields[name]


def draw_edit(desk: Desk, display: Display) -> None:
    """Draw a form of every field, which saves those that were changed."""
    entity, fields = desk.entity, display.fields(desk.entity.type)
    values = entity.fields if fields else entity.preserved
    # Without a schema, the preserved values are all that there is to edit.
    fields = fields or {name: Field(type="text" if type(old) in (str, int) else "json") for name, old in values.items()}
    if not fields:
        review = tag("a", "Review it", href=address.to("review", type=entity.type))
        draw(empty("This type has no fields yet", review, " to give it some."))
        return
    draw(tag("p.muted", "For what has changed. Later writes can change it again, unless you have pinned it."))
    draft = Draft(desk, display, fields, values)
    if (given := draft.draw_save("Save", draft.draw_inputs())) is not None:
        with draft.notices:
            _save(desk, draft, fields, given)


def _save(desk: Desk, draft: Draft, fields: Mapping[str, Field], given: Mapping[str, Json]) -> None:
    touched = {name: new for name, new in given.items() if not same(new, draft.start[name])}
    lists = [name for name in touched if fields[name].list and fields[name].type != "json"]
    draft.stop_at_clashes(touched, merged=lists)
    touched |= {name: _merged(draft.start[name], touched[name], draft.now[name]) for name in lists}
    if changed := {name: new for name, new in touched.items() if not same(new, draft.now[name])}:
        desk.write(partial(_saved, desk, changed), *_writes(desk, fields, changed))
    elif draft.has_clashed or touched:
        desk.write("Nothing was changed: the values stand as they are shown here.")
    else:
        draw(notice("Nothing was changed.", tone="warning"))


def _merged(start: Json, typed: Json, now: Json) -> Json:
    """Return a list as it was typed, with what others have added to it or taken from it since the form opened."""
    start, typed, now = elements(start), elements(typed), elements(now)
    kept = [one for one in typed if one in now or one not in start]
    return [*kept, *(one for one in now if one not in start and one not in kept)] or None


def _writes(desk: Desk, fields: Mapping[str, Field], changed: Mapping[str, Json]) -> list[Callable[[], Receipt]]:
    memory, entity, targets = desk.memory, desk.entity, NewTargets(desk.memory, changed.values())
    writes, record = targets.writes, dict[str, Json]()

    def correct(name: str) -> Receipt:
        return memory.correct(entity.id, name, targets.filled(changed[name]))

    def store() -> Receipt:
        values = {name: targets.filled(new) for name, new in record.items()}
        return memory.store({"entity_type": entity.type, "entity_id": entity.id, **values})

    for name, new in changed.items():
        if name in entity.pinned or name in entity.filed:  # A filing rule would fill a field that a record clears.
            writes.append(partial(correct, name))
        elif new and fields[name].merge == "union":
            # A union keeps what a record leaves out.
            old = elements(entity.fields.get(name))
            writes += [partial(memory.remove, entity.id, name, one) for one in old if one not in elements(new)]
            record |= {name: added} if (added := [one for one in elements(new) if one not in old]) else {}
        else:
            record[name] = new
    return [*writes, store] if record else writes


def _saved(desk: Desk, changed: Mapping[str, Json]) -> Content:
    """Word the receipt from what the entity now holds, so that it claims nothing that did not happen."""
    before, after = desk.entity, desk.memory.get(desk.entity.id)

    def is_saved(name: str) -> bool:
        old, new = ((one.preserved | one.fields).get(name) for one in (before, after))
        # A union knows an element by its first spelling, even after it has been taken out.
        held = [*elements(new), *elements(after.preserved.get(name))]
        is_whole = all(isinstance(one, New) or one in held for one in elements(changed[name]))
        return is_whole and (not same(old, new) or before.preserved.get(name) != after.preserved.get(name))

    def listed(names: Iterable[str]) -> Content:
        return joined(", ", (text(wording.label(name).lower()) for name in names))

    saved, other = [name for name in changed if is_saved(name)], [name for name in changed if not is_saved(name)]
    return joined(
        " ",
        [
            ("Saved your edit of ", listed(saved), ".") if saved else None,
            ("Not as you typed it: ", listed(other), ". A correction sets a field exactly.") if other else None,
        ],
    )


def draw_correct(desk: Desk, display: Display) -> None:
    """Draw what can be done to one field: correct it, release it, or take an element out of its list."""
    memory, entity, (name, field) = desk.memory, desk.entity, chosen_field(desk, display)
    label, old = text(wording.label(name).lower()), entity.fields.get(name)
    draw(
        tag("p.muted", "For what is wrong. A correction is pinned: no import or agent changes it until you release it.")
    )
    draft = Draft(desk, display, {name: field}, entity.fields)
    if (given := draft.draw_save("Correct and pin", draft.draw_inputs())) is not None:
        draft.stop_at_clashes(given)
        with draft.notices:
            _correct(desk, name, field, given)
    if name in entity.pinned and st.button("Release the pin", key=desk.key("release", name)):
        desk.write(("Released the ", label, ". Later writes count again."), partial(memory.release, entity.id, name))
    held = [*elements(old), *elements(entity.preserved.get(name))] if field.list else []
    if options := distinct((display.words(one, field, entity.names), one) for one in held):
        left, right = st.columns([3, 1], vertical_alignment="bottom")
        with left:
            words = pick("Or take one out of the list", {one: one for one in options}, desk.key("element", name))
        if right.button("Remove", key=desk.key("remove", name), disabled=not words, width="stretch") and words:
            remove = partial(memory.remove, entity.id, name, options[words])
            desk.write(("Removed ", text(words), " from the ", label, "."), remove)


def _correct(desk: Desk, name: str, field: Field, given: Mapping[str, Json]) -> None:
    memory, label, targets = desk.memory, text(wording.label(name).lower()), NewTargets(desk.memory, given.values())

    def words() -> Content:
        after = memory.get(desk.entity.id)
        value = Display(memory).value(after.fields[name], field, after.names) if name in after.fields else "nothing"
        return "Corrected the ", label, " to ", value, ", and pinned it."

    if name in given:
        desk.write(words, *targets.writes, lambda: memory.correct(desk.entity.id, name, targets.filled(given[name])))
    else:
        desk.write(("The ", label, " was not corrected."))
