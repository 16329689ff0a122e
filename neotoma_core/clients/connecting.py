"""A client's configuration for one store: to show, or to merge into the client's file."""

import codecs
import os
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from neotoma_core.clients import files, json_text, toml_text
from neotoma_core.clients.catalog import CLIENTS, Client
from neotoma_core.errors import NeotomaError
from neotoma_core.results import Result

_NAME = "neotoma"


class Connection(Result):
    """How a client starts the server, where that belongs, and whether this call changed that file."""

    client: str
    file: Path
    command: str
    args: list[str]
    env: dict[str, str]
    configuration: str
    next_step: str
    changed: bool = False
    backup: Path | None = None


class Configured(NamedTuple):
    """A server of ours in a client's file: its command line or its address, and any store that its variables name."""

    words: list[str]
    url: str | None
    store: str | None
    is_off: bool


def configured(name: str) -> list[Configured]:
    """Return our servers in a client's file, under whatever name. A file that cannot be read raises."""
    client, found = CLIENTS[name], []
    held = _parsed(client, (files.read(client.file()) or b"").decode("utf-8-sig"))
    for key, one in _section(
        _section(held, "Its top level").get(client.section, {}), f'Its "{client.section}"'
    ).items():
        if not isinstance(one, dict):
            continue
        args, env = one.get("args"), one.get("env")
        words = [str(word) for word in (one.get("command", ""), *(args if isinstance(args, list) else ()))]
        if key == _NAME or ("mcp" in words and any(Path(word).stem in (_NAME, "neotoma_core") for word in words)):
            store = str(env["NEOTOMA_DB"]) if isinstance(env, dict) and "NEOTOMA_DB" in env else None
            is_off = one.get("enabled") is False or one.get("disabled") is True
            found.append(Configured(words, one.get("url") or one.get("httpUrl"), store, is_off))
    return found


def describe(name: str, store: Path, *, read_only: bool = False, actor: str | None = None) -> Connection:
    """Return the configuration with which a client serves a store, from any folder and in any environment."""
    client, zone = CLIENTS[name], os.environ.get("NEOTOMA_TIMEZONE")
    command, *args = command_line(["mcp"], store, client.file(), read_only, actor)
    env = {"NEOTOMA_TIMEZONE": zone} if zone else {}
    return Connection(
        client=name,
        file=client.file(),
        command=command,
        args=args,
        env=env,
        configuration=_merged(client, "", _values(client, command, args, env)),
        next_step=client.next_step,
    )


def command_line(words: list[str], store: Path, file: Path, read_only: bool, actor: str | None) -> list[str]:
    """Return the program and the arguments that run a command of ours on a store, as a client's file can hold them."""
    # Editors start servers in the open project, whose modules would hide ours without -P.
    args = ["-P", "-m", "neotoma_core", *words, "--db", str(store.absolute())]
    args += [*(["--actor", actor] if actor else []), *(["--read-only"] if read_only else [])]
    # Not resolved: behind a virtual environment's link is an interpreter without its packages.
    command = str(Path(sys.executable).absolute())
    for word in (command, *args, str(file)):
        if word.encode(errors="replace").decode() != word:
            raise NeotomaError(f"{word!a} is not valid Unicode, so no client's file can hold it. Rename it.")
    return [command, *args]


def write(connection: Connection) -> Connection:
    """Merge a configuration into its client's file, unless the file already has it."""
    client = CLIENTS[connection.client]
    values = _values(client, connection.command, connection.args, connection.env)
    return edited(connection, lambda text: _merged(client, text, values))


def edited(connection: Connection, edit: Callable[[str], str]) -> Connection:
    """Put a connection's file through an edit, which raises `ValueError` for a text that it cannot take."""
    path = connection.file
    try:
        old = files.read(path)
        mark = codecs.BOM_UTF8 if old and old.startswith(codecs.BOM_UTF8) else b""
        new = mark + edit((old or b"").decode("utf-8-sig")).encode()
        if new == (old or b""):
            return connection
        return connection.model_copy(update={"changed": True, "backup": files.replace(path, old, new)})
    except OSError as error:
        cause, fix = error.strerror, "Check the file and its folder"
    except UnicodeError:
        cause, fix = "It is not UTF-8 text", "Save it as UTF-8"
    except (ValueError, RecursionError) as error:
        cause, fix = str(error), "Mend the file"
    raise NeotomaError(f"{path} was left as it is. {cause}. {fix}, or add the configuration by hand.")


def _values(client: Client, command: str, args: list[str], env: dict[str, str]) -> dict[str, Any]:
    transport = {"type": "stdio"} if client.names_transport else {}
    return {client.section: {_NAME: {**transport, "command": command, "args": args, **({"env": env} if env else {})}}}


def _merged(client: Client, text: str, values: dict[str, Any]) -> str:
    held = _parsed(client, text)
    wanted = _combined(held, values, "Its top level")
    if "url" in wanted[client.section][_NAME]:
        raise ValueError(f"It already has a remote server named {_NAME}, which needs another name")
    if wanted == held:
        return text
    merge = toml_text.merged if client.syntax == "toml" else json_text.merged
    new = merge(text, values, files.newline_of(text))
    if _parsed(client, new) != wanted:
        raise ValueError("Its layout cannot be edited without changing other settings")
    return new


def _parsed(client: Client, text: str) -> Any:
    is_toml = client.syntax == "toml"
    try:
        return tomllib.loads(text) if is_toml else json_text.parsed(text, client.syntax == "jsonc")
    except ValueError as error:
        raise ValueError(f"It is not valid {'TOML' if is_toml else 'JSON'}: {error}") from None


def _section(held: Any, place: str) -> dict[str, Any]:
    if not isinstance(held, dict):
        raise ValueError(f"{place} should hold named settings")
    return held


def _combined(held: Any, values: dict[str, Any], place: str) -> dict[str, Any]:
    return _section(held, place) | {
        key: _combined(held.get(key, {}), value, f'Its "{key}"') if isinstance(value, dict) else value
        for key, value in values.items()
    }
