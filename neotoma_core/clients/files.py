"""Replaces another program's file atomically, and keeps a backup of it."""

import errno
import os
import shutil
import tempfile
from itertools import count
from pathlib import Path

from neotoma_core.errors import NeotomaError


def read(path: Path) -> bytes | None:
    """Return a file's bytes, unless there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def newline_of(text: str) -> str:
    """Return the line end that a text uses."""
    return "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"


def replace(path: Path, old: bytes | None, new: bytes) -> Path | None:
    """Put new bytes in the place of those that were read, and return the backup of these."""
    target = Path(os.path.realpath(path))
    if old is not None and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only")
    target.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=f"{target.name}.", suffix=".tmp", dir=target.parent)
    draft = Path(name)
    try:
        _fill(handle, new)
        backup = None
        if old is not None:
            shutil.copymode(target, draft)
            backup = _back_up(path, old)
        # A running client may save its file at any time.
        if read(target) != old:
            raise NeotomaError(f"Another program changed {path} just now, so nothing was written. Try again.")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return backup


def _back_up(path: Path, content: bytes) -> Path:
    backups = (path.with_name(f"{path.name}.neotoma-{number}.backup") for number in count(1))
    backup = next(one for one in backups if not os.path.lexists(one))
    # For the owner's eyes only, since such files hold other servers' keys.
    _fill(os.open(backup, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600), content)
    return backup


def _fill(handle: int, content: bytes) -> None:
    with os.fdopen(handle, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(handle)
