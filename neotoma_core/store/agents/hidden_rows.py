"""Finds the entities, entries and changes that go with some hidden types, and cuts the refs to those entities."""

from collections.abc import Mapping
from typing import TypeVar

import orjson

from neotoma_core.model.entries import KINDS
from neotoma_core.model.entries.entities import Statement
from neotoma_core.model.history import Refs
from neotoma_core.model.ids import entity_ids_in
from neotoma_core.model.lineage import SOURCE_MESSAGE
from neotoma_core.model.reducer import EMPTY, Cell, Claim, Member, PreservedClaim
from neotoma_core.model.schema.lens import ref_text
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import elements
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.projections import states

_Said = TypeVar("_Said", Claim, PreservedClaim, Member)

_TABLES = {
    "hidden_types": "(name text primary key)",
    "hidden_entities": "(n integer primary key)",
    "hidden_ids": "(id primary key) without rowid",
    "hidden_entries": "(seq integer primary key)",
    "hidden_changes": "(id integer primary key)",
    "cut_entries": "(seq integer primary key)",
    "cut_bindings": "(observation integer, refs text, primary key (observation, refs)) without rowid",
}
_ONLY_REFS = "('link', 'unlink', 'removal', 'binding')"
_FRAME = "('change', 'source', 'withheld', 'receipt', 'erased')"
"""The kinds of entry that say nothing without another."""
_ON_SCHEMAS = ("field", "type", "alias", "retype")


