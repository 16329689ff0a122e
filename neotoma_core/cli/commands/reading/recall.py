"""Commands that answer questions, and that sort what was said into themes."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.options import Limit, Offset, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views.reading import recall as views

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Consolidated

app = typer.Typer()

Budget = Annotated[int, typer.Option(min=1, metavar="N", help="Use at most this many characters.")]
Now = Annotated[
    str | None, typer.Option(metavar="TIME", help="The day from which words such as Friday count. Default: today.")
]


@app.command(
    epilog=examples('recall "Did we settle the invoice dispute?"', 'recall "tasks due before Friday" --budget 1000')
)
def recall(
    ctx: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUESTION", help="A question in plain words.")],
    budget: Budget = 4000,
    strategy: Annotated[
        Literal["structured", "themes", "similar"],
        typer.Option(
            metavar="NAME",
            help="structured: entities and queries, then messages. themes: from themes down to messages. "
            "similar: the nearest messages alone.",
        ),
    ] = "structured",
    now: Now = None,
) -> None:
    """Print the evidence for a question; notes on what is left out go to standard error."""
    question = " ".join(words)
    answer(ctx, lambda memory: memory.recall(question, budget, strategy=strategy, now=now), views.evidence)


@app.command(epilog=examples("brief --budget 2000 > MEMORY.md"))
def brief(
    ctx: typer.Context,
    budget: Budget = 4000,
    now: Annotated[str | None, typer.Option(metavar="TIME", help="The day to write it for. Default: today.")] = None,
) -> None:
    """Print a MEMORY.md of what is recent, active and lasting."""
    answer(ctx, lambda memory: memory.brief(budget, now=now), views.brief)


@app.command(epilog=examples("settings set embeddings=Xenova/all-MiniLM-L6-v2", "consolidate"))
def consolidate(ctx: typer.Context) -> None:
    """Bring themes and vectors up to date; an embedding model that is set but missing is downloaded first."""

    def run(memory: "Memory") -> "Consolidated":
        with terminal.progress("Consolidating") as bar:
            return memory.consolidate(progress=bar or terminal.logged_progress("Consolidating"))

    answer(ctx, run, views.consolidated)


@app.command(epilog=examples("themes", "themes thm_1"))
def themes(
    ctx: typer.Context,
    theme_id: Annotated[str | None, typer.Argument(metavar="ID", help="Show this theme's facts.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> None:
    """List the themes of what was said, largest first, or the facts of one."""
    if theme_id is None:
        answer(ctx, lambda memory: memory.themes(limit=limit, offset=offset), views.themes)
    else:
        answer(ctx, lambda memory: memory.theme(theme_id), views.theme)
