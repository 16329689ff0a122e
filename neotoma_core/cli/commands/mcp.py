"""The commands that serve and connect agents."""

from typing import Annotated

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.options import examples, shared
from neotoma_core.cli.session import load_memory, opened
from neotoma_core.clients.catalog import CLIENTS, ClientName
from neotoma_core.model.history import OWNER

app = typer.Typer()

ReadOnly = Annotated[bool, typer.Option("--read-only", help="Offer only the tools that read.")]


@app.command()
def mcp(ctx: typer.Context, read_only: ReadOnly = False) -> None:
    """Serve the memory to an MCP client over stdio; writes bear the client's name, or --actor."""
    options = shared(ctx)
    with load_memory()(options.db) as memory:
        path = memory.path
    from neotoma_core.mcp.server import serve

    terminal.note(f"Serving {path} over MCP{', read-only' if read_only else ''}.")
    serve(path, actor=None if options.actor == OWNER else options.actor, read_only=read_only)


@app.command(epilog=examples("connect claude-desktop --write", "connect codex --read-only"))
def connect(
    ctx: typer.Context,
    client: Annotated[ClientName, typer.Argument(metavar="CLIENT", help=f"One of: {', '.join(CLIENTS)}.")],
    write: Annotated[bool, typer.Option("--write", help="Merge it into the client's file, with a backup.")] = False,
    read_only: ReadOnly = False,
) -> None:
    """Print the configuration with which an MCP client starts Neotoma on this store."""
    from neotoma_core.clients import connecting

    options = shared(ctx)
    # Opened now, since a client would show a bad store or time zone only as a server that failed.
    with opened(ctx) as memory:
        actor = None if options.actor == OWNER else options.actor
        connection = connecting.describe(client, memory.path, read_only=read_only, actor=actor)
    if write:
        connection = connecting.write(connection)
    if options.json:
        terminal.json(connection.model_dump_json(indent=2 if terminal.is_screen() else None))
        return
    (terminal.toml if CLIENTS[client].syntax == "toml" else terminal.json)(connection.configuration.rstrip())
    if not write:
        terminal.note(f"Merge this into {connection.file}, or run the command again with --write.")
    elif connection.changed:
        terminal.note(f"Wrote this to {connection.file}")
    else:
        terminal.note(f"{connection.file} already has this, and was left as it is.")
    if connection.backup:
        terminal.note(f"The file as it was is kept at {connection.backup}")
    terminal.note(f"Next: {connection.next_step}")
