"""Evidence, the brief and themes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.model.values.text import counted
from neotoma_core.wording import Wording, long, short

if TYPE_CHECKING:
    from neotoma_core.results import Brief, Consolidated, Page, Recollection, Theme, ThemeSummary


def evidence(found: Recollection, _: Wording) -> None:
    """Print the evidence alone as the answer, so that what is piped on stays within the budget."""
    terminal.prose(found.text)
    # On a screen the two streams meet, so what the evidence has said is not said again.
    seen = found.text if terminal.is_screen() else ""
    for one in found.notices:
        if news := [part for part in (one.cause, one.fix) if part not in seen]:
            terminal.note(" ".join(news))


def brief(written: Brief, _: Wording) -> None:
    """Print a MEMORY.md."""
    if written.text:
        terminal.prose(written.text)
    else:
        terminal.note("Nothing fits. Raise the budget.")


def consolidated(done: Consolidated, _: Wording) -> None:
    """Print what there is after consolidation."""
    levels = f"{counted(done.episodes, 'episode')}, {counted(done.facts, 'fact')} and {counted(done.themes, 'theme')}"
    vectors = f" Made {counted(done.vectors, 'vector')}." if done.vectors else ""
    terminal.line(f"Up to date: {counted(done.messages, 'message')} in {levels}.{vectors}")


def themes(page: Page[ThemeSummary], _: Wording) -> None:
    """Print themes with their sizes."""
    rows = [(one.id, f"{one.fact_count:,}", short(one.label)) for one in page.items]
    terminal.table(("id", "facts", "theme"), rows, right=["facts"])
    paging.total(len(page.items), page.total, page.offset, "theme")
    if not page.total:
        terminal.line("`neotoma consolidate` finds them in your messages.")


def theme(one: Theme, wording: Wording) -> None:
    """Print a theme's facts, each with the latest message that states it."""
    terminal.line(f"{one.id}: {one.label}")
    rows = [
        (wording.time(last.at), last.id, short(last.speaker, 30), long(fact.text), f"{len(fact.messages):,}")
        for fact in one.facts
        for last in fact.messages[-1:]
    ]
    terminal.table(("last said", "message", "speaker", "fact", "times"), rows, right=["times"])
    terminal.line(f"{counted(one.fact_count, 'fact')}.")
