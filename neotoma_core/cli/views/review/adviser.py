"""The prompts that would be sent to a model, and the advice and suggestions that were filed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import review
from neotoma_core.model.values.text import counted
from neotoma_core.wording import Wording

if TYPE_CHECKING:
    from neotoma_core.results import Advised, Filed, Outgoing, Unread


def filed(result: Filed, wording: Wording) -> None:
    """Print the receipt of a proposal."""
    card = result.suggestion
    terminal.line(f"{result.change_id}: Filed {card.id} for the owner to decide on: {card.advice[0].summary}")


def unread(result: Unread) -> str:
    """Return how many texts no model has read, and their size."""
    return f"No model has read {counted(result.texts, 'text')} of {counted(result.characters, 'character')} in all."


def disclosure(result: Outgoing) -> Iterator[str]:
    """Yield every line that would be sent, and then where to."""
    for prompt in result.prompts:
        yield f"About {prompt.subject}:"
        yield from (f"  {line}" for line in prompt.text.split("\n"))
        yield ""
    place = "on this computer" if result.is_local else f"and so to {result.host}, which is not on this computer"
    size = counted(sum(len(prompt.text) for prompt in result.prompts), "character")
    yield f"{counted(len(result.prompts), 'prompt')} would go to {result.model} at {result.url}, {place}: {size}."


def outgoing(result: Outgoing, wording: Wording) -> None:
    """Print a dry run of the adviser."""
    for line in disclosure(result):
        terminal.line(line)
    terminal.line(f"Nothing was sent.{' To agree to that host, pass --allow-remote.' if result.needs_consent else ''}")


def advised(result: Advised, wording: Wording) -> None:
    """Print the suggestions that a model made."""
    if not result.calls:
        terminal.line("There is nothing to ask the model about. To have it read texts, name them or pass --new-texts.")
        return
    dropped = f", {len(result.dropped):,} dropped" if result.dropped else ""
    summary = f"{counted(result.total, 'suggestion')} from {counted(result.calls, 'call')} to the model{dropped}"
    terminal.line(f"{result.change_id}: {summary}")
    review.table(result.items, wording)
    if result.items:
        terminal.line(review.NEXT)


def warnings(result: Advised) -> None:
    """Print what was dropped, and any warning, on standard error."""
    for one in result.dropped:
        terminal.note(f"Dropped, about {one.subject}: {one.reason}")
    for warning in result.warnings:
        terminal.note(f"Warning: {warning}")
