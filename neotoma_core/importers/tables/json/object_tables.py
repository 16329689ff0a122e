"""JSON objects read as the rows of an address book, a statement or a task list."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from neotoma_core.importers.reading import Cells, Options, Parsed, Place, Row, Unread, Upload
from neotoma_core.importers.tables.cells.numbers import Exact
from neotoma_core.importers.tables.entity_types import lenses_for
from neotoma_core.importers.tables.headers import check_headers, chosen_fields, is_telling, preserved_key
from neotoma_core.importers.tables.json.objects import Objects, fault_of, read_objects
from neotoma_core.importers.tables.layout import HEAD_ROWS, Layout, Line
from neotoma_core.importers.tables.profiles import profile_for, recognised_type
from neotoma_core.importers.tables.table import Table
from neotoma_core.importers.tables.words import role_of
from neotoma_core.model.records import MAX_FIELDS
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json

_TYPES = ("contact", "task", "transaction")
_ENVELOPES = {"fields": _TYPES, "attributes": _TYPES, "name": ("contact",), "amount": ("transaction",)}
"""Keys whose object holds the record's own values, if it has a key that means something for one of some types."""
_OWN_WAY = ("entity_type", "entity_id")


def read_records(objects: Objects, upload: Upload, parsed: Parsed) -> Parsed:
    """Fill `parsed` from JSON values: as a table where their keys need a table's reading, or else as they are."""
    name, options, catalog = upload.name, upload.options, upload.catalog
    head = [value for value, _ in islice(_opened(objects), HEAD_ROWS) if value]
    layout = _Objects(objects, name, head, [*dict.fromkeys(key for value in head for key in value)])
    if not layout.keys or not set(layout.keys).isdisjoint(_OWN_WAY):
        return read_objects(objects, name, options, catalog, parsed)
    if not options.entity_type and (recognised := recognised_type(layout, catalog)):
        options, parsed.choices["type"] = replace(options, entity_type=recognised), recognised
    lens = lenses_for(options, catalog)[0] if options.entity_type else None
    if lens and lens.type in _TYPES and (_is_enveloped(objects) or _needs_table(layout, lens, options)):
        keys = dict.fromkeys(key for value, _ in _opened(objects) for key in value)
        if len(keys) <= MAX_FIELDS and keys.keys().isdisjoint(_OWN_WAY):
            check_headers([*keys], name, options)
            table = Table(_Objects(objects, name, head, [*keys]), "", options, catalog).surveyed(parsed)
            del parsed.choices["header_row"]
            parsed.rows = _rows(objects, table, lens, chosen_fields([*keys], lens, options))
            return parsed
    return read_objects(objects, name, options, catalog, parsed)


def _is_enveloped(objects: Objects) -> bool:
    values = (found[0] for found in objects() if not isinstance(found, Unread) and not fault_of(found[0]))
    return any(_lifted(value) is not value for value in islice(values, HEAD_ROWS))


def _needs_table(layout: "_Objects", lens: Lens, options: Options) -> bool:
    if not any(map(layout.sample, layout.keys)):
        return False
    profile = profile_for(layout, lens, replace(options, columns={}))
    is_worked_out = any(is_telling(key, lens) and not lens.field(key) for key in layout.keys)
    is_renamed = any(
        (lens_field := lens.field(key)) is None or lens_field.name != field for key, field in profile.fields.items()
    )
    return lens.type == "transaction" or is_worked_out or is_renamed


def _opened(objects: Objects) -> Iterator[tuple[dict[str, Json], Place | Unread]]:
    """Yield each object with the members of an envelope such as `fields` taken out, or nothing and why."""
    for found in objects():
        if isinstance(found, Unread):
            yield {}, found
        elif fault := fault_of(found[0]):
            yield {}, Unread(found[1], fault)
        else:
            yield _lifted(found[0]), found[1]


def _lifted(value: dict[str, Json]) -> dict[str, Json]:
    for key, types in _ENVELOPES.items():
        if type(inner := value.get(key)) is dict and any(role_of(one[:101], kind) for one in inner for kind in types):
            rest = {one: held for one, held in value.items() if one != key}
            if key == "amount" and "amount" not in inner:
                inner = {"amount" if one == "value" else one: held for one, held in inner.items()}
            if inner.keys().isdisjoint(rest) and not fault_of(rest | inner):
                value = rest | inner
    return value


def _cell(value: Json) -> str:
    if type(value) is bool:
        return str(value).lower()
    if type(value) in (int, float):
        return Exact(f"{Decimal(str(value)):f}")
    return value.strip() if type(value) is str else ""


class _Objects(Layout):
    """A table with a row for each object, and no titles or footers. A row's line is its object's number."""

    def __init__(self, objects: Objects, name: str, head: list[dict[str, Json]], keys: list[str]) -> None:
        self._objects, self.name, self.keys, self.width = objects, name, keys, len(keys)
        self.header, self.above, self._left_out = Cells(0, 0, 0, keys), [], {}
        self.has_header = True
        self._below = [self._row(0, value) for value in head]

    def _row(self, number: int, value: dict[str, Json]) -> Cells:
        return Cells(number, number, number, [_cell(value[key]) if key in value else "" for key in self.keys])

    def _cells_after(self, number: int) -> list[list[str]]:
        return [row.cells for row in self._below]

    def data(self, is_wordy: Callable[[str], bool]) -> Iterator[Line]:
        self._left_out = {}
        for number, (value, _) in enumerate(_opened(self._objects), 1):
            if any((row := self._row(number, value)).cells):
                yield Line(row, row.cells)


def _rows(objects: Objects, table: Table, lens: Lens, chosen: dict[str, str | None]) -> Iterator[Row | Unread]:
    """Yield the table's records at their places in the file, with what no cell can hold put back."""
    records = table.records(Counter())
    read = next(records, None)
    for number, (value, place) in enumerate(_opened(objects), 1):
        own = None
        if read and read.place.line == number:
            own, read = read, next(records, None)
        if isinstance(place, Unread):
            yield place
        elif isinstance(own, Unread):
            yield own._replace(place=place)
        elif own or not any(map(_cell, value.values())):
            record = {key: _as_given(one, value.get(key)) for key, one in own.record.items()} if own else {}
            for key, given in value.items():
                new = chosen.get(key, key) or preserved_key(key, lens)
                if type(given) in (list, dict):
                    record[f"{key} (preserved)" if new in record else new] = given
                elif given is None and (field := lens.field(new)) and field.name not in record:
                    record.setdefault(new, None)
            yield Row({"entity_type": lens.type} | record, place, own.typed if own else {})
        else:
            yield Unread(place, "it was read as a part of the record before it", is_meant=True)


def _as_given(read: Json, given: Json) -> Json:
    if not isinstance(read, str):
        return read
    return given if type(given) in (bool, int, float) and read == _cell(given) else str(read)
