"""A story's money over time: what came in above the line, and what went out below it."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

import altair as alt
import streamlit as st

from neotoma_core.model.values.text import counted
from neotoma_core.results import MoneyFlow, Story
from neotoma_core.ui import address
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.widgets import heading
from neotoma_core.ui.widgets.colours import AMBER, TEAL

_SHADES = {"In": TEAL, "Out": AMBER}
_MOST_MONTHS, _FEWEST_MONTHS, _CURRENCIES = 36, 6, 3


def draw_money(story: Story) -> None:
    """Draw a chart for each of the main currencies, unless one payment is all that it would show."""
    for whole in story.money[:_CURRENCIES]:
        months = [one for one in story.money_by_month if one.currency == whole.currency]
        if months and whole.count > 1:
            href = address.here(kind="transaction", mentions=None, story=None)
            ways = [way for way, amount in (("in", whole.received), ("out", whole.paid)) if Decimal(amount)]
            currency = (" ", tag("span.small.muted", text(whole.currency))) if whole.currency else None
            name = ("Money ", " and ".join(ways), currency)
            draw(heading(name, tag("a", counted(whole.count, "transaction"), href=href, data_stay="")))
            st.altair_chart(_chart(months), width="stretch", height=190)


def _chart(months: list[MoneyFlow]) -> alt.Chart:
    numbers = [int(month[:4]) * 12 + int(month[5:]) - 1 for one in months if (month := one.month)]
    span = range(max(12, min(numbers[0], numbers[-1] + 1 - _FEWEST_MONTHS)), numbers[-1] + 1)

    def period(number: int) -> str:
        year, month = divmod(number, 12)
        return str(year) if len(span) > _MOST_MONTHS else f"{date(year, month + 1, 1):%b %Y}"

    sums = defaultdict[tuple[str, str], float](float)
    for number, one in zip(numbers, months, strict=True):
        sums[period(number), "In"] += float(one.received)
        sums[period(number), "Out"] -= float(one.paid)
    rows = [{"period": name, "way": way, "amount": n, "size": abs(n)} for (name, way), n in sums.items() if n]
    ways = [way for way in _SHADES if any(row["way"] == way for row in rows)]
    periods = alt.Scale(domain=list(dict.fromkeys(map(period, span))), paddingInner=0.35)
    legend = alt.Legend(orient="bottom", symbolType="square", offset=4) if len(ways) > 1 else None
    chart: alt.Chart = (
        alt.Chart(alt.InlineData(values=rows))
        .mark_bar(cornerRadiusEnd=3)
        .encode(
            alt.X("period:O", title=None, scale=periods, axis=alt.Axis(labelAngle=0, labelOverlap=True)),
            # Money that only goes out is drawn upwards too.
            alt.Y("amount:Q" if len(ways) > 1 else "size:Q", title=None, axis=alt.Axis(tickCount=4, format=",~r")),
            alt.Color(
                "way:N", title=None, legend=legend, scale=alt.Scale(domain=ways, range=[_SHADES[way] for way in ways])
            ),
            tooltip=[alt.Tooltip("period:O", title="When"), alt.Tooltip("amount:Q", title="Amount", format="+,.2f")],
        )
    )
    return chart
