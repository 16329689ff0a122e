"""Brings the projections in step with redacted entries, so that they are what a replay would give."""

from collections.abc import Iterable

from neotoma_core.model.entries import Kind, read
from neotoma_core.model.entries.changes import Header
from neotoma_core.model.entries.entities import Statement
from neotoma_core.model.values.text import Json
from neotoma_core.store.file.database import Database
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.write.edits import touched_by_moves
from neotoma_core.store.write.writer import Writer


def follow(writer: Writer, earlier: Iterable[Kind], redacted: dict[int, dict[str, Json]]) -> None:
    """Index the payloads that have replaced some entries, and reduce again the entities that those bore on."""
    touched, emptied = set[str](), set[str]()
    for old in earlier:
        new = read(old.NAME, redacted[old.seq], old.seq, old.in_change)
        _replace_rows(writer.db, old, new)
        touched |= old.refers_to()
        if isinstance(old, Statement) and isinstance(new, Statement):
            gone = "delete from mentions where target = (select n from entities where id = ?) and seq = ?"
            writer.db.many(gone, [(target, old.seq) for target in old.targets() - new.targets()])
            emptied.update([old.entity] if new.erased else ())
    # An undone row's refs keep their targets' names while a later revision of it stands, and that may have gone.
    for entry in Past(writer.db).written_to(emptied):
        touched.update(*(texts.values() for texts in entry.refs.values()))
    writer.reduce_again(touched_by_moves(writer, touched))
    writer.adopt_schemas()


def _replace_rows(db: Database, old: Kind, new: Kind) -> None:
    if isinstance(new, Header):  # Its row also says whether the change is undone, and may have been dated anew.
        db.execute("update changes set key = ? where id = ?", (new.key, new.in_change))
    elif (before := old.project()) != (after := {} if new.erased else new.project()):
        for table in before:
            db.execute(f"delete from {table} where seq = ?", (old.seq,))
        for table, row in after.items():
            db.insert(table, [row])


def drop_leftovers(db: Database) -> None:
    """Remove what outlives a deleted row: the names of its fields, its indexed words, and what `consolidate` made."""
    db.execute(
        "delete from slots where role != ? and not exists (select 1 from vals where slot = slots.id)"
        " and not exists (select 1 from marks where slot = slots.id)",
        (Role.TYPE,),
    )
    db.execute("update slots set stamp = random() where role = ?", (Role.TYPE,))  # No cache outlives an erase.
    # Deleting from the full-text index only adds a marker, which holds the words too. `optimize` may leave markers.
    db.execute("insert into words (words) values ('rebuild')")
    for name in db.column("select name from sqlite_master where type = 'table' and name glob 'recall_*'"):
        db.execute(f"drop table {name}")
