"""Where a statement's payments start, and names for its columns if it has no header."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from neotoma_core.importers.tables.cells.dates import is_date
from neotoma_core.importers.tables.cells.directions import direction_of
from neotoma_core.importers.tables.evidence.kinds import Column, value_of
from neotoma_core.importers.tables.evidence.payments import Evidence

_TITLES = {"amount": "Amount", "money_out": "Debit", "money_in": "Credit"}


def _shape(row: Sequence[str]) -> tuple[list[int], int, int]:
    """Return where a row has dates, and how many numbers and filled cells it has."""
    filled = {at: cell.strip() for at, cell in enumerate(row[:100]) if cell.strip()}
    short = {at: cell for at, cell in filled.items() if len(cell) <= 40 and not cell.isalpha()}
    dates = [at for at, cell in short.items() if is_date(cell)]
    return dates, sum(value_of(cell, None) is not None for at, cell in short.items() if at not in dates), len(filled)


def dated_share(rows: Sequence[Sequence[str]]) -> float:
    """Return the share of rows that have a date and a number."""
    return sum(bool(dates and numbers) for dates, numbers, _ in map(_shape, rows)) / max(len(rows), 1)


def find_start(rows: Sequence[Sequence[str]]) -> tuple[int, bool] | None:
    """Return the index of the header above the longest run of dated numbers and True, or of the run itself."""
    shapes = [*map(_shape, rows)]
    places = Counter(at for dates, numbers, _ in shapes if numbers for at in dates)
    if not places:
        return None
    place = max(sorted(places), key=places.__getitem__)
    dated = [at for at, (dates, numbers, _) in enumerate(shapes) if numbers and place in dates]
    usual = median_low(shapes[at][2] for at in dated)
    headers: list[int] = []
    for at, (dates, numbers, width) in enumerate(shapes[: dated[-1]]):
        is_wordy = not (dates or numbers) and width >= max(0.7 * usual, 2) and "".join(rows[at][place : place + 1])
        if is_wordy and not (headers and rows[at] == rows[headers[-1]]):
            headers.append(at)
    if not headers:
        length = median_low(len(rows[at]) for at in dated)
        return next(at for at in dated if len(rows[at]) >= length or shapes[at][2] >= usual), False
    ends = dict(zip(headers, [*headers[1:], len(rows)], strict=True))
    return max(reversed(headers), key=lambda start: sum(start < at < ends[start] for at in dated)), True


def _is_text(column: Column) -> bool:
    return column.kind not in ("date", "number", "currency") and any(len(cell) > 2 for cell in column.filled)


def _has_words(column: Column) -> bool:
    """Tell a payment's text from account numbers, references, and DEBIT or CREDIT."""
    return column.wealth > 0 and not (column.has_accounts or column.holds(direction_of, 1))


def titles_for(rows: Sequence[Sequence[str]], is_expected: bool) -> list[str] | None:
    """Return a header for rows that are payments. `is_expected` if the owner said that they are."""
    keys = [f"column {at}" for at in range(1, max(map(len, rows)) + 1)]
    shown = Evidence(keys, rows)
    if not (shown.date and shown.money and (is_expected or shown.is_statement(is_likeliest=True))):
        return None
    texts = [key for key, column in shown.columns.items() if key != shown.sign and _is_text(column)]
    wordy = [key for key in texts if _has_words(shown.columns[key])]
    titles = dict.fromkeys(wordy or texts, "Description")
    titles |= {shown.date: "Date", shown.currency([*shown.money]): "Currency"}
    titles |= {shown.ledger.balance: "Balance"} if shown.ledger else {}
    if shown.account and len(shown.columns[shown.account].distinct) > 1:
        titles[shown.account] = "Account"
    if not shown.is_guess and len({*shown.money.values()}) == len(shown.money):
        titles |= {key: _TITLES[side if len(shown.money) > 1 else "amount"] for key, side in shown.money.items()}
    return [titles.get(key, "") for key in keys]
