"""One suggestion as a row of a matter's table."""

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import ProposedFiling, Suggestion
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.review import evidence
from neotoma_core.ui.schemas import form
from neotoma_core.ui.schemas.form import Values

_VALUES = 3


def draw_row(memory: Memory, card: Suggestion, key: str, display: Display) -> None:
    """Draw what a card offers and what it rests on, with a link to the whole card."""
    whole = tag("a.small", "Details", href=address.here(id=card.id, field=None), title=card.title)
    if card.filing:
        _draw_filing(card, card.filing, key, whole)
        return
    with st.container(gap="xsmall"):
        mark = (" ", evidence.DEMO_MARK) if card.demo else None
        draw(tag("div.row-head", tag("div", tag("strong", text(card.title)), mark), whole), _about(card, display))
        if card.kind in ("duplicate", "fact", "write"):
            evidence.draw_evidence(memory, card, display)


def edits_in(card: Suggestion, key: str) -> Values:
    """Return what the boxes of a row hold that differs from its card."""
    if not card.filing:
        return {}
    offered = {"name": card.filing.new_company or "", "category": card.filing.category or ""}
    typed = {name: st.session_state.get(f"{key}-{name}", start) for name, start in offered.items()}
    return {name: words for name, words in typed.items() if words != offered[name]}


def _about(card: Suggestion, display: Display) -> Content:
    if card.write:  # Its table and its evidence say whose it is.
        return None
    lines: list[Content] = [_author(card) or text(card.reason)]
    if card.rule:
        lines.append(_spellings(card))
    if card.type_definition or card.definition:
        lines = [_author(card), text(card.advice[0].summary)] if card.origin != "rule" else []
        lines += [text(card.reason)] if card.origin == "rule" and (card.folds or card.onto or card.left_out) else []
        sure = card.confidence
        lossy = tag("span.mark", f"{int(sure.share * 100)}% read without loss") if sure.share < 1 else None
        lines.append(joined(" · ", [counted(card.impact, "entity", "entities"), *_definition(card, display), lossy]))
    return (tag("div.small.muted", line) for line in lines)


def _definition(card: Suggestion, display: Display) -> list[Content]:
    if card.type_definition:
        fields = card.type_definition.fields.items()
        return [joined(", ", ((text(name), f" ({wording.kind_of(field)})") for name, field in fields))]
    values = dict.fromkeys(display.words(one.value, None, {}) for one in card.values or card.samples)
    # An author's summary says what they make of it.
    kind = wording.kind_of(card.definition) if card.definition and card.origin == "rule" and not card.onto else None
    return [kind, joined(", ", (("“", text(one), "”") for one in list(values)[:_VALUES]))]


def _author(card: Suggestion) -> Content:
    reason = card.advice[0].reason if card.advice else ""
    return ("From ", text(card.by), ": " if reason else "", text(reason)) if card.by else None


def _spellings(card: Suggestion) -> Content:
    more = f" and {len(card.values) - _VALUES} more" if len(card.values) > _VALUES else None
    return joined(" · ", (text(str(one.value)) for one in card.values[:_VALUES])), more


def _draw_filing(card: Suggestion, filing: ProposedFiling, key: str, whole: Content) -> None:
    name, category, written = st.columns([4, 3, 6], vertical_alignment="center")
    if filing.target:
        with name:
            draw(tag("strong", mention(filing.target, filing.labels[filing.target])))
    else:
        name.text_input("Name", filing.new_company, label_visibility="collapsed", **form.kept(f"{key}-name"))
    if "transaction" in filing.counts:
        category.text_input(
            "Category",
            filing.category or "",
            placeholder="Category",
            label_visibility="collapsed",
            **form.kept(f"{key}-category"),
        )
    counts = " and ".join(counted(count, kind) for kind, count in filing.counts.items())
    with written:
        draw(
            tag("div.row-head.small", tag("div", counts, None if filing.target else ", as a new company"), whole),
            tag("div.small.muted", _spellings(card)),
            tag("div.small.muted", _author(card)) if card.by else None,
        )
