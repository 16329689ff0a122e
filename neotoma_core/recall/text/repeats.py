"""Tells whether two texts say the same thing. A wrong fold hides a fact, so doubt means no."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from neotoma_core.model.values.text import unaccented, word_set
from neotoma_core.model.values.times import MONTHS, WEEKDAYS
from neotoma_core.model.values.words import prepared
from neotoma_core.recall.periods import RELATIVE_WORDS

_TOKEN = re.compile(
    r"(?:(?<!\w)[-−])?\d+(?:[.,:/-]\d+)*\w*"
    r"|[^\s!-/:-@\[-`{-~\u2010-\u2027\u3001\u3002]+(?:'\w+)?"
    r"|[$%<>=+#.!?:\u3002]"
)
_STOPS = ".!?:\u3002"
_PLURAL = re.compile(r"(?<=\w{3})(?:(?:(?<=ss)|(?<=[xh]))es|(?<!s)s)$")
_ASIDES = re.compile(
    r"\b(?:(?:as|like) (?:i|we) (?:said|mentioned|told you)(?: before| earlier)?|(?:just )?(?:so|as) you know"
    r"|(?:do not|don't) forget(?= that|[,:])|(?:keep|bear) in mind|once (?:again|more)|to be (?:clear|honest)"
    r"|for the record|by the way|of course|in case you forgot|one more time|in fact|for your information"
    r"|(?:quick )?(?:reminder|note|remember)(?= that|[,:])|(?:well|oh|ok|okay|yes|yeah)(?=,))\b",
    re.IGNORECASE,
)
# Words that a rephrasing adds or drops freely. Every other word must be in both texts.
_FILLERS = word_set(
    "a an the am is are be has have do does that it of to and so just really very actually basically honestly"
    " definitely certainly absolutely totally truly indeed simply also again still though anyway please btw fyi"
)
_NEGATIONS = word_set("no not cannot dont doesnt isnt arent havent hasnt")
_BINDING = word_set("not never to of from for with before after than over under")
NUMBERS = word_set(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion half"
)
_DAYS = word_set(" ".join((*WEEKDAYS, *MONTHS)).lower())
_PERSONS = word_set("i we you he she they")
_SAME = {"me": "i", "my": "i", "us": "we", "our": "we", "your": "you", "allergy": "allergic", "favourite": "favorite"}
_CONTRACTED = {"ca": "can", "wo": "will", "ll": "will", "d": "would"}


class Word(NamedTuple):
    """A content word. Its `base` drops only a plural, since tense matters. A capital inside a sentence marks a name."""

    base: str
    spelt: str
    has_capital: bool = False
    is_name: bool = False
    owns: bool = False


class Gist(NamedTuple):
    """A text's content words in order, and what follows each word such as `not` or `to`."""

    words: tuple[Word, ...]
    bound: tuple[tuple[str, str], ...]
    key: str
    """What all repeats of a text share, so that they are found without comparing pairs."""


def is_repeat(one: str, other: str) -> bool:
    """Say whether two texts differ only in fillers, case, and an order that leaves the meaning alone."""
    if one == other:
        return True
    first, second = gist(one), gist(other)
    if not first.words or first.key != second.key:
        return False
    both = (*first.words, *second.words)
    names = {word.base for word in both if word.is_name} | _PERSONS
    # A plural is another number, or another name, except where `price of tickets` became `ticket price`.
    turned = _pairs(first) & {(after, before) for before, after in _pairs(second)}
    loose = {base for pair in turned if names.isdisjoint(pair) and RELATIVE_WORDS.isdisjoint(pair) for base in pair}
    loose = loose - {word.base for word in both if word.has_capital} | set(_SAME.values())
    binding = {word for word, _ in first.bound} & {word for word, _ in second.bound}
    roles = [_roles(found, names, loose, binding) for found in (first, second)]
    return roles[0] == roles[1] and not _is_swap(first.words, second.words)


@lru_cache(maxsize=8192)
def gist(text: str) -> Gist:
    """Return what is compared of a text."""
    plain = _ASIDES.sub(".", text.replace("’", "'"))
    tokens = _TOKEN.findall(plain if plain.isascii() else " ".join(map(_spaced, plain.split())))
    words: list[Word] = []
    bound, waiting = [], ""
    for before, token in pairwise([".", *tokens]):
        found = [] if token in _STOPS else _words(token, before in _STOPS)
        if token.lower() == "am" and before[0].isdigit():
            found = [Word("am", "am")]
        if found and (found[0].base in _DAYS or token[0].isdigit()) and words and words[-1].base == "on":
            words.pop()
        if found and waiting:
            bound.append((waiting, found[0].base))
            waiting = ""
        if (last := found[-1].base if found else token.lower()) in _BINDING:
            waiting = last
        words += found
    key = " ".join(sorted(word.base for word in words)) + "?" * ("?" in tokens)
    return Gist(tuple(words), tuple(sorted(bound)), key)


def _spaced(word: str) -> str:
    """Part the characters of scripts without spaces, and keep the case of the others."""
    return parted if " " in (parted := prepared(word)) else word


@lru_cache(maxsize=16384)
def _words(token: str, opens: bool) -> Sequence[Word]:
    spelt, _, ending = unaccented(token).partition("'")
    if ending == "t":
        verb = _CONTRACTED.get(spelt[:-1], spelt[:-1])
        return [*([] if verb in _FILLERS else [Word(verb, verb)]), Word("not", "not")]
    if spelt in _NEGATIONS:
        return [*([Word("can", "can")] if spelt == "cannot" else []), Word("not", "not")]
    has_capital = token[0].isupper()
    is_name = has_capital and not opens and spelt not in _DAYS
    if spelt in _FILLERS and not is_name:
        return []
    if ending not in ("", "s", "m", "re", "ve", "ll", "d"):
        spelt += ending
    base = _PLURAL.sub("", spelt) if spelt.isalpha() else spelt
    # Müller and Muller may be two people.
    exact = token.lower() if has_capital and not token.isascii() else spelt
    word = Word(_SAME.get(base, base), exact, has_capital, is_name, ending == "s" and spelt not in _PERSONS)
    return [word, *([Word(_CONTRACTED[ending], _CONTRACTED[ending])] if ending in ("ll", "d") else [])]


def _pairs(found: Gist) -> set[tuple[str, str]]:
    return set(pairwise(word.base for word in found.words))


def _roles(found: Gist, names: set[str], loose: set[str], binding: set[str]) -> tuple[object, ...]:
    """Return what must not move: who comes before whom, the order of numbers, who owns, and what is bound."""
    return (
        [word.base for word in found.words if word.base in names],
        [word.base for word in found.words if word.base in NUMBERS or word.base in _DAYS or not word.base.isalpha()],
        sorted(word.spelt for word in found.words if word.base not in loose),
        sorted(word.base for word in found.words if word.owns),
        [pair for pair in found.bound if pair[0] in binding],
    )


def _is_swap(one: tuple[Word, ...], other: tuple[Word, ...]) -> bool:
    """Say whether two words changed places around a third, as in `the dog bit the man`."""
    places: dict[str, list[int]] = {}
    for place, word in reversed(list(enumerate(other))):
        places.setdefault(word.base, []).append(place)
    highest = overtaken = -1
    for place in (places[word.base].pop() for word in one):
        if place < overtaken:
            return True
        if place < highest:
            overtaken = place
        highest = max(highest, place)
    return False
