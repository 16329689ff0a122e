"""One type's entities: the filters, the totals and the table."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.filters import parse
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import counted
from neotoma_core.ui import address
from neotoma_core.ui.browse import filters, toolbar, totals
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.entity import travel
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import empty, listing, notice, pager

_ROWS = 25


def _preserved_fields(memory: Memory, entity_type: str) -> dict[str, Field]:
    return memory.schemas.preserved_fields(entity_type)


def draw_result(memory: Memory, entity_type: str, everything: int, display: Display) -> None:
    """Draw what fits the address, out of `everything` that the type has."""
    schema, fields = display.schema(entity_type), display.fields(entity_type)
    unpromoted = cached(memory, _preserved_fields, entity_type)
    fields = {**fields, **unpromoted} if filters.reads_preserved() else fields
    with st.container():
        if not schema:
            review = tag("a", "Promote it in Review", href=address.to("review", type=entity_type))
            draw(notice("This type has no schema yet. ", review, " to give it fields.", tone="warning"))
        if unpromoted:
            filters.draw_preserved_switch(unpromoted)
        if fields:
            filters.draw_controls(memory, entity_type, fields)
    where, linked_to, sort = filters.conditions(), filters.linked_to(), address.get("sort")
    aside, offset = filters.shows_not_compared(), address.offset(_ROWS)
    times = filters.times(memory)
    is_past = bool(times["at"] or times["known_at"])
    found = cached(
        memory, Memory.find, entity_type, where, linked_to, sort, limit=_ROWS, offset=offset, unreadable=aside, **times
    )
    with st.container():
        if where or linked_to or aside or is_past:
            draw(filters.chips(memory, entity_type, display))
        if found.unreadable:
            href = address.here(unreadable=1, page=None)
            unread = tag("a", counted(found.unreadable, "entity", "entities"), href=href)
            unlinked = ", or with that name as text and no link" if linked_to else ""
            why = f" with a value that its field cannot read{unlinked}."
            draw(notice("Not compared: ", unread, why, tone="warning"))
        draw(notice(text(one.cause), tone="warning") for one in found.notices)
        if found.total and not aside and (summed := toolbar.summed(fields)):
            totals.draw_totals(memory, entity_type, fields, where, linked_to, summed, found.unreadable)
    with st.container(horizontal=True, vertical_alignment="center", key="result-bar"):
        total = counted(everything, "entity", "entities")
        shown = f"{found.total:,} then, of {total} now" if is_past else f"{found.total:,} of {total}"
        draw(tag("p.muted", shown if where or linked_to or is_past else total))
        with st.popover("Go back in time"):
            address.day("As of", "at", leaving=[address.PAGE])
            address.choice("Clock", "clock", travel.CLOCKS)
        toolbar.draw_arrangement(entity_type, fields, [name for one in found.items for name in one.preserved], display)
        if found.total and not aside:
            toolbar.draw_download(memory, entity_type, schema, where, linked_to)
    filtered = {condition.field for condition in parse(where)}
    draw(
        listing.entity_table(entity_type, found.items, filtered, display, toolbar.chosen_columns())
        if found.items
        else None,
        None if found.total else empty("Nothing fits", "Take a filter away to see more."),
        pager(found, _ROWS),
    )
