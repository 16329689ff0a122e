"""The sentences of a message that can be facts."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from neotoma_core.model.values.text import word_set
from neotoma_core.model.values.times import from_micros
from neotoma_core.recall import transcript
from neotoma_core.recall.periods import is_relative
from neotoma_core.recall.text.repeats import gist
from neotoma_core.recall.transcript import Message
from neotoma_core.store import digest_of

_END = re.compile(r"(?<![.!?…।])[.!?…।]++[\"'”’)\]]*(?=\s)|[。！？]+|\n")
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|No|vs|approx|e\.g|i\.e|[ap]\.m)\.$")
_SMALL_TALK = (
    "hi hey hello bye goodbye thanks thank thx wow oh ok okay yes yeah yep sure nope lol haha sorry congrats please"
    " great good nice cool awesome amazing wonderful glad really totally definitely absolutely sounds looks hear see"
    " much well lot like know get got thing way fine noted agreed done maybe probably easily right soon hurry suits"
    " settles told"
)
# Words that stand in statements about anything, and so join none to another.
_LIGHT = (
    "go goes going went gone come came keep kept want need make made take took let give gave put say said tell think"
    " thought find found look try seem feel felt always never ever still already yet even either else back last first"
    " next time something anything nothing everything someone one may must cannot whole best better little bit many"
    " remember today tomorrow tonight yesterday around though since instead rather enough every another kind sort"
)
_POINTS_BACK = re.compile(r"\bit\b|^that\b|\bthat\W*$", re.IGNORECASE)
_SPEAKER = word_set("i me my mine myself we us our ours")
_OCCASION = word_set("you your he him his she her they them their this these those here there")


class Sentence(NamedTuple):
    """A statement in a message. Its `key` is equal for all that may be repeats of it."""

    start: int
    stop: int
    text: str
    terms: list[str]
    key: int


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(transcript.terms(words))


def topic_terms(text: str) -> list[str]:
    """Return the terms of a text that say what it is about."""
    return [term for term in transcript.terms(text) if term not in _stems(_SMALL_TALK)]


def asks(text: str) -> bool:
    """Say whether a text holds a question."""
    return "?" in text or "？" in text


def statements(message: Message, zone: ZoneInfo) -> list[Sentence]:
    """Return a message's sentences, without its questions and small talk."""
    found = []
    for start, stop in _spans(message.text):
        text = message.text[start:stop]
        is_question, said = text.rstrip("\"'”’)!").endswith(("?", "？")), topic_terms(text)
        if (
            not is_question
            and (terms := [one for one in said if one not in _stems(_LIGHT)])
            and not _greets(text, said)
        ):
            found.append(
                Sentence(start, stop, text, terms, digest_of(f"{_context(message, text, zone)}{gist(text).key}"))
            )
    return found


def _greets(text: str, terms: list[str]) -> bool:
    """Say whether a sentence is only small talk and a name, as `Thanks, Mel!` is."""
    words = text.split()
    return len(terms) == 1 and words[-1][0].isupper() and transcript.terms(words[0]) not in ([], terms)


def _context(message: Message, text: str, zone: ZoneInfo) -> tuple[str, ...]:
    """Return what else must be equal for a repeat: `I` depends on the speaker, and `she` or `tomorrow` on the day."""
    words = [word.spelt for word in gist(text).words]
    if is_relative(text) or _POINTS_BACK.search(text) or not _OCCASION.isdisjoint(words):
        return message.speaker, message.conversation_id, str(from_micros(message.sent_at).astimezone(zone).date())
    return () if _SPEAKER.isdisjoint(words) else (message.speaker,)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    ends = (found.end() for found in _END.finditer(text))
    start = 0
    for stop in (*(end for end in ends if not _ABBREVIATION.search(text, max(0, end - 8), end)), len(text)):
        part = text[start:stop]
        if part.strip():
            yield stop - len(part.lstrip()), start + len(part.rstrip())
        start = stop
