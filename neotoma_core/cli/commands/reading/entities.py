"""Commands that read one entity."""

from typing import Annotated

import typer

from neotoma_core.cli.options import At, Entity, Field, KnownAt, Limit, Offset, OnlyType, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.reading import details, lists

app = typer.Typer()


@app.command(epilog=examples('get "Ana Ruiz" --at 2024-06-01'))
def get(
    ctx: typer.Context,
    entity: Entity,
    at: At = None,
    known_at: KnownAt = None,
    include_deleted: Annotated[bool, typer.Option("--include-deleted", help="Show it even if it is deleted.")] = False,
) -> None:
    """Show an entity's fields and preserved values."""
    answer(ctx, lambda memory: memory.get(entity, at, known_at, include_deleted=include_deleted), details.entity)


@app.command()
def why(ctx: typer.Context, entity: Entity, field: Field, limit: Limit = 50, offset: Offset = 0) -> None:
    """Explain a value by its observations, down to the row of its source."""
    answer(
        ctx,
        lambda memory: memory.why(entity, field, limit=limit, offset=offset),
        lambda result, wording: details.provenance(result, wording, offset),
    )


@app.command()
def history(
    ctx: typer.Context,
    entity: Entity,
    field: Annotated[str | None, typer.Argument(metavar="FIELD", help="Only this field.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List the values that an entity's fields have had, oldest first."""
    answer(
        ctx,
        lambda memory: memory.history(entity, field, limit=limit, offset=offset),
        lambda result, wording: details.history(result, wording, wording.type_of(entity)),
    )


@app.command()
def observations(ctx: typer.Context, entity: Entity, limit: Limit = 50, offset: Offset = 0) -> None:
    """List what each source said about an entity, as it was given."""
    answer(ctx, lambda memory: memory.observations(entity, limit=limit, offset=offset), details.observations)


@app.command()
def related(
    ctx: typer.Context,
    entity: Entity,
    hops: Annotated[int, typer.Option(min=1, metavar="N", help="Follow this many links in a row.")] = 1,
    relation: Annotated[str | None, typer.Option(metavar="NAME", help="Follow only this relation.")] = None,
    entity_type: OnlyType = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List the entities that links and refs join to one, nearest first."""
    answer(
        ctx,
        lambda memory: memory.related(
            entity, hops, relation=relation, entity_type=entity_type, limit=limit, offset=offset
        ),
        lists.relatives,
    )


@app.command(epilog=examples('mentions "Ana Ruiz" --type note'))
def mentions(
    ctx: typer.Context,
    entity: Entity,
    entity_type: OnlyType = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Leave out what is dated later.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List the texts that name an entity and are not linked to it, newest first."""
    answer(ctx, lambda memory: memory.mentions(entity, limit, offset, entity_type=entity_type, at=at), lists.mentions)
