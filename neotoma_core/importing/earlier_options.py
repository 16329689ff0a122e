"""Reads a calendar in the zones of earlier imports too, so that its events are known again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from neotoma_core.importers import Join, Options, Parsed, Unread
from neotoma_core.importers.reading import Row
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import zone_named
from neotoma_core.store import Reader, lookups

Read: TypeAlias = Callable[[Options], Parsed]
"""Reads the file from its start. Only the last reading's rows can still be taken."""


def reading(reader: Reader, read: Read, options: Options, parsed: Parsed) -> Parsed:
    """Return the reading of a calendar in which the events that are stored have their stored ids."""
    zones = lookups.zones_of(reader, "ics") - {reader.zone.key}
    return _with_stored_ids(reader, read, options, sorted(zones)) if zones else parsed


def _with_stored_ids(reader: Reader, read: Read, options: Options, zones: list[str]) -> Parsed:
    """Give an event whose id comes from a time without a zone the id that it got in another zone."""
    own, stored = _ids(read(options)), dict[Json, Json]()
    for zone in zones:
        for place, (entity_type, key) in _ids(read(replace(options, zone=zone_named(zone)))).items():
            now = own.get(place, (entity_type, key))[1]
            if now != key and lookups.is_known(reader, entity_type, key):
                stored.setdefault(now, key)
    stored = {
        now: stored[now] for kind, now in own.values() if now in stored and not lookups.is_known(reader, kind, now)
    }
    parsed = read(options)

    def renamed(rows: Iterator[Row | Join | Unread]) -> Iterator[Row | Join | Unread]:
        for row in rows:
            if isinstance(row, Row):
                row.record.update({k: stored[v] for k in (EXTERNAL_ID, "series") if (v := row.record.get(k)) in stored})
            yield row

    parsed.rows = renamed(parsed.rows)
    return parsed


def _ids(parsed: Parsed) -> dict[int, tuple[str, str]]:
    """Return the type and the id of each record, by its line."""
    rows = (row for row in parsed.rows if isinstance(row, Row) and EXTERNAL_ID in row.record)
    return {row.place.line: (row.record["entity_type"], row.record[EXTERNAL_ID]) for row in rows}
