"""Finds out whether a store lies in a folder that a sync program copies, which can tear it or undo its commits."""

import os
import re
from pathlib import Path

from neotoma_core.results import Notice
from neotoma_core.results.imports import notice

_NAMES = {
    "Dropbox": r"Dropbox(?: \(.+\))?|.+ Dropbox",
    "OneDrive": r"OneDrive(?: ?- ?.+)?",
    "Google Drive": r"Google ?Drive(?:-.+)?|My Drive",
    "iCloud Drive": r"Mobile Documents|iCloud ?Drive",
    "Nextcloud": r"Nextcloud\d?",
    "ownCloud": r"ownCloud",
    "pCloud": r"pCloud ?Drive",
    "a cloud drive": r"CloudStorage",
}
_MARKERS = {
    ".dropbox.cache": "Dropbox",
    ".stfolder": "Syncthing",
    ".nextcloudsync.log": "Nextcloud",
    ".owncloudsync.log": "ownCloud",
    ".tmp.drivedownload": "Google Drive",
    ".sync/ID": "Resilio Sync",
}
"""What such programs leave at the top of a folder that they sync, whatever it is called."""


def warning(store: Path) -> Notice | None:
    """Return a warning if a store lies in a synced folder."""
    for folder in Path(os.path.realpath(store)).parents:
        named = (program for program, name in _NAMES.items() if re.fullmatch(name, folder.name, re.IGNORECASE))
        marked = (program for marker, program in _MARKERS.items() if os.path.lexists(folder / marker))
        if program := next(named, None) or next(marked, None):
            cause = f"The store lies in a folder that is synced by {program} ({folder}). Syncing a store can damage it."
            fix = "Move it out, and make the synced folder its backup folder."
            return notice(cause, code="synced_store", fix=fix, folder=str(folder), program=program)
    return None
