"""A suggestion's evidence: its values, sources, confidence and advice."""

from collections.abc import Sequence

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Advice, Confidence, Entity, Suggestion
from neotoma_core.ui.agents import cards
from neotoma_core.ui.display import NOTHING, Display, mention, quotation, source, type_badge
from neotoma_core.ui.entity.facts import sources
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.review import filing
from neotoma_core.ui.schemas.preview import samples
from neotoma_core.ui.widgets import charts, table

DEMO_MARK = tag("span.mark", "demo data")

_SAMPLES = 3


def header(card: Suggestion) -> Html:
    """Return what a suggestion is, why it is made, and how sure that is."""
    model = card.advice[0].model if card.by and card.advice else None
    author = ("from ", text(card.by), model and (" (", text(model), ")")) if card.by else "from a rule"
    kind = tag("span.step", wording.KINDS[card.kind])
    kept = ("Kept as ", joined(", ", (("“", text(key), "”") for key in card.keys)), ". ")
    about = (
        tag("p", kind, " ", type_badge(card.entity_type), " ", tag("span.small.muted", author), _mark(card)),
        tag("h3", text(card.title)),
        tag("p.muted", kept if card.definition and card.keys and card.impact else None, text(card.reason)),
    )
    score = f"{card.confidence.score:.0%}"
    sure = (
        tag("div", tag("strong", score), " confidence"),
        tag("div.meter", tag("span", style=f"width: {score}")),
        tag("div.small.muted", _parts(card, card.confidence)),
    )
    return tag("div.suggestion", tag("div", about), None if card.write else tag("div.confidence", sure))


def draw_evidence(memory: Memory, card: Suggestion, display: Display) -> None:
    """Draw the values that a suggestion rests on."""
    if card.write:
        cards.draw_write(memory, card, card.write, display)
    elif card.kind == "duplicate":
        draw(_side_by_side(memory, [memory.get(one.id) for one in card.entities], display))
    elif card.filing:
        filing.draw_evidence(card, card.filing)
    elif card.settles_invoice:
        draw(_payments_and_invoices([memory.get(one.id) for one in card.entities], display))
    elif card.kind == "conflict":
        draw(_rivals(card, display))
    elif card.quote and card.source:
        where = tag("span.muted", " · ", source(card.samples[0].source)) if card.samples else None
        draw(quotation(card.quote), tag("p.small", "Quoted from ", mention(card.source.id, card.source.name), where))
    elif card.samples:
        listed, charted = st.columns([4, 3], gap="medium") if card.values else (st.container(), None)
        with listed:
            draw(samples(card.samples[:_SAMPLES], display, "Sample"))
        if charted:
            with charted:
                what = "Entities with each field" if card.type_definition else "Commonest values"
                charts.draw_counts([(display.words(one.value, None, {}), one.count) for one in card.values], what)


def ruling(card: Suggestion) -> Html:
    """Return the rule's version of a suggestion, to stand beside advice."""
    kind = f", as {wording.kind_of(card.definition)}" if card.definition and not card.onto else None
    return tag(
        "div",
        tag("div.step", "The rule"),
        tag("p", text(card.title), kind),
        tag("p.small.muted", f"{card.confidence.score:.0%} confidence: ", _parts(card, card.confidence)),
    )


def advice(card: Suggestion, one: Advice) -> Html:
    """Return what a model or an agent says, with the confidence that the data gives it."""
    return tag(
        "div",
        tag("div", tag("span.step", one.origin), " ", tag("span.small", text(one.by)), _mark(one)),
        tag("p", text(one.summary)),
        tag("p.muted", "“", text(one.reason), "”") if one.reason and one.reason != card.reason else None,
        tag("p.small.muted", f"{one.confidence.score:.0%} confidence: ", _parts(card, one.confidence)),
    )


def _mark(one: Suggestion | Advice) -> Content:
    return (" ", DEMO_MARK) if one.demo else None


def _parts(card: Suggestion, sure: Confidence) -> str:
    # Rounded down, so that one failure in a thousand does not read as none.
    share = f"{int(round(sure.share * 100, 6))}%"
    parts = [counted(sure.entities, "entity", "entities"), counted(sure.sources, "source")]
    if card.kind == "duplicate":
        parts.append(f"{share} alike")
    elif card.quote:
        parts.append("the value is in the quote" if sure.share == 1 else "the value is not in the quote")
    elif card.kind not in ("conflict", "fact", "filing") and sure.looked_at:
        parts.append(f"{share} of {counted(sure.looked_at, 'value')} read without loss")
    return ", ".join(parts)


def _rivals(card: Suggestion, display: Display) -> Content:
    field = display.fields(card.entity_type).get(card.field or "")
    names = display.names(one.value for one in card.samples)
    captions = ("Your correction · Reject keeps it", "The later write")
    captions = cards.captions(card) if card.choices else captions
    sides = (
        tag(
            "div",
            tag("div.step", text(caption)),
            tag("p.value", display.value(one.value, field, names, brief=False)),
            tag("div.small.muted", mention(one.entity_id, one.entity_name), " · ", source(one.source)),
        )
        for caption, one in zip(captions, card.samples, strict=False)
    )
    return tag("div.rivals", sides)


def _side_by_side(memory: Memory, entities: Sequence[Entity], display: Display) -> Html:
    entity_type = entities[0].type

    def cell(entity: Entity, name: str) -> Content:
        if name not in (held := entity.preserved | entity.fields):
            return NOTHING
        field = display.fields(entity_type).get(name) if name in entity.fields else None
        origin = tag("div.small.muted", sources(memory.why(entity.id, name, limit=1)))
        return display.value(held[name], field, entity.names), origin

    names = dict.fromkeys(name for one in entities for name in (*one.fields, *one.preserved))
    rows = (
        [tag("span.muted", text(display.label(entity_type, name))), *(cell(one, name) for one in entities)]
        for name in names
    )
    head = ((side, mention(one.id, one.name)) for side, one in zip(("First: ", "Second: "), entities, strict=True))
    return tag("div.pairs", table(["", *head], rows))


def _payments_and_invoices(entities: Sequence[Entity], display: Display) -> Html:
    def party(one: Entity) -> Content:
        name = "issuer" if one.type == "invoice" else "counterparty"
        field = display.fields(one.type).get(name) if name in one.fields else None
        return display.value((one.preserved | one.fields).get(name), field, one.names)

    rows = (
        [
            (mention(one.id, one.name), " ", type_badge(one.type)),
            party(one),
            display.date_of(one),
            display.amount_of(one),
        ]
        for one in entities
    )
    return table(["", "Party", "Date", "Amount"], rows, [3])
