"""Writes one change: its entries go to the log and to the projections in one transaction."""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple
from zoneinfo import ZoneInfo

from neotoma_core import clock
from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.entries import Kind, read
from neotoma_core.model.entries.changes import Header
from neotoma_core.model.entries.review import Decision
from neotoma_core.model.history import EMPTY, OWNER, PROMOTION_RULE, VISIBILITY, Entry, rank_of
from neotoma_core.model.identity import Marks
from neotoma_core.model.reducer import commutes
from neotoma_core.model.schema.lens import Catalog, Reading
from neotoma_core.model.snapshot import differences
from neotoma_core.model.values.text import Json
from neotoma_core.store.agents import access
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import catalog, chain
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.projector import BATCH, Projector

_BATCH_BYTES = 4_000_000
_STARTING = ("new", "named by a ref")
_CLOCK_SLACK = 5 * 60 * 10**6
SHORT_HISTORY = 64
"""A late observation puts a history up to this long in order at once. A longer one waits for a timeline's read."""


class Author(NamedTuple):
    """Who writes, and the zone in which their times are read."""

    actor: str
    zone: ZoneInfo

    def must_own(self, action: str) -> None:
        """Refuse an agent what only the owner may do."""
        if self.actor not in (OWNER, PROMOTION_RULE):
            raise NeotomaError(
                f"Only the owner can {action}. Ask them to do it on the pages or the command line.", code="owner_only"
            )


class Writer:
    """Appends the entries of one change, and applies them."""

    def __init__(self, db: Database, author: Author, kind: str, header: Mapping[str, Json]) -> None:
        self.db, self.author, self.rank = db, author, rank_of(author.actor, kind)
        self._log = chain.Appender(db)
        self.number = self._log.change
        self.id = ids.change_id(self.number)
        self.recorded_at, misdated = _time_of_write(db)
        self.said_at = self.recorded_at
        self.projector = Projector(db, catalog.current(db))
        self.entities = self.projector.entities
        self.following: dict[int, Callable[[], list[dict[str, Json]]]] = {}
        """Changes to make right after this one, in the order of their keys. `followed` then has their outcomes."""
        self.followed: list[dict[str, Json]] = []
        self.only_adds = db.memo.is_current and not misdated
        """Whether nothing but new entities has been written since the connection's memo was current."""
        self._unsettled: set[int] = set()
        self._flushed = self._log.seq
        self.add(Header(kind=kind, actor=author.actor, recorded_at=self.recorded_at, zone=author.zone.key, **header))
        if self.only_adds:
            db.memo.vouch()
        if misdated:
            self.reduce_again(_written_since(db, misdated))
            self.flush(forget=True)

    @property
    def catalog(self) -> Catalog:
        return self.entities.catalog

    @property
    def next_seq(self) -> int:
        return self._log.seq + 1

    def time_for(self, entity: Tracked) -> int:
        """Return when an edit is said. An observation may be dated up to a day ahead, and must not hide it."""
        return entity.state.latest if entity.state.latest > self.recorded_at else self.said_at

    def add(self, entry: Kind) -> int:
        """Log an entry and index it, and return its position."""
        return self.append(entry.NAME, entry.payload)

    def append(self, kind: str, payload: dict[str, Json]) -> int:
        """Do as `add` does, for a payload that was put together as data."""
        entry = read(kind, payload, self._log.seq + 1, self.number)
        if not entry.REQUIRED <= payload.keys() <= entry.PARTS:  # No redaction knows of an undeclared part.
            raise TypeError(f"An entry of kind {kind} has the parts {sorted(entry.PARTS)}, not {sorted(payload)}.")
        if self.entities.hidden:
            self.must_see(entry.refers_to(), "make this change")
        if kind not in ("change", "receipt") and (kind != "observation" or payload["match"] not in _STARTING):
            self.only_adds = False
        self._log.append(kind, payload)
        self.projector.note(entry)
        if isinstance(entry, Decision) and entry.entity:  # It has a place on that entity's timeline.
            self._unsettled.add(self.entities.known(entry.entity).n)
        return entry.seq

    def must_see(self, entity_ids: Iterable[str], action: str) -> None:
        """Refuse to touch an entity of a type that is hidden from the author."""
        if any(one and one.lens.type in self.entities.hidden for one in map(self.entities.get, entity_ids)):
            raise access.partly_hidden(action)

    def say(
        self, entity: Tracked, kind: str, payload: dict[str, Json], at: int, reading: Reading, marks: Marks
    ) -> tuple[int, list[str]]:
        """Log an entry about an entity and apply it. Return its position and the names that it changed."""
        if at != self.recorded_at:
            payload["at"] = at
        seq, before = self.append(kind, payload), entity.snapshot
        fields, refs, zone = payload.get("fields", EMPTY), payload.get("refs", EMPTY), self.author.zone
        entry = Entry(at, seq, kind, payload["entity"], fields, refs, self.rank, zone, payload, self.number)
        if kind in VISIBILITY or (at < entity.state.latest and not commutes(entry, reading, entity.lens)):
            self.reduce_again([entity.n])
            return seq, differences(before, entity.snapshot, entity.lens)
        changed = self.projector.apply(entity, entry, reading, marks)
        if entity.unsettled and entity.state.claims <= SHORT_HISTORY:
            self._unsettled.add(entity.n)
        return seq, changed

    def reduce_again(self, numbers: Iterable[int]) -> None:
        """Reduce entities from their whole histories."""
        self._log.flush()
        self.projector.reduce_again(numbers)

    def adopt_schemas(self, stale: Collection[int] = ()) -> None:
        """Read everything through the schemas and filing rules now in force, and reduce the `stale` entities again."""
        self._log.flush()
        self.projector.adopt_schemas(stale)

    def flush(self, *, forget: bool = False) -> None:
        """Write what is waiting, so that queries in this transaction see it."""
        self._log.flush()
        self.projector.flush(forget=forget)

    def pause(self) -> None:
        """Between two records of a long write, flush if a batch is full, so that memory use stays bounded."""
        if self._log.seq - self._flushed >= BATCH or self._log.waiting_bytes > _BATCH_BYTES:
            self._flushed = self._log.seq
            self.flush(forget=True)

    def finish(self) -> None:
        """Write all that is left."""
        self.flush()
        if self._unsettled:
            self.reduce_again(sorted(self._unsettled))
            self._unsettled.clear()
        if self.catalog.rules:  # An entity that they name may have been merged, deleted, renamed or brought back.
            self.adopt_schemas()


