"""Commands on the log as a whole: its changes, and its checks."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.options import Limit, Offset, Since, Until, examples, shared
from neotoma_core.cli.session import answer, load_memory, opened
from neotoma_core.cli.views import log
from neotoma_core.model.history import OWNER

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Rebuilt, Receipt, Verification

app = typer.Typer()


@app.command()
def changes(
    ctx: typer.Context,
    by: Annotated[str | None, typer.Option(metavar="ACTOR", help="Only the changes that this actor made.")] = None,
    since: Since = None,
    until: Until = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List the changes that were recorded, newest first."""
    answer(
        ctx, lambda memory: memory.changes(actor=by, since=since, until=until, limit=limit, offset=offset), log.changes
    )
    if by is None and shared(ctx).actor != OWNER:
        terminal.note("Warning: --actor says who asks. To list one actor's changes only, pass --by.")


@app.command(epilog=examples("undo chg_4", "undo --by assistant --since 2025-03-15 --dry-run"))
def undo(
    ctx: typer.Context,
    change: Annotated[
        list[str] | None, typer.Argument(metavar="CHANGE", help="Ids, from receipts or `neotoma changes`.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="ACTOR", help="All that this actor wrote, instead.")] = None,
    since: Since = None,
    until: Until = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")] = False,
) -> None:
    """Retract changes, as one; an undo can be undone too."""
    if bool(change) == (by is not None) or (change and (since or until)):
        raise typer.BadParameter("Name changes, or else pass --by with any of --since and --until.")

    def chosen(memory: "Memory") -> list[str]:
        return change or memory.written_by(by or "", since, until)

    def run(memory: "Memory") -> "Receipt":
        with terminal.progress("Undoing") as progress:
            return memory.undo(chosen(memory), progress=progress)

    if dry_run:
        answer(ctx, lambda memory: memory.preview_undo(chosen(memory)), log.undo_preview)
    else:
        answer(ctx, run, log.undone)


@app.command()
def sources(ctx: typer.Context, limit: Limit = 50, offset: Offset = 0) -> None:
    """List the imported files, newest first."""
    answer(ctx, lambda memory: memory.sources(limit=limit, offset=offset), log.sources)


@app.command()
def digest(ctx: typer.Context) -> None:
    """Print a hash of all ids, fields, preserved values and links."""
    with opened(ctx) as memory:
        found = memory.digest()
        terminal.line(json.dumps({"digest": found}) if shared(ctx).json else found)


@app.command()
def verify(
    ctx: typer.Context,
    quick: Annotated[bool, typer.Option("--quick", help="Check the chain alone, without a replay.")] = False,
) -> None:
    """Check the log's chain and compare the projections with a replay; exit with 1 on a problem."""

    def run(memory: "Memory") -> "Verification":
        with terminal.progress("Verifying") as progress:
            return memory.verify(quick=quick, progress=progress)

    load_memory(may_make_tables=not quick)
    if not answer(ctx, run, log.verification).ok:
        raise typer.Exit(1)


@app.command()
def rebuild(ctx: typer.Context) -> None:
    """Build the projections again from the log."""

    def run(memory: "Memory") -> "Rebuilt":
        with terminal.progress("Rebuilding") as progress:
            return memory.rebuild(progress=progress)

    load_memory(may_make_tables=True)
    answer(ctx, run, log.rebuilt)
