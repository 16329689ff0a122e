"""Maps a table's columns to the fields of one type, once for all rows."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from neotoma_core.importers.tables.cells.conventions import Convention
from neotoma_core.importers.tables.cells.dates import DateColumn
from neotoma_core.importers.tables.cells.lists import split_cell
from neotoma_core.importers.tables.cells.numbers import NumberColumn
from neotoma_core.importers.tables.headers import listed_field, name_parts, preserved_key
from neotoma_core.model.schema.definition import RESERVED_KEYS
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import Json, label, quoted

_BETWEEN_CELLS = " | "

_Cells: TypeAlias = dict[str, tuple[str, str | None]]
"""By key, a value and, where that differs, its cell as typed."""
_Moved: TypeAlias = tuple[str, Json, str | None]


class ColumnMapping:
    """The field that each column feeds, and how its cells are read."""

    def __init__(
        self, keys: Sequence[str], lens: Lens, name: str, fields: Mapping[str, str | None], taken: Mapping[str, str]
    ) -> None:
        """`fields` overrides what headers say, and the `taken` columns are read elsewhere."""
        self.lens, self._name, self._fields, self._taken = lens, name, fields, taken
        mapped = {key: lens.fields[field] for key, field in fields.items() if field in lens.fields and field}
        free = [key for key in keys if key not in fields and key not in taken and key not in RESERVED_KEYS]
        parts = [key for key in keys if key in free or fields.get(key) == lens.name_field]
        self._name_parts = name_parts(parts, lens) if lens.name_field else []
        # A part of the name that spells the field, or is mapped to it, is still only a part.
        self._moved = {key: f"{key} (preserved)" for key in self._name_parts if lens.field(key)}
        mapped = {key: lens_field for key, lens_field in mapped.items() if key not in self._name_parts}
        direct = {key: lens_field for key in free if key not in self._moved and (lens_field := lens.field(key))}
        listed = {key: lens_field for key in free if key not in direct and (lens_field := listed_field(key, lens))}
        displaced = [key for key, lens_field in direct.items() if not lens_field.list and lens_field in mapped.values()]
        direct = {key: lens_field for key, lens_field in direct.items() if key not in displaced}
        for key in (*displaced, *(key for key in fields if fields[key] is None)):
            self._moved[key] = preserved_key(key, lens)
        self._moved |= {key: field for key, field in fields.items() if field == "observed_at"}
        if not lens.schema and "name" in fields.values():
            self._moved |= {key: f"{key} (preserved)" for key in keys if label(key) == "name"}
            self._moved |= {key: field for key, field in fields.items() if field == "name"}
        self.fields = direct | listed | mapped
        self._gathered = {
            lens_field: feeding
            for lens_field in (*listed.values(), *mapped.values())
            if len(feeding := self._feeding(lens_field.name, keys)) > 1 or lens.field(feeding[0]) is not lens_field
        }
        self._lists = [
            (key, lens_field)
            for key, lens_field in self.fields.items()
            if lens_field.list and lens_field not in self._gathered
        ]
        self._name_keys = self._feeding(lens.name_field, keys)
        self._currency_keys = self._feeding("currency", keys)
        self._unsplit: dict[str, str] = {}

        stamps = [key for key in keys if fields.get(key, key) == "observed_at"]
        self.dates = [DateColumn(key, name, key, False) for key in stamps]
        self.numbers: list[NumberColumn] = []
        for key, lens_field in self.fields.items():
            if lens_field.type in ("date", "datetime") and not lens_field.list:
                self.dates.append(DateColumn(key, name, lens_field.name, lens_field.type == "date"))
            elif lens_field.type in ("decimal", "integer") and not lens_field.list:
                self.numbers.append(NumberColumn(key, name, lens_field.type == "integer"))
        conventions: list[DateColumn | NumberColumn] = [*self.dates, *self.numbers]
        self._watched = [(keys.index(column.key), column.see) for column in conventions]
        self._ref_lists = [(keys.index(key), key) for key, lens_field in self._lists if lens_field.type == "ref"]

    def _feeding(self, field: str | None, keys: Sequence[str]) -> list[str]:
        return [key for key in keys if key in self.fields and self.fields[key].name == field]

    def field_of(self, key: str) -> str | None:
        """Return the field or reserved key that a column feeds."""
        if key in self.fields:
            return self.fields[key].name
        if key in self._name_parts and not self._name_keys:
            return self.lens.name_field
        return self._taken.get(key) or self._fields.get(key, key if key in RESERVED_KEYS else None)

    def see(self, cells: list[str]) -> None:
        """Collect a row's evidence about the date order and decimal mark of its columns."""
        for index, see in self._watched:
            if index < len(cells) and cells[index]:
                see(cells[index])
        for index, key in self._ref_lists:
            if index < len(cells) and "," in cells[index] and len(split_cell(cells[index], self.fields[key])) == 1:
                self._unsplit.setdefault(key, cells[index])

    def read(self, record: dict[str, Json], typed: dict[str, str]) -> None:
        """Read the dates and numbers in a record of trimmed cells, and note in `typed` each cell that differs."""
        for dates in self.dates:
            if (cell := record.get(dates.key)) and (day := dates.read(cell)) != cell:
                typed.setdefault(dates.key, str(cell))
                record[dates.key] = day
                if not day:
                    del record[dates.key], typed[dates.key]
        for numbers in self.numbers:
            if cell := record.get(numbers.key):
                record[numbers.key], currency = numbers.read(cell)
                if record[numbers.key] != cell:
                    typed.setdefault(numbers.key, str(cell))
                if currency and self._lacks_currency(record):
                    record["currency"], typed["currency"] = currency, typed[numbers.key]

    def arrange(self, record: dict[str, Json], typed: dict[str, str]) -> None:
        """Split a record's lists, and put each value under a key that leads to its field."""
        parts = {key: (record[key], typed.get(key)) for key in self._name_parts if key in record}
        for key, lens_field in self._lists:
            if (cell := record.get(key)) and (values := split_cell(cell, lens_field)) != [cell]:
                typed.setdefault(key, cell)
                record[key] = values
        # All are taken out first, as one column's new key may be another's header.
        moved = [(new, record.pop(key), typed.pop(key, None)) for key, new in self._moved.items() if key in record]
        for lens_field, keys in self._gathered.items():
            if cells := {key: (record.pop(key), typed.pop(key, None)) for key in keys if key in record}:
                moved += _gathered(lens_field, cells)
        field = self.lens.name_field or ""
        if parts and record.keys().isdisjoint(self._name_keys) and not any(key == field for key, *_ in moved):
            moved.append(_joined(field, " ".join(value for value, _ in parts.values()), parts))
        for key, value, cell in moved:
            record[key] = value
            if cell:
                typed[key] = cell

    def _lacks_currency(self, record: dict[str, Json]) -> bool:
        return "currency" in self.lens.fields and record.keys().isdisjoint(["currency", *self._currency_keys])

    def conventions(self) -> list[Convention]:
        """Return the columns that have a convention to decide."""
        return [*self.dates, *self.numbers]

    def warnings(self) -> list[str]:
        """Say where the reading may not be what the file meant."""
        found = [warning for column in self.conventions() for warning in column.warnings()]
        found += [
            f"{self._name}, column {quoted(key)}: {quoted(cell)} was read as one name. "
            "Put semicolons between several names."
            for key, cell in self._unsplit.items()
        ]
        if self.lens.schema and not (self.fields or self._name_parts or self._taken):
            found.append(f"{self._name}: no column is a field of {self.lens.type}, so every value is preserved.")
        return found


def _gathered(field: LensField, cells: _Cells) -> list[_Moved]:
    """Return the cells of several columns as one value under the field's name."""
    values = [value for value, _ in cells.values()]
    if field.list:
        return [_joined(field.name, [part for value in values for part in split_cell(value, field)], cells)]
    if field.type == "text":
        return [_joined(field.name, " ".join(values), cells)]
    first, *others = cells
    return [(field.name, *cells[first]), *((f"{key} (preserved)", *cells[key]) for key in others)]


def _joined(field: str, value: Json, cells: _Cells) -> _Moved:
    typed = _BETWEEN_CELLS.join([cell or read for read, cell in cells.values()])
    return field, value, None if value in (typed, [typed]) else typed
