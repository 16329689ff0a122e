"""Commands on what agents may do, and on what they wrote."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli.options import Commands, Limit, Offset, examples
from neotoma_core.cli.session import answer
from neotoma_core.cli.views import agents

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import Agent, Page

app = typer.Typer(cls=Commands, no_args_is_help=True, help="Set what each agent may do, and look over what it wrote.")


class Access(StrEnum):
    write = "write"
    review = "review"
    read = "read"


Name = Annotated[str, typer.Argument(metavar="AGENT", help="The name under which it writes.")]
Level = Annotated[
    Access | None,
    typer.Option(
        metavar="write|review|read", help="Whether its writes count at once, wait for your review, or are refused."
    ),
]
Hide = Annotated[
    list[str] | None, typer.Option(metavar="TYPE", help="The types to hide, in place of the earlier ones. Repeatable.")
]
ShowAll = Annotated[bool, typer.Option("--show-all", help="Hide no type.")]


def _hidden(hide: list[str] | None, show_all: bool) -> list[str] | None:
    if hide and show_all:
        raise typer.BadParameter("Give --hide or --show-all, not both.")
    return [] if show_all else hide or None


@app.command("list")
def list_agents(ctx: typer.Context) -> None:
    """List the agents with their access, their held writes and those that you have not looked at."""
    answer(ctx, lambda memory: memory.agents.list(), agents.listing)


@app.command("set", epilog=examples("agents set cursor --access review --hide transaction"))
def set_agent(
    ctx: typer.Context, name: Name, access: Level = None, hide: Hide = None, show_all: ShowAll = False
) -> None:
    """Set an agent's access or hidden types. A server that is running follows from its next call."""
    if (hidden := _hidden(hide, show_all)) is None and not access:
        raise typer.BadParameter("Say what to set, with --access, --hide or --show-all.")
    answer(ctx, lambda memory: memory.agents.set(name, access.value if access else None, hidden), agents.one)


@app.command(epilog=examples("agents default --access review"))
def default(ctx: typer.Context, access: Level = None, hide: Hide = None, show_all: ShowAll = False) -> None:
    """Show or set what holds for new agents. Those that are listed keep what they have."""
    if (hidden := _hidden(hide, show_all)) is None and not access:
        answer(ctx, lambda memory: memory.agents.default(), agents.default)
    else:
        answer(ctx, lambda memory: memory.agents.set_default(access.value if access else None, hidden), agents.default)


@app.command()
def writes(ctx: typer.Context, name: Name, limit: Limit = 20, offset: Offset = 0) -> None:
    """Show what an agent wrote since you last looked, as before and after, newest first."""
    answer(ctx, lambda memory: memory.agents.writes(name, limit=limit, offset=offset), agents.writes)


@app.command(epilog=examples("agents keep cursor"))
def keep(
    ctx: typer.Context,
    name: Name,
    changes: Annotated[list[str] | None, typer.Argument(metavar="[CHANGE]...", help="Only these changes.")] = None,
) -> None:
    """Note that you have looked at an agent's writes, so that they are not shown again."""

    def kept(memory: "Memory") -> "Page[Agent]":
        memory.agents.keep(name, changes or None)
        return memory.agents.list()

    answer(ctx, kept, agents.listing)
