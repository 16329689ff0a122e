"""Which way a statement's money goes: DR or CR beside an amount, a column of types, or the habit of card statements."""

import re
from collections import Counter

from neotoma_core.errors import NeedsChoice
from neotoma_core.importers.tables.words import word, words
from neotoma_core.model.values.text import quoted

OUT, IN = -1, 1
_DIRECTIONS = dict.fromkeys(
    words("debit, dr, db, dbit, d, s, soll, af, out, withdrawal, expense, expenses, purchase"), OUT
)
_DIRECTIONS |= dict.fromkeys(
    words("belastung, ausgang, ausgabe, ausgaben, dépense, dépenses, cargo, debe, débito, gasto, gastos"), OUT
)
_DIRECTIONS |= dict.fromkeys(words("credit, cr, crdt, c, h, haben, bij, in, deposit, income, refund"), IN)
_DIRECTIONS |= dict.fromkeys(
    words("gutschrift, eingang, einnahme, einnahmen, recette, recettes, abono, haber, crédito"), IN
)
_DIRECTIONS |= dict.fromkeys(words("ingreso, ingresos"), IN)
_WITH_DIRECTION = re.compile(
    r"(?P<before>(?:CR|DR) )?(?P<number>.*?[\d€£$)])\s*(?P<after>CR|DR|DB|[SHCD])?\.?", re.IGNORECASE
)
_REPAYMENT = re.compile(
    r"payment\b.{0,20}thank ?you|zahlung\b.{0,30}dank|paiement\b.{0,20}merci|gracias por su"
    r"|^directpay (?:full|minimum)",
    re.IGNORECASE,
)


def direction_of(cell: str) -> int:
    """Return the direction that a word such as `debit` or `H` gives, or 0."""
    return {"-": OUT, "+": IN}.get(cell) or _DIRECTIONS.get(word(cell), 0)


def split_direction(cell: str) -> tuple[str, int]:
    """Part an amount such as `12.50 DR` into its number and its direction."""
    found = _WITH_DIRECTION.fullmatch(cell) if len(cell) <= 80 else None
    direction = found and (found["before"] or found["after"])
    return (found["number"], direction_of(direction)) if found and direction else (cell, 0)


def _unclear(file: str, key: str, cause: str) -> NeedsChoice:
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
        self._unknown = ""
        self._factors = {OUT: 1, IN: 1, 0: 1}

    def see(self, is_negative: bool, direction: int, kind: str, description: str) -> None:
        """Count an amount with its direction, the cell of its type, and the payment's text."""
        self._seen[direction, is_negative] += 1
        self._unknown = self._unknown or ("" if direction else kind)
        if _REPAYMENT.search(description[:200]):
            self._repayments[is_negative] += 1

    def decide(self, file: str, key: str, is_card: bool, is_given: bool) -> str:
        """Settle the signs, and return the convention in words; `is_given` if the owner named the column."""
        seen = self._seen
        directed = sum(count for (direction, _), count in seen.items() if direction)
        is_reversed = self._repayments[True] > self._repayments[False]
        is_unsigned = seen[OUT, False] > seen[OUT, True] or (directed and not seen[OUT, True] and not seen[0, True])
        # Negative amounts of another type may show that the column is signed after all.
        if is_unsigned and not (is_given and seen[0, True]):
            if (self._unknown or seen[0, True]) and not (is_reversed or is_given or seen[IN, True]):
                kind = quoted(self._unknown) if self._unknown else "a row without a type"
                raise _unclear(file, key, f"its signs do not say whether {kind} is money in or out.")
            # Where only credits are labelled, the rest is spending.
            rest = -1 if seen[0, True] or not (seen[OUT, False] or self._unknown) else 1
            self._factors = {OUT: -1, IN: -1 if seen[IN, True] > seen[IN, False] else 1, 0: rest}
            return "marked"
        if not (directed or is_given):
            if is_reversed:
                self._factors = dict.fromkeys(self._factors, -1)
                return "money-out-positive"
            if is_card and not self._repayments and seen[0, False] > seen[0, True]:
                raise _unclear(file, key, "on a card's statement, a positive amount may be money in or out.")
        return "money-out-negative"

    def factor(self, direction: int) -> int:
        """Return -1 if an amount with this direction is to be negated, or else 1."""
        return self._factors[direction]

    def is_mostly_in(self) -> bool:
        """Tell whether amounts without a direction are positive as often as those of a card's statement are."""
        return self._seen[0, False] >= 4 * max(self._seen[0, True], 1) and not self._repayments

    def has_direction(self) -> bool:
        """Tell whether anything in the column says that money went out."""
        return -1 in self._factors.values() or any(is_negative for _, is_negative in self._seen)