class HiddenRows:
    """Keeps temporary tables of what is hidden. The log only grows, so each entry is looked at once."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._types: frozenset[str] = frozenset()
        self._ids: set[str] = set()
        db.connection.create_function("screened_state", 1, self._state)
        db.connection.create_function("screened_body", 2, self._body)

    def find(self, types: frozenset[str], since: int) -> None:
        """Add what follows a position in the log, or start again if the types are others."""
        db = self._db
        for name, columns in _TABLES.items():
            db.execute(f"create temp table if not exists {name} {columns}")
        if not since or types != set(db.column("select * from hidden_types")):
            since = 0
            for name in _TABLES:
                db.execute(f"delete from {name}")
            db.insert("hidden_types", [(name,) for name in types])
        if not types:
            return
        new = "from entities where n > ? and +type in hidden_types"
        db.execute(f"insert into hidden_entities select n {new}", (since,))
        db.execute(f"insert into hidden_ids select id {new}", (since,))
        if since and types == self._types:
            self._ids.update(db.column(f"select id {new}", (since,)))
        else:
            self._types, self._ids = types, set(db.column("select id from hidden_ids"))
        self._find_statements(since)
        self._find_sources(since)
        self._find_others(types, since)

    def _find_statements(self, since: int) -> None:
        db, hide = self._db, "insert or ignore into hidden_entries select seq from"
        db.execute(f"{hide} entries where seq > ? and +entity in hidden_entities", (since,))
        refs = "select 1 from json_tree(body, '$.refs') where type = 'text' and atom"
        db.execute(
            "insert or ignore into cut_entries select seq from payloads where seq > ? and seq not in hidden_entries"
            f""" and instr(body, '"refs"') and exists ({refs} in hidden_ids)""",
            (since,),
        )
        db.execute(
            f"{hide} cut_entries join log using (seq) join payloads using (seq) where seq > ? and kind in {_ONLY_REFS}"
            f" and not exists ({refs} not in hidden_ids)",
            (since,),
        )
        # The text that a binding resolves stands in an earlier entry.
        bound = "from cut_entries join log using (seq) join payloads using (seq) where seq > ? and kind = 'binding'"
        earlier = "json_extract(body, '$.observation')"
        db.execute(f"insert or ignore into cut_entries select {earlier} {bound}", (since,))
        sql = f"insert or ignore into cut_bindings select {earlier}, json_extract(body, '$.refs') {bound}"
        db.execute(sql, (since,))

    def _find_sources(self, since: int) -> None:
        """Hide the files that have only hidden rows, those that a newer export repeats included, and cut the mixed."""
        db, rows = self._db, dict[int, set[bool]]()
        logged = (
            "select distinct json_extract(body, '$.source'), seq in hidden_entries"
            """ from entries join payloads using (seq) where seq > ? and instr(body, '"source":')"""
        )
        repeated = (
            "select distinct sources.seq, entries.seq in hidden_entries from sources join payloads using (seq),"
            " json_each(body, '$.repeats') run join entries"
            " on entries.seq between json_extract(run.value, '$[0]') and json_extract(run.value, '$[1]')"
            " where sources.seq > ?"
        )
        for sql in (logged, repeated) if db.value("select 1 from sources where seq > ?", (since,)) else ():
            for source, is_hidden in db.execute(sql, (since,)):
                rows.setdefault(source, set()).add(bool(is_hidden))
        for table, shown in (("hidden_entries", {True}), ("cut_entries", {True, False})):
            db.insert(table, [(source,) for source in rows if source and rows[source] == shown], ignore=True)

    def _find_others(self, types: frozenset[str], since: int) -> None:
        db = self._db
        passed = ["change", "source", *(name for name, kind in KINDS.items() if issubclass(kind, Statement))]
        sql = f"select seq, kind, body from log join payloads using (seq) where seq > ? and kind not in {IN_LIST}"
        for seq, kind, body in db.execute(sql, (since, listed(passed))).fetchall():
            table = "hidden_entries" if self._is_hidden(kind, body, types) else "cut_entries"
            if table == "hidden_entries" or kind in ("decision", "filing_rule"):
                db.execute(f"insert or ignore into {table} values (?)", (seq,))
        emptied = (
            "select change from log where seq > ? group by change"
            f" having max(seq in hidden_entries) and min(seq in hidden_entries or kind in {_FRAME})"
        )
        # The undo of a hidden change is hidden too, and so is the undo of that.
        while db.execute(f"insert or ignore into hidden_changes {emptied}", (since,)).rowcount or since:
            undos = db.execute(
                "insert or ignore into hidden_entries select seq from log join payloads using (seq)"
                " where seq > ? and kind = 'undo' and json_extract(body, '$.change') in hidden_changes",
                (since,),
            )
            if not undos.rowcount:
                break
        sql = "insert or ignore into hidden_entries select seq from log where seq > ? and change in hidden_changes"
        db.execute(sql, (since,))

    def _is_hidden(self, kind: str, body: str, types: frozenset[str]) -> bool:
        """Tell whether an entry that is about no single entity speaks of a hidden type or one of its entities."""
        said = orjson.loads(body)
        if kind in ("consultation", "held_write"):
            return True
        proposal = said.get("proposal", {})
        named = (said.get("type"), said.get("entity_type"), said.get("schema", {}).get("name"))
        if not types.isdisjoint((*named, proposal.get("entity_type"), proposal.get("onto"))):
            return True
        if kind == "filing_rule" and self._shown_values(said):  # It still fills its other fields.
            return self._has_id(listed([said.get("where"), said.get("refs")]))
        return self._has_id(body)

    def _shown_values(self, rule: dict[str, Json]) -> dict[str, Json]:
        return {name: value for name, value in rule.get("values", {}).items() if not self._has_id(listed([value]))}

    def _has_id(self, text: str) -> bool:
        return not self._ids.isdisjoint(entity_ids_in(text))

    def _state(self, text: str) -> str:
        """Return an entity's state without its refs to hidden entities."""
        if not self._has_id(text):
            return text
        state = states.decode(text)
        cells = {name: self._cell(cell) for name, cell in state.cells.items()}
        return states.encode(state._replace(cells={name: cell for name, cell in cells.items() if cell != EMPTY}))

    def _cell(self, cell: Cell) -> Cell:
        pin = self._said(cell.pin)
        return cell._replace(
            winner=self._said(cell.winner),
            preserved=self._said(cell.preserved),
            pin=pin or (cell.pin and cell.pin._replace(value=None)),  # What it overruled must not show instead.
            dissent=pin and self._said(cell.dissent),
            members=self._members(cell.members),
            additions=self._members(cell.additions),
        )

    def _members(self, members: Mapping[str, Member] | None) -> dict[str, Member] | None:
        return {key: kept for key, one in (members or {}).items() if (kept := self._said(one))} or None

    def _said(self, said: _Said | None) -> _Said | None:
        given = elements(said.value) if said else []
        kept = [one for one in given if type(one) is not str or one not in self._ids]
        return said if not said or len(kept) == len(given) else said._replace(value=kept) if kept else None

    def _body(self, body: str, bindings: str) -> str:
        """Return a payload without the words in which it may name a hidden entity."""
        said = orjson.loads(body)
        if "verdict" in said:
            if said["kind"] not in _ON_SCHEMAS:
                said |= {"title": f"A suggestion of the kind {said['kind']}", "reason": ""}
        elif "hash" in said:
            said |= {"account": None, "columns": {}, "choices": {}}
        elif "values" in said:
            said["values"] = self._shown_values(said)
        elif "entity" in said:
            self._cut_refs(said, orjson.loads(bindings))
        return orjson.dumps(said).decode()

    def _cut_refs(self, said: dict[str, Json], bindings: list[Refs]) -> None:
        fields, refs = said.get("fields", {}), said.get("refs", {})
        for key, texts in [pair for given in (refs, *bindings) for pair in given.items()]:
            if not (gone := {text for text, target in texts.items() if target in self._ids}):
                continue
            if left := {text: target for text, target in refs.pop(key, {}).items() if text not in gone}:
                refs[key] = left
            if key in fields:
                kept = [one for one in elements(fields[key]) if ref_text(one) not in gone]
                fields[key] = kept if type(fields[key]) is list else next(iter(kept), None)
            said.get("typed", {}).pop(key, None)
            if key == SOURCE_MESSAGE:
                said.get("suggestion", {}).pop("quote", None)
            if key == "conversation" and "place" in said:  # A message's place has its conversation's title.
                said["place"][0] = "a message"
