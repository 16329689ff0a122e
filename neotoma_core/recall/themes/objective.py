"""xMemory's measure of a grouping into themes: sparsity plus semantics."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

_LEAST_SPREAD = 0.05


class Shape(NamedTuple):
    """A theme's size, its members' mean cosine to their centroid, and that centroid's cosine to the nearest other."""

    size: int
    cohesion: float
    nearest: float


class Objective:
    """The measure's sums over all themes, so that a change to a few is judged without visiting the rest."""

    def __init__(self, shapes: Collection[Shape]) -> None:
        sizes, cohesions, nearest = np.fromiter((x for shape in shapes for x in shape), float).reshape(-1, 3).T
        self._median = float(np.median(nearest)) if shapes else 0.0
        self._spread = max(float(np.median(abs(nearest - self._median))) if shapes else 0.0, _LEAST_SPREAD)
        semantics = cohesions @ np.exp(-((nearest - self._median) ** 2) / (2 * self._spread**2))
        self._sums = (len(shapes), int(sizes.sum()), int(sizes @ sizes), float(semantics))

    def value(self, removed: Iterable[Shape] = (), added: Iterable[Shape] = ()) -> float:
        """Return the measure as it would be with some themes in place of others."""
        themes, facts, squares, semantics = self._after(removed, added)
        return facts**2 / (themes * squares) + semantics / themes if themes else 0.0

    def replace(self, removed: Iterable[Shape], added: Iterable[Shape]) -> None:
        """Put some themes in place of others."""
        self._sums = self._after(removed, added)

    def _after(self, removed: Iterable[Shape], added: Iterable[Shape]) -> tuple[int, int, int, float]:
        themes, facts, squares, semantics = self._sums
        for sign, shapes in ((-1, removed), (1, added)):
            for size, cohesion, nearest in shapes:
                themes, facts, squares = themes + sign, facts + sign * size, squares + sign * size * size
                semantics += sign * cohesion * math.exp(-((nearest - self._median) ** 2) / (2 * self._spread**2))
        return themes, facts, squares, semantics
