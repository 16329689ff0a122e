"""The Typer app, put together from one module for each group of commands."""

from typing import Annotated

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.commands import backups, data, doctor, log, review, schema, settings, ui
from neotoma_core.cli.commands.agents import access, http, mcp
from neotoma_core.cli.commands.reading import entities, queries, recall
from neotoma_core.cli.commands.writing import edits, filing, records, watches
from neotoma_core.cli.options import Commands, examples

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    epilog=examples("ui --demo", "import contacts.csv --type contact", "find task --where status=open"),
)
_PANELS = {
    "Pages": ui,
    "Agents": mcp,
    "Over HTTP": http,
    "Write": records,
    "Keep current": watches,
    "Ask": recall,
    "Find": queries,
    "Look at one entity": entities,
    "Edit": edits,
    "Log": log,
    "Your data": data,
    "Backups": backups,
    "Set up": doctor,
}
for _panel, _module in _PANELS.items():
    for _command in _module.app.registered_commands:
        _command.rich_help_panel = _panel
    app.add_typer(_module.app)
app.add_typer(access.app, name="agents", rich_help_panel="Agents")
app.add_typer(http.tokens, name="token", rich_help_panel="Over HTTP")
app.add_typer(watches.watch, name="watch", rich_help_panel="Keep current")
app.add_typer(backups.daily, name="backups", rich_help_panel="Backups")
app.add_typer(review.app, name="review", rich_help_panel="Grow the schema")
app.add_typer(schema.app, name="schema", rich_help_panel="Grow the schema")
app.add_typer(filing.app, name="filing", rich_help_panel="Edit")
app.add_typer(settings.app, name="settings", rich_help_panel="Set up")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.line(f"neotoma {version('neotoma')}")
        raise typer.Exit


@app.callback()
def neotoma(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """A local memory that you and your AI agents share, in which every value traces to its source."""
