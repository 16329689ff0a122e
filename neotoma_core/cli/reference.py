"""Writes the reference of all commands from the Typer app: `python -m neotoma_core.cli.reference FILE`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperArgument, TyperGroup

from neotoma_core.cli.app import app
from neotoma_core.cli.options import shared_options

_INTRODUCTION = """\
# Commands

<!-- Written by `make docs` from the command's own help. Change the help, not this file. -->

`python -m neotoma_core` is the same as `neotoma`. These options work before or after a command's name:

{shared}

`neotoma --version` prints the version, and `--help` explains any command.

- An `ENTITY` is an id, or a name or key that only one entity has. `contact:Ana` narrows a name to a type.
- A `TIME` is a year, a month, a date or an instant: `2027`, `2027-03`, `2027-03-15`, `2027-03-15T09:00:00Z`. Without a
  zone it is read in `NEOTOMA_TIMEZONE`, else in the system's zone. Tables show times in that zone, and JSON in UTC.
- A negative number is a value. Put any other value that starts with a dash after `--`.
- Answers go to standard output. Progress, warnings and errors go to standard error. With `--json`, a refusal
  is one line of JSON there, with its `code`, `message` and `details`.
- Tables shorten long values and show control characters as escapes. `--json` has every value exactly.
- The command acts as the owner unless `--actor` says otherwise, so the limits on agents do not bind a program that has
  a shell.

| Exit status | Meaning |
|---|---|
| 0 | Done. |
| 1 | Refused, and nothing was stored; or `verify` found a problem. |
| 2 | The command line is wrong. |
| 130 | Interrupted by Ctrl-C. A change is stored whole or not at all. |
| 141 | The reader of the answer went away, as `head` does. |"""


def commands(group: Any = None, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every command and group that is not hidden, with the words that call it."""
    for name, command in (group or typer.main.get_group(app)).commands.items():
        if not command.hidden:
            yield path + name, command
            if isinstance(command, TyperGroup):
                yield from commands(command, f"{path}{name} ")


def _spelling(parameter: Any) -> str:
    if isinstance(parameter, TyperArgument):
        word = f"{parameter.metavar}{'' if parameter.nargs == 1 else '...'}"
        return word if parameter.required else f"[{word}]"
    names = " / ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar}"


def _listed(parameters: list[Any]) -> str:
    return "\n".join(
        f"- `{_spelling(one)}`: {one.help}" + (f" Default: {one.default}." if one.default else "") for one in parameters
    )


def _section(path: str, command: Any) -> str:
    own = [one for one in command.params if one not in shared_options()]
    usage = " ".join(["neotoma", path, *(_spelling(one) for one in own if isinstance(one, TyperArgument))])
    examples = "\n".join(line.removeprefix("$ ") for line in (command.epilog or "").splitlines() if line)
    parts = [
        f"{'###' if ' ' in path else '##'} {path}",
        command.help if isinstance(command, TyperGroup) else f"`{usage}`: {command.help}",
        _listed(own),
        examples and f"```sh\n{examples}\n```",
    ]
    return "\n\n".join(filter(None, parts))


def markdown() -> str:
    """Return the reference."""
    sections = [_section(path, command) for path, command in commands()]
    return "\n\n".join([_INTRODUCTION.format(shared=_listed(shared_options())), *sections]) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(markdown(), encoding="utf-8", newline="\n")
