"""Which way money goes, as a cell says it: `DR` beside an amount, or `debit` in a column of its own."""

import re
from functools import lru_cache

from neotoma_core.importers.tables.words import hint_of, role_of, word, words

OUT, IN = -1, 1
_MARKS = dict.fromkeys(words("dr, db, dbit, d, s, af, out, purchase, lastschrift, direct debit, prélèvement"), OUT)
_MARKS |= dict.fromkeys(words("cr, crdt, c, k, h, bij, in, refund"), IN)
_SIDES = {"money_out": OUT, "money_in": IN}
_TRANSLATED = re.compile(r"[^\x00-\u036f]{1,10}[ /(]{0,3}([A-Za-z]{2,10})\)?")
"""A word in another script with its English beside it."""
_WITH_DIRECTION = re.compile(
    r"(?P<before>(?:CR|DR) )?(?P<number>.*?[\d€£$)])\s*(?:(?P<after>CR|DR|DB|[SHCD])\.?|\((?P<inside>CR|DR)\)|\.?)",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def direction_of(cell: str) -> int:
    """Return the direction that a word such as `debit` or `H` gives, or 0."""
    if found := {"-": OUT, "+": IN}.get(cell.strip("()[]")) or _MARKS.get(word(cell)):
        return found
    if found_after := _TRANSLATED.fullmatch(cell):
        return direction_of(found_after[1])
    role = (role_of(cell, "transaction") or [hint_of(cell)])[0] if cell.isalpha() else ""
    return _SIDES.get(role, 0)


def split_direction(cell: str) -> tuple[str, int]:
    """Part an amount such as `12.50 DR` into its number and its direction."""
    if cell[-1:].isdigit() and not cell[0].isalpha():
        return cell, 0
    found = _WITH_DIRECTION.fullmatch(cell) if len(cell) <= 80 else None
    direction = found and (found["before"] or found["after"] or found["inside"])
    return (found["number"], direction_of(direction)) if found and direction else (cell, 0)
