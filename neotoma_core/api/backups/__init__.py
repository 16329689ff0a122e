"""The daily backups, as `memory.backups`, and the copies that the owner makes or goes back to."""

import os
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

from neotoma_core import clock, config
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Backup, BackupStatus, Notice, Recovered, Written
from neotoma_core.store import (
    Database,
    Session,
    automatic_backups,
    backup_folder,
    backup_schedule,
    copies,
    encryption,
    location,
    recovery,
    settings,
)


@with_checked_arguments
class Backups:
    """The daily backups are kept beside the store until the owner picks a folder for them."""

    def __init__(self, session: Session) -> None:
        self._session, self._db = session, session.db

    def status(self) -> BackupStatus:
        """Say where the daily backups go, which there are, and what is wrong."""
        self._session.author.must_own("list the backups")
        return status_of(self._db)

    def set_folder(
        self, folder: str | os.PathLike[str] | None, *, passphrase: str | None = None, plain: bool = False
    ) -> BackupStatus:
        """Send the daily backups to a folder, or with None keep them beside the store, and make today's.

        With a passphrase they are encrypted, also in any later folder, until `plain` ends that.
        """
        self._session.author.must_own("choose the backup folder")
        if passphrase is not None and (plain or folder is None):
            cause = "A passphrase needs a folder, and cannot go with plain backups."
            raise NeotomaError(cause, code="bad_argument", argument="passphrase")
        if folder is not None and not (isinstance(folder, str | os.PathLike) and str(folder).strip()):
            raise NeotomaError(
                "Give a folder's path, such as ~/Dropbox/Neotoma.", code="bad_argument", argument="folder"
            )
        path = None if folder is None else Path(os.path.normpath(config.checked_path(folder)))
        secret = None if passphrase is None else encryption.checked_passphrase(passphrase, is_new=True)
        backup_folder.choose(self._db, path, secret, bool(plain))
        backup_schedule.make_due(self._db.path)
        with suppress(NeotomaError):  # The choice stands, and the status tells what went wrong.
            automatic_backups.keep_daily(self._db, today(self._session), again=True)
        return self.status()

    def run(self) -> BackupStatus:
        """Make today's backup now, in place of an earlier one of today."""
        self._session.author.must_own("make a daily backup")
        automatic_backups.keep_daily(self._db, today(self._session), again=True)
        return self.status()


def synced_warning(store: Path) -> Notice | None:
    """Return a warning if a store lies in a synced folder."""
    return location.warning(store)


def today(session: Session) -> date:
    """Return the day that a backup would be of."""
    return from_micros(clock.now()).astimezone(session.author.zone).date()


def status_of(db: Database) -> BackupStatus:
    """Return the state of a store's backups, and change nothing."""
    with db.transaction():
        is_daily, choice = settings.load(db).daily_backups, backup_folder.load(db)
    notices = [location.warning(db.path)]
    if choice.folder and not choice.is_reachable(Path(choice.folder)):
        notices.append(backup_folder.missing_notice(choice.folder))
    problem = backup_schedule.last(db.path).problem
    if problem and problem.code != "backup_folder_missing":
        notices.append(problem.model_copy(update={"cause": f"The last daily backup had a problem: {problem.cause}"}))
    return BackupStatus(
        is_daily=is_daily,
        folder=choice.folder,
        is_encrypted=bool(choice.folder and choice.public_key),
        backups=described(automatic_backups.listed(db)),
        notices=list(filter(None, notices)),
    )


def described(files: list[Path]) -> list[Backup]:
    """Return those of some backups that are still there, newest first."""
    found = []
    for file in files:
        with suppress(OSError):
            made_at, size = datetime.fromtimestamp(file.stat().st_mtime, UTC), file.stat().st_size
            found.append(Backup(path=str(file), made_at=made_at, size=size, is_encrypted=file.suffix == ".age"))
    return sorted(found, key=lambda one: one.made_at, reverse=True)


def delete_automatic(db: Database) -> None:
    """Delete the automatic backups, and then refuse if a folder that may hold more cannot be reached."""
    automatic_backups.delete(db)
    if folders := list(map(str, automatic_backups.out_of_reach(db))):
        cause = f"The backups in {', '.join(folders)} cannot be reached, and were not deleted."
        fix = "Plug the drive in, and delete the automatic backups again."
        raise NeotomaError(cause, code="backup_folder_missing", fix=fix, folders=folders)


def copy(db: Database, target: Path, passphrase: str | None) -> Written:
    """Copy a store to a new file."""
    if passphrase is None:
        copies.back_up(db, target)
    else:
        secret = encryption.checked_passphrase(passphrase, is_new=True)
        with copies.new_file(target) as draft, copies.snapshot(db) as plain, draft.open("wb") as file:
            encryption.encrypt_with(secret, plain, file)
    return Written(path=str(target), format="age" if passphrase else "store", files=1, size=target.stat().st_size)


def recover(backup: object, store: str | os.PathLike[str] | None, passphrase: str | None) -> Recovered:
    """Put a backup in a store's place."""
    secret = None if passphrase is None else encryption.checked_passphrase(passphrase)
    result = recovery.recover(config.checked_path(backup), path := config.store_path(store), secret)
    result.notices += filter(None, [location.warning(path)])
    return result
