"""The timeline's overview: a lane for each type, which a drag zooms into."""

import altair as alt
import streamlit as st

from neotoma_core import wording
from neotoma_core.ui import address
from neotoma_core.ui.actions import stamp
from neotoma_core.ui.timeline.bins import Overview
from neotoma_core.ui.widgets.colours import TEAL, ink

_LANE = 24


def draw_overview(overview: Overview) -> None:
    """Draw the counts, and put the stretch that is dragged over into the address."""
    rows = [
        {"type": wording.label(lane), "when": column, "count": count, "short": _short(count)}
        for (lane, column), count in overview.counts.items()
    ]
    labels = [column.label for column in overview.columns]
    axis = alt.Axis(labelAngle=0, labelOverlap="greedy", labelSeparation=14, orient="top")
    base = alt.Chart().encode(
        alt.X("when:O", title=None, axis=axis, scale=alt.Scale(domain=labels, paddingInner=0.06)),
        alt.Y(
            "type:N", title=None, axis=alt.Axis(labelLimit=160, labelOverlap=False), scale=alt.Scale(paddingInner=0.12)
        ),
        tooltip=[
            alt.Tooltip("type:N", title="Type"),
            alt.Tooltip("when:N", title="Week of" if overview.period == "week" else "When"),
            alt.Tooltip("count:Q", title="Items", format=","),
        ],
    )
    # A brush reports as it moves, which would zoom at any pause. So one is seen, and another reports on release.
    seen = alt.selection_interval(
        "seen", encodings=["x"], zoom=False, mark=alt.BrushConfig(fill=TEAL, fillOpacity=0.2, stroke=TEAL)
    )
    released = alt.selection_interval(
        "released",
        encodings=["x"],
        on="[pointerdown, window:click] > window:pointerup",
        translate=False,
        zoom=False,
        mark=alt.BrushConfig(fillOpacity=0, strokeOpacity=0),
    )
    depth = alt.Opacity("count:Q", scale=alt.Scale(type="sqrt", domainMin=0, range=[0.08, 0.6]), legend=None)
    blocks = base.mark_rect(color=TEAL, cornerRadius=3).encode(depth).add_params(seen, released)
    fits = alt.ExprRef("bandwidth('x') >= 5.5 * length(datum.short) ? 1 : 0")
    numbers = base.mark_text(color=ink(), fontSize=11, opacity=fits).encode(alt.Text("short:N"))
    key = f"overview-{stamp(address.here(), labels)}"

    def zoom() -> None:
        brushed = st.session_state[key]["selection"]["released"].get("when", ())
        if chosen := [column for column in overview.columns if column.label in brushed]:
            address.change(since=str(chosen[0].since or ""), until=str(chosen[-1].until or ""))

    st.altair_chart(
        alt.layer(blocks, numbers, data=alt.InlineData(values=rows)),
        width="stretch",
        height=len({lane for lane, _ in overview.counts}) * _LANE + 44,
        key=key,
        on_select=zoom,
        selection_mode="released",
    )


def _short(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.1f}k" if count < 9950 else f"{count / 1000:.0f}k"
