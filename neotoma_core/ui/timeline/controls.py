"""The timeline's filters, all of which live in the address."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.results import TypeSummary
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.markup import Content, Html, draw, tag, text

_CLOCKS = {None: "When it happened", "recorded": "When memory learnt it"}
_STORIES = 4


def clock_switch() -> Html:
    """Return the links that choose a clock."""
    current = address.get("clock") if address.get("clock") != "observed" else None
    links = (
        tag(
            "a",
            words,
            href=address.here(clock=clock, page=None),
            aria_current="true" if clock == current else None,
        )
        for clock, words in _CLOCKS.items()
    )
    return tag("nav.clocks", links, aria_label="Clock")


def draw_filters(memory: Memory, types: Iterable[TypeSummary]) -> dict[str, Any]:
    """Draw the filters, and return them as arguments for `Memory.timeline`."""
    _rename_range()
    files = cached(memory, Memory.sources, limit=None).items
    names = [one.name for one in files]
    sources = {
        one.id: one.name
        + (f" ({one.recorded_at.astimezone(memory.timezone):%Y-%m-%d %H:%M})" if names.count(one.name) > 1 else "")
        for one in files
        if not one.undone or one.id == address.get("source")
    }
    actors = {one.name: wording.actor(one.name) for one in cached(memory, Memory.actors).items}
    choices = {
        "entity_type": ("Type", "type", {"": "All types"} | {one.name: wording.label(one.name) for one in types}),
        "kind": ("Show", "kind", {"": "Everything", "dated": "Dates", "changed": "Changes"}),
        "source": ("Source", "source", {"": "All sources", **sources}),
        "actor": ("Written by", "actor", {"": "Anyone", **actors}),
    }
    scope: dict[str, Any] = {"clock": address.get("clock") or "observed"}
    row = st.container(key="timeline-filters")
    words, *boxes, since, until = row.columns(len(choices) + 3, gap="xsmall", vertical_alignment="bottom")
    with words:
        scope["text"] = address.words("Search", "q", "Words or a name")
    for box, (name, choice) in zip(boxes, choices.items(), strict=True):
        with box:
            scope[name] = address.choice(*choice)
    with since:
        scope["since"] = address.day("From", "since")
    with until:
        scope["until"] = address.day("Before", "until")
    return scope


def draw_stories(memory: Memory, query: str) -> None:
    """Offer the best matches of a search, each to be read together with what is linked to it."""
    links = [
        tag(
            "a.pill",
            text(one.name),
            " ",
            tag("span.muted", text(wording.label(one.type))),
            href=address.to("timeline", entity=one.id),
        )
        for one in cached(memory, Memory.search, query, _STORIES).items
    ]
    if links:
        draw(tag("div.chips.stories", tag("span.muted", "Read the story of"), links))


def zoomed(since: date | None, until: date | None) -> Content:
    """Return the range in words, with the way back, or else how to choose one."""
    if not (since or until):
        return "Drag across the chart to zoom in"
    first, last = since and wording.day(since), until and wording.day(until - timedelta(days=1))
    words = (
        f"Up to {last}"
        if not first
        else f"From {first}"
        if not last
        else first
        if first == last
        else f"{first} to {last}"
    )
    return words, " · ", tag("a", "Zoom out", href=address.here(since=None, until=None, page=None), data_stay="")


def _rename_range() -> None:
    """Read `from` and `to`, which includes its day, as `since` and `until`."""
    if first := address.get("from"):
        address.change(**{"from": None, "since": first})
    if last := address.get("to"):
        with suppress(ValueError, OverflowError):  # The date box refuses it by name.
            last = str(date.fromisoformat(last) + timedelta(days=1))
        address.change(to=None, until=last)
