"""Timeline: dates and changes, as an overview and day by day."""

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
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

    # A story is read from its start.
    timeline = cached(
        memory, Memory.timeline, **scope, limit=ITEMS, offset=address.offset(ITEMS), newest_first=not subject
    )
    if timeline.total:
        overview = cached(memory, bins.overview, **scope)
        draw(
            heading(
                f"{counted(timeline.total, 'item')}, by {overview.period}",
                controls.zoomed(scope["since"], scope["until"]),
            )
        )
        chart.draw_overview(overview)
        draw(
            heading("Day by day", "Earliest first" if subject else "Latest first"),
            feed.by_day(timeline, Display(memory)),
            pager(timeline, ITEMS),
            (tag("p.small.muted", text(caveat)) for caveat in timeline.caveats),
        )
    else:
        whole = tag("a", "Show the whole timeline", href=address.to("timeline"))
        is_zoomed = scope["since"] or scope["until"]
        draw(empty("Nothing fits", controls.zoomed(scope["since"], scope["until"]) if is_zoomed else whole))
