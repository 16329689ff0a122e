"""The sums of an amount, for each currency, and their chart by group."""

from calendar import month_abbr
from collections.abc import Mapping, Sequence
from decimal import Decimal

import altair as alt
import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import counted
from neotoma_core.results import Group
from neotoma_core.ui import address
from neotoma_core.ui.browse import filters, spending
from neotoma_core.ui.cache import cached
from neotoma_core.ui.markup import draw, tag, text
from neotoma_core.ui.refusals import explained
from neotoma_core.ui.widgets import notice
from neotoma_core.ui.widgets.colours import AMBER, GREY, TEAL

_PERIODS, _BARS, _READ, _CURRENCIES = 36, 10, 500, 6
_NO_CURRENCY = "no currency"
_SPENDING = ":spending"
"""A grouping that no field can be called."""


def draw_totals(
    memory: Memory,
    entity_type: str,
    fields: Mapping[str, Field],
    where: list[str],
    linked_to: str | None,
    summed: str,
    not_compared: int,
) -> None:
    """Draw a field's sums over the whole result, beside a chart of one currency.

    `not_compared` counts the entities that the page already reports as left out by the filters.
    """
    whole = cached(
        memory, Memory.totals, entity_type, where, linked_to, sum=summed, limit=None, **filters.times(memory)
    )
    sums = {one.currency or _NO_CURRENCY: one for one in whole.items}
    if unread := whole.unreadable - not_compared:
        words = f"Never summed: {counted(unread, 'value')} of this field that cannot be read as a number."
        draw(notice(words, tone="warning"))
    if whole.counted_twice:
        draw(notice(explained(whole.notices[-1]), tone="warning"))
    if not sums:
        return
    is_spent = spending.applies(memory, entity_type, fields, where, linked_to, summed)
    figures, chart = st.container(border=True).columns([1, 3], gap="medium")
    with figures:
        shown = (
            tag("div.sum", tag("strong", _amount(one)), " ", text(name) if one.currency or len(sums) > 1 else None)
            for name, one in list(sums.items())[:_CURRENCIES]
        )
        more = len(sums) - _CURRENCIES
        draw(
            tag("div.small.muted", "Total ", text(wording.label(summed).lower())),
            shown,
            tag("div.small.muted", "Money in, less money out") if is_spent else None,
            tag("div.small.muted", f"and {more} more, below") if more > 0 else None,
        )
        groupings = ({_SPENDING: "Spending"} if is_spent else {}) | _groupings(fields)
        by = _pick("Group by", "by", groupings) if groupings else None
        labels = {name: f"{name} ({_amount(one)})" if more > 0 else name for name, one in sums.items()}
        # A currency that the filters have since left out gives way to the commonest.
        if address.get("currency") not in (None, *sums):
            address.change(currency=None)
        currency = _pick("Currency", "currency", labels) if len(sums) > 1 else next(iter(sums))
    with chart:
        if by == _SPENDING and is_spent:
            spending.draw_spending(memory, fields, where, linked_to, sums[currency].currency)
        elif by and by != _SPENDING:
            groups = cached(
                memory,
                Memory.totals,
                entity_type,
                where,
                linked_to,
                by=by,
                sum=summed,
                limit=None if ":" in by else _READ,
                **filters.times(memory),
            )
            own = [one for one in groups.items if (one.currency or _NO_CURRENCY) == currency]
            drawn = draw_periods(own) if ":" in by else draw_groups(own)
            if left := sums[currency].count - sum(one.count for one in drawn):
                why = "with an earlier date or none" if ":" in by else "in less common groups"
                draw(tag("p.small.muted", f"Not in the chart: {counted(left, 'entity', 'entities')} {why}."))


def _pick(label: str, name: str, options: Mapping[str, str]) -> str:
    """Draw a select box in which the first option stands for the parameter's absence."""
    first, *rest = options
    if address.get(name) == first:
        return address.choice(label, name, options) or first
    return address.choice(label, name, {"": options[first]} | {one: options[one] for one in rest}) or first


