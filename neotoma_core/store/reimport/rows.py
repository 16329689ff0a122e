"""The rows that earlier exports gave for one entity, and how a new row compares with them."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, tzinfo
from itertools import accumulate
from typing import NamedTuple

from neotoma_core.model.history import Entry
from neotoma_core.model.records import Draft
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import DAY

FOREVER = 2**62
GONE = ""
"""Logged for a cell that has become empty. Blank text sets no value, and shows that the cell is news if it returns."""

_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\dT[\d:.]+)[+-]\d\d:\d\d")


class SaidRow(NamedTuple):
    """A whole row of an export. `until` is when a newer export gave other cells in its place."""

    entry: Entry
    cells: Mapping[str, Json]
    typed: Mapping[str, str]
    until: int = FOREVER


def said_rows(entries: Iterable[Entry], repeated_by: Callable[[int], int]) -> list[SaidRow]:
    """Put together the rows that some observations of one entity stand for."""
    rows: dict[int, SaidRow] = {}
    for entry in sorted(entries, key=lambda one: one.seq):
        cells, typed = entry.fields, entry.payload.get("typed", {})
        if earlier := rows.get(entry.payload.get("revises", 0)):
            typed = {key: text for key, text in earlier.typed.items() if key not in cells} | typed
            cells = {key: value for key, value in {**earlier.cells, **cells}.items() if value != GONE}
        rows[entry.seq] = SaidRow(entry, cells, typed)
    if len(rows) < 2:
        return list(rows.values())
    by_id: dict[str, list[SaidRow]] = {}
    for row in rows.values():
        by_id.setdefault(str(row.cells.get("external_id")), []).append(row)
    return [row for group in by_id.values() for row in _with_ends(group, repeated_by)]


def _with_ends(rows: list[SaidRow], repeated_by: Callable[[int], int]) -> Iterable[SaidRow]:
    """End each row at the next one that came with an export that no longer had it."""
    rows.sort(key=lambda row: (row.entry.at, row.entry.seq))
    newest_ahead = [*accumulate((row.entry.payload["source"] for row in reversed(rows)), max)][::-1]
    for at, row in enumerate(rows):
        last = max(row.entry.payload["source"], repeated_by(row.entry.seq))
        ahead = (rows[later].entry for later in range(at + 1, len(rows)) if rows[later].entry.payload["source"] > last)
        yield row._replace(until=next(ahead).at) if newest_ahead[at] > last else row


def wall_clock(at: int, zone: tzinfo) -> datetime:
    """Return what a zone's clocks showed at an instant."""
    return datetime.fromtimestamp(at // 1_000_000, zone).replace(tzinfo=None)


def holds_at(row: SaidRow, at: int | None, zone: tzinfo) -> bool:
    """Tell whether a row is what the exports said for a time, or say now."""
    if at is None:
        return row.until == FOREVER
    # A time without an offset moves by about a day at most when it is read in another zone.
    return row.entry.at - (0 if row.entry.zone == zone else 2 * DAY) <= at < row.until


def changed_cells(row: SaidRow, draft: Draft, zone: tzinfo) -> dict[str, Json]:
    """Return the cells in which a record differs from an earlier row."""
    if draft.fields == row.cells:
        return {}
    typed = draft.notes.get("typed", {})
    # Times that stand in the file as they did have not changed, though they are now read in another zone.
    is_moved = row.entry.zone != zone
    same_times = typed.keys() if is_moved and typed == row.typed else ()

    def is_same(key: str, value: Json) -> bool:
        if key not in row.cells:
            return False
        old = row.cells[key]
        if old == value or key in same_times:
            return True
        if (key in typed) != (key in row.typed):  # The column has gained or lost a field, and so is read differently.
            return bool(typed.get(key, value) == row.typed.get(key, old))
        return is_moved and _without_offset(old) == _without_offset(value)

    changed = {key: value for key, value in draft.fields.items() if not is_same(key, value)}
    return changed | {key: GONE for key, old in row.cells.items() if key not in draft.fields and old is not None}


def _without_offset(value: Json) -> Json:
    return found[1] if type(value) is str and (found := _WITH_OFFSET.fullmatch(value)) else value
