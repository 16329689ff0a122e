"""The projections: tables that are derived from the log, and can be dropped and built again."""

from collections.abc import Mapping
from enum import IntEnum

from neotoma_core.store.file.database import Database

LIVE, DELETED, MERGED, VACANT = range(4)
"""An entity's status. A vacant one has no observation left that is not undone."""
EXISTS = f"status in ({LIVE}, {DELETED})"
ANY_STATUS = f"status in ({LIVE}, {DELETED}, {MERGED}, {VACANT})"
"""True of every entity. It lets SQLite use the index on status and type."""
DERIVED = 2
LONG_TEXT = 700
"""A text of more characters is recalled in passages."""
_NO_PROSE = ("other_details", "recurrence")


class Role(IntEnum):
    """What the rows under a slot are."""

    FIELD = 0
    PRESERVED = 1
    MARK = 2
    TYPE = 3
    FILED = 4  # The number of the rule that filled a field.
    ANSWERED = 5  # The unresolved text in whose place a rule put a ref.


_ROLES = tuple(Role)
_USUAL_SLOTS = f"select role, name, id from slots where type = ? and role in ({Role.FIELD}, {Role.MARK}, {Role.TYPE})"

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M* So'"

_LOGGED = {"seq": int, "change": int}
TABLES: dict[str, dict[str, type] | str] = {
    # The columns of a table whose key is the first of them, for sqlite-utils.
    "changes": {"id": int, "seq": int, "kind": str, "actor": str, "recorded_at": int, "zone": str, "key": str,
                "undone": int},
    "moves": {**_LOGGED, "origin": str, "target": str, "observations": str},
    "schemas": {**_LOGGED, "type": str},
    "filing_rules": {**_LOGGED, "rule": int},
    "dismissals": {**_LOGGED, "record": str, "target": str},
    "sources": {**_LOGGED, "hash": str, "type": str},
    "suggestions": {**_LOGGED, "suggestion": str},
    "held_writes": {**_LOGGED, "suggestion": str},
    "readings": {**_LOGGED},
    "decisions": {**_LOGGED, "suggestion": str, "verdict": str, "entity": str},
    # An entity's number is the position of the first entry about it, so a replay gives the same numbers.
    "entities": {"n": int, "id": str, "written_type": str, "type": str, "status": int, "survivor": str, "name": str,
                 "state": str, "conflicts": int, "unsettled": int},
    # What ranking needs of every live message at once. `conversation` is an entity's number, or 0.
    "messages": {"entity": int, "conversation": int, "at": int, "speaker": str, "length": int},
    # The same of every other live entity that has a long text, such as a note.
    "documents": {"entity": int, "type": str, "field": str, "at": int, "length": int},
    # SQL for what sqlite-utils cannot declare: tables stored in the order of a compound key, and untyped columns.
    "undos": "(change integer, target integer, primary key (change, target)) without rowid",
    "entries": "(entity integer, seq integer, primary key (entity, seq)) without rowid",
    # The entries whose refs lead to an entity. Texts that only name it have no table.
    "mentions": "(target integer, seq integer, referrer integer not null, primary key (target, seq)) without rowid",
    "nicknames": "(text text, field text, seq integer, change integer, target text, primary key (text, field, seq))",
    # A slot is a short number for a type, a name and a role. A type's own slot is stamped anew when an entity changes.
    "slots": "(id integer primary key, type text not null, role integer not null, name text not null, stamp)",
    # The current values of live entities, as keys that compare by their type.
    "vals": "(entity integer, slot integer, value, primary key (entity, slot, value)) without rowid",
    # Every identifying value that an entity was ever given. `home` is the merged-away entity that was given it.
    "marks": "(entity integer, slot integer, value text, home text, primary key (entity, slot, value)) without rowid",
    # The names that wikilinks cite, and those that they can reach besides the marks. `use` is a `Use`.
    "names": "(entity integer, use integer, name text, folder text, primary key (entity, use, name, folder))"
             " without rowid",
    # `is_field` is 1 for a ref, 0 for a link that was logged, and `DERIVED` for one that follows from names.
    "links": """(source integer, is_field integer, relation text, target integer,
                 primary key (source, is_field, relation, target)) without rowid""",
    # The timeline. A changed item has no field; a date is stored as its midnight in UTC, with `all_day` set.
    # `has_own_date` marks the item that adds a record which happened on a date of its own, such as a payment.
    "moments": """(entity integer, field text, seq integer, at integer, all_day integer, type integer not null,
                   has_own_date integer, primary key (entity, field, seq, at, all_day)) without rowid""",
}  # fmt: skip

