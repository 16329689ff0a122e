"""The options that define or edit a field or a type, named as `Memory` names those edits."""

from typing import Annotated

import typer

from neotoma_core.cli import inputs
from neotoma_core.model.values.text import Json

FIELD_TYPES = "text, integer, decimal, boolean, date, datetime, email, phone, url, choice, ref or json"

Name = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="Another name for the field, type or new company.")
]
FieldType = Annotated[str | None, typer.Option("--type", metavar="FIELD_TYPE", help=f"One of {FIELD_TYPES}.")]
IsList = Annotated[bool | None, typer.Option("--list/--single", help="Hold several values, or one.")]
Merge = Annotated[
    str | None, typer.Option("--merge", metavar="POLICY", help="One of latest, earliest, priority or union.")
]
Description = Annotated[str | None, typer.Option("--description", metavar="TEXT", help="What it holds.")]
Choices = Annotated[
    list[str] | None, typer.Option("--choice", metavar="VALUE", help="Repeat it to give all the choices.")
]
Targets = Annotated[
    list[str] | None,
    typer.Option("--target", metavar="TYPE", help="A type that a ref may lead to; repeat it for each."),
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How a date such as 03/02/2026 is read.")
]
Onto = Annotated[
    str | None,
    typer.Option(
        "--onto",
        metavar="NAME",
        help="Map it onto this field or type; file under this entity; keep this duplicate; choose this fit.",
    ),
]
Category = Annotated[
    str | None, typer.Option("--category", metavar="NAME", help="Also give the filed transactions this category.")
]
Apart = Annotated[
    list[str] | None,
    typer.Option("--apart", metavar="NAME", help="Do not join this field or type to another; repeat it for each."),
]
Fields = Annotated[
    list[str] | None,
    typer.Option("--with-field", metavar="NAME=FIELD_TYPE", help="A field of a new type; repeat it for each."),
]
Reason = Annotated[str, typer.Option(metavar="TEXT", show_default=False, help="Why, for the log.")]

_EDITS = ("name", "field_type", "is_list", "merge", "description", "choices", "targets", "day_first", "onto")


def edits(ctx: typer.Context) -> dict[str, Json]:
    """Return those of the options above that were given, as keyword arguments."""
    names = (*_EDITS, "category", "apart")
    given = {name: value for name in names if (value := ctx.params.get(name)) not in (None, (), [])}
    if pairs := ctx.params.get("fields"):
        given["fields"] = {
            name: {"field_type": field_type} for name, field_type in inputs.pairs(pairs, "NAME=FIELD_TYPE", "born=date")
        }
    return given
