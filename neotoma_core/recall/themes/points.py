"""Texts as points: their weighted terms and, with a model, the vector of their message beside them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from neotoma_core.recall.embeddings.embedder import Embedder, Floats
from neotoma_core.recall.embeddings.vectors import Space

_MEANING_SHARE = 0.3
_SAME_CHAT = 0.35
"""How close in meaning two messages of one chat are, whatever they are about."""


class Point:
    """A sparse and a dense vector that count as one."""

    __slots__ = ("length", "meaning", "terms")

    def __init__(self, terms: dict[str, float], meaning: Floats | None) -> None:
        self.terms, self.meaning = terms, meaning
        self.length = math.sqrt(self._product(self, sum(weight * weight for weight in terms.values())))

    def cosine(self, other: "Point") -> float:
        """Return the cosine to another point, or 0 if either is empty."""
        few, many = (self.terms, other.terms) if len(self.terms) < len(other.terms) else (other.terms, self.terms)
        shared = sum([weight * many[term] for term, weight in few.items() if term in many])
        return self._product(other, shared) / (self.length * other.length or 1)

    def _product(self, other: "Point", of_terms: float) -> float:
        if self.meaning is None or other.meaning is None:
            return of_terms
        return (1 - _MEANING_SHARE) * of_terms + _MEANING_SHARE * float(self.meaning.dot(other.meaning))


def total(points: Iterable[Point]) -> Point:
    """Return the sum of some points, which has the direction of their centroid."""
    terms: dict[str, float] = {}
    meaning: Floats | None = None
    for point in points:
        for term, weight in point.terms.items():
            terms[term] = terms.get(term, 0.0) + weight
        if point.meaning is not None:
            meaning = point.meaning if meaning is None else meaning + point.meaning
    return Point(terms, meaning)


class Geometry:
    """How rare each term is among the facts, and any model's vectors."""

    def __init__(self, model: Embedder | None, space: Space | None) -> None:
        self._model, self._space = model, space
        self._uses: Counter[str] = Counter()
        self._texts = 0

    def count(self, terms: Iterable[str]) -> None:
        """Take note of one more text's terms."""
        self._uses.update(set(terms))
        self._texts += 1

    def weighted(self, terms: Sequence[str]) -> dict[str, float]:
        """Return terms weighted by their rarity, as a unit vector."""
        weights = {term: math.log(1 + (self._texts + 1) / (self._uses[term] + 1)) for term in terms}
        length = math.hypot(*weights.values())
        return {term: round(weight / length, 4) for term, weight in weights.items()}

    def point(self, weights: dict[str, float], message: int) -> Point:
        """Return the point of some weighted terms in a message."""
        return Point(weights, self._space.vector(message) if self._space else None)

    def floor(self, by_terms: float) -> float:
        """Return a threshold for cosines of terms as one for points."""
        if not self._model:
            return by_terms
        return (1 - _MEANING_SHARE) * by_terms + _MEANING_SHARE * self._model.cosine_at(_SAME_CHAT)
