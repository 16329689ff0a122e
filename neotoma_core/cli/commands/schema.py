"""Commands on the schemas of types."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from neotoma_core.cli import definitions as edit
from neotoma_core.cli import terminal
from neotoma_core.cli.options import Commands, Field, Type, examples, shared
from neotoma_core.cli.session import answer, opened
from neotoma_core.cli.views import schemas
from neotoma_core.cli.views.review import previews
from neotoma_core.cli.views.writing import receipts

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.api.parts.schemas import Schemas
    from neotoma_core.results import Plan, Receipt

app = typer.Typer(cls=Commands, no_args_is_help=True, help="List, show and change the schemas of types.")

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the preview, and change nothing.")]
NewName = Annotated[str, typer.Argument(metavar="NAME", help="The new name.")]


@app.command("list")
def list_types(ctx: typer.Context) -> None:
    """List every type that has a schema or an entity."""
    answer(ctx, lambda memory: memory.schemas.list(), schemas.types)


@app.command(epilog=examples("schema show task > task.toml"))
def show(ctx: typer.Context, entity_type: Type) -> None:
    """Print a type's schema as the TOML file that `schema apply` takes."""
    answer(
        ctx,
        lambda memory: memory.schemas.show(entity_type),
        lambda version, _: terminal.toml(version.definition.as_toml()),
    )


@app.command()
def versions(ctx: typer.Context, entity_type: Type) -> None:
    """List the versions of a type's schema: what each changed, who decided, and why."""
    answer(ctx, lambda memory: memory.schemas.versions(entity_type), schemas.versions)


@app.command(epilog=examples("schema export task --format json-schema > task.schema.json"))
def export(
    ctx: typer.Context,
    entity_type: Type,
    form: Annotated[
        Literal["toml", "json-schema"], typer.Option("--format", metavar="FORMAT", help="Either toml or json-schema.")
    ] = "toml",
) -> None:
    """Print a type's schema as its file, or as JSON Schema."""
    if form == "toml":
        show(ctx, entity_type)
        return
    with opened(ctx) as memory:
        terminal.json(json.dumps(memory.schemas.json_schema(entity_type), indent=2, ensure_ascii=False))


@app.command()
def apply(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A schema in TOML or JSON.")],
    reason: edit.Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Make the schema in a file its type's next version; no value is lost."""
    if dry_run:
        answer(ctx, lambda memory: memory.schemas.preview(file), previews.preview)
    else:
        answer(ctx, lambda memory: _applied(memory, file, reason), receipts.receipt)


def _applied(memory: "Memory", schema: "Plan | str", reason: str) -> "Receipt":
    with terminal.progress("Applying") as progress:
        return memory.schemas.apply(schema, reason, progress=progress)


def _change(ctx: typer.Context, planner: Callable[["Schemas"], "Plan"], reason: str, dry_run: bool) -> None:
    """Print a plan's preview and, unless this is a dry run, apply it."""
    if dry_run:
        answer(ctx, lambda memory: memory.schemas.preview(planner(memory.schemas)), previews.preview)
        return

    def run(memory: "Memory") -> "Receipt":
        plan = planner(memory.schemas)
        effect = None if shared(ctx).json else memory.schemas.preview(plan)
        receipt = _applied(memory, plan, reason)
        # Printed only now, so that a refusal leaves standard output empty.
        if effect and effect.diff:
            previews.applied(effect, memory)
        return receipt

    answer(ctx, run, receipts.receipt)


@app.command(epilog=examples("schema add task effort --type decimal", "schema add task reviewer --target contact"))
def add(
    ctx: typer.Context,
    entity_type: Type,
    field: NewName,
    field_type: edit.FieldType = None,
    is_list: edit.IsList = None,
    merge: edit.Merge = None,
    description: edit.Description = None,
    choices: edit.Choices = None,
    targets: edit.Targets = None,
    day_first: edit.DayFirst = None,
    reason: edit.Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Add a field, which is text unless you say otherwise; values preserved under its name join it."""
    _change(ctx, lambda known: known.plan_add(entity_type, field, **edit.edits(ctx)), reason, dry_run)


@app.command(epilog=examples("schema rename contact role job"))
def rename(
    ctx: typer.Context, entity_type: Type, field: Field, new: NewName, reason: edit.Reason = "", dry_run: DryRun = False
) -> None:
    """Rename a field; its old name stays as an alias."""
    _change(ctx, lambda known: known.plan_change(entity_type, field, name=new), reason, dry_run)


@app.command(
    epilog=examples("schema retype task priority --type integer --dry-run", "schema retype contact role --list")
)
def retype(
    ctx: typer.Context,
    entity_type: Type,
    field: Field,
    field_type: edit.FieldType = None,
    is_list: edit.IsList = None,
    merge: edit.Merge = None,
    description: edit.Description = None,
    choices: edit.Choices = None,
    targets: edit.Targets = None,
    day_first: edit.DayFirst = None,
    reason: edit.Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Change a field's type or other settings; values that no longer fit are preserved."""
    if not (changes := edit.edits(ctx)):
        raise typer.BadParameter("Say what to change, such as --type integer or --list.")
    _change(ctx, lambda known: known.plan_change(entity_type, field, **changes), reason, dry_run)


@app.command()
def retire(
    ctx: typer.Context, entity_type: Type, field: Field, reason: edit.Reason = "", dry_run: DryRun = False
) -> None:
    """Take a field out of a schema; its values are preserved."""
    _change(ctx, lambda known: known.plan_retire(entity_type, field), reason, dry_run)


@app.command(epilog=examples("schema fold project cost price --dry-run"))
def fold(
    ctx: typer.Context,
    entity_type: Type,
    field: Field,
    onto: Annotated[str, typer.Argument(metavar="ONTO", help="The field that is kept.")],
    reason: edit.Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Join two fields that mean the same; the first becomes an alias of the second."""
    _change(ctx, lambda known: known.plan_fold(entity_type, field, onto), reason, dry_run)


@app.command("fold-type", epilog=examples("schema fold-type car vehicle --dry-run"))
def fold_type(
    ctx: typer.Context,
    entity_type: Type,
    onto: Annotated[str, typer.Argument(metavar="ONTO", help="The type that is kept.")],
    reason: edit.Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Join two types that mean the same; the first becomes an alias of the second."""
    _change(ctx, lambda known: known.plan_fold_type(entity_type, onto), reason, dry_run)


@app.command(epilog=examples("schema create recipe --name-field title"))
def create(
    ctx: typer.Context,
    entity_type: NewName,
    description: edit.Description = None,
    name_field: Annotated[
        str, typer.Option(metavar="FIELD", help="The text field that names and matches its entities.")
    ] = "name",
    reason: edit.Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Create a type with one field; `schema add` gives it more."""
    _change(ctx, lambda known: known.plan_create(entity_type, description or "", name_field), reason, dry_run)


@app.command(epilog=examples("schema rollback contact 1"))
def rollback(
    ctx: typer.Context,
    entity_type: Type,
    version: Annotated[int, typer.Argument(metavar="VERSION", help="A number from `schema versions`.")],
    reason: edit.Reason = "",
    dry_run: DryRun = False,
) -> None:
    """Make an earlier version of a schema its next one."""
    _change(ctx, lambda known: known.plan_rollback(entity_type, version), reason, dry_run)
