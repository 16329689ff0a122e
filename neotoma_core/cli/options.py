"""The options and arguments that commands share, and the rules by which a command line is read."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from neotoma_core.model.history import OWNER

Entity = Annotated[str, typer.Argument(metavar="ENTITY", help="An id, or a name or key that only one entity has.")]
Field = Annotated[str, typer.Argument(metavar="FIELD", help="A field's name or alias.")]
Type = Annotated[str, typer.Argument(metavar="TYPE", help="A type, such as task or contact.")]
OnlyType = Annotated[str | None, typer.Option("--type", metavar="TYPE", help="Only entities of this type.")]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="From this time on.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Up to, but not including, this time.")]
At = Annotated[str | None, typer.Option(metavar="TIME", help="As it was at this time.")]
KnownAt = Annotated[str | None, typer.Option(metavar="TIME", help="As the store knew it at this time.")]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="Show at most this many.")]
Offset = Annotated[int, typer.Option(min=0, metavar="N", show_default=False, help="Skip this many first.")]

_OPTION = re.compile(r"--?[A-Za-z]")


def examples(*commands: str) -> str:
    """Return some command lines as the closing lines of a help text."""
    return "\n\n".join(f"$ neotoma {command}" for command in commands)


@dataclass
class Shared:
    """The options that every command takes, before or after its name."""

    db: str | None = None
    actor: str = OWNER
    json: bool = False


def shared(ctx: typer.Context) -> Shared:
    """Return the shared options of this run."""
    return ctx.ensure_object(Shared)


def _remember(ctx: typer.Context, param: typer.CallbackParam, value: Any) -> None:
    if value is not None:
        setattr(ctx.find_root().ensure_object(Shared), str(param.name), value)


def _shared_option(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(
        name, help=text, metavar=metavar, callback=_remember, expose_value=False, rich_help_panel="Shared options"
    )


@cache
def shared_options() -> list[Any]:
    """Return the parameters that fill `Shared`."""

    def template(
        db: Annotated[
            str | None,
            _shared_option("--db", "The store's file. Default: NEOTOMA_DB, else one in your data folder.", "PATH"),
        ] = None,
        actor: Annotated[
            str | None, _shared_option("--actor", "Act as the agent with this name, not as the owner.", "NAME")
        ] = None,
        json: Annotated[bool | None, _shared_option("--json", "Print the result as JSON.")] = None,
    ) -> None:
        """Declare the options, since Typer builds them only from a function's signature."""

    holder = typer.Typer(add_completion=False)
    holder.command()(template)
    return typer.main.get_command(holder).params


class Commands(TyperGroup):
    """A group whose commands all take the shared options, and negative numbers as arguments."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for command in (self, *(one for one in self.commands.values() if not isinstance(one, Commands))):
            command.params = [*command.params, *shared_options()]
            for parameter in (*command.params, command.get_help_option(typer.Context(command))):
                if isinstance(parameter, TyperOption) and parameter.is_flag:
                    parameter.metavar = ""  # Or the help shows <bool>, as if a flag took a value.

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is None or isinstance(command, TyperGroup):
            return name, command, rest
        options = [one for one in command.params if isinstance(one, TyperOption) and not one.is_flag]
        return name, command, _arguments_last(rest, {spelling for one in options for spelling in one.opts})


def _arguments_last(words: list[str], with_value: set[str]) -> list[str]:
    """Move the arguments behind `--`, so that `-12.50` is a value while a misspelt option is still an error."""
    options: list[str] = []
    arguments: list[str] = []
    waiting = iter(words)
    for word in waiting:
        if word == "--":
            arguments += waiting
        elif not _OPTION.match(word):
            arguments.append(word)
        elif word not in with_value:
            options.append(word)
        elif (value := next(waiting, None)) is not None:
            options += [word, value]
        else:
            return [*options, word]
    return [*options, "--", *arguments]
