"""Pairs the lines of two statements that list the same payments in other words, as a CSV and an OFX file do."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from neotoma_core.model.payments import currencies_agree

NEAR_DAYS = 5
"""How far apart two exports may date a payment: one has the day of the purchase, the other that of the booking."""
_RIVALS = 50


class Line(NamedTuple):
    """A payment as a statement lists it. `ids` has its own id, or those of the parts of a batch."""

    ids: tuple[str, ...]
    day: date
    amount: Decimal
    currency: str | None
    words: frozenset[str]
    batch: str = ""


class Overlap(NamedTuple):
    """The lines that two statements share, and how many others each has in the days that both cover."""

    pairs: list[tuple[Line, Line]]
    others: tuple[int, int]

    @property
    def is_run(self) -> bool:
        """Whether too much agrees for the equal payments of two accounts."""
        return len({one.amount for one, _ in self.pairs}) > 1 and len(self.pairs) > max(self.others)

    @property
    def alike(self) -> int:
        """The number of pairs that share a word."""
        return sum(_share_words(one, other) for one, other in self.pairs)


def overlap(mine: Sequence[Line], theirs: Sequence[Line], known: Sequence[tuple[Line, Line]] = ()) -> Overlap:
    """Pair two statements' lines one to one, beside the `known` pairs."""
    sides = (_batched(mine, theirs), _batched(theirs, mine))
    pairing = _Pairing(*sides, known)
    pairing.pair_off(0, _share_words)
    pairing.pair_off(0, lambda one, other: True)
    same_day = pairing.overlap()
    if not (pairing.covered(*mine) and pairing.covered(*theirs)):
        return same_day
    # Where an amount has a pair on its own day, one beyond the other statement's end is a payment of its own.
    punctual = {one.amount for one, _ in same_day.pairs}
    pairing = _Pairing(*sides, known)

    def is_alike(one: Line, other: Line) -> bool:
        return _share_words(one, other) and pairing.covered(one, other) > (one.amount in punctual)

    for days in range(NEAR_DAYS + 1):
        pairing.pair_off(days, is_alike)
    pairing.pair_off(0, lambda one, other: True)
    # Other days count only between statements that mostly agree, or a daily fare would pair with its neighbour.
    near = pairing.overlap()
    return near if len(near.pairs) > max(near.others) else same_day


def _share_words(one: Line, other: Line) -> bool:
    return not one.words.isdisjoint(other.words)


class _Pairing:
    def __init__(self, mine: list[Line], theirs: list[Line], known: Sequence[tuple[Line, Line]]) -> None:
        self._first = max(min(one.day for one in side) for side in (mine, theirs))
        self._last = min(max(one.day for one in side) for side in (mine, theirs))
        self._pairs, used = list(known), {line.ids for pair in known for line in pair}
        self._mine = [line for line in mine if line.ids not in used]
        self._theirs: dict[tuple[Decimal, int], list[Line]] = {}
        for line in theirs:
            if line.ids not in used:
                self._theirs.setdefault((line.amount, line.day.toordinal()), []).append(line)

    def covered(self, *lines: Line) -> int:
        """Count the lines in the days that both statements cover."""
        return sum(self._first <= one.day <= self._last for one in lines)

    def pair_off(self, days: int, fits: Callable[[Line, Line], bool]) -> None:
        """Pair the free lines of one amount that are some days apart, those that share most words first."""
        left = []
        for one in self._mine:
            near = (self._theirs.get((one.amount, one.day.toordinal() + shift), []) for shift in sorted({-days, days}))
            rivals = [other for held in near for other in held[:_RIVALS] if fits(one, other)]
            if rivals := [other for other in rivals if currencies_agree(one.currency, other.currency)]:
                best = max(rivals, key=lambda other: len(one.words & other.words))
                self._theirs[best.amount, best.day.toordinal()].remove(best)
                self._pairs.append((one, best))
            else:
                left.append(one)
        self._mine = left

    def overlap(self) -> Overlap:
        theirs = (line for held in self._theirs.values() for line in held)
        return Overlap(list(self._pairs), (self.covered(*self._mine), self.covered(*theirs)))


def _batched(lines: Sequence[Line], others: Sequence[Line]) -> list[Line]:
    """Return lines in which a batch is one line, where the other statement lists only its total."""
    batches: dict[str, list[Line]] = {}
    for line in lines:
        batches.setdefault(line.batch, []).append(line)
    found, listed = batches.pop("", []), {(one.amount, one.day) for one in others}
    for parts in batches.values():
        total = sum((one.amount for one in parts), Decimal())
        whole = parts[0]._replace(ids=tuple(one.ids[0] for one in parts), amount=total)
        found += [whole] if (total, whole.day) in listed else parts
    return found
