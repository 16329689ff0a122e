"""Watched files and folders, and what a refresh did."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from neotoma_core.model.values.text import Json
from neotoma_core.results.base import Notice, Result


class WatchedFile(Result):
    """A file that is not imported as it is now. `problem` is the question of a `waiting` one, or why one `failed`."""

    path: str
    state: Literal["waiting", "failed", "vanished", "undone", "excluded"]
    problem: Notice | None = None


class Imported(Result):
    """The files that one refresh imported. `change_ids` and `notices` are their last changes and warnings."""

    at: datetime
    files: int = 0
    renamed: int = 0
    created: int = 0
    updated: int = 0
    unreadable: int = 0
    change_ids: list[str] = Field(default_factory=list)
    notices: list[Notice] = Field(default_factory=list)


class Watch(Result):
    """A watched file or folder, as the last refresh left it. `last` is the last refresh that imported anything.

    `left_out` has the first files of each state, and `counts` counts them all. `changed_at` is when its newest file was
    saved. It `is_stale` if that is long ago, or if it cannot be reached.
    """

    path: str
    options: dict[str, Json]
    added_at: datetime
    files: int
    changed_at: datetime | None
    is_reachable: bool
    is_stale: bool
    last: Imported | None
    counts: dict[str, int]
    left_out: list[WatchedFile]


class Refreshed(Result):
    """What a refresh imported from all the watches. `unsettled` files are still being written, and come later."""

    imported: Imported
    unsettled: list[str]
    watches: list[Watch]
