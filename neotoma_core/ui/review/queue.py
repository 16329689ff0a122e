"""The queue: its filters, its list of matters, and which matter or card is in focus."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from neotoma_core import Memory, NeotomaError, wording
from neotoma_core.model.ids import subject_of
from neotoma_core.model.values.text import counted, label
from neotoma_core.results import Page, Suggestion, Undecided
from neotoma_core.ui import address
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.review import card, evidence
from neotoma_core.ui.review.matters import Matter, counting, grouped, table
from neotoma_core.ui.widgets import empty, notice, pager

SIZE = 16

_ORIGINS = {"": "Anyone", "rule": "A rule", "model": "A model", "agent": "An agent"}
_FILTERS = {"kind": "kind", "origin": "origin", "entity_type": "type"}
_NO_FOCUS = dict.fromkeys(("matter", "id", "field", table.ROWS))


def carry_out_press(memory: Memory) -> None:
    """Decide the rows of a table whose button was pressed, and move on. This comes before anything is drawn."""
    if not (press := st.session_state.pop("press", None)):
        return
    with attempt():
        table.carry_out(memory, press, undecided := st.session_state.setdefault("undecided", []))
        if undecided or press.has_unseen_rows:
            address.change(matter=press.matter.key)
        else:
            _move_on(st.session_state["matters-shown"], press.matter.key)


def draw_queue(memory: Memory, display: Display) -> None:
    """Draw the matters, those that need judgement first, beside the one in focus."""
    scope: dict[str, Any] = {name: address.get(given) for name, given in _FILTERS.items()}
    is_filtered = any(scope.values())
    matters = grouped(memory.review.pending(**scope, limit=None).items) if is_filtered else counting.matters_of(memory)
    named, focus = _focus(matters)
    # Whoever filters or follows a link is looking for something, so nothing is kept from them.
    listed = [one for one in matters if one.in_sight or is_filtered or one is focus]
    st.session_state["matters-shown"] = [one.key for one in listed]
    _draw_remarks(memory, named)
    hidden = next((one for one in matters if not one.in_sight and one not in listed), None)
    if not listed and not is_filtered:
        later = "A column or a type that the schema lacks will show here, as will duplicates."
        draw(empty("Nothing to review", _way_to(hidden) if hidden else later))
        return
    start = address.offset(SIZE)
    focus = focus or next(iter(listed[start:] or listed), None)
    with st.container(key="matters"):
        side, main = st.columns([2, 5], gap="medium")
    with side:
        if focus:
            _draw_list(listed, focus)
        draw(tag("p.small.muted.aside", _way_to(hidden)) if hidden else None)
        _draw_filters(memory)
    with main:
        if focus is None:
            draw(empty("Nothing fits", tag("a", "Show the whole queue", href=address.to("review"))))
        else:
            _draw_focus(memory, focus, named, display)


def _draw_focus(memory: Memory, focus: Matter, named: Suggestion | None, display: Display) -> None:
    is_part = named is not None and len(focus.cards) > 1
    with st.container():
        if is_part:
            draw(tag("a", "‹ All ", text(focus.title), href=address.here(**_NO_FOCUS | {"matter": focus.key})))
    if named or len(focus.cards) == 1:
        is_done = card.draw_card(memory, named or focus.cards[0], display)
    else:
        is_done = table.draw_table(memory, focus, display)
    if is_done:
        if is_part:
            address.change(matter=focus.key, id=None, field=None)
        else:
            _move_on(st.session_state["matters-shown"], focus.key)
        st.rerun()


def _focus(matters: Sequence[Matter]) -> tuple[Suggestion | None, Matter | None]:
    """Return the card that the address names, if any, and the matter that it names or that has this card."""
    for matter in matters if address.get("id") or address.get("field") else ():
        if named := next(filter(_is_named, matter.cards), None):
            return named, matter
    return None, next((one for one in matters if one.key == address.get("matter")), None)


def _is_named(one: Suggestion) -> bool:
    if given := address.get("id"):
        return subject_of(given) in (card.subject for card in (one, *one.replaces))
    return label(address.get("field") or "") in map(label, filter(None, (one.field, *one.keys)))


def _move_on(keys: Sequence[str], done: str) -> None:
    """Put the next matter in focus, or the first after the last."""
    later = keys[keys.index(done) + 1 :] if done in keys else ()
    address.change(**_NO_FOCUS | {"matter": next(iter(later), None)})


def _draw_filters(memory: Memory) -> None:
    types = {one.name: wording.label(one.name) for one in memory.schemas.list().items}
    address.choice("Kind", "kind", {"": "All kinds", **wording.KINDS})
    first, second = st.columns(2, gap="xsmall")
    with first:
        address.choice("Origin", "origin", _ORIGINS)
    with second:
        address.choice("Type", "type", {"": "All types", **types})


def _draw_remarks(memory: Memory, named: Suggestion | None) -> None:
    """Say what the last press could not decide, and what the address names in vain."""
    undecided: list[Undecided] = st.session_state.get("undecided", [])
    remarks = [*map(table.not_decided, undecided)]
    if missing := None if named else _missing(memory):
        remarks.append(notice(missing, tone="warning"))
    if remarks:
        draw(remarks)
    else:
        st.empty()
    undecided.clear()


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


def _way_to(hidden: Matter) -> Content:
    count = len(hidden.cards)
    link = tag("a", counted(count, "one-off field"), href=address.to("review", matter=hidden.key))
    return link, " waits until it recurs." if count == 1 else " wait until they recur."


def _draw_list(matters: Sequence[Matter], focus: Matter) -> None:
    place = matters.index(focus)
    shown = matters[(offset := place - place % SIZE) : offset + SIZE]
    sections = (
        (tag("div.step", words), [_entry(one, one is focus) for one in some])
        for words, wanted in (("Needs your judgement", True), ("Routine", False))
        if (some := [one for one in shown if one.needs_judgement == wanted])
    )
    part = Page[str](items=[one.key for one in shown], total=len(matters), offset=offset)
    draw(tag("nav.matters", sections, aria_label="Matters"), pager(part, SIZE, leaving=_NO_FOCUS))


def _entry(matter: Matter, is_current: bool) -> Html:
    name, about = _named(matter.cards[0]) if len(matter.cards) == 1 else (text(matter.title), _listed(matter))
    is_demo = any(one.demo or any(advice.demo for advice in one.advice) for one in matter.cards)
    return tag(
        "a.entry",
        tag(
            "div",
            tag("div", tag("strong", name), " ", evidence.DEMO_MARK if is_demo else None),
            tag("div.small.muted", about),
        ),
        href=address.here(**_NO_FOCUS | {"matter": matter.key, address.PAGE: None}),
        aria_current="true" if is_current else None,
    )


def _listed(matter: Matter) -> Content:
    return joined(", ", (_named(one)[0] for one in matter.cards[:4]))


def _named(one: Suggestion) -> tuple[Content, Content]:
    """Return what a card is about, and a line that says of which kind it is."""
    names = joined(" · ", map(text, dict.fromkeys(entity.name for entity in one.entities)))
    name = text(one.field) if one.field else names if one.entities else text(one.entity_type)
    about = names if one.field and one.entities else None if one.type_definition else text(one.entity_type)
    if one.rule:
        name = text(" and ".join(one.rule.where))
    if one.filing:
        name = text(one.filing.labels.get(one.filing.target or "") or one.filing.new_company or one.title)
        about = text(" and ".join(f"{kind}s" for kind in one.filing.counts))
    advised = "advised" if one.advice and not one.write else None
    return name, joined(" · ", [wording.KINDS[one.kind], about, advised])
