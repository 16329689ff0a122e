"""The command that serves agents over HTTP, and those on its tokens."""

from typing import Annotated

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.commands.agents.access import Hide, Level, Name
from neotoma_core.cli.options import Commands, examples, shared
from neotoma_core.cli.session import answer, opened
from neotoma_core.cli.views import agents
from neotoma_core.model.history import OWNER

DEFAULT_PORT = 8473

app = typer.Typer()
tokens = typer.Typer(cls=Commands, no_args_is_help=True, help="Make and revoke the tokens that `neotoma serve` takes.")


@app.command()
def serve(
    ctx: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="Listen on this port.")] = DEFAULT_PORT,
) -> None:
    """Serve the tools as a JSON API and as MCP over HTTP, to this computer only, until Ctrl-C."""
    if shared(ctx).actor != OWNER:
        raise typer.BadParameter("Each call acts as the agent of its token. Drop --actor.")
    with opened(ctx) as memory:
        path, has_tokens = memory.path, bool(memory.tokens.list().total)
    from neotoma_core.http import server

    def announce(url: str) -> None:
        terminal.note(f"Serving {path} at {url}")
        terminal.note(f"JSON API: {url}/api/v1/openapi.json")
        terminal.note(f"MCP: {url}/mcp")
        if not has_tokens:
            terminal.note("Every call needs a token, and there is none yet. Make one with `neotoma token add NAME`.")
        terminal.note("Press Ctrl-C to stop.")

    server.serve(path, port, announce)


@tokens.command(epilog=examples("token add n8n", "token add open-webui --access review --hide transaction"))
def add(ctx: typer.Context, name: Name, access: Level = None, hide: Hide = None) -> None:
    """Make a token that acts as an agent, and print it. It is shown only this once."""
    answer(ctx, lambda memory: memory.tokens.add(name, access.value if access else None, hide or None), agents.token)


@tokens.command("list")
def list_tokens(ctx: typer.Context) -> None:
    """List the tokens, without their secrets."""
    answer(ctx, lambda memory: memory.tokens.list(), agents.tokens)


@tokens.command()
def revoke(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(metavar="AGENT", help="An agent, for all its tokens, or one token's id.")],
) -> None:
    """Revoke tokens. A server that is running refuses them from their next call."""
    answer(ctx, lambda memory: memory.tokens.revoke(name), agents.revoked)
