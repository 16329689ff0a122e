"""The types of a store, and the versions of their schemas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.wording import Wording, short

if TYPE_CHECKING:
    from neotoma_core.results import Page, SchemaVersion, TypeSummary


def types(page: Page[TypeSummary], wording: Wording) -> None:
    """Print the types of a store."""
    rows = [(one.name, f"{one.count:,}", str(one.version or "none"), short(one.description, 200)) for one in page.items]
    terminal.table(("type", "entities", "version", "description"), rows, right=["entities", "version"])
    paging.total(len(rows), page.total, page.offset, "type")


def versions(page: Page[SchemaVersion], wording: Wording) -> None:
    """Print each version with who made it, why, and how it differs from its base."""
    for one in page.items:
        name = f"Version {one.version}{' (undone)' if one.undone else ''}"
        terminal.line(f"{name}, {wording.time(one.recorded_at)}, by {one.actor} in {one.change_id}")
        if one.reason != "; ".join(one.diff):
            terminal.line(f"  Why: {one.reason}")
        for line in one.diff:
            terminal.line(f"  - {line}")
        terminal.line()
    paging.total(len(page.items), page.total, page.offset, "version")