def _groupings(fields: Mapping[str, Field]) -> dict[str, str]:
    # A list would put one amount into several groups.
    single = {name: field.type for name, field in fields.items() if not field.list}
    dated = {
        f"{name}:{period}": f"{wording.label(name)}, by {period}"
        for name, kind in single.items()
        for period in ("month", "year")
        if kind in ("date", "datetime")
    }
    kinds = ("ref", "choice", "text", "boolean")
    return dated | {name: wording.label(name) for name, kind in single.items() if kind in kinds and name != "currency"}


def _amount(group: Group) -> str:
    return f"{Decimal(group.sum or 0):,f}"


def _bars(groups: Sequence[Group], labels: Sequence[str]) -> alt.Chart:
    rows = [
        {
            "group": label,
            "sum": float(one.sum or 0),
            "total": f"{_amount(one)} {one.currency or ''}".strip(),
            "count": one.count,
        }
        for one, label in zip(groups, labels, strict=True)
    ]
    tips = [alt.Tooltip(f"{name}:N", title=name.capitalize()) for name in ("group", "total", "count")]
    shade = alt.when(alt.datum.sum < 0).then(alt.value(AMBER)).otherwise(alt.value(TEAL))
    chart: alt.Chart = (
        alt.Chart(alt.InlineData(values=rows)).mark_bar(cornerRadiusEnd=2).encode(color=shade, tooltip=tips)
    )
    return chart


def draw_periods(groups: Sequence[Group]) -> list[Group]:
    """Draw the latest months or years in a row, empty ones too, and return those that were drawn."""
    dated = {one.label: one for one in groups if one.value}
    if not dated:
        return []
    first, last = min(dated), max(dated)
    years = range(max(int(first[:4]), int(last[:4]) - _PERIODS), int(last[:4]) + 1)
    every = (f"{year:04}-{month:02}"[: len(last)] for year in years for month in range(1, 13))
    periods = [one for one in dict.fromkeys(every) if first <= one <= last][-_PERIODS:]
    names = {one: f"{month_abbr[int(one[5:] or 0)]} {one[:4]}".strip() for one in periods}
    drawn = [dated[one] for one in periods if one in dated]
    axis = alt.Axis(labelAngle=0, labelOverlap="greedy", labelSeparation=12)
    bars = _bars(drawn, [names[one.label] for one in drawn]).encode(
        alt.X("group:O", title=None, axis=axis, scale=alt.Scale(domain=list(names.values()), paddingInner=0.25)),
        alt.Y("sum:Q", title=drawn[0].currency, axis=alt.Axis(tickCount=4)),
    )
    st.altair_chart(bars, width="stretch", height=245)
    return drawn


def draw_groups(groups: Sequence[Group]) -> list[Group]:
    """Draw the commonest groups, the largest sum first, and return them."""
    drawn = sorted(groups[:_BARS], key=lambda one: -abs(Decimal(one.sum or 0)))
    # Two groups may share a name, and each must keep its own bar.
    labels = [one.label for one in drawn]
    labels = [f"{one} ({n + 1})" if labels.count(one) > 1 else one for n, one in enumerate(labels)]
    sums = [0.0, *(float(one.sum or 0) for one in drawn)]
    room = alt.Scale(domain=[min(sums), max(sums) + (max(sums) - min(sums)) * 0.25], nice=False)
    bars = _bars(drawn, labels).encode(
        alt.X("sum:Q", title=None, axis=None, scale=room),
        alt.Y(
            "group:N",
            title=None,
            scale=alt.Scale(domain=labels, paddingInner=0.3),
            axis=alt.Axis(labelLimit=200, labelOverlap=False),
        ),
    )
    numbers = bars.mark_text(align="left", dx=5).transform_calculate(end="max(datum.sum, 0)")
    numbers = numbers.encode(
        alt.X("end:Q", title=None, axis=None, scale=room), alt.Text("total:N"), color=alt.value(GREY)
    )
    if drawn:
        st.altair_chart(bars + numbers, width="stretch", height=len(drawn) * 22 + 30)
    return drawn
