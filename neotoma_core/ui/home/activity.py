"""Home's chart of how much changed in each week of the past year."""

from collections import Counter
from datetime import date, timedelta

from neotoma_core import Memory, wording
from neotoma_core.model.values.text import counted
from neotoma_core.ui import address
from neotoma_core.ui.cache import cached
from neotoma_core.ui.markup import Html, draw, tag
from neotoma_core.ui.timeline.bins import start_of
from neotoma_core.ui.widgets import empty, heading

_WEEKS = 52


def draw_activity(memory: Memory, today: date) -> None:
    """Draw a bar for each week. They are plain HTML, since loading a chart library would hold up the first page."""
    weeks = [start_of(today, "week") - timedelta(weeks=n) for n in reversed(range(_WEEKS))]
    counts = Counter[date]()
    for one in cached(memory, Memory.activity, since=weeks[0], period="week", kind="changed").items:
        counts[one.day] += one.count
    whole = tag("a", "Open the timeline", href=address.to("timeline"))
    draw(heading("Activity", ("Changes in each week of the past year · ", whole)))
    if not counts:
        draw(empty("A quiet year", "All that memory holds happened before it."))
        return
    most = max(counts.values())
    # A month is named under its first week. The last one's name would not fit.
    bars = (_bar(week, counts[week], most, is_named=week.day <= 7 and week < weeks[-2]) for week in weeks)
    draw(tag("div.weeks", tag("span.most", counted(most, "change")), bars))


def _bar(week: date, count: int, most: int, *, is_named: bool) -> Html:
    words = f"Week of {wording.day(week)}: {counted(count, 'change')}"
    bar = tag("span", style=f"height: max(2px, {count / most:.1%})") if count else None
    name = tag("small", f"{week:%b}") if is_named else None
    return tag("div", bar, name, title=words, role="img", aria_label=words)
