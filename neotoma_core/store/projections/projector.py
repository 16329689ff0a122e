"""Keeps the projections in step with the log, for a write and for a replay alike."""

from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from neotoma_core.model import lineage
from neotoma_core.model.entries import Kind
from neotoma_core.model.entries.changes import Header
from neotoma_core.model.entries.entities import Split, Statement
from neotoma_core.model.history import CLAIMS, KEPT_IN_MERGE, Entry
from neotoma_core.model.identity import Marks, marks_said
from neotoma_core.model.reducer import State, step, with_late_dissent
from neotoma_core.model.schema.lens import Catalog, Lens, Reading
from neotoma_core.model.schema.scope import of_field, scopes
from neotoma_core.model.snapshot import NOTHING, differences, snapshot_of, trace
from neotoma_core.progress import stage
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import catalog
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections import refiling, rereading
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.indexes import Indexes
from neotoma_core.store.projections.rereading import Rereading

BATCH = 2_000
"""How many entities or entries are held in memory between flushes."""


class Projector:
    """Indexes log entries, and applies them to entities."""

    def __init__(self, db: Database, schemas: Catalog) -> None:
        self._db = db
        self.entities = Entities(db, schemas)
        self.indexes = Indexes(db, self.entities)
        self._entries: list[tuple[int, int]] = []
        self._mentions: list[tuple[int, int, int]] = []

    def note(self, entry: Kind) -> None:
        """Index an entry, so that it can be found again."""
        entities, seq = self.entities, entry.seq
        if isinstance(entry, Statement):
            n = entities.find_number(entry.entity) or entities.start(seq, entry.entity, entry.type).n
            self._entries.append((n, seq))
            if entry.refs:
                self._mentions += [(entities.number_of(target), seq, n) for target in entry.targets()]
        elif isinstance(entry, Split) and not entities.get(entry.target):
            entities.start(seq, entry.target, entry.type)
        elif isinstance(entry, Header):
            self._redate_before(entry.recorded_at)
        if not entry.erased and (rows := entry.project()):
            for table, row in rows.items():
                self._db.insert(table, [row])

    def _redate_before(self, moment: int) -> None:
        """Move the changes that a clock running ahead dated after a new one to just before it, keeping their order."""
        if (last := self._db.value("select max(recorded_at) from changes") or 0) >= moment:
            sql = "update changes set recorded_at = recorded_at - ? where recorded_at >= ?"
            self._db.execute(sql, (last + 1 - moment, moment))

    def note_undos(self) -> set[int]:
        """Work out which changes are undone, and return those whose state flipped."""
        gone = lineage.retracted(self._db.execute("select change, target from undos"))
        flipped = gone ^ set(
            self._db.column("select id from changes where id in (select target from undos) and undone")
        )
        self._db.execute(f"update changes set undone = not undone where id in {IN_LIST}", (listed(flipped),))
        return flipped

    def apply(self, entity: Tracked, entry: Entry, reading: Reading, marks: Marks) -> list[str]:
        """Apply a new entry without reading the entity's history, and return the names that it changed."""
        before, lens, is_late = entity.snapshot, entity.lens, entry.at < entity.state.latest
        entity.state = step(entity.state, entry, reading, lens)
        entity.snapshot = snapshot_of(entity.state, lens)
        changed = differences(before, entity.snapshot, lens)
        self.entities.dirty[entity.n] = entity
        self.entities.mark(entity, marks, entry.entity)
        if entity.state.deleted:
            return changed
        if is_late:
            # The snapshot is right, but which of the later entries were repeats can only be told from the history.
            entity.unsettled = True
        elif changed and entry.payload.get("match") != KEPT_IN_MERGE:  # The merge itself is the item.
            self.indexes.changed(entity, entry, before, entity.snapshot)
        if entry.refs:
            for relation, target in lineage.links_said(entry):
                (self.indexes.unlink if entry.kind == "unlink" else self.indexes.link)(entity, relation, target)
        return changed

    def reduce_again(self, numbers: Iterable[int], *, is_indexed: bool = True) -> None:
        """Reduce entities from their whole histories. The log must be flushed. A replay has indexed none as yet."""
        self.flush()
        past = Past(self._db)
        for batch in batches(numbers, 0.85):
            entities = self.entities.to_reduce(batch)
            for number, written in past.written_to_each(batch):
                if is_indexed:
                    self.indexes.wipe(entities[number])
                self._reduce(entities[number], written, past)
            self.flush(forget=len(batch) == BATCH)

    def _reduce(self, entity: Tracked, written: list[Entry], past: Past) -> None:
        lens, state, observed = entity.lens, State(), NOTHING
        entries = past.history(entity.id, lens, written)
        readings: dict[int, Reading] = {}
        changes = []
        for turn in trace(entries, lens):
            state, observed, readings[turn.entry.seq] = turn.state, turn.after, turn.reading
            if turn.changed:
                changes.append((turn.entry, turn.before, turn.after))
        if events := past.events(entity.id):
            turns = lineage.story(entries, events, lens)
            changes = [(one.entry, one.before, one.after) for one in turns if one.changed or one.entry in events]
        entries.sort(key=attrgetter("seq"))
        entity.state = with_late_dissent(state, ((entry, readings[entry.seq]) for entry in entries), lens)
        entity.snapshot = snapshot_of(entity.state, lens) if lens.rules else observed  # Dissent changes no value.
        entity.survivor, entity.unsettled = past.leads.get(entity.id), False
        self.entities.dirty[entity.n] = entity
        for entry in entries:
            if entry.kind in CLAIMS:
                self.entities.mark(entity, marks_said(readings[entry.seq], lens), entry.entity)
        if state.claims and not state.deleted:
            for change in changes:
                self.indexes.changed(entity, *change)
            for relation, target in lineage.links_of(entries):
                self.indexes.link(entity, relation, target)

    def adopt_schemas(self, stale: Collection[int] = ()) -> None:
        """Switch to the schemas and filing rules now in force, and read anew the entities that they bear on.

        The `stale` ones are reduced in full in any case.
        """
        self.flush()
        old, new = self.entities.catalog, catalog.current(self._db)
        if new is old:
            if stale:
                self.reduce_again(stale)
            return
        self.entities.forget()
        self.entities.catalog = new
        refiled = set[int]().union(
            *(refiling.touched(self._db, old.rules.get(name), new.lens(name)) for name in old.rules | new.rules)
        )
        whole = set(stale)
        for before, after, scope in scopes(old, new):
            numbers = set(rereading.affected(self._db, before.type, scope)) - whole
            reading = Rereading(self._db, self.indexes, before, after, scope)
            whole |= (numbers & refiled) | self._reread(reading, numbers - refiled)
        self.reduce_again(whole)
        self._refile(sorted(refiled - whole), old)

    def read_field_again(self, numbers: Collection[int], lens: Lens, name: str) -> None:
        """Follow new bindings of one ref field of some entities. The log must be flushed."""
        self.flush(forget=True)
        self.reduce_again(self._reread(Rereading(self._db, self.indexes, lens, lens, of_field(lens, name)), numbers))

    def _reread(self, reading: Rereading, numbers: Collection[int]) -> set[int]:
        """Read only the changed fields of entities, and return those for which that will not do."""
        if not (reading.is_possible and numbers):
            return set(numbers)
        past, left = Past(self._db), set[int]()
        for batch in batches(numbers, 0.85):
            left.update(reading.run(batch, past))
            self.flush(forget=True)
        return left

    def _refile(self, numbers: list[int], old: Catalog) -> None:
        """Index entities under other filing rules. Their states stay, so their histories are not read."""
        for done, number in enumerate(numbers, 1):
            entity = self.entities.candidate(number)
            entity.indexed = snapshot_of(entity.state, old.lens(entity.written_type))
            if entity.indexed != entity.snapshot:
                self.entities.dirty[number] = entity
            if done % BATCH == 0:
                self.flush(forget=True)
        self.flush()

    def flush(self, *, forget: bool = False) -> None:
        """Write what is waiting. With `forget`, entities that were handed out before must not be used again."""
        self._db.insert("entries", self._entries)
        self._db.insert("mentions", self._mentions)
        self.indexes.flush()
        if forget:
            self.entities.forget()


def batches(numbers: Iterable[int], share: float) -> Iterator[list[int]]:
    """Yield entities' numbers in order, a batch at a time, as a stage that takes some share of the work left."""
    numbers = sorted(numbers)
    starts = range(0, len(numbers), BATCH)
    return (numbers[start : start + BATCH] for start in stage(starts, len(starts), share))
