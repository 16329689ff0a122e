"""Cuts a conversation into episodes at pauses and shifts of topic."""

from collections.abc import Iterator, Sequence

from neotoma_core.recall.themes.points import Geometry, Point, total
from neotoma_core.recall.themes.sentences import asks, topic_terms
from neotoma_core.recall.transcript import Message

PAUSE = 30 * 60 * 1_000_000
_LONGEST = 8
_SHORTEST = 2
_SAME_TOPIC = 0.05


def cut(messages: Sequence[Message], geometry: Geometry) -> Iterator[Sequence[Message]]:
    """Yield the episodes of one conversation's messages, which are in order."""
    points = [geometry.point(geometry.weighted(topic_terms(message.text)), message.number) for message in messages]
    start = 0
    for place in range(1, len(messages)):
        before, length = messages[place - 1], place - start
        # An answer stays with its question, and small talk with what it follows.
        may_shift = length >= _SHORTEST and not asks(before.text) and points[place].terms
        if (
            messages[place].sent_at - before.sent_at > PAUSE
            or length >= _LONGEST + asks(before.text)
            or (may_shift and _shifts(points[start:place], points[place : place + 2], geometry))
        ):
            yield messages[start:place]
            start = place
    yield messages[start:]


def _shifts(earlier: list[Point], later: list[Point], geometry: Geometry) -> bool:
    so_far = total(earlier)
    return bool(so_far.terms) and so_far.cosine(total(later)) < geometry.floor(_SAME_TOPIC)
