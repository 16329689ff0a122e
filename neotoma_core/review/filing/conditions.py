"""Writes the conditions that catch one payee's lines, now and next month, and no line of another's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from neotoma_core.model.values.phrases import Joined, Phrase, holds, joined, phrases_of, words_of
from neotoma_core.review.filing.lines import Spelling
from neotoma_core.review.filing.matches import Rule
from neotoma_core.review.filing.words import Gap, first_part, written

_PER_CONDITION = 60
_CHECKED = 500


class Catch(NamedTuple):
    """A spelling, the phrase that catches it, and any word that must also stand in the line."""

    spelling: Spelling
    phrase: str
    also: str = ""


class Search:
    """Finds the spellings that hold each of some phrases, in one pass over them all."""

    def __init__(self, phrases: Iterable[str], spellings: Iterable[Spelling]) -> None:
        self._by_letters: dict[str, set[Phrase]] = defaultdict(set)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._found: dict[tuple[str, Phrase], list[tuple[Spelling, str]]] = defaultdict(list)
        for phrase in {one for text in phrases for one in phrases_of(text)}:
            self._by_letters[phrase.letters].add(phrase)
            self._lengths[phrase.letters[:2]].add(len(phrase.letters))
        for spelling in spellings:
            texts = {(spelling.field, text) for text in spelling.texts}
            texts |= {("description", line.description) for line in spelling.lines if line.description}
            for field, text in sorted(texts):
                for phrase in set(self._within(text)):
                    self._found[field, phrase].append((spelling, text))

    def _within(self, text: str) -> Iterator[Phrase]:
        letters, edges = joined(text)
        for start in edges:
            for length in self._lengths.get(letters[start : start + 2], ()):
                for phrase in self._by_letters.get(letters[start : start + length], ()):
                    if phrase.is_open or start + length in edges:
                        yield phrase

    def holding(self, field: str, phrase: str) -> list[tuple[Spelling, str]]:
        """Return the spellings, each with a text, in whose field a phrase stands."""
        return self._found.get((field, phrases_of(phrase)[0]), [])


def rules_for(catches: Sequence[Catch], search: Search, phrase_of: dict[Spelling, str]) -> list[Rule]:
    """Return the rules for one payee. `phrase_of` gives the phrase by which any other line is kept out."""
    own = {catch.spelling for catch in catches}
    grouped: dict[tuple[str, str], list[Catch]] = defaultdict(list)
    for catch in catches:
        grouped[catch.spelling.field, catch.also].append(catch)
    rules = []
    for (field, also), some in sorted(grouped.items()):
        phrases = _fewest(catch.phrase for catch in some)
        texts = sorted(text for catch in some for text in catch.spelling.texts)
        sample = [joined(text) for text in texts[:: 1 + len(texts) // _CHECKED]]
        others: dict[str, set[str]] = defaultdict(set)
        for other, text in (one for phrase in phrases for one in search.holding(field, phrase)):
            is_caught = other not in own and (not also or holds(text, phrases_of(also)))
            if is_caught and phrase_of[other] not in others[other.field]:
                others[other.field] |= _keeping_out(other, phrase_of[other], sample if other.field == field else [])
        where = [f"{field}:{also}"] if also else []
        where += [f"{name}!:{part}" for name in sorted(others) for part in _alternatives(_fewest(others[name]))]
        rules += [Rule("transaction", (f"{field}:{part}", *where), "counterparty") for part in _alternatives(phrases)]
    return rules


def _keeping_out(other: Spelling, phrase: str, own: list[Joined]) -> set[str]:
    """Return the shortest phrase that stands in another payee's line and in none of one's own, if there is one."""
    name = first_part(other.rest, Gap.STORE_NUMBER)
    runs = [name[:end] for end in range(2, len(name) + 1)] + [first_part(other.words, Gap.STORE_NUMBER)]
    tried = [phrase, *map(written, runs), *(word.text for word in other.words if len(word.key) > 2)]
    return next(({one} for one in tried if one and not any(map(phrases_of(one)[0].stands_in, own))), set())


def _fewest(phrases: Iterable[str]) -> list[str]:
    """Drop the phrases that a shorter one among them covers."""
    kept: dict[Phrase, str] = {}
    for text in sorted(set(phrases), key=lambda one: (len("".join(words_of(one))), not one.endswith("*"), one)):
        phrase, (letters, edges) = phrases_of(text)[0], joined(text)
        within = [Phrase(letters[start:end], True) for start in edges for end in range(start + 1, len(letters) + 1)]
        within += [] if phrase.is_open else [Phrase(letters[start:end], False) for start, end in combinations(edges, 2)]
        if not any(one in kept for one in within):
            kept[phrase] = text
    return sorted(kept.values())


def _alternatives(phrases: list[str]) -> list[str]:
    return ["|".join(phrases[at : at + _PER_CONDITION]) for at in range(0, len(phrases), _PER_CONDITION)]
