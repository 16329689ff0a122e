"""Opens a store: creates it, brings it up to date, or refuses it."""

import logging
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import OWNER
from neotoma_core.model.reducer import REDUCER_VERSION
from neotoma_core.model.schema.definition import parse_schema
from neotoma_core.model.values.text import counted
from neotoma_core.model.values.times import zone_named
from neotoma_core.paths import ROOT
from neotoma_core.store.file import copies, scrubbing, stamp
from neotoma_core.store.file.database import Database
from neotoma_core.store.projections import replay
from neotoma_core.store.write import schemas, writer

logger = logging.getLogger("neotoma")

_COPY_AGAIN = "Copy it again, or go back to a backup."


def open_store(path: Path, *, at_once: bool = False, is_copy: bool = False) -> Database:
    """Return a connection to an up-to-date store. `at_once` refuses rather than wait for a lock or an upgrade.

    One that `is_copy` is upgraded without a backup or a word.
    """
    db = Database(path)
    try:
        with db.impatient() if at_once else nullcontext(), db.transaction():
            versions = versions_of(db)
        with db.explained():
            db.configure()
        if versions != (stamp.FORMAT_VERSION, REDUCER_VERSION):
            if at_once and versions[0]:
                cause = f"{db.path} has yet to be upgraded for this release."
                raise NeotomaError(cause, code="needs_upgrade", fix="Open the pages, or run any command on it.")
            with db.transaction(write=True):
                _upgrade(db, is_copy)
        if not at_once:
            with db.impatient():
                scrubbing.finish(db)
    except BaseException:
        db.close()
        raise
    return db


def versions_of(db: Database) -> tuple[int, int]:
    """Return the store's format and reducer versions, which are 0 in an empty file."""
    application = db.value("pragma application_id")
    if application == 0 and not db.utils.schema and not _is_one_byte(db.path):
        return 0, 0
    if application != stamp.APPLICATION_ID:
        raise db.fault("not_a_store")
    if _is_cut_short(db):
        raise NeotomaError(f"{db.path} is damaged: its end is missing.", code="damaged", fix=_COPY_AGAIN)
    store_format = db.value("pragma user_version")
    if store_format <= stamp.FORMAT_VERSION:
        reducer = int(db.value("select value from settings where name = 'reducer_version'") or 0)
        if reducer <= REDUCER_VERSION:
            return store_format, reducer
    raise NeotomaError(
        f"{db.path} was written by a newer release of Neotoma. Upgrade Neotoma to open it.", code="newer_store"
    )


def _is_one_byte(path: Path) -> bool:
    # SQLite takes a file of one byte for an empty database, and would write over it.
    return path.stat().st_size == 1


def _is_cut_short(db: Database) -> bool:
    # SQLite notices missing pages, but reads the missing part of a last page as zeros and would write on.
    if not db.path.stat().st_size % db.value("pragma page_size"):
        return False
    # A checkpoint that met a full disk leaves part of a page too, and then the WAL still holds all of it.
    wal = Path(f"{db.path.resolve()}-wal")
    return not (wal.exists() and wal.stat().st_size)


def _upgrade(db: Database, is_copy: bool) -> None:
    from neotoma_core.store.file import migrations  # Loads sqlite-utils.

    store_format, reducer = versions_of(db)  # Again: another process may have done the work meanwhile.
    if store_format < stamp.FORMAT_VERSION:
        if store_format and not is_copy:
            now = datetime.now(UTC).strftime("%Y%m%dT%H%M%S%f")
            backup = db.path.with_name(f"{db.path.name}.format-{store_format}.{now}.backup")
            copies.back_up(db, backup)
            logger.warning("Upgrading %s. Its earlier form is kept as %s.", db.path, backup.name)
        migrations.migrations.apply(db.utils)
        db.execute(f"pragma application_id = {stamp.APPLICATION_ID}")
        db.execute(f"pragma user_version = {stamp.FORMAT_VERSION}")
    if reducer < REDUCER_VERSION:
        changed = replay.rebuild(db).changed
        if store_format and not is_copy:
            differing = counted(changed, "entity", "entities")
            logger.warning("Rebuilt %s for this release: %s came out differently.", db.path, differing)
    if not store_format:
        files = sorted((ROOT / "schemas").glob("*.toml"))
        with writer.change(db, writer.Author(OWNER, zone_named("UTC")), "setup") as setup:
            schemas.apply(setup, [(parse_schema(file.read_text("utf-8"), file.name), "Built in") for file in files])
