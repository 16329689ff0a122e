"""Commands that read the review queue and decide on it."""

from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import definitions as edit
from neotoma_core.cli import terminal
from neotoma_core.cli.commands.review import adviser, chat
from neotoma_core.cli.options import Commands, Limit, Offset, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views import review
from neotoma_core.cli.views.review import previews
from neotoma_core.cli.views.writing import receipts
from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Receipt

app = typer.Typer(cls=Commands)
app.add_typer(adviser.app)
app.add_typer(chat.app)

_NAMED = "Its id, or the name of its field or type."
Suggestion = Annotated[str, typer.Argument(metavar="SUGGESTION", help=_NAMED)]
Several = Annotated[list[str], typer.Argument(metavar="SUGGESTION", help=f"{_NAMED} Several make one change.")]
TakeAdvice = Annotated[
    bool, typer.Option("--advice", help="Start from the version of the model or agent that advised.")
]
Adviser = Annotated[str | None, typer.Option("--advice-by", metavar="NAME", help="The same, if several advised.")]


@app.callback(invoke_without_command=True)
def queue(ctx: typer.Context) -> None:
    """Decide on suggestions; alone, or as `review list`, it lists those that are pending."""
    if ctx.invoked_subcommand is None:
        pending(ctx)


@app.command("list", hidden=True)
@app.command()
def pending(
    ctx: typer.Context,
    kind: Annotated[
        str | None,
        typer.Option(
            "--kind", metavar="KIND", help="Only field, type, alias, retype, duplicate, conflict, fact or filing."
        ),
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option("--origin", metavar="ORIGIN", help="Only what a rule, a model or an agent made or advised on."),
    ] = None,
    entity_type: Annotated[str | None, typer.Option("--type", metavar="TYPE", help="Only about this type.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List the suggestions that wait for a decision, those that touch the most entities first."""
    only: dict[str, Json] = {"kind": kind, "origin": origin, "entity_type": entity_type}
    answer(ctx, lambda memory: memory.review.pending(**only, limit=limit, offset=offset), review.suggestions)


@app.command()
def show(ctx: typer.Context, suggestion: Suggestion) -> None:
    """Show a suggestion with its samples, the parts of its confidence, and any advice."""
    answer(ctx, lambda memory: memory.review.get(suggestion), review.card)


def _edits(ctx: typer.Context, memory: "Memory", suggestion: str) -> dict[str, Json]:
    """Return the edits on the command line, on top of an adviser's if they were asked for."""
    by = ctx.params["advice_by"]
    if not ctx.params["take_advice"] and by is None:
        return edit.edits(ctx)
    card = memory.review.get(suggestion)
    if not card.advice:
        raise NeotomaError(f"Nobody has advised on {card.id}. Leave --advice out, or run `neotoma review suggest`.")
    chosen = [one for one in card.advice if by in (None, one.by)]
    if len(chosen) != 1:
        names = ", ".join(one.by for one in card.advice)
        raise NeotomaError(f"The advice on {card.id} is by {names}. Name one with --advice-by.")
    return chosen[0].edits | edit.edits(ctx)


@app.command(epilog=examples("review preview contact.shoe_size --type decimal"))
def preview(
    ctx: typer.Context,
    suggestion: Suggestion,
    name: edit.Name = None,
    field_type: edit.FieldType = None,
    is_list: edit.IsList = None,
    merge: edit.Merge = None,
    description: edit.Description = None,
    choices: edit.Choices = None,
    targets: edit.Targets = None,
    day_first: edit.DayFirst = None,
    onto: edit.Onto = None,
    fields: edit.Fields = None,
    category: edit.Category = None,
    apart: edit.Apart = None,
    take_advice: TakeAdvice = False,
    advice_by: Adviser = None,
) -> None:
    """Show what approving a suggestion, with the same options, would do."""
    answer(ctx, lambda memory: memory.review.preview(suggestion, **_edits(ctx, memory, suggestion)), previews.preview)


@app.command(
    epilog=examples(
        "review approve contact.shoe_size task.effort",
        "review approve met_at --advice --choice Work --choice School",
        "review approve born_on --onto birthday",
        'review approve "Corner Shop" --category Groceries',
    )
)
def approve(
    ctx: typer.Context,
    suggestions: Several,
    name: edit.Name = None,
    field_type: edit.FieldType = None,
    is_list: edit.IsList = None,
    merge: edit.Merge = None,
    description: edit.Description = None,
    choices: edit.Choices = None,
    targets: edit.Targets = None,
    day_first: edit.DayFirst = None,
    onto: edit.Onto = None,
    fields: edit.Fields = None,
    category: edit.Category = None,
    apart: edit.Apart = None,
    take_advice: TakeAdvice = False,
    advice_by: Adviser = None,
    reason: edit.Reason = "",
) -> None:
    """Carry out one suggestion with any edits, or several as they are."""
    if len(suggestions) > 1 and (take_advice or advice_by is not None):
        raise typer.BadParameter("Advice applies to one suggestion. Approve it on its own.")

    def run(memory: "Memory") -> "Receipt":
        edits = _edits(ctx, memory, suggestions[0])
        with terminal.progress("Approving") as progress:
            return memory.review.approve(suggestions, reason, progress=progress, **edits)

    answer(ctx, run, receipts.receipt)


@app.command()
def reject(ctx: typer.Context, suggestions: Several, reason: edit.Reason = "") -> None:
    """Turn suggestions down until they are reopened; their values stay preserved."""
    answer(ctx, lambda memory: memory.review.reject(suggestions, reason), receipts.receipt)


@app.command()
def reopen(ctx: typer.Context, suggestion: Suggestion) -> None:
    """Put a rejected suggestion back in the queue, if it still applies."""
    answer(ctx, lambda memory: memory.review.reopen(suggestion), receipts.receipt)


@app.command()
def undo(ctx: typer.Context, suggestion: Suggestion) -> None:
    """Take back the decision on one suggestion, and leave any that were made together with it."""
    answer(ctx, lambda memory: memory.review.undo(suggestion), receipts.receipt)


@app.command()
def decisions(ctx: typer.Context, limit: Limit = 50, offset: Offset = 0) -> None:
    """List the verdicts so far, newest first."""
    answer(ctx, lambda memory: memory.review.decisions(limit=limit, offset=offset), review.decisions)


@app.command("auto-promote")
def auto_promote(ctx: typer.Context) -> None:
    """Run the promotion rule once, and say why it held any field back."""
    answer(ctx, lambda memory: memory.review.auto_promote(), review.promoted)
