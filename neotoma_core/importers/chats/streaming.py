"""The items of a large JSON export, one at a time."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, takewhile
from typing import TypeAlias, TypeVar

import ijson  # type: ignore[import-untyped]

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import Text
from neotoma_core.model.values.text import Json

Path: TypeAlias = tuple[str | int, ...]
_Events: TypeAlias = Iterator[tuple[str, Json]]
_Item = TypeVar("_Item")

_MAX_DEPTH = 500
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)
_ESCAPE = re.compile(
    r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(?P<cut>(?:u.{0,10})?\Z)|(?P<half>u[dD][89a-fA-F]\w\w))", re.DOTALL
)


class _Utf8:
    """A text as a stream of UTF-8, without the escaped halves of characters that cut-off messages end in."""

    def __init__(self, text: Text) -> None:
        # The spaces push out an escape that is held back at the very end.
        self._pieces, self._held = chain(text.pieces(), [" " * 12]), ""

    def read(self, size: int) -> bytes:
        for piece in self._pieces if size else ():
            piece, self._held = self._held + piece, ""
            if mended := _ESCAPE.sub(self._mend, piece):
                return mended.encode(errors="replace")
        return b""

    def _mend(self, found: re.Match[str]) -> str:
        if found.lastgroup == "cut":
            self._held = found[0]
            return ""
        return "\ufffd" if found.lastgroup else found[0]


def items(text: Text, wrapper: str = "") -> Iterator[Json]:
    """Yield the items of an array, which may stand in an object under the key `wrapper`, or else that object."""
    return _parsed(text, lambda events, event, value: _top(events, event, value, wrapper))


def values(text: Text, is_opened: Callable[[Path], bool]) -> Iterator[tuple[Path, Json]]:
    """Yield each value with its keys and positions. Of an array or object that `is_opened`, yield the parts instead."""

    def walk(events: _Events, event: str, value: Json, path: Path = ()) -> Iterator[tuple[Path, Json]]:
        if event == "start_map" and is_opened(path):
            while (key := next(events)[1]) is not None:
                yield from walk(events, *next(events), (*path, key))
        elif event == "start_array" and is_opened(path):
            for position, found in enumerate(takewhile(lambda found: found[0] != "end_array", events)):
                yield from walk(events, *found, (*path, position))
        else:
            yield path, _built(events, event, value, len(path))

    return _parsed(text, walk)


def _parsed(text: Text, read: Callable[[_Events, str, Json], Iterator[_Item]]) -> Iterator[_Item]:
    # An integer too long for Python crashes ijson's C code. With floats it refuses any over 64 bits, which would be
    # too strict for every file.
    has_long_digits = any(b"0" * 2000 in piece.encode(errors="replace").translate(_ZEROED) for piece in text.pieces())
    events, count = iter(ijson.basic_parse(_Utf8(text), multiple_values=True, use_float=has_long_digits)), 0
    try:
        for event, value in events:
            for item in read(events, event, value):
                count += 1
                yield item
    except (ijson.JSONError, ValueError, ArithmeticError):
        where = f" after item {count:,}" if count else ""
        raise NeotomaError(f"{text.name} is cut off or is not valid JSON{where}. Download the export again.") from None
    except RecursionError:
        raise NeotomaError(f"{text.name} is nested more than {_MAX_DEPTH} levels deep. Export it again.") from None


def _top(events: _Events, event: str, value: Json, wrapper: str) -> Iterator[Json]:
    if event == "start_array":
        for event, value in events:
            if event == "end_array":
                return
            yield _built(events, event, value, 1)
    elif event == "start_map":
        whole, is_wrapper = {}, False
        while (key := next(events)[1]) is not None:
            event, value = next(events)
            if key == wrapper and event == "start_array":
                is_wrapper = True
                yield from _top(events, event, value, "")
            else:
                whole[key] = _built(events, event, value, 1)
        if not is_wrapper:
            yield whole
    else:
        yield value


def _built(events: _Events, event: str, value: Json, depth: int) -> Json:
    # ijson's own builder has no limit on depth, and its paths take memory by the square of it.
    if depth > _MAX_DEPTH:
        raise RecursionError
    if event == "start_map":
        result = {}
        while (key := next(events)[1]) is not None:
            event, value = next(events)
            result[key] = _built(events, event, value, depth + 1)
        return result
    if event == "start_array":
        elements = []
        while (found := next(events))[0] != "end_array":
            elements.append(_built(events, *found, depth + 1))
        return elements
    return value
