"""Rows that look like payments, but only restate them as a balance or a total. Sums show them in any language."""

from collections.abc import Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from typing import NamedTuple

_NO_DIGITS = str.maketrans("", "", "0123456789")
_TELLING_DIGITS = 4


class Summaries(NamedTuple):
    """The places of the rows that are balances or totals, and of those that may be."""

    certain: Sequence[int] = ()
    doubted: Sequence[int] = ()


def summaries(amounts: Sequence[Decimal], texts: Sequence[str]) -> Summaries:
    """Find the balances and totals among one account's signed amounts, which may be oldest or newest first."""
    if len(amounts) < 3:
        return Summaries()
    for places in (range(len(amounts)), range(len(amounts))[::-1]):
        if _ends_in_totals(amounts[:: places.step]):
            return Summaries(sorted((places[0], *places[-3:])))
    labels = [text[:80].translate(_NO_DIGITS) for text in texts]
    ends = {labels[0], labels[-1]}
    stated = [at for at, label in enumerate(labels) if label in ends]
    # A card's balance falls with money in, just as an account's seems to when its rows are read backwards.
    way = next((way for way in (1, -1) if _follow(amounts, {*stated}, way)), 0)
    if not way or amounts[0] == amounts[-1] or not (others := {*labels} - ends):
        return Summaries()
    is_paired = _share_a_word(labels[0], labels[-1], others)
    is_telling = max(len(amounts[at].normalize().as_tuple().digits) for at in stated) >= _TELLING_DIGITS
    if len(amounts) - len(stated) < 2:
        return Summaries(stated) if is_paired and is_telling else Summaries((), stated if is_paired else ())
    if not (is_paired or is_telling):
        return Summaries((), stated)
    if is_paired or len(stated) > 2 or min(amounts) <= 0 <= max(amounts):
        return Summaries(stated)
    # A list of spending with its total adds up in the same way, and then the row at its other end is a payment.
    start, total = stated[::way]
    return Summaries([total], [start])


def _ends_in_totals(amounts: Sequence[Decimal]) -> bool:
    """Tell whether amounts are an opening balance, payments, the totals out and in, and a closing balance."""
    if len(amounts) < 5 or amounts[0] + amounts[-3] + amounts[-2] != amounts[-1]:
        return False
    payments = amounts[1:-3]
    return sorted(amounts[-3:-1]) == [sum(one for one in payments if one < 0), sum(one for one in payments if one > 0)]


def _follow(amounts: Sequence[Decimal], stated: set[int], way: int) -> bool:
    """Tell whether each stated amount is the first one, changed by the others before it."""
    moved = Decimal()
    for at, amount in enumerate(amounts):
        if at not in stated:
            moved += amount
        elif amount != amounts[0] + way * moved:
            return False
    return True


def _share_a_word(one: str, other: str, rest: set[str]) -> bool:
    """Tell whether two labels have a word, or a part of one, that none of the rest has."""
    one, other = one.casefold(), other.casefold()
    found = SequenceMatcher(None, one, other).find_longest_match()
    shared = "".join(filter(str.isalpha, word := one[found.a : found.a + found.size].strip()))
    # Two characters make a word in Chinese, Japanese and Korean.
    return len(shared) >= (2 if shared >= "\u1100" else 4) and not any(word in label.casefold() for label in rest)


def about(name: str, left_out: Sequence[str], doubted: Sequence[str]) -> list[str]:
    """Return the warnings for the places of the summaries in a file."""

    def listed(places: Sequence[str]) -> str:
        return ", ".join(places[:4]) + (f" and {len(places) - 4:,} more" if len(places) > 4 else "")

    found = [f"{name}: left out what adds up as a balance or a total ({listed(left_out)})."] if left_out else []
    if doubted:
        found.append(f"{name}: what may be a balance counts as a payment ({listed(doubted)}). If it is one, delete it.")
    return found
