"""The folder that the owner picked for the daily backups, and the key with which they are encrypted there."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.results import Notice
from neotoma_core.results.imports import notice
from neotoma_core.store.backups import encryption, files
from neotoma_core.store.file import copies
from neotoma_core.store.file.database import Database


@dataclass(frozen=True)
class Choice:
    """What the owner chose. It holds no secret: `key_file` is only a name."""

    folder: str | None = None
    is_mount: bool = False
    """A drive's own folder may stay behind when the drive is unplugged."""
    public_key: str | None = None
    key_file: str | None = None
    known_keys: tuple[str, ...] = ()
    """The key files that were in the folder when the owner chose not to encrypt."""
    earlier: tuple[str, ...] = ()
    """The folders that were left with backups in them, which an erase must still reach."""

    @property
    def folders(self) -> list[Path]:
        return [Path(one) for one in (self.folder, *self.earlier) if one]

    def is_reachable(self, folder: Path) -> bool:
        """Tell whether one of the folders is there to be read."""
        is_unplugged = self.is_mount and str(folder) == self.folder and not os.path.ismount(folder)
        return os.path.isdir(folder) and os.access(folder, os.R_OK) and not is_unplugged  # noqa: PTH112


def load(db: Database) -> Choice:
    """Return the owner's choice, without what a later release added to it."""
    with db.transaction():
        saved = orjson.loads(db.value("select value from settings where name = 'backups'") or "{}")
    return Choice(**{name: saved[name] for name in Choice.__dataclass_fields__ if name in saved})


def missing_notice(folder: str) -> Notice:
    """Return the warning that the backup folder cannot be reached."""
    cause = f"The backup folder {folder} cannot be reached, so the daily backups stay beside the store."
    return notice(
        cause, code="backup_folder_missing", fix="Plug its drive in, or choose another folder.", folder=folder
    )


def choose(db: Database, folder: Path | None, passphrase: str | None, is_plain: bool) -> None:
    """Send the daily backups to a folder, or keep them beside the store. Without a passphrase, a key stays in use."""
    old, stem = load(db), files.stem(db)
    # The present folder may be unplugged. An earlier one that shows no backups is given up.
    is_unplugged = {one: str(one) == old.folder and not old.is_reachable(one) for one in old.folders}
    left = [one for one in old.folders if one != folder and (is_unplugged[one] or files.daily_in(one, stem))]
    new = replace(old, folder=None, is_mount=False, earlier=tuple(map(str, left)))
    if is_plain:
        new = replace(new, public_key=None, key_file=None)
    if folder:
        _make(db, folder)
        if passphrase is not None:
            new = _with_new_key(db, new, passphrase)
        keys = () if new.public_key else tuple(key.name for key in files.keys_in(folder, stem))
        new = replace(new, folder=str(folder), is_mount=os.path.ismount(folder), known_keys=keys)
        make_ready(db, new)
    with db.transaction(write=True):
        db.execute("insert or replace into settings values ('backups', ?)", (orjson.dumps(new).decode(),))


def _make(db: Database, folder: Path) -> None:
    try:
        # No parents, since a path with a slip in it or on an unplugged drive would quietly be made on this disk.
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.samefile(db.path.resolve().parent):
            cause = f"{folder} holds the store itself, so it would be lost with it."
            raise NeotomaError(cause, code="bad_backup_folder", fix="Choose a synced folder or another drive.")
        with copies.new_file(probe := folder / f"{files.stem(db)}.probe", replace=True):
            pass
        probe.unlink()
    except OSError as error:
        cause = f"{folder} cannot be the backup folder: {error.strerror}."
        raise NeotomaError(cause, code="bad_backup_folder", fix="Check the path, and plug its drive in.") from None


def _with_new_key(db: Database, choice: Choice, passphrase: str) -> Choice:
    key = encryption.new_key(passphrase)
    name = files.key_name(files.stem(db), key.public)
    with copies.new_file(db.path.with_name(name)) as draft:
        draft.write_bytes(key.locked)
    return replace(choice, public_key=key.public, key_file=name)


def checked_key(db: Database, choice: Choice) -> bytes | None:
    """Return any key file's content. Refuse a folder that cannot take a backup that the owner could open."""
    if not choice.folder:
        return None
    if not choice.is_reachable(folder := Path(choice.folder)):
        cause = f"The backup folder {folder} cannot be reached."
        raise NeotomaError(cause, code="backup_folder_missing", fix="Plug its drive in, or choose another folder.")
    if choice.key_file:
        for place in (db.path.parent, folder):
            with suppress(OSError):
                if content := (place / choice.key_file).read_bytes():
                    return content
        cause = f"The key file {choice.key_file} is gone, and nothing could open a new backup without it."
    # Settings that came back with an old backup must not undo the choice to encrypt.
    elif any(key.name not in choice.known_keys for key in files.keys_in(folder, files.stem(db))):
        cause = f"The backups in {folder} were encrypted, and this store has no key for that."
    else:
        return None
    raise NeotomaError(cause, code="no_backup_key", fix="Choose the folder again, with a passphrase.")


def make_ready(db: Database, choice: Choice) -> None:
    """Check the folder, and put back a key file that is missing there or beside the store."""
    if key := checked_key(db, choice):
        for place in (db.path.parent, Path(str(choice.folder))):
            if not files.holds(file := place / str(choice.key_file), key):
                with copies.new_file(file, replace=True) as draft:
                    draft.write_bytes(key)
