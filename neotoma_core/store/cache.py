"""Keeps what was worked out from the store, under a key that changes whenever what it read does."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """The values of the keys that were last asked for. Unlike `lru_cache`, it holds on to no reader or connection."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], list[Value]] = lru_cache(size)(lambda _: [])

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Return a key's value, and make it if it is not kept."""
        if not (slot := self._slot(key)):
            slot.append(make())
        return slot[0]
