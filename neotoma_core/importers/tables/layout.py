"""Finds a table's header, and the titles, comments and totals around its data."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice
from statistics import median_low
from typing import NamedTuple, TypeAlias

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import Cells, Options
from neotoma_core.importers.tables.cells.dates import dates_in, has_order
from neotoma_core.importers.tables.cells.numbers import Exact, is_currency, is_number, parts_of
from neotoma_core.importers.tables.entity_types import lenses_for
from neotoma_core.importers.tables.evidence.payments import Evidence
from neotoma_core.importers.tables.evidence.sample import SAMPLE_ROWS
from neotoma_core.importers.tables.evidence.start import find_start, titles_for
from neotoma_core.importers.tables.headers import distinct_keys, is_telling, reserved_key
from neotoma_core.importers.tables.words import role_of
from neotoma_core.model.records import MAX_FIELDS, MAX_KEY
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.text import counted, quoted

Rows: TypeAlias = Callable[[], Iterator[Cells]]
"""Starts a pass over all rows of a table, empty ones too, numbered from 1."""

HEAD_ROWS = 50
"""The header must be among this many rows that are not empty."""

_VALUE = re.compile(
    r"(?P<email>[^\s@]+@[^\s@]+\.\w+)|(?P<date>\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}\b.*)"
    r"|(?P<number>(?!(?:19|20)\d\d$)\W{0,2}\d[\d., ]*)"
)
_TOTAL = re.compile(
    r"(?:(?P<part>sub-? ?total|zwischensumme)|(?:grand )?totals?|sum|summe|gesamt(?:summe)?|totale|totaal|suma|summa"
    r"|(?:closing|ending) balance|итого|合计|合計)(?: ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_NAMELIKE = re.compile(r"totals?|totale|sum|summe|suma|summa", re.IGNORECASE)
_CLOSING = re.compile(
    r"(?:report )?(?:generated|exported|printed|downloaded)(?::| (?:on|at)\b.*\d| (?:by|from|with) )|source:|©"
    r"|\W*end of (?:report|file|export|statement|list)\W*$|page \d+ of \d+$|total(?: \w+)?: ?\d|total \d+ \w+$"
    r"|\(?\d[\d,]* (?:rows?|records?|entries|results?)(?: \w+)?\)?\.?$|\x1a$",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[-:=_%–—$€£¥]+|\(\S{1,4}\)|\[\S{1,4}\]|EUR|USD|GBP|CHF")
_REMARK = ("#", "//", "```")


class Line(NamedTuple):
    """A row of data, with its cells trimmed."""

    row: Cells
    cells: list[str]


class Omitted(NamedTuple):
    """A row of the table that is meant to give no record, such as its total."""

    row: Cells
    reason: str


class Vocabulary:
    """The headers that mean something for the type asked for or, without one, for any type."""

    def __init__(self, options: Options, catalog: Catalog) -> None:
        self._lenses = lenses_for(options, catalog)
        self._chosen = set(options.columns)
        self.types = [lens.type for lens in self._lenses]

    def knows(self, cell: str) -> bool:
        """Tell whether a cell could be the header of a field."""
        if not 0 < len(cell) <= 100:
            return False
        return cell in self._chosen or bool(reserved_key(cell)) or any(is_telling(cell, lens) for lens in self._lenses)

    def count(self, row: Sequence[str]) -> int:
        """Return how many different cells of a row could be headers of fields."""
        return sum(map(self.knows, set(_filled(row)[:MAX_FIELDS])))


def width_of(row: Sequence[str]) -> int:
    """Return how many cells of a row are filled."""
    return len(_filled(row))


def _filled(row: Sequence[str]) -> list[str]:
    return list(filter(None, map(str.strip, row)))


def _kind(cell: str) -> str | None:
    found = _VALUE.fullmatch(cell.strip()) if len(cell) <= 100 else None
    return found.lastgroup if found else None


def _is_comment(row: Sequence[str], width: int) -> bool:
    """Tell a comment from a row such as `#12,Fix the tap`, which has the table's shape."""
    first = row[0].lstrip()
    if not first.startswith(_REMARK):
        return False
    if first.startswith("```"):
        return len(row) == 1
    spaced = first.lstrip("#/").startswith(" ")
    return width > 1 and (len(row) == 1 or (spaced and (len(row) != width or width_of(row) == 1)))


