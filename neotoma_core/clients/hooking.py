"""A client's hooks for one store: to show, to put into the client's file, and to take out again."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from neotoma_core.clients import files, json_text
from neotoma_core.clients.catalog import Hooks, hooks_of
from neotoma_core.clients.connecting import Connection, command_line, edited

_TIMEOUT_SECONDS = 15
_OURS = re.compile(r"""(?:-m neotoma_core|(?<![\w-])neotoma(?:\.exe)?["']?) hook """)


def describe(name: str, store: Path, *, read_only: bool = False, actor: str | None = None) -> Connection:
    """Return the hooks with which a client's chats draw on a store and are kept in it."""
    hooks, zone = hooks_of(name), os.environ.get("NEOTOMA_TIMEZONE")
    command, *args = command_line(["hook", name], store, hooks.file(), read_only, actor)
    args += ["--timezone", zone] if zone else []
    return Connection(
        client=name,
        file=hooks.file(),
        command=command,
        args=args,
        env={},
        configuration=_with(hooks, "", _for_shell(name, [command, *args])),
        next_step=hooks.next_step,
    )


def write(connection: Connection) -> Connection:
    """Put hooks into their client's file, in the place of any earlier ones of ours."""
    line = _for_shell(connection.client, [connection.command, *connection.args])
    return edited(connection, lambda text: _with(hooks_of(connection.client), text, line))


def remove(name: str) -> Connection:
    """Take our hooks out of a client's file, whichever store they are for."""
    nothing = Connection(
        client=name, file=hooks_of(name).file(), command="", args=[], env={}, configuration="", next_step=""
    )
    return edited(nothing, _without)


def state(connection: Connection) -> Literal["absent", "installed", "other"]:
    """Say whether a client's file has these hooks, others of ours, or none that can be read."""
    line = _for_shell(connection.client, [connection.command, *connection.args])
    with suppress(OSError, ValueError, RecursionError):
        text = connection.file.read_text("utf-8-sig")
        if any(_ours(_parsed(text))):
            return "installed" if _with(hooks_of(connection.client), text, line) == text else "other"
    return "absent"


class Installed(NamedTuple):
    """The event and the command line of each hook of ours in a client's file, and whether that switches hooks off."""

    commands: list[tuple[str, tuple[str, ...]]]
    are_off: bool


def installed(name: str) -> Installed:
    """Return our hooks in a client's file. A file that cannot be read raises."""
    held = _parsed((files.read(hooks_of(name).file()) or b"").decode("utf-8-sig"))
    commands = [(str(place[1]), tuple(shlex.split(line.removeprefix("& ")))) for place, line in _ours(held)]
    return Installed(commands, held.get("disableAllHooks") is True)


def _for_shell(name: str, words: list[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    # Bash, cmd and PowerShell all take forward slashes and double quotes. PowerShell runs a quoted program only by &.
    plain = (word.replace("\\", "/") for word in words)
    line = " ".join(word if re.fullmatch(r"[\w/:.-]+", word) else f'"{word}"' for word in plain)
    return f"& {line}" if line.startswith('"') and name != "claude-code" else line


def _parsed(text: str) -> dict[str, Any]:
    try:
        held = json_text.parsed(text, has_comments=True)
    except ValueError as error:
        raise ValueError(f"It is not valid JSON: {error}") from None
    if not isinstance(held, dict) or not isinstance(held.get("hooks", {}), dict):
        raise ValueError('Its top level and its "hooks" should hold named settings')
    return held


def _ours(held: dict[str, Any]) -> Iterator[tuple[list[str | int], str]]:
    """Yield the place and the command of each hook of ours, also within a group that it shares."""

    def within(place: list[str | int], items: Any) -> Iterator[tuple[list[str | int], str]]:
        for number, item in enumerate(items if isinstance(items, list) else ()):
            if isinstance(item, dict) and _OURS.search(command := str(item.get("command"))):
                yield [*place, number], command
            elif isinstance(item, dict):
                yield from within([*place, number, "hooks"], item.get("hooks"))

    for event, groups in held.get("hooks", {}).items():
        yield from within(["hooks", event], groups)


def _without(text: str) -> str:
    while found := next(_ours(held := _parsed(text)), None):
        place = found[0]
        # A group, an event and the section go with their last hook.
        while len(place) > 1 and (place[-1] == "hooks" or len(_at(held, place[:-1])) == 1):
            place = place[:-1]
        text = json_text.without(text, place)
    return text


def _at(value: Any, place: list[str | int]) -> Any:
    return _at(value[place[0]], place[1:]) if place else value


def _with(hooks: Hooks, text: str, line: str) -> str:
    if sorted((place[1], command) for place, command in _ours(_parsed(text))) == sorted(
        (event, line) for event in hooks.events.values()
    ):
        return text
    newline, text = files.newline_of(text), _without(text)
    hook = {"command": line, "timeout": _TIMEOUT_SECONDS * hooks.ticks_a_second}
    entry = hook if hooks.is_flat else {"hooks": [{"type": "command", **hook}]}
    if hooks.is_flat and "version" not in _parsed(text):
        text = json_text.merged(text, {"version": 1}, newline)
    for event in hooks.events.values():
        if event not in (section := _parsed(text).get("hooks", {})):
            text = json_text.merged(text, {"hooks": {event: [entry]}}, newline)
        elif isinstance(section[event], list):
            text = json_text.added(text, ["hooks", event], entry, newline)
        else:
            raise ValueError(f'Its "{event}" should hold a list of hooks')
    _parsed(text)
    return text
