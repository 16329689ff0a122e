"""Reads a file with the account, zone or naming column of an earlier import, so that its rows are known again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from neotoma_core.importers import Join, Options, Parsed, Unread
from neotoma_core.importers.reading import FormerIds, Row
from neotoma_core.importing import stored_ids
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.model.values.times import zone_named
from neotoma_core.results.imports import notice
from neotoma_core.store import Reader, lookups

Read: TypeAlias = Callable[[Options], Parsed]
"""Reads the file from its start. Only the last reading's rows can still be taken."""


def reading(reader: Reader, read: Read, options: Options, parsed: Parsed) -> tuple[Parsed, Options]:
    """Return the reading of a file in which the rows that are stored have their stored ids, and its options."""
    if parsed.format == "ics" and (zones := lookups.zones_of(reader, "ics") - {reader.zone.key}):
        return _with_stored_ids(reader, read, options, sorted(zones)), options
    if options.entity_type and parsed.columns and not options.columns and "name" not in parsed.columns.values():
        lens = reader.catalog.lens(options.entity_type)
        if lens.by_name == "name" and (column := lookups.naming_column(reader, lens.type, parsed.columns)):
            parsed = read(options := replace(options, columns={column: "name"}))
            parsed.warnings.append(f"{quoted(column)} was read as the name, as in the last table with these columns.")
    if options.account or not (accounts := lookups.accounts_of(reader, parsed.columns)):
        return parsed, options
    overlaps = {one: _overlap(reader, read(replace(options, account=one)), one) for one in accounts}
    best = [one for one in accounts if overlaps[one] == max(overlaps.values()) > 0]
    options = replace(options, account=best[0]) if len(best) == 1 else options
    parsed = read(options)
    if options.account:
        cause = f"This repeats payments of the account {quoted(options.account)}, so it was read as its statement."
        fix = "If it is another account's, undo this and name that one (--account)."
        parsed.warnings.append(notice(cause, code="account_recognised", fix=fix, account=options.account))
    return parsed, options


def _overlap(reader: Reader, parsed: Parsed, account: str) -> int:
    rows = [
        (row.record, row.id_hint) for row in parsed.rows if isinstance(row, Row) and isinstance(row.id_hint, FormerIds)
    ]
    return stored_ids.overlap_with(reader, rows, account)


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
