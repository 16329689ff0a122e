"""What the environment says: where the store is, and the owner's time zone."""

import os
from collections.abc import Iterable
from pathlib import Path
from zoneinfo import ZoneInfo

import platformdirs
import tzlocal

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.times import zone_named

_LONGEST_PATH = 4096


def data_folder() -> Path:
    """Return the user's folder for Neotoma."""
    return platformdirs.user_data_path("neotoma", appauthor=False)


def store_path(given: str | os.PathLike[str] | None = None) -> Path:
    """Return the path that was given, else NEOTOMA_DB, else the store in the user's folder."""
    return checked_path(os.environ.get("NEOTOMA_DB") or data_folder() / "memory.db" if given is None else given)


def checked_path(given: object) -> Path:
    """Return a caller's path in full, or refuse what is none."""
    if not isinstance(given, str | os.PathLike) or str(given).strip() in ("", ":memory:") or "\0" in str(given):
        raise NeotomaError(f"{given!r} is not the path of a file. Name one, such as memory.db.")
    try:
        if len(os.fsencode(given)) > _LONGEST_PATH:
            raise NeotomaError(f"A path has at most {_LONGEST_PATH:,} bytes. Choose a shorter one.")
    except UnicodeEncodeError:
        raise NeotomaError(f"{given!r} holds a character that no file's name can. Choose another name.") from None
    return Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 - Path.expanduser raises for an unknown user


def is_excluded(folder: str, excluded: Iterable[str]) -> bool:
    """Return whether a folder is one of the excluded ones or lies below one, as written or behind a link."""

    def forms(name: str) -> set[Path]:
        return {Path(os.path.normpath(name)), Path(os.path.realpath(name))}

    if not folder or "\0" in folder:
        return False
    return any(inner.is_relative_to(outer) for one in excluded for outer in forms(one) for inner in forms(folder))


def zone(saved: str | None = None) -> ZoneInfo:
    """Return NEOTOMA_TIMEZONE, else the zone that the owner saved, else the system's."""
    if name := os.environ.get("NEOTOMA_TIMEZONE") or saved:
        return zone_named(name)
    try:
        return zone_named(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, ValueError, OSError, NeotomaError):
        return zone_named("UTC")
