"""Tells a name from an ordinary word: by how the store's own texts write it, and else by a dictionary."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import TypeAlias

from neotoma_core.model.mentions.letters import plain

Texts: TypeAlias = Callable[[], list[str]]

_SENTENCE = re.compile(r"[^.!?:;\n]+")
_WORD = re.compile(r"(?<![\w@/#-])[^\W\d_]+(?![\w@/])")
_LENGTH_READ = 600
_OFTEN = 20


class Counts:
    """How often some texts write each plain word in each way."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.opening: Counter[str] = Counter()
        self.lower: Counter[str] = Counter()
        self.careful: Counter[str] = Counter()
        """In lower case, in a sentence whose writer does use capitals."""
        self.capitalised: Counter[str] = Counter()
        self.alone: Counter[str] = Counter()
        """Capitalised, with no capitalised word beside it."""
        for sentence in _SENTENCE.findall("\n".join(text[:_LENGTH_READ] for text in texts)):
            words = _WORD.findall(sentence)
            self.lower.update(lower := [word for word in words if word.islower()])
            if words and words[0].istitle():
                self.opening[words[0]] += 1
                self.careful.update(lower)
            for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
                if word.istitle():
                    self.capitalised[word] += 1
                    self.alone[word] += before.islower() and not after.istitle()
        for counter in (self.opening, self.lower, self.careful, self.capitalised, self.alone):
            for word in [word for word in counter if plain(word) != word]:
                counter[plain(word)] += counter.pop(word)


@cache
def _dictionary(language: str) -> Mapping[str, str]:
    """Return the lemma of each word of a language, if simplemma has it. A name's lemma is capitalised."""
    from simplemma.strategies.dictionaries import StreamDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return StreamDictionaryFactory().get_dictionary(language) if language in SUPPORTED_LANGUAGES else {}


class Usage:
    """Answers from texts that hold an entity's names and a `sample` of all texts. Each is read only when needed."""

    def __init__(self, with_names: Texts, sample: Texts) -> None:
        self._with_names, self._sample = with_names, cache(sample)

    @cached_property
    def _own(self) -> Counts:
        return Counts(self._with_names())

    @cached_property
    def _all(self) -> Counts:
        return Counts(self._sample())

    @cached_property
    def language(self) -> str:
        """The language that most texts are in."""
        import chardet

        return chardet.detect(" ".join(text[:80] for text in self._sample()).encode())["language"] or "en"

    def _lemmas(self, word: str) -> list[str]:
        # Most people write some English beside their own language, and a few short texts do not show theirs.
        return [found for language in {self.language, "en"} if (found := _dictionary(language).get(word))]

    def _is_listed_as_word(self, word: str) -> bool:
        return any(map(str.islower, self._lemmas(word.lower())))

    def _is_listed_as_name(self, word: str) -> bool:
        return any(map(str.istitle, self._lemmas(word.title())))

    def is_ordinary(self, name: str) -> bool:
        """Tell whether one of the entity's names is also an ordinary word."""
        word, own = plain(name), self._own
        if not own.lower[word] and own.capitalised[word] + own.opening[word] >= _OFTEN:
            return False
        return own.careful[word] > max(own.capitalised[word], 1) or self._is_listed_as_word(name)

    def is_name_anywhere(self, name: str) -> bool:
        """Tell whether one of the entity's names is a name even where any word would have a capital."""
        is_never_lower = not self._own.lower[plain(name)]
        if is_never_lower and self._own.capitalised[plain(name)] > 1:
            return True
        return not self.is_ordinary(name) or (is_never_lower and self._is_listed_as_name(name))

    def is_no_name(self, word: str) -> bool:
        """Tell whether a word that opens a sentence has its capital for that reason alone."""
        if self._all.lower[plain(word)] > max(self._all.capitalised[plain(word)], 1):
            return True
        return self._is_listed_as_word(word) and not self._is_listed_as_name(word)

    def stands_alone(self, word: str) -> bool:
        """Tell whether a capitalised word is used by itself, as a weekday or a German noun is, and not to end names."""
        word, counts = plain(word), self._all
        return not counts.careful[word] and counts.alone[word] * 3 >= max(counts.capitalised[word], 1)
