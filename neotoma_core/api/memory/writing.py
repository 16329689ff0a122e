"""The methods of `Memory` that write."""

import os
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Literal

from neotoma_core import clock, results
from neotoma_core.api import queueing
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.memory.opened import Opened
from neotoma_core.api.parts.watches import WAIT_SECONDS, refreshed
from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import observed_at, type_name
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import Moment
from neotoma_core.progress import Progress, reporting_to
from neotoma_core.results import Receipt
from neotoma_core.store import WriteRequest, edits, mention_writes, receipts, undo, undo_preview, writer


@with_checked_arguments
class Writing(Opened):
    """Storing, importing, editing and undoing."""

    def store(
        self,
        records: Iterable[Mapping[str, Json]] | Mapping[str, Json],
        idempotency_key: str | None = None,
        *,
        links: Iterable[Mapping[str, str]] = (),
    ) -> Receipt:
        """Write records, and any links, as one change. A key that is sent again gives the first receipt again."""
        from neotoma_core.review import promotion, receipt_hints

        with writer.in_bulk():
            request, header = receipts.to_store(self._session.author, records, idempotency_key, links)
            receipt = queueing.submit(self._session, request, header)
        receipt_hints.add_hints(self._session, receipt)
        promotion.after_write(self._session, ((one.type, name) for one in receipt.entities for name in one.preserved))
        return receipt

    def _submit(self, action: str, *arguments: Json) -> Receipt:
        return queueing.submit(self._session, WriteRequest(action, list(arguments)), {})

    def import_file(
        self,
        path: str | os.PathLike[str],
        entity_type: str | None = None,
        *,
        content: bytes | None = None,
        as_of: Moment | None = None,
        day_first: bool | None = None,
        decimal_mark: Literal[".", ","] | None = None,
        encoding: str | None = None,
        account: str | None = None,
        columns: Mapping[str, str | None] | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
        files: Mapping[str, Mapping[str, Json]] | None = None,
    ) -> results.ImportReport:
        """Import a file, a folder or a zip as one change. With `content`, the path only gives the name.

        `files` gives some files of a folder or a zip options of their own: `{"club.csv": {"entity_type": "contact"}}`.
        """
        from neotoma_core.importers.bundles import bundle_of
        from neotoma_core.importing import pipeline
        from neotoma_core.importing.options import checked_options, options_by_file
        from neotoma_core.review import promotion

        if not isinstance(path, str | os.PathLike):
            raise NeotomaError(f"{path!r} is not the path of a file. Name one, such as contacts.csv.")
        if not isinstance(content, bytes | None):
            raise NeotomaError("content must be bytes.")
        options = checked_options(entity_type, day_first, decimal_mark, encoding, account, columns, self.timezone)
        own = options_by_file(files, options)
        at = None if as_of is None else observed_at(as_of, self.timezone, clock.now(), "as_of")
        try:
            with bundle_of(Path(path), content) as bundle:
                report = pipeline.run(self._session, bundle, options, own, at, dry_run, progress)
        except OSError as error:
            raise NeotomaError(f"{path} cannot be imported: {error.strerror}. Check the path and the disk.") from None
        if not dry_run:
            promotion.after_write(self._session, product(report.types, report.preserved))
        return report

    def refresh(self, *, wait: float = WAIT_SECONDS, progress: Progress | None = None) -> results.Refreshed:
        """Import the watched files that changed, each as one change. Wait so many seconds for half-written ones."""
        return refreshed(self._session, wait, progress)

    def correct(self, entity_id: str, field: str, value: Json) -> Receipt:
        """Replace a field's value. The owner's correction pins it until it is released; an agent's does not."""
        return self._submit("correct", entity_id, field, value)

    def release(self, entity_id: str, field: str) -> Receipt:
        """Unpin a corrected field, so that later writes count again."""
        return self._session.write("release", lambda change: edits.release(change, entity_id, field))

    def remove(self, entity_id: str, field: str, value: Json) -> Receipt:
        """Take one element out of a list. A removed key stops matching."""
        return self._submit("remove", entity_id, field, value)

    def link(self, from_id: str, relation: str, to_id: str) -> Receipt:
        """Link two entities. A relation that is a ref field of the first sets that field."""
        return self._submit("link", from_id, relation, to_id)

    def unlink(self, from_id: str, relation: str, to_id: str) -> Receipt:
        """End a link."""
        return self._submit("unlink", from_id, relation, to_id)

    def link_text(self, entity_type: str, field: str, text: str, to_id: str) -> Receipt:
        """Link every entity whose ref field holds some unresolved text, such as `AMZN*2K4`, to one entity."""
        return self._submit("link_text", type_name(entity_type), field, text, to_id)

    def link_mention(self, entity_id: str, record_id: str) -> Receipt:
        """Turn a mention into a link, with the relation `mentions`, from the record to the entity."""
        return self._submit("link_mention", entity_id, record_id)

    def dismiss_mention(self, entity_id: str, record_id: str) -> Receipt:
        """Stop listing a record among an entity's mentions. Only the owner may."""
        return self._session.write("dismiss", lambda change: mention_writes.dismiss(change, entity_id, record_id))

    def merge(self, keep_id: str, drop_id: str) -> Receipt:
        """Make two entities one. The dropped id and its keys lead to the kept one from now on."""
        return self._session.write("merge", lambda change: edits.merge(change, keep_id, drop_id))

    def split(self, entity_id: str, observation_ids: Iterable[str]) -> Receipt:
        """Move some observations to a new entity, which comes first in the receipt."""
        return self._session.write("split", lambda change: edits.split(change, entity_id, observation_ids))

    def delete(self, entity_id: str) -> Receipt:
        """Hide an entity until it is restored."""
        return self._submit("delete", entity_id)

    def restore(self, entity_id: str) -> Receipt:
        """Bring a deleted entity back."""
        return self._session.write("restore", lambda change: edits.restore(change, entity_id))

    def undo(self, change_id: str | Iterable[str], *, progress: Progress | None = None) -> Receipt:
        """Retract a change, or several as one. An undo is a change too, and can be undone."""
        with reporting_to(progress):
            return self._session.write("undo", lambda change: undo.undo(change, change_id))

    def preview_undo(self, change_id: str | Iterable[str]) -> results.UndoPreview:
        """Show what `undo` would do, or refuse as it would."""
        return undo_preview.preview(self._session, change_id)
