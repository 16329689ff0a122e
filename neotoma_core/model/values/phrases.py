"""Finds words in a text whatever their case, accents, punctuation and the spaces between them."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from neotoma_core.model.values.text import unaccented
from neotoma_core.model.values.words import prepared

# The vowel signs of Indic scripts are no letters to `re`, yet they are part of a word.
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963\u0970-\u0dff])+|\d+")
_ASCII_WORD = re.compile(r"[a-z]+|[0-9]+")


def words_of(text: str) -> list[str]:
    """Return a text's words, folded. A number is a word of its own, even where it touches letters."""
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else _WORD.findall(prepared(unaccented(text)))


class Joined(NamedTuple):
    """A text's words run together, with the offsets at which a word starts or ends."""

    letters: str
    edges: list[int]


def joined(text: str) -> Joined:
    """Prepare a text to be searched for phrases."""
    words = words_of(text)
    return Joined("".join(words), list(accumulate(map(len, words), initial=0)))


class Phrase(NamedTuple):
    """Words run together. If it `is_open`, the last of them may go on."""

    letters: str
    is_open: bool

    def stands_in(self, text: Joined) -> bool:
        """Tell whether a text holds the phrase, from the start of one word to the end of another."""
        start = text.letters.find(self.letters)
        while start >= 0:
            if start in text.edges and (self.is_open or start + len(self.letters) in text.edges):
                return True
            start = text.letters.find(self.letters, start + 1)
        return False


def phrases_of(pattern: str) -> list[Phrase]:
    """Return the alternatives in a pattern such as `grey heron|the heron*`."""
    parts = pattern.strip("\"'").split("|")
    return [Phrase("".join(words_of(part)), part.rstrip().endswith("*")) for part in parts]


def holds(text: str, phrases: Iterable[Phrase]) -> bool:
    """Tell whether a text holds any of some phrases."""
    searched = joined(text)
    return any(phrase.stands_in(searched) for phrase in phrases)
