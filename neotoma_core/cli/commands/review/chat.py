"""Commands that take a model's advice by way of any chat window."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import inputs, terminal
from neotoma_core.cli.options import examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views import review
from neotoma_core.model.values.text import counted

if TYPE_CHECKING:
    from neotoma_core.results import ChatPrompt, Vetted
    from neotoma_core.wording import Wording

app = typer.Typer()


@app.command(epilog=examples("review prompt", "review prompt --texts --no-queue"))
def prompt(
    ctx: typer.Context,
    texts: Annotated[bool, typer.Option("--texts", help="Add the notes and messages that no model has read.")] = False,
    no_queue: Annotated[bool, typer.Option("--no-queue", help="Leave the cards and the payees out.")] = False,
    offset: Annotated[int, typer.Option(metavar="N", show_default=False, help="Go on from an earlier prompt.")] = 0,
) -> None:
    """Print a prompt that asks the model in any chat window for advice."""
    answer(ctx, lambda memory: memory.review.chat_prompt(offset, queue=not no_queue, texts=texts), _prompt)


def _prompt(result: ChatPrompt, wording: Wording) -> None:
    unread = wording.memory.review.unread()
    left = f"Unread: {counted(unread.texts, 'text')}, {counted(unread.characters, 'character')}."
    if not result.text:
        terminal.note(f"There is nothing to ask about. {left}")
        return
    terminal.prose(result.text)
    held = ", ".join(map(counted, (result.cards, result.payees, result.texts), ("card", "payee", "text")))
    more = "" if result.next_offset is None else f" For the next part, add --offset {result.next_offset}."
    terminal.note(f"This holds {held}. {left} Give the reply to `neotoma review paste`.{more}")


@app.command(epilog=examples("review paste reply.txt --model Claude"))
def paste(
    ctx: typer.Context,
    model: Annotated[str, typer.Option("--model", metavar="NAME", help="The model that wrote the reply.")],
    file: Annotated[str, typer.Argument(metavar="FILE", help="The reply; - reads standard input.")] = "-",
) -> None:
    """Vet a model's reply to `review prompt`, and file the suggestions that hold."""
    reply = inputs.text_of(file)
    answer(ctx, lambda memory: memory.review.paste(reply, model), _vetted)


def _vetted(result: Vetted, wording: Wording) -> None:
    read = f", {counted(result.texts_read, 'text')} read" if result.texts_read else ""
    summary = f"{counted(result.filed, 'suggestion')} filed, {result.dropped:,} dropped{read}"
    terminal.line(f"{result.change_id}: {summary}" if result.change_id else f"{summary}. Nothing has changed.")
    cards = {one.id or "": one.title or "" for one in result.items if one.filed}
    terminal.table(("id", "suggestion"), list(cards.items()))
    if cards:
        terminal.line(review.NEXT)
    for one in result.items:
        for part in one.left_out if one.filed else [one]:
            terminal.note(f"Dropped, about {part.subject}: {part.reason}")
    for warning in result.warnings:
        terminal.note(f"Warning: {warning}")