def _time_of_write(db: Database) -> tuple[int, int | None]:
    """Return the time of a new change, and the position of the first change that a clock running ahead misdated.

    Where changes lie in the future, either their clock was ahead or this one is behind. Theirs was ahead if it jumped
    well past now, and they all fit into the time since the change before them. Otherwise time goes on from the last.
    """
    now, last = clock.now(), db.value("select max(recorded_at) from changes") or 0
    if last < now:
        return now, None
    ahead = "select recorded_at, seq from changes where recorded_at >= ? order by recorded_at limit 1"
    first, seq = db.execute(ahead, (now,)).fetchone()
    previous = db.value("select max(recorded_at) from changes where recorded_at < ?", (now,))
    if previous is not None and first - now > _CLOCK_SLACK and last - first + 1 < now - previous:
        return now, seq
    return last + 1, None


def _written_since(db: Database, seq: int) -> list[int]:
    """Return the entities that hold an entry from a position on, or keep a name by one."""
    past = Past(db)
    written = db.column(
        "select id from entities where n in (select entity from entries where seq > ?1"
        " union select target from mentions where seq > ?1) union select target from moves where seq > ?1"
        " union select entity from decisions where seq > ?1 and entity is not null",
        (seq,),
    )
    members = {member for entity_id in written for member in past.family(entity_id)}
    return db.column(f"select n from entities where id in {IN_LIST} order by n", (listed(members),))


@contextmanager
def in_bulk() -> Iterator[None]:
    """Pause Python's cycle collector. A bulk write makes no cycles, yet would spend a quarter of its time there."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def change(
    db: Database, author: Author, kind: str, *, is_cleared: bool = False, said_at: int | None = None, **header: Json
) -> Iterator[Writer]:
    """Make one change, all or nothing, if its author's access allows it or it `is_cleared` by other means.

    `said_at` dates a write that was kept for a while.
    """
    with db.transaction(write=True), db.unscreened(), in_bulk():
        permissions = access.of(db, author.actor)
        if not is_cleared:
            access.check_change(permissions, kind)
        writer = Writer(db, author, kind, header)
        writer.said_at = said_at or writer.recorded_at
        if permissions.hidden_types:
            writer.entities.hidden = access.hidden_names(permissions, writer.catalog)
        yield writer
        writer.finish()
        if writer.only_adds:
            db.memo.vouch()
        for _, make in sorted(writer.following.items()):
            writer.followed += make()
