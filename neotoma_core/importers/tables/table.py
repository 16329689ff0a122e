"""Turns rows of cells into records, whatever file they came from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product
from typing import Literal

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import Cells, Options, Parsed, Place, Row, Unread, Upload, left_out, stops_import
from neotoma_core.importers.tables.cells.conventions import Convention, proven_ways
from neotoma_core.importers.tables.cells.dates import given_order
from neotoma_core.importers.tables.cells.numbers import given_mark
from neotoma_core.importers.tables.columns import ColumnMapping
from neotoma_core.importers.tables.entity_types import Types
from neotoma_core.importers.tables.headers import check_headers, chosen_fields
from neotoma_core.importers.tables.layout import HEAD_ROWS, Layout, Line, Omitted, Rows, Vocabulary, width_of
from neotoma_core.importers.tables.profiles import profile_for, recognised_type
from neotoma_core.importers.tables.profiles.plain import Profile
from neotoma_core.importers.tables.short_dates import with_whole_dates
from neotoma_core.importers.tables.words import role_within
from neotoma_core.model.schema.definition import EXTERNAL_ID, RESERVED_KEYS
from neotoma_core.model.schema.lens import Catalog, Lens
from neotoma_core.model.values.text import Json, counted, quoted

_MARKS: tuple[Literal["."] | None, ...] = (None, ".")
_RESERVED = frozenset(RESERVED_KEYS)


def read_table(rows: Rows, upload: Upload, parsed: Parsed) -> Parsed:
    """Fill `parsed` from a table."""
    vocabulary = Vocabulary(upload.options, upload.catalog)
    if "transaction" in vocabulary.types:
        rows, said = with_whole_dates(rows, upload.name, is_typed=bool(upload.options.entity_type))
        parsed.warnings += said
    layout = Layout(rows, upload.name, vocabulary)
    check_headers(layout.keys, upload.name, upload.options)
    parsed.rows = Table(layout, "", upload.options, upload.catalog).surveyed(parsed).records(Counter())
    return parsed


def read_sheets(sheets: Mapping[str, Rows], upload: Upload, parsed: Parsed) -> Parsed:
    """Fill `parsed` from a workbook's tables. One that cannot be read is reported, unless none can."""
    name, options, catalog, seen = upload.name, upload.options, upload.catalog, Counter[str]()
    parts: list[Iterator[Row | Unread]] = []
    refusals: list[NeotomaError] = []
    keys: list[str] = []
    has_payments = len(sheets) > 1 and any(_has_payments(rows, options, catalog) for rows in sheets.values())
    for title, rows in sheets.items():
        sheet, part = f"sheet {quoted(title)}", Parsed(parsed.format, parsed.encoding, iter(()))
        try:
            layout = Layout(rows, f"{name}, {sheet}", Vocabulary(options, catalog))
            keys += layout.keys
            table = Table(layout, f"{sheet}, ", options, catalog).surveyed(part)
            if has_payments and table.is_statement and "date" not in part.columns.values():
                raise NeotomaError(f"{layout.name} has no dates, so it seems to sum up the other sheets.")
            parts.append(table.records(seen))
        except NeotomaError as error:
            if stops_import(error):
                raise
            refusals.append(error)
            parts.append(_unread(rows, sheet))
            parsed.warnings.append(left_out(error))
            continue
        parsed.columns |= {key: field for key, field in part.columns.items() if not parsed.columns.get(key)}
        parsed.choices.setdefault("sheets", {})[title] = part.choices
        parsed.warnings += part.warnings
        parsed.balances += part.balances
    if len(refusals) == len(sheets):
        raise refusals[0]
    check_headers(keys, name, options)
    parsed.rows = chain(*parts)
    return parsed


def _has_payments(rows: Rows, options: Options, catalog: Catalog) -> bool:
    with suppress(NeotomaError):
        return recognised_type(Layout(rows, "", Vocabulary(options, catalog)), catalog) == "transaction"
    return False


def _unread(rows: Rows, sheet: str) -> Iterator[Unread]:
    filled = (row for row in rows() if width_of(row.cells))
    next(filled, None)
    for row in filled:
        yield Unread(Place(f"{sheet}, row {row.number}", 0, 0), "its sheet could not be read")


def _decide(columns: Sequence[Convention], given: str | None, parsed: Parsed, choice: str) -> None:
    for column in columns:
        column.decide(given, proven_ways(columns))
        if column.way:
            parsed.choices.setdefault(choice, {})[column.key] = column.way


