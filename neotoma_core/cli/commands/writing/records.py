"""Commands that bring records in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import inputs, reading, terminal
from neotoma_core.cli.options import examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.writing import receipts

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import ImportReport

app = typer.Typer()


@app.command(
    epilog=examples(
        'store task title="Call Ana" due=2027-03-15 tags=home tags=phone',
        """store '{"entity_type": "contact", "name": "Ana Ruiz"}'""",
        "store records.jsonl --idempotency-key monday",
    )
)
def store(
    ctx: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="INPUT",
            help="A type and FIELD=VALUE pairs, in which a repeated field makes a list; or JSON (an object, an array "
            "or JSON Lines) as an argument, in a file, or on standard input.",
        ),
    ] = None,
    idempotency_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="Sent again with the same records, it gives the first receipt again."),
    ] = None,
) -> None:
    """Write records as one change."""
    records = inputs.records_from(words or [])
    answer(ctx, lambda memory: memory.store(records, idempotency_key), receipts.receipt)


@app.command("import", epilog=examples("import bank.csv --type transaction --day-first --dry-run"))
def import_file(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, a folder or a zip. Content tells the format.")],
    entity_type: reading.EntityType = None,
    as_of: reading.AsOf = None,
    day_first: reading.DayFirst = None,
    decimal_point: reading.DecimalPoint = None,
    encoding: reading.Encoding = None,
    account: reading.Account = None,
    column: reading.Columns = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report what would happen, and store nothing.")] = False,
) -> None:
    """Import tables, contacts, calendars, mail, notes or chats as one change."""
    options = reading.arguments(ctx)

    def run(memory: "Memory") -> "ImportReport":
        with terminal.progress(f"Importing {Path(file).name}") as progress:
            return memory.import_file(file, **options, dry_run=dry_run, progress=progress)

    receipts.import_warnings(answer(ctx, run, receipts.import_report))
