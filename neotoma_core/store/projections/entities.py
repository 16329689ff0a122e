"""The entities that one transaction works on, held in memory until they are flushed."""

from collections.abc import Collection

from neotoma_core.model.identity import Marks
from neotoma_core.model.reducer import State
from neotoma_core.model.schema.lens import Catalog, Lens
from neotoma_core.model.snapshot import NOTHING, Snapshot, name_of, snapshot_of
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.projections import states
from neotoma_core.store.projections.tables import DELETED, LIVE, MERGED, VACANT, Role, Slots

_BLANK = State()
_ROW = "select n, id, written_type, state, survivor, unsettled from entities where "
_BY_ID, _BY_NUMBER = _ROW + "id = ?", _ROW + "n = ?"


class Tracked:
    """An entity as it stands in this transaction. `indexed` is the snapshot that the indexes still show."""

    __slots__ = (
        "_named", "id", "indexed", "is_new", "lens", "n", "snapshot", "state", "survivor", "unsettled", "written_type",
    )  # fmt: skip

    def __init__(self, n: int, entity_id: str, written_type: str, lens: Lens) -> None:
        self.n, self.id, self.written_type, self.lens = n, entity_id, written_type, lens
        self.state: State = _BLANK
        self.snapshot: Snapshot = NOTHING
        self.indexed: Snapshot = NOTHING
        self.survivor: str | None = None
        self.unsettled = False
        self.is_new = True
        self._named: tuple[Snapshot, Lens, str] | None = None

    @property
    def deleted(self) -> bool:
        return self.state.deleted

    @property
    def status(self) -> int:
        return MERGED if self.survivor else VACANT if not self.state.claims else DELETED if self.state.deleted else LIVE

    @property
    def name(self) -> str:
        if not (named := self._named) or named[0] is not self.snapshot or named[1] is not self.lens:
            named = self._named = self.snapshot, self.lens, name_of(self.snapshot, self.lens)
        return named[2]


class Entities:
    """Finds entities by id, number or mark, seeing this transaction's writes before they are flushed."""

    def __init__(self, db: Database, catalog: Catalog) -> None:
        self._db, self.catalog = db, catalog
        self.slots = Slots(db)
        self.hidden: frozenset[str] = frozenset()
        """The types in which a writer, which works on the tables themselves, must find nothing by id or name."""
        self.dirty: dict[int, Tracked] = {}
        self.new_marks: list[tuple[int, int, str, str | None]] = []
        self._by_id: dict[str, Tracked] = {}
        self._by_number: dict[int, Tracked] = {}
        self._numbers: dict[str, int | None] = {}
        self._holders: dict[tuple[int, str], set[int]] = {}
        self._unread: dict[tuple[int, str], set[int]] = {}

    def get(self, entity_id: str) -> Tracked | None:
        """Return the entity with an id, whatever its status."""
        return self._by_id.get(entity_id) or self._load(_BY_ID, entity_id)

    def surviving(self, entity_id: str) -> Tracked | None:
        """Return the entity that an id leads to, unless nothing is left of it."""
        entity = self.get(entity_id)
        if entity and entity.survivor:
            entity = self.get(entity.survivor)
        return entity if entity and entity.state.claims else None

    def known(self, entity_id: str) -> Tracked:
        """Return an entity that the log names, and that therefore exists."""
        return self.get(entity_id) or self._db.lacks(entity_id)

    def candidate(self, number: int) -> Tracked:
        """Return an entity that an index names, and that therefore exists."""
        return self._by_number.get(number) or self._load(_BY_NUMBER, number) or self._db.lacks(f"entity {number}")

    def find_number(self, entity_id: str) -> int | None:
        """Return the number of the entity with an id, without loading it."""
        if entity := self._by_id.get(entity_id):
            return entity.n
        if entity_id not in self._numbers:
            self._numbers[entity_id] = self._db.value("select n from entities where id = ?", (entity_id,))
        return self._numbers[entity_id]

    def number_of(self, entity_id: str) -> int:
        """Return the number of an entity that the log names, and that therefore exists."""
        return self.find_number(entity_id) or self._db.lacks(entity_id)

    def to_reduce(self, numbers: list[int]) -> dict[int, Tracked]:
        """Return entities whose states are about to be replaced, and so need not be read."""
        sql = f"select n, id, written_type from entities where n in {IN_LIST}"
        for n, entity_id, written_type in self._db.execute(sql, (listed(numbers),)):
            if n not in self._by_number:
                self.start(n, entity_id, written_type).is_new = False
        return {n: self.candidate(n) for n in numbers}

    def _load(self, sql: str, value: object) -> Tracked | None:
        row = self._db.execute(sql, (value,)).fetchone()
        if row is None:
            return None
        n, entity_id, written_type, state, survivor, unsettled = row
        entity = self._by_id[entity_id] = self._by_number[n] = Tracked(
            n, entity_id, written_type, self.catalog.lens(written_type)
        )
        entity.state, entity.survivor, entity.unsettled = states.decode(state), survivor, bool(unsettled)
        entity.snapshot, entity.is_new = snapshot_of(entity.state, entity.lens), False
        entity.indexed = entity.snapshot if entity.status == LIVE else NOTHING
        return entity

    def start(self, n: int, entity_id: str, written_type: str) -> Tracked:
        """Start an entity, as yet without values."""
        entity = Tracked(n, entity_id, written_type, self.catalog.lens(written_type))
        self._by_id[entity_id] = self._by_number[n] = self.dirty[n] = entity
        return entity

    def holders(self, entity_type: str, field: str, mark: str) -> Collection[int]:
        """Return the numbers of the entities that were ever given a mark."""
        key = (self.slots.of(entity_type).marks.find(field), mark)
        if not key[0]:
            return ()
        found = self._holders.get(key)
        if found is None:
            found = self._holders[key] = self._unread.pop(key, set())
            for (number,) in self._db.execute("select entity from marks where slot = ? and value = ?", key):
                found.add(number)
        return found

    def home_of(self, entity: Tracked, field: str, mark: str) -> str:
        """Return the id that a mark was first given to, which is another if that one was merged into this entity."""
        key = (entity.n, self.slots.find(entity.lens.type, Role.MARK, field), mark)
        return self._db.value("select home from marks where entity = ? and slot = ? and value = ?", key) or entity.id

    def mark(self, entity: Tracked, marks: Marks, home: str) -> None:
        """Note the marks that an entry gave an entity."""
        n, other_home = entity.n, None if home == entity.id else home
        slots = self.slots.of(entity.lens.type).marks
        for field, values in marks.items():
            slot = slots[field]
            for value in values:
                self.new_marks.append((n, slot, value, other_home))
                holders = self._holders.get((slot, value))
                (self._unread.setdefault((slot, value), set()) if holders is None else holders).add(n)

    def forget_marks(self) -> None:
        """Drop what is remembered about marks, once they are flushed."""
        self._holders.clear()
        self._unread.clear()

    def forget(self) -> None:
        """Drop the entities from memory, once they are flushed."""
        self._by_id.clear()
        self._by_number.clear()
        self._numbers.clear()
