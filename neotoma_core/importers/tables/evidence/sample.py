"""The first dated rows of a table as columns, and how much each column of numbers looks like money."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.numbers import Exact, currency_of, unwrapped
from neotoma_core.importers.tables.evidence.kinds import Column
from neotoma_core.importers.tables.words import role_within, unit_of

SAMPLE_ROWS = 300
_MOST_COLUMNS = 100
_MEASURE = re.compile(r"[(\[][^()\[\]]{1,5}[)\]]$|[%°]")


def currency_in(header: str) -> str | None:
    """Return the currency that a header names, as `Amount (EUR)` and `CAD$` do."""
    named = (
        currency_of(part) for part in re.findall(r"\b[A-Z]{3}\b", header) if not header.isupper() or part in header[:4]
    )
    return currency_of(header.rstrip("$ ")) or unit_of(header)[1] or next(filter(None, named), None)


class Sample:
    """The columns of a table's first rows, without the rows that lack a date if most have one."""

    def __init__(self, keys: Sequence[str], rows: Sequence[Sequence[str]], above: Sequence[str] = ()) -> None:
        """`above` are the cells before the header."""
        keys = keys[:_MOST_COLUMNS]
        rows = [[_trimmed(row[at]) if at < len(row) else "" for at in range(len(keys))] for row in rows]
        counts = [sum(_may_be_date(row[at]) for row in rows[:50]) for at in range(len(keys))]
        full = [at for at, count in enumerate(counts) if count and 10 * count >= 7 * max(counts)]
        # Some banks repeat the first and the last day of the statement in every row.
        fixed = [at for at in full if len({row[at] for row in rows if _may_be_date(row[at])}) == 1]
        is_period = len({row[at] for row in rows[:1] for at in fixed}) > 1 and fixed != full
        self.period = [keys[at] for at in fixed] if is_period else []
        first = next((at for at in full if keys[at] not in self.period), None)
        dated = [row for row in rows if first is not None and _may_be_date(row[first])]
        # A payment's text may run on over many rows of one cell.
        wide = sum(len(row) - row.count("") > 1 for row in rows) or len(rows)
        self.date = keys[first] if first is not None and 4 * len(dated) >= wide else ""
        rows = dated if self.date else rows
        self.columns = {key: Column(key, [row[at] for row in rows]) for at, key in enumerate(keys)}
        self._above, self._size = above, len(rows)

    def share_with(self, keys: Sequence[str]) -> float:
        """Return the share of the rows that have a value in any of some columns."""
        rows = zip(*(self.columns[key].cells for key in keys if key in self.columns), strict=True)
        return sum(map(any, rows)) / max(self._size, 1)

    def _of_kind(self, kind: str) -> list[Column]:
        return [column for column in self.columns.values() if column.kind == kind]

    @cached_property
    def _mark(self) -> str | None:
        marks = {mark for column in self._of_kind("number") for mark in column.marks}
        return marks.pop() if len(marks) == 1 else None

    @cached_property
    def _values(self) -> dict[str, list[Decimal | None]]:
        """The columns that may hold money: not those of zeros, or of long whole numbers such as an account's."""
        found = {column.key: column.values(self._mark) for column in self._of_kind("number")}
        return {
            key: values
            for key, values in found.items()
            if any(values) and not self.columns[key].holds(lambda cell: cell.isdigit() and len(cell) > 9, 0.5)
        }

    def _numbers(self, key: str) -> list[Decimal]:
        return [value for value in self._values.get(key, ()) if value]

    def _has_cents(self, key: str) -> bool:
        numbers = self._numbers(key)
        places = [-int(value.as_tuple().exponent) for value in numbers]
        is_cut = self.columns[key].holds(lambda cell: type(cell) is Exact)
        is_round = all(
            place <= 2 or not 100 * value % 1 for place, value in zip(places, numbers, strict=True) if place < 9
        )
        return is_round and max(places, default=0) in ((1, 2) if is_cut else range(2, 9))

    def _negatives(self, key: str) -> int:
        return sum(value < 0 for value in self._numbers(key))

    def _weight(self, key: str) -> int:
        """Return how much a column looks like the amounts of payments."""
        role = role_within(key)
        has_currency = self.columns[key].has_currency or bool(currency_in(key))
        named = {"amount": 3, "money_out": 2, "money_in": 2, "balance": -6, "fee": -6}.get(role, 0)
        is_measure = _MEASURE.search(key) and not (role or has_currency or key.endswith("(2)"))
        return named + 2 * self._has_cents(key) + 2 * bool(self._negatives(key)) + has_currency - 6 * bool(is_measure)

    def _are_sides(self, *keys: str) -> bool:
        """Tell whether nearly every row has a number in exactly one of some columns."""
        rows = zip(*(self._values[key] for key in keys), strict=True)
        counts = [sum(map(bool, row)) for row in rows]
        return counts.count(2) <= self._size // 20 and counts.count(1) >= 0.6 * self._size

    def _empty(self) -> list[str]:
        return [column.key for column in self.columns.values() if not column.filled]

    def _unused_side(self, key: str) -> str:
        """Return a column of zeros beside some amounts whose header says that it is for money in, or out."""
        keys, at = [*self.columns], [*self.columns].index(key)
        beside = (one for one in keys[max(at - 1, 0) : at + 2] if role_within(one).startswith("money_"))
        zeros = (one for one in beside if self.columns[one].kind == "number")
        return next((one for one in zeros if not any(self.columns[one].values(self._mark))), "")

    def _ordered(self, *keys: str) -> list[str]:
        return [key for key in self.columns if key in keys]

    def _has_one_currency(self, key: str) -> bool:
        return any(len(column.distinct) == 1 for column in self._currencies_beside(key)[:1])

    def _currencies_beside(self, key: str) -> list[Column]:
        columns, at = [*self.columns.values()], [*self.columns].index(key)
        beside = [*columns[at + 1 : at + 2], *columns[max(at - 1, 0) : at]]
        return [column for column in beside if column.kind == "currency" and column.is_full]


def _trimmed(cell: str) -> str:
    return cell if type(cell) is Exact else unwrapped(cell.strip())


def _may_be_date(cell: str) -> bool:
    return 5 < len(cell) <= 40 and is_date(cell)
