"""The projections: tables that are derived from the log, and can be dropped and built again."""

from enum import IntEnum

from neotoma_core.store.file.database import Database

LIVE, DELETED, MERGED, VACANT = range(4)
"""An entity's status. A vacant one has no observation left that is not undone."""
EXISTS = f"status in ({LIVE}, {DELETED})"
ANY_STATUS = f"status in ({LIVE}, {DELETED}, {MERGED}, {VACANT})"
"""True of every entity. It lets SQLite use the index on status and type."""


class Role(IntEnum):
    """What the rows under a slot are."""

    FIELD = 0
    PRESERVED = 1
    MARK = 2
    TYPE = 3


TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M* So'"

TABLES = {
    # Indexes of the log.
    "changes": """(id integer primary key, seq integer not null, kind text not null, actor text not null,
                   recorded_at integer not null, zone text not null, key text, undone integer not null default 0)""",
    "undos": "(change integer, target integer, primary key (change, target)) without rowid",
    "entries": "(entity integer, seq integer, primary key (entity, seq)) without rowid",
    "mentions": "(target integer, seq integer, referrer integer not null, primary key (target, seq)) without rowid",
    "moves": "(seq integer primary key, change integer, origin text, target text, observations text)",
    "nicknames": "(text text, field text, seq integer, change integer, target text, primary key (text, field, seq))",
    "schemas": "(seq integer primary key, change integer not null, type text not null)",
    "sources": "(seq integer primary key, change integer not null, hash text not null, type text)",
    "suggestions": "(seq integer primary key, change integer not null, suggestion text not null)",
    "decisions": "(seq integer primary key, change integer not null, suggestion text not null, verdict text not null)",
    # An entity's number is the position of the first entry about it, so a replay gives the same numbers.
    "entities": """(n integer primary key, id text not null unique, written_type text not null, type text not null,
                    status integer not null, survivor text, name text not null, state text not null,
                    conflicts integer not null, unsettled integer not null)""",
    # A slot is a short number for a type, a name and a role. A type's own slot is stamped anew when an entity changes.
    "slots": "(id integer primary key, type text not null, role integer not null, name text not null, stamp)",
    # The current values of live entities, as keys that compare by their type.
    "vals": "(entity integer, slot integer, value, primary key (entity, slot, value)) without rowid",
    # Every identifying value that an entity was ever given. `home` is the merged-away entity that was given it.
    "marks": "(entity integer, slot integer, value text, home text, primary key (entity, slot, value)) without rowid",
    "links": """(source integer, is_field integer, relation text, target integer,
                 primary key (source, is_field, relation, target)) without rowid""",
    # The timeline. A changed item has no field; a date is stored as its midnight in UTC, with `all_day` set.
    "moments": """(entity integer, field text, seq integer, at integer, all_day integer, type integer not null,
                   primary key (entity, field, seq, at, all_day)) without rowid""",
    # What ranking needs of every live message at once. `conversation` is an entity's number, or 0.
    "messages": """(entity integer primary key, conversation integer not null, at integer not null,
                    speaker text not null, length integer not null)""",
}

_INDEXES = (
    "changes_time on changes (recorded_at)",
    "changes_key on changes (key) where key is not null",
    "entries_seq on entries (seq)",
    "sources_hash on sources (hash)",
    "entities_type on entities (status, type)",
    "entities_conflicts on entities (conflicts) where conflicts",
    "entities_unsettled on entities (unsettled) where unsettled",
    "slots_name on slots (type, role, name)",
    "vals_value on vals (slot, value)",
    "marks_value on marks (slot, value)",
    "links_target on links (target)",
    "moments_at on moments (type, all_day, at, seq)",
    "moments_seq on moments (type, seq)",
)


def create_projections(db: Database) -> None:
    """Replace the projections with empty ones, and drop what `consolidate` derived from them."""
    consolidated = db.column("select name from main.sqlite_master where type = 'table' and name glob 'recall_*'")
    for name in (*TABLES, "words", *consolidated):
        db.execute(f"drop table if exists main.{name}")
    for name, definition in TABLES.items():
        db.execute(f"create table main.{name} {definition}")
    for index in _INDEXES:
        db.execute(f"create index main.{index}")
    db.execute(f'create virtual table main.words using fts5(name, body, tokenize="{TOKENIZER}")')


class Slots:
    """Looks slots up, and remembers them for one transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._known: dict[tuple[str, Role, str], int] = {}

    def find(self, entity_type: str, role: Role, name: str) -> int:
        """Return a slot, or 0, which no row has, if nothing was ever stored under it."""
        key = (entity_type, role, name)
        if key not in self._known:
            self._known[key] = self._db.value("select id from slots where type = ? and role = ? and name = ?", key) or 0
        return self._known[key]

    def make(self, entity_type: str, role: Role, name: str) -> int:
        """Return a slot, creating it if need be."""
        key = (entity_type, role, name)
        slot = self._known.get(key) or self.find(*key)
        if not slot:
            slot = self._known[key] = (
                self._db.execute("insert into slots values (null, ?, ?, ?, null)", key).lastrowid or 0
            )
        return slot
