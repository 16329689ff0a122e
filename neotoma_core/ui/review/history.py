"""The decisions so far, and the ways to take one back."""

from collections import Counter

import streamlit as st

from neotoma_core import Memory
from neotoma_core.results import Decision, Page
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
        if _is_retirement(memory, one):
            continue
        together = sum(other.change_id == one.change_id for other in history)
        what = f" {together} suggestions" if together > 1 else f": {one.title}"
        if actions.draw_undo(memory, one.change_id, _VERDICTS[one.verdict] + what):
            is_back = one.verdict != "reopened" and not address.get("view")
            address.change(id=one.suggestion_id if is_back else None, field=None)
            st.rerun()
        return


def draw_history(memory: Memory, display: Display) -> None:
    """Draw the decisions, newest first. Each can be undone or brought back, and a rejection that stands reopened."""
    history = memory.review.decisions(limit=None).items
    offset, together = address.offset(SIZE), Counter(one.change_id for one in history)
    part = Page[Decision](items=history[offset : offset + SIZE], total=len(history), offset=offset)
    if not part.total:
        draw(empty("No decisions yet", "What you promote or reject will show here, with your reason."))
    undos = _undos(memory) if any(one.undone for one in part.items) else {}
    with st.container(key="history", gap=None):
        for one in part.items:
            key, count = f"{one.change_id}-{one.suggestion_id}", together[one.change_id]
            words = ("Redo" if one.undone else "Undo") + (f" all {count}" if count > 1 else "")
            with st.container(horizontal=True, vertical_alignment="center"):
                draw(_decision(one, display))
                reopen = one.standing and one.verdict == "rejected" and st.button("Reopen", key=f"reopen-{key}")
                alone = count > 1 and _may_go_alone(one) and st.button("Undo", key=f"alone-{key}")
                undo = not _is_retirement(memory, one) and st.button(words, key=f"history-{words}-{key}")
            if reopen or alone or undo:
                with actions.attempt():
                    if reopen:
                        memory.review.reopen(one.suggestion_id)
                    elif alone:
                        memory.review.undo(one.suggestion_id)
                    else:
                        memory.undo(undos[one.change_id] if one.undone else one.change_id)
                    st.rerun()
    draw(pager(part, SIZE))


def _may_go_alone(one: Decision) -> bool:
    return one.standing and one.verdict == "approved" and one.kind in ("field", "alias", "retype") and bool(one.field)


def _undos(memory: Memory) -> dict[str, str]:
    """Return, for each change that is undone, the undo that keeps it so."""
    standing = (undo for undo in memory.changes(kind="undo", limit=None).items if not undo.undone)
    return {target: undo.id for undo in standing for target in undo.undoes}


def _is_retirement(memory: Memory, one: Decision) -> bool:
    """Tell whether a rejection came with retiring a field, so that undoing it would change a schema."""
    return one.verdict == "rejected" and memory.change(one.change_id).kind == "schema"


def _decision(one: Decision, display: Display) -> Html:
    verdict = tag("span.pill" if one.standing and one.verdict == "approved" else "span.badge", _VERDICTS[one.verdict])
    title = (tag("del", text(one.title)), " ", tag("span.mark", "undone")) if one.undone else text(one.title)
    why = (" · ", text(one.reason)) if one.reason else None
    who = tag("div.small.muted", "By ", actor(one.actor), f" on {display.moment(one.recorded_at)}", why)
    return tag("div.decision", tag("div", verdict), tag("div", tag("div", title), who))
