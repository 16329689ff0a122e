"""Replies that fit an agent's context: fewer whole items, or one huge value in marked parts."""

import json
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TypeAlias

from pydantic import BaseModel

from neotoma_core.context import set_to
from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json

Reply: TypeAlias = dict[str, Json]

MAX_CHARACTERS = 36_000
"""A reply's size as JSON with spaces and escapes, which leaves it under 40,000 however a client writes it."""

MAX_ITEMS = 400
"""No more of the shortest items could fit, so no more are fetched."""

_ROOM_FOR_PAGING = 400
_HOW_TO_READ = "get with field and offset reads a value in parts, and with offset alone the whole entity"

_VS_CODE_PAGE = 8_000
"""VS Code moves a longer result to a file, which its model must then open."""

_page_size = ContextVar("page_size", default=MAX_CHARACTERS)


def paged_for(client: str) -> AbstractContextManager[None]:
    """Run a block in which pages end at the size that a client shows its model."""
    return set_to(_page_size, _VS_CODE_PAGE if client.startswith("Visual Studio Code") else MAX_CHARACTERS)


def page_size() -> int:
    """Return the size of a reply that the calling client shows its model whole."""
    return _page_size.get()


def size(value: Json) -> int:
    """Return the length of a value as JSON."""
    return len(json.dumps(value))


def lean(result: BaseModel, *always: str, without: Iterable[str] = ()) -> Reply:
    """Return a result as JSON, less its attributes that are empty and not among those always wanted."""
    data = result.model_dump(mode="json", exclude=set(without) or None)
    return {name: value for name, value in data.items() if value or name in always}


def fitted(item: Reply, room: int = MAX_CHARACTERS) -> Reply:
    """Return an item whole or, if it cannot fit, with its long values cut and marked."""
    if size(item) <= room:
        return item
    for length in (4_000, 1_000, 200, 50):
        cut: Reply = {name: _cut(value, length) for name, value in item.items()} | {"cut": _HOW_TO_READ}
        if size(cut) <= room:
            return cut
    # Long keys cannot be cut without changing their meaning, so what holds them is left out.
    small = {name: one for name, value in item.items() if size(one := _cut(value, 50)) <= room // (len(item) + 1)}
    return small | {"cut": _HOW_TO_READ}


def _cut(value: Json, length: int) -> Json:
    most = max(3, length // 20)
    if isinstance(value, str) and len(value) > length:
        return f"{value[:length]}… [cut at {length:,} of {len(value):,} characters]"
    if isinstance(value, list):
        return [_cut(one, length) for one in value[:most]] + [f"… [{len(value) - most:,} more]"] * (len(value) > most)
    if isinstance(value, dict):
        most = max(most, 12)
        rest = {"…": f"[{len(value) - most:,} more]"} if len(value) > most else {}
        return {name: _cut(one, length) for name, one in list(value.items())[:most]} | rest
    return value


def page(items: Iterable[Reply], total: int, offset: int, *, under: str = "items", **about: Json) -> Reply:
    """Return as many whole items as fit, with the total and the offset at which to go on."""
    head = fitted({name: value for name, value in about.items() if value or name == "value"}, MAX_CHARACTERS // 3)
    whole_room = room = MAX_CHARACTERS - size(head) - _ROOM_FOR_PAGING
    shown: list[Reply] = []
    spare = MAX_CHARACTERS - _page_size.get()
    for item in items:
        # An item that fits on no page is cut; one that only does not fit on this page starts the next.
        if (taken := size(item)) > whole_room:
            taken = size(item := fitted(item, whole_room // 4))
        if (room := room - taken - 2) < (spare if shown else 0) - 2:
            break
        shown.append(item)
    following = {"next_offset": offset + len(shown)} if shown and offset + len(shown) < total else {}
    return head | {under: shown, "total": total} | following


def part(text: str, offset: int, about: Mapping[str, Json]) -> Reply:
    """Return the piece of a long text that starts at an offset."""
    if offset > len(text):
        raise NeotomaError(f"offset {offset:,} is past the end: the value has {len(text):,} characters.")
    piece, room = text[offset : offset + MAX_CHARACTERS], MAX_CHARACTERS - size(about) - _ROOM_FOR_PAGING
    while (taken := size(piece)) > room:
        piece = piece[: len(piece) * room // taken - 1]
    following = {"next_offset": offset + len(piece)} if offset + len(piece) < len(text) else {}
    return {**about, "text": piece, "offset": offset, "total": len(text), **following}
