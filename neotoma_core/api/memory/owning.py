"""The methods of `Memory` that take the data out, or remove it for good."""

import os
from collections.abc import Iterable
from pathlib import Path

from neotoma_core import config, results
from neotoma_core.api import backups
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.memory.opened import Opened
from neotoma_core.errors import NeotomaError
from neotoma_core.results import ErasePreview, Format, Receipt, Written
from neotoma_core.store import automatic_backups, erasing, jsonl


@with_checked_arguments
class Owning(Opened):
    """Exports, backups and erasing."""

    def export(self, path: str | os.PathLike[str], format: Format = "jsonl") -> Written:
        """Write the whole log to a new file, or the entities as Markdown or CSV to a new folder."""
        from neotoma_core.exporting import files

        with self._session.reading() as reader:
            if format == "jsonl":
                self._session.must_see_all("export the log", held_too=True)
            return files.export(reader, config.checked_path(path), format)

    def check_export(self) -> None:
        """Refuse, as `export` would, if the log is too damaged to be exported."""
        with self._db.transaction(), self._db.unscreened():
            jsonl.refuse_if_damaged(self._db)

    def backup(self, path: str | os.PathLike[str], *, passphrase: str | None = None) -> Written:
        """Copy the store to a new file, encrypted if there is a passphrase. Others may write meanwhile."""
        self._session.must_see_all("copy the store", held_too=True)
        return backups.copy(self._db, config.checked_path(path), passphrase)

    @staticmethod
    def recover(
        backup: str | os.PathLike[str], path: str | os.PathLike[str] | None = None, *, passphrase: str | None = None
    ) -> results.Recovered:
        """Check a backup and put it in the place of a store, which is kept. That may be open, damaged or missing."""
        return backups.recover(backup, path, passphrase)

    def daily_backup(self) -> Path | None:
        """Make today's backup, unless it exists or the owner has switched that off."""
        is_on = self.settings.get().daily_backups
        return automatic_backups.keep_daily(self._db, self._today(None)) if is_on else None

    def automatic_backups(self) -> list[Path]:
        """List the backups that Neotoma made by itself, beside the store and in the backup folder."""
        return automatic_backups.listed(self._db)

    def delete_automatic_backups(self) -> None:
        """Delete the backups that Neotoma made by itself, as they may hold what has been erased."""
        self._session.author.must_own("delete backups")
        backups.delete_automatic(self._db)

    def preview_erase(self, entity_id: str | Iterable[str], *, delete_messages: bool = False) -> ErasePreview:
        """Show what `erase` would remove, and every place in which the entity's name would stay."""
        preview = erasing.preview(self._session, entity_id, delete_messages, len(self.automatic_backups()))
        preview.unreachable_folders = list(map(str, automatic_backups.out_of_reach(self._db)))
        return preview

    def erase(
        self, entity_id: str | Iterable[str], *, delete_backups: bool = False, delete_messages: bool = False
    ) -> Receipt:
        """Remove an entity, or several messages, from the log, its sources and every index. This cannot be undone."""
        receipt = erasing.erase(self._session, entity_id, delete_messages)
        if delete_backups:
            try:
                self.delete_automatic_backups()
            except NeotomaError as error:  # No refusal, as the entity is gone.
                receipt.summary += f". {error}".removesuffix(".")
        return receipt
