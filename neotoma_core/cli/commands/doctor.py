"""The command that checks an installation."""

import typer

from neotoma_core.cli import terminal
from neotoma_core.cli.options import shared
from neotoma_core.cli.session import load_memory, print_json
from neotoma_core.model.history import OWNER
from neotoma_core.model.values.text import counted

app = typer.Typer()


@app.command()
def doctor(ctx: typer.Context) -> None:
    """Check the store, backups, clients, watches and models, and name each fix. It exits 1 for a problem."""
    if (options := shared(ctx)).actor != OWNER:
        raise typer.BadParameter("The checks are the owner's. Drop --actor.")
    load_memory()
    from neotoma_core.config import store_path
    from neotoma_core.doctor.checkup import check

    checkup = check(store_path(options.db))
    if options.json:
        print_json(checkup)
    else:
        for one in checkup.findings:
            terminal.line(f"{one.level.upper() if one.level == 'problem' else one.level:9}{one.area:12}{one.cause}")
            if one.fix:
                terminal.line(f"{'':21}{one.fix}")
        levels = [one.level for one in checkup.findings]
        terminal.line(f"{counted(levels.count('problem'), 'problem')}, {counted(levels.count('warning'), 'warning')}.")
    raise typer.Exit(0 if checkup.ok else 1)
