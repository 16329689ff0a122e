"""Checks of Python and SQLite, and of the store with its backups and watches."""

import os
import platform
import shutil
import sys
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from neotoma_core import config, wording
from neotoma_core.api import inspecting
from neotoma_core.api.chats import backlog
from neotoma_core.api.inspecting import Inspection
from neotoma_core.doctor.findings import Said, command_on
from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import counted

NEWEST_PYTHON = (3, 14)
_BACKUP_LAG = timedelta(days=2)


def python() -> Iterator[Said]:
    """Check that this Python is one that Neotoma is tested with."""
    this = f"Python {platform.python_version()} at {sys.executable}"
    if sys.version_info[:2] > NEWEST_PYTHON:
        fix = "If anything fails, install Neotoma with Python {}.{}.".format(*NEWEST_PYTHON)
        yield Said("warning", "new_python", f"{this} is newer than any that Neotoma was tested with.", fix)
    else:
        yield Said("ok", "python", f"{this}.")


def sqlite(found: Inspection) -> Iterator[Said]:
    """Check that Python's SQLite has what a store needs."""
    this = f"SQLite {'.'.join(map(str, inspecting.SQLITE_VERSION))}"
    if refusal := found.sqlite_refusal:
        yield Said("problem", refusal.code, refusal.cause, refusal.fix)
    elif inspecting.HAS_WAL_RESET_RACE:
        cause = f"{this} works. Unless it was patched, a very rare race between two programs can damage a store."
        yield Said("note", "wal_reset_race", cause, "Keep backups, or use a Python with SQLite 3.51.3 or later.")
    else:
        yield Said("ok", "sqlite", f"{this}.")


def store(path: Path, found: Inspection) -> Iterator[Said]:
    """Check the store's file, its log, its queue and its place."""
    if found.sqlite_refusal:
        return
    yield _condition(path, found)
    if found.is_locked:
        cause = "Another program holds the write lock, so writes wait."
        yield Said("warning", "busy", cause, "If no import or other long write is running, stop that program.")
    if found.synced:
        fix = "Stop what uses it and move it out; connect the clients again, and send only backups there with "
        fix += f"{command_on(path, 'backups', 'folder', 'FOLDER', '--encrypt')}."
        yield Said("warning", found.synced.code, found.synced.cause, fix)
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises where it may not look
        yield from _file(path)
    if waiting := backlog(path):
        cause = f"The queue holds {counted(waiting, 'write')}."
        yield Said(
            "note", "queued", cause, f"Once the store is free, run any command, as {command_on(path, 'changes')}."
        )
    try:
        config.zone(found.settings.timezone)
    except NeotomaError as error:
        yield Said("problem", "bad_zone", error.cause, "Mend or unset NEOTOMA_TIMEZONE.")


def _condition(path: Path, found: Inspection) -> Said:
    refusal = found.refusal
    newest = next((one.path for one in found.backups if ".replaced-" not in one.path), "BACKUP")
    go_back = f"Go back to a backup, as with {command_on(path, 'recover', newest)}."
    kept = "A copy of the present store is kept."
    if damage := found.damage or (refusal.cause if refusal and refusal.code == "damaged" else None):
        return Said("problem", "damaged", damage, f"{go_back} {kept}")
    if refusal:
        fixes = {
            "busy": "Stop the program that has it locked.",
            "not_a_store": f"If it never was one, choose another path with --db or NEOTOMA_DB. {go_back} {kept}",
            "needs_rebuild": f"Run {command_on(path, 'rebuild')}.",
            "newer_store": "Install the release that the store's other programs use.",
        }
        cause = f"{path} is locked, even for reading." if refusal.code == "busy" else refusal.cause
        return Said("problem", refusal.code, cause, fixes.get(refusal.code, "Check the path, and who may read it."))
    if not found.is_set_up:
        cause = f"There is no store at {path}."
        if found.backups:
            return Said("problem", "no_store", cause, go_back)
        fix = f"Check --db and NEOTOMA_DB. To start one, run {command_on(path, 'ui')}; to bring one back, "
        fix += f"{command_on(path, 'recover', 'BACKUP')}."
        return Said("warning" if path.parent == config.data_folder() else "problem", "no_store", cause, fix)
    if not found.is_current:
        cause = f"{path} is from an earlier release, and hooks only queue their writes until it is upgraded."
        return Said("warning", "needs_upgrade", cause, f"Run any command on it, as {command_on(path, 'verify')}.")
    return Said("ok", "store", f"{path} ({wording.size(path.stat().st_size)}) has sound pages and a whole log.")


