"""Reads some fields of entities through another schema, and leaves the rest of their states and rows alone."""

from collections.abc import Iterator
from functools import cache

from neotoma_core.model.history import CLAIMS, Entry
from neotoma_core.model.reducer import State, step
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.schema.scope import Scope
from neotoma_core.model.snapshot import Snapshot, name_of, observed_in, snapshot_of, trace
from neotoma_core.model.values.text import label
from neotoma_core.model.values.words import indexed_values
from neotoma_core.model.vault.names import names_in
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections import states
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.indexes import MESSAGE_FIELDS, Indexes
from neotoma_core.store.projections.tables import ANY_STATUS, LIVE, long_field

_UNDONE = (
    "select entity from changes c cross join entries e on e.seq > c.seq"
    f" and e.seq < coalesce((select seq from changes where id = c.id + 1), {2**62}) where undone"
)


def affected(db: Database, entity_type: str, scope: Scope) -> list[int]:
    """Return the entities of a type that lie within a scope."""
    of_type = f"from entities where {ANY_STATUS} and type = ?"
    if (held := scope.held) is None:
        return db.numbers(f"select n {of_type}", (entity_type,))
    holds = cache(lambda names: not held.isdisjoint(map(label, names)))
    found = [
        n for n, state in db.execute(f"select n, state {of_type}", (entity_type,)) if holds(states.cell_names(state))
    ]
    # An undone entry has no cell, yet it may give its entity the name or key that another record relies on.
    return found if scope.is_local else found + db.numbers(f"select n {of_type} and n in ({_UNDONE})", (entity_type,))


class Rereading:
    """Replaces the cells of one type's changed fields. Cells are independent, so the others stand as they are."""

    def __init__(self, db: Database, indexes: Indexes, old: Lens, new: Lens, scope: Scope) -> None:
        self._db, self._indexes, self._lens = db, indexes, new
        self._old, self._new = old.only(scope.labels), new.only(scope.labels)
        self._is_one_lens = old is new
        self._is_changed = cache(lambda name: label(name) in scope.labels)
        self.is_possible = scope.is_local and not (new.type == "message" and any(map(self._is_changed, MESSAGE_FIELDS)))

    def run(self, numbers: list[int], past: Past) -> Iterator[int]:
        """Read a batch of entities again. Yield those on which the change bears further, to be reduced in full."""
        sql = f"select n, id, written_type, status, name, state from entities where n in {IN_LIST}"
        rows = {row[0]: row for row in self._db.execute(sql, (listed(numbers),))}
        updates = []
        for n, written in past.written_to_each(numbers):
            _, entity_id, written_type, status, name, text = rows[n]
            entries = past.simple_history(entity_id, written) if status == LIVE else None
            if entries and (new := self._reread(Tracked(n, entity_id, written_type, self._new), name, text, entries)):
                updates.append((new, n))
            else:
                yield n
        self._db.many("update entities set state = ? where n = ?", updates)
        self._indexes.stamp(self._lens)

    def _reread(self, entity: Tracked, name: str, text: str, entries: list[Entry]) -> str | None:
        """Index an entity's changed values and return its new state, unless more than those values would change."""
        rest, old = states.parted(text, self._is_changed)
        new = self._reduced(entries)
        if new is None or any(cell.pin for state in (old, new) for cell in state.cells.values()):
            return None
        before, after = observed_in(old, self._old), observed_in(new, self._new)
        if _reaches_further(before, self._old) or _reaches_further(after, self._new):
            return None
        text, whole = states.joined(rest, new), None
        has_other_words = indexed_values(before, self._old) != indexed_values(after, self._new)
        if has_other_words or not states.has_plain_value(rest, self._lens.name_field):
            whole = snapshot_of(states.decode(text), self._lens)
            if name_of(whole, self._lens) != name:
                return None
        self._indexes.replace_values(entity, before, self._old, after)
        if whole and has_other_words:
            self._indexes.replace_words(entity.n, whole, self._lens)
        return text

    def _reduced(self, entries: list[Entry]) -> State | None:
        """Return the new cells, unless the timeline may now count other entries as changes."""
        first = entries[0] if len(entries) == 1 else min(entry for entry in entries if entry.kind in CLAIMS)
        if not any(
            type(value) is str and not self._is_changed(key) and value.strip() for key, value in first.fields.items()
        ):
            return None  # Only the changed fields may have made it an item of the timeline.
        later = [entry for entry in entries if entry is not first and self._new.plan(tuple(entry.fields))]
        if not later:
            return step(State(), first, self._new.read(first.fields, first.refs, first.zone), self._new)
        if self._is_one_lens:  # The entries themselves have changed, so what they did before cannot be told.
            return None
        old, new = (list(trace([first, *later], lens)) for lens in (self._old, self._new))
        is_same = all(bool(a.changed) == bool(b.changed) or a.entry is first for a, b in zip(old, new, strict=True))
        return new[-1].state if is_same else None


def _reaches_further(part: Snapshot, lens: Lens) -> bool:
    """Tell whether some values give their entity a long text, another name or a wikilink."""
    return bool(long_field(part.fields) or names_in(part, lens))
