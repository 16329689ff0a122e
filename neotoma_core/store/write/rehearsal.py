"""Makes a change for real, to look at what it did, and then discards it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import chain
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.write import writer
from neotoma_core.store.write.edits import Outcomes
from neotoma_core.store.write.writer import Author, Writer


class Rehearsal(NamedTuple):
    """The store as a change left it, with the numbers of the entities that it wrote, and its receipt's outcomes."""

    after: Reader
    written: list[int]
    outcomes: Outcomes


@contextmanager
def rehearse(
    before: Reader, actor: str, kind: str, action: Callable[[Writer], Outcomes | None], *, is_long: bool = False
) -> Iterator[Rehearsal]:
    """Make a change on top of the state that a reader sees. No other connection ever sees it, nor does that reader.

    One that `is_long` is made on a copy, so that no writer waits for it.
    """
    with (copy_of if is_long else _scratch)(before.db) as db:
        db.execute("create temp table written (n integer primary key)")
        for event in ("insert", "update"):
            note = "insert or ignore into written values (new.n)"
            db.execute(f"create temp trigger note_{event} after {event} on main.entities begin {note}; end")
        with writer.change(db, Author(actor, before.zone), kind) as change:
            outcomes = action(change) or []
        if before.db.screen:
            db.screen = before.db.screen.over(db)
            db.screen.update()
        written = db.column("select n from written cross join entities using (n) order by n")
        yield Rehearsal(Reader(db, before.zone), written, outcomes + change.followed)


@contextmanager
def _scratch(seen: Database) -> Iterator[Database]:
    """Yield a write transaction that is never committed: on the store if it is free at once, and else on a copy."""
    with closing(Database(seen.path)) as db, ExitStack() as transaction:
        db.execute("pragma busy_timeout = 0")
        try:
            transaction.enter_context(db.transaction(write=True, commit=False))
            with seen.unscreened():
                is_free = chain.last_link(db) == chain.last_link(seen)
        except NeotomaError as error:
            if error.code not in ("busy", "unwritable"):
                raise
            is_free = False
        if is_free:
            yield db
            return
    with copy_of(seen) as copy:
        yield copy


@contextmanager
def copy_of(seen: Database) -> Iterator[Database]:
    """Yield a write transaction on a passing copy of the state that a connection sees."""
    with closing(Database(seen.path, temporary=True)) as copy:
        seen.connection.backup(copy.connection)
        with copy.transaction(write=True, commit=False):
            yield copy
