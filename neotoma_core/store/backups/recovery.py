"""Puts a backup in a store's place, once it has passed every check."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from neotoma_core.errors import Busy, NeotomaError
from neotoma_core.model.values.text import counted
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Notice, Recovered
from neotoma_core.results.imports import notice
from neotoma_core.store.agents import access, tokens
from neotoma_core.store.backups import encryption, files, folder, schedule
from neotoma_core.store.file import copies, stamp
from neotoma_core.store.file.database import IN_LIST, LOCK_WAIT_SECONDS, Database, create_private, listed
from neotoma_core.store.file.inspection import UNREADABLE
from neotoma_core.store.file.opening import open_store
from neotoma_core.store.log import chain, jsonl
from neotoma_core.store.projections import replay
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.queue import files as queue_files

_PROTECTIONS = ("agents", "tokens", "backups")
"""The settings that stay as they are, since going back must not revive a token or stop encrypting."""
_APPLICATION_ID = slice(68, 72)
_PAGES_A_STEP = 16
"""Fewer than any store has, so that there is a moment between taking the lock and committing."""
_UNUSABLE = ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_ERROR")


class _Present(NamedTuple):
    """What can be read of the store that is about to be replaced."""

    protections: list[tuple[str, str]]
    erasures: set[bytes]


def recover(backup: Path, store: Path, passphrase: str | None) -> Recovered:
    """Check a copy of a backup, and put that in a store's place in one step. The backup itself is only read."""
    real, workshop = Path(os.path.realpath(store)), files.workshop_of(store)
    now = datetime.now(UTC).strftime("%Y%m%dT%H%M%S%f")
    kept = store.with_name(f"{store.name}.replaced-{now}.backup")
    try:
        is_encrypted = _is_encrypted(backup, real)
        if is_encrypted and passphrase is None:
            raise NeotomaError(f"{backup} is encrypted.", code="needs_passphrase", fix="Give its passphrase.")
        real.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with files.in_turn(store):
            shutil.rmtree(workshop, ignore_errors=True)
            try:
                create_private(candidate := workshop / real.name)
                _fetch(backup, passphrase if is_encrypted else None, store, candidate)
                result = _checked(candidate, backup, store)
                if not _replace_pages(candidate, real, kept):
                    _replace_file(candidate, real, kept)
            finally:
                shutil.rmtree(workshop, ignore_errors=True)
            schedule.make_due(store)
    except OSError as error:
        cause = f"{backup} cannot be recovered: {error.strerror} ({error.filename or store}). Nothing was changed."
        raise NeotomaError(cause, code="unwritable", fix="Check the path, the disk and its free space.") from None
    if waiting := len(queue_files.listed(store)):
        result.notices.append(notice(f"{counted(waiting, 'queued write')} will be made in the recovered store."))
    return result.model_copy(update={"kept": str(kept) if kept.exists() else None})


def _bad(backup: Path, why: str, fix: str = "Try another backup.") -> NeotomaError:
    return NeotomaError(f"{backup} {why} Nothing was changed.", code="bad_backup", fix=fix)


def _is_encrypted(backup: Path, store: Path) -> bool:
    if store.is_dir():
        raise NeotomaError(f"{store} is a folder. Name a file in it, such as {store / 'memory.db'}.")
    if not backup.is_file():
        found = sorted(filter(files.day_of, backup.iterdir()), key=os.path.getmtime) if backup.is_dir() else []
        fix = f"Name one in it. The newest is {found[-1]}." if found else "Check the path."
        raise NeotomaError(f"{backup} is not a backup's file.", code="no_file", fix=fix)
    if store.exists() and backup.samefile(store):
        raise NeotomaError(f"{backup} is the store itself.", code="bad_backup", fix="Name one of its backups.")
    with backup.open("rb") as file:
        return encryption.is_encrypted(file.read(100))


def _fetch(backup: Path, passphrase: str | None, store: Path, candidate: Path) -> None:
    if passphrase is None:
        # A store that was copied by hand, or kept as it was damaged, has its last commits in its WAL.
        for suffix in ("", "-wal"):
            if (part := Path(f"{backup}{suffix}")).is_file():
                shutil.copyfile(part, f"{candidate}{suffix}")
    else:
        found = {key.name: key for place in (store.parent, backup.parent) for key in files.keys_in(place)}
        # Each try takes a second or more, so the likeliest come first.
        start = backup.name.partition(".daily-")[0]
        keys = sorted(found.values(), key=lambda key: (not key.name.startswith(start), -key.stat().st_mtime))
        with candidate.open("wb") as target:
            encryption.decrypt(backup, passphrase, keys, target)
    with candidate.open("rb") as file:
        if int.from_bytes(file.read(100)[_APPLICATION_ID]) == stamp.APPLICATION_ID:
            return
        if jsonl.is_export(file):
            raise _bad(backup, "is an export, not a backup.", "Import it into a new store instead.")
    if backup.name.endswith(".key.age"):
        raise _bad(backup, "is the key to some backups.", "Name a file beside it that ends in .backup.age.")
    raise _bad(backup, "is not a backup of a Neotoma store, or its start is damaged.")


