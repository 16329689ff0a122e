"""The Altair charts."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import altair as alt
import streamlit as st

from neotoma_core.model.values.text import clip
from neotoma_core.model.values.types import elements
from neotoma_core.results import History, Step
from neotoma_core.ui import address
from neotoma_core.ui.actions import stamp
from neotoma_core.ui.display import BRIEF, Display
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.widgets.colours import GREY, TEAL, ink

# Each carries white text, and stands out from both themes' backgrounds.
_SHADES = {"current": "#17756b", "earlier": "#6b777b", "preserved": "#96680f"}
_LANE = 28
_BARS = 7
_STEPS = 60


def draw_history(
    history: History,
    entity_type: str,
    display: Display,
    folded: Collection[str],
    chosen: tuple[str | None, str | None],
    moment: datetime | None,
) -> None:
    """Draw a lane for each field, and in it a bar for each value, which a click puts into the address."""
    lanes: dict[tuple[str, bool], list[Step]] = {}
    for step in history.items:
        if step.value is not None and not (step.preserved and step.field in folded):
            lanes.setdefault((step.field, step.preserved), []).append(step)
    steps = [step for lane in lanes.values() for step in lane[-_STEPS:]]
    if not steps:
        return
    first, last = min(step.since for step in steps), max(step.until or step.since for step in steps)
    # The axis ends soon after the last change, since the quiet months that follow would squeeze the changes.
    end = last + max((last - first) / 3 or datetime.now(UTC) - last, timedelta(minutes=5))
    fields = display.fields(entity_type)
    # Where a lane is cut short, the axis starts with what is left of it.
    cut = [lane[-_STEPS].since for lane in lanes.values() if len(lane) > _STEPS]
    if cut:
        first = max(cut)
        end = last + max((last - first) / 3, timedelta(minutes=5))
        steps = [step for step in steps if not step.until or step.until >= first]

    def position(when: datetime) -> float:
        # The owner's wall clock on a UTC scale, since the browser may be in another zone.
        return when.astimezone(display.zone).replace(tzinfo=UTC).timestamp() * 1000

    def words(step: Step) -> str:
        field = None if step.preserved else fields.get(step.field)
        values = elements(step.value) if step.preserved else [step.value]
        return ", ".join(display.words(value, field, history.names) for value in values)

    order = {name: place for place, name in enumerate(fields)}
    rows = [
        {
            "lane": display.label(entity_type, step.field)
            + (" (preserved)" * (step.preserved and step.field in fields)),
            "value": clip(words(step), BRIEF),
            "state": "earlier" if step.until else "preserved" if step.preserved else "current",
            "start": position(max(step.since, first)),
            "end": position(step.until or end),
            "held": f"{display.moment(step.since)} to {display.moment(step.until) if step.until else 'now'}",
            "source": str(step.observation.source),
            "field": step.field,
            "observation": step.observation.id,
            "chosen": step.field == chosen[0] and (step.observation.id == chosen[1] if chosen[1] else not step.until),
        }
        for step in sorted(steps, key=lambda step: order.get(step.field, len(order)))
    ]
    ticks = "%H:%M" if end - first < timedelta(days=1) else "%-d %b %H:%M" if (end - first).days < 7 else "%-d %b %Y"
    # The current values need room past today, but the days to come are no part of a history.
    until_now = f"datum.value > {position(max(last, datetime.now(UTC)))} ? '' : datum.label"
    axis = alt.Axis(format=ticks, tickCount=5, grid=True, labelOverlap=True, labelExpr=until_now)
    base = alt.Chart(_data(rows)).encode(
        alt.X("start:T", title=None, axis=axis, scale=alt.Scale(type="utc", domain=[position(first), position(end)])),
        alt.Y("lane:N", title=None, sort=None, axis=alt.Axis(labelLimit=130)),
        tooltip=[alt.Tooltip(f"{name}:N", title=name.capitalize()) for name in ("value", "held", "source")],
    )
    states = [state for state in _SHADES if any(row["state"] == state for row in rows)]
    shades = alt.Scale(domain=states, range=[_SHADES[state] for state in states])
    bars = base.mark_bar(cornerRadius=4, height=_LANE - 6, x2Offset=-2, cursor="pointer", stroke=ink()).encode(
        alt.StrokeWidth("chosen:N", scale=alt.Scale(domain=[False, True], range=[0, 2]), legend=None),
        alt.X2("end:T"),
        alt.Color("state:N", title=None, scale=shades, legend=alt.Legend(orient="bottom", symbolStrokeWidth=0)),
    )
    width = "(scale('x', datum.end) - scale('x', datum.start))"
    room, fits = alt.ExprRef(f"max(1, {width} - 10)"), alt.ExprRef(f"{width} > 28 ? 1 : 0")
    labels = base.mark_text(align="left", dx=6, color="white", limit=room, opacity=fits, cursor="pointer").encode(
        alt.Text("value:N")
    )
    layers = [bars.add_params(alt.selection_point("bar", fields=["field", "observation"], toggle=False)), labels]
    if moment and first <= moment <= end:
        rule = alt.Chart(_data([{"start": position(moment)}])).mark_rule(color=ink(), strokeDash=[4, 3], size=2)
        layers.append(rule.encode(alt.X("start:T")))
    # A new key forgets the last click, so that the same bar answers again after a link has led elsewhere.
    key = f"history-{stamp(address.get('id'), chosen, address.get('do'))}"

    def follow() -> None:
        for bar in st.session_state[key]["selection"]["bar"]:
            address.change(field=bar["field"], observation=bar["observation"], said=None, do=None)

    height = len({row["lane"] for row in rows}) * _LANE + 95
    st.altair_chart(alt.layer(*layers), width="stretch", height=height, key=key, on_select=follow)
    if cut:
        draw(tag("p.small.muted", f"From {display.moment(first)} on. The timeline has the earlier values."))


def draw_counts(counts: Sequence[tuple[str, int]], caption: str) -> None:
    """Draw a bar for each of the commonest values."""
    bars = Counter[str]()
    for words, count in counts:
        bars[clip(words, BRIEF)] += count
    rows = [{"value": words, "count": count} for words, count in bars.most_common(_BARS)]
    room = alt.Scale(domain=[0, max(bars.values()) * 1.2], nice=False)
    base = alt.Chart(_data(rows)).encode(
        alt.X(
            "count:Q", title=caption, scale=room, axis=alt.Axis(orient="top", labels=False, grid=False, titlePadding=2)
        ),
        alt.Y(
            "value:N",
            title=None,
            sort=None,
            axis=alt.Axis(labelLimit=120, labelOverlap=False, labelFlush=False, labelBaseline="middle"),
        ),
        tooltip=[alt.Tooltip("value:N", title="Value"), alt.Tooltip("count:Q", title="Count", format=",")],
    )
    numbers = base.mark_text(align="left", dx=4, color=GREY).encode(alt.Text("count:Q", format=","))
    _draw(base.mark_bar(color=TEAL, cornerRadiusEnd=3, height=12) + numbers, len(rows) * 19 + 40)


def _data(rows: Sequence[dict[str, Any]]) -> alt.InlineData:
    return alt.InlineData(values=rows)


def _draw(chart: alt.LayerChart | alt.FacetChart, height: int) -> None:
    st.altair_chart(chart, width="stretch", height=height)
