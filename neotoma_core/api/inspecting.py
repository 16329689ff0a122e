"""What can be learnt of a store without changing it, also of one that does not open."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from neotoma_core.api import backups
from neotoma_core.api.parts.settings import in_force
from neotoma_core.errors import NeotomaError
from neotoma_core.importing.watching import status
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Backup, BackupStatus, Notice, Settings, Watch
from neotoma_core.store import (
    Database,
    backup_files,
    backup_folder,
    backup_schedule,
    inspection,
    location,
    refuse_unfit_sqlite,
    settings,
    watches,
)

SQLITE_VERSION, HAS_WAL_RESET_RACE = inspection.SQLITE_VERSION, inspection.has_wal_reset_race()


@dataclass
class Inspection:
    """A store as far as it could be read. `refusal` is what stopped that."""

    sqlite_refusal: NeotomaError | None = None
    synced: Notice | None = None
    refusal: NeotomaError | None = None
    is_set_up: bool = False
    is_current: bool = False
    is_locked: bool = False
    damage: str | None = None
    last_change_at: datetime | None = None
    """None while the store has no records."""
    settings: Settings = field(default_factory=lambda: in_force(Settings()))
    status: BackupStatus | None = None
    folder_refusal: NeotomaError | None = None
    backups: list[Backup] = field(default_factory=list)
    watches: list[Watch] | None = None


def inspect(path: Path) -> Inspection:
    """Read what can be read of a store."""
    known = {*backup_files.beside(path), *map(Path, filter(None, [backup_schedule.last(path).newest]))}
    found = Inspection(synced=location.warning(path), backups=backups.described(sorted(known)))
    try:
        refuse_unfit_sqlite()
    except NeotomaError as error:
        found.sqlite_refusal = error
        return found
    try:
        if path.exists():
            with inspection.looked_at(path) as db:
                _read(db, found)
    except NeotomaError as error:
        found.refusal = error
    except OSError as error:
        found.refusal = NeotomaError(f"{path} cannot be read: {error.strerror}.", code="unwritable")
    except inspection.UNREADABLE as error:
        found.refusal = NeotomaError(f"{path} holds what cannot be read ({type(error).__name__}).", code="damaged")
    return found


def _read(db: Database, found: Inspection) -> None:
    found.is_set_up, found.is_current = inspection.versions(db)
    if not found.is_set_up:
        return
    found.is_locked, found.damage = inspection.is_locked(db), inspection.damage(db)
    with db.transaction():
        found.settings = in_force(settings.load(db))
    found.status = backups.status_of(db)
    found.backups = found.status.backups
    try:
        backup_folder.checked_key(db, backup_folder.load(db))
    except NeotomaError as error:
        found.folder_refusal = error
    if backup_schedule.has_records(db):
        found.last_change_at = from_micros(inspection.last_change_at(db))
    # An earlier release's projections may lack what a watch is described from.
    if found.is_current:
        with db.transaction():
            found.watches = [status.described(db, one) for one in watches.saved(db)]
