"""The entities that a new record may be about, and the question whether it is."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import product

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.values.text import Json, same
from neotoma_core.model.values.types import elements
from neotoma_core.results import Entity
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.widgets import finding, notice
from neotoma_core.ui.widgets.link_box import New

_SHOWN = 10


def find_namesakes(memory: Memory, schema: Schema, record: Mapping[str, Json]) -> list[Entity]:
    """Return the entities that share a key with a record, or its name where no distinguishing field disagrees."""
    identity = schema.identity
    queries = [{name: one} for name in identity.keys for one in elements(record.get(name))]
    if identity.by_name and schema.name_field and schema.name_field in record:
        telling = [name for name in identity.distinguishing if name in record]
        for values in product(*([*elements(record[name]), None] for name in telling)):
            queries.append({schema.name_field: record[schema.name_field], **dict(zip(telling, values, strict=True))})
    found: dict[str, Entity] = {}
    for where in queries:
        if not any(isinstance(one, New) for one in where.values()):
            with suppress(NeotomaError):  # Nested data cannot be asked for.
                found |= {one.id: one for one in memory.find(schema.name, where, limit=None).items}
    return [one for one in found.values() if not _is_earlier_round(one, schema, record)]


def _is_earlier_round(entity: Entity, schema: Schema, record: Mapping[str, Json]) -> bool:
    """Tell whether an entity is finished and the record has another date, as with next month's rent."""
    rule = schema.identity.recurrence
    if not rule or entity.fields.get(rule.status) not in rule.closed:
        return False
    return rule.field in record and record[rule.field] != entity.fields.get(rule.field)


def draw_question(
    display: Display, schema: Schema, record: Mapping[str, Json], found: list[Entity], key: str
) -> str | None:
    """Ask whether a record is about one of some entities. Return that one's id once it is chosen."""
    answer = None
    draw(notice("Nothing is added yet. Is it one that you already have, or a new one?", tone="warning"))
    for one in found[:_SHOWN]:
        about, action = st.columns([3, 1], vertical_alignment="center")
        with about:
            draw(
                joined(" · ", [mention(one.id, one.name), *map(text, finding.details(one, display))]),
                tag("div.small.muted", _replaced(one, schema, record, display)),
            )
        if action.button("The same one", key=f"same-{key}-{one.id}", width="stretch"):
            answer = one.id
    if len(found) > _SHOWN:
        draw(tag("p.small.muted", f"And {len(found) - _SHOWN:,} more. To change one of those, edit it on its page."))
    return answer


def _replaced(entity: Entity, schema: Schema, record: Mapping[str, Json], display: Display) -> Content:
    parts = [
        (text(wording.label(name).lower()), " ", display.value(old, schema.fields[name], entity.names))
        for name, old in entity.fields.items()
        if name in record and name not in entity.pinned and schema.fields[name].merge != "union"
        if not same(old, record[name])
    ]
    return ("Would replace: ", joined("; ", parts)) if parts else None
