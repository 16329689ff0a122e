"""Pairs a payment that someone recorded with the line in which the bank lists it."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from neotoma_core.model.payments import Payment, currencies_agree
from neotoma_core.model.payments.naming import SHORTEST, holds, share_named, words

DAYS_BEFORE, DAYS_AFTER = 4, 6
"""How far a line may lie from a record. Banks book late, and both are under a week, to keep weekly orders apart."""

_DAYS_WITHOUT_WORDS = 3
_COMMON = 4

Agreement = Literal["payee", "words", "nothing"]
Spread = Callable[[str], int]
"""Gives the number of different descriptions in the statements that have a word."""

_SCORES: dict[Agreement, float] = {"payee": 0.98, "words": 0.9, "nothing": 0.65}


class Pair(NamedTuple):
    """A recorded payment and a statement's line, with what they share beside the amount."""

    recorded: Payment
    listed: Payment
    agreement: Agreement

    @property
    def days(self) -> int:
        """How many days after the record the bank lists it."""
        return (self.listed.day - self.recorded.day).days

    @property
    def signs_differ(self) -> bool:
        return self.recorded.amount != self.listed.amount

    @property
    def score(self) -> float:
        return round(
            _SCORES[self.agreement] - 0.02 * abs(self.days) - 0.01 * (self.days < 0) - 0.15 * self.signs_differ, 2
        )


def paired(recorded: Payment, listed: Payment, spread: Spread) -> Pair | None:
    """Return a record and a near line of the same size as a pair, unless something tells them apart."""
    if not currencies_agree(recorded.currency, listed.currency):
        return None
    if (agreement := _agreement(recorded, listed, spread)) is None:
        return None
    pair = Pair(recorded, listed, agreement)
    return None if agreement == "nothing" and abs(pair.days) > _DAYS_WITHOUT_WORDS else pair


def one_to_one(pairs: Iterable[Pair]) -> list[Pair]:
    """Return the best pairs, so that no payment is in two."""
    chosen, taken = [], set[int]()
    for pair in sorted(pairs, key=lambda pair: (-pair.score, pair.recorded.id, pair.listed.id)):
        if taken.isdisjoint(both := (pair.recorded.n, pair.listed.n)):
            taken.update(both)
            chosen.append(pair)
    return chosen


def _agreement(recorded: Payment, listed: Payment, spread: Spread) -> Agreement | None:
    """Return what two payments' words share, or None if they name different payees."""
    own, theirs = recorded.party, listed.party
    if own and theirs and own.id and own.id == theirs.id:
        return "payee"
    if own and share_named(own, listed.text):
        return "payee"
    if own and theirs and own.id and theirs.id:
        return None
    if theirs and share_named(theirs, recorded.description) > 0.5:
        return "payee"
    # A word of many different lines is the bank's own, or a town's, and tells nothing.
    said = (word for word in words(recorded.description) if len(word) >= SHORTEST)
    if any(holds(listed.text, word) and spread(word) < _COMMON for word in said):
        return "words"
    if all(len(word) < SHORTEST or spread(word) >= _COMMON for word in words(listed.text)):
        return "nothing"
    names = words(" ".join(word for word in re.findall(r"\w+", recorded.description) if word[0].isupper()))
    names_another = any(len(word) >= SHORTEST and 0 < spread(word) < _COMMON for word in names)
    return None if own or names_another else "nothing"
