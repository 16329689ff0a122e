"""The backups that Neotoma makes by itself: one a day, and those from before an upgrade or a recovery."""

import shutil
from datetime import date
from pathlib import Path

from neotoma_core.errors import NeotomaError
from neotoma_core.store.backups import encryption, files, folder, schedule
from neotoma_core.store.file import copies, inspection
from neotoma_core.store.file.database import Database

DAILY_KEPT = 3


def listed(db: Database) -> list[Path]:
    """Return the automatic backups beside a store and in those of its backup folders that can be reached."""
    stem = files.stem(db)
    return files.beside(db.path) + [file for one in folder.load(db).folders for file in files.daily_in(one, stem)]


def out_of_reach(db: Database) -> list[Path]:
    """Return the backup folders that cannot be looked into now."""
    choice = folder.load(db)
    return [one for one in choice.folders if not choice.is_reachable(one)]


def delete(db: Database) -> None:
    """Delete the automatic backups that can be reached, after any that is being made."""
    with files.in_turn(db.path):
        _delete([*listed(db), *_unfinished(db)])
        schedule.make_due(db.path)


def _delete(doomed: list[Path]) -> None:
    failures = []
    for file in doomed:
        try:
            shutil.rmtree(file) if file.is_dir() else copies.delete(file)
        except OSError as error:
            failures.append(f"{file} cannot be deleted: {error.strerror}.")
    if failures:
        raise NeotomaError(" ".join(failures), code="unwritable", fix="Delete what is left yourself.")


def _unfinished(db: Database) -> list[Path]:
    """Return what a backup or a recovery left when it was killed. Call this in turn."""
    name, stem = db.path.name, files.stem(db)
    places = [(db.path.parent, f"{name}.{kind}") for kind in ("daily-", "format-", "replaced-", "snapshot.")]
    places += [(one, f"{stem}.") for one in folder.load(db).folders]
    found = [draft for place, start in places for draft in copies.drafts(place, start)]
    return [*found, *filter(Path.exists, [files.workshop_of(db.path)])]


def keep_daily(db: Database, today: date, *, again: bool = False) -> Path | None:
    """Make today's backup unless there is one or nothing to keep, and if the store is sound drop the oldest.

    If the backup folder fails, the backup is made beside the store before that is reported.
    """
    if not schedule.has_records(db):
        return None
    with files.in_turn(db.path):
        try:
            made = _keep(db, today, again)
        except NeotomaError as error:
            schedule.note(db.path, today if error.code == "damaged_store" else None, error)
            raise
        schedule.note(db.path, today, None, made)
    return made


def _keep(db: Database, today: date, again: bool) -> Path | None:
    choice, stem = folder.load(db), files.stem(db)
    target = local = db.path.with_name(files.daily_name(db.path.name, today))
    if choice.folder:
        target = Path(choice.folder, files.daily_name(stem, today, is_encrypted=bool(choice.public_key)))
    if _is_there(target) and not again and not schedule.last(db.path).problem:
        return None
    damage, failure = inspection.damage(db), None
    try:
        _delete(_unfinished(db))
        if choice.folder:
            folder.make_ready(db, choice)
        if not (damage and _is_there(target)):
            _write(db, target, choice.public_key if choice.folder else None)
    except NeotomaError as error:
        if not choice.folder:
            raise
        failure = NeotomaError(f"{error.cause} Today's backup is beside the store.", code=error.code, fix=error.fix)
        if not _is_there(local) or (again and not damage):
            _write(db, local, None)
    if damage:
        fix = "The earlier backups are kept, so that you can go back to a sound one."
        raise NeotomaError(damage, code="damaged_store", fix=fix)
    _drop_oldest(db, today, None if failure or not choice.folder else target)
    if failure:
        raise failure
    return target


def _is_there(file: Path) -> bool:
    try:
        return file.exists()
    except OSError:
        return False


def _write(db: Database, target: Path, public_key: str | None) -> None:
    """Write a backup. Of an encrypted one, no plain byte goes to its folder."""
    if public_key is None:
        copies.back_up(db, target, replace=True)
        return
    with copies.new_file(target, replace=True) as draft, copies.snapshot(db) as plain, draft.open("wb") as file:
        encryption.encrypt_to(public_key, plain, file)


def _drop_oldest(db: Database, today: date, in_folder: Path | None) -> None:
    """Keep the last days in the folder, and beside the store those of the last days that the folder lacks."""
    away = files.daily_in(in_folder.parent, files.stem(db)) if in_folder else []
    near = files.daily_in(db.path.parent, db.path.name)
    doomed = [file for file in away if in_folder and in_folder.suffix == ".age" != file.suffix]
    away = [file for file in away if file not in doomed]

    def last_days(found: list[Path]) -> list[date]:
        # A backup from a day that is yet to come, made under a wrong clock, must not push out the true ones.
        return sorted({day for day in map(files.day_of, found) if day and day <= today})[-DAILY_KEPT:]

    def is_old(file: Path, days: list[date]) -> bool:
        return (files.day_of(file) or today) < min(days, default=today)

    doomed += [file for file in away if is_old(file, last_days(away))]
    doomed += [file for file in near if is_old(file, last_days(away + near)) or files.day_of(file) in last_days(away)]
    _delete(doomed)
