"""Takes the suggestions out of a reply as a chat gives it: in prose or code fences, with curly quotes, or cut off."""

import json
import re
from typing import NamedTuple

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json
from neotoma_core.review.advice.batch import MAX_SUGGESTIONS
from neotoma_core.review.advice.instructions import GOAL

UNREADABLE = "unreadable_reply"
MAX_REPLY = 200_000

_MOST_BROKEN = 40
_DECODER = json.JSONDecoder(strict=False)  # A chat window wraps long lines inside strings.
_THINKING = re.compile(r"\A.*</think(ing)?>|<think(ing)?>.*", re.DOTALL)
_START = re.compile(r'\{\s*"')
_LISTING = re.compile(r'"suggestions"\s*:\s*\[')
_TOKEN = re.compile(r'"read_token"\s*:\s*"([^"]{1,80})"')
_QUOTE = re.compile(r'\\.|["“”„‟]', re.DOTALL)
_ENDS_STRING = re.compile(r'\s*(?:[:}\]]|,\s*(?:[{\[]\s*)?["“”„‟}\]]|,?\s*(?://|\Z))')
_OUTSIDE = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*(?://[^\n]*+\s*)?[}\]])|//[^\n]*|[\u00a0\u200b\u202f]', re.DOTALL)


class Parsed(NamedTuple):
    """The suggestions of a reply, the token that it hands back, and whether it is all there."""

    suggestions: list[Json]
    read: str | None
    is_whole: bool


def without_thinking(text: str) -> str:
    """Return a reply without a model's reasoning."""
    return text if text.startswith("{") else _THINKING.sub("", text)


def suggestions_in(reply: str) -> Parsed:
    """Return what a reply suggests, or refuse it. Of one that is cut off or damaged, the complete suggestions count."""
    if len(reply) > MAX_REPLY:
        raise NeotomaError(f"The reply is longer than {MAX_REPLY:,} characters.", code="too_large")
    if GOAL[:80] in reply:
        raise NeotomaError("This is the prompt. Paste only the model's reply.", code=UNREADABLE)
    text = without_thinking(reply.strip())
    found = _parsed(text)
    if not found.is_whole:
        found = max(found, _parsed(_mended(text)), key=lambda one: (one.is_whole, len(one.suggestions)))
    if not (found.is_whole or found.suggestions):
        raise NeotomaError("The reply holds no complete JSON object with suggestions.", code=UNREADABLE)
    if len(found.suggestions) > MAX_SUGGESTIONS:
        raise NeotomaError(f"The reply has more than {MAX_SUGGESTIONS} suggestions.", code="too_large")
    return found


def _parsed(text: str) -> Parsed:
    """Read every object in a text. Where one is broken, go on with those inside it."""
    lists, loose, broken, at = list[list[Json]](), list[Json](), 0, 0
    while broken < _MOST_BROKEN and (start := _START.search(text, at)):
        try:
            data, at = _DECODER.raw_decode(text, start.start())
            orjson.dumps(data)  # The standard library lets through lone surrogates, and any depth.
        except (ValueError, TypeError, RecursionError):
            broken, at = broken + 1, max(at, start.start() + 1)
            continue
        if isinstance(data.get("suggestions"), list):
            lists.append(data["suggestions"])
        elif "kind" in data or not broken:
            loose.append(data)
    token = _TOKEN.search(text)
    if lists:  # An object in the prose around them is an example.
        is_whole = len(lists) == len(_LISTING.findall(text))
        rest = [] if is_whole else [one for one in loose if "kind" in one]
        return Parsed([one for some in lists for one in some] + rest, token[1] if token else None, is_whole)
    return Parsed(loose, token[1] if token else None, bool(loose) and not broken and not _LISTING.search(text))


def _mended(text: str) -> str:
    """Undo what chat windows and editors do to JSON: curly quotes, other spaces, comments and a last comma."""
    is_inside = False

    def straight(found: re.Match[str]) -> str:
        nonlocal is_inside
        if found[0].startswith("\\"):
            return found[0] if found[0][1] in '"\\/bfnrtu' else found[0][1]  # Markdown escapes _ and [.
        if is_inside and not _ENDS_STRING.match(found.string, found.end()):
            return '\\"' if found[0] == '"' else found[0]
        is_inside = not is_inside
        return '"'

    start = re.search(r'\{\s*["“”„‟]', text)
    return _OUTSIDE.sub(lambda found: found[1] or " ", _QUOTE.sub(straight, text[start.start() if start else 0 :]))
