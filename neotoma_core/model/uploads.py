"""The name under which files that were uploaded together are one import."""

import re

_FOLDER = re.compile(r"^\d+ files/")


def name_for(count: int) -> str:
    """Return the name of such an import. It starts each file's stored path, and so a note's id, and cannot change."""
    return f"{count} files"


def shown_path(stored: str) -> str:
    """Return a file's path as its owner knows it, without the folder that an upload made up."""
    return _FOLDER.sub("", stored)