class Table:
    """One table, read in two passes: a survey of its conventions, and then its records."""

    def __init__(self, layout: Layout, sheet: str, options: Options, catalog: Catalog) -> None:
        self._layout, self._name, self._sheet, self._options = layout, layout.name, sheet, options
        self._recognised = None if options.entity_type else recognised_type(layout, catalog)
        self._catalog, typed = catalog, replace(options, entity_type=options.entity_type or self._recognised)
        self._types = Types(self._name, typed, catalog, self._reads_well)
        self._mappings: dict[str, ColumnMapping] = {}
        self._type_at = layout.keys.index("entity_type") if "entity_type" in layout.keys else None
        self._profile: Profile | None = None
        if self._type_at is None and (lens := self._types.given):
            profile = profile_for(layout, lens, options)
            self._mappings[lens.type] = ColumnMapping(layout.keys, lens, self._name, profile.fields, profile.taken)
            self._profile = profile if type(profile) is not Profile else None
        self.is_statement = bool(self._profile and self._profile.entity_type == "transaction")
        self._used: set[int] = set()
        self._overlong: list[int] = []

    def _reads_well(self, lens: Lens) -> bool:
        """Read the table as a type, and tell whether its records get their names and half of their values in fields."""
        # The questions that may follow are answered either way, as they do not bear on the fit.
        for day_first, mark in product((None, True), _MARKS):
            options = replace(self._options, entity_type=lens.type, day_first=day_first, decimal_mark=mark)
            try:
                table = Table(self._layout, "", options, self._catalog).surveyed(parsed := Parsed("", "", iter(())))
            except NeotomaError as error:
                if error.code in ("date_order", "decimal_mark"):
                    continue
                return error.code == "amount_sign"
            rows = [row for row in islice(table.records(Counter()), HEAD_ROWS) if isinstance(row, Row)]
            readings = [lens.read(row.record, {}, options.zone) for row in rows]
            needed = ("date", "amount") if table.is_statement else filter(None, [lens.name_field])
            is_whole = all(2 * sum(field in one.values for one in readings) > len(rows) for field in needed)
            is_guessed = any(getattr(one, "details", {}).get("field") not in (None, "date") for one in parsed.warnings)
            fed = sum(map(bool, parsed.columns.values()))
            is_money = not table.is_statement or any(map(role_within, self._layout.evidence.money))
            return is_whole and is_money and not is_guessed and 2 * fed >= len(parsed.columns)
        return False

    def _mapping(self, row: Cells, cells: list[str]) -> ColumnMapping | str:
        keys = self._layout.keys
        own = cells[self._type_at] if self._type_at is not None and self._type_at < len(cells) else None
        lens = (not own and self._types.given) or self._types.lens(own and str(own), keys, f"row {row.number}")
        if isinstance(lens, str):
            return lens
        if lens.type not in self._mappings:
            chosen = chosen_fields(keys, lens, self._options)
            self._mappings[lens.type] = ColumnMapping(keys, lens, self._name, chosen, {})
        return self._mappings[lens.type]

    def _is_wordy(self, key: str) -> bool:
        fields = (mapping.fields.get(key) for mapping in self._mappings.values())
        return any(field and field.type not in ("decimal", "integer") for field in fields)

    def _lines(self) -> Iterator[Line | Omitted]:
        lines = self._layout.data(self._is_wordy)
        return self._profile.lines(lines) if self._profile else lines

    def surveyed(self, parsed: Parsed) -> "Table":
        """Look at every row, so that all refusals come before the first record, and note the reading in `parsed`."""
        if not (self._types.given or self._type_at is not None or self._layout.is_even()):
            fix = "Export the data as CSV or JSON, and import that."
            cause = f"{self._name} is no table, since its lines do not have the same columns, nor another known format."
            raise NeotomaError(cause, code="unknown_format", fix=fix, file=self._name)
        self._survey()
        mappings, omitted = self._mappings.values(), self._layout.warnings()
        parsed.choices["header_row"] = self._layout.header.number
        if self._recognised:
            parsed.choices["type"] = self._recognised
        dates = [column for mapping in mappings for column in mapping.dates]
        for column in dates:
            column.look_around(self._layout.titled_dates(), self._layout.first_dates())
        numbers = [column for mapping in mappings for column in mapping.numbers]
        if self._profile:
            self._profile.give_clues(dates, numbers)
        _decide(dates, given_order(self._options), parsed, "dates")
        _decide(numbers, given_mark(self._options), parsed, "numbers")
        parsed.columns = self._columns()
        parsed.warnings += dict.fromkeys([*self._types.warnings(), *omitted, *self._warnings()])
        if self._profile:
            self._profile.settle(parsed)
        self._require_a_record()
        return self

    def _survey(self) -> None:
        width, profile = len(self._layout.header.cells), self._profile
        unused = [index for index, title in enumerate(self._layout.header.cells) if not title.strip()]
        for line in self._lines():
            if isinstance(line, Omitted):
                continue
            row, cells = line
            if profile:
                profile.see(self._layout.filled(cells))
            if not isinstance(mapping := self._mapping(row, cells), str):
                mapping.see(profile.cleaned(cells) if profile else cells)
            if unused and (used := {index for index in unused if index < len(cells) and cells[index]}):
                self._used |= used
                unused = [index for index in unused if index not in used]
            if len(cells) > width and any(cells[width:]):
                self._used.update(index for index in range(width, len(cells)) if cells[index])
                self._overlong.append(row.number)

    def _require_a_record(self) -> None:
        first = None
        for record in self.records(Counter()):
            if isinstance(record, Row):
                return
            first = first or record
        if first:
            raise NeotomaError(
                f"{self._name} has no readable row. In {first.place.label}, {first.reason}. Mend it and import again."
            )
        raise NeotomaError(
            f"{self._name} has no rows of data below its header in row {self._layout.header.number}. "
            "Give it a row that names the columns, and then one row for each record."
        )

    def _columns(self) -> dict[str, str | None]:
        """Return the key of each column that has a header or a value, with the field that it feeds."""
        named = {index for index, title in enumerate(self._layout.header.cells) if title.strip()}
        keys = [self._layout.keys[index] for index in sorted(named | self._used)]
        return {
            key: next(filter(None, (mapping.field_of(key) for mapping in self._mappings.values())), None)
            for key in keys
        }

    def _warnings(self) -> list[str]:
        found = []
        if self._overlong:
            first = min(index for index in self._used if index >= len(self._layout.header.cells))
            found.append(
                f"{self._name}: cells beyond the header in {counted(len(self._overlong), 'row')}, first in row "
                f'{self._overlong[0]}, are preserved as "{self._layout.keys[first]}" and so on. '
                "If a cell holds the separator, put it in quotes."
            )
        return found + [warning for mapping in self._mappings.values() for warning in mapping.warnings()]

    def records(self, seen: Counter[str]) -> Iterator[Row | Unread]:
        """Yield a record for each row of data. `seen` counts the file's derived ids, so that equal rows stay apart."""
        for line in self._lines():
            place = Place(f"{self._sheet}row {line.row.number}", line.row.line, line.row.last_line)
            if isinstance(line, Omitted):
                yield Unread(place, line.reason, is_meant=True)
            elif isinstance(mapping := self._mapping(*line), str):
                yield Unread(place, mapping)
            else:
                record, typed = self._record(line, mapping, seen)
                hint = self._profile.former_ids if self._profile else None
                fault = "it has no values" if record.keys() <= _RESERVED else None
                fault = fault or (self._profile and self._profile.fault(record)) or None
                yield Unread(place, fault) if fault else Row(record, place, typed, id_hint=hint, sheet=self._sheet)

    def _record(self, line: Line, mapping: ColumnMapping, seen: Counter[str]) -> tuple[dict[str, Json], dict[str, str]]:
        keys, profile = self._layout.keys, self._profile
        cells = profile.cleaned(line.cells) if profile else line.cells
        record: dict[str, Json] = {key: cell for key, cell in zip(keys, cells, strict=False) if cell}
        typed = {}
        if cells != line.row.cells:
            pairs = zip(keys, cells, line.row.cells, strict=False)
            typed = {key: str(padded) for key, cell, padded in pairs if cell and cell != padded}
        mapping.read(record, typed)
        if self._sheet:
            record = {key: str(value) for key, value in record.items()}
        derived = profile.finish(record, typed, self._layout.filled(line.cells)) if profile else None
        mapping.arrange(record, typed)
        if derived and EXTERNAL_ID not in record:
            seen[derived] += 1
            record[EXTERNAL_ID] = f"{derived}-{seen[derived]}"
        record.setdefault("entity_type", mapping.lens.type)
        return record, typed
