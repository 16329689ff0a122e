"""Retracts changes, unless a later merge, split or schema version depends on them."""

from collections.abc import Iterable
from typing import NoReturn

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.documents import TYPES
from neotoma_core.model.entries import Kind
from neotoma_core.model.entries.changes import Source, Undo
from neotoma_core.model.entries.review import SchemaChange
from neotoma_core.model.history import OWNER, Move
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.rebasing import rebased
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import catalog, chain, changes
from neotoma_core.store.log.past import Past
from neotoma_core.store.write import document_type
from neotoma_core.store.write.edits import touched_by_moves
from neotoma_core.store.write.writer import Writer


def undo(writer: Writer, given: object) -> None:
    """Retract one change or several, the newest first."""
    several = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    numbers = sorted(_with_approved_writes(writer.db, {ids.number_of(one, "chg") for one in several}), reverse=True)
    if not numbers:
        raise NeotomaError("There is no change to undo.", code="no_change", fix="`neotoma changes` lists them.")
    touched, schemas, standing = set[str](), dict[str, Schema | None](), _Standing(writer.db)
    leads = standing.past.leads
    for number in numbers:
        _check_undoable(writer, number)
        flipped = _retract(writer, standing, number, touched)
        schemas |= _schemas_left(writer.db, number, flipped, schemas)
    if writer.entities.hidden:
        writer.must_see(touched, "undo this")
    _log_schemas(writer, schemas)
    writer.adopt_schemas(touched_by_moves(writer, touched, leads))
    document_type.keep_after_undo(writer)


def _with_approved_writes(db: Database, numbers: set[int]) -> set[int]:
    """Add the standing changes that made the held writes which some of these approved."""
    approvals = db.column(f"select id from changes where id in {IN_LIST} and kind = 'approve'", (listed(numbers),))
    made = [change for number in approvals for change in changes.approved_in(db, number).values()]
    return numbers.union(db.column(f"select id from changes where id in {IN_LIST} and not undone", (listed(made),)))


def _check_undoable(writer: Writer, number: int) -> None:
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


class _Standing:
    """What is undone, and the merges and splits that stand, from one step of an undo to the next."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._load()

    def _load(self) -> None:
        self.past = Past(self._db)
        self._moves: dict[str | int, list[Move]] = {}
        for move in self.past.moves:
            for key in list[str | int]((move.origin, move.target, *move.observations)):
                self._moves.setdefault(key, []).append(move)

    def retract(self, writer: Writer, number: int) -> set[int]:
        """Log an undo, and return the changes that go or come back. Only that of an undo reaches beyond its target."""
        writer.add(Undo(change=number))
        writer.flush()
        if self._db.value("select 1 from undos where change = ?", (number,)):
            flipped = writer.projector.note_undos()
            self._load()
            return flipped
        self._db.execute("update changes set undone = 1 where id = ?", (number,))
        self.past.gone.add(number)
        return {number}

    def moves_after(self, entry: Kind) -> list[Move]:
        """Return the later moves that stand and that name an entry or one of its entities, the newest first."""
        keys: list[str | int] = [entry.seq, *entry.refers_to()]
        moves = {move for key in keys for move in self._moves.get(key, ())}
        return sorted((one for one in moves if one.seq > entry.seq and one.change not in self.past.gone), reverse=True)


def _retract(writer: Writer, standing: _Standing, number: int, touched: set[str]) -> set[int]:
    """Log an undo, note the entities that it bears on, and return the changes that go or come back."""
    db, flipped, newer_export = writer.db, standing.retract(writer, number), 0
    for change in sorted(flipped):
        is_back = change not in standing.past.gone
        for entry in (logged.typed for logged in chain.entries(db, *changes.span(db, change))):
            touched |= entry.refers_to()
            if isinstance(entry, Source) and entry.repeats is not None:
                newer_export = change
            for move in standing.moves_after(entry):
                if move.change not in flipped and _depends(writer, standing.past, move, entry, is_back):
                    _blocked(db, number, move.change)
    # The rows of an undone import count for as long as a newer export has them.
    for change in db.column("select id from changes where id < ? and kind = 'import' and undone", (newer_export,)):
        touched.update(*(logged.typed.refers_to() for logged in chain.entries(db, *changes.span(db, change))))
    return flipped


def _depends(writer: Writer, past: Past, move: Move, entry: Kind, is_back: bool) -> bool:
    """Tell whether a later merge or split stands in the way of an entry's going, or of its coming back."""

    def restated() -> bool:
        name_field = writer.entities.known(move.target).lens.name_field
        said = past.written_to([move.target])
        return any(one.change == move.change and one.fields.keys() != {name_field} for one in said)

    return entry.is_needed_by(move, is_back, restated) and (is_back or past.stood_at(entry.in_change, move.change))


