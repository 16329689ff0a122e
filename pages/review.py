"""Review: the suggestions that wait for the owner's decision."""

import streamlit as st

from neotoma_core import NeotomaError
from neotoma_core.model.values.text import quoted
from neotoma_core.ui import address, jobs, shell
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.review import adviser, chat, history, queue, rule
from neotoma_core.ui.review.matters import counting, in_sight
from neotoma_core.ui.widgets import title

VIEWS = {"": "Queue", "history": "History", "chat": "Ask a chat", "adviser": "Ask a model", "rule": "Promotion rule"}
FORMS = {"chat": chat.draw_chat, "adviser": adviser.draw_adviser, "rule": rule.draw_rule}

with shell.page("review") as memory:
    display, view = Display(memory), address.get("view") or ""
    if view not in VIEWS:
        raise NeotomaError(f"{quoted(view)} is not one of: {', '.join(filter(None, VIEWS))}.")
    with st.empty():
        queue.carry_out_press(memory)
    # After a write to a large store this takes seconds, which should not hold up a click. The page then finds it kept.
    jobs.run(memory, jobs.Task("Looking for suggestions", counting.matters_of, lambda *_: None, "preview", "matters"))
    head, last = st.columns([4, 3], vertical_alignment="center")
    body = st.container(key=f"view-{view or 'queue'}")

    def draw_head() -> None:
        """Draw the views, and how many matters wait."""
        waiting = tag("span.count", f" {len(in_sight(counting.matters_of(memory))):,}")
        links = (
            tag(
                "a",
                words,
                None if name else waiting,
                href=address.to("review", view=name),
                aria_current="page" if name == view else None,
            )
            for name, words in VIEWS.items()
        )
        with head:
            draw(tag("div.views", title("Review"), tag("nav", links, aria_label="Review")))
        with last:
            history.draw_last_decision(memory)

    # These write without a rerun, and the head must show the store as they leave it.
    if view in FORMS:
        with body, st.container(width=820):
            FORMS[view](memory)
        draw_head()
    else:
        draw_head()
        with body:
            (history.draw_history if view else queue.draw_queue)(memory, display)
