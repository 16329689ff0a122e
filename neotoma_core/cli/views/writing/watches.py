"""Watches, and what a refresh did."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.model.values.text import counted
from neotoma_core.wording import LEFT_OUT, UNREACHABLE, Wording, imported

if TYPE_CHECKING:
    from neotoma_core.results import Page, Refreshed, Watch

_NONE = "Nothing is watched. Add a file or a folder with `neotoma watch add PATH`."
_SHOWN = 5


def added(watch: Watch, wording: Wording) -> None:
    """Say what happens next."""
    terminal.line(f"Watching {watch.path}")
    terminal.line("Run `neotoma refresh` to import what changed. The pages and `neotoma serve` do so by themselves.")


def removed(watch: Watch, wording: Wording) -> None:
    """Say that a watch has ended."""
    terminal.line(f"No longer watching {watch.path}. What it imported stays.")


def listing(page: Page[Watch], wording: Wording) -> None:
    """Print each watch with its last result."""
    for watch in page.items:
        _watch(watch, wording, len(watch.left_out))
    if not page.total:
        terminal.line(_NONE)


def refreshed(result: Refreshed, wording: Wording) -> None:
    """Print what was imported, and the watches that need a look."""
    terminal.line(imported(result.imported) if result.watches else _NONE)
    for notice in result.imported.notices:
        terminal.note(f"Warning: {notice}")
    if result.unsettled:
        terminal.line(f"Still being written: {counted(len(result.unsettled), 'file')}, such as {result.unsettled[0]}")
    for watch in result.watches:
        if watch.is_stale or watch.counts:
            _watch(watch, wording, _SHOWN)


def _watch(watch: Watch, wording: Wording, limit: int) -> None:
    terminal.line(f"{watch.path}: {counted(watch.files, 'file')}")
    if watch.options:
        terminal.line("  Options: " + ", ".join(f"{name}={value}" for name, value in watch.options.items()))
    if watch.last:
        terminal.line(f"  {wording.time(watch.last.at)}  {imported(watch.last)}")
    if not watch.is_reachable:
        terminal.line(f"  {UNREACHABLE}")
    elif watch.is_stale:
        terminal.line(f"  Stale: nothing new since {wording.time(watch.changed_at or watch.added_at)}")
    for state, count in watch.counts.items():
        terminal.line(f"  {LEFT_OUT[state]} ({count:,}):")
        files = [one for one in watch.left_out if one.state == state][:limit]
        for file in files:
            terminal.line(f"    {file.path}")
            if file.problem:
                terminal.line(f"      {file.problem}")
        if count > len(files):
            terminal.line(f"    and {count - len(files):,} more")
    if "waiting" in watch.counts:
        terminal.line("  Give the answer to `neotoma watch answer FILE`, or on the page Sources.")
