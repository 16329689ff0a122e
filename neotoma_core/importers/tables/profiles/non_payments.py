"""The rows of a statement that only all of its amounts together show to have moved no money."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from neotoma_core.importers.tables.evidence.summaries import about, summaries
from neotoma_core.importers.tables.profiles.payments import GIVES_BALANCE, names_balance
from neotoma_core.importers.tables.profiles.plain import Texts
from neotoma_core.model.values.text import counted

_REVERSED = "it is marked as reversed or cancelled"


class Seen(NamedTuple):
    """A row with an amount: its number, the cells that give the amount and its sign, and its text."""

    row: int
    cells: Texts
    text: str
    is_reversed: bool
    has_balance: bool


class NonPayments:
    """Gathers a statement's rows in the first pass over them."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._accounts: dict[tuple[str, str], list[Seen]] = defaultdict(list)
        self.reasons: dict[int, str] = {}
        """Why a row is left out, by its number."""

    def see(self, account: str, currency: str, seen: Seen) -> None:
        self._accounts[account, currency].append(seen)

    def settle(self, amount_of: Callable[[Seen], Decimal], unnumbered: str) -> list[str]:
        """Fill `reasons`, and return the warnings. `unnumbered` is a column of ids that the outer rows leave empty."""
        warnings: list[str] = []
        stated, doubted, uncounted, kept = list[int](), list[int](), list[int](), list[int]()
        for rows in self._accounts.values():
            amounts = [*map(amount_of, rows)]
            void, unsure = _reversals(rows, amounts)
            uncounted, kept = uncounted + void, kept + unsure
            if gone := {*void}:
                amounts = [amount for one, amount in zip(rows, amounts, strict=True) if one.row not in gone]
                rows = [one for one in rows if one.row not in gone]
            found = summaries(amounts, [one.text for one in rows])
            stated += [rows[at].row for at in found.certain]
            doubted += [rows[at].row for at in found.doubted]
            warnings += [] if found.certain else self._called_balance(rows, amounts)
        self.reasons |= dict.fromkeys(stated, GIVES_BALANCE) | dict.fromkeys(uncounted, _REVERSED)
        warnings += about(self._name, *([f"row {row}" for row in sorted(rows)] for rows in (stated, doubted)))
        if unnumbered and not (stated or doubted or warnings):
            warnings.append(
                f'{self._name}: only its first and last rows have nothing in "{unnumbered}", so they may be balances '
                "or totals. They count as payments: delete any that is none."
            )
        for marked, outcome in (
            (uncounted, "left out, as no row takes the money back. Add any for which money did move."),
            (kept, "counted. Delete any for which no money moved."),
        ):
            if marked:
                what = f"{counted(len(marked), 'payment is', 'payments are')} marked as reversed or cancelled"
                warnings.append(f"{self._name}: {what}, first in row {min(marked)}, and {outcome}")
        self._accounts.clear()
        return warnings

    def _called_balance(self, rows: Sequence[Seen], amounts: Sequence[Decimal]) -> list[str]:
        """Leave out each row that is called a balance and adds up the others, and point out any other such."""
        called = {at: one for at, one in enumerate(rows) if not one.has_balance and names_balance(one.text)}
        paid = [amount for at, amount in enumerate(amounts) if amount and at not in called] if called else []
        spent, warnings = sum(amount for amount in paid if amount < 0), []
        totals = {-spent, sum(paid) - spent, abs(sum(paid))}
        for at in filter(amounts.__getitem__, called):
            where = f"{self._name}, row {rows[at].row}: it is called a balance"
            if len(paid) > 1 and abs(amounts[at]) in totals:
                self.reasons[rows[at].row] = GIVES_BALANCE
                warnings.append(f"{where} and adds up the payments, so it was left out.")
            else:
                warnings.append(f"{where}, and counts as a payment. If it is none, remove it from the file.")
        return warnings


def _reversals(rows: Sequence[Seen], amounts: Sequence[Decimal]) -> tuple[list[int], list[int]]:
    """Return the reversed rows that moved no money, and those that may have.

    Some banks only mark such a payment. Others add a row that takes it back, and then both count.
    """
    marked = [(one, amount) for one, amount in zip(rows, amounts, strict=True) if one.is_reversed and amount]
    left = Counter(amounts if marked else ())
    void, unsure = list[int](), list[int]()
    for one, amount in marked:
        if left[-amount]:
            left[-amount] -= 1
        elif not one.has_balance:
            # Money in may be the row that takes back a payment of an earlier statement.
            (void if amount < 0 else unsure).append(one.row)
    return void, unsure
