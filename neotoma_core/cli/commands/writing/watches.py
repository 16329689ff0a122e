"""The commands on watched files and folders."""

from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import reading, terminal
from neotoma_core.cli.options import Commands, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.writing import watches

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Refreshed

app = typer.Typer()
watch = typer.Typer(cls=Commands, no_args_is_help=True, help="Choose the files and folders that a refresh imports.")

Watched = Annotated[str, typer.Argument(metavar="PATH", help="A file or a folder.")]


@app.command()
def refresh(
    ctx: typer.Context,
    wait: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for files that are being written.")
    ] = 10,
) -> None:
    """Import the watched files that have changed, each as one change."""

    def run(memory: "Memory") -> "Refreshed":
        with terminal.progress("Refreshing") as progress:
            return memory.refresh(wait=wait, progress=progress)

    answer(ctx, run, watches.refreshed)


@watch.command(epilog=examples("watch add Notes", "watch add statement.csv --account Joint --day-first"))
def add(
    ctx: typer.Context,
    path: Watched,
    entity_type: reading.EntityType = None,
    as_of: reading.AsOf = None,
    day_first: reading.DayFirst = None,
    decimal_point: reading.DecimalPoint = None,
    encoding: reading.Encoding = None,
    account: reading.Account = None,
    column: reading.Columns = None,
) -> None:
    """Watch a file or a folder from the next refresh on, or give a watch other options."""
    options = reading.arguments(ctx)
    answer(ctx, lambda memory: memory.watches.add(path, **options), watches.added)


@watch.command("list")
def list_watches(ctx: typer.Context) -> None:
    """List the watches, each with its last result and the files that are left out."""
    answer(ctx, lambda memory: memory.watches.list(), watches.listing)


@watch.command("answer")
def answer_for(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A watched file that waits, or has failed.")],
    entity_type: reading.EntityType = None,
    as_of: reading.AsOf = None,
    day_first: reading.DayFirst = None,
    decimal_point: reading.DecimalPoint = None,
    encoding: reading.Encoding = None,
    account: reading.Account = None,
    column: reading.Columns = None,
) -> None:
    """Import one watched file with further options, which are kept for it."""
    options = reading.arguments(ctx)
    answer(ctx, lambda memory: memory.watches.answer(file, **options), watches.refreshed)


@watch.command()
def remove(ctx: typer.Context, path: Watched) -> None:
    """Stop watching. What was imported stays, and so do the files."""
    answer(ctx, lambda memory: memory.watches.remove(path), watches.removed)
