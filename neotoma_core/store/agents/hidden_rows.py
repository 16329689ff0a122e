"""Finds the entities, entries and changes that go with some hidden types, and cuts the refs to those entities."""

from collections.abc import Mapping
from typing import TypeVar

import orjson

from neotoma_core.model.entries import KINDS
from neotoma_core.model.entries.entities import Statement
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
}
_ONLY_REFS = "('link', 'unlink', 'removal', 'binding')"
_FRAME = "('change', 'source', 'withheld', 'receipt', 'erased')"
"""The kinds of entry that say nothing without another."""
_ON_SCHEMAS = ("field", "type", "alias", "retype")


class HiddenRows:
    """Keeps temporary tables of what is hidden. The log only grows, so each entry is looked at once."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._ids: set[str] = set()
        db.connection.create_function("screened_state", 1, self._state)
        db.connection.create_function("screened_body", 1, self._body)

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
        self._ids.update(db.column(f"select id {new}", (since,)))
        if len(self._ids) != db.value("select count(*) from hidden_entities"):
            self._ids = set(db.column("select id from hidden_ids"))
        self._find_statements(since)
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

    def _find_others(self, types: frozenset[str], since: int) -> None:
        db = self._db
        passed = ["change", *(name for name, kind in KINDS.items() if issubclass(kind, Statement))]
        sql = f"select seq, kind, body from log join payloads using (seq) where seq > ? and kind not in {IN_LIST}"
        for seq, kind, body in db.execute(sql, (since, listed(passed))).fetchall():
            table = "hidden_entries" if self._is_hidden(kind, body, types) else "cut_entries"
            if table == "hidden_entries" or kind in ("source", "decision", "filing_rule"):
                db.execute(f"insert or ignore into {table} values (?)", (seq,))
        emptied = (
            "select change from log where seq > ? group by change"
            f" having max(seq in hidden_entries) and min(seq in hidden_entries or kind in {_FRAME})"
        )
        # The undo of a hidden change is hidden too, and so is the undo of that.
        while db.execute(f"insert or ignore into hidden_changes {emptied}", (since,)).rowcount or since:
            undos = db.execute(
                "insert or ignore into hidden_entries select seq from log join payloads using (seq)"
                " where seq > ? and kind = 'undo' and body ->> 'change' in hidden_changes",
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
        if kind == "source":  # It goes with its rows, or with those that it says again.
            repeats = said.get("repeats") or ()
            return self._are_hidden([first for first, _ in repeats]) and said["rows"] <= sum(
                last + 1 - first for first, last in repeats
            )
        proposal = said.get("proposal", {})
        named = (said.get("type"), said.get("entity_type"), said.get("schema", {}).get("name"))
        if not types.isdisjoint((*named, proposal.get("entity_type"), proposal.get("onto"))):
            return True
        if kind == "filing_rule" and self._shown_values(said):  # It still fills its other fields.
            return self._has_id(listed([said["where"], said.get("refs")]))
        return self._has_id(body)

    def _shown_values(self, rule: dict[str, Json]) -> dict[str, Json]:
        return {name: value for name, value in rule.get("values", {}).items() if not self._has_id(listed([value]))}

    def _are_hidden(self, seqs: list[int]) -> bool:
        return bool(self._db.value("select min(value in hidden_entries) from json_each(?)", (listed(seqs),)))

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

    def _body(self, body: str) -> str:
        """Return a payload without the words in which it may name a hidden entity."""
        said = orjson.loads(body)
        if "verdict" in said:
            if said["kind"] not in _ON_SCHEMAS:
                said |= {"title": f"A suggestion of the kind {said['kind']}", "reason": ""}
        elif "hash" in said:
            said = {part: value for part, value in said.items() if part not in ("account", "columns", "choices")}
        elif "values" in said:
            said["values"] = self._shown_values(said)
        elif "entity" in said:
            self._cut_refs(said)
        return orjson.dumps(said).decode()

    def _cut_refs(self, said: dict[str, Json]) -> None:
        fields = said.get("fields", {})
        for key, texts in list(said.get("refs", {}).items()):
            if not (gone := {text for text, target in texts.items() if target in self._ids}):
                continue
            said["refs"][key] = {text: target for text, target in texts.items() if text not in gone}
            if not said["refs"][key]:
                del said["refs"][key]
            if key in fields:
                fields[key] = [one for one in elements(fields[key]) if ref_text(one) not in gone] or None
            said.get("typed", {}).pop(key, None)
            if key == SOURCE_MESSAGE:
                said.get("suggestion", {}).pop("quote", None)
