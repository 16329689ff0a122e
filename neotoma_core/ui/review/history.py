"""The decisions so far, and the ways to take one back."""

from datetime import timedelta

import streamlit as st

from neotoma_core import Memory
from neotoma_core.results import Decision
from neotoma_core.ui import actions, address
from neotoma_core.ui.display import Display, actor
from neotoma_core.ui.markup import Html, draw, tag, text
from neotoma_core.ui.widgets import empty, pager

SIZE = 20

_VERDICTS = {"approved": "Promoted", "rejected": "Rejected", "reopened": "Reopened"}


def draw_last_decision(memory: Memory) -> None:
    """Draw the latest decision that was not undone, with a button that takes it back."""
    history = memory.review.decisions(limit=None).items
    for one in (one for one in history if not one.undone):
        instant = memory.changes(since=one.recorded_at, until=one.recorded_at + timedelta(microseconds=1)).items
        # Retiring a field logs a rejection too, but undoing that would change a schema.
        if any(change.id == one.change_id and change.kind == "schema" for change in instant):
            continue
        together = sum(other.change_id == one.change_id for other in history)
        what = f" {together} suggestions" if together > 1 else f": {one.title}"
        if actions.draw_undo(memory, one.change_id, _VERDICTS[one.verdict] + what):
            is_back = one.verdict != "reopened" and not address.get("view")
            address.change(id=one.suggestion_id if is_back else None, field=None)
            st.rerun()
        return


def draw_history(memory: Memory, display: Display) -> None:
    """Draw the decisions, newest first. A rejection that stands can be reopened."""
    part = memory.review.decisions(limit=SIZE, offset=address.offset(SIZE))
    if not part.total:
        draw(empty("No decisions yet", "What you promote or reject will show here, with your reason."))
    with st.container(key="history", gap=None):
        for one in part.items:
            with st.container(horizontal=True, vertical_alignment="center"):
                draw(_decision(one, display))
                can_reopen = one.standing and one.verdict == "rejected"
                pressed = can_reopen and st.button("Reopen", key=f"reopen-{one.change_id}-{one.suggestion_id}")
            if pressed:
                with actions.attempt():
                    memory.review.reopen(one.suggestion_id)
                    st.rerun()
    draw(pager(part, SIZE))


def _decision(one: Decision, display: Display) -> Html:
    verdict = tag("span.pill" if one.standing and one.verdict == "approved" else "span.badge", _VERDICTS[one.verdict])
    title = (tag("del", text(one.title)), " ", tag("span.mark", "undone")) if one.undone else text(one.title)
    why = (" · ", text(one.reason)) if one.reason else None
    who = tag("div.small.muted", "By ", actor(one.actor), f" on {display.moment(one.recorded_at)}", why)
    return tag("div.decision", tag("div", verdict), tag("div", tag("div", title), who))
