"""Folds sentences into facts and groups facts into themes, comparing each with a few candidates only."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from neotoma_core.recall.text.repeats import is_repeat
from neotoma_core.recall.themes.objective import Objective, Shape
from neotoma_core.recall.themes.points import Geometry, Point, total
from neotoma_core.recall.themes.sentences import Sentence

MOST_FACTS = 12

_JOINS = 0.25
_IN_CONTEXT = 0.15
_MERGES = 0.2
_RELATES = 0.3
_SMALL = 2
_CUTS = (4, 6, 7, 9)
_TERMS_LOOKED_UP = 6
_LATEST_A_TERM = 32
_CANDIDATES = 8
_LATEST_BESIDE = 36
_MOST_RELATED = 3


@dataclass(slots=True)
class FactNode:
    """A sentence that stands for all its repeats."""

    id: int
    key: int
    sentence: str
    point: Point
    theme: int = 0


@dataclass(slots=True)
class Theme:
    """Some facts, whose sum is worked out only when it is needed."""

    facts: list[FactNode]
    shape: Shape
    summed: Point | None = None

    @property
    def centre(self) -> Point:
        if self.summed is None:
            self.summed = total(fact.point for fact in self.facts)
        return self.summed


@dataclass
class Changes:
    """The facts and themes that differ from what is stored."""

    facts: set[int] = field(default_factory=set)
    themes: set[int] = field(default_factory=set)
    related: list[tuple[int, int, float]] = field(default_factory=list)


class Grouping:
    """All facts and themes, with an inverted index from terms to facts."""

    def __init__(
        self, geometry: Geometry, facts: Iterable[FactNode], shapes: Iterable[tuple[int, float, float]]
    ) -> None:
        self.facts: dict[int, FactNode] = {}
        self._geometry = geometry
        self._by_key: dict[int, tuple[FactNode, ...]] = {}
        self._by_term: dict[str, list[FactNode]] = defaultdict(list)
        members: dict[int, list[FactNode]] = defaultdict(list)
        for fact in facts:
            self._index(fact)
            members[fact.theme].append(fact)
        self.themes = {n: Theme(members[n], Shape(len(members[n]), *rest)) for n, *rest in shapes}
        self._last_fact, self._last_theme = max(self.facts, default=0), max(self.themes, default=0)
        self._begin()

    def _begin(self) -> None:
        self._changes = Changes()
        self._context: dict[int, list[tuple[Sequence[int], int]]] = {}
        self._objective = Objective([theme.shape for theme in self.themes.values()])

    def add(self, sentence: Sentence, message: int, episode: Sequence[int], sitting: Sequence[int]) -> int:
        """Return the fact that a sentence repeats, or else make it one and give it a theme.

        `episode` and `sitting` hold the facts that were said with it, and may grow until `settle`.
        """
        for known in self._by_key.get(sentence.key, ()):
            if is_repeat(known.sentence, sentence.text):
                return known.id
        self._last_fact += 1
        point = self._geometry.point(self._geometry.weighted(sentence.terms), message)
        fact = FactNode(self._last_fact, sentence.key, sentence.text, point)
        near = self._candidates(point)
        closest = heapq.nlargest(_MOST_RELATED, ((point.cosine(other.point), other.id) for other in near))
        floor = self._geometry.floor(_RELATES)
        self._changes.related += [(fact.id, other, cosine) for cosine, other in closest if cosine >= floor]
        self._index(fact)
        self._context[fact.id] = [(episode, len(episode)), (sitting, len(sitting))]
        beside = {self.facts[number].theme for number in episode[-_LATEST_BESIDE:]}
        self._place(fact, list(dict.fromkeys([*(other.theme for other in near), *sorted(beside)])), beside)
        return fact.id

    def settle(self, shrunk: Iterable[int] = ()) -> Changes:
        """Merge the small themes that have changed where the objective gains by it, and return all changes."""
        for step in (self._merge, self._merge_by_context):
            for number in sorted(self._changes.themes.union(shrunk)):
                if number in self.themes and len(self.themes[number].facts) <= _SMALL:
                    step(number)
        changes = self._changes
        self._begin()
        return changes

    def _index(self, fact: FactNode) -> None:
        self.facts[fact.id] = fact
        self._by_key[fact.key] = (*self._by_key.get(fact.key, ())[-_LATEST_A_TERM:], fact)
        for term in fact.point.terms:
            self._by_term[term].append(fact)

    def _candidates(self, point: Point) -> list[FactNode]:
        """Return the recent facts that share most of a point's rarest terms."""
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(point.terms, key=point.terms.__getitem__)[-_TERMS_LOOKED_UP:]:
            weight = point.terms[term]
            for fact in self._by_term.get(term, [])[-_LATEST_A_TERM:]:
                scores[fact.id] += weight * fact.point.terms[term]
        return [self.facts[number] for number in sorted(scores, key=scores.__getitem__, reverse=True)[:_CANDIDATES]]

    def _ranked(self, point: Point, themes: Iterable[int]) -> list[tuple[float, int]]:
        return sorted(((point.cosine(self.themes[number].centre), number) for number in themes), reverse=True)

    def _place(self, fact: FactNode, near: list[int], beside: set[int]) -> None:
        # A shared word says more where two sentences were also said together.
        ranked = [(cosine + _IN_CONTEXT * (n in beside), n) for cosine, n in self._ranked(fact.point, near)]
        ranked.sort(reverse=True)
        if not ranked or ranked[0][0] < self._geometry.floor(_JOINS):
            nearest = fact.point.cosine(self.themes[ranked[0][1]].centre) if ranked else 0.0
            self._replace([], [Theme([fact], Shape(1, 1.0, nearest), fact.point)])
            return
        home = self.themes[ranked[0][1]]
        others = [self.themes[number].centre for _, number in ranked[1:3]]
        facts = [*home.facts, fact]
        if len(facts) <= MOST_FACTS:
            self._replace([ranked[0][1]], [_theme(facts, total([home.centre, fact.point]), others)])
            return
        best = max(_splits(facts, others), key=lambda two: self._objective.value([home.shape], [t.shape for t in two]))
        self._replace([ranked[0][1]], best)

    def _merge(self, number: int) -> None:
        small = self.themes[number]
        near = dict.fromkeys(fact.theme for fact in self._candidates(small.centre) if fact.theme != number)
        ranked = self._ranked(small.centre, near)[:3]
        best, chosen = self._objective.value(), None
        for cosine, other in ranked:
            theme = self.themes[other]
            if cosine >= self._geometry.floor(_MERGES) and len(theme.facts) + len(small.facts) <= MOST_FACTS:
                others = [self.themes[third].centre for _, third in ranked if third != other]
                merged = _theme([*theme.facts, *small.facts], total([theme.centre, small.centre]), others)
                if (value := self._objective.value([theme.shape, small.shape], [merged.shape])) > best:
                    best, chosen = value, (other, merged)
        if chosen:
            self._replace([chosen[0], number], [chosen[1]])

    def _merge_by_context(self, number: int) -> None:
        """Merge a small theme that has no similar one into the theme of the neighbouring sentences."""
        small = self.themes[number]
        votes: dict[int, float] = defaultdict(float)
        for fact in small.facts:
            for weight, (others, place) in zip((1, 0.2), self._context.get(fact.id, ()), strict=False):
                for at in range(max(0, place - MOST_FACTS), min(len(others), place + MOST_FACTS)):
                    votes[self.facts[others[at]].theme] += weight / (1 + abs(at - place))
        room = MOST_FACTS - len(small.facts)
        if hosts := [n for n in votes if n != number and len(self.themes[n].facts) <= room]:
            host = self.themes[chosen := max(hosts, key=votes.__getitem__)]
            merged = _theme([*host.facts, *small.facts], total([host.centre, small.centre]), [])
            merged.shape = merged.shape._replace(nearest=host.shape.nearest)
            self._replace([chosen, number], [merged])

    def _replace(self, numbers: list[int], themes: Sequence[Theme]) -> None:
        """Put themes in place of others. The first keeps the first's number."""
        self._objective.replace([self.themes.pop(number).shape for number in numbers], [t.shape for t in themes])
        self._changes.themes.update(numbers)
        for place, theme in enumerate(themes):
            if place or not numbers:
                self._last_theme += 1
            number = self._last_theme if place or not numbers else numbers[0]
            self.themes[number] = theme
            self._changes.themes.add(number)
            for fact in theme.facts:
                if fact.theme != number:
                    fact.theme = number
                    self._changes.facts.add(fact.id)


def _theme(facts: list[FactNode], centre: Point, others: Iterable[Point]) -> Theme:
    # For unit vectors, the mean cosine to their centroid is the length of their mean.
    shape = Shape(len(facts), centre.length / len(facts), max(map(centre.cosine, others), default=0.0))
    return Theme(facts, shape, centre)


def _splits(facts: list[FactNode], others: list[Point]) -> Iterable[tuple[Theme, Theme]]:
    """Yield ways to halve a theme, along the line between the centres of its two most different parts."""
    whole = total(fact.point for fact in facts)
    one = min((fact.point for fact in facts), key=whole.cosine)
    other = min((fact.point for fact in facts), key=one.cosine)
    for _ in range(2):
        facts = [
            facts[n] for _, n in sorted((one.cosine(f.point) - other.cosine(f.point), n) for n, f in enumerate(facts))
        ]
        other, one = (total(fact.point for fact in half) for half in (facts[:6], facts[6:]))
    for cut in _CUTS:
        left, right = (total(fact.point for fact in half) for half in (facts[:cut], facts[cut:]))
        yield _theme(facts[:cut], left, [right, *others]), _theme(facts[cut:], right, [left, *others])
