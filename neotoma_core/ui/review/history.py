"""The decisions so far, and the ways to take one back."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from neotoma_core import Memory
from neotoma_core.results import Change, Decision, Page, Receipt
from neotoma_core.ui import actions, address, jobs
from neotoma_core.ui.display import Display, actor
from neotoma_core.ui.markup import Html, draw, tag, text
from neotoma_core.ui.review.matters import counting
from neotoma_core.ui.widgets import empty, pager

SIZE = 20

_VERDICTS = {"approved": "Approved", "rejected": "Rejected", "reopened": "Reopened"}


def draw_last_decision(memory: Memory) -> None:
    """Draw the latest decision that was not undone, with a button that takes back all that was decided with it."""
    history = memory.review.decisions(limit=None).items
    for one in (one for one in history if not one.undone):
        if _is_retirement(memory, one):
            continue
        together = _together(history, one)
        what = f" {len(together)} suggestions" if len(together) > 1 else f": {one.title}"
        if actions.draw_undo(memory, _changes(together), _VERDICTS[one.verdict] + what):
            is_back = one.verdict != "reopened" and not address.get("view")
            address.change(id=None, field=None, matter=_matter_of(memory, one) if is_back else None)
            st.rerun()
        return


def draw_history(memory: Memory, display: Display) -> None:
    """Draw the decisions, newest first. Each can be undone or brought back, and a rejection that stands reopened."""
    history = memory.review.decisions(limit=None).items
    offset, in_change = address.offset(SIZE), Counter(one.change_id for one in history)
    part = Page[Decision](items=history[offset : offset + SIZE], total=len(history), offset=offset)
    if not part.total:
        draw(empty("No decisions yet", "What you approve or reject will show here, with your reason."))
    undos = _undos(memory) if any(one.undone for one in part.items) else {}
    offered, take_back = set[str](), partial(jobs.undo, memory)
    with st.container(key="history", gap=None):
        for one in part.items:
            key, buttons = f"{one.change_id}-{one.suggestion_id}", list[tuple[str, str, Callable[[], object]]]()
            if one.standing and one.verdict == "rejected":
                buttons.append(("Reopen", "reopen", partial(memory.review.reopen, one.suggestion_id)))
            if one.undone:
                undo = undos[one.change_id]
                words = _for_all("Redo", sum(in_change[change] for change in undo.undoes))
                buttons.append((words, "history-redo", partial(take_back, undo.id)))
            else:
                together, count = _together(history, one), in_change[one.change_id]
                if one.batch and one.batch not in offered and len(together) > count:
                    offered.add(one.batch)
                    buttons.append((_for_all("Undo", len(together)), "batch", partial(take_back, _changes(together))))
                if count > 1 and _may_go_alone(one):
                    buttons.append(("Undo", "alone", partial(_undo_alone, memory, one.suggestion_id)))
                buttons.append((_for_all("Undo", count), "history-undo", partial(take_back, one.change_id)))
            if _is_retirement(memory, one):
                buttons.pop()
            with st.container(horizontal=True, vertical_alignment="center"):
                draw(_decision(one, display))
                pressed = [act for words, name, act in buttons if st.button(words, key=f"{name}-{words}-{key}")]
            for act in pressed:
                with actions.attempt():
                    act()
                    st.rerun()
    draw(pager(part, SIZE))


def _undo_alone(memory: Memory, suggestion_id: str) -> Receipt:
    return jobs.write(memory, "Undoing", lambda own: own.review.undo(suggestion_id))


def _together(history: Sequence[Decision], one: Decision) -> list[Decision]:
    """Return the decisions that were made at once with one, itself included, and are not undone."""
    batch = one.batch or one.change_id
    return [other for other in history if (other.batch or other.change_id) == batch and not other.undone]


def _changes(decisions: Sequence[Decision]) -> list[str]:
    return list(dict.fromkeys(one.change_id for one in decisions))


def _for_all(verb: str, count: int) -> str:
    return f"{verb} all {count}" if count > 1 else verb


def _matter_of(memory: Memory, one: Decision) -> str | None:
    matters = counting.matters_of(memory)
    return next((matter.key for matter in matters for card in matter.cards if card.subject == one.suggestion_id), None)


def _may_go_alone(one: Decision) -> bool:
    return one.standing and one.verdict == "approved" and one.kind in ("field", "alias", "retype") and bool(one.field)


def _undos(memory: Memory) -> dict[str, Change]:
    """Return, for each change that is undone, the undo that keeps it so."""
    standing = (undo for undo in memory.changes(kind="undo", limit=None).items if not undo.undone)
    return {target: undo for undo in standing for target in undo.undoes}


def _is_retirement(memory: Memory, one: Decision) -> bool:
    """Tell whether a rejection came with retiring a field, so that undoing it would change a schema."""
    return one.verdict == "rejected" and memory.change(one.change_id).kind == "schema"


def _decision(one: Decision, display: Display) -> Html:
    verdict = tag("span.pill" if one.standing and one.verdict == "approved" else "span.badge", _VERDICTS[one.verdict])
    title = (tag("del", text(one.title)), " ", tag("span.mark", "undone")) if one.undone else text(one.title)
    why = (" · ", text(one.reason)) if one.reason else None
    who = tag("div.small.muted", "By ", actor(one.actor), f" on {display.moment(one.recorded_at)}", why)
    return tag("div.decision", tag("div", verdict), tag("div", tag("div", title), who))
