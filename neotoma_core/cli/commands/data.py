"""Commands that take the data out, or remove it for good."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.options import Entity, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views import data
from neotoma_core.cli.views.writing import receipts
from neotoma_core.errors import NeotomaError

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Receipt

app = typer.Typer()


@app.command(epilog=examples("export memory.jsonl", "export notes --format markdown"))
def export(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A new file; for markdown and csv, a new folder.")],
    form: Annotated[
        Literal["jsonl", "markdown", "csv"],
        typer.Option(
            "--format", metavar="jsonl|markdown|csv", help="The whole log, a file an entity, or a table a type."
        ),
    ] = "jsonl",
) -> None:
    """Write the memory out; a new store can import the JSON Lines."""
    answer(ctx, lambda memory: memory.export(file, form), data.written)


@app.command()
def original(
    ctx: typer.Context,
    entity: Entity,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A new file, or a folder to put it in.")] = ".",
) -> None:
    """Save the original of a document, or of a note that was a PDF."""
    answer(ctx, lambda memory: memory.originals.save(entity, file), data.written)


@app.command(epilog=examples('erase "Ana Ruiz" --dry-run', 'erase "Ana Ruiz" --yes --delete-backups'))
def erase(
    ctx: typer.Context,
    entity: Entity,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    delete_backups: Annotated[bool, typer.Option("--delete-backups", help="Delete the automatic backups too.")] = False,
    delete_messages: Annotated[
        bool, typer.Option("--delete-messages", help="Erase the messages that the contact wrote too.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")] = False,
) -> None:
    """Remove an entity and its history for good; this cannot be undone."""

    def run(memory: "Memory") -> "Receipt":
        preview = memory.preview_erase(entity, delete_messages=delete_messages)
        for line in data.consequences(preview, delete_messages):
            terminal.note(line)
        if not (yes or terminal.agrees("Erase it for good?")):
            raise NeotomaError("Nothing was erased. To go ahead, answer yes at a terminal, or pass --yes.")
        asks = preview.backups and not (yes or delete_backups)
        also = terminal.agrees("Delete the automatic backups too?") if asks else delete_backups
        return memory.erase(preview.entity.id, delete_backups=also, delete_messages=delete_messages)

    if dry_run:
        answer(
            ctx,
            lambda memory: memory.preview_erase(entity, delete_messages=delete_messages),
            partial(data.erase_preview, with_messages=delete_messages),
        )
    else:
        answer(ctx, run, receipts.receipt)
