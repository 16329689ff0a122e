"""Home: search, what the store holds and covers, what is coming up, new or waiting for review, and one day."""

from datetime import datetime

import streamlit as st

from neotoma_core import Memory
from neotoma_core.model.values.text import counted
from neotoma_core.ui import address, importing, shell
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display
from neotoma_core.ui.home import activity, coverage, day, upcoming, welcome
from neotoma_core.ui.markup import Content, draw, tag, text
from neotoma_core.ui.review.matters import counting
from neotoma_core.ui.sources import watches
from neotoma_core.ui.widgets import empty, feed, finding, heading, lines, listing, pager, title, type_links

RESULTS, GLANCE = 20, 5


def search(memory: Memory, query: str, display: Display) -> None:
    """List what a search finds."""
    found = cached(memory, Memory.search, query, RESULTS, address.offset(RESULTS))
    if not found.total:
        found = cached(memory, finding.by_part_of_name, query, (), RESULTS, address.offset(RESULTS))
    named = finding.types_named(query, listing.types_held(memory))
    draw(
        type_links(named, "tiles") if named else None,
        heading(counted(found.total, "result"), tag("a", "Clear the search", href=address.to(""))),
        listing.results(finding.called_first(found.items, query), query, display),
        None if found.total else empty("Nothing holds all of these words", "Try fewer words, or a part of a name."),
        pager(found, RESULTS),
    )


def waiting(memory: Memory) -> Content:
    """Return the first matters that wait for review."""
    last, counter = counting.glance(memory)
    poll = tag("span", data_poll=counter.address) if counter else None
    if last is None or (counter and not last.total):
        queue = tag("a", "Open the queue", href=address.to("review"))
        return heading("Waiting for review", queue), empty("Looking…", "In a large store that takes a while."), poll
    if not last.total:
        everything, matters = None, empty("Nothing waits", "New fields and duplicates will show here.")
    else:
        everything = tag("a", f"See all {last.total:,}", href=address.to("review"))
        matters = lines(
            (tag("a", text(name), href=address.to("review", matter=key)), text(why)) for key, name, why in last.first
        )
    return tag("div.waiting", heading("Waiting for review", everything), matters), poll


def glance(memory: Memory, display: Display) -> None:
    """Show what is ahead, what is new and what waits, then a day and the sources, the activity and the importer."""
    today = datetime.now(memory.timezone).date()
    ahead, changes, review = st.columns(3, gap="large")
    placeholder = review.empty()
    with ahead:
        draw(upcoming.coming_up(cached(memory, Memory.agenda, today, limit=upcoming.SHOWN), today))
    with changes:
        latest = cached(memory, Memory.changes, limit=GLANCE)
        everything = tag("a", f"See all {latest.total:,}", href=address.to("sources"))
        draw(heading("Written lately", everything), feed.latest(latest, display))
    days, sources = st.columns([2.13, 1], gap="large")
    with days:
        day.draw_day(memory, today, display)
        activity.draw_activity(memory, today)
        draw(heading("Import a file"))
        importing.draw_importer(memory)
    with sources:
        offset = address.offset(coverage.SHOWN, coverage.PAGE)
        draw(coverage.covered(cached(memory, Memory.coverage, limit=coverage.SHOWN, offset=offset)))
    # Last, since the first look at the queue after a write is the slowest part.
    with placeholder:
        draw(waiting(memory))


with shell.page("") as memory:
    display = Display(memory)
    types = sorted(listing.types_held(memory), key=lambda one: -one.count)
    if not types:
        draw(watches.needing_attention(memory, display))
        welcome.draw_welcome(memory)
    else:
        total = counted(sum(one.count for one in types), "entity", "entities")
        is_anonymous = not memory.settings.get().owner_id and any(one.name == "contact" for one in types)
        hint = (" · ", tag("a", "Say which contact is you", href=address.to("settings"))) if is_anonymous else None
        draw(title("Your memory", (f"{total} of {counted(len(types), 'type')}", hint)))
        if query := address.words("Search", "q", "Search names, notes and every other value"):
            search(memory, query, display)
        else:
            with st.container():
                importing.draw_report(memory)
                draw(watches.needing_attention(memory, display), type_links(types, "tiles"))
            glance(memory, display)
