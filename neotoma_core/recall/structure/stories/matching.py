"""Finds the entities that a question names or is about."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import as_text
from neotoma_core.model.values.times import DAY
from neotoma_core.recall.structure import vocabulary
from neotoma_core.recall.text.words import ASKING, PARTIES, singular, stem, stems, telling, tokens
from neotoma_core.store import Reader, entity_queries, names

_MOST_WORDS = 12
_HITS = 40
_FINALISTS = 12
_CHANGES = 500
_STALE = 180 * DAY
# What a word is worth, by where an entity has it.
_NAME, _VALUE, _TYPE, _TEXT, _NEIGHBOUR = 1.0, 0.9, 0.7, 0.45, 0.35
_PRIOR = {"project": 0.3, "invoice": 0.2, "contact": 0.3, "company": 0.2, "transaction": -0.2}


@dataclass
class Match:
    """An entity, with the worth of each stem of the question that it has."""

    n: int
    type: str
    name: str
    worth: dict[str, float] = field(default_factory=dict)
    score: float = 0
    coverage: float = 0
    """The share of the question that it accounts for."""

    def credit(self, found: set[str], worth: float) -> None:
        """Note some stems, unless they are already worth more."""
        self.worth |= {one: max(worth, self.worth.get(one, 0)) for one in sorted(found)}

    @property
    def is_only_of_type(self) -> bool:
        """Whether the question names its type and nothing else of it."""
        return set(self.worth.values()) == {_TYPE}

    @property
    def named_by(self) -> set[str]:
        """The stems that are in its name, or are a whole value such as a role or a former status."""
        return {one for one, worth in self.worth.items() if worth >= _VALUE}


def matches(reader: Reader, words: list[str], types: list[str], people: Iterable[str] = ()) -> list[Match]:
    """Return the entities that have some of a question's words, the best first; of equals, the current one.

    `people` count as words even if they are as common as `will`.
    """
    words = [*people, *telling(words)][:_MOST_WORDS]
    known = vocabulary.type_words(reader, types)
    kinds = {stem(word): kind[0] for word in words if (kind := vocabulary.type_at([word], known))}
    soft = {stem(word) for word in words if word in ASKING}
    plurals = {stem(word) for word in words if singular(word) != word} & set(kinds)
    found, weights = _gathered(reader, words, types, kinds, plurals)
    weights |= {one: 0.3 * weights[one] for one in soft}
    for match in found.values():
        # "Books" means the type, and not Lantern Books or the book club.
        if match.named_by <= set(kinds) and match.type not in kinds.values():
            match.worth |= dict.fromkeys(match.worth.keys() & (kinds if match.type in PARTIES else plurals), _NEIGHBOUR)
        match.credit({one for one, kind in kinds.items() if kind == match.type}, _TYPE)
    ranked = [match for match in found.values() if set(match.worth) - soft]
    for match in ranked:
        _score(match, weights)
    finalists = sorted(ranked, key=lambda match: (-match.score, -match.n))[:_FINALISTS]
    times = {}
    for match in finalists:
        entity, ties = reader.entities.candidate(match.n), entity_queries.ties(reader, match.n)[-100:]
        for tie in ties:
            if tie.n in found:
                match.credit(set(found[tie.n].worth) - set(match.worth), _NEIGHBOUR)
        _score(match, weights)
        wanted = {word for word in words if word not in ASKING and not vocabulary.field_at([word], entity.lens)}
        near = {one for one, kind in kinds.items() if any(tie.type == kind for tie in ties)}
        match.coverage = sum(stem(word) in {*match.worth, *near} for word in wanted) / len(wanted) if wanted else 1
        latest = max(entity_queries.in_time_order(reader, [match.n, *(tie.n for tie in ties)]).values())
        is_over = is_closed(entity.snapshot.fields.get("status"))
        times[match.n] = (is_over, -latest, -match.n)
    projects = [match for match in finalists if match.type == "project"]
    for match in projects:
        is_over, age, _ = times[match.n]
        # A project that nobody closed is over too, once it has long been quieter than its namesake.
        match.score -= 0.15 * is_over + 0.25 * (age - min(times[one.n][1] for one in projects) > _STALE)
    return sorted(finalists, key=lambda match: (-round(match.score, 6), times[match.n]))


def _score(match: Match, weights: dict[str, float]) -> None:
    own = set(map(stem, telling(tokens(match.name))))
    # People leave the year out of "Barcelona trip 2027".
    size = sum(0.1 if one not in weights and re.fullmatch(r"(19|20)\d\d", one) else 1 for one in own)
    whole = len(own & set(weights)) / size if own else 0
    if match.type in PARTIES and match.named_by and not whole:
        whole = 0.7  # "The dentist" is all that such a name needs.
    prior = _PRIOR.get(match.type, 0) if match.named_by else 0
    match.score = sum(weights[one] * worth for one, worth in match.worth.items()) + 0.6 * whole + prior


def _gathered(
    reader: Reader, words: list[str], types: list[str], kinds: dict[str, str], plurals: set[str]
) -> tuple[dict[int, Match], dict[str, float]]:
    """Return the entities that have any word, now or formerly, and each word's weight by its rarity."""
    found: dict[int, Match] = {}
    weights: dict[str, float] = {}
    wanted = set(map(stem, words))

    def match_of(n: int) -> Match:
        if n not in found:
            entity = reader.entities.candidate(n)
            found[n] = Match(n, entity.lens.type, entity.name)
            found[n].credit(wanted & stems(entity.name), _NAME)
        return found[n]

    def take(hits: list[entity_queries.Hit], held: set[str]) -> None:
        for hit in hits:
            if hit.n not in found:
                match = found[hit.n] = Match(hit.n, hit.type, hit.name)
                match.credit(wanted & stems(hit.name), _NAME)
                for value in hit.body.split("\n")[:40]:
                    own = stems(value[:2000])
                    match.credit(wanted & own, _VALUE if own <= wanted and hit.type in PARTIES else _TEXT)
            found[hit.n].credit(held, _TEXT)

    for at, word in enumerate(words):
        hits = entity_queries.holding(reader, [word], types, _HITS)
        weights[stem(word)] = 1 + 1 / (1 + math.log(1 + len(hits)))
        if len(hits) == _HITS:
            hits += entity_queries.holding(reader, [word], types, _HITS, in_name=True)
            hits += entity_queries.holding(reader, [word], {"project", *PARTIES} & set(types), _HITS // 4, in_name=True)
            hits += entity_queries.holding(reader, words[max(0, at - 1) :][:2], types, _HITS // 4)
        take(hits, {stem(word)})
        if not any(stem(word) in stems(hit.name) for hit in hits):  # Hourly pay is about an hour, and a GP is a doctor.
            forms = [*vocabulary.other_words(word)[1:], *([f"{word}ly"] if word.isalpha() else [])]
            for hit in entity_queries.holding_any(reader, forms, types, _HITS // 4):
                is_named = any(vocabulary.means(word, one) for one in tokens(hit.name))
                match_of(hit.n).credit({stem(word)}, _VALUE if is_named else _TEXT)
        if any(map(str.isdigit, word)) or "@" in word:
            for entity in names.called(reader.entities, word, types, _HITS):
                if not entity.deleted:
                    match_of(entity.n).credit({stem(word)}, _NAME)
        if len(stem(word)) > 4:
            for n in entity_queries.linked_as(reader, stem(word), _HITS // 4):
                if reader.entities.candidate(n).lens.type in types:
                    match_of(n).credit({stem(word)}, _VALUE)
    for name in types:
        depth = _CHANGES * (10 if name in kinds.values() else 1)
        for n, fields in entity_queries.superseded(reader, name, sorted(wanted - set(kinds)), depth)[:_HITS]:
            for key, value in fields.items():
                if held := wanted & stems(as_text(value)):
                    match_of(n).credit(held, _VALUE if key in ("status", "state") else _TEXT)
    for one, name in kinds.items():
        latest = entity_queries.some(reader, name, _FINALISTS)
        # "The invoice" names the only one there is. Of several, the latest are a last resort.
        if len(latest) == 1 and name not in PARTIES:
            match_of(latest[0]).credit({one}, _VALUE)
        elif one in plurals or not any(match.named_by for match in found.values()):
            for n in latest:
                match_of(n)
    return found, weights
