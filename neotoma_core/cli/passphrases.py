"""Gets a passphrase from a file, the environment or a person. Never from an argument, which other programs can see."""

import getpass
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from neotoma_core.cli import terminal
from neotoma_core.errors import NeotomaError

VARIABLE = "NEOTOMA_PASSPHRASE"
_LONGEST = 10_000

File = Annotated[
    str | None,
    typer.Option(
        "--passphrase-file",
        metavar="PATH",
        help=f"Read the passphrase from this file's first line; - is standard input. Default: {VARIABLE}, else ask.",
    ),
]


def passphrase(file: str | None, *, is_new: bool) -> str:
    """Return a passphrase. A new one that is typed is asked for twice."""
    if file is not None:
        return _first_line(file)
    if given := os.environ.get(VARIABLE):
        return given
    if not terminal.can_ask():
        fix = f"Give it with --passphrase-file or in {VARIABLE}."
        raise NeotomaError(
            "A passphrase is needed, and there is no terminal to ask at.", code="needs_passphrase", fix=fix
        )
    if is_new:
        terminal.note("Nobody can open the backup without this passphrase, and Neotoma does not keep it.")
    try:
        typed = getpass.getpass("Passphrase: ")
        is_same = not is_new or getpass.getpass("Once more: ") == typed
    except EOFError:
        raise NeotomaError("No passphrase was typed. Nothing was changed.", code="needs_passphrase") from None
    if not is_same:
        raise NeotomaError("The two passphrases differ. Nothing was changed; try again.", code="bad_passphrase")
    return typed


def _first_line(file: str) -> str:
    try:
        if file == "-":
            line = sys.stdin.buffer.readline(_LONGEST) if sys.stdin else b""
        else:
            with Path(os.path.expanduser(file)).open("rb") as stream:  # noqa: PTH111
                line = stream.readline(_LONGEST)
        return line.decode("utf-8-sig").rstrip("\r\n")
    except (OSError, ValueError) as error:
        cause = f"The passphrase cannot be read from {file}: {getattr(error, 'strerror', 'it is not UTF-8 text')}."
        raise NeotomaError(cause, code="needs_passphrase", fix="Check the file.") from None
