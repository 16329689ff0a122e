"""The queue: its filters, its list, and which card is in focus."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.ids import subject_of
from neotoma_core.model.values.text import counted, label
from neotoma_core.results import Page, Suggestion
from neotoma_core.ui import address
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.review import card, evidence
from neotoma_core.ui.schemas import form
from neotoma_core.ui.widgets import empty, notice, pager

SIZE = 12

_ORIGINS = {"": "Anyone", "rule": "A rule", "model": "A model", "agent": "An agent"}


def draw_queue(memory: Memory, display: Display) -> None:
    """Draw the suggestions by impact, beside the one in focus."""
    if not memory.review.pending(limit=0).total:
        draw(empty("Nothing to review", "A column or a type that the schema lacks will show here, as will duplicates."))
        return
    side, main = st.columns([2, 5], gap="medium")
    with side:
        scope = _draw_filters(memory)
        part = _part(memory, scope)
        shown = part.items[:SIZE]
        named = next(filter(_is_named, shown), None)
        focus = named or next(iter(shown), None)
        ticked = _draw_list(shown, focus)
        draw(pager(part.model_copy(update={"items": shown}), SIZE, leaving=("id", "field")))
    with main:
        with st.container():
            if not named and (missing := _missing(memory)):
                draw(notice(missing, tone="warning"))
        if focus is None:
            draw(empty("Nothing fits", tag("a", "Show the whole queue", href=address.to("review"))))
        elif card.draw_several(memory, ticked, display) if ticked else card.draw_card(memory, focus, display):
            _move_on(part, ticked or [focus])


def _draw_filters(memory: Memory) -> dict[str, Any]:
    types = {one.name: wording.label(one.name) for one in memory.schemas.list().items}
    kind = address.choice("Kind", "kind", {"": "All kinds", **wording.KINDS})
    first, second = st.columns(2, gap="xsmall")
    with first:
        origin = address.choice("Origin", "origin", _ORIGINS)
    with second:
        entity_type = address.choice("Type", "type", {"": "All types", **types})
    return {"kind": kind, "origin": origin, "entity_type": entity_type}


def _is_named(one: Suggestion) -> bool:
    if given := address.get("id"):
        return one.subject == subject_of(given)
    field = address.get("field")
    return field is not None and label(field) in map(label, filter(None, (one.field, *one.keys)))


def _part(memory: Memory, scope: dict[str, Any]) -> Page[Suggestion]:
    """Return the page of the queue that the address leads to, and one card more."""

    def starting(offset: int) -> Page[Suggestion]:
        return memory.review.pending(**scope, limit=SIZE + 1, offset=offset)

    part = starting(address.offset(SIZE))
    if (address.get("id") or address.get("field")) and not any(map(_is_named, part.items[:SIZE])):
        for place, one in enumerate(memory.review.pending(**scope, limit=None).items):
            if _is_named(one):
                return starting(place - place % SIZE)
    return part if part.items else starting(0)


def _missing(memory: Memory) -> Content:
    history = tag("a", "See the history", href=address.to("review", view="history"))
    if given := address.get("id"):
        try:
            memory.review.get(given)
        except NeotomaError:
            return "That suggestion no longer waits: it was decided, or later writes overtook it. ", history
    elif field := address.get("field"):
        return "No suggestion here is about “", text(field), "”. Its values stay preserved. ", history
    return None


def _draw_list(cards: Sequence[Suggestion], focus: Suggestion | None) -> list[Suggestion]:
    ticked, turn = [], st.session_state.get("queue-turn", 0)
    with st.container(key="queue", gap=None):
        for place, one in enumerate(cards, 1):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                tick = form.kept(f"tick-{turn}-{one.id}")
                if st.checkbox(f"Tick suggestion {place}", label_visibility="collapsed", **tick):
                    ticked.append(one)
                draw(_entry(one, one is focus))
    return ticked


def _entry(one: Suggestion, is_current: bool) -> Html:
    names = joined(" · ", map(text, dict.fromkeys(entity.name for entity in one.entities)))
    name = text(one.field) if one.field else names if one.entities else text(one.entity_type)
    about = names if one.field and one.entities else None if one.type_definition else text(one.entity_type)
    if one.filing:
        name = text(one.filing.labels.get(one.filing.target or "") or one.filing.new_company or one.title)
        about = text(" and ".join(f"{kind}s" for kind in one.filing.counts))
    advised = "advised" if one.advice and one.origin == "rule" else None
    is_demo = one.demo or any(advice.demo for advice in one.advice)
    return tag(
        "a.entry",
        tag(
            "div",
            tag("div", tag("strong", name), " ", evidence.DEMO_MARK if is_demo else None),
            tag("div.small.muted", joined(" · ", [wording.KINDS[one.kind], about, advised])),
        ),
        tag("span.muted", f"{one.impact:,}", title=f"Touches {counted(one.impact, 'entity', 'entities')}"),
        href=address.here(id=one.id, field=None),
        aria_current="true" if is_current else None,
    )


def _move_on(part: Page[Suggestion], done: Sequence[Suggestion]) -> None:
    """Put the next card in focus, or the first after the last, and clear the ticks."""
    later = part.items[part.items.index(done[-1]) + 1 :]
    page = part.offset // SIZE + 1 if later and part.offset else None
    address.change(id=later[0].id if later else None, field=None, page=page)
    st.session_state["queue-turn"] = st.session_state.get("queue-turn", 0) + 1
    st.rerun()
