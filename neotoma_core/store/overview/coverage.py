"""What each source covers, and up to when."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

import orjson

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.uploads import shown_path
from neotoma_core.model.values.text import Json, as_text, label
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Coverage, Page
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import changes
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query.reader import Reader, Window

_KINDS = {PAYMENT: "statement", "message": "chat", "event": "calendar", "note": "notes", "contact": "address_book"}
"""By type, in the order in which one speaks for a file: a chat also has contacts, but an address book no messages."""
_FAMILIES = {"mbox": "mail", "eml": "mail", "markdown": "notes", "text": "notes", "pdf": "notes"}
_ONE_FILE_EACH = ("whatsapp", "ics")


class _Batch(NamedTuple):
    """The files of one import that hold the same data, such as the notes of a folder, by their positions."""

    change: int
    key: tuple[str, ...]
    files: dict[int, dict[str, Json]]


def coverage(reader: Reader, window: Window) -> Page[Coverage]:
    """Return a line for all the standing imports of the same data, kind by kind."""
    lines: dict[tuple[str, ...], Coverage] = {}
    for batch, numbers in _batches(reader):
        for key, line in _lines(reader, batch, numbers):
            lines[key] = _joined(lines[key], line) if key in lines else line
    order = ("statement", "chat", "mail", "calendar", "address_book", "notes", "records")
    found = sorted(lines.values(), key=lambda one: (order.index(one.kind), one.name))
    return Page[Coverage](items=found[window.slice], total=len(found), offset=window.offset)


def _joined(earlier: Coverage, later: Coverage) -> Coverage:
    days = [day for one in (earlier, later) for day in (one.first, one.last) if day]
    span = {"first": min(days, default=None), "last": max(days, default=None)}
    return max(later, earlier, key=lambda one: one.as_of).model_copy(update=span | {"imports": earlier.imports + 1})


def _key(file: dict[str, Json]) -> tuple[str, ...]:
    """Return what files of the same data share: their columns, or their format and a name less dates and counters."""
    family, path = str(_FAMILIES.get(file["format"], file["format"])), PurePosixPath(file["name"])
    if type(file.get("columns")) is dict and file["columns"]:
        return ("table", *sorted(map(label, file["columns"])))
    if family in _ONE_FILE_EACH:
        stem = re.sub(r"\(\d+\)|\d{4}[-_]?\d\d([-_]?\d\d)?\b", "", path.stem)
        return (family, label(stem if not stem.startswith("_") else str(path.parent)))
    return (family, path.parts[0] if family == "notes" and len(path.parts) > 1 else "")


def _batches(reader: Reader) -> Iterator[tuple[_Batch, list[int]]]:
    """Yield each batch with the entities that it wrote to, or whose rows it said again."""
    db, imports = reader.db, dict[int, dict[tuple[str, ...], _Batch]]()
    sql = "select change, sources.seq, body from sources join payloads using (seq) join changes on id = change"
    for change, seq, body in db.execute(f"{sql} where not undone order by sources.seq").fetchall():
        key = _key(file := orjson.loads(body))
        imports.setdefault(change, {}).setdefault(key, _Batch(change, key, {})).files[seq] = file
    written = "select entity from entries where seq between ? and ?"
    for change, batches in imports.items():
        span, by_file = changes.span(db, change), dict[int, list[int]]()
        if len(batches) > 1:
            sql = "select json_extract(body, '$.source'), entity from entries join payloads using (seq)"
            for seq, number in db.execute(f"{sql} where seq between ? and ?", span):
                by_file.setdefault(seq, []).append(number)
        for batch in batches.values():
            own = (
                [n for seq in batch.files for n in by_file.get(seq, ())]
                if len(batches) > 1
                else db.numbers(written, span)
            )
            runs = (run for file in batch.files.values() for run in file.get("repeats") or ())
            yield batch, [*own, *(number for run in runs for number in db.numbers(written, run))]


def _lines(reader: Reader, batch: _Batch, numbers: list[int]) -> Iterator[tuple[tuple[str, ...], Coverage]]:
    (seq, file), entities = max(batch.files.items()), listed(numbers)
    entity_type = _type(reader, batch, entities)
    kind = batch.key[0] if batch.key[0] in ("mail", "notes") else _KINDS.get(entity_type, "records")
    path = PurePosixPath(shown_path(file["name"]))
    name = path.parts[0] if len(path.parts) > 1 and (len(batch.files) > 1 or kind == "notes") else path.name
    about = {"kind": kind, "as_of": _as_of(reader, batch, numbers), "imports": 1, "source_id": f"src_{seq}"}
    if entity_type == PAYMENT:
        for account, first, last in _accounts(reader, entities):
            key = (PAYMENT, label(account)) if account else batch.key
            yield key, Coverage.model_validate(about | {"name": account or name, "first": first, "last": last})
    else:
        first, last = _days(reader, kind, entities)
        yield (kind, *batch.key), Coverage.model_validate(about | {"name": name, "first": first, "last": last})


def _type(reader: Reader, batch: _Batch, entities: str) -> str:
    """Return the type that a batch is about."""
    file = next(iter(batch.files.values()))
    choices = file.get("choices")
    if type(given := file.get("type") or (type(choices) is dict and choices.get("type"))) is str:
        return reader.catalog.lens(given).type
    if batch.key[0] == "notes":
        return "note"
    held = reader.db.column(f"select distinct +type from entities where n in {IN_LIST}", (entities,))
    is_mixed = batch.key[0] in ("table", "mcp_memory") and len(set(held) - {"company", "conversation"}) > 1
    return "" if is_mixed else next((name for name in _KINDS if name in held), "")


def _as_of(reader: Reader, batch: _Batch, numbers: list[int]) -> date:
    """Return when a batch's first row was observed if it has no time of its own, and else when it was imported."""
    sql = "select max(at) from moments where entity in {} and field = '' and +seq between ? and ?"
    observed = reader.db.value(sql.format(IN_LIST), (listed(numbers[:50]), *changes.span(reader.db, batch.change)))
    at = observed or reader.db.value("select recorded_at from changes where id = ?", (batch.change,))
    return from_micros(at).astimezone(reader.zone).date()


