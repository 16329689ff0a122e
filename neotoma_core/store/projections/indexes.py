"""Writes changed entities to their rows and to the value, link, time and full-text indexes."""

from datetime import date, datetime
from functools import lru_cache

from neotoma_core.model.history import Entry
from neotoma_core.model.reducer import Claim
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import NOTHING, Snapshot, conflicts_of
from neotoma_core.model.values.text import Json, same
from neotoma_core.model.values.times import DAY, day_micros, to_micros
from neotoma_core.model.values.types import Key, elements, text_key
from neotoma_core.model.values.words import indexed_text
from neotoma_core.store.file.database import Database
from neotoma_core.store.projections import states
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.tables import LIVE, Role, long_field
from neotoma_core.store.projections.wikilinks import Relinking

MESSAGE_FIELDS = ("text", "speaker", "conversation", "sent_at")
"""The fields from which a message's row is made."""

_DELETES = {
    "entity": ("vals where entity = ?", "marks where entity = ?", "moments where entity = ?", "links where source = ?"),
    "words": ("words where rowid = ?",),
    "message": ("messages where entity = ?",),
    "document": ("documents where entity = ?",),
    "value": ("vals where entity = ? and slot = ?",),
    "dated": ("moments where entity = ? and field = ?",),
    "ref": ("links where source = ? and is_field = 1 and relation = ?",),
}


