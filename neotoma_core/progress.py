"""Tells a caller how far a long operation has come, from however deep in it the work is done."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

from neotoma_core.context import set_to

Progress: TypeAlias = Callable[[int, int], object]
"""Takes how much is done, and the total."""

WHOLE = 100
_Item = TypeVar("_Item")


class _Meter:
    """The share of an operation that is done. It only grows, and each new per cent is reported once."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._reported = progress, -1
        self.done, self.end = 0.0, 1.0

    def reach(self, done: float) -> None:
        self.done = max(self.done, done)
        if (reached := min(int(self.done * WHOLE), WHOLE - 1)) > self._reported:
            self._reported = reached
            self._progress(reached, WHOLE)


_meter: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def reporting_to(progress: Progress | None) -> Iterator[None]:
    """Run a block whose stages report to a function in per cent. It hears 100 once the block has succeeded."""
    if progress is None:
        yield
        return
    with set_to(_meter, _Meter(progress)):
        yield
    progress(WHOLE, WHOLE)


def stage(items: Iterable[_Item], count: int, share: float) -> Iterable[_Item]:
    """Return the items of a stage that takes about some share of the work that is left."""
    meter = _meter.get()
    return _metered(items, count, share, meter) if meter and count else items


def _metered(items: Iterable[_Item], count: int, share: float, meter: _Meter) -> Iterator[_Item]:
    start, end = meter.done, meter.end
    length = (end - start) * share
    try:
        for done, item in enumerate(items):
            meter.reach(start + length * done / count)
            meter.end = start + length * (done + 1) / count  # A stage within this one stays within its item.
            yield item
    finally:
        meter.end = end
    meter.reach(start + length)
