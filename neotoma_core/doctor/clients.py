"""Checks of each client's MCP server and hooks. Their files are only read, and nothing in them is run."""

import os
import shutil
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from neotoma_core import config
from neotoma_core.clients import connecting, hooking
from neotoma_core.clients.catalog import CLIENTS
from neotoma_core.doctor.findings import Said, command_on
from neotoma_core.hooks import failures
from neotoma_core.hooks.running import call_of
from neotoma_core.model.values.text import counted

_RECENT = timedelta(days=7)


def servers(store: Path) -> Iterator[Said]:
    """Check that each client that is set up would start Neotoma on this store."""
    is_any = False
    for name, client in CLIENTS.items():
        try:
            entries = connecting.configured(name)
        except (OSError, ValueError, RecursionError) as error:
            is_any = True
            yield _unreadable(client.title, client.file(), error)
            continue
        for entry in entries:
            is_any = True
            if entry.url:
                yield Said("note", "remote", f"{client.title} connects over HTTP.", "Keep `neotoma serve` running.")
            elif entry.is_off:
                yield Said(
                    "warning",
                    "client_off",
                    f"{client.title} has Neotoma switched off.",
                    f"Switch it on in {client.file()}.",
                )
            else:
                yield _start(f"{client.title}'s server", entry.words, entry.store, store, "connect", name)
        if not entries and os.path.isfile(client.file()):  # noqa: PTH113
            is_any, fix = True, f"To connect it, run {command_on(store, 'connect', name, '--write')}."
            yield Said("note", "not_connected", f"{client.title} is not connected.", fix)
    if not is_any:
        fix = f"To connect one, run {command_on(store, 'connect', 'CLIENT', '--write')}."
        yield Said("note", "not_connected", "No client is connected.", fix)


def hooks(store: Path) -> Iterator[Said]:
    """Check each client's hooks, and the errors that hooks have left."""
    is_any = False
    for name, client in CLIENTS.items():
        if not client.hooks:
            continue
        try:
            found = hooking.installed(name)
        except (OSError, ValueError, RecursionError) as error:
            is_any = True
            yield _unreadable(client.title, client.hooks.file(), error)
            continue
        is_any |= bool(found.commands)
        for words in dict.fromkeys(words for _, words in found.commands):
            yield _start(f"{client.title}'s hook", list(words), None, store, "connect", name, "--hooks")
        events = [event for event, _ in found.commands]
        if events and (wrong := [event for event in client.hooks.events.values() if events.count(event) != 1]):
            cause = f"{client.title} has no hook, or several, for {', '.join(wrong)}."
            yield Said(
                "problem", "hooks_differ", cause, f"Run {command_on(store, 'connect', name, '--hooks', '--write')}."
            )
        if events and found.are_off:
            fix = f"Take disableAllHooks out of {client.hooks.file()}."
            yield Said("warning", "hooks_off", f"{client.title} has all hooks switched off.", fix)
    if not is_any:
        yield Said("ok", "hooks", "No hooks are installed.")
    if recent := [one for one in failures.recent(store) if datetime.now(UTC) - one.at < _RECENT]:
        last = recent[0]
        cause = (
            f"Hooks left {counted(len(recent), 'error')} this week. The last, from {last.client}: {last.error.cause}"
        )
        fix = f"{last.error.fix} Clear the errors on the Settings page, under Agents."
        yield Said("warning", "hook_errors", cause, fix.strip())


def _unreadable(title: str, file: Path, error: Exception) -> Said:
    why = error.strerror if isinstance(error, OSError) else str(error)
    return Said("problem", "bad_configuration", f"{title}'s {file} cannot be read. {why}.", "Mend the file.")


def _start(what: str, words: list[str], in_environment: str | None, store: Path, *connect: str) -> Said:
    """Check a command line with which a client starts Neotoma."""
    options = call_of(words[1:]).options
    kept = ["--read-only"] * ("--read-only" in options) + (
        ["--actor", options["--actor"]] if "--actor" in options else []
    )
    again, program = f"{command_on(store, *connect, *kept, '--write')}.", words[0]
    if "\0" in program or not shutil.which(program):
        return Said("problem", "no_program", f"{what} runs {program!r}, which is not there.", f"Run {again}")
    given = options.get("--db") or in_environment or config.data_folder() / "memory.db"
    used = Path(os.path.expanduser(given))  # noqa: PTH111
    if not used.is_absolute():
        cause = f"{what} names the store {used}, which is another in each folder that it starts in."
        return Said("problem", "other_store", cause, f"Run {again}")
    if not os.path.exists(used):  # noqa: PTH110
        if used != store:
            return Said("problem", "other_store", f"{what} uses {used}, which is not there.", f"Run {again}")
    elif not (os.path.exists(store) and used.samefile(store)):  # noqa: PTH110
        return Said("warning", "other_store", f"{what} uses another store, {used}.", f"For this one, run {again}")
    if Path(shutil.which(program) or program).parent != Path(sys.executable).parent:
        cause = f"{what} runs {program}, outside this installation. It may lack Neotoma, or have another release."
        return Said("warning", "other_installation", cause, f"For this one, run {again}")
    return Said("ok", "connected", f"{what} is set up for this store.")