def find_header(rows: Sequence[Sequence[str]], vocabulary: Vocabulary) -> int:
    """Return the index of the header among a table's first rows, none of which is empty."""
    usual = median_low(len(row) for row in rows[len(rows) // 2 :])
    candidates = [at for at, row in enumerate(rows) if not _is_comment(row, usual) or vocabulary.count(row) > 1]
    best, *later = candidates or [0]
    widest = width_of(rows[best])
    for at in later:
        row, above, width = rows[at], rows[best], width_of(rows[at])
        if 1 < width < widest and any(map(_kind, above)) and not vocabulary.count(above):
            # A row about the account may be wider than the table under it.
            best = at if vocabulary.count(row) > 1 and not any(map(_kind, row)) else best
        elif width >= widest and not any(map(_kind, row)):
            known, known_above = vocabulary.count(row), vocabulary.count(above)
            if width > widest:
                is_title = 2 * width_of(above) <= width or _filled(above)[0].endswith(":") or any(map(_kind, above))
                wins = known > known_above or (known == known_above and is_title and usual > 1)
            elif above[0].startswith("# "):
                wins = known >= known_above
            else:
                # Data is as wide as its header, so here only a row of nothing but field names will do.
                wins = known == width and (any(map(_kind, above)) or (not known_above and at == best + 1))
            best = at if wins else best
        widest = max(widest, width)
    return best


class Layout:
    """A table's keys, and its rows of data without titles, comments and footers."""

    def __init__(self, rows: Rows, name: str, vocabulary: Vocabulary) -> None:
        self._rows, self.name = rows, name
        head = list(islice((row for row in rows() if width_of(row.cells)), HEAD_ROWS))
        if not head:
            raise NeotomaError(f"{name} has only empty cells. Export it again, and check that it holds data.")
        for row in head:
            self._check_width(row)
        at, titles = self._start(head, vocabulary)
        self.has_header = not titles
        self.header = Cells(head[at].number - 1, 0, 0, titles) if titles else head[at]
        self.above, self._below = head[:at], head[at + self.has_header :]
        self._titles = [str(cell).strip() for cell in self.header.cells]
        self._check_header(self._below, vocabulary)
        self._is_sum = cache(self._sums_up)
        self.keys = distinct_keys(self._titles[:MAX_FIELDS])
        self.width = max(index for index, title in enumerate(self._titles, 1) if title)
        self._left_out: dict[str, tuple[Cells, int]] = {}

    def _start(self, head: list[Cells], vocabulary: Vocabulary) -> tuple[int, list[str] | None]:
        """Return the index of the header, or that of the first payment with names for a statement's columns."""
        cells = [row.cells[:MAX_FIELDS] for row in head]
        at, is_expected = find_header(cells, vocabulary), len(vocabulary.types) == 1
        if "transaction" not in vocabulary.types:
            return at, None
        roles = {role[0] for cell in _filled(cells[at]) if (role := role_of(cell, "transaction"))}
        is_named = "date" in roles and not roles.isdisjoint(("amount", "money_out"))
        if is_named or not (found := find_start(cells)) or found == (at, True):
            return at, None
        start, has_header = found
        rows = self._cells_after(head[start].number - (not has_header))
        if not has_header:
            # A row of words before the payments is their header after all, if it names fields.
            is_headed = at < start and vocabulary.count(cells[at]) > 1 and not any(map(_kind, cells[at]))
            titles = None if is_headed else titles_for(rows, is_expected)
            return (start, titles) if titles else (at, None)
        shown = Evidence(distinct_keys([cell.strip() for cell in cells[start]]), rows)
        return start if (is_expected and shown.money) or shown.is_statement(is_likeliest=True) else at, None

    def _cells_after(self, number: int) -> list[list[str]]:
        filled = (row.cells[:MAX_FIELDS] for row in islice(self._rows(), number, None) if width_of(row.cells))
        return [*islice(filled, SAMPLE_ROWS)]

    @cached_property
    def evidence(self) -> Evidence:
        """What the cells of the first rows show."""
        above = [cell for row in self.above for cell in _filled(row.cells)]
        return Evidence([*self.keys], self._cells_after(self.header.number), above)

    def sample(self, key: str) -> list[str]:
        """Return a column's values in the first rows."""
        at = self.keys.index(key)
        return _filled([row.cells[at] for row in self._below if at < len(row.cells)])

    def is_even(self) -> bool:
        """Tell whether most of the first rows have the header's columns, unlike the lines of a text or a program."""
        widths = [len(row.cells) for row in self._below]
        if len(self.keys) == 1:
            return self.name.lower().endswith((".csv", ".tsv", '"')) and 5 * widths.count(1) >= 4 * len(widths)
        return 3 * sum(1 < width <= len(self.keys) + 1 for width in widths) >= 2 * len(widths)

    def titled_dates(self) -> Iterator[str]:
        """Yield the numeric dates that the rows above the header mention."""
        return (found for row in self.above for cell in row.cells for found in dates_in(cell))

    def first_dates(self) -> Iterator[str]:
        """Yield the numeric dates that fill a cell in the first rows."""
        return (cell for row in self._below for cell in _filled(row.cells) if has_order(cell))

    def filled(self, cells: list[str]) -> dict[str, str]:
        """Return a row's values by their keys."""
        return {key: str(cell) for key, cell in zip(self.keys, cells, strict=False) if cell}

    def _check_width(self, row: Cells) -> None:
        if any(map(str.strip, row.cells[MAX_FIELDS:])):
            raise NeotomaError(
                f"{self.name}, row {row.number}: it has more than {MAX_FIELDS:,} columns, the limit. "
                "Remove the columns that you do not need."
            )

    def _check_header(self, below: list[Cells], vocabulary: Vocabulary) -> None:
        where = f"{self.name}, row {self.header.number}"
        if len(longest := max(self._titles, key=len)) > MAX_KEY - 10:
            raise NeotomaError(
                f"{where}: {quoted(longest)} is too long for a column's name. Start with a row of short names."
            )
        if vocabulary.count(self._titles):
            return
        for title, cell in zip(self._titles, below[0].cells if below else self._titles, strict=False):
            kind = _kind(title)
            # Whole numbers can name columns, as the questions of a survey do.
            if kind and kind == _kind(cell) and not (title.isdigit() and len(title) < 4):
                raise NeotomaError(
                    f"{where}: {quoted(title)} looks like data, so the file has no header. "
                    "Add a first row that names the columns."
                )

    def data(self, is_wordy: Callable[[str], bool]) -> Iterator[Line | Omitted]:
        """Yield each row of data with its cells trimmed; `is_wordy` tells the columns that cannot hold a total."""
        self._left_out = {"above the header": (self.above[0], len(self.above))} if self.above else {}
        held: list[Line] = []
        is_first = True
        for row in islice(self._rows(), self.header.number, None):
            cells = [cell if type(cell) is Exact else cell.strip() for cell in row.cells]
            if not (lead := cells[0] or next(filter(None, cells), "")):
                continue
            if len(cells) > len(self.keys):
                self._check_width(row)
                self.keys[:] = distinct_keys([*self._titles, *[""] * (len(cells) - len(self._titles))][:MAX_FIELDS])
            if lead.startswith(_REMARK) and _is_comment(cells, len(self._titles)):
                self.leave_out("as a comment", row)
            elif cells == self._titles and self.width > 1:
                self.leave_out("as a repeat of the header", row)
            elif is_first and self.width > 1 and all(map(_UNIT.fullmatch, filter(None, cells))):
                yield self.leave_out("as a row of units", row)
            elif (total := _TOTAL.fullmatch(lead)) and self._has_only_sums(cells, lead, is_wordy):
                if total["part"]:
                    yield self.leave_out("as a subtotal", row)
                else:
                    held.append(Line(row, cells))
            elif cells.count("") == len(cells) - 1 and self.width > 1 and _CLOSING.match(lead[:200]):
                held.append(Line(row, cells))
            else:
                # What looks like a footer is data after all if data follows it.
                if held:
                    yield from held
                    held = []
                yield Line(row, cells)
            is_first = False
        for line in held:
            if width_of(line.cells) == 1:
                self.leave_out("as a footer", line.row)
            elif not _NAMELIKE.fullmatch(line.cells[0]) or (
                len(held) < 10 and self._is_sum(held[0].row.number, tuple(line.cells))
            ):
                yield self.leave_out("as a footer", line.row)
            else:
                yield line

    def _sums_up(self, end: int, total: tuple[str, ...]) -> bool:
        """Tell a total from a row that is named Total: it adds up a column, or stands where names do not."""
        sums: dict[tuple[int, int], Decimal] = {}
        has_names, count = False, 0
        for row in islice(self._rows(), self.header.number, end - 1):
            if (filled := _filled(row.cells)) and not _TOTAL.fullmatch(filled[0]):
                has_names, count = has_names or not _kind(row.cells[0]), count + 1
                for at, cell in enumerate(row.cells[: len(total)]):
                    for way, number in enumerate(parts_of(cell.strip())[:2] if total[at] else ()):
                        sums[at, way] = sums.get((at, way), Decimal()) + Decimal(number or 0)
        stated = ((Decimal(n), added) for (at, way), added in sums.items() if (n := parts_of(total[at])[way]))
        # The rows, or else the total, may have been rounded.
        return bool(count) and (
            not has_names
            or any(2 * abs(one - added) <= (count * Decimal("0.01") if one != int(one) else 1) for one, added in stated)
        )

    def _has_only_sums(self, cells: list[str], lead: str, is_wordy: Callable[[str], bool]) -> bool:
        others = [(key, cell) for key, cell in zip(self.keys, cells, strict=False) if cell and cell != lead]
        sums = [(key, cell) for key, cell in others if not is_currency(cell)]
        return bool(sums) and all(is_number(cell) and not is_wordy(key) for key, cell in sums)

    def leave_out(self, why: str, row: Cells) -> Omitted:
        """Note a row that gives no record, for the warnings."""
        first, count = self._left_out.get(why, (row, 0))
        self._left_out[why] = first, count + 1
        return Omitted(row, f"it was left out {why}")

    def warnings(self) -> list[str]:
        """Say which rows the last pass over the data left out."""
        return [
            f"{self.name}: left out {counted(count, 'row')} {why} "
            f"(row {first.number}: {quoted(', '.join(_filled(first.cells)))}{', and more' if count > 1 else ''})."
            for why, (first, count) in self._left_out.items()
        ]
