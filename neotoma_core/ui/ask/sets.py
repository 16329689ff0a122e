"""A set as its figure, the query that gave it, a chart and a table."""

from collections.abc import Sequence
from decimal import Decimal

from neotoma_core import Memory, wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import counted
from neotoma_core.results import Piece, Query
from neotoma_core.ui import address
from neotoma_core.ui.browse.totals import draw_groups, draw_periods
from neotoma_core.ui.display import Display, mention
from neotoma_core.ui.markup import Content, Html, draw, joined, tag, text

_SIGNS = {"=": "is", "!=": "is not", "~": "contains", ":": "has", "!:": "lacks", "<=": "≤", ">=": "≥"}
_COLUMNS = 6
_DATE = Field(type="date")


def figure(memory: Memory, query: Query, display: Display) -> Html:
    """Return the figure asked for, over its conditions, with a link to them in Browse."""
    kind, fields = query.entity_type, display.fields(query.entity_type)
    terms: list[Content] = [
        (
            text(display.label(kind, name)),
            f" {_SIGNS.get(sign, sign)} ",
            tag("strong", text(display.words(value, fields.get(name), display.names([value]))) if value else "empty"),
        )
        for name, sign, value in ((one.field, one.operator, one.value) for one in query.conditions)
    ]
    if query.linked_to:
        linked = memory.get(query.linked_to)
        terms.append(("Linked to ", mention(linked.id, linked.name)))
    terms += [("For ", tag("strong", text(name))) for name in query.matching]
    terms += [("As of ", tag("strong", wording.day(query.at)))] if query.at else []
    order = query.sort and (" · by ", text(display.label(kind, query.sort.lstrip("-")).lower()))
    at = str(query.at) if query.at else None
    target = address.to("browse", type=kind, where=query.where, sort=query.sort, linked_to=query.linked_to, at=at)
    sums = [text(f"{Decimal(one.sum):,f} {one.currency or ''}".strip()) for one in query.sums if one.sum]
    unjudged = f"{counted(query.unreadable, 'entity', 'entities')} could not be judged, as a value is unreadable."
    return tag(
        "div.query",
        tag(
            "div",
            tag("div.sum", tag("strong", text(query.answer))),
            tag("div.chips", tag("strong", text(wording.label(kind))), (tag("span.pill", term) for term in terms)),
            tag("div.muted", f"{query.total:,} in all", (" · sum ", joined(", ", sums)) if sums else None, order),
            tag("div.small.muted", unjudged) if query.unreadable else None,
        ),
        # Browse has no condition for a mention, so it may show more.
        tag("a.button", "Open a wider list in Browse" if query.matching else "Open in Browse", href=target),
    )


def draw_chart(query: Query) -> None:
    """Draw a set's groups: their sums in its commonest currency, or else their sizes."""
    currency = query.sums[0].currency if query.sums else None
    groups = [one for one in query.groups if one.currency == currency]
    if not query.summed or query.operation == "count":
        groups = [one.model_copy(update={"sum": str(one.count), "currency": None}) for one in groups]
    if len(groups) < 2 or not query.by:
        return
    if query.by.endswith((":month", ":year")):
        drawn = draw_periods(groups)
    else:
        drawn = draw_groups(sorted(groups, key=lambda one: -abs(Decimal(one.sum or 0))))
    if left := query.total - sum(one.count for one in drawn):
        draw(tag("p.small.muted", f"Not in the chart: {counted(left, 'entity', 'entities')}."))


def table(query: Query, members: Sequence[Piece], display: Display) -> Html:
    """Return members as rows, with a column for each of their first values."""
    names = list(dict.fromkeys(one.name for piece in members for one in piece.details))[:_COLUMNS]
    labels = ("Date", "Name", *(display.label(query.entity_type, name) for name in names))

    def row(piece: Piece) -> Html:
        values = {one.name: one.text for one in piece.details}
        cells = (
            text(display.words(piece.at, _DATE, {}) if piece.at else ""),
            mention(piece.entity_id, piece.name),
            *(text(values.get(n, "")) for n in names),
        )
        return tag("tr", (tag("td", cell) for cell in cells))

    head = tag("thead", tag("tr", (tag("th", text(label)) for label in labels)))
    return tag("div.scroll", tag("table", head, tag("tbody", map(row, members))))
