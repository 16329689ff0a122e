"""Prints stored text so that it cannot pass for a heading, a date or a speaker."""

import re

_NAME = re.compile(r'[^\W\d_][^:"]*')
_OUR_LABELS = ("note", "total", "not counted", "no query was run", "said at the time")
"""The words before a colon with which lines of our own start."""


def flat(text: str) -> str:
    """Return text on one line."""
    return " ".join(text.split())


def continued(text: str) -> str:
    """Return text with `> ` before each line but the first, and without its blank lines."""
    return "\n> ".join(filter(str.strip, text.splitlines()))


def speaker(name: str) -> str:
    """Return a speaker's name for the start of a line: in quotes, unless it can only be read as a name."""
    name = flat(name)
    return name if _NAME.fullmatch(name) and name.lower() not in _OUR_LABELS else _in_quotes(name.replace('"', "'"))


def title(name: str) -> str:
    """Return a title for the start of a line: in quotes if it could be read as a speaker and their words."""
    return _in_quotes(name) if ": " in name else name


def _in_quotes(text: str) -> str:
    return f'"{text}"'
