"""Picks the passages of the best messages that are worth reading closely. A short message is its own passage."""

import math
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neotoma_core.recall.ranking.index_features import Matches, bm25, scaled
from neotoma_core.recall.ranking.layout import Floats, Ints
from neotoma_core.recall.transcript import Message, load, terms
from neotoma_core.store import LONG_TEXT, Reader

_USUAL_LENGTH = 300
_CHARACTERS_A_CANDIDATE = 1_000
_FEWEST_LONG = 5
_CLOSE = 0.5
_LENGTH_COST = 0.4


class Excerpt(NamedTuple):
    """A passage, with its message's place, its BM25, and how far it is `behind` its message's best, from 0 to 1."""

    place: int
    message: Message
    match: float
    behind: float = 0.0
    is_further: bool = False


def excerpts(reader: Reader, matches: Matches, places: Ints, cosines: Callable[[int], Floats]) -> list[Excerpt]:
    """Return each message's best passage, and its others that are nearly as good. `places` has the best first.

    Long texts are read only up to a total length, so that the time does not depend on how long a store's texts are.
    """
    lengths = matches.layout.lengths[places]
    is_long, allowed = lengths > LONG_TEXT, _CHARACTERS_A_CANDIDATE * len(places)
    places = places[~is_long | (np.cumsum(lengths * is_long) <= allowed) | (np.cumsum(is_long) <= _FEWEST_LONG)]
    found = []
    for place, message in zip(places.tolist(), load(reader, matches.layout.numbers[places]), strict=True):
        parts = message.divided()
        counts = [_counted(part.text) for part in parts]
        own = [_match(matches, matches.rarity, said, len(part.text)) for part, said in zip(parts, counts, strict=True)]
        if len(parts) == 1:
            found.append(Excerpt(place, message, own[0]))
            continue
        fit = _fit(matches, parts, counts, cosines(message.number))
        best, *others = np.argsort(-fit, kind="stable")[: len(places) + _FEWEST_LONG**2].tolist()
        found.append(Excerpt(place, parts[best], own[best]))
        found += [Excerpt(place, parts[n], own[n], 1 - fit[n], True) for n in others if fit[n] >= _CLOSE]
    return found


@lru_cache(maxsize=4096)
def _counted(text: str) -> Counter[str]:
    return Counter(terms(text))


def _match(matches: Matches, rarity: dict[str, float], said: Counter[str], length: int) -> float:
    uses = ((term, sum(map(said.__getitem__, matches.forms[term]))) for term in rarity)
    return sum(rarity[term] * bm25(count, length / _USUAL_LENGTH) for term, count in uses if count)


def _fit(matches: Matches, parts: list[Message], counts: list[Counter[str]], cosines: Floats) -> Floats:
    """Return how well each passage of one text fits for its length. A word that is all over the text says little."""
    rarity = {}
    for term, in_store in matches.rarity.items():
        users = sum(not said.keys().isdisjoint(matches.forms[term]) for said in counts)
        rarity[term] = (in_store + math.log((len(parts) + 1) / (users + 1))) ** 2
    fit = scaled(np.array([_match(matches, rarity, said, _USUAL_LENGTH) for said in counts]))
    if len(cosines) == len(parts):
        fit = fit + scaled(cosines - cosines.min())
    lengths = np.array([len(part.text) for part in parts])
    return scaled(fit * lengths.clip(min=_USUAL_LENGTH) ** -_LENGTH_COST)
