"""An open store, with who is using it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import Moment, micros_of
from neotoma_core.results import Receipt
from neotoma_core.store.agents import access, held
from neotoma_core.store.file.database import Database
from neotoma_core.store.projections import late
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.write import receipts
from neotoma_core.store.write.writer import Author, Writer


class Session(NamedTuple):
    """A connection and an author."""

    db: Database
    author: Author

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Read one state of the store."""
        with self.db.transaction():
            yield Reader(self.db, self.author.zone)

    @contextmanager
    def reading_in_order(self) -> Iterator[Reader]:
        """Read as `reading` does, after putting the timeline in order where a backdated write has left that undone."""
        with late.in_order(self.db):
            yield Reader(self.db, self.author.zone)

    def write(self, kind: str, action: Callable[[Writer], list[dict[str, Json]] | None]) -> Receipt:
        """Make one change."""
        return receipts.written(self.db, self.author, kind, action)

    def must_see_all(self, action: str, *, held_too: bool = False) -> None:
        """Refuse an agent something that would reach its hidden types or, with `held_too`, any held write."""
        with self.db.transaction():
            if self.db.hidden or (held_too and self.db.screen and held.is_any(self.db)):
                raise access.partly_hidden(action)

    def micros(self, moment: Moment | None, what: str) -> int | None:
        """Read a caller's time in the author's zone; `what` names it in a refusal."""
        return None if moment is None else micros_of(moment, self.author.zone, what)
