"""Finding the values in JSON text together with their positions, which the json module does not give."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import JSON_DECODER, MAX_DEPTH, plain
from neotoma_core.model.values.text import Json

TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
REMARKS = ("//", "#", "```")

_HALF_CHARACTER = "a value holds half of a Unicode character (a lone surrogate)"
_HALF = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# Finds where a value ends, whatever it holds; its result never becomes a record.
_SCANNER = json.JSONDecoder(parse_int=str, parse_float=str)


class Span(NamedTuple):
    """A value with its start and end in the text, or the fault for which it cannot be kept."""

    value: Json
    start: int
    end: int
    fault: str | None = None


def is_remark(line: str) -> bool:
    """Tell whether a line is a comment or a code fence, as no line of valid JSON is."""
    return line.lstrip().startswith(REMARKS)


def is_object(line: str) -> bool:
    """Tell whether a line is one whole JSON object."""
    try:
        return line.lstrip().startswith("{") and type(_SCANNER.decode(line)) is dict
    except (ValueError, RecursionError):
        return False


def skip_space(text: str, at: int) -> int:
    """Return the position of the next character that is no white space."""
    found = _SPACE.match(text, at)
    return found.end() if found else at


def value_at(text: str, start: int) -> Span:
    """Read the value that starts at a position; broken syntax raises `JSONDecodeError`."""
    try:
        value, end = JSON_DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise json.JSONDecodeError(TOO_DEEP, text, start) from None
    except (ValueError, ArithmeticError) as error:
        fault = str(error) if isinstance(error, ValueError) else "it holds a number that is out of range"
        return scan(text, start)._replace(fault=fault)
    # Walking every value would be slow, and only these two signs can mean that one is unfit.
    if text.count("{", start, end) + text.count("[", start, end) > MAX_DEPTH or _SURROGATE.search(text, start, end):
        try:
            plain(value, "a value", depth=-1)
        except NeotomaError:
            is_deep = not _HALF.search(json.dumps(value, ensure_ascii=False))
            return Span(value, start, end, TOO_DEEP if is_deep else _HALF_CHARACTER)
    return Span(value, start, end)


def scan(text: str, start: int) -> Span:
    """Find the end and the shape of the value that starts at a position."""
    try:
        value, end = _SCANNER.raw_decode(text, start)
    except RecursionError:
        raise json.JSONDecodeError(TOO_DEEP, text, start) from None
    return Span(value, start, end)


def elements_at(text: str, start: int) -> tuple[list[Span], int]:
    """Return the elements of the array that starts at a position, and where the array ends."""
    spans: list[Span] = []
    at = skip_space(text, start + 1)
    if not text.startswith("]", at):
        while True:
            spans.append(value_at(text, at))
            at = skip_space(text, spans[-1].end)
            if not text.startswith(",", at):
                break
            at = skip_space(text, at + 1)
    if not text.startswith("]", at):
        raise json.JSONDecodeError("Expecting ',' delimiter", text, at)
    return spans, at + 1


def members_at(text: str, start: int) -> Iterator[tuple[str, Span]]:
    """Yield the keys and the shapes of the values of an object that is known to be well formed."""
    at = skip_space(text, start + 1)
    while text[at] == '"':
        key = scan(text, at)
        span = scan(text, skip_space(text, skip_space(text, key.end) + 1))
        yield key.value, span
        at = skip_space(text, span.end)
        at = skip_space(text, at + 1) if text[at] == "," else at


def explain(error: json.JSONDecodeError) -> tuple[str, str]:
    """Return the cause of a syntax error and its fix."""
    before, after = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos :].lstrip()[:1]
    if error.msg == TOO_DEEP:
        return TOO_DEEP, "Flatten it."
    if not after or error.msg.startswith("Unterminated"):
        return "the JSON breaks off before its end", "Export the file again, or close its quotes and brackets."
    if (before == "," and after in "]}") or "trailing comma" in error.msg:
        return "a comma follows the last item", "Remove that comma."
    if after in "'“”‘’" or "property name" in error.msg:
        return "JSON needs straight double quotes around keys and text", 'Write them like {"name": "Ana"}.'
    cause = error.msg.removesuffix(" at")
    return f"it is not valid JSON ({cause[0].lower()}{cause[1:]} at column {error.colno})", "Mend it there."
