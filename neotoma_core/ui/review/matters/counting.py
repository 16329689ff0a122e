"""The matters of a store, and a glance at them for Home and the navigation, which is taken in the background."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from neotoma_core import Memory, NeotomaError
from neotoma_core.ui.polling import Polled
from neotoma_core.ui.review.matters import Matter, grouped, in_sight

LARGE = 5_000
"""From this many entities another process counts, since a busy thread slows every page by holding Python's lock."""

_MOMENT = 0.5
"""How many seconds a finished page of a small store gives the count, so that it need not wait for the next page."""

_REST = 10
"""After counting a large store, the next count waits this many times as long as that one took."""

_FIRST = 5

State = tuple[str, str, str | None]


class Glance(NamedTuple):
    """How many matters are in sight, with the key, the title and the reason of the first few."""

    total: int
    first: list[tuple[str, str, str]]


@dataclass
class _Known:
    state: State | None = None
    glance: Glance | None = None
    matters: list[Matter] | None = None
    counter: Polled | None = None
    rests_until: float = 0


_STORES: dict[Path, _Known] = {}


def matters_of(memory: Memory) -> list[Matter]:
    """Return the whole queue by matter. It is kept until the store changes, and all tabs share it: do not alter it."""
    state, known = _state(memory), _STORES.setdefault(memory.path, _Known())
    if (matters := known.matters) is None or known.state != state:
        matters = grouped(memory.review.pending(limit=None).items)
        _note(memory.path, state, _glance_at(matters), matters)
    return matters


def glance(memory: Memory) -> tuple[Glance | None, Polled | None]:
    """Return a glance at the queue. For a large store that is the last one, with any count that will replace it."""
    if not _is_large(memory):
        return _glance_at(matters_of(memory)), None
    recount(memory)
    counter = _STORES[memory.path].counter
    counter = counter if counter and counter.is_alive() else None  # First, so that a count that ends now is not missed.
    return _STORES[memory.path].glance, counter


def last_count(memory: Memory) -> int | None:
    """Return how many matters were in sight at the last count, at no cost."""
    last = _STORES.get(memory.path, _Known()).glance
    return last.total if last else None


def recount(memory: Memory) -> None:
    """Start a count if the store has changed since the last, and none is under way."""
    state, known = _state(memory), _STORES.setdefault(memory.path, _Known())
    if known.state == state or (known.counter and known.counter.is_alive()):
        return
    is_large = _is_large(memory)
    known.counter = counter = Polled(partial(_count_elsewhere if is_large else _count_here, memory.path, state[1]))
    counter.start()
    counter.join(0 if is_large else _MOMENT)


def forget(memory: Memory) -> None:
    """Drop the last glance, as it may name what has been erased."""
    _STORES[memory.path] = _Known()


def _is_large(memory: Memory) -> bool:
    return sum(one.count for one in memory.schemas.list().items) >= LARGE


def _glance_at(matters: list[Matter]) -> Glance:
    shown = in_sight(matters)
    return Glance(len(shown), [(one.key, one.title, one.reason) for one in shown[:_FIRST]])


def _state(memory: Memory) -> State:
    return memory.revision(), memory.timezone.key, memory.settings.get().owner_id


def _note(path: Path, state: State, seen: Glance, matters: list[Matter] | None) -> None:
    # Replaced whole, so that no other thread sees the state of one count with the matters of another.
    _STORES[path] = _Known(state, seen, matters, _STORES[path].counter, _STORES[path].rests_until)


def _count_here(path: Path, zone: str) -> None:
    with suppress(NeotomaError), Memory(path, timezone=zone) as memory:  # The next page tries again.
        matters_of(memory)


def _count_elsewhere(path: Path, zone: str) -> None:
    before = _STORES[path]
    time.sleep(max(0, before.rests_until - time.monotonic()))
    if _STORES[path] is not before:  # A page has counted meanwhile.
        return
    began, command = time.monotonic(), [sys.executable, "-P", "-m", __name__, str(path), zone]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=False)
    _STORES[path].rests_until = began + (time.monotonic() - began) * (1 + _REST)
    if done.returncode == 0 and _STORES[path] is before:
        state, (total, first) = json.loads(done.stdout)
        _note(path, tuple(state), Glance(total, [*map(tuple, first)]), None)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # The pages come first.
    with Memory(sys.argv[1], timezone=sys.argv[2]) as store:
        print(json.dumps([_state(store), _glance_at(matters_of(store))]))
