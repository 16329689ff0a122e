"""The promotion rule: its settings, and a run of it."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.results import HeldBack, Promoted
from neotoma_core.ui import address, jobs
from neotoma_core.ui.actions import attempt
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.settings import forms
from neotoma_core.ui.widgets import heading, notice, table

_ABOUT = (
    "It promotes a field only if a rule suggested it, enough entities have it, every value converts without loss, "
    "and its name resembles no existing field. Each run is in the history, and can be undone."
)


def draw_rule(memory: Memory) -> None:
    """Draw the rule's settings, and a button that runs it once."""
    draw(heading("Let the plain cases through"), tag("p.muted", _ABOUT))
    forms.draw_promotion_form(memory)
    if st.button("Run it now", type="primary"):
        with attempt():
            task = jobs.Task("Running the promotion rule", lambda own: own.review.auto_promote(), _report, "write")
            draw(_report(jobs.run(memory, task), memory))


def _report(run: Promoted, _: Memory) -> Content:
    def held(one: HeldBack) -> tuple[Content, Content]:
        card = address.to("review", type=one.entity_type, field=one.key)
        return tag("a", text(f"{one.entity_type}.{one.key}"), href=card), text(one.reason)

    outcome = f"Promoted {counted(run.total, 'field')}." if run.total else "No field qualifies, so nothing changed."
    promoted = ((text(one.title), f"{one.impact:,}") for one in run.items)
    return (
        notice(outcome, tone="good"),
        table(["Promoted", "Entities"], promoted, [1]) if run.items else None,
        table(["Held back", "Because"], map(held, run.held_back_keys)) if run.held_back else None,
    )