def _file(path: Path) -> Iterator[Said]:
    status, folder = path.stat(), path.resolve().parent
    if not (os.access(path, os.W_OK) and os.access(folder, os.W_OK)):
        yield Said("problem", "unwritable", "The store cannot be written.", f"Get write access to it and to {folder}.")
    if sys.platform != "win32" and status.st_mode & 0o044:
        yield Said(
            "warning", "not_private", "Other users of this computer may read the store.", f"Run `chmod 600` on {path}."
        )
    if (free := shutil.disk_usage(folder).free) < 2 * status.st_size:
        cause = (
            f"The store's disk has {wording.size(free)} free, too little to back it up, erase from it or recover it."
        )
        yield Said("warning", "disk_full", cause, "Free some space.")


def backups(path: Path, found: Inspection) -> Iterator[Said]:
    """Check that backups are made, are recent, and would outlast this computer."""
    if not (status := found.status):
        if found.backups:
            yield Said("note", "backups", f"The newest automatic backup is {found.backups[0].path}.")
        return
    run, choose = (
        command_on(path, "backups", "run"),
        command_on(path, "backups", "folder", status.folder or "FOLDER", "--encrypt"),
    )
    if not status.is_daily:
        fix = f"Run {command_on(path, 'settings', 'set', 'daily_backups=true')}."
        yield Said("warning", "backups_off", "Daily backups are off.", fix)
        return
    if refusal := found.folder_refusal:
        fix = f"Run {choose}." if refusal.code == "no_backup_key" else f"{refusal.fix} Then run {run}."
        yield Said("problem", refusal.code, refusal.cause, fix)
    for notice in status.notices:
        if notice.code not in ("synced_store", refusal and refusal.code):
            yield Said("problem", notice.code, notice.cause, f"{notice.fix} Then run {run}.".strip())
    if not status.folder:
        cause = "Backups stay beside the store, and would be lost with this computer."
        yield Said("warning", "no_backup_folder", cause, f"Pick a synced folder or another drive: {choose}.")
    elif not status.is_encrypted:
        yield Said("note", "not_encrypted", f"Whoever can read {status.folder} can read the backups.", f"Run {choose}.")
    daily = [one for one in status.backups if Path(one.path).parent == Path(status.folder or path.parent)]
    where = f"in {status.folder}" if status.folder else "beside the store"
    if not found.last_change_at:
        yield Said("ok", "backups", "There is nothing to back up yet.")
    elif daily and found.last_change_at - daily[0].made_at < _BACKUP_LAG:
        yield Said("ok", "backups", f"The newest backup {where} is of {daily[0].made_at:%Y-%m-%d %H:%M} UTC.")
    elif daily:
        cause = f"The newest backup {where} is of {daily[0].made_at:%Y-%m-%d}, and lacks the changes since."
        yield Said("warning", "old_backup", cause, f"Run {run}.")
    elif not refusal:
        yield Said("warning", "no_backup", f"There is no backup {where} yet.", f"Run {run}.")


def watches(path: Path, found: Inspection) -> Iterator[Said]:
    """Check that what is watched is there, and is being imported."""
    if found.watches == []:
        yield Said("ok", "watches", "Nothing is watched.")
    for watch in found.watches or ():
        remove = command_on(path, "watch", "remove", watch.path)
        if not os.access(watch.path, os.R_OK):
            yield Said(
                "problem", "watch_missing", f"{watch.path} cannot be reached.", f"Bring it back, or run {remove}."
            )
        elif not watch.is_reachable:
            cause = f"{watch.path} could not be reached at the last refresh."
            yield Said("warning", "watch_missing", cause, f"Plug its drive in, and run {command_on(path, 'refresh')}.")
        elif watch.is_stale:
            cause = f"{watch.path} has had nothing new since {watch.changed_at or watch.added_at:%Y-%m-%d}."
            yield Said("warning", "watch_stale", cause, f"Save a newer export there, or run {remove}.")
        else:
            yield Said("ok", "watches", f"{watch.path}: {counted(watch.files, 'file')} imported.")
        for state in ("waiting", "failed"):
            if first := next((one for one in watch.left_out if one.state == state and one.problem), None):
                how_many = counted(watch.counts[state], "file")
                cause = f"Not imported: {how_many}, such as {first.path}. {first.problem}"
                answer = command_on(path, "watch", "answer", first.path)
                fix = f"Give that option to {answer}." if state == "waiting" else "Mend the file, or move it away."
                yield Said("warning", f"watch_{state}", cause, fix)
