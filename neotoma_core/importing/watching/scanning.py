"""Lists the files of a watch, without opening any."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.bundles import MAX_FILES, is_litter, is_media, printable
from neotoma_core.store import Watched, backup_files

_UNFINISHED = re.compile(r"(?i)(?:\.(?:crdownload|opdownload|download|part|partial|filepart|te?mp|sw[op])|~|^#.*#)\Z")
"""Partial downloads, and the temporary files of editors."""


class Found(NamedTuple):
    """A file: its path, the name under which it is imported, and its size, times and inode."""

    path: str
    name: str
    stamp: list[int]

    @property
    def inode(self) -> int:
        return self.stamp[3]


def key_of(watch: Watched, name: str) -> str:
    """Return what a file is known by in place of its name."""
    return hashlib.sha256(f"{watch.id}{name}".encode()).hexdigest()[:24]


def path_of(watch: Watched, name: str) -> str:
    """Return where the file of a name lies."""
    return str(Path(watch.path, name.removeprefix(f"{watch.name}/"))) if name != watch.name else watch.path


def stamp_of(status: os.stat_result) -> list[int]:
    """Return what changes when a file does. The time of its last change of status cannot be set back."""
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino % 2**63]


def is_as_found(file: Found) -> bool:
    """Tell whether a file has not changed since it was listed."""
    with suppress(OSError):
        return stamp_of(Path(file.path).stat()) == file.stamp
    return False


def is_of_store(path: str, store: str) -> bool:
    """Tell whether a file is the store, or its journal, lock or backup."""
    return path == store or path.startswith((f"{store}-", f"{store}.")) or backup_files.is_in_folder(path)


def scan(watch: Watched, store: Path) -> tuple[dict[str, Found], int] | None:
    """Return a watch's files by their keys, and its device, or None if it cannot be reached."""
    try:
        root = os.path.realpath(watch.path)
        status = Path(root).stat()
        if stat.S_ISDIR(status.st_mode):
            # Pictures are documents only where the owner has named a type.
            files = _walked(root, watch.name, os.path.realpath(store), "entity_type" in watch.options)
        else:
            files = iter([Found(root, watch.name, stamp_of(status))] if stat.S_ISREG(status.st_mode) else [])
        found = {}
        for file in files:
            found[key_of(watch, file.name)] = file
            if len(found) > MAX_FILES:
                cause = f"{watch.path} holds more than {MAX_FILES:,} files. Watch some of its folders instead."
                raise NeotomaError(cause, code="too_large", file=watch.path)
    except OSError:
        return None
    return found, status.st_dev


def _walked(root: str, root_name: str, store: str, with_pictures: bool) -> Iterator[Found]:
    folders = [(root, root_name)]
    while folders:
        folder, name = folders.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            if folder == root:
                raise
            continue
        for entry in entries:
            if is_litter(entry.name) or _UNFINISHED.search(entry.name) or is_of_store(entry.path, store):
                continue
            # No link is followed, since it could lead out of the folder that the owner named.
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, f"{name}/{printable(entry.name)}"))
                elif entry.is_file(follow_symlinks=False) and not is_media(entry.name, pictures=not with_pictures):
                    yield Found(entry.path, f"{name}/{printable(entry.name)}", stamp_of(Path(entry.path).stat()))
