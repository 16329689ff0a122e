"""Home's chart of how much changed in each week of the past year."""

from collections import Counter
from datetime import date, timedelta

import altair as alt
import streamlit as st

from neotoma_core import Memory, wording
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.markup import draw, tag
from neotoma_core.ui.timeline.bins import start_of
from neotoma_core.ui.widgets import empty, heading
from neotoma_core.ui.widgets.colours import TEAL

_WEEKS = 52


def draw_activity(memory: Memory, today: date) -> None:
    """Draw a bar for each week."""
    weeks = [start_of(today, "week") - timedelta(weeks=n) for n in reversed(range(_WEEKS))]
    counts = Counter[date]()
    for one in cached(memory, Memory.activity, since=weeks[0], period="week", kind="changed").items:
        counts[one.day] += one.count
    whole = tag("a", "Open the timeline", href=address.to("timeline"))
    draw(heading("Activity", ("Changes in each week of the past year · ", whole)))
    if not counts:
        draw(empty("A quiet year", "All that memory holds happened before it."))
        return
    rows = [{"week": wording.day(week), "count": counts[week]} for week in weeks]
    axis = alt.Axis(labelAngle=0, values=[wording.day(week) for week in weeks[3::6]])
    bars = (
        alt.Chart(alt.InlineData(values=rows))
        .mark_bar(color=TEAL, cornerRadiusEnd=2)
        .encode(
            alt.X("week:O", title=None, sort=None, axis=axis),
            alt.Y("count:Q", title=None, axis=alt.Axis(tickCount=3, tickMinStep=1, format=",d")),
            tooltip=[alt.Tooltip("week:N", title="Week of"), alt.Tooltip("count:Q", title="Changes", format=",")],
        )
    )
    st.altair_chart(bars, width="stretch", height=170)
