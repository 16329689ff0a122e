"""The lines under a list, which say how complete it is."""

from neotoma_core.cli import terminal
from neotoma_core.model.values.text import counted


def total(shown: int, whole: int, offset: int, one: str, many: str = "") -> None:
    """Say how long the whole list is, and how to get its next page."""
    size, end = counted(whole, one, many), offset + shown
    if shown == whole:
        terminal.line(f"{size}.")
    elif not shown:
        terminal.line(f"{size} in all, and none on this page.")
    else:
        further = f" For the next page, pass --offset {end}." if end < whole else ""
        terminal.line(f"{offset + 1:,} to {end:,} of {size}.{further}")


def unreadable(count: int) -> None:
    """Say how many entities a query could not judge."""
    if count:
        subject = counted(count, "entity has", "entities have")
        terminal.line(f"{subject} an unreadable value in a field of this query; `neotoma get` shows why.")


def rest(shown: int, whole: int, hint: str = "") -> None:
    """Say how much a sample leaves out."""
    if whole > shown:
        terminal.line(f"And {whole - shown:,} more. {hint}".rstrip())
