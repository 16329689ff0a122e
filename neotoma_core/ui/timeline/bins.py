"""Cuts a timeline into the columns of its overview."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate
from typing import Any, NamedTuple

from neotoma_core import Memory, wording
from neotoma_core.results import Activity

_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_COLUMNS = 42
# The address takes no date outside these, so what lies beyond counts as earlier or later.
_FIRST, _LAST = date(1001, 1, 1), date(8990, 1, 1)


class Column(NamedTuple):
    """A stretch of time that includes `since` and excludes `until`."""

    label: str
    since: date | None
    until: date | None


class Overview(NamedTuple):
    """How many items each type has in each column, by the column's label."""

    period: str
    columns: list[Column]
    counts: Counter[tuple[str, str]]


def overview(memory: Memory, /, since: date | None, until: date | None, **scope: Any) -> Overview:
    """Count a timeline that has items, in the finest period that suits where most of them lie."""
    counted = memory.activity(since=since, until=until, period="month", **scope).items
    start, end = since or _FIRST, until or _LAST
    first, last = (start, end - timedelta(days=1)) if since and until else _bulk(counted)
    if _period(first, last) in ("day", "week"):
        # Days are counted only near the bulk, and the months around it stand as they are.
        start = max(start, start_of(first - timedelta(days=31), "month"))
        end = min(end, following(last + timedelta(days=31), "month"))
        days = memory.activity(since=start, until=end, period="day", **scope).items
        before = [one for one in counted if one.day < start_of(start, "month")]
        counted = [*before, *days, *(one for one in counted if one.day >= end)]
        first, last = (first, last) if since and until else _bulk(counted)
    period = _period(first, last)
    if not (since and until):
        margin = timedelta(days=max(0, _DAYS[period] * _COLUMNS - (last - first).days) // 2)
        near = [
            one.day
            for one in counted
            if max(first - margin, start) <= one.day <= min(last + margin, end - timedelta(days=1))
        ]
        first, last = min([first, *near]), max([last, *near])
    edges = [max(start_of(first, period), start)]
    while len(edges) < 2 or edges[-1] <= last:
        edges.append(following(edges[-1], period))
    edges = [*edges[-2 * _COLUMNS : -1], min(edges[-1], end)]
    columns = [
        Column("Earlier", since, edges[0]),
        *(Column(_label(day, period), day, edges[n + 1]) for n, day in enumerate(edges[:-1])),
        Column("Later", edges[-1], until),
    ]
    counts = Counter[tuple[str, str]]()
    for one in counted:
        counts[one.type, columns[bisect_right(edges, max(one.day, since or one.day))].label] += one.count
    unused = {"Earlier", "Later"} - {label for _, label in counts}
    return Overview(period, [column for column in columns if column.label not in unused], counts)


def start_of(day: date, period: str) -> date:
    """Return the first day of a day's period."""
    if period in ("day", "week"):
        return day - timedelta(days=day.weekday() if period == "week" else 0)
    return day.replace(day=1, month=1 if period == "year" else day.month)


def following(day: date, period: str) -> date:
    """Return the first day of the period after a day's."""
    return start_of(start_of(day, period) + timedelta(days=_DAYS[period]), period)


def _period(first: date, last: date) -> str:
    return next((name for name, size in _DAYS.items() if (last - first).days < size * _COLUMNS), "year")


def _label(day: date, period: str) -> str:
    return {"year": str(day.year), "month": f"{day:%b} {day.year}"}.get(period) or wording.day(day)


def _bulk(counted: Sequence[Activity]) -> tuple[date, date]:
    """Return the days that hold all but the outer tenths of the items, so that a birthday does not flatten the rest."""
    totals = list(accumulate(one.count for one in counted))
    outer = max(1, totals[-1] // 10)
    low = min(outer, totals[-1] - 1)
    first, last = (
        min(max(counted[bisect_right(totals, rank)].day, _FIRST), _LAST - timedelta(days=1))
        for rank in (low, max(low, totals[-1] - 1 - outer))
    )
    return first, last
