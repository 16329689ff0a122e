"""The daily backups and a recovery, for people."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.model.values.text import counted
from neotoma_core.wording import Wording, size

if TYPE_CHECKING:
    from neotoma_core.results import BackupStatus, Recovered


def status(result: BackupStatus, wording: Wording) -> None:
    """Print where the daily backups go, and which backups there are."""
    if not result.is_daily:
        terminal.line("Daily backups are off. Switch them on with `neotoma settings set daily_backups=true`.")
    elif result.folder:
        terminal.line(f"Daily backups go to {result.folder}, {'' if result.is_encrypted else 'not '}encrypted.")
    else:
        terminal.line("Daily backups stay beside the store, and would be lost with this computer.")
        terminal.line("Send them elsewhere with `neotoma backups folder FOLDER --encrypt`.")
    rows = [(wording.moment(one.made_at), size(one.size), one.path) for one in result.backups]
    terminal.table(("made", "size", "file"), rows, right=("size",))
    if not rows:
        terminal.line("There is no automatic backup.")
    for notice in result.notices:
        if notice.code != "synced_store":  # Every command warns of that.
            terminal.note(f"Warning: {notice}")


def recovered(result: Recovered) -> None:
    """Print what the store holds now, and where the one before it is."""
    held, when = counted(result.entities, "entity", "entities"), f"{result.last_change_at:%Y-%m-%d %H:%M} UTC"
    terminal.line(f"Recovered {result.path} from {result.backup}: {held}, last changed {when}.")
    if result.kept:
        terminal.line(f"The store that it replaced is kept as {result.kept}. To go back, recover that.")
    for notice in result.notices:
        terminal.note(f"Warning: {notice}")
