"""Commands that copy the store, go back to a copy, and set up the daily backups."""

from typing import TYPE_CHECKING, Annotated

import typer

from neotoma_core.cli import passphrases, terminal
from neotoma_core.cli.options import Commands, examples, shared
from neotoma_core.cli.session import answer, load_memory, print_json
from neotoma_core.cli.views import backups, data
from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import OWNER
from neotoma_core.model.values.text import counted

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.results import BackupStatus

app = typer.Typer()
daily = typer.Typer(cls=Commands)

Encrypt = Annotated[bool, typer.Option("--encrypt", help="Encrypt with a passphrase, in the age format.")]


def _new_passphrase(encrypt: bool, file: str | None) -> str | None:
    if file is not None and not encrypt:
        raise typer.BadParameter("It is for encrypting, so give --encrypt too.", param_hint="--passphrase-file")
    return passphrases.passphrase(file, is_new=True) if encrypt else None


@app.command(epilog=examples("backup copy.db", "backup copy.age --encrypt", "verify --db copy.db"))
def backup(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A new file.")],
    encrypt: Encrypt = False,
    passphrase_file: passphrases.File = None,
) -> None:
    """Copy the store, safely even while others write."""
    if file.lower().endswith(".age") and not encrypt:
        raise typer.BadParameter("A name that ends in .age is for an encrypted copy. Give --encrypt, or another name.")
    passphrase = _new_passphrase(encrypt, passphrase_file)
    answer(ctx, lambda memory: memory.backup(file, passphrase=passphrase), data.written)


@app.command(epilog=examples("recover copy.db", "recover copy.age --db trial.db"))
def recover(
    ctx: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A backup, plain or encrypted.")],
    passphrase_file: passphrases.File = None,
) -> None:
    """Check a backup and put it in the store's place, keeping the store that it replaces."""
    options, run = shared(ctx), load_memory().recover
    if options.actor != OWNER:
        raise typer.BadParameter("Only the owner can recover a store. Drop --actor.")
    try:
        result = run(file, options.db)
    except NeotomaError as error:
        if error.code != "needs_passphrase":
            raise
        result = run(file, options.db, passphrase=passphrases.passphrase(passphrase_file, is_new=False))
    (print_json if options.json else backups.recovered)(result)


@daily.callback(invoke_without_command=True)
def show(ctx: typer.Context) -> None:
    """Set up the daily backups; alone, it lists the automatic backups."""
    if ctx.invoked_subcommand is None:
        answer(ctx, lambda memory: memory.backups.status(), backups.status)


@daily.command(epilog=examples("backups folder ~/Dropbox/Neotoma --encrypt"))
def folder(
    ctx: typer.Context,
    path: Annotated[str, typer.Argument(metavar="FOLDER", help="A synced folder, or one on another drive.")],
    encrypt: Encrypt = False,
    plain: Annotated[bool, typer.Option("--plain", help="Stop encrypting.")] = False,
    passphrase_file: passphrases.File = None,
) -> None:
    """Send the daily backups to a folder, and make today's. Once encrypted, they stay so until --plain."""
    if encrypt and plain:
        raise typer.BadParameter("Give --encrypt or --plain, not both.")
    passphrase = _new_passphrase(encrypt, passphrase_file)
    answer(ctx, lambda memory: memory.backups.set_folder(path, passphrase=passphrase, plain=plain), backups.status)


@daily.command()
def local(ctx: typer.Context) -> None:
    """Keep the daily backups beside the store again. Those in the folder stay."""
    answer(ctx, lambda memory: memory.backups.set_folder(None), backups.status)


@daily.command()
def run(
    ctx: typer.Context,
    if_missing: Annotated[bool, typer.Option("--if-missing", help="Only if today has none, and they are on.")] = False,
) -> None:
    """Make today's backup now, in place of an earlier one of today."""

    def back_up(memory: "Memory") -> "BackupStatus":
        if not if_missing:
            return memory.backups.run()
        memory.daily_backup()
        return memory.backups.status()

    answer(ctx, back_up, backups.status)


@daily.command()
def delete(ctx: typer.Context, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False) -> None:
    """Delete the automatic backups, which may hold what has been erased."""

    def run(memory: "Memory") -> "BackupStatus":
        if not (yes or terminal.agrees(f"Delete {counted(len(memory.automatic_backups()), 'automatic backup')}?")):
            raise NeotomaError("Nothing was deleted. To go ahead, answer yes at a terminal, or pass --yes.")
        memory.delete_automatic_backups()
        return memory.backups.status()

    answer(ctx, run, backups.status)
