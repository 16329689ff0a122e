"""What the amounts and days of payments say about whether two names are one payee."""

from collections import Counter
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple


class Payment(NamedTuple):
    """An amount, and its day as `2027-03-15`."""

    amount: float
    day: str


class Spending:
    """A summary of some payments. They are `steady` if they come as a bill does: one amount, or one day a month."""

    def __init__(self, payments: Iterable[Payment]) -> None:
        given = [one for one in payments if one.amount]
        amounts = Counter(abs(one.amount) for one in given)
        self.count, self.amounts = len(given), amounts.keys()
        self.usual = median(amounts.elements()) if given else 0.0
        self.is_income = 2 * sum(one.amount > 0 for one in given) > len(given)
        repeats = max(amounts.values(), default=0)
        self.is_steady = (repeats > 1 and 2 * repeats > len(given)) or _is_monthly([one.day for one in given])

    def shares_an_amount(self, other: "Spending") -> bool:
        """Tell whether both hold an amount that is not round, which seldom happens by chance."""
        return any(amount % 5 for amount in self.amounts & other.amounts)

    def is_billed_otherwise(self, other: "Spending") -> bool:
        """Tell whether one is a standing bill that the other has no part in."""
        if self.is_steady and other.is_steady:
            return self.amounts.isdisjoint(other.amounts) and self._ratio(other) > 1.15
        return (self.is_steady or other.is_steady) and self.amounts.isdisjoint(other.amounts)

    def is_like(self, other: "Spending") -> bool:
        """Tell whether nothing in the payments sets two names apart."""
        limit = 3 if min(self.count, other.count) > 2 else 5
        return self.is_income == other.is_income and not self.is_billed_otherwise(other) and self._ratio(other) <= limit

    def _ratio(self, other: "Spending") -> float:
        return max(self.usual, other.usual) / min(self.usual, other.usual) if self.usual and other.usual else 1


def _is_monthly(days: list[str]) -> bool:
    if len(days) < 3 or not all(days) or len({day[:7] for day in days}) < len(days):
        return False
    return int(max(day[8:10] for day in days)) - int(min(day[8:10] for day in days)) <= 2


def are_mixed(spendings: list[Spending], ratio: float) -> bool:
    """Tell whether payments differ as those to unrelated payees do, and those to the branches of one shop do not."""
    usual = sorted(one.usual for one in spendings if one.usual)
    if len(usual) < 2:
        return False
    margin = len(usual) // 8
    return len({one.usual for one in spendings if one.is_steady}) > 1 or usual[-1 - margin] > ratio * usual[margin]
