"""The kind of value that a column holds: dates, numbers, currencies, IBANs, emails, phone numbers or words."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property

from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.directions import split_direction
from neotoma_core.importers.tables.cells.numbers import COMMA, POINT, is_currency, parts_of

_IBAN = re.compile(r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?")
_EMAIL = re.compile(r"[^\s@]{1,64}@[^\s@]{1,200}\.\w{2,20}")
_PHONE = re.compile(r"(?:\+|0|\(\d)[\d ()/.-]{7,20}\d|\d{3}[-. ]\d{3}[-. ]\d{4}")
_PLACEHOLDER = re.compile(r"[$€£]? *[-–—]* *[$€£]?")
_WORD = re.compile(r"(?<!\w)[^\W\d_]{2,}(?!\w)")


def is_iban(cell: str) -> bool:
    """Tell whether a cell has the form of an IBAN."""
    return bool(_IBAN.fullmatch(cell)) and sum(map(str.isdigit, cell)) > 7


def is_email(cell: str) -> bool:
    """Tell whether a cell is one email address."""
    return bool(_EMAIL.fullmatch(cell))


def is_phone(cell: str) -> bool:
    """Tell whether a cell is written as only phone numbers are: with a prefix, and not as one bare run of digits."""
    is_long = 9 <= sum(map(str.isdigit, cell)) <= 15
    return is_long and bool(_PHONE.fullmatch(cell)) and not cell.isdigit() and not is_date(cell)


def is_placeholder(cell: str) -> bool:
    """Tell whether a cell is empty, or a dash that stands for no amount."""
    return len(cell) < 8 and bool(_PLACEHOLDER.fullmatch(cell))


def value_of(cell: str, mark: str | None) -> Decimal | None:
    """Return a cell's number, with the sign of a DR or CR beside it. `mark` counts where both marks can read it."""
    number, direction = split_direction(cell) if cell[-1:] > "9" or cell[:1] > "9" else (cell, 0)
    one, other, _ = parts_of(number)
    if not (plain := (other or one) if mark == COMMA else (one or other)):
        return None
    return abs(Decimal(plain)) * direction if direction else Decimal(plain)


class Column:
    """The cells of one column in a sample of rows, the empty ones too."""

    def __init__(self, key: str, cells: Sequence[str]) -> None:
        self.key, self.cells = key, cells
        self.filled = [cell for cell in cells if not is_placeholder(cell)]
        self.distinct = set(self.filled)

    def holds(self, test: Callable[[str], object], share: float = 0.9) -> bool:
        """Tell whether nearly all of the values pass a test."""
        allowed = len(self.filled) * (1 - share)
        for cell in self.filled:
            if not test(cell) and (allowed := allowed - 1) < -1e-9:
                return False
        return bool(self.filled)

    @property
    def is_full(self) -> bool:
        return len(self.filled) >= 0.9 * len(self.cells)

    @cached_property
    def kind(self) -> str:
        if self.holds(is_date, 0.7):
            return "date"
        if self.holds(lambda cell: value_of(cell, None) is not None, 0.75):
            return "number"
        if self.holds(is_currency, 1):
            return "currency"
        if self.holds(is_iban, 0.7):
            return "iban"
        return "words" if self.holds(lambda cell: _WORD.search(cell[:200]), 0.5) else "other"

    @property
    def has_accounts(self) -> bool:
        """True if it holds IBANs, perhaps among older account numbers."""
        return self.kind == "iban" or (self.holds(is_iban, 0.3) and self.holds(lambda c: is_iban(c) or c.isdigit()))

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves."""
        readings = (parts_of(split_direction(cell)[0]) for cell in self.filled)
        return {POINT if one else COMMA for one, other, _ in readings if bool(one) != bool(other)}

    @cached_property
    def has_currency(self) -> bool:
        return any(parts_of(split_direction(cell)[0]).currency for cell in self.filled[:20])

    @cached_property
    def wealth(self) -> int:
        """How many letters its different words have, which is most for the text of a payment."""
        return sum(map(len, {found for cell in self.distinct for found in _WORD.findall(cell[:200].casefold())}))

    def values(self, mark: str | None) -> list[Decimal | None]:
        """Return each row's number, read with the column's own decimal mark or else the given one."""
        own = next(iter(self.marks)) if len(self.marks) == 1 else mark
        return [value_of(cell, own) if cell else None for cell in self.cells]