def _checked(candidate: Path, backup: Path, store: Path) -> Recovered:
    """Bring the copy of a backup up to date, or refuse it."""
    notices: list[Notice] = []
    try:
        with closing(open_store(candidate, is_copy=True)) as db:
            problems = replay.verify(candidate).notices
            if fatal := [one for one in problems if one.code != "needs_rebuild"]:
                raise NeotomaError(fatal[0].cause, code="damaged")
            if problems:
                replay.rebuild(db)
                notices.append(notice("The backup's log is sound but its values were not, so they were rebuilt."))
            present = _present(store, files.store_id(db))
            with db.transaction(write=True):
                db.many("insert or replace into settings values (?, ?)", present.protections)
                if revived := len(present.erasures - _erasures(db)):
                    cause = f"The backup is from before {counted(revived, 'erase')}, so what was erased may be back."
                    notices.append(notice(cause, code="erased_is_back", fix="Erase it again."))
                notices += _about_later_backups(db, backup, store)
                return Recovered(
                    path=str(store),
                    backup=str(backup),
                    entries=chain.head(db),
                    entities=db.value("select count(*) from entities where status = ?", (LIVE,)),
                    last_change_at=from_micros(db.value("select recorded_at from changes order by id desc limit 1")),
                    notices=notices,
                )
    except NeotomaError as error:
        cause = error.cause.replace(str(candidate), str(backup))
        if error.code in ("disk_full", "disk_fault", "unwritable", "newer_store", "old_sqlite"):
            raise NeotomaError(cause, code=error.code, fix=error.fix) from None
        raise _bad(backup, f"fails its check: {cause}") from None
    except UNREADABLE as error:
        raise _bad(backup, f"is damaged ({type(error).__name__}).") from error


def _about_later_backups(db: Database, backup: Path, store: Path) -> Iterator[Notice]:
    """Say what the owner must do about the daily backups, as after moving to a new computer."""
    choice = folder.load(db)
    if choice.folder and not choice.is_reachable(Path(choice.folder)):
        yield folder.missing_notice(choice.folder)
    if files.day_of(backup) and not backup.name.startswith(
        (f"{store.name}.daily-", f"{store.name}.{files.store_id(db)}.")
    ):
        cause = f"The daily backups of {backup.name.partition('.daily-')[0]} bear another name than this store."
        fix = "It will not delete them, even after an erase. If their store is gone, delete them once it has its own."
        yield notice(cause, code="other_backups", fix=fix)


def _erasures(db: Database) -> set[bytes]:
    return set(db.column("select chain from log where kind = 'erase'"))


def _present(store: Path, store_id: str) -> _Present:
    """Read the store, if it can be read and the backup is one of its own."""
    with suppress(NeotomaError, *UNREADABLE), closing(Database(store, read_only=True)) as db, db.transaction():
        if files.store_id(db) == store_id:
            for read in (access.saved, tokens.saved, folder.load):  # So that no damage is carried over.
                read(db)
            rows = db.execute(f"select name, value from settings where name in {IN_LIST}", (listed(_PROTECTIONS),))
            return _Present(rows.fetchall(), _erasures(db))
    return _Present([], set())


def _replace_pages(candidate: Path, store: Path, kept: Path) -> bool:
    """Replace a store's content in one transaction, which programs that have it open follow. Tell whether it can be."""
    if not store.exists() or store.stat().st_size < _APPLICATION_ID.stop:
        return False

    def keep(status: int, *_: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise Busy(f"{store} is busy with a long write. Nothing was changed; retry in a moment.")
        # The write lock is held by now, so no commit can come between this copy and its replacement.
        if status == sqlite3.SQLITE_OK and not kept.exists():
            with (
                copies.new_file(kept) as draft,
                closing(sqlite3.connect(store)) as old,
                closing(sqlite3.connect(draft)) as copy,
            ):
                old.backup(copy)

    with (
        closing(sqlite3.connect(candidate)) as new,
        closing(sqlite3.connect(store, timeout=LOCK_WAIT_SECONDS)) as target,
    ):
        try:
            target.execute("pragma synchronous = full")
            new.backup(target, pages=_PAGES_A_STEP, progress=keep)
        # SQLite's words for a damaged table may quote bytes that are no text.
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            copies.delete(kept)
            if isinstance(error, UnicodeDecodeError) or error.sqlite_errorname.startswith(_UNUSABLE):
                return False
            cause = f"{store} cannot be replaced: {error}. Nothing was changed."
            raise NeotomaError(cause, code="unwritable", fix="Check the disk and its free space.") from None
        with suppress(sqlite3.Error):  # The WAL keeps what a reader or a full disk holds back.
            target.execute("pragma busy_timeout = 1000")
            target.execute("pragma wal_checkpoint(truncate)")
    return True


def _replace_file(candidate: Path, store: Path, kept: Path) -> None:
    """Replace a store that is missing or that SQLite cannot write to."""
    if store.exists():
        _refuse_if_open(store)
    # A WAL that stayed would be applied to the new file. It goes first, and only once it has been kept.
    parts = [suffix for suffix in ("-wal", "-journal", "") if Path(f"{store}{suffix}").exists()]
    for suffix in dict.fromkeys([*parts, ""] if parts else []):
        with copies.new_file(Path(f"{kept}{suffix}")) as draft:
            if suffix in parts:
                shutil.copyfile(f"{store}{suffix}", draft)
    for suffix in copies.SIDE_FILES:
        Path(f"{store}{suffix}").unlink(missing_ok=True)
    copies.put_in_place(candidate, store)


def _refuse_if_open(store: Path) -> None:
    with suppress(*UNREADABLE), closing(sqlite3.connect(store, timeout=1)) as probe:
        try:
            probe.execute("pragma locking_mode = exclusive")
            probe.execute("begin exclusive")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                cause = f"{store} is damaged, and another program has it open. Nothing was changed."
                raise Busy(cause, fix="Stop the pages and the clients that use it, and try again.") from None
