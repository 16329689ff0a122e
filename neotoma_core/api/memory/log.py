"""The methods of `Memory` that read the log and check it."""

from neotoma_core import results
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.memory.opened import Opened
from neotoma_core.model import ids
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.times import Moment
from neotoma_core.progress import Progress, reporting_to
from neotoma_core.results import Page
from neotoma_core.store import blobs, chain, changes, coverage, imports, replay, window


@with_checked_arguments
class Log(Opened):
    """Changes, their actors and sources, and the checks of the store."""

    def changes(
        self,
        *,
        actor: str | None = None,
        kind: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> Page[results.Change]:
        """List the changes that were recorded, newest first."""
        period = self._session.micros(since, "since"), self._session.micros(until, "until")
        who, what = (None if text is None else checked_text(text, "An actor or a kind") for text in (actor, kind))
        with self._db.transaction():
            return changes.listing(self._db, who, what, *period, *window(limit, offset))

    def change(self, change_id: str) -> results.Change:
        """Return one change."""
        with self._db.transaction():
            return changes.numbered(self._db, change_id)

    def written_by(self, actor: str, since: Moment | None = None, until: Moment | None = None) -> list[str]:
        """Return the changes to `undo` in order to take back all that an actor wrote in a period."""
        period = self._session.micros(since, "since"), self._session.micros(until, "until")
        with self._db.transaction():
            return list(map(ids.change_id, changes.by_actor(self._db, checked_text(actor, "An actor"), *period)))

    def actors(self) -> Page[results.Actor]:
        """List everyone who has written, the most recent first."""
        with self._db.transaction():
            return changes.actors(self._db)

    def sources(self, *, limit: int | None = 50, offset: int = 0) -> Page[results.SourceFile]:
        """List the imported files, newest first."""
        with self._db.transaction():
            return imports.sources(self._db, window(limit, offset))

    def coverage(self, *, limit: int | None = 50, offset: int = 0) -> Page[results.Coverage]:
        """List what the imported sources cover, and up to when. Several imports of the same data are one item."""
        with self._session.reading_in_order() as reader:
            return coverage.coverage(reader, window(limit, offset))

    def source(self, source_id: str) -> results.SourceFile:
        """Return one imported file."""
        with self._db.transaction():
            return changes.file_at(self._db, imports.source_entry(self._db, source_id).seq)

    def source_bytes(self, source_id: str) -> bytes:
        """Return an imported file exactly as it came in."""
        with self._db.transaction():
            file = imports.source_entry(self._db, source_id).payload
            return blobs.opened(self._db, file["hash"], file["size"]).read()

    def revision(self) -> str:
        """Return a token that changes with every change, at no cost. Any read gives the same answer while it stands."""
        with self._db.transaction():
            return chain.last_link(self._db).hex()

    def digest(self) -> str:
        """Return a hash of the ids, fields, preserved values and links, and of no time of writing."""
        with self._db.transaction():
            return replay.digest(self._db)

    def verify(self, *, quick: bool = False, progress: Progress | None = None) -> results.Verification:
        """Check that the chain is intact and, unless `quick`, that the projections equal a replay of the log."""
        with reporting_to(progress):
            return replay.verify(self.path, quick=bool(quick))

    def rebuild(self, *, progress: Progress | None = None) -> results.Rebuilt:
        """Build the projections again from the log."""
        self._session.must_see_all("rebuild the store")
        with reporting_to(progress):
            return replay.rebuild(self._db)
