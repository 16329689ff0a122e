"""The budget's box, and consolidation with its progress."""

from collections.abc import Callable

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.results import Consolidated
from neotoma_core.ui import address, jobs
from neotoma_core.ui.markup import Content
from neotoma_core.ui.widgets import notice

_USUAL = 4000
_BUDGETS = {"" if size == _USUAL else str(size): f"{size:,} characters" for size in (1000, 2000, 4000, 8000, 16000)}


def draw_budget() -> None:
    """Draw the choice of a budget."""
    given = address.get("budget") or ""
    own = {given: f"{int(given):,} characters"} if _is_number(given) else {}
    address.choice("Budget", "budget", _BUDGETS | own)


def budget() -> int:
    """Return the budget in the address."""
    if not _is_number(given := address.get("budget") or str(_USUAL)):
        raise NeotomaError(f"{quoted(given)} is not a budget. Give a number of characters, such as {_USUAL}.")
    return int(given)


def _is_number(given: str) -> bool:
    return given.isdecimal() and len(given) < 10


def consolidate(memory: Memory, work: Callable[[Memory], Consolidated] | None = None) -> str:
    """Consolidate, or do some work that ends in that, and return what there is now."""
    task = jobs.Task("Consolidating", work or bring_up_to_date, _report, "read", "consolidate")
    return _levels(jobs.run(memory, task))


def bring_up_to_date(memory: Memory) -> Consolidated:
    """Consolidate from within a job."""
    return memory.consolidate(progress=jobs.advance)


def _report(done: Consolidated, _: Memory) -> Content:
    return notice(_levels(done), tone="good")


def _levels(done: Consolidated) -> str:
    levels = f"{counted(done.episodes, 'episode')}, {counted(done.facts, 'fact')} and {counted(done.themes, 'theme')}"
    return f"Up to date: {counted(done.messages, 'message')} in {levels}."
