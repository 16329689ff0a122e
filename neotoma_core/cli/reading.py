"""The options that say how a file is read, which importing and watching share."""

from typing import Annotated, Any

import typer

EntityType = Annotated[
    str | None, typer.Option("--type", metavar="TYPE", help="The type of its records, if the file does not tell.")
]
AsOf = Annotated[
    str | None, typer.Option(metavar="TIME", help="When its records were true, if they do not say. Default: now.")
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="Read 03/04/2027 as 3 April, or as 4 March.")
]
DecimalPoint = Annotated[
    bool | None,
    typer.Option("--decimal-point/--decimal-comma", help="Read 1.234 as a fraction, or as over a thousand."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Its encoding, such as cp1252, if the guess is wrong.")
]
Account = Annotated[
    str | None, typer.Option(metavar="NAME", help="The account that a statement is of, if it does not say.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="HEADER=FIELD", help="Read a column as this field; with no field, preserve it."),
]


def arguments(ctx: typer.Context) -> dict[str, Any]:
    """Return the options above as the named arguments of an import."""
    pairs, point = ctx.params["column"] or (), ctx.params["decimal_point"]
    if not all("=" in pair for pair in pairs):
        raise typer.BadParameter("Write --column as HEADER=FIELD, such as Handy=phone.")
    return {name: ctx.params[name] for name in ("entity_type", "as_of", "day_first", "encoding", "account")} | {
        "columns": {header: field or None for header, _, field in (pair.rpartition("=") for pair in pairs)},
        "decimal_mark": None if point is None else "." if point else ",",
    }
