"""Turns JSON objects into records."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeAlias

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.importers.reading import Options, Parsed, Place, Row, Unread
from neotoma_core.importers.tables.cells.conventions import proven_ways
from neotoma_core.importers.tables.cells.dates import DateColumn, given_order, has_order
from neotoma_core.importers.tables.entity_types import Types
from neotoma_core.importers.tables.headers import check_headers, chosen_fields, preserved_key
from neotoma_core.importers.tables.layout import HEAD_ROWS
from neotoma_core.model.records import MAX_FIELDS, MAX_KEY
from neotoma_core.model.schema.definition import RESERVED_KEYS
from neotoma_core.model.schema.lens import Catalog, Lens
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import is_blank
from neotoma_core.results.imports import notice

Found: TypeAlias = tuple[Json, Place]
Objects: TypeAlias = Callable[[], Iterator[Found | Unread]]
_Typed: TypeAlias = Iterator[tuple[dict[str, Json], Place, Lens] | Unread]

_KINDS = {list: "an array", str: "text", bool: "true or false", type(None): "null"}


def read_objects(objects: Objects, name: str, options: Options, catalog: Catalog, parsed: Parsed) -> Parsed:
    """Fill `parsed` from JSON values. Each call of `objects` starts a pass over all of them."""
    types = Types(name, options, catalog, lambda lens: _reads_well(objects, lens, options))
    mapping: dict[str, str | None] = {}
    dates = _survey(_mapped(_typed(objects, types), options, mapping), name, parsed)
    check_headers([*mapping, *parsed.columns], name, options)
    if mapping:
        keys = (key for found in _typed(objects, types) if not isinstance(found, Unread) for key in found[0])
        parsed.columns = {key: mapping.get(key, parsed.columns.get(key)) for key in keys}
    parsed.warnings += types.warnings()
    columns = [column for keyed in dates.values() for column in keyed.values()]
    for keyed in dates.values():
        for key, column in list(keyed.items()):
            try:
                column.decide(given_order(options), proven_ways(columns))
            except NeedsChoice as doubt:
                # JSON is stored as an agent's records are: the reducer preserves a date that it cannot be sure of.
                cause = f"{doubt.cause} Such dates are preserved as typed."
                parsed.warnings.append(notice(cause, code=doubt.code, fix=doubt.fix, **doubt.details))
                del keyed[key]
                continue
            if column.way:
                parsed.choices.setdefault("dates", {})[key] = column.way
            parsed.warnings += column.warnings()
    parsed.rows = _rows(_mapped(_typed(objects, types), options, mapping), dates)
    return parsed


def _reads_well(objects: Objects, lens: Lens, options: Options) -> bool:
    """Tell whether most of the first objects are single records whose name and half of whose values a type admits."""

    def fits(record: dict[str, Json]) -> bool:
        if any(type(value) is list and dict in map(type, value) for value in record.values()):
            return False
        admitted = lens.read(record, {}, options.zone).values
        return 2 * len(admitted) >= len(record) and lens.name_field in (None, *admitted)

    head = [found[0] for found in islice(objects(), HEAD_ROWS) if not (isinstance(found, Unread) or fault_of(found[0]))]
    untyped = [record for record in head if not record.get("entity_type")] or head
    return lens.type != "transaction" and 2 * sum(map(fits, untyped)) > len(untyped)


def _typed(objects: Objects, types: Types) -> _Typed:
    for found in objects():
        if isinstance(found, Unread):
            yield found
            continue
        value, place = found
        lens = fault_of(value) or types.lens(value.get("entity_type"), value, place.label)
        yield Unread(place, lens) if isinstance(lens, str) else (value, place, lens)


def _mapped(records: _Typed, options: Options, mapping: dict[str, str | None]) -> _Typed:
    """Rename the keys that the owner mapped, and note them in `mapping`."""
    for found in records:
        if isinstance(found, Unread) or not options.columns:
            yield found
            continue
        record, place, lens = found
        mapping |= (chosen := chosen_fields(list(record), lens, options))
        renamed: dict[str, Json] = {}
        for key in sorted(record, key=lambda key: key not in chosen):
            new = chosen.get(key, key) or preserved_key(key, lens)
            renamed[f"{key} (preserved)" if new in renamed else new] = record[key]
        yield renamed, place, lens


def fault_of(value: Json) -> str | None:
    """Return why a JSON value can be no record."""
    if type(value) is not dict:
        return f"it is {_KINDS.get(type(value), 'a number')}, not an object"
    if len(value) > MAX_FIELDS:
        return f"it has {len(value):,} keys, and the limit is {MAX_FIELDS:,}"
    if "" in value or max(map(len, value), default=0) > MAX_KEY:
        return f"it has a key that is empty or longer than {MAX_KEY} characters"
    for key, given in value.items():
        # A null says something only about an entity that exists: it clears a field.
        if key not in RESERVED_KEYS and not is_blank(given) and (given is not None or "entity_id" in value):
            return None
    return "it has no values"


def _survey(records: _Typed, name: str, parsed: Parsed) -> dict[str, dict[str, DateColumn]]:
    """Note every key in `parsed`, and return by type the keys that hold dates such as 03/04/2027."""
    dates: dict[str, dict[str, DateColumn]] = {}
    seen: dict[str, set[str]] = {}
    unread = None
    for found in records:
        if isinstance(found, Unread):
            unread = unread or found
            continue
        record, _, lens = found
        if lens.type not in seen:
            seen[lens.type], dates[lens.type] = set(), {}
        if not seen[lens.type].issuperset(record):
            _note_keys([key for key in record if key not in seen[lens.type]], lens, name, parsed, dates[lens.type])
            seen[lens.type].update(record)
        for key, column in dates[lens.type].items():
            if type(given := record.get(key)) is str and has_order(given):
                column.see(given)
    if seen:
        return dates
    if unread:
        raise NeotomaError(
            f"{name} has no readable record. At line {unread.place.line}, {unread.reason}. "
            'Write each record as an object, like {"name": "Ana"}.'
        )
    raise NeotomaError(f"{name} has no records. Export it again, and check that it holds data.")


def _note_keys(keys: list[str], lens: Lens, name: str, parsed: Parsed, dates: dict[str, DateColumn]) -> None:
    for key in keys:
        lens_field = lens.field(key)
        field = key if key in RESERVED_KEYS else lens_field.name if lens_field else None
        parsed.columns[key] = parsed.columns.get(key) or field
        if field and (key == "observed_at" or lens_field in lens.dated):
            dates[key] = DateColumn(key, name, field, days_only=False, part="key")


def _rows(records: _Typed, dates: dict[str, dict[str, DateColumn]]) -> Iterator[Row | Unread]:
    for found in records:
        if isinstance(found, Unread):
            yield found
            continue
        record, place, lens = found
        typed = {}
        for key, column in dates[lens.type].items():
            if type(given := record.get(key)) is str and has_order(given) and (day := column.read(given)) != given:
                record[key], typed[key] = day, given
        if record.get("entity_type") is None or is_blank(record["entity_type"]):
            record["entity_type"] = lens.type
        yield Row(record, place, typed)
