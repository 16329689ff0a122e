"""A question, the query that it became, and its evidence."""

from typing import get_args

import streamlit as st

from neotoma_core import Memory, demo
from neotoma_core.mcp.recalling import as_told
from neotoma_core.results import Page, Piece, Recollection, Strategy
from neotoma_core.ui import address
from neotoma_core.ui.ask import controls, sets
from neotoma_core.ui.ask.evidence import Evidence
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Html, draw, tag, text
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
    query, items = found.query, page.items
    members = [one for one in items if query and one.kind == "entity" and one.section == query.answer]
    draw(
        tag("div.query", tag("div.sum", tag("strong", text(found.together)))) if found.together else None,
        (sets.figure(memory, one, display) for one in found.queries),
        notice((tag("p", explained(note)) for note in found.notices), tone="warning") if found.notes else None,
    )
    if query:
        sets.draw_chart(query)
    draw(
        sets.table(query, members, display) if query and members else None,
        Evidence(memory, display).grouped(one for one in items if one not in members),
        None if found.pieces or found.queries else nothing,
        pager(page, _PIECES),
    )
    if found.text:
        with st.expander(f"What an assistant gets: {len(found.text):,} of {budget:,} characters"):
            draw(tag("div.exact", text(as_told(found))))
