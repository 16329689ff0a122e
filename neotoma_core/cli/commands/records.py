"""Commands that bring records in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from neotoma_core.cli import inputs, terminal
from neotoma_core.cli.options import examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views import writes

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
    answer(ctx, lambda memory: memory.store(records, idempotency_key), writes.receipt)


@app.command("import", epilog=examples("import bank.csv --type transaction --day-first --dry-run"))
def import_file(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, a folder or a zip. Content tells the format.")],
    entity_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="The type of its records, if the file does not tell.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="When its records were true, if they do not say. Default: now.")
    ] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="Read 03/04/2027 as 3 April, or as 4 March.")
    ] = None,
    decimal_point: Annotated[
        bool | None,
        typer.Option("--decimal-point/--decimal-comma", help="Read 1.234 as a fraction, or as over a thousand."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its encoding, such as cp1252, if the guess is wrong.")
    ] = None,
    account: Annotated[
        str | None, typer.Option(metavar="NAME", help="The account that a statement is of, if it does not say.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADER=FIELD", help="Read a column as this field; with no field, preserve it."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report what would happen, and store nothing.")] = False,
) -> None:
    """Import tables, contacts, calendars, mail, notes or chats as one change."""
    if not all("=" in pair for pair in column or ()):
        raise typer.BadParameter("Write --column as HEADER=FIELD, such as Handy=phone.")
    columns = {header: field or None for header, _, field in (pair.rpartition("=") for pair in column or ())}
    mark: Literal[".", ","] | None = None if decimal_point is None else "." if decimal_point else ","

    def run(memory: "Memory") -> "ImportReport":
        with terminal.progress(f"Importing {Path(file).name}") as progress:
            return memory.import_file(
                file,
                entity_type,
                as_of=as_of,
                day_first=day_first,
                decimal_mark=mark,
                encoding=encoding,
                account=account,
                columns=columns,
                dry_run=dry_run,
                progress=progress,
            )

    writes.import_warnings(answer(ctx, run, writes.import_report))
