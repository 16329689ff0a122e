"""An undo in two steps: a preview, and then a confirmation of exactly that."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from neotoma_core import Busy, Memory, NeotomaError, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Effect, Receipt, UndoPreview
from neotoma_core.ui import actions, address, jobs
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.widgets import figure, heading, notice, table

_EFFECTS = {"disappears": "Disappears", "appears": "Comes back"}
_SINCE = "More was written after this preview. That stays, and you will be asked again if it alters the outcome."
_KEPT = "Nothing is erased, and the undo can itself be undone."


@dataclass(frozen=True)
class _Plan:
    """Some changes, and what undoing them would do to the store at one revision."""

    changes: list[str]
    revision: str
    effect: UndoPreview


@dataclass
class _Held:
    """The last preview, kept across reruns because making one takes the write lock."""

    subject: object = None
    plan: _Plan | None = None
    was_overtaken: bool = False


def draw_undo(
    memory: Memory, display: Display, subject: object, offer: Content, changes: Callable[[], list[str]]
) -> None:
    """Offer to undo some changes, which are looked up when the preview is asked for. `subject` tells offers apart."""
    held: _Held = st.session_state.setdefault(f"undoing-in-{memory.path}", _Held())
    if held.subject != subject:
        held.subject, held.plan = subject, None
    with st.container(border=True, key="undoing"), actions.attempt():
        if held.plan:
            _draw_plan(memory, display, held, held.plan)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            draw(offer, tag("span.muted", " You will see what that does first."))
            asked = st.button("Preview the undo", key=f"preview-{actions.stamp(subject)}")
        if asked and not (chosen := changes()):
            draw(notice("All of it is undone already.", tone="good"))
        elif asked:
            held.plan, held.was_overtaken = _plan(memory, chosen), False
            st.rerun()


def _plan(memory: Memory, changes: list[str]) -> _Plan:
    return _Plan(changes, memory.revision(), jobs.preview(memory, Memory.preview_undo, changes))


def _draw_plan(memory: Memory, display: Display, held: _Held, plan: _Plan) -> None:
    how_many = counted(len(plan.changes), "change")
    again = "Your memory changed after the preview, so nothing was undone. This is what would happen now."
    draw(
        notice(again, tone="warning") if held.was_overtaken else None,
        heading(f"If you undo {how_many}", "Nothing changes until you confirm"),
        _effects(plan.effect, display),
        tag("p.small.muted", _SINCE) if memory.revision() != plan.revision else None,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        confirmed = st.button(f"Undo {how_many}", type="primary", key=f"confirm-{actions.stamp(plan)}")
        st.button("Cancel", on_click=setattr, args=(held, "plan", None))
        draw(tag("span.small.muted", _KEPT))
    if confirmed:
        _carry_out(memory, held, plan)
        st.rerun()


def _carry_out(memory: Memory, held: _Held, plan: _Plan) -> None:
    def undo(own: Memory) -> Receipt:
        receipt, held.plan = own.undo(plan.changes), None
        return receipt

    try:
        # A later write need not matter, and an agent that keeps writing must not be able to put off its own undo.
        if memory.revision() != plan.revision and (now := _plan(memory, plan.changes)).effect != plan.effect:
            held.plan, held.was_overtaken = now, True
            return
        receipt = jobs.write(memory, f"Undoing {counted(len(plan.changes), 'change')}", undo)
    except NeotomaError as error:
        held.plan = plan if isinstance(error, Busy) else None
        raise
    address.change(**dict.fromkeys(("source", "actor", "from", "to", "start")), change=receipt.change_id)


def _effects(effect: UndoPreview, display: Display) -> Content:
    total = effect.disappear + effect.appear + effect.change
    if not total:
        return tag("p.muted", "No entity appears, disappears or has a field changed.")
    figures = (
        figure(effect.disappear, "entity disappears", "entities disappear", is_risk=True),
        figure(effect.change, "entity changes", "entities change"),
        figure(effect.appear, "entity comes back", "entities come back"),
    )

    def row(one: Effect) -> tuple[Content, ...]:
        name = text(one.name) if one.effect == "appears" else mention(one.id, one.name)
        what = _EFFECTS.get(one.effect) or display.changes(one.type, one.changes, effect.names)
        return name, text(wording.label(one.type)), what

    first = f"The first {len(effect.items)} of {total:,}" if len(effect.items) < total else "Entity"
    listed = table([first, "Type", "What happens"], map(row, effect.items))
    return tag("div.figures", figures), tag("div.effects", listed)
