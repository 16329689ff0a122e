"""A question, the query that it became, and its evidence."""

from decimal import Decimal
from typing import get_args

import streamlit as st

from neotoma_core import Memory, demo, wording
from neotoma_core.mcp.recalling import as_told
from neotoma_core.model.values.text import counted
from neotoma_core.results import Page, Piece, Query, Recollection, Strategy
from neotoma_core.ui import address
from neotoma_core.ui.ask import controls
from neotoma_core.ui.ask.evidence import Evidence
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.widgets import empty, notice, pager

_PIECES = 100
_STRATEGIES: dict[str, Strategy] = {"": "structured", **{name: name for name in get_args(Strategy)}}
_NAMES = {"": "Structure first", "themes": "By themes", "similar": "By similarity alone"}
_EXAMPLES = (
    "Which tasks are due before Friday?",
    "Which tasks are overdue?",
    "What is on next week?",
    "How much did I spend last month?",
    "When did I last mention the budget?",
)
_SIGNS = {"=": "is", "!=": "is not", "~": "contains", "<=": "≤", ">=": "≥"}


def draw_question(memory: Memory) -> None:
    """Draw the question's box, and the evidence or else some examples."""
    box, size, way = st.columns([6, 2, 2], vertical_alignment="bottom")
    with box:
        question = address.words("Question", "q", "Ask in plain words, and press Enter")
    with size:
        controls.draw_budget()
    with way:
        address.choice("Strategy", "strategy", _NAMES)
    is_demo = memory.path == demo.demo_path()
    if is_demo or not question:
        draw(_examples(demo.QUESTIONS if is_demo else _EXAMPLES, question))
    if not question:
        draw(_invitation(memory))
        return
    budget, strategy = controls.budget(), _STRATEGIES[address.one_of("strategy", _STRATEGIES)]
    _draw_answer(memory, memory.recall(question, budget, strategy=strategy, now=address.get("now")), budget)


def _examples(questions: tuple[str, ...], current: str | None) -> Html:
    links = (
        tag("a", one, href=address.here(q=one, page=None), aria_current="true" if one == current else None)
        for one in questions
    )
    return tag("nav.examples", links, aria_label="Example questions")


def _invitation(memory: Memory) -> Html:
    if any(one.count for one in memory.schemas.list().items):
        return empty(
            "Ask about a thing, a set, or something that was said",
            "You get dated evidence from your own records and messages. No language model writes an answer.",
        )
    return empty(
        "Nothing to ask about yet",
        tag("a", "Import a file", href=address.to("")),
        ", or ",
        tag("a", "try it on the demo", href=address.to("ask", demo=1)),
        ".",
    )


def _draw_answer(memory: Memory, found: Recollection, budget: int) -> None:
    display, offset = Display(memory), address.offset(_PIECES)
    page = Page[Piece](items=found.pieces[offset : offset + _PIECES], total=len(found.pieces), offset=offset)
    nothing = empty("No evidence was found", "Try other words, the name of a person or a project, or a larger budget.")
    draw(
        _query(memory, found.query, display) if found.query else None,
        notice((tag("p", explained(note)) for note in found.notices), tone="warning") if found.notes else None,
        Evidence(memory, display).grouped(page.items),
        None if found.pieces or found.query else nothing,
        pager(page, _PIECES),
    )
    if found.text:
        with st.expander(f"What an assistant gets: {len(found.text):,} of {budget:,} characters"):
            draw(tag("div.exact", text(as_told(found))))


def _query(memory: Memory, query: Query, display: Display) -> Html:
    kind, fields = query.entity_type, display.fields(query.entity_type)
    terms: list[Content] = [
        (
            text(display.label(kind, name)),
            f" {_SIGNS.get(sign, sign)} ",
            tag("strong", text(display.words(value, fields.get(name), display.names([value]))) if value else "empty"),
        )
        for name, sign, value in ((one.field, one.operator, one.value) for one in query.conditions)
    ]
    if query.linked_to:
        linked = memory.get(query.linked_to)
        terms.append(("Linked to ", mention(linked.id, linked.name)))
    order = query.sort and (" · by ", text(display.label(kind, query.sort.lstrip("-")).lower()))
    target = address.to("browse", type=kind, where=query.where, sort=query.sort, linked_to=query.linked_to)
    sums = [text(f"{Decimal(one.sum):,f} {one.currency or ''}".strip()) for one in query.sums if one.sum]
    unjudged = f"{counted(query.unreadable, 'entity', 'entities')} could not be judged, as a value is unreadable."
    return tag(
        "div.query",
        tag(
            "div",
            tag("div.step", "The query that was run"),
            tag("div.chips", tag("strong", text(wording.label(kind))), (tag("span.pill", term) for term in terms)),
            tag(
                "div",
                tag("strong", f"{query.total:,} in all"),
                (" · sum ", joined(", ", sums)) if sums else None,
                order,
            ),
            tag("div.small.muted", unjudged) if query.unreadable else None,
        ),
        tag("a.button", "Open in Browse", href=target),
    )
