"""One agent's writes: those that wait for approval, and those that count but have not been looked at."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted, fold
from neotoma_core.results import Agent, AgentWrite, Receipt
from neotoma_core.ui import address, jobs
from neotoma_core.ui.actions import attempt, draw_undo, stamp
from neotoma_core.ui.agents import cards
from neotoma_core.ui.agents.effects import before_and_after
from neotoma_core.ui.display import Display, change_link
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import empty, heading, pager

_SHOWN = 10


def _press(memory: Memory, label: str, key: str, action: Callable[[], object], *, is_first: bool = False) -> None:
    """Draw a button, and remember any change that it makes for Undo."""
    if st.button(label, key=key, type="primary" if is_first else "secondary"):
        with attempt():
            done = action()
            st.session_state[f"last-of-{memory.path}"] = done if isinstance(done, Receipt) else None
            st.rerun()


def _approve(memory: Memory, ids: list[str]) -> Receipt:
    return jobs.write(memory, f"Approving {counted(len(ids), 'write')}", lambda own: own.review.approve(ids))


def draw_last(memory: Memory) -> None:
    """Draw the last change that was made on this page, with its Undo."""
    last: Receipt | None = st.session_state.get(key := f"last-of-{memory.path}")
    if last and draw_undo(memory, last.change_id, last.summary):
        del st.session_state[key]
        st.rerun()


def draw_held(memory: Memory, agent: Agent, display: Display) -> None:
    """Draw the oldest of the writes that wait for approval."""
    pending = memory.review.pending(kind="write", limit=None).items if agent.held else []
    own = [(card, card.write) for card in pending if card.write and fold(card.by or "") == fold(agent.name)]
    if not (shown := sorted(own, key=lambda one: one[1].said_at)[:_SHOWN]):
        return
    count = f"The oldest {len(shown)} of {len(own):,}" if len(own) > len(shown) else counted(len(own), "write")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        draw(heading("Waiting for your approval", count))
        if len(ids := [card.id for card, _ in shown]) > 1:
            _press(memory, f"Approve these {len(ids)}", f"all-{stamp(ids)}", partial(_approve, memory, ids))
    for card, held in shown:
        with st.container(border=True, key=f"held-{card.id}"):
            cards.draw_write(memory, card, held, display)
            with st.container(horizontal=True):
                _press(memory, "Approve", f"yes-{card.id}", partial(_approve, memory, [card.id]), is_first=True)
                _press(memory, "Reject", f"no-{card.id}", partial(memory.review.reject, card.id))


def draw_unseen(memory: Memory, agent: Agent, display: Display) -> None:
    """Draw what an agent wrote since the owner last looked, newest first."""
    page = memory.agents.writes(agent.name, limit=_SHOWN, offset=address.offset(_SHOWN))
    if not page.items and page.total:
        page = memory.agents.writes(agent.name, limit=_SHOWN)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        everything = tag("a", "All that it wrote", href=address.to("sources", actor=agent.name))
        draw(heading("Since you last looked", everything if agent.last_at else None))
        if page.total > 1 and not page.offset:
            # Up to the newest one on show, so that a write which comes in meanwhile is not kept unseen.
            keep = partial(memory.agents.keep, agent.name, until=(newest := page.items[0].change_id))
            _press(memory, f"Keep all {page.total:,}", f"all-{newest}", keep)
    if not page.total:
        draw(empty("Nothing new", "What this agent writes next will show here, unless it has to wait for approval."))
    for write in page.items:
        _draw_write(memory, write, display)
    draw(pager(page, _SHOWN))


def _draw_write(memory: Memory, write: AgentWrite, display: Display) -> None:
    change = write.change_id
    with st.container(border=True, key=f"write-{change}"):
        when = change_link(change, display.moment(write.recorded_at))
        draw(tag("p.small.muted", text(write.summary), " · ", when), before_and_after(write, display))
        with st.container(horizontal=True, vertical_alignment="center"):
            _press(memory, "Keep", f"keep-{change}", partial(memory.agents.keep, write.actor, change), is_first=True)
            _press(memory, "Undo", f"back-{change}", partial(jobs.undo, memory, change))
            live = [one for one in write.effects if one.effect != "disappears"]
            links = (
                tag("a.button", "Edit", (" ", text(one.name)) if len(live) > 1 else None, href=_editor(one.id))
                for one in live
            )
            draw(tag("div.agent-edits", links))


def _editor(entity_id: str) -> str:
    return address.to("entity", id=entity_id, do="edit")
