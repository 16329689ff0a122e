"""A matter as a table with ticks, and the press that decides its ticked rows."""

from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import Json, counted
from neotoma_core.results import Batch, Page, Preview, Suggestion, Undecided
from neotoma_core.ui import address, jobs
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.review.matters import Matter, Topic, rows, starts_ticked
from neotoma_core.ui.schemas import form
from neotoma_core.ui.schemas.preview import preview
from neotoma_core.ui.widgets import notice, pager

ROWS = "rows"

_SHORT_ROWS, _LONG_ROWS = 60, 15
_PREVIEWED_AT_ONCE = 2_000
"""A preview of more entities than this takes long enough to be asked for."""

_VERBS: dict[Topic, str] = {"duplicates": "Merge", "facts": "Record", "payees": "File", "speakers": "File"}


class Press(NamedTuple):
    """A verdict on the ticked rows, with their cards as they were on show."""

    matter: Matter
    approves: bool
    cards: list[Suggestion]
    edits: dict[str, Json]
    reason: str
    has_unseen_rows: bool


def draw_table(memory: Memory, matter: Matter, display: Display) -> bool:
    """Draw a matter's cards with their ticks, and tell whether the owner skips it."""
    size = _LONG_ROWS if matter.topic in ("duplicates", "facts", "writes") else _SHORT_ROWS
    offset = min(address.offset(size, ROWS), (len(matter.cards) - 1) // size * size)
    shown = matter.cards[offset : offset + size]
    keys = [_key(card) for card in shown]
    key = stamp(matter.key, keys)
    with st.container(border=True, key="card"):
        draw(tag("div.matter", tag("h3", text(matter.title)), tag("p.muted", matter.reason)))
        with st.container(horizontal=True, gap="small"):
            for words, tick in (("Tick all", True), ("Tick none", False)):
                st.button(words, type="tertiary", on_click=_tick, args=(keys, tick))
        with st.container(key="rows", gap=None):
            for card, row in zip(shown, keys, strict=True):
                with st.container(horizontal=True, gap="xsmall", key=f"row-{row}"):
                    st.session_state.setdefault(f"{row}-tick", starts_ticked(card))
                    st.checkbox("Decide this one", label_visibility="collapsed", **form.kept(f"{row}-tick"))
                    rows.draw_row(memory, card, row, display)
        if pages := pager(Page[Suggestion](items=list(shown), total=len(matter.cards), offset=offset), size, ROWS):
            draw(pages)
        ticked = [card for card, row in zip(shown, keys, strict=True) if st.session_state[f"{row}-tick"]]
        with st.container():
            is_on_schema = matter.topic in ("fields", "obvious", "one-offs")
            effect = _draw_preview(memory, ticked, key, display) if ticked and is_on_schema else None
        verdict = st.container(key="verdict")
        with verdict.container(horizontal=True, vertical_alignment="center"):
            for name, verb in (("promote", _VERBS.get(matter.topic, "Approve")), ("reject", "Reject")):
                # The callback gets the cards that this run drew, whatever the store holds by the time of the click.
                st.button(
                    f"{verb} {len(ticked)}",
                    type="primary" if name == "promote" else "secondary",
                    key=f"{name}-{key}",
                    disabled=not ticked,
                    on_click=_note_press,
                    args=(matter, name == "promote", shown, key),
                )
            skipped = st.button("Skip", key=f"skip-{key}")
            form.draw_reason(key)
        if effect and (risked := effect.lost + effect.unconverted):  # The preview may be far below the fold.
            with verdict:
                draw(tag("span.mark", f"{counted(risked, 'value')} would not be in a field: see the preview"))
    return skipped


def carry_out(memory: Memory, press: Press, undecided: list[Undecided]) -> None:
    """Decide the rows of a press, and add those that could not be decided to a list."""

    def decide(own: Memory) -> Batch:
        if press.approves:
            return own.review.approve_each(press.cards, press.reason, edits=press.edits)
        return own.review.reject_each(press.cards, press.reason)

    def report(batch: Batch, _: Memory) -> Content:
        done = counted(len(press.cards) - len(batch.undecided), "suggestion")
        history = tag("a", "See the history", href=address.to("review", view="history"))
        decided = notice(f"{'Approved' if press.approves else 'Rejected'} {done}. ", history, tone="good")
        return decided, map(not_decided, batch.undecided)

    batch = jobs.run(memory, jobs.Task(f"Deciding {counted(len(press.cards), 'suggestion')}", decide, report, "write"))
    undecided += batch.undecided  # At once, since another click ends this run at its next call of Streamlit.
    left = {one.suggestion_id for one in batch.undecided}
    # A row that comes back after an undo starts afresh.
    for card in (card for card in press.cards if card.id not in left):
        st.session_state[f"turn-{card.subject}"] = st.session_state.get(f"turn-{card.subject}", 0) + 1


def not_decided(one: Undecided) -> Content:
    """Return why a row could not be decided."""
    return notice(tag("strong", "Not decided: "), text(one.title), ". ", text(one.cause), tone="warning")


def _key(card: Suggestion) -> str:
    """Return a key under which a row keeps its tick, and what was typed, for as long as it offers the same."""
    filing = card.filing and (card.filing.target, card.filing.new_company, card.filing.category)
    return stamp(card.id, filing, st.session_state.get(f"turn-{card.subject}", 0))


def _tick(keys: Sequence[str], tick: bool) -> None:
    st.session_state.update({f"{key}-tick": tick for key in keys})


def _note_press(matter: Matter, approves: bool, shown: Sequence[Suggestion], key: str) -> None:
    cards = [card for card in shown if st.session_state.get(f"{_key(card)}-tick")]
    edits = {card.id: rows.edits_in(card, _key(card)) for card in cards}
    reason = st.session_state.get(f"reason-{key}", "")
    st.session_state["press"] = Press(matter, approves, cards, edits, reason, len(shown) < len(matter.cards))


def _draw_preview(memory: Memory, cards: Sequence[Suggestion], key: str, display: Display) -> Preview | None:
    with attempt():
        is_slow = sum(card.impact for card in cards) > _PREVIEWED_AT_ONCE
        if not is_slow or st.button("Preview them", key=f"preview-{key}"):
            effect = jobs.preview(memory, _preview, [card.id for card in cards])
            draw(preview(effect, {}, display, with_diff=False))
            return effect
    return None


def _preview(memory: Memory, ids: list[str]) -> Preview:
    return memory.review.preview(ids)
