"""The suggestion in focus, with the buttons that decide."""

from collections.abc import Mapping

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import Json
from neotoma_core.results import Preview, Suggestion
from neotoma_core.ui import jobs
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw
from neotoma_core.ui.review import editing, evidence, filing
from neotoma_core.ui.schemas import form
from neotoma_core.ui.schemas.preview import preview

_VERBS = {
    "field": "Promote",
    "type": "Add the type",
    "alias": "Read as one",
    "retype": "Change the field",
    "duplicate": "Merge",
    "conflict": "Take the write",
    "fact": "Record",
    "filing": "File",
}


def draw_card(memory: Memory, card: Suggestion, display: Display) -> bool:
    """Draw a suggestion with its evidence, its form and its preview, and tell whether the owner is done with it."""
    with st.container(border=True, key="card"):
        card = _draw_version(card)
        key = _key(card)
        with st.container(key=f"about-{key}"):
            draw(evidence.header(card))
            evidence.draw_evidence(memory, card, display)
            edits, fields = editing.draw_editor(memory, card, key, display)
        with st.container(), attempt():
            if not (card.write or (card.filing and filing.is_open(card.filing, edits))):
                effect = jobs.preview(memory, _preview, card.id, edits)
                draw(preview(effect, fields, display, is_merge=card.kind == "duplicate" or bool(card.filing)))
        return _draw_verdict(memory, card, edits)


def _draw_version(card: Suggestion) -> Suggestion:
    """Draw the choice between advice and the rule's card that it stands in for, and return the one that is chosen."""
    ruled = next((one for one in card.replaces if one.subject == card.subject), None)
    wants_rule = ruled and st.toggle("Use the rule's version instead of this advice", key=f"version-{card.id}")
    return ruled if ruled and wants_rule else card


def _preview(memory: Memory, suggestion_id: str, edits: dict[str, Json]) -> Preview:
    return memory.review.preview(suggestion_id, **edits)


def _verb(card: Suggestion, edits: Mapping[str, Json]) -> str:
    """Return what approving a card with some edits does."""
    if "onto" in edits and (card.definition or card.type_definition):
        return _VERBS["alias"]
    if card.kind == "alias" and "name" in edits:
        return _VERBS["type" if card.type_definition else "field"]
    if card.left_out and not card.type_definition and not edits:
        return "Leave it out"
    if card.kind == "conflict" and card.choices:
        return "Settle"
    if card.kind == "fact" and not card.quote:
        return "Link"
    return _VERBS.get(card.kind, "Approve")


def _key(card: Suggestion) -> str:
    """Return a key that changes with what a card proposes, so that a click decides only what was on show."""
    edits = card.origin != "rule" and card.advice[0].edits
    return stamp(card.id, card.title, card.definition, card.type_definition, edits, card.filing)


def _draw_verdict(memory: Memory, card: Suggestion, edits: Mapping[str, Json]) -> bool:
    key = _key(card)
    with st.container(key="verdict"):
        with st.container(horizontal=True, vertical_alignment="center"):
            approved = st.button(_verb(card, edits), type="primary", key=f"promote-{key}")
            rejected = st.button("Reject", key=f"reject-{key}")
            skipped = st.button("Skip", key=f"skip-{key}")
            reason = form.draw_reason(key)
        with attempt():
            if approved:
                title = f"Approving “{card.title}”"
                jobs.write(memory, title, lambda own: own.review.approve(card.id, reason, **edits))
            elif rejected:
                memory.review.reject(card.id, reason)
            if approved or rejected:
                editing.forget(key)
            return approved or rejected or skipped
    return False
