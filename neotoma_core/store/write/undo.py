"""Retracts changes, unless a later merge, split or schema version builds on them."""

from collections.abc import Iterable
from typing import NoReturn

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.entries.changes import Undo
from neotoma_core.model.entries.entities import Statement, Transfer
from neotoma_core.model.entries.review import SchemaChange
from neotoma_core.model.history import OWNER, Move
from neotoma_core.model.values.text import Json
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import catalog, chain, changes
from neotoma_core.store.log.past import Past
from neotoma_core.store.write.edits import touched_by_moves
from neotoma_core.store.write.writer import Writer


def undo(writer: Writer, given: object) -> None:
    """Retract one change or several, the newest first."""
    several = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    numbers = sorted({ids.number_of(one, "chg") for one in several}, reverse=True)
    if not numbers:
        raise NeotomaError("There is no change to undo.", code="no_change", fix="`neotoma changes` lists them.")
    touched, moved = set[str](), set[str]()
    for number in numbers:
        _undo_one(writer, number, touched, moved)
    writer.adopt_schemas()
    entities = {*touched_by_moves(writer, touched, referrers=False), *touched_by_moves(writer, moved, referrers=True)}
    writer.reduce_again(sorted(entities))


def _undo_one(writer: Writer, number: int, touched: set[str], moved: set[str]) -> None:
    db, name = writer.db, ids.change_id(number)
    row = db.execute(
        "select kind, actor, undone from changes where id = ? and id < ?", (number, writer.number)
    ).fetchone()
    if row is None:
        raise ids.missing("chg", name)
    kind, actor, undone = row
    if kind == "setup":
        fix = "Change a type with `neotoma schema apply`."
        raise NeotomaError(f"{name} set up the store and cannot be undone.", code="undo_setup", fix=fix, change_id=name)
    if kind == "erase":
        cause = f"{name} erased an entity, and that cannot be undone. Only an earlier backup still has it."
        raise NeotomaError(cause, code="undo_erase", change_id=name)
    if actor != writer.author.actor:
        writer.author.must_own("undo the changes of others" if actor != OWNER else "undo their own changes")
    if undone:
        by = ids.change_id(db.value("select max(change) from undos where target = ?", (number,)))
        fix = f"To bring it back, undo {by}."
        raise NeotomaError(f"{name} is already undone.", code="already_undone", fix=fix, change_id=name, undone_by=by)
    before = Past(db)
    in_force = {name: catalog.in_force(db, name) for name in db.column("select distinct type from schemas")}
    writer.add(Undo(change=number))
    writer.flush()
    flipped = writer.projector.note_undos()
    moves = [move for move in before.moves if move.change not in flipped]
    for change in sorted(flipped):
        is_back = not db.value("select undone from changes where id = ?", (change,))
        for entry in (logged.typed for logged in chain.entries(db, *changes.span(db, change))):
            if isinstance(entry, SchemaChange):
                _check_schema(db, number, entry, in_force, is_back)
            elif isinstance(entry, Transfer):
                _check_move(db, number, entry, moves)
                moved |= entry.refers_to()
            elif isinstance(entry, Statement) and moves and not is_back:
                _check_entry(db, number, entry, moves)
            if isinstance(entry, Statement) or not entry.erased:
                touched |= entry.refers_to()


def _blocked(db: Database, number: int, blocker: int) -> NoReturn:
    name, by, summary = ids.change_id(number), ids.change_id(blocker), changes.summary(db, blocker)
    cause = f"{name} cannot be undone, because {by} ({summary}) builds on it."
    raise NeotomaError(cause, code="undo_blocked", fix=f"Undo {by} first.", change_id=name, blocker=by, summary=summary)


def _check_schema(db: Database, number: int, entry: SchemaChange, in_force: dict[str, Json], is_back: bool) -> None:
    """A schema version goes only while it is the last, and comes back only onto the version that it was made from."""
    name = entry.schema["name"]
    seq = in_force[name]
    holder = db.value("select change from schemas where seq = ?", (seq,))
    if not is_back:
        if holder != entry.in_change and not db.value("select undone from changes where id = ?", (holder,)):
            _blocked(db, number, holder)
        return
    base = entry.base
    if seq != base and (seq or 0) > (base or 0):
        _blocked(db, number, holder)
    if seq != base:
        missing = ids.change_id(db.value("select change from schemas where seq = ?", (base,)))
        cause = f"{ids.change_id(entry.in_change)} builds on {missing}, which is undone. Bring that back first."
        raise NeotomaError(cause, code="base_undone", change_id=ids.change_id(entry.in_change), base=missing)
    in_force[name] = entry.seq


def _check_move(db: Database, number: int, entry: Transfer, moves: list[Move]) -> None:
    for move in reversed(moves):
        if move.seq > entry.seq and entry.refers_to() & {move.origin, move.target}:
            _blocked(db, number, move.change)


def _check_entry(db: Database, number: int, entry: Statement, moves: list[Move]) -> None:
    """A merge or split builds on the entry that started one of its entities, and a split on those that it moved."""
    started = entry.entity if entry.payload.get("match") in ("new", "named by a ref") else None
    for move in reversed(moves):
        is_involved = move.seq > entry.seq and (started in (move.origin, move.target) or entry.seq in move.observations)
        if is_involved and entry.in_change not in Past(db, move.change).gone:
            _blocked(db, number, move.change)