class Indexes:
    """Collects rows, and writes them a table at a time."""

    def __init__(self, db: Database, entities: Entities) -> None:
        self._db, self._entities = db, entities
        self._stale: dict[str, list[tuple[object, ...]]] = {name: [] for name in _DELETES}
        self._values: list[tuple[int, int, Key]] = []
        self._words: list[tuple[int, str, str]] = []
        # Flags are numbers, which sqlite3 binds several times as fast as booleans.
        self._moments: list[tuple[int, str, int, int, int, int, int]] = []
        self._links: list[tuple[int, int, str, int]] = []
        self._messages: list[tuple[int, int, int, str, int]] = []
        self._documents: list[tuple[int, str, str, int, int]] = []

    def wipe(self, entity: Tracked) -> None:
        """Drop all of an entity's rows. Nothing about it may be waiting for a flush."""
        self._stale["entity"].append((entity.n,))
        self._stale["words"].append((entity.n,))
        self._stale["message"].append((entity.n,))
        self._stale["document"].append((entity.n,))
        entity.indexed = NOTHING

    def replace_values(self, entity: Tracked, old: Snapshot, old_lens: Lens, new: Snapshot) -> None:
        """Replace the rows of some observed values with those of what another lens makes of them."""
        n, slot, stale = entity.n, self._entities.slots.find, self._stale
        for name in old.fields:
            stale["value"].append((n, slot(old_lens.type, Role.FIELD, name)))
            if (field := old_lens.fields[name]).type == "ref":
                stale["ref"].append((n, name))
            elif field in old_lens.dated:
                stale["dated"].append((n, name))
        for name in old.preserved:
            stale["value"].append((n, slot(old_lens.type, Role.PRESERVED, name)))
        self._index_values(entity, NOTHING, new)

    def replace_words(self, n: int, snapshot: Snapshot, lens: Lens) -> None:
        """Replace a live entity's text in the full-text index."""
        self._stale["words"].append((n,))
        self._words.append((n, *indexed_text(snapshot, lens)))

    def stamp(self, lens: Lens) -> None:
        """Note that an entity of a type has changed, so that what was cached about the type is dropped."""
        slot = self._entities.slots.of(lens.type).own[""]
        self._db.execute("update slots set stamp = random() where id = ?", (slot,))

    def changed(self, entity: Tracked, entry: Entry, before: Snapshot, after: Snapshot) -> None:
        """Put an entry that changed an entity on the timeline."""
        has_own_date = before is NOTHING and entity.lens.happens_on in after.observed.fields
        self._moments.append((entity.n, "", entry.seq, entry.at, 0, self._type(entity), int(has_own_date)))

    def _type(self, entity: Tracked) -> int:
        return self._entities.slots.of(entity.lens.type).own[""]

    def link(self, entity: Tracked, relation: str, target_id: str, *, is_field: bool = False) -> None:
        """Add a link."""
        if target_id != entity.id:
            self._links.append((entity.n, int(is_field), relation, self._entities.number_of(target_id)))

    def unlink(self, entity: Tracked, relation: str, target_id: str) -> None:
        """Drop a link that is no ref field."""
        self.flush()
        key = (entity.n, relation, self._entities.known(target_id).n)
        self._db.execute("delete from links where source = ? and is_field = 0 and relation = ? and target = ?", key)
        self._entities.dirty[entity.n] = entity  # It may have been a wikilink.

    def flush(self) -> None:
        """Write every changed entity."""
        db, dirty = self._db, self._entities.dirty
        created, updated = [], []
        relinking = Relinking(db, self._entities, dirty.values())
        for _, entity in sorted(dirty.items()):
            status, state = entity.status, entity.state
            self._index(entity, entity.snapshot if status == LIVE else NOTHING)
            conflicts = len(conflicts_of(state)) if status == LIVE and state.claims > 1 else 0
            row = (entity.lens.type, status, entity.survivor, entity.name, states.encode(state), conflicts)
            if entity.is_new:
                created.append((entity.n, entity.id, entity.written_type, *row, int(entity.unsettled)))
            else:
                updated.append((*row, int(entity.unsettled), entity.n))
            entity.is_new = False
        for lens in {entity.lens for entity in dirty.values()}:
            self.stamp(lens)
        dirty.clear()
        for name, keys in self._stale.items():
            for statement in _DELETES[name] if keys else ():
                db.many(f"delete from {statement}", keys)
            keys.clear()
        db.insert("entities", created)
        if updated:
            columns = "type, status, survivor, name, state, conflicts, unsettled"
            db.many(f"update entities set ({columns}) = (?, ?, ?, ?, ?, ?, ?) where n = ?", updated)
        db.insert("vals", self._values, ignore=True)
        db.insert("marks", self._entities.new_marks, ignore=True)
        db.insert("links", self._links, ignore=True)
        db.insert("moments", self._moments, ignore=True)
        db.insert("messages", self._messages)
        db.insert("documents", self._documents)
        if self._words:
            db.many("insert into words (rowid, name, body) values (?, ?, ?)", self._words)
            self._words.clear()
        self._entities.forget_marks()
        relinking.finish()

    def _index(self, entity: Tracked, new: Snapshot) -> None:
        """Update the indexes to a new snapshot, writing only the values that differ."""
        old, n, lens = entity.indexed, entity.n, entity.lens
        if old is new:
            return
        entity.indexed = new
        self._index_values(entity, old, new)
        if lens.type == "message":
            self._message(n, lens, old, new)
        else:
            self._document(n, lens, old, new)
        if old is NOTHING or new is NOTHING or not same([old.fields, old.preserved], [new.fields, new.preserved]):
            if old is not NOTHING:
                self._stale["words"].append((n,))
            if new is not NOTHING:
                self._words.append((n, *indexed_text(new, lens)))

    def _index_values(self, entity: Tracked, old: Snapshot, new: Snapshot) -> None:
        n, lens, values = entity.n, entity.lens, self._values
        fields, preserved = new.fields, new.preserved
        if old is not NOTHING:
            fields = self._drop(entity, Role.FIELD, old.fields, fields)
            preserved = self._drop(entity, Role.PRESERVED, old.preserved, preserved)
        slots = self._entities.slots.of(lens.type)
        for name, value in fields.items():
            field, slot = lens.fields[name], slots.fields[name]
            for element in value if field.list else (value,):
                values.append((n, slot, field.key(element)))
                if field.type == "ref":
                    self.link(entity, name, element, is_field=True)
        for name, value in preserved.items():
            for element in (type(value) is list and value) or (value,):
                values.append((n, slots.preserved[name], text_key(element)))
        if old.filing or new.filing:
            self._filing(entity, old, new)
        for field in lens.dated:
            before, after = old.origins.get(field.name), new.origins.get(field.name)
            if before != after:
                self._date(entity, field.name, before, after)

    def _filing(self, entity: Tracked, old: Snapshot, new: Snapshot) -> None:
        slot, lens = self._entities.slots.make, entity.lens
        for name, rule in self._drop(entity, Role.FILED, dict(old.filed), dict(new.filed)).items():
            self._values.append((entity.n, slot(lens.type, Role.FILED, name), rule))
        if old.observed.preserved or new.observed.preserved:
            for name, text in self._drop(entity, Role.ANSWERED, _answered(old), _answered(new)).items():
                self._values.append((entity.n, slot(lens.type, Role.ANSWERED, name), text_key(elements(text)[0])))

    def _message(self, n: int, lens: Lens, old: Snapshot, new: Snapshot) -> None:
        if old is not NOTHING:
            self._stale["message"].append((n,))
        if "text" not in new.origins or type(text := new.fields["text"]) is not str:
            return
        chat, sent_at = new.fields.get("conversation"), new.fields.get("sent_at")
        # Mending its text does not move a message that has no time.
        at = min(new.origins[name].at for name in ("text", "speaker", "conversation") if name in new.origins)
        # The owner may have given these fields other types.
        if type(sent_at) is str and lens.fields["sent_at"] in lens.dated:
            at, all_day = _place(sent_at)
            # Noon in UTC falls on the same day in nearly every zone.
            at += all_day * DAY // 2
        within = self._entities.number_of(chat) if type(chat) is str and lens.fields["conversation"] in lens.refs else 0
        self._messages.append((n, within, at, str(new.fields.get("speaker", "")), len(text)))

    def _document(self, n: int, lens: Lens, old: Snapshot, new: Snapshot) -> None:
        if old is not NOTHING:
            self._stale["document"].append((n,))
        if (name := long_field(new.fields)) and name in new.origins:
            at, day = new.origins[name].at, new.fields.get(lens.happens_on or "")
            if type(day) is str:
                at, all_day = _place(day)
                at += all_day * DAY // 2
            self._documents.append((n, lens.type, name, at, len(new.fields[name])))

    def _drop(self, entity: Tracked, role: Role, old: dict[str, Json], new: dict[str, Json]) -> dict[str, Json]:
        """Drop the rows of values that are gone, and return the values that need rows."""
        for name in old:
            if not same(old[name], new.get(name)):
                self._stale["value"].append((entity.n, self._entities.slots.find(entity.lens.type, role, name)))
                if role == Role.FIELD and entity.lens.fields[name].type == "ref":
                    self._stale["ref"].append((entity.n, name))
        return {name: value for name, value in new.items() if not same(old.get(name), value)}

    def _date(self, entity: Tracked, name: str, before: Claim | None, after: Claim | None) -> None:
        if before:
            self._stale["dated"].append((entity.n, name))
        if after:
            for value in elements(after.value):
                self._moments.append((entity.n, name, after.seq, *_place(value), self._type(entity), 0))


def _answered(snapshot: Snapshot) -> dict[str, Json]:
    return {name: text for name, text in snapshot.observed.preserved.items() if name not in snapshot.preserved}


@lru_cache(maxsize=4096)
def _place(value: str) -> tuple[int, int]:
    """Return the time of a date or an instant, and 1 if it is a whole day."""
    if len(value) == 10:
        return day_micros(date.fromisoformat(value)), 1
    return to_micros(datetime.fromisoformat(value)), 0
