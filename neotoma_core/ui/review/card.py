"""The suggestion in focus, or several that are ticked, with the buttons that decide."""

from collections.abc import Mapping, Sequence

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import Json, counted
from neotoma_core.results import Preview, Suggestion
from neotoma_core.ui.actions import attempt, stamp
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.review import editing, evidence, filing
from neotoma_core.ui.schemas import form
from neotoma_core.ui.schemas.preview import preview
from neotoma_core.ui.widgets import table


def draw_card(memory: Memory, card: Suggestion, display: Display) -> bool:
    """Draw a suggestion with its evidence, its form and its preview, and tell whether the owner is done with it."""
    with st.container(border=True, key="card"):
        card = _draw_version(card)
        key = _key([card])
        with st.container(key=f"about-{key}"):
            draw(evidence.header(card))
            evidence.draw_evidence(memory, card, display)
            edits, fields = editing.draw_editor(memory, card, key, display)
        with st.container(), attempt():
            if not (card.write or (card.filing and filing.is_open(card.filing, edits))):
                effect = cached(memory, _preview, card.id, edits)
                draw(preview(effect, fields, display, is_merge=card.kind == "duplicate" or bool(card.filing)))
        return _draw_verdict(memory, [card], {card.id: edits})


def _draw_version(card: Suggestion) -> Suggestion:
    """Draw the choice between advice and the rule's card that it stands in for, and return the one that is chosen."""
    ruled = next((one for one in card.replaces if one.subject == card.subject), None)
    wants_rule = ruled and st.toggle("Use the rule's version instead of this advice", key=f"version-{card.id}")
    return ruled if ruled and wants_rule else card


def _preview(memory: Memory, suggestion_id: str, edits: dict[str, Json]) -> Preview:
    return memory.review.preview(suggestion_id, **edits)


def draw_several(memory: Memory, cards: Sequence[Suggestion], display: Display) -> bool:
    """Draw suggestions that are decided together, each with its form, and tell whether the owner is done with them."""
    about = "They are decided as shown, in one change that one Undo takes back. Skip unticks them."
    with st.container(border=True, key="card"):
        summary, edits, rows = st.container(), dict[str, Json](), list[Sequence[Content]]()
        for one in cards:
            if one.definition or one.type_definition or one.choices or one.kind in ("duplicate", "filing"):
                with st.expander(f"Edit suggestion {len(rows) + 1}"):
                    edits[one.id] = editing.draw_editor(memory, one, _key([one]), display).edits
            title = one.title
            with attempt():
                title = cached(memory, _preview, one.id, edits[one.id]).title if edits.get(one.id) else title
            what = (f"{len(rows) + 1}. ", text(title), tag("div.small.muted", text(one.reason)))
            rows.append((what, wording.KINDS[one.kind], f"{one.impact:,}", f"{one.confidence.score:.0%}"))
        with summary:
            listed = table(["Suggestion", "Kind", "Entities", "Confidence"], rows, [2, 3])
            draw(tag("h3", counted(len(cards), "suggestion"), " ticked"), tag("p.muted", about), listed)
        return _draw_verdict(memory, cards, edits)


def _key(cards: Sequence[Suggestion]) -> str:
    """Return a key that changes with what the cards propose, so that a click decides only what was on show."""
    return stamp(
        [
            (one.id, one.title, one.definition, one.type_definition, one.origin != "rule" and one.advice[0].edits)
            + ((one.filing,) if one.filing else ())
            for one in cards
        ]
    )


def _draw_verdict(memory: Memory, cards: Sequence[Suggestion], edits: Mapping[str, Json]) -> bool:
    key, ids = _key(cards), [card.id for card in cards]
    with st.container(key="verdict"):
        with st.container(horizontal=True, vertical_alignment="center"):
            promoted = st.button("Promote", type="primary", key=f"promote-{key}")
            rejected = st.button("Reject", key=f"reject-{key}")
            skipped = st.button("Skip", key=f"skip-{key}")
            reason = form.draw_reason(key)
        with attempt():
            if promoted:
                memory.review.approve({one: edits.get(one, {}) for one in ids}, reason)
            elif rejected:
                memory.review.reject(ids, reason)
            for one in cards if promoted or rejected else ():
                editing.forget(_key([one]))
            return promoted or rejected or skipped
    return False
