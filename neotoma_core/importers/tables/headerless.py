"""Names for the columns of a statement that has no header."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise, zip_longest

from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.numbers import is_currency, parts_of

_CENTS = re.compile(r"[.,]\d\d?\b")


def statement_titles(rows: Sequence[Sequence[str]], is_expected: bool) -> list[str] | None:
    """Return a header if every row has a date, an amount and a text, and it is clear which is which."""
    columns = [[cell.strip() for cell in column] for column in zip_longest(*rows, fillvalue="")]
    dates = [at for at, column in enumerate(columns) if all(map(is_date, column))]
    if not dates:
        return None
    filled = {at: cells for at, column in enumerate(columns) if at not in dates and (cells := [*filter(None, column)])}
    numbers = [at for at, cells in filled.items() if all(any(parts_of(cell)) for cell in cells)]
    money = [at for at in numbers if any(_CENTS.search(cell) or cell[0] == "-" for cell in filled[at])]
    texts = [at for at in filled if at not in numbers and not all(map(is_currency, filled[at]))]
    if not (texts and money) or any(len(filled[at]) < len(rows) for at in money):
        return None
    if len(money) > 2 or (len(money) == 2 and not _is_balance(filled[money[0]], filled[money[1]])):
        return None
    if not (is_expected or any(_value(cell) < 0 for cell in filled[money[0]])):
        return None
    titles = {at: "Currency" for at in filled if all(map(is_currency, filled[at]))}
    titles |= {dates[0]: "Date"} | dict(zip(money, ("Amount", "Balance"), strict=False))
    titles |= {at: "Description" for at in texts if any(len(cell) > 2 for cell in filled[at])}
    return [titles.get(at, "") for at in range(len(columns))]


def _value(cell: str) -> Decimal:
    one, other, _ = parts_of(cell)
    return Decimal(one or other or 0)


def _is_balance(amounts: list[str], balances: list[str]) -> bool:
    steps = [later - earlier for earlier, later in pairwise(map(_value, balances))]
    moved = list(map(_value, amounts))
    return bool(steps) and steps in (moved[1:], [-amount for amount in moved[:-1]])
