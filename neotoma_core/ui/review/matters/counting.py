"""The matters of a store, and their count for the navigation, which is made in the background after a page is drawn."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from neotoma_core import Memory, NeotomaError
from neotoma_core.ui.review.matters import Matter, grouped, in_sight

LARGE = 5_000
"""From this many entities another process counts, since a busy thread slows every page by holding Python's lock."""

_MOMENT = 0.5
"""How many seconds a finished page of a small store gives the count, so that it need not wait for the next page."""

_REST = 10
"""After counting a large store, the next count waits this many times as long as that one took."""

State = tuple[str, str, str | None]


@dataclass
class _Known:
    state: State | None = None
    count: int | None = None
    matters: list[Matter] | None = None
    counter: threading.Thread | None = None
    rests_until: float = 0


_STORES: dict[Path, _Known] = {}


def matters_of(memory: Memory) -> list[Matter]:
    """Return the whole queue by matter. It is kept until the store changes, and all tabs share it: do not alter it."""
    state, known = _state(memory), _STORES.setdefault(memory.path, _Known())
    if (matters := known.matters) is None or known.state != state:
        matters = grouped(memory.review.pending(limit=None).items)
        _note(memory.path, state, len(in_sight(matters)), matters)
    return matters


def last_count(memory: Memory) -> int | None:
    """Return how many matters were in sight at the last count, at no cost."""
    return _STORES.get(memory.path, _Known()).count


def recount(memory: Memory) -> None:
    """Start a count if the store has changed since the last, and none is under way."""
    state, known = _state(memory), _STORES.setdefault(memory.path, _Known())
    if known.state == state or time.monotonic() < known.rests_until or (known.counter and known.counter.is_alive()):
        return
    is_large = sum(one.count for one in memory.schemas.list().items) >= LARGE
    count = _count_elsewhere if is_large else _count_here
    known.counter = counter = threading.Thread(target=count, args=(memory.path, state), daemon=True)
    counter.start()
    counter.join(0 if is_large else _MOMENT)


def _state(memory: Memory) -> State:
    return memory.revision(), memory.timezone.key, memory.settings.get().owner_id


def _note(path: Path, state: State, count: int, matters: list[Matter] | None) -> None:
    # Replaced whole, so that no other thread sees the state of one count with the matters of another.
    _STORES[path] = _Known(state, count, matters, _STORES[path].counter, _STORES[path].rests_until)


def _count_here(path: Path, state: State) -> None:
    with suppress(NeotomaError), Memory(path, timezone=state[1]) as memory:  # The next page tries again.
        matters_of(memory)


def _count_elsewhere(path: Path, state: State) -> None:
    began, before = time.monotonic(), _STORES[path].state
    command = [sys.executable, "-P", "-m", __name__, str(path), state[1]]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=False)
    _STORES[path].rests_until = began + (time.monotonic() - began) * (1 + _REST)
    if done.returncode == 0 and _STORES[path].state == before:  # Or else a page has counted since.
        _note(path, state, int(done.stdout), None)


if __name__ == "__main__":
    with Memory(sys.argv[1], timezone=sys.argv[2]) as store:
        print(len(in_sight(matters_of(store))))