def _blocked(db: Database, number: int, blocker: int) -> NoReturn:
    name, by, summary = ids.change_id(number), ids.change_id(blocker), changes.summary(db, blocker)
    cause = f"{name} cannot be undone, because {by} ({summary}) builds on it."
    raise NeotomaError(cause, code="undo_blocked", fix=f"Undo {by} first.", change_id=name, blocker=by, summary=summary)


def _schemas_left(
    db: Database, number: int, flipped: set[int], earlier: dict[str, Schema | None]
) -> dict[str, Schema | None]:
    """Return the schemas of the types that some changes altered, as the edits that still stand make them."""
    names = db.column(
        f"select type from schemas where change in {IN_LIST} union select json_extract(body, '$.type')"
        f" from filing_rules join payloads using (seq) where change in {IN_LIST} order by 1",
        (listed(flipped),) * 2,
    )
    left = {name: _replayed(db, number, flipped, catalog.edits(db, name)) for name in names}
    every = {**catalog.current(db).schemas, **earlier, **left} if left else {}
    for name, schema in left.items():
        for alias in schema.aliases if schema else ():
            # A type that was folded in is older than its alias. A newer one was never meant by it.
            made = next((edit.change for edit in catalog.edits(db, alias) if not edit.undone), 0)
            since = (edit.change for edit in catalog.edits(db, name) if alias in edit.after.aliases and not edit.undone)
            if made and made > next(since, 0):
                _blocked(db, number, made)
        for other in (one for one in every.values() if one and one.name != name):
            if not _go_together(name, schema, other):
                edits = (edit for edit in catalog.edits(db, other.name) if not edit.undone)
                _blocked(db, number, next(edit.change for edit in edits if not _go_together(name, schema, edit.after)))
    return left


def _go_together(name: str, schema: Schema | None, other: Schema) -> bool:
    """Tell whether another type neither refers to a type that is left without a schema, nor shares a name with it."""
    if schema is None:
        return not any(name in field.targets for field in other.fields.values())
    return not {name, *schema.aliases} & {other.name, *other.aliases}


def _replayed(db: Database, number: int, flipped: set[int], edits: list[catalog.Edit]) -> Schema | None:
    """Return what a type's standing edits make of it, or refuse if one of them no longer applies."""
    schema = None
    for place, edit in enumerate(edits):
        # Two imports may each have added the type of documents.
        if edit.undone or (edit.before is None and edit.after == schema and edit.after.name in TYPES):
            continue
        if result := rebased(edit.before, edit.after, schema):
            schema = result
            continue
        if edit.change not in flipped:
            _blocked(db, number, edit.change)
        # The edit is coming back. It lacks an undone one, or clashes with one that came back while it was away.
        earlier = edits[:place][::-1]
        for base in (one for one in earlier if one.undone):
            if rebased(edit.before, edit.after, rebased(base.before, base.after, schema)):
                _base_undone(edit.change, base.change)
        for rival in (one for one in earlier if not one.undone and rebased(edit.before, edit.after, one.before)):
            _blocked(db, number, rival.change)
        _base_undone(edit.change, next((one for one in earlier if one.undone), earlier[0]).change)
    return schema


def _base_undone(change: int, base: int) -> NoReturn:
    name, missing = ids.change_id(change), ids.change_id(base)
    cause = f"{name} builds on {missing}, which is undone. Bring that back first."
    raise NeotomaError(cause, code="base_undone", change_id=name, base=missing)


def _log_schemas(writer: Writer, schemas: dict[str, Schema | None]) -> None:
    """Log a version wherever the last one that stands is not what the standing edits make, as a revert would."""
    db = writer.db
    for name, schema in schemas.items():
        if schema and schema.model_dump_json() != catalog.current(db).schemas[name].model_dump_json():
            reason = changes.summary(db, writer.number)
            writer.add(SchemaChange(schema=schema.as_data(), base=catalog.in_force(db, name), reason=reason))
