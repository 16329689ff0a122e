"""The commands that serve and connect agents."""

from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.options import examples, shared
from neotoma_core.cli.session import load_memory, opened
from neotoma_core.clients.catalog import ALIASES, CLIENTS, ClientName
from neotoma_core.model.history import OWNER

if TYPE_CHECKING:
    from neotoma_core.clients.connecting import Connection

app = typer.Typer()

ReadOnly = Annotated[bool, typer.Option("--read-only", help="Offer only the tools that read.")]


@app.command()
def mcp(ctx: typer.Context, read_only: ReadOnly = False) -> None:
    """Serve the memory to an MCP client over stdio; writes bear the client's name, or --actor."""
    options = shared(ctx)
    with load_memory()(options.db) as memory:
        path = memory.path
    from neotoma_core.api.backups import synced_warning
    from neotoma_core.api.backups.background import backing_up
    from neotoma_core.mcp.server import serve

    if warning := synced_warning(path):
        terminal.note(f"Warning: {warning}")
    terminal.note(f"Serving {path} over MCP{', read-only' if read_only else ''}.")
    with backing_up(path):
        serve(path, actor=None if options.actor == OWNER else options.actor, read_only=read_only)


@app.command(
    epilog=examples(
        "connect claude-desktop --write",
        "connect codex --read-only",
        "connect claude-code --hooks --write",
        "connect claude-code --hooks --remove",
    )
)
def connect(
    ctx: typer.Context,
    client: Annotated[ClientName, typer.Argument(metavar="CLIENT", help=f"One of: {', '.join(CLIENTS)}.")],
    write: Annotated[bool, typer.Option("--write", help="Merge it into the client's file, with a backup.")] = False,
    read_only: ReadOnly = False,
    hooks: Annotated[bool, typer.Option("--hooks", help="The hooks that recall and store its chats instead.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="With --hooks: take them out of its file.")] = False,
) -> None:
    """Print the configuration with which an MCP client starts Neotoma on this store."""
    from neotoma_core.clients import connecting, hooking

    options, name = shared(ctx), ALIASES.get(client, client)
    if remove and not hooks:
        raise typer.BadParameter("It removes hooks only, so give --hooks too.", param_hint="--remove")
    if remove:
        _tell_removal(hooking.remove(name), options.json)
        return
    way = hooking if hooks else connecting
    # Opened now, since a client would show a bad store or time zone only as a server that failed.
    with opened(ctx) as memory:
        actor = None if options.actor == OWNER else options.actor
        connection = way.describe(name, memory.path, read_only=read_only, actor=actor)
    if write:
        connection = way.write(connection)
    if options.json:
        terminal.json(connection.model_dump_json(indent=2 if terminal.is_screen() else None))
        return
    (terminal.toml if connection.file.suffix == ".toml" else terminal.json)(connection.configuration.rstrip())
    if not write:
        terminal.note(f"Merge this into {connection.file}, or run the command again with --write.")
    elif connection.changed:
        terminal.note(f"Wrote this to {connection.file}")
    else:
        terminal.note(f"{connection.file} already has this, and was left as it is.")
    if connection.backup:
        terminal.note(f"The file as it was is kept at {connection.backup}")
    terminal.note(f"Next: {connection.next_step}")


def _tell_removal(done: "Connection", as_json: bool) -> None:
    if as_json:
        terminal.json(done.model_dump_json(indent=2 if terminal.is_screen() else None))
    elif done.changed:
        terminal.note(f"Removed Neotoma's hooks from {done.file}. The file as it was is kept at {done.backup}")
    else:
        terminal.note(f"{done.file} has no hooks of Neotoma's, and was left as it is.")


@app.command()
def hook(
    client: Annotated[str, typer.Argument(metavar="CLIENT", help="claude-code, codex, gemini-cli or cursor.")],
    read_only: Annotated[bool, typer.Option("--read-only", help="Add context, and store nothing.")] = False,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="The zone in which days are counted.")] = None,
) -> None:
    """Answer a client's event on standard input. `connect --hooks` has clients run it; it always exits 0."""
    # Declared for the help. `main` runs a hook before Typer loads, since a usage error would block the prompt.
