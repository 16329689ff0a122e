"""Commands by which a model or an agent adds to the review queue."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from neotoma_core.cli import definitions as edit
from neotoma_core.cli import terminal
from neotoma_core.cli.options import examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.review import adviser
from neotoma_core.errors import NeotomaError

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Advised

app = typer.Typer()


@app.command(
    epilog=examples(
        "review propose field --entity-type task --field effort --type decimal --actor assistant",
        "review propose type --entity-type pet --with-field name=text --with-field born=date --actor assistant",
        'review propose fact "Ana Ruiz" --field role --value CTO --source note:Team --quote "Ana is CTO" --actor bot',
    )
)
def propose(
    ctx: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="KIND", help="field, type, alias, retype, duplicate, fact or filing.")],
    entities: Annotated[
        list[str] | None,
        typer.Argument(metavar="ENTITY", help="The two entities of a duplicate, or the one that a fact is about."),
    ] = None,
    entity_type: Annotated[str | None, typer.Option(metavar="TYPE", help="The type that it is about.")] = None,
    field: Annotated[str | None, typer.Option("--field", metavar="FIELD", help="The field that it is about.")] = None,
    name: edit.Name = None,
    field_type: edit.FieldType = None,
    is_list: edit.IsList = None,
    merge: edit.Merge = None,
    description: edit.Description = None,
    choices: edit.Choices = None,
    targets: edit.Targets = None,
    onto: Annotated[str | None, typer.Option(metavar="NAME", help="The field or type that an alias means.")] = None,
    fields: edit.Fields = None,
    value: Annotated[str | None, typer.Option(metavar="TEXT", help="A fact's value.")] = None,
    source: Annotated[str | None, typer.Option(metavar="ENTITY", help="The message or note that states it.")] = None,
    quote: Annotated[str | None, typer.Option(metavar="TEXT", help="The words there that state it.")] = None,
    payee: Annotated[str | None, typer.Option(metavar="NAME", help="The payee or card of a filing.")] = None,
    category: edit.Category = None,
    reason: edit.Reason = "",
) -> None:
    """File a suggestion for the owner to decide on."""
    about = {"entity_type": entity_type, "field": field, "entities": entities or [], "reason": reason}
    details: dict[str, Any] = about | {"value": value, "source": source, "quote": quote, "payee": payee}
    details |= edit.edits(ctx)
    answer(ctx, lambda memory: memory.review.propose(kind, **details), adviser.filed)


@app.command(
    epilog=examples("review suggest --dry-run", "review suggest --new-texts", 'review suggest "note:Kitchen plans"')
)
def suggest(
    ctx: typer.Context,
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="ENTITY", help="A message or note in which to look for facts.")
    ] = None,
    new_texts: Annotated[
        bool, typer.Option("--new-texts", help="Look for facts in all notes and messages that no model has read.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go where, and send nothing.")] = False,
    allow_remote: Annotated[
        bool, typer.Option("--allow-remote", help="Allow the model's host, if it is not this computer, from now on.")
    ] = False,
) -> None:
    """Ask the language model for advice on the queue, or for the facts in some texts."""
    chosen = texts or []
    if dry_run:
        answer(ctx, lambda memory: memory.review.outgoing(chosen, new_texts=new_texts), adviser.outgoing)
        return

    def run(memory: "Memory") -> "Advised":
        if new_texts:
            terminal.note(adviser.unread(memory.review.unread()))
        allowed = allow_remote or _agrees(memory, chosen, new_texts=new_texts)
        with terminal.progress("Asking the model") as progress:
            return memory.review.suggest(chosen, new_texts=new_texts, allow_remote=allowed, progress=progress)

    adviser.warnings(answer(ctx, run, adviser.advised))


def _agrees(memory: "Memory", texts: list[str], *, new_texts: bool) -> bool:
    """Ask a person at a terminal for any consent that is needed, after showing what it covers."""
    if not terminal.can_ask():
        return False
    outgoing = memory.review.outgoing(texts, new_texts=new_texts)
    if not (outgoing.needs_consent and outgoing.prompts):
        return False
    for line in adviser.disclosure(outgoing):
        terminal.note(line)
    if not terminal.agrees(f"Send this to {outgoing.host}, and allow that host from now on?"):
        raise NeotomaError(f"Nothing was sent to {outgoing.host}, as you did not agree.")
    return True
