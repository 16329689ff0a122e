"""Changes, and the results of checks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.model.values.text import counted
from neotoma_core.wording import Wording

if TYPE_CHECKING:
    from neotoma_core.results import Change, Page, Rebuilt, Receipt, SourceFile, UndoPreview, Verification

_UNDONE_SHOWN = 5


def changes(page: Page[Change], wording: Wording) -> None:
    """Print changes."""
    rows = [
        (one.id, wording.time(one.recorded_at), one.actor, _summary(one), "undone" if one.undone else "")
        for one in page.items
    ]
    terminal.table(("id", "recorded", "actor", "summary", ""), rows)
    paging.total(len(rows), page.total, page.offset, "change")


def _summary(change: Change) -> str:
    undoes = ", ".join(change.undoes[:_UNDONE_SHOWN]) + (", …" if len(change.undoes) > _UNDONE_SHOWN else "")
    return f"{change.summary} (undoes {undoes})" if undoes else change.summary


def undone(result: Receipt, wording: Wording) -> None:
    """Print an undo, with the changes that it took back."""
    terminal.line(f"{result.change_id}: {_summary(wording.memory.change(result.change_id))}")


def sources(page: Page[SourceFile], wording: Wording) -> None:
    """Print imported files."""
    rows = [
        (
            one.id,
            one.name,
            f"{one.rows:,}",
            wording.time(one.recorded_at),
            one.change_id,
            "undone" if one.undone else "",
        )
        for one in page.items
    ]
    terminal.table(("id", "file", "rows", "imported", "change", ""), rows, right=["rows"])
    paging.total(len(rows), page.total, page.offset, "file")


def undo_preview(result: UndoPreview, wording: Wording) -> None:
    """Print what an undo would do."""
    rows = [(one.id, one.name, one.effect, ", ".join(change.field for change in one.changes)) for one in result.items]
    terminal.table(("id", "name", "effect", "fields"), rows)
    paging.rest(len(rows), result.disappear + result.appear + result.change)
    terminal.line(f"{result.disappear:,} would disappear, {result.appear:,} appear and {result.change:,} change.")


def verification(result: Verification, wording: Wording) -> None:
    """Print that a store is sound, or its problems."""
    sound = "has an intact chain" if result.quick else "is sound"
    verdict = sound if result.ok else f"has {counted(len(result.problems), 'problem')}"
    terminal.line(f"{wording.memory.path} {verdict}. Its log has {counted(result.entries, 'entry', 'entries')}.")
    for problem in result.problems:
        terminal.line(f"- {problem}")


def rebuilt(result: Rebuilt, wording: Wording) -> None:
    """Print the size of a rebuild."""
    terminal.line(
        f"Rebuilt {counted(result.entities, 'entity', 'entities')} from "
        f"{counted(result.entries, 'log entry', 'log entries')}; {result.changed:,} came out differently."
    )