def _accounts(reader: Reader, entities: str) -> Iterator[tuple[str | None, date | None, date | None]]:
    account, day = (reader.slots.find(PAYMENT, Role.FIELD, name) for name in ("account", "date"))
    rows = reader.db.execute(
        "select min(entity), min(value), max(value),"
        " (select value from vals where entity = d.entity and slot = ?) as account"
        f" from vals d where entity in {IN_LIST} and +slot = ? group by account",
        (account, entities, day),
    ).fetchall()
    for number, first, last, key in rows:
        name = key and as_text(reader.entities.candidate(number).snapshot.fields["account"])
        is_dated = reader.catalog.lens(PAYMENT).fields["date"].type in ("date", "datetime")
        yield (name, date.fromisoformat(first[:10]), date.fromisoformat(last[:10])) if is_dated else (name, None, None)
    if not rows:
        yield None, None, None


def _days(reader: Reader, kind: str, entities: str) -> tuple[date | None, date | None]:
    """Return the days of the first and the last message or event."""
    if kind not in ("chat", "mail", "calendar"):
        return None, None
    sql = f"select all_day, min(at), max(at) from moments where entity in {IN_LIST} and field = ? group by 1"
    rows = reader.db.execute(sql, (entities, "start" if kind == "calendar" else "sent_at"))
    moments = ((all_day, from_micros(at)) for all_day, *ends in rows for at in ends)
    days = [(moment if all_day else moment.astimezone(reader.zone)).date() for all_day, moment in moments]
    return min(days, default=None), max(days, default=None)
