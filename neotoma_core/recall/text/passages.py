"""Divides a long text into passages of whole paragraphs, which recall then never cuts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from neotoma_core.store import LONG_TEXT

_LONGEST = 1_200
"""No paragraph of up to this many characters is cut inside a line."""
_SHORTEST = 300

# Where a text may be divided, from the best place to the worst, each with the length above which it is used.
_BREAKS = (
    (0, re.compile(r"\n[^\S\n]*\n")),
    (LONG_TEXT, re.compile(r"(?<=[.!?。！？])[^\S\n]{0,3}\n|\n(?=(?:[-*•]|\d{1,3}[.)]) )")),
    (_LONGEST, re.compile(r"[.!?…।][\"'”’)\]]?\s|[。！？]")),
    (_LONGEST, re.compile(r"\n")),
    (_LONGEST, re.compile(r"\s")),
    (_LONGEST, re.compile(rf"(?s).{{{LONG_TEXT}}}")),
)
_HEADING = re.compile(r"#+ .*|.*[:：]\**|\*\*.*\*\*")
_FENCE = "```"


class Passage(NamedTuple):
    """Where a passage lies in its text, which of how many it is, and whether it starts inside a block of code."""

    start: int
    stop: int
    number: int
    total: int
    in_code: bool


WHOLE = Passage(0, 0, 1, 1, False)


def divide(text: str) -> list[Passage]:
    """Return a text's passages, or none if it stays whole.

    Each is long enough to make sense alone, and a heading stays with what follows it.
    """
    if len(text) <= LONG_TEXT:
        return []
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
        return []
    passages, in_code = [], False
    for number, (start, stop) in enumerate(spans, 1):
        passages.append(Passage(start, stop, number, len(spans), in_code))
        in_code ^= text.count(_FENCE, start, stop) % 2 == 1
    return passages


def texts(text: str) -> list[str]:
    """Return the text of each passage, which for a short text is all of it."""
    return [text[start:stop] for start, stop, *_ in divide(text)] or [text]


def unwrapped(text: str, *, in_code: bool) -> str:
    """Return a passage on one line. In code and tables, a tab stands for each line break."""
    printed, was_prose = "", True
    for line in filter(str.strip, text.splitlines()):
        is_prose = not (in_code or _FENCE in line or line.lstrip().startswith("|"))
        in_code ^= line.count(_FENCE) % 2 == 1
        gap = "" if not printed else " " if is_prose and was_prose else "\t"
        printed, was_prose = printed + gap + (" ".join(line.split()) if is_prose else line), is_prose
    return printed


def _paragraphs(text: str, start: int, stop: int, level: int) -> Iterator[tuple[int, int]]:
    """Yield the spans that are kept together, without the white space around them."""
    if level < len(_BREAKS) and stop - start > _BREAKS[level][0]:
        for end in (*(found.end() for found in _BREAKS[level][1].finditer(text, start, stop)), stop):
            yield from _paragraphs(text, start, end, level + 1)
            start = end
    elif (part := text[start:stop]).strip():
        yield stop - len(part.lstrip()), start + len(part.rstrip())
