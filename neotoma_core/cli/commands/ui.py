"""The command that serves the pages."""

from typing import Annotated

import typer

from neotoma_core.cli.options import shared
from neotoma_core.cli.session import load_memory
from neotoma_core.model.history import OWNER

app = typer.Typer()


@app.command()
def ui(
    ctx: typer.Context,
    demo: Annotated[bool, typer.Option("--demo", help="Open a separate store that holds an invented year.")] = False,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="N", help="Listen on this port. Default: a free one.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    lock: Annotated[
        bool,
        typer.Option("--lock", help="Keep other users out: the pages open only by the link that is printed."),
    ] = False,
) -> None:
    """Serve the pages, to this computer only, until Ctrl-C."""
    options = shared(ctx)
    if demo and options.db is not None:
        raise typer.BadParameter("The demo has a store of its own. Drop --db or --demo.")
    if options.actor != OWNER:
        raise typer.BadParameter("The pages always act as the owner. Drop --actor.")
    load_memory()
    from neotoma_core.config import store_path
    from neotoma_core.ui.launch import serve

    if demo:
        from neotoma_core.demo import ensure_demo

        path = ensure_demo()
    else:
        path = store_path(options.db)
    raise typer.Exit(serve(path, port, not no_browser, lock=lock))
