"""The daily backups, and what going back to a backup did."""

from datetime import datetime

from pydantic import Field

from neotoma_core.results.base import Notice, Result


class Backup(Result):
    """An automatic backup."""

    path: str
    made_at: datetime
    size: int
    is_encrypted: bool


class BackupStatus(Result):
    """Where the daily backups go, the automatic backups that there are, newest first, and what is wrong."""

    is_daily: bool
    folder: str | None
    """None while they are kept beside the store."""
    is_encrypted: bool
    backups: list[Backup]
    notices: list[Notice]


class Recovered(Result):
    """A store as a backup has left it. `kept` is the store that it replaced, if there was one."""

    path: str
    backup: str
    kept: str | None = None
    entries: int
    entities: int
    last_change_at: datetime
    notices: list[Notice] = Field(default_factory=list)
