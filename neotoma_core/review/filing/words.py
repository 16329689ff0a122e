"""Splits names and bank lines into words, and compares words as banks spell them."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from neotoma_core.model.values.phrases import words_of
from neotoma_core.model.values.times import MONTH_NUMBERS


class Gap(IntEnum):
    """What follows a word. A name does not go on past a `BREAK`, and a rule's phrase cannot span a number."""

    SPACE = 0
    STAR = 1
    BREAK = 2
    END = 3
    STORE_NUMBER = 4
    REFERENCE = 5
    DOMAIN = 6


class Word(NamedTuple):
    """A word as written, the key by which it is compared, and what follows it."""

    text: str
    key: str
    gap: Gap
    has_colon: bool = False


Words = tuple[Word, ...]

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"
_PIECE = re.compile(
    rf"""(?P<word>
         (?:^\d\s|\d[-&]?){_LETTER}{{5,}}(?!\d)  # 7-Eleven.
       | (?:\d&\d|\d{_LETTER}|{_LETTER}\d)(?![^\s*,])  # 1&1, 3M and O2.
       | {_LETTER}(?:(?:[-.]|\s&\s){_LETTER})+(?![^\W_])  # H-E-B, S.A. and M & S.
       | {_LETTER}{{4,}}(?=\d+(?!\w))  # A name that touches a number.
       | {_LETTER}+(?:['’`&]{_LETTER}+)*(?![^\W_]))
       (?P<domain>(?<=\w{{3}})(?:\.[a-z]{{2,3}}){{1,2}}(?![^\W\d]))?
     | (?P<store>{_LETTER}?-?0*\d{{2,5}}(?![^\W_]|[-./:,]\d))
     | (?P<reference>[^\W_]+(?:[-./:,]\d[^\W_]*)*)
     | (?P<star>\*)
     | (?P<break>[/|:;(@]|\s-\s|\s\s|\s(?=[a-z]{{3,}}(?:\.[a-z]{{2,}})+))""",
    re.VERBOSE | re.IGNORECASE,
)
_WEB = re.compile(r"\b(?:https?://|www\.)", re.IGNORECASE)
_CLOSING_DAY = re.compile(rf"(?<=\s\d\d) ?(?:{'|'.join(MONTH_NUMBERS)})(?: ?\d{{2,4}})?$", re.IGNORECASE)
_GAPS = {"store": Gap.STORE_NUMBER, "reference": Gap.REFERENCE, "star": Gap.STAR, "break": Gap.BREAK}
_LIGATURES = str.maketrans({"æ": "a", "œ": "o", "þ": "th", "ð": "d"})
_DIGRAPH = re.compile(r"(?<=[aou])e|(?<=a)a")
_VOWELS = dict.fromkeys(map(ord, "aeiou"))


@lru_cache(maxsize=65_536)
def key_of(word: str) -> str:
    """Return a form in which Müller, MUELLER and MULLER are one, as are Søren and SOEREN."""
    return _DIGRAPH.sub("", "".join(words_of(word)).translate(_LIGATURES))


def split(text: str) -> Words:
    """Return the words of a text, less its numbers, references, closing date and the endings of web addresses."""
    texts, gaps, colons = list[str](), list[Gap](), list[bool]()
    for piece in _PIECE.finditer(_CLOSING_DAY.sub("", _WEB.sub("", text).strip())):
        if piece["word"]:
            texts.append(piece["word"])
            colons.append(piece.string.startswith((":", " :"), piece.end()))
            gaps.append(Gap.DOMAIN if piece["domain"] else Gap.SPACE)
        elif gaps and gaps[-1] < Gap.STORE_NUMBER:
            gaps[-1] = max(gaps[-1], _GAPS[piece.lastgroup or ""])
    if gaps:
        gaps[-1] = max(gaps[-1], Gap.END)
    return tuple(map(Word, texts, map(key_of, texts), gaps, colons))


def keys(words: Sequence[Word]) -> tuple[str, ...]:
    """Return the keys of some words."""
    return tuple(word.key for word in words)


def written(words: Sequence[Word]) -> str:
    """Return some words as text."""
    return " ".join(word.text for word in words)


def first_part(words: Words, until: Gap = Gap.BREAK) -> Words:
    """Return the words up to the first gap that is as wide as `until`."""
    return words[: next((place for place, word in enumerate(words, 1) if word.gap >= until), len(words))]


def is_short_for(short: str, long: str) -> bool:
    """Tell whether a word is another without most of its vowels, as GRP is and AMZN."""
    if len(short) < 3 or len(long) - len(short) < 2 or short[0] != long[0] or short[1:] != short[1:].translate(_VOWELS):
        return False
    letters = iter(long)
    return all(letter in letters for letter in short)


def are_alike(one: Word, other: Word) -> bool:
    """Tell whether two words within a name are one: the same, cut short, abbreviated or in the plural."""
    short, long = (one, other) if len(one.key) <= len(other.key) else (other, one)
    if long.key.startswith(short.key):
        return short.key == long.key or len(short.key) >= 3 or short.gap >= Gap.BREAK
    is_plural = len(short.key) > 3 and long.key.startswith(short.key.removesuffix("s"))
    return is_plural or is_short_for(short.key, long.key)


def agreeing(one: Words, other: Words) -> tuple[int, int]:
    """Return how many words at the start of each of two names agree, whatever the spaces between them."""
    here = there = 0
    while here < len(one) and there < len(other):
        if runs := _run_together(one[here].key, other[there:]):
            here, there = here + 1, there + runs
        elif runs := _run_together(other[there].key, one[here:]):
            here, there = here + runs, there + 1
        elif are_alike(one[here], other[there]) if here else _start_alike(one[0], other[0]):
            here, there = here + 1, there + 1
        else:
            break
    return here, there


def _start_alike(one: Word, other: Word) -> bool:
    """Compare first words, of which a shorter one is mostly another name: Shell is not Shelley."""
    short, long = (one, other) if len(one.key) <= len(other.key) else (other, one)
    if long.key.startswith(short.key):
        is_cut = len(short.key) >= 7 and short.gap >= Gap.BREAK
        return is_cut or long.key == short.key or (len(short.key) > 4 and long.key == f"{short.key}s")
    return len(short.key) > 3 and is_short_for(short.key, long.key)


def _run_together(key: str, words: Words) -> int:
    """Return how many words, two at least, make up a key, or 0. The last of them may be cut short on either side."""
    for count, word in enumerate(words[:4], 1):
        last = key.removesuffix("s") if len(key) > 3 else key
        if count > 1 and (
            key == word.key or (len(key) > 2 and word.key.startswith(last)) or is_short_for(key, word.key)
        ):
            return count
        if not key.startswith(word.key) or key == word.key:
            return 0
        if count > 1 and len(word.key) > 2 and (key == f"{word.key}s" or count == len(words)):
            return count
        key = key.removeprefix(word.key)
    return 0


def heading(words: Words) -> str:
    """Return the first few consonants of a name. Names that agree in two words mostly have the same."""
    letters = "".join(keys(words[:4]))
    return letters[:1] + letters[1:].translate(_VOWELS)[:3]
