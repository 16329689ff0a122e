"""Home's view of one day, and of the same date in earlier years."""

from datetime import date, timedelta

import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Day, DayItem
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.display import Display, mention, type_badge
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text
from neotoma_core.ui.widgets import empty, heading, pager

_SHOWN, _YEARS, _EACH_YEAR = 12, 3, 4
_PAGE = "day_page"
_PLAIN_DATES = ("date", "start")


def draw_day(memory: Memory, today: date, display: Display) -> None:
    """Draw the day that the address names, or else today."""
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="center", key="day-controls"):
        chosen = address.day("Go to a date", "day", leaving=[_PAGE]) or today
        steps = (("‹ Earlier", chosen - timedelta(days=1)), ("Later ›", chosen + timedelta(days=1)))
        back = _link("a.button", "Today", None) if chosen != today else None
        draw(tag("nav.steps", (_link("a.button", words, day) for words, day in steps), back, aria_label="Days"))
    with top:
        draw(heading("On this day", f"{chosen:%A} {wording.day(chosen)}"))
    own = cached(memory, Memory.day, chosen, limit=_SHOWN, offset=address.offset(_SHOWN, _PAGE))
    earlier = [cached(memory, Memory.day, day, limit=_EACH_YEAR) for day in own.earlier[:_YEARS]]
    others = joined(" · ", (_link("a", str(day.year), day) for day in own.earlier[_YEARS:]))
    if not (own.total or earlier):
        draw(empty("Nothing on this day", "Nor on this date in an earlier year. Choose another."))
        return
    quiet = tag("li", tag("span"), tag("span.muted", "Nothing on this day."))
    draw(
        _section("Today" if chosen == today else str(chosen.year), None, _items(own, display) or quiet),
        pager(own, _SHOWN, _PAGE),
        (_earlier(one, chosen, display) for one in earlier),
        tag("p.small.muted", "Also in ", others) if own.earlier[_YEARS:] else None,
    )


def _link(element: str, words: str, day: date | None) -> Html:
    return tag(element, words, href=address.here(day=str(day) if day else None, **{_PAGE: None}), data_stay="")


def _section(name: Content, remark: str | None, *items: Content) -> Html:
    return tag("section.day", tag("h3", name, tag("span.small.muted", remark)), tag("ul", items))


def _earlier(one: Day, chosen: date, display: Display) -> Html:
    left = one.total - len(one.items)
    more = tag("li", tag("span"), _link("a.small", f"and {left:,} more", one.day)) if left else None
    ago = f"{counted(chosen.year - one.day.year, 'year')} before"
    return _section(_link("a.plain", str(one.day.year), one.day), ago, _items(one, display), more)


def _items(day: Day, display: Display) -> list[Html]:
    return [tag("li", tag("span.small.muted", one.time or "All day"), _item(one, display)) for one in day.items]


def _item(one: DayItem, display: Display) -> Html:
    entity, what = one.entity, None
    if one.messages:
        what = counted(one.messages, "message") if entity.type != "message" else None
    elif one.field not in _PLAIN_DATES:
        what = display.label(entity.type, one.field) if one.field else "Written down"
    until = f"until {wording.day(one.last_day)}" if one.last_day else None
    parts = ("Cancelled" * one.cancelled, what, until, display.look_up_amount(entity.id, entity.type))
    details = joined(" · ", (text(part) for part in parts if part))
    return tag(
        "div",
        mention(entity.id, entity.name),
        " ",
        type_badge(entity.type),
        " ",
        tag("span.small.muted.whole", details),
    )
