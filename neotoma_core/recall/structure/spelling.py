"""Mends a word that nothing stored has, if exactly one word of the store is a slip of the finger from it."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from rapidfuzz.distance import OSA

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.values.text import quoted
from neotoma_core.model.values.times import MONTH_NUMBERS, WEEKDAYS
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.structure import grammar, vocabulary
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.text.words import PARTIES, stem, tokens
from neotoma_core.results import Notice
from neotoma_core.store import entity_queries

_SHORTEST, _LONGEST = 4, 24
_SURE = 6
"""A shorter word is near so many others that it is mended only to a name or a short value."""
_TWO_SLIPS = 9
_SHORT_VALUE = 40
_MOST_MENDED = 4
_READ = 60


def mended(question: Question) -> tuple[Asked, list[Notice]]:
    """Return the question as it was probably meant, and a notice for each word that was changed."""
    text, notices = question.asked.text, []
    if not question.records:
        return question.asked, []
    known = {*vocabulary.schema_words(question.reader, question.types), *MONTH_NUMBERS, *WEEKDAYS}
    known |= {f"{name}s" for name in question.records}
    stems = set(map(stem, known))
    unknown = [
        word
        for word in question.topic
        if word.isalpha() and _SHORTEST <= len(word) <= _LONGEST and word not in question.verbs
        if word not in grammar.WORDS and stem(word) not in stems and not vocabulary.is_everyday(word)
        if not entity_queries.is_held(question.reader, word)
    ]
    for word in unknown[:_MOST_MENDED]:
        if meant := _near(question, word, known):
            text = "".join(_respelt(part, word, meant) for part in re.split(r"(\w+)", text))
            cause = f"Read {quoted(word)} as {quoted(meant)}."
            notices.append(Notice(code="respelt", cause=cause, details={"typed": word, "read_as": meant}))
    return question.asked._replace(text=text), notices


def _respelt(written: str, word: str, meant: str) -> str:
    if tokens(written) != [word]:
        return written
    return meant.capitalize() if written[0].isupper() else meant


def _near(question: Question, word: str, known: set[str]) -> str | None:
    """Return the one word of a schema or a record that is nearest, if it is near enough."""
    # The index is asked for each possible slip, so that the cost does not grow with the store.
    slips = sorted(set(_slips(word)))
    hits = entity_queries.holding_any(question.reader, slips, question.records, _READ)
    is_name = len(word) >= _SURE and word in question.capitals
    if not hits and (is_name or len(word) >= _TWO_SLIPS):
        types = question.records if len(word) >= _TWO_SLIPS else [one for one in question.records if one in PARTIES]
        hits = entity_queries.holding_any(question.reader, [word[:3]], types, _READ, as_start=True)
    values = (value for hit in hits for value in (hit.name, *hit.body.split("\n")[:60]))
    held = {one for value in values if len(value) <= _SHORT_VALUE or len(word) >= _SURE for one in tokens(value[:2000])}
    distances = {one: OSA.distance(word, one) for one in held | known if one[0] == word[0] and one.isalpha()}
    if len(word) == _SHORTEST:  # Most words of four letters are a changed letter from another.
        distances = {one: far for one, far in distances.items() if len(one) > len(word) or sorted(one) == sorted(word)}
    least = min(distances.values(), default=len(word))
    nearest = sorted(one for one, far in distances.items() if far == least)
    # A statement cuts names short, so a word of a real name is the likelier.
    named = {one for hit in hits if hit.type != PAYMENT for one in tokens(hit.name)}
    nearest = [one for one in nearest if one in named] or nearest
    is_near = least <= 1 + (len(word) >= _TWO_SLIPS or (is_name and set(nearest) <= named))
    return nearest[0] if is_near and len(set(map(stem, nearest))) == 1 else None


def _slips(word: str) -> Iterator[str]:
    """Yield the words with one letter dropped, swapped, changed or added, apart from the first."""
    letters = set(ascii_lowercase if word.isascii() else word)
    for at in range(1, len(word) + 1):
        start, rest = word[:at], word[at:]
        yield from (start + rest[1:], start + rest[1:2] + rest[:1] + rest[2:])
        yield from (start + letter + end for letter in letters for end in (rest, rest[1:]))
