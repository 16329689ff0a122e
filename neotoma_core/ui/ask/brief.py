"""The brief, to read and to download."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.results import BriefItem, Tier
from neotoma_core.ui import address
from neotoma_core.ui.ask import controls
from neotoma_core.ui.display import type_badge
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, lines

_ABOUT = "A MEMORY.md that an assistant can read before a conversation: what is recent, what is active and what lasts."


def draw_brief(memory: Memory) -> None:
    """Draw the brief's tiers side by side, and a button that downloads it."""
    if not any(one.count for one in memory.schemas.list().items):
        draw(empty("Nothing to brief on yet", _ABOUT, " ", tag("a", "Import a file", href=address.to("")), " first."))
        return
    words, size, button = st.columns([6, 2, 2], vertical_alignment="bottom")
    with words:
        draw(tag("p.muted", _ABOUT))
    with size:
        controls.draw_budget()
    written = memory.brief(controls.budget(), now=address.get("now"))
    button.download_button(
        "Download MEMORY.md", written.text, "MEMORY.md", "text/markdown", on_click="ignore", width="stretch"
    )
    columns = tag("div.tiers", map(_tier, written.tiers))
    draw(columns if written.tiers else empty("Nothing fits", "Choose a larger budget."))


def _tier(tier: Tier) -> Html:
    ending: Content = "Nothing left out." if tier.total else "Nothing."
    if left := tier.total - len(tier.items):
        page = "timeline" if tier.name == "Recent" else "browse"
        ending = f"{left:,} more left out. See ", tag("a", page.capitalize(), href=address.to(page)), "."
    return tag("section", heading(tier.name), lines(map(_row, tier.items)), tag("p.small.muted", ending))


def _row(item: BriefItem) -> tuple[Content, Content]:
    """Return an item's subject, and its date and details, which are quieter."""
    if item.kind == "message":
        return text(item.text), item.at
    details = ", ".join(filter(None, [item.body, item.remark]))
    return (text(item.name), " ", type_badge(item.entity_type)), joined(" · ", [item.at, details and text(details)])
