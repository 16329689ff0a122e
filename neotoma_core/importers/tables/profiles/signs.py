"""Which way a statement's money goes: DR or CR beside an amount, a column of types, or the habit of card statements."""

from collections import Counter

from neotoma_core.errors import NeedsChoice
from neotoma_core.importers.tables.cells.directions import IN, OUT
from neotoma_core.importers.tables.evidence.payments import REPAYMENT, are_repayments
from neotoma_core.model.values.text import quoted


def unclear_sign(file: str, key: str, cause: str) -> NeedsChoice:
    """Return the question of which way a column's positive amounts go."""
    return NeedsChoice(
        f"{file}, column {quoted(key)}: {cause}", code="amount_sign", argument="columns",
        fix=f'Map "{key}" to money_out if spending is positive there, or else to amount.',
        choices=["money_out", "amount"], file=file, column=key,
    )  # fmt: skip


class Signs:
    """Gathers how one column of amounts shows direction."""

    def __init__(self) -> None:
        self._seen: Counter[tuple[int, bool]] = Counter()
        self._repayments: Counter[bool] = Counter()
        self._sums = {True: 0.0, False: 0.0}
        self._unknown, self._is_spelt = "", False
        self._factors = {OUT: 1, IN: 1, 0: 1}

    def see(self, amount: float, direction: int, kind: str, description: str) -> None:
        """Count an amount with its direction, the cell of its type, and the payment's text."""
        is_negative = amount < 0
        self._seen[direction, is_negative] += 1
        self._sums[is_negative] += abs(amount)
        self._is_spelt |= direction == OUT and len(kind) > 2
        self._unknown = self._unknown or ("" if direction else kind)
        if REPAYMENT.search(description[:200]):
            self._repayments[is_negative] += 1

    def decide(self, file: str, key: str, is_card: bool, is_given: bool, has_balance: bool, is_by_card: bool) -> str:
        """Settle the signs, and return the convention in words.

        `is_given` if the owner named the column, and `is_by_card` if each row has the number of a card.
        """
        seen = self._seen
        counts = Counter[bool]()
        for (_, is_negative), count in seen.items():
            counts[is_negative] += count
        self._repayments = Counter(
            {way: one for way, one in self._repayments.items() if are_repayments(one, counts[way], counts[not way])}
        )
        directed = sum(count for (direction, _), count in seen.items() if direction)
        is_reversed = self._repayments[True] > self._repayments[False]
        is_unsigned = seen[OUT, False] > seen[OUT, True] or (directed and not seen[OUT, True] and not seen[0, True])
        if self._is_spelt and seen[0, True] and not (is_given or seen[OUT, True] or seen[IN, False]):
            self._factors = dict.fromkeys(self._factors, -1)
            return "money-out-positive"
        # Negative amounts of another type may show that the column is signed after all.
        if is_unsigned and not (is_given and seen[0, True]):
            if (self._unknown or seen[0, True]) and not (is_reversed or is_given or seen[IN, True]):
                kind = quoted(self._unknown) if self._unknown else "a row without a type"
                raise unclear_sign(file, key, f"its signs do not say whether {kind} is money in or out.")
            # Where only credits are labelled, the rest is spending.
            rest = -1 if seen[0, True] or not (seen[OUT, False] or self._unknown) else 1
            self._factors = {OUT: -1, IN: -1 if seen[IN, True] > seen[IN, False] else 1, 0: rest}
            return "marked"
        if not (directed or is_given):
            is_spending = is_by_card and counts[False] > 1 and not (counts[True] or self._repayments or has_balance)
            if is_reversed or is_spending:
                self._factors = dict.fromkeys(self._factors, -1)
                return "money-out-positive"
            may_be_card = is_card or (self._is_repaid() and not has_balance)
            if may_be_card and not self._repayments and seen[0, False] > seen[0, True]:
                raise unclear_sign(file, key, "on a card's statement, a positive amount may be money in or out.")
        return "money-out-negative"

    def factor(self, direction: int) -> int:
        """Return -1 if an amount with this direction is to be negated, or else 1."""
        return self._factors[direction]

    def is_all_marked(self) -> bool:
        """Tell whether every amount has its direction beside it."""
        return not (self._seen[0, False] or self._seen[0, True])

    def _is_repaid(self) -> bool:
        """Tell whether many small amounts stand against a few large negative ones, as on a card, or for a shop."""
        positives, negatives = self._seen[0, False], self._seen[0, True]
        return positives >= 2 * negatives > 0 and self._sums[True] / negatives > self._sums[False] / positives

    def is_mostly_in(self, has_balance: bool) -> bool:
        """Tell whether amounts without a direction are positive as often as those of a card's statement are."""
        is_mostly = self._is_repaid() if has_balance else self._seen[0, False] >= 2 * max(self._seen[0, True], 1)
        return is_mostly and not self._repayments

    def has_direction(self) -> bool:
        """Tell whether anything in the column says that money went out."""
        return -1 in self._factors.values() or any(is_negative for _, is_negative in self._seen)
