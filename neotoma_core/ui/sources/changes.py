"""The list of changes, by who made them and when."""

from datetime import date, timedelta

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.history import OWNER
from neotoma_core.model.values.text import counted
from neotoma_core.results import Change
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, actor, change_link, mention
from neotoma_core.ui.markup import Content, draw, joined, tag, text
from neotoma_core.ui.sources.undoing import draw_undo
from neotoma_core.ui.widgets import empty, pager, table

SIZE = 25

_KINDS = {
    "": "Anything",
    "import": "Imports",
    "store": "Records written",
    "correct": "Corrections",
    "merge": "Merges",
    "delete": "Deletions",
    "approve": "Promotions",
    "schema": "Schema changes",
    "undo": "Undos",
}


def draw_changes(memory: Memory, display: Display) -> None:
    """Draw the filters, the changes that fit them, and the undo of all that one agent wrote."""
    actors = {one.name: "You" if one.name == OWNER else one.name for one in memory.actors().items}
    if not actors:
        start = tag("a", "Import a file", href=address.to("sources", view="import"))
        draw(empty("Nothing has been written yet", start, ", and each change will show here with a way to undo it."))
        return
    columns = st.columns([3, 3, 2, 2])
    with columns[0]:
        who = address.choice("Who", "actor", {"": "Anyone", **actors})
    with columns[1]:
        kind = address.choice("What", "kind", _KINDS)
    with columns[2]:
        since: date | None = address.day("From", "from")
    with columns[3]:
        last = address.day("To", "to")
    until = last and last + timedelta(days=1)
    if start_id := address.get("start"):
        moment = memory.change(start_id).recorded_at
        if not since or since <= moment.astimezone(display.zone).date():
            since = moment
        drop = tag("a", "×", href=address.here(start=None, page=None), aria_label="Remove this filter")
        draw(tag("div.chips", tag("span.pill", f"From the change of {display.moment(moment)} on", drop)))
    part = memory.changes(actor=who, kind=kind, since=since, until=until, limit=SIZE, offset=address.offset(SIZE))
    if not part.total:
        draw(empty("No change fits", tag("a", "Show them all", href=address.to("sources"))))
        return
    with st.container():
        if who and who != OWNER and not kind:
            period = " in this period" if since or until else ""
            offer = ("Take back all that ", text(who), f" wrote{period}.")
            draw_undo(memory, display, (who, since, until), offer, lambda: memory.written_by(who, since, until))
    rows = ((display.moment(one.recorded_at), actor(one.actor), _summary(one), entities(one)) for one in part.items)
    listed = tag("div.changes", table(["When", "Who", "What it did", "Entities"], rows))
    draw(listed, pager(part, SIZE) or tag("p.muted", counted(part.total, "change")))


def entities(change: Change) -> Content:
    """Return links to the first entities that a change wrote to, and how many others there are."""
    links = joined(tag("span.muted", " · "), (mention(one.id, one.name) for one in change.entities))
    more = change.touched - len(change.entities)
    return links, tag("span.muted", f" and {more:,} more") if change.entities and more > 0 else None


def _summary(change: Change) -> Content:
    link = change_link(change.id, text(change.summary))
    return (tag("del", link), " ", tag("span.mark", "undone")) if change.undone else link
