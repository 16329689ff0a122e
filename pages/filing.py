"""Filing rules: which records are given which values, and the owner's changes to that."""

import streamlit as st

from neotoma_core.ui import address, shell
from neotoma_core.ui.display import Display
from neotoma_core.ui.filing import listing
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.widgets import title

with shell.page("filing") as memory:
    display, chosen, is_new = Display(memory), address.get("id"), address.one_of("do", ("", "add"))
    about = (
        "A rule fills in what a record leaves open, on old and new ones. Your edits beat it, and so does a later rule."
    )
    add = tag("a.button", "Add a rule", href=address.here(do="add", id=None))
    with st.container():
        draw(tag("div.entity-head", title("Filing rules", about), add))
        listing.draw_last_change(memory)
    rules, side = st.columns([7, 5], gap="large") if chosen or is_new else (st.container(), st.container())
    with rules:
        listing.draw_list(memory.filing_rules.list().items, display)
    with side:
        if chosen:
            listing.draw_editor(memory, memory.filing_rules.get(chosen), display)
        elif is_new:
            listing.draw_new(memory, display)