_INDEXES = {
    "changes_time": ["recorded_at"], "entries_seq": ["seq"], "sources_hash": ["hash"], "links_target": ["target"],
    "entities_type": ["status", "type"], "slots_name": ["type", "role", "name"], "vals_value": ["slot", "value"],
    "marks_value": ["slot", "value"], "names_use": ["use", "name"], "moments_seq": ["type", "seq"],
    "moments_at": ["type", "all_day", "at", "seq", "entity", "field", "has_own_date"],
}  # fmt: skip
"""The columns of each index, whose name starts with its table's."""
_PARTIAL = (
    "changes_key on changes (key) where key is not null",
    "decisions_entity on decisions (entity) where entity is not null",
    "entities_conflicts on entities (conflicts) where conflicts",
    "entities_unsettled on entities (unsettled) where unsettled",
)


def long_field(fields: Mapping[str, object]) -> str | None:
    """Return the field that holds an entity's longest text, if that is a long one."""
    longest = (0, "")
    for name, text in fields.items():
        if type(text) is str and len(text) > LONG_TEXT and name not in _NO_PROSE:
            longest = max(longest, (len(text), name))
    return longest[1] or None


def create_projections(db: Database) -> None:
    """Replace the projections with empty ones, and drop what `consolidate` derived from them."""
    for name in (*TABLES, "words", *(name for name in db.utils.table_names() if name.startswith("recall_"))):
        db.execute(f"drop table if exists main.{name}")  # Never the table of an attached store, which `verify` has.
    for name, columns in TABLES.items():
        if isinstance(columns, str):
            db.execute(f"create table main.{name} {columns}")
        else:
            db.utils.create_table(name, columns, pk=next(iter(columns)))
    db.utils.table("entities").create_index(["id"], "entities_id", unique=True)
    for name, indexed in _INDEXES.items():
        db.utils.table(name.partition("_")[0]).create_index(indexed, name)
    for index in _PARTIAL:
        db.execute(f"create index main.{index}")
    # `enable_fts` would index another table's columns, and this text is prepared and kept nowhere else.
    db.execute(f'create virtual table main.words using fts5(name, body, tokenize="{TOKENIZER}")')


class _Made(dict[str, int]):
    """The slots of one type and role, by name. Looking up one that is missing finds or creates it."""

    def __init__(self, db: Database, entity_type: str, role: Role) -> None:
        self._db, self._key = db, (entity_type, int(role))
        self._absent: set[str] = set()

    def find(self, name: str) -> int:
        """Return a slot, or 0 if there is none."""
        if name not in self and name not in self._absent:
            if slot := self._db.value(
                "select id from slots where type = ? and role = ? and name = ?", (*self._key, name)
            ):
                self[name] = slot
            else:
                self._absent.add(name)
        return self.get(name, 0)

    def __missing__(self, name: str) -> int:
        if not self.find(name):
            create = "insert into slots values (null, ?, ?, ?, null)"
            self[name] = self._db.execute(create, (*self._key, name)).lastrowid or 0
            self._db.memo.forget(("slots", self._key[0]))
        return self[name]


class TypeSlots:
    """One type's slots. Those that its schema limits in number are read in one query, as most writes need them all."""

    def __init__(self, db: Database, entity_type: str) -> None:
        self.by_role = [_Made(db, entity_type, role) for role in _ROLES]
        self.fields, self.preserved, self.marks, self.own, *_ = self.by_role
        rows = db.memo.get(("slots", entity_type), lambda: db.execute(_USUAL_SLOTS, (entity_type,)).fetchall())
        for role, name, slot in rows:
            self.by_role[role][name] = slot


class Slots:
    """Looks slots up, and remembers them for one transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._types: dict[str, TypeSlots] = {}

    def of(self, entity_type: str) -> TypeSlots:
        """Return a type's slots."""
        return self._types.get(entity_type) or self._types.setdefault(entity_type, TypeSlots(self._db, entity_type))

    def find(self, entity_type: str, role: Role, name: str) -> int:
        """Return a slot, or 0, which no row has, if nothing was ever stored under it."""
        if (slots := self._types.get(entity_type)) is None:
            slots = self.of(entity_type)
        return slots.by_role[role].find(name)

    def make(self, entity_type: str, role: Role, name: str) -> int:
        """Return a slot, creating it if need be."""
        return self.of(entity_type).by_role[role][name]
