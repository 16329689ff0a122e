"""How the store's own texts write a word, which tells a name from an ordinary word in any language."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise

from neotoma_core.model.mentions.letters import plain

_SENTENCE = re.compile(r"[^.!?:;\n]+")
_WORD = re.compile(r"(?<![\w@/.#-])[^\W\d_]+(?![\w@/])")
_SAMPLED_LENGTH = 600
_CAPITALISED_NOUNS = 0.22
"""Above this share of capitalised words inside sentences, a language capitalises its nouns."""


class Counts:
    """How often each plain word is in lower case, and how often capitalised inside a sentence."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.lower: Counter[str] = Counter()
        self.capitalised: Counter[str] = Counter()
        self.alone: Counter[str] = Counter()
        for sentence in _SENTENCE.findall("\n".join(text[:_SAMPLED_LENGTH] for text in texts)):
            words = _WORD.findall(sentence)
            self.lower.update(filter(str.islower, words))
            for before, word in pairwise(words):
                if word.istitle():
                    self.capitalised[word] += 1
                    self.alone[word] += before.islower()
        for counter in (self.lower, self.capitalised, self.alone):
            for word in [word for word in counter if plain(word) != word]:
                counter[plain(word)] += counter.pop(word)


class Usage:
    """Answers from a sample of texts, which is read only if a question comes up."""

    def __init__(self, sample: Callable[[], Iterable[str]]) -> None:
        self._sample = sample

    @cached_property
    def _counts(self) -> Counts:
        return Counts(self._sample())

    def is_ordinary(self, word: str) -> bool:
        """Tell whether a word is written in lower case too often for that to be haste."""
        return self._counts.lower[word] * 3 > self._counts.capitalised[word]

    def is_name(self, word: str) -> bool:
        """Tell whether a word is seen capitalised inside sentences, and seldom in lower case."""
        return self._counts.capitalised[word] > 0 and not self.is_ordinary(word)

    def stands_alone(self, word: str) -> bool:
        """Tell whether a capitalised word is no mere end of names: a weekday, say, or a German noun."""
        counts = self._counts
        return not counts.lower[word] and counts.alone[word] * 3 >= max(counts.capitalised[word], 1)

    @cached_property
    def capitalises_nouns(self) -> bool:
        """Whether a capital says nothing, as in German."""
        capitalised = self._counts.alone.total()
        return capitalised > _CAPITALISED_NOUNS * (capitalised + self._counts.lower.total())
