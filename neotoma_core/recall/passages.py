"""Divides a long text into passages of whole paragraphs, which recall then never cuts."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from neotoma_core.store import LONG_TEXT

LONGEST = 1_200
"""No paragraph of up to this many characters is cut inside a line."""
_SHORTEST = 300

# Where a text may be divided, from the best place to the worst, each with the length above which it is used.
_BREAKS = (
    (0, re.compile(r"\n[^\S\n]*\n")),
    (LONG_TEXT, re.compile(r"(?<=[.!?。！？])[^\S\n]{0,3}\n|\n(?=(?:[-*•]|\d{1,3}[.)]) )")),
    (LONGEST, re.compile(r"[.!?…।][\"'”’)\]]?\s|[。！？]")),
    (LONGEST, re.compile(r"\n")),
    (LONGEST, re.compile(r"\s")),
    (LONGEST, re.compile(rf"(?s).{{{LONG_TEXT}}}")),
)
_HEADING = re.compile(r"#+ .*|.*[:：]\**|\*\*.*\*\*")
FENCE = "```"


class Passage(NamedTuple):
    """Where a passage lies in its text, and whether it starts inside a block of code."""

    start: int
    stop: int
    in_code: bool = False


@lru_cache(maxsize=512)
def divide(text: str) -> tuple[Passage, ...]:
    """Return a text's passages. Each is long enough to make sense alone, and a heading stays with what follows it."""
    if len(text) <= LONG_TEXT:
        return (Passage(0, len(text)),)
    spans: list[tuple[int, int]] = []
    size = 0
    for start, stop in _paragraphs(text, 0, len(text), 0):
        spans.append((spans.pop()[0] if size else start, stop))
        size += len(" ".join(text[start:stop].split())) + 1
        if size > LONG_TEXT or (size > _SHORTEST and not _HEADING.fullmatch(text, start, stop)):
            size = 0
    if 0 < size <= _SHORTEST and len(spans) > 1:
        spans[-2:] = [(spans[-2][0], spans[-1][1])]
    if len(spans) < 2:
        return (Passage(0, len(text)),)
    passages, in_code = [], False
    for start, stop in spans:
        passages.append(Passage(start, stop, in_code))
        in_code ^= text.count(FENCE, start, stop) % 2 == 1
    return tuple(passages)


def texts(text: str) -> list[str]:
    """Return the text of each passage."""
    return [text[start:stop] for start, stop, _ in divide(text)]


def _paragraphs(text: str, start: int, stop: int, level: int) -> Iterator[tuple[int, int]]:
    """Yield the spans that are kept together, without the white space around them."""
    if level < len(_BREAKS) and stop - start > _BREAKS[level][0]:
        for end in (*(found.end() for found in _BREAKS[level][1].finditer(text, start, stop)), stop):
            yield from _paragraphs(text, start, end, level + 1)
            start = end
    elif (part := text[start:stop]).strip():
        yield stop - len(part.lstrip()), start + len(part.rstrip())
