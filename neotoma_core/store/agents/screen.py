"""Hides types from an agent, below every query: on its connection, a temporary view takes the place of each table.

SQLite looks for a table among the temporary ones first, so no query knows of the screen, and none can forget it. A view
cannot be written to, so a change lifts the screen, and its writer refuses what is hidden. With nothing hidden there
are no views.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Cursor
from typing import Any

from neotoma_core.store.agents import access
from neotoma_core.store.agents.hidden_rows import HiddenRows
from neotoma_core.store.file.database import Database, listed
from neotoma_core.store.log import catalog, chain
from neotoma_core.store.recall.derived import digest_of

_ENTITY, _SLOT = "{} not in hidden_entities", "{} not in (select id from main.slots where type in hidden_types)"
_BY_COLUMN = {
    **dict.fromkeys(("entity", "source", "target", "referrer", "message", "doc"), _ENTITY),
    "seq": "{} not in hidden_entries",
    "slot": _SLOT,
}
"""What a row must pass, by the names of its table's integer columns. So a new table is screened from the start."""
_BY_TABLE = {
    "entities": "type not in hidden_types",
    "slots": "type not in hidden_types",
    "changes": "id not in hidden_changes",
    "vals": f"{_SLOT.format('slot')} and value not in hidden_ids",
    "marks": f"{_SLOT.format('slot')} and value not in hidden_ids",
    "words": _ENTITY.format("rowid"),
    "recall_facts": "exists (select 1 from recall_tellings where fact = id)",
    "undos": "",  # Numbers only, from which it follows what stands.
    "blobs": "0",  # Any file may hold hidden rows.
}
_BOUND = "(select json_group_array(json(refs)) from cut_bindings where observation = seq)"
_REPLACED = {
    "entities.state": """iif(instr(state, '"ent_'), screened_state(state), state)""",
    "payloads.body": f"iif(seq in cut_entries, screened_body(body, {_BOUND}), body)",
    "messages.conversation": "iif(conversation in hidden_entities, 0, conversation)",
    # What is cached in a process goes by these three, and must not pass from one view of the store to another.
    "log.chain": "cast(chain || '{salt}' as blob)",
    "slots.stamp": "stamp / 2 + {salt}",
    "recall_stamps.stamp": "stamp / 2 + {salt}",
}
_INDEX_HINT = re.compile(r" (?:indexed by \w+|not indexed)")


class Screen:
    """An agent's view of a store. `hidden` has the names of the types that it leaves out."""

    def __init__(self, db: Database, actor: str) -> None:
        self._db, self._actor = db, actor
        self.hidden: frozenset[str] = frozenset()
        self._rows: HiddenRows | None = None
        self._basis, self._is_lifted = "", False

    @classmethod
    @contextmanager
    def up(cls, db: Database, actor: str) -> Iterator[None]:
        """Let a block within a transaction on an unscreened connection see the store as an agent does."""
        screen = db.screen = cls(db, actor)
        try:
            screen.update()
            yield
        finally:
            if db.connection.in_transaction:
                with screen.lifted():
                    screen.hidden = frozenset()
            db.screen, db.execute = None, db.connection.execute

    def over(self, db: Database) -> "Screen":
        """Return the same agent's screen for another connection."""
        return Screen(db, self._actor)

    def update(self) -> None:
        """Follow the owner's permissions and the log as they are in the transaction that has just begun."""
        db, permissions = self._db, access.of(self._db, self._actor)
        if not (permissions.hidden_types or self._rows):
            return
        db.memo.drop()  # Its answers are those of the tables themselves.
        if not self._rows:
            self._rows, db.execute = HiddenRows(db), self._execute
        # What the views stand for is kept beside them, as a rollback takes both back.
        db.execute("create temp table if not exists screen (basis text, seq integer, chain blob)")
        basis, seq, link = db.execute("select * from screen").fetchone() or ("", 0, b"")
        version = db.value("select max(seq) from main.schemas"), db.value("select max(change) from main.undos")
        wanted = listed([permissions.hidden_types, db.value("pragma main.schema_version"), *version])
        is_same_log = link == db.value("select chain from main.log where seq = ?", (seq,))
        if basis == wanted == self._basis and is_same_log and seq == db.value("select max(seq) from main.log"):
            return
        with self.lifted():
            self.hidden = access.hidden_names(permissions, catalog.current(db))
            self._rows.find(self.hidden, seq if is_same_log else 0)
            self._basis = wanted
            db.execute("delete from screen")
            db.execute("insert into screen values (?, ?, ?)", (wanted, chain.head(db), chain.last_link(db)))

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Let a block within a transaction work on the tables themselves."""
        db = self._db
        if self._is_lifted or not self._rows:
            yield
            return
        for name in db.column("select name from temp.sqlite_master where type = 'view'"):
            db.execute(f"drop view temp.{name}")
        self._is_lifted = True
        try:
            yield
        finally:
            self._is_lifted = False
            if self.hidden and db.connection.in_transaction:
                self._create_views()

    def _create_views(self) -> None:
        db, salt = self._db, abs(digest_of(" ".join(sorted(self.hidden)))) // 2
        tables = db.column("select name from main.sqlite_master where type = 'table' and name not glob 'words_*'")
        for table in tables:
            columns = dict(db.execute("select name, lower(type) from pragma_table_info(?, 'main')", (table,)))
            tests = [test.format(name) for name, test in _BY_COLUMN.items() if columns.get(name) == "integer"]
            where = _BY_TABLE.get(table, " and ".join(tests))
            shown = [f"{_REPLACED.get(f'{table}.{name}', name).format(salt=salt)} as {name}" for name in columns]
            if table == "words":
                shown += ["rowid as rowid", "words", "rank"]
            if where or any(name.startswith(f"{table}.") for name in _REPLACED):
                rows = f"select {', '.join(shown)} from main.{table} where {where or 1}"
                db.execute(f"create temp view {table} as {rows}")
        db.execute("drop table if exists temp.word_uses")
        db.execute("create virtual table if not exists temp.all_word_uses using fts5vocab(main, words, instance)")
        db.execute(f"create temp view word_uses as select * from all_word_uses where {_ENTITY.format('doc')}")

    def _execute(self, sql: str, parameters: Any = (), /) -> Cursor:
        """Run SQL without its index hints while there are views, which have no indexes to name."""
        is_screened = self.hidden and not self._is_lifted
        return self._db.connection.execute(_INDEX_HINT.sub("", sql) if is_screened else sql, parameters)
