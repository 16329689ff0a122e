"""Commands that read many entities."""

import re
from functools import partial
from typing import Annotated, Literal

import typer

from neotoma_core.cli.options import At, KnownAt, Limit, Offset, OnlyType, Since, Type, Until, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.reading import lists

app = typer.Typer()

Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CONDITION",
        help="A field, one of = != < <= > >= ~ (contains) : (has these words) !~ !: and a value. "
        "Repeat it for conditions that must all hold.",
    ),
]
LinkedTo = Annotated[str | None, typer.Option(metavar="ENTITY", help="Only entities linked to this one.")]
Preserved = Annotated[bool, typer.Option("--preserved", help="Also read values that are not promoted to fields yet.")]
Hops = Annotated[int, typer.Option(min=1, metavar="N", help="How many links may lie between them and that entity.")]


@app.command(
    epilog=examples(
        'find task --where status=open --where "due_date<2027-03-19" --sort due_date',
        'find transaction --linked-to "Ana Ruiz" --sort -date',
        "find invoice --where status=open --at 2026-11-15",
    )
)
def find(
    ctx: typer.Context,
    entity_type: Type,
    where: Where = None,
    linked_to: LinkedTo = None,
    hops: Hops = 1,
    sort: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD", help="Sort by this field; -FIELD sorts downwards. Repeat it to break ties."),
    ] = None,
    preserved: Preserved = False,
    at: At = None,
    known_at: KnownAt = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List the entities of a type that fit some conditions."""
    keys = [key for given in sort or () for key in given.split(",")]
    asked = [re.split("[=!<>~]", text)[0] for text in (*(where or ()), *keys)]
    answer(
        ctx,
        lambda memory: memory.find(
            entity_type, where, linked_to, keys, limit, offset, hops=hops, preserved=preserved, at=at, known_at=known_at
        ),
        partial(lists.found, asked=asked),
    )


@app.command(epilog=examples('totals transaction --where "amount<0" --by date:month --sum amount'))
def totals(
    ctx: typer.Context,
    entity_type: Type,
    where: Where = None,
    linked_to: LinkedTo = None,
    hops: Hops = 1,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD", help="Group by this field. A date field may be followed by :year, :month or :day."
        ),
    ] = None,
    summed: Annotated[
        str | None, typer.Option("--sum", metavar="FIELD", help="Sum this field, for each currency apart.")
    ] = None,
    preserved: Preserved = False,
    at: At = None,
    known_at: KnownAt = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """Count entities, and sum a field, by group."""
    answer(
        ctx,
        lambda memory: memory.totals(
            entity_type,
            where,
            linked_to,
            by=by,
            sum=summed,
            hops=hops,
            limit=limit,
            offset=offset,
            preserved=preserved,
            at=at,
            known_at=known_at,
        ),
        partial(lists.totals, entity_type=entity_type, by=by),
    )


@app.command()
def search(
    ctx: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="WORD", help="Words that must all occur.")],
    entity_type: OnlyType = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> None:
    """Search all values, preserved ones too, and list the best matches first."""
    query = " ".join(words)
    answer(
        ctx,
        lambda memory: memory.search(query, limit, offset, entity_type=entity_type),
        partial(lists.matches, query=query),
    )


@app.command(epilog=examples("timeline --since 2027-03 --until 2027-04 --kind dated"))
def timeline(
    ctx: typer.Context,
    entity: Annotated[str | None, typer.Argument(metavar="ENTITY", help="Only this entity.")] = None,
    since: Since = None,
    until: Until = None,
    clock: Annotated[
        Literal["observed", "recorded"],
        typer.Option(metavar="observed|recorded", help="Go by when a thing was true, or by when the store learnt it."),
    ] = "observed",
    hops: Annotated[
        int, typer.Option(min=0, metavar="N", show_default=False, help="Add the entities within this many links of it.")
    ] = 0,
    entity_type: OnlyType = None,
    kind: Annotated[
        Literal["dated", "changed"] | None,
        typer.Option(metavar="dated|changed", help="Only the values of date fields, or only changes."),
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="ACTOR", help="Only what this actor wrote.")] = None,
    source: Annotated[str | None, typer.Option(metavar="ID", help="Only what this file said; see `sources`.")] = None,
    text: Annotated[str | None, typer.Option(metavar="WORDS", help="Only entities that hold these words.")] = None,
    newest_first: Annotated[bool, typer.Option("--newest-first", help="Start with the latest.")] = False,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List dates and changes in order of time."""
    answer(
        ctx,
        lambda memory: memory.timeline(
            entity, since, until, clock, limit, offset,
            hops=hops, entity_type=entity_type, kind=kind, newest_first=newest_first,
            actor=by, source=source, text=text,
        ),
        lists.timeline,
    )  # fmt: skip
