"""Commands on filing rules."""

from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli.inputs import pairs
from neotoma_core.cli.options import Commands, OnlyType, Type, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.writing import filing, receipts
from neotoma_core.model.values.text import Json
from neotoma_core.wording import Wording

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory

app = typer.Typer(cls=Commands, no_args_is_help=True, help="List and change the rules that fill in fields.")

Rule = Annotated[str, typer.Argument(metavar="RULE", help="An id from `filing list`.")]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="CONDITION", help="As in `find`, such as description:grey heron. Repeatable."),
]
Set = Annotated[list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="A value to give. Repeatable.")]
Create = Annotated[
    str | None, typer.Option(metavar="TYPE", help="Store the name that a ref is set to as an entity of this type.")
]

_EXAMPLE = 'transaction --where "description:grey heron" --set counterparty="Grey Heron" --create company'


def _values(memory: "Memory", entity_type: str, words: list[str] | None, create: str | None) -> dict[str, Json]:
    """Return what some `--set` options give. A field that is named again gets a list."""
    given, wording = dict[str, list[Json]](), Wording(memory)
    for key, text in pairs(words or (), "FIELD=VALUE", "--set category=Groceries"):
        value, (_, field) = text, wording.field(entity_type, key)
        if create and field and field.type == "ref":
            naming = memory.schemas.show(create).definition.name_field or "name"
            given.setdefault(key, []).append({"entity_type": create, naming: value})
        else:
            given.setdefault(key, []).append(value)
    return {key: values[0] if len(values) == 1 else values for key, values in given.items()}


@app.command("list")
def list_rules(ctx: typer.Context, entity_type: OnlyType = None) -> None:
    """List the rules, oldest first, with how many entities each files; of two rules the later wins."""
    answer(ctx, lambda memory: memory.filing_rules.list(entity_type), filing.rules)


@app.command(
    epilog=examples(f"filing add {_EXAMPLE}", 'filing add message --where speaker=Jo --set sent_by="Joanna Reid"')
)
def add(ctx: typer.Context, entity_type: Type, where: Where = None, values: Set = None, create: Create = None) -> None:
    """Fill in fields on every entity that fits, now and later; a field that the schema lacks is added."""
    answer(
        ctx,
        lambda memory: memory.filing_rules.add(entity_type, where, _values(memory, entity_type, values, create)),
        filing.receipt,
    )


@app.command(epilog=examples('filing preview transaction --where "description:shell|esso" --set category=Fuel'))
def preview(
    ctx: typer.Context, entity_type: Type, where: Where = None, values: Set = None, create: Create = None
) -> None:
    """Show what `filing add` would do, and change nothing."""
    answer(
        ctx,
        lambda memory: memory.filing_rules.preview(entity_type, where, _values(memory, entity_type, values, create)),
        filing.preview,
    )


@app.command(epilog=examples("filing edit rul_42 --set category=Car"))
def edit(
    ctx: typer.Context,
    rule: Rule,
    where: Where = None,
    values: Set = None,
    create: Create = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the preview, and change nothing.")] = False,
) -> None:
    """Replace a rule's conditions, its values or both; it keeps its place among the rules."""
    if not (where or values):
        raise typer.BadParameter("Say what to change, with --where or --set.")

    def new(memory: "Memory") -> tuple[list[str] | None, dict[str, Json] | None]:
        return where or None, _values(memory, memory.filing_rules.get(rule).type, values, create) or None

    if dry_run:
        answer(ctx, lambda memory: memory.filing_rules.preview_edit(rule, *new(memory)), filing.preview)
    else:
        answer(ctx, lambda memory: memory.filing_rules.edit(rule, *new(memory)), filing.receipt)


@app.command()
def remove(ctx: typer.Context, rule: Rule) -> None:
    """Remove a rule, and with it the values that it gave."""
    answer(ctx, lambda memory: memory.filing_rules.remove(rule), receipts.receipt)
