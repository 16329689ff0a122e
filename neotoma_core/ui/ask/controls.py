"""The budget's box, and consolidation with its progress."""

import streamlit as st

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.ui import address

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


def consolidate(memory: Memory) -> str:
    """Consolidate under a progress bar, and return what there is now."""
    has_model = memory.settings.get().embeddings
    bar = st.progress(0.0, "Loading the model, and downloading it if it is new…" if has_model else "Consolidating…")

    def advance(done: int, total: int) -> None:
        bar.progress(done / total, f"Consolidating: {done:,} of {total:,}")

    try:
        done = memory.consolidate(progress=advance)
    finally:
        bar.empty()
    levels = f"{counted(done.episodes, 'episode')}, {counted(done.facts, 'fact')} and {counted(done.themes, 'theme')}"
    return f"Up to date: {counted(done.messages, 'message')} in {levels}."
