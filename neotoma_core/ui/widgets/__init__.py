"""The widgets that pages share. This module has the basic ones: headings, notices, tables and the pager."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

from neotoma_core import wording
from neotoma_core.results import Page, TypeSummary
from neotoma_core.ui import address
from neotoma_core.ui.markup import Content, Html, joined, tag, text


def title(words: Content, subtitle: Content = None) -> Html:
    """Return a page's heading."""
    return tag("header.title", tag("h1", words), tag("p.muted", subtitle) if subtitle else None)


def heading(words: Content, aside: Content = None) -> Html:
    """Return a section's heading, with a remark or a link at its far end."""
    return tag("div.heading", tag("h2", words), tag("span.muted", aside))


def notice(*content: Content, tone: Literal["good", "warning", "refusal"]) -> Html:
    """Return a message in a box."""
    return tag(f"div.notice.{tone}", content, role="alert" if tone == "refusal" else "status")


def empty(headline: str, *advice: Content) -> Html:
    """Return what stands in for a list without items."""
    return tag("div.empty", tag("strong", headline), tag("p.muted", advice))


def table(head: Sequence[Content], rows: Iterable[Sequence[Content]], numeric: Collection[int] = ()) -> Html:
    """Return a table that scrolls sideways if it must. `numeric` holds the columns that align right."""

    def line(kind: str, cells: Sequence[Content]) -> Html:
        return tag("tr", (tag(f"{kind}.number" if n in numeric else kind, cell) for n, cell in enumerate(cells)))

    body = tag("tbody", (line("td", row) for row in rows))
    return tag("div.scroll", tag("table", tag("thead", line("th", head)) if head else None, body))


def lines(items: Iterable[tuple[Content, Content]]) -> Html:
    """Return a list in which each item has a quieter second line."""
    return tag("ul.lines", (tag("li", tag("div", first), tag("div.small.muted", second)) for first, second in items))


def pager(page: Page[Any], size: int, name: str = address.PAGE, leaving: Iterable[str] = ()) -> Html | None:
    """Return which part of a list is shown, with links to its neighbours, unless the list is shown whole."""
    if not page.total or len(page.items) == page.total:
        return None
    number, last = page.offset // size + 1, -(-page.total // size)

    stay = None if name == address.PAGE else ""  # A list that is only a part of its page turns in place.

    def link(words: str, to: int) -> Html:
        return tag("a.button", words, href=address.here(**{**dict.fromkeys(leaving), name: to}), data_stay=stay)

    shown = f"{page.offset + 1:,}–{page.offset + len(page.items):,}" if page.items else "Past the end"
    earlier = link("Previous", min(number - 1, last)) if number > 1 else None
    later = link("Next", number + 1) if number < last else None
    return tag("nav.pager", tag("span.muted", f"{shown} of {page.total:,}"), earlier, later, aria_label="Pages")


def type_links(
    types: Iterable[TypeSummary], style: Literal["tiles", "menu"], current: str | None = None, page: str = "browse"
) -> Html:
    """Return links to types, each with how many entities it has."""
    links = (
        tag(
            "a",
            joined(" ", [text(wording.label(one.name)), tag("span.count", f"{one.count:,}")]),
            href=address.to(page, type=one.name),
            title=one.description or None,
            aria_current="true" if one.name == current else None,
        )
        for one in types
    )
    return tag(f"nav.{style}", links, aria_label="Types")


def view_links(page: str, views: Mapping[str, Content], current: str | None) -> Html:
    """Return a page's heading, with a link to each of its views."""
    links = (
        tag("a", words, href=address.to(page, view=name), aria_current="page" if name == current else None)
        for name, words in views.items()
    )
    return tag("div.views", title(page.capitalize()), tag("nav", links, aria_label=page.capitalize()))


def figure(number: int, one: str, many: str = "", *, is_risk: bool = False) -> Html:
    """Return one count of a preview."""
    count, words = f"{number:,}", one if number == 1 else many or one
    return tag("div.zero" if not number else "div.risk" if is_risk else "div", tag("strong", count), " ", words)
