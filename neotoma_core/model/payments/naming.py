"""Finds a name or a reference in the clipped words of a bank's line."""

import re
from functools import lru_cache

from neotoma_core.model.payments import Party
from neotoma_core.model.values.name_parts import LEGAL_FORMS_IN_PAYMENTS
from neotoma_core.model.values.text import fold, unaccented

SHORTEST = 3
_RUN_TOGETHER = 5
_IGNORED = LEGAL_FORMS_IN_PAYMENTS | {"the", "and"}
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "æ": "ae"})
_LETTERS = re.compile(r"[^\W\d_]+")


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """Return the runs of letters in a text, without case, accents or a firm's legal form."""
    found = _LETTERS.findall(re.sub("['’]", "", unaccented(text)))
    return tuple(word for word in found if word not in _IGNORED)


def spellings(text: str) -> set[tuple[str, ...]]:
    """Return a text's words as they are, and as a bank spells them that writes ü as ue."""
    return {words(text), words(fold(text).translate(_SPELT_OUT))}


def holds(text: str, word: str) -> bool:
    """Tell whether a text has a word: whole, cut short, or run together with others."""
    if not word.isascii() and ord(word[0]) >= 0xE00:  # Scripts without spaces.
        return word in "".join(words(text))
    if len(word) >= _RUN_TOGETHER and word in "".join(words(text)):
        return True
    return any(one == word or _is_cut(one, word) or _is_cut(word, one) for one in words(text))


def _is_cut(short: str, long: str) -> bool:
    return len(short) > SHORTEST and long.startswith(short)


def share_named(party: Party, text: str) -> float:
    """Return how much of a party's name stands in a text, from 0 to 1. An initial counts beside a whole word."""

    def share(name: tuple[str, ...]) -> float:
        if "".join(name) in words(text):
            return 1
        found = {word for word in name if holds(text, word)}
        if len(found) < len(set(name)) and all(len(word) < SHORTEST for word in found):
            return 0
        return sum(word in found or word[0] in words(text) for word in name) / len(name)

    return max((share(one) for name in party.names for one in spellings(name) if one), default=0)


def _parts(text: str) -> list[str]:
    return [part.lstrip("0") or "0" for part in re.findall(r"[^\W\d_]+|\d+", unaccented(text))]


def forms_of(number: str) -> set[str]:
    """Return the forms in which a payer may quote an invoice's number: whole, or by its digits alone."""
    whole = ("".join(_parts(number)), "".join(filter(str.isalnum, unaccented(number))))
    digits = ("".join(filter(str.isdigit, one)) for one in whole)
    return {one for one in (*whole, *digits) if len(one) >= SHORTEST and not one.isalpha()}


def references_in(text: str) -> set[str]:
    """Return what in a text may be an invoice's number, however it is spaced and punctuated."""
    parts = _parts(text)
    return {"".join(parts[start : start + size]) for start in range(len(parts)) for size in range(1, 6)}
