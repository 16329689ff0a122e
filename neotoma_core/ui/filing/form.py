"""The form for a filing rule, with a preview that follows what is typed."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import Json
from neotoma_core.results import FilingPreview
from neotoma_core.ui import jobs
from neotoma_core.ui.display import Display
from neotoma_core.ui.filing import showing
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.shell import refusal
from neotoma_core.ui.widgets.inputs import checked, field_input
from neotoma_core.ui.widgets.link_box import New
from neotoma_core.ui.widgets.options import lines_box

CATEGORY = "category"


class Filled(NamedTuple):
    """A rule as the form has it. With an `id`, it replaces that rule."""

    type: str
    where: Sequence[str]
    values: Mapping[str, Json]
    id: str | None = None


def settable(display: Display, entity_type: str) -> dict[str, Field]:
    """Return the fields that the form offers: those that a rule can set, and a category even if the type lacks it."""
    schema = display.schema(entity_type)
    taken = (schema.name_field, *schema.identity.keys) if schema else ()
    fields = {name: field for name, field in display.fields(entity_type).items() if name not in taken}
    return fields if display.field(entity_type, CATEGORY)[1] else fields | {CATEGORY: Field()}


def usual_fields(display: Display, entity_type: str) -> list[str]:
    """Return the fields that a type is mostly filed by: its first ref to a person or a firm, and its category."""
    fields = settable(display, entity_type)
    refs = (name for name, field in fields.items() if {"contact", "company"} & set(field.targets))
    category = [] if entity_type == "message" else [display.field(entity_type, CATEGORY)[0]]
    return [name for name in (next(refs, None), *category) if name in fields]


def draw_form(display: Display, start: Filled, key: str) -> Filled | None:
    """Draw the form and its preview, and return the rule once its button is pressed."""
    where = lines_box("Where", start.where, f"{key}-where", "One condition on each line")
    hint = "field:words fits those words in any spelling. Use | between alternatives, and * to let a word go on."
    draw(tag("p.small.muted", hint))
    fields = settable(display, start.type)
    shown = [name for name in start.values if name in fields] or usual_fields(display, start.type)
    shown += [name for name in usual_fields(display, start.type) if name not in shown]
    labels = {wording.label(name): name for name in fields if name not in shown}
    inputs = st.container()
    more = st.multiselect("Also set", list(labels), placeholder="Other fields", filter_mode=None, key=f"{key}-more")
    with inputs:
        entered = {
            name: field_input(display, name, fields[name], f"{key}-{name}", start.values.get(name))
            for name in (*shown, *(labels[one] for one in more))
        }
    button, effect = st.container(), st.container()
    # Never disabled: the click on it is what sends the text that was typed last.
    pressed = button.button("Save rule", type="primary", key=f"{key}-save")
    if not pressed and (any(one.problem for one in entered.values()) or all(o.value is None for o in entered.values())):
        return None
    with effect:
        try:
            values = {name: _as_given(value) for name, value in checked(entered).items() if value is not None}
            rule = start._replace(where=where, values=values)
            draw(showing.preview(jobs.preview(display.memory, _preview, rule), start.type, display))
        except NeotomaError as error:
            draw(refusal(error))
            return None
    return rule if pressed else None


def _as_given(value: Json) -> Json:
    """Return a value with a record in place of each entity that the owner chose to create."""
    if isinstance(value, New):
        return {"entity_type": value.type, "entity_id": "new", value.field: value.text}
    return list(map(_as_given, value)) if isinstance(value, list) else value


def _preview(memory: Memory, rule: Filled) -> FilingPreview:
    if rule.id:
        return memory.filing_rules.preview_edit(rule.id, rule.where, rule.values)
    return memory.filing_rules.preview(rule.type, rule.where, rule.values)
