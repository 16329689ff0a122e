"""Commands that change what is known of an entity: corrections, links, and its life."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import inputs
from neotoma_core.cli.options import Entity, Field, Limit, Offset, Type, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.reading import lists
from neotoma_core.cli.views.writing.receipts import receipt, still_linked
from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.values.text import Json
from neotoma_core.wording import Wording

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Page, Receipt, Relative

app = typer.Typer()

From = Annotated[str, typer.Argument(metavar="FROM", help="The entity that the link starts at.")]
Record = Annotated[str, typer.Argument(metavar="RECORD", help="The id of the record that mentions it.")]
Relation = Annotated[str, typer.Argument(metavar="RELATION", help="A word such as settles, or a ref field of FROM.")]
To = Annotated[str, typer.Argument(metavar="TO", help="The entity that the link leads to.")]


@app.command(
    epilog=examples(
        'correct "Ana Ruiz" role CTO', 'correct "Call Ana" tags home urgent', 'correct "Call Ana" due_date --clear'
    )
)
def correct(
    ctx: typer.Context,
    entity: Entity,
    field: Field,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="VALUE", help="The value, as text. A list field takes several, or one JSON list."),
    ] = None,
    json_value: Annotated[bool, typer.Option("--json-value", help="Read the value as JSON.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Leave the field without a value.")] = False,
) -> None:
    """Replace a field's value; the owner's correction pins it until it is released."""
    texts = values or []
    # An unset shell variable arrives as empty text, and must not clear a field.
    if (clear and texts) or not (clear or any(text.strip() for text in texts)):
        raise typer.BadParameter("Give either a value or --clear.")
    given = [inputs.json_value(text) for text in texts] if json_value else texts

    def run(memory: "Memory") -> "Receipt":
        value = None if clear else _value_for(memory, entity, field, given, is_text=not json_value)
        return memory.correct(entity, field, value)

    answer(ctx, run, receipt)


def _value_for(memory: "Memory", entity: str, field: str, given: list[Json], *, is_text: bool) -> Json:
    name, definition = field, None
    with suppress(NotFound):  # The entity may stand only in a held write. If not, the correction itself is refused.
        name, definition = Wording(memory).field(memory.get(entity).type, field)
    if len(given) > 1:
        if definition and not definition.list:
            raise NeotomaError(f"{name} holds one value, not {len(given)}. Put a value with spaces in quotes.")
        return given
    if is_text and definition and definition.list and given[0].lstrip().startswith("["):
        with suppress(NeotomaError):  # A tag such as [draft] is text.
            return inputs.json_value(given[0])
    return given[0]


@app.command()
def release(ctx: typer.Context, entity: Entity, field: Field) -> None:
    """Unpin a corrected field, so that later writes count again."""
    answer(ctx, lambda memory: memory.release(entity, field), receipt)


@app.command()
def remove(
    ctx: typer.Context,
    entity: Entity,
    field: Field,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="The element to take out.")],
) -> None:
    """Take one element out of a list."""
    answer(ctx, lambda memory: memory.remove(entity, field, value), receipt)


@app.command(epilog=examples('link "Ana Ruiz" reports_to "Ben Okoro"'))
def link(ctx: typer.Context, origin: From, relation: Relation, target: To) -> None:
    """Link two entities."""
    answer(ctx, lambda memory: memory.link(origin, relation, target), receipt)


@app.command()
def unlink(ctx: typer.Context, origin: From, relation: Relation, target: To) -> None:
    """End a link."""
    answer(ctx, lambda memory: memory.unlink(origin, relation, target), receipt)


@app.command(epilog=examples('link-text transaction counterparty "AMZN*2K4" Amazon'))
def link_text(
    ctx: typer.Context,
    entity_type: Type,
    field: Field,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text that the ref field holds.")],
    target: To,
) -> None:
    """Link every entity whose ref field holds some unresolved text to one entity."""
    answer(ctx, lambda memory: memory.link_text(entity_type, field, text, target), receipt)


@app.command()
def link_mention(ctx: typer.Context, entity: Entity, record: Record) -> None:
    """Turn a mention into a link."""
    answer(ctx, lambda memory: memory.link_mention(entity, record), receipt)


@app.command()
def dismiss_mention(ctx: typer.Context, entity: Entity, record: Record) -> None:
    """Stop listing a record among an entity's mentions."""
    answer(ctx, lambda memory: memory.dismiss_mention(entity, record), receipt)


@app.command()
def merge(
    ctx: typer.Context,
    keep: Annotated[str, typer.Argument(metavar="KEEP", help="The entity that stays.")],
    drop: Annotated[str, typer.Argument(metavar="DROP", help="The entity whose id and keys lead to KEEP from now on.")],
) -> None:
    """Make two entities one."""
    answer(ctx, lambda memory: memory.merge(keep, drop), receipt)


@app.command()
def split(
    ctx: typer.Context,
    entity: Entity,
    observations: Annotated[
        list[str], typer.Argument(metavar="OBSERVATION", help="The ids to move, from `neotoma observations`.")
    ],
) -> None:
    """Move some of an entity's observations to a new entity."""
    answer(ctx, lambda memory: memory.split(entity, observations), receipt)


@app.command()
def delete(ctx: typer.Context, entity: Entity) -> None:
    """Hide an entity until it is restored."""
    linked: list[Page[Relative]] = []

    def hide(memory: "Memory") -> "Receipt":
        with suppress(NeotomaError):  # The deletion gives its own refusal.
            linked.append(memory.related(entity, limit=5))
        return memory.delete(entity)

    answer(ctx, hide, receipt)
    for page in linked:
        still_linked(page)


@app.command()
def deleted(ctx: typer.Context, limit: Limit = 50, offset: Offset = 0) -> None:
    """List the entities that `restore` can bring back."""
    answer(ctx, lambda memory: memory.deleted(limit=limit, offset=offset), lists.deleted)


@app.command()
def restore(ctx: typer.Context, entity: Entity) -> None:
    """Bring a deleted entity back."""
    answer(ctx, lambda memory: memory.restore(entity), receipt)
