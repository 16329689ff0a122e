"""Finds names that may be one name, without comparing names in pairs.

Words are compared with their neighbours in two sort orders. Each name is then looked up under the spellings that
those similar words, an initial or a dropped middle name would give it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import fuzz

from neotoma_core.model.values.name_parts import LEGAL_FORMS, TITLES
from neotoma_core.model.values.text import unaccented

WINDOW = 4

_WORD = re.compile(r"[^\s.,;:()&/'’\"-]+")
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_IGNORED = TITLES | LEGAL_FORMS

Words = tuple[str, ...]


def pairs_among(names: tuple[str, ...], of_people: bool) -> list[tuple[str, str, float]]:
    """Return the pairs of names that look alike, with how alike from 0 to 1."""
    # Names with different numbers are different things.
    blocks: dict[bytes, list[str]] = {}
    for name in names:
        blocks.setdefault(name.encode().translate(None, _NOT_DIGITS), []).append(name)
    pairs: dict[tuple[str, str], float] = {}
    for block in blocks.values():
        for one, other, score in _in_block(block, of_people) if len(block) > 1 else ():
            pairs.setdefault((min(one, other), max(one, other)), score)
    return [(*pair, score) for pair, score in sorted(pairs.items())]


lookalikes = lru_cache(maxsize=32)(pairs_among)
"""The same, remembered for the long lists of names that change seldom."""


def _words(name: str) -> Words:
    words = _WORD.findall(name if name.isascii() else unaccented(name))
    return tuple(words if _IGNORED.isdisjoint(words) else [w for w in words if w not in _IGNORED] or words) or (name,)


def _in_block(names: list[str], of_people: bool) -> Iterator[tuple[str, str, float]]:
    named = [(_words(name), name) for name in names]
    # People's names come in either order; spacing and punctuation count in none.
    for key in ("".join, lambda words: " ".join(sorted(words)))[: 1 + of_people]:
        keyed = sorted((key(words), name) for words, name in named)
        yield from ((one, other, 0.98) for (a, one), (b, other) in pairwise(keyed) if a == b)
    known = dict(named)
    vocabulary = {word for words in known for word in words}
    slips = _slips(vocabulary)
    firsts = {words[0] for words in known}
    starts = {word: [word[:n] for n in (1, *range(3, len(word))) if word[:n] in vocabulary] for word in firsts}
    for words, name in known.items():
        for place, word in enumerate(words):
            for like, score in slips.get(word, ()):
                other = known.get((*words[:place], like, *words[place + 1 :]))
                if other and (len(words) > 1 or score >= 88):
                    yield name, other, round(fuzz.ratio(name, other) / 100, 2)
        if of_people and len(words) > 1 and (starts[words[0]] or len(words) > 2):
            shorter = [(start, *words[1:]) for start in starts[words[0]]] + [(words[0], words[-1])]
            yield from ((name, known[short], 0.75) for short in shorter if short != words and short in known)


def _slips(vocabulary: set[str]) -> dict[str, set[tuple[str, float]]]:
    """Return, for a word, the words that a typing error could make of it, with how alike they are."""
    slips: dict[str, set[tuple[str, float]]] = {}
    words = [word for word in vocabulary if len(word) >= 3]
    for ordered in (sorted(words), sorted(words, key=lambda word: word[::-1])):
        for distance in range(1, WINDOW + 1):
            for one, other in zip(ordered, ordered[distance:], strict=False):
                if score := fuzz.ratio(one, other, score_cutoff=80):
                    slips.setdefault(min(one, other), set()).add((max(one, other), score))
    return slips
