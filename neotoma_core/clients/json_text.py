"""Edits JSON in place, so that the rest of the text stays as it was written."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

Steps: TypeAlias = Sequence[str | int]

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|[{{\[]\s*,|(,)(?=\s*[}}\]])")
_BETWEEN = re.compile(r"[\s,:]*")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)


class _Member(NamedTuple):
    """A value, where its key starts, and its own span."""

    value: Any
    start: int
    first: int
    end: int


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    # Spaces keep every position, so that a place in the result is the same place in the original.
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


def _plain(text: str) -> str:
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def parsed(text: str, has_comments: bool) -> Any:
    """Return what a text holds; one without any value holds an empty object."""
    plain = _plain(text) if has_comments else text
    return json.loads(plain) if plain.strip() else {}


def merged(text: str, values: dict[str, Any], newline: str) -> str:
    """Return the text of an object with some values merged into it, at any depth."""
    if not _plain(text).strip():
        text += ("" if text[-1:] in ("", "\n") else newline) + "{}" + newline
    return _merged(text, [], values, newline)


def _merged(text: str, path: Steps, values: dict[str, Any], newline: str) -> str:
    for key, value in values.items():
        if not (member := _members_at(text, path)[1].get(key)):
            text = added(text, path, value, newline, key)
        elif isinstance(value, dict):
            text = _merged(text, [*path, key], value, newline)
        elif member.value != value:
            text = text[: member.first] + _written(text, value, len(path) + 1, newline) + text[member.end :]
    return text


def added(text: str, path: Steps, value: Any, newline: str, key: str | None = None) -> str:
    """Return a text with one more value at the end of the list at a path or, with a key, of the object there."""
    (start, members, close), step = _members_at(text, path), _step(text)
    # The new member goes after any comment, and the comma before it.
    last = max((one.end for one in members.values()), default=start + 1)
    place = len(text[:close].rstrip())
    place += len(text[place:close]) - len(text[place:close].lstrip(" \t"))
    has_comma = "," in _blanked(_COMMENT, text[last:close])
    comma = "," if members and not has_comma else ""
    label, written = "" if key is None else f"{json.dumps(key)}: ", _written(text, value, len(path) + 1, newline)
    member = f"{newline}{step * (len(path) + 1)}{label}{written}{',' if has_comma else ''}"
    ending = "" if "\n" in text[place:close] else newline + step * len(path)
    return text[:last] + comma + text[last:place] + member + ending + text[place:]


def without(text: str, path: Steps) -> str:
    """Return a text without the value at a path, and without its key and its comma."""
    member, bare = _members_at(text, path[:-1])[1][path[-1]], _blanked(_COMMENT, text)
    before, after = text[: member.start], text[member.end :]
    if (rest := bare[member.end :].lstrip()).startswith(","):
        comma = len(after) - len(rest)
        after = after[:comma] + after[comma + 1 :]
    elif (lead := bare[: member.start].rstrip()).endswith(","):
        before = before[: len(lead) - 1] + before[len(lead) :]
    # Its line goes too, unless something else stands on it.
    return (before.rstrip() if after.lstrip(" \t")[:1] in ("\r", "\n") else before) + after


def _step(text: str) -> str:
    indent = _INDENT.search(_plain(text))
    return indent[0] if indent else "  "


def _written(text: str, value: Any, depth: int, newline: str) -> str:
    step = _step(text)
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline + step * depth)


def _members_at(text: str, path: Steps) -> tuple[int, dict[str | int, _Member], int]:
    """Return where the object or the list at a path opens, its members, and where it closes."""
    plain = _plain(text)
    start = plain.index("{")
    for step in path:
        start = _members(plain, start)[0][step].first
    return start, *_members(plain, start)


def _members(plain: str, start: int) -> tuple[dict[str | int, _Member], int]:
    def after(position: int) -> int:
        gap = _BETWEEN.match(plain, position)
        return gap.end() if gap else position

    members: dict[str | int, _Member] = {}
    read, at = json.JSONDecoder().raw_decode, after(start + 1)
    while plain[at] not in "}]":
        key, end = read(plain, at) if plain[start] == "{" else (len(members), at)
        value, end = read(plain, first := after(end))
        members[key] = _Member(value, at, first, end)
        at = after(end)
    return members, at
