"""Timeline: dates and changes, as an overview and day by day."""

from datetime import datetime, timedelta
from typing import Any

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.results import Timeline
from neotoma_core.ui import address, shell
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.timeline import bins, chart, controls
from neotoma_core.ui.widgets import empty, feed, heading, listing, pager, title

ITEMS = 50

with shell.page("timeline") as memory:
    types = listing.types_held(memory)
    if not types:
        home = tag("a", "Import a file", href=address.to(""))
        draw(title("Timeline"), empty("Nothing has happened yet", home, ", and its dates will show here."))
        st.stop()

    subject = memory.get(given) if (given := address.get("entity")) else None
    everything = tag("a", "Show everything", href=address.here(entity=None, page=None))
    story = subject and (mention(subject.id, subject.name), " and what is linked to it · ", everything)
    subtitle = story or f"Dates and changes, in {memory.timezone.key} time"
    draw(tag("div.with-switch", title("Timeline", subtitle), controls.clock_switch()))
    scope = controls.draw_filters(memory, types)
    scope.update(entity=subject.id if subject else None, hops=1)
    with st.container():
        if scope["text"] and not subject:
            controls.draw_stories(memory, scope["text"])

    def listed(from_start: bool, **narrower: Any) -> Timeline:
        """Return a page of the list. A story, and what lies ahead, are read from their start."""
        offset = address.offset(ITEMS)
        return cached(
            memory, Memory.timeline, **scope | narrower, limit=ITEMS, offset=offset, newest_first=not from_start
        )

    tomorrow = datetime.now(memory.timezone).date() + timedelta(days=1)
    from_start = bool(subject or (scope["since"] and scope["since"] >= tomorrow))
    # Left to start at its end, the list would open on a year of some recurring event.
    timeline = None if subject or scope["since"] or scope["until"] else listed(from_start, until=tomorrow)
    timeline = timeline if timeline and timeline.total else listed(from_start)
    if timeline.total:
        overview = cached(memory, bins.overview, **scope)
        total = overview.counts.total()
        ahead = tag("a", f"{total - timeline.total:,} still to come", href=address.here(since=str(tomorrow), page=None))
        order = (
            "Earliest first"
            if from_start
            else ("From today back · ", ahead)
            if total > timeline.total
            else "Latest first"
        )
        draw(
            heading(f"{counted(total, 'item')}, by {overview.period}", controls.zoomed(scope["since"], scope["until"]))
        )
        chart.draw_overview(overview)
        draw(
            heading("Day by day", order),
            feed.by_day(timeline, Display(memory)),
            pager(timeline, ITEMS),
            (tag("p.small.muted", text(caveat)) for caveat in timeline.caveats),
        )
    else:
        whole = tag("a", "Show the whole timeline", href=address.to("timeline"))
        is_zoomed = scope["since"] or scope["until"]
        draw(empty("Nothing fits", controls.zoomed(scope["since"], scope["until"]) if is_zoomed else whole))
