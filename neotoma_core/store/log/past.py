"""Loads an entity's entries from the log, as things stand now or stood after an earlier change."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson

from neotoma_core.model import lineage
from neotoma_core.model.entries import read
from neotoma_core.model.entries.entities import Statement
from neotoma_core.model.history import CLAIMS, KEPT_IN_MERGE, Entry, Move, rank_of
from neotoma_core.model.identity import marks_said
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import Turn
from neotoma_core.model.values.times import zone_named
from neotoma_core.store.file.database import IN_LIST, Database, listed

_COLUMNS = "log.seq, change, log.kind, body, recorded_at, actor, changes.kind, zone"
_ENTRY = f"select {_COLUMNS} from log join payloads using (seq) join changes on changes.id = change where log.seq in "
_OF_EACH = (
    f"select {_COLUMNS}, entity from entries cross join log using (seq) cross join payloads using (seq)"
    f" cross join changes on changes.id = change where entity in {IN_LIST} and change <= ? order by entity"
)


def entries_at(db: Database, seqs: str, parameters: Sequence[object]) -> list[Entry]:
    """Return the entries about entities at the positions that some SQL lists."""
    return _entries(db.execute(_ENTRY + seqs, parameters))


def _entries(rows: Iterable[Sequence[Any]]) -> list[Entry]:
    found = []
    for row in rows:
        seq, change, kind, body, recorded_at, actor, change_kind, zone = row[:8]
        payload = orjson.loads(body)
        if isinstance(said := read(kind, payload, seq), Statement) and not said.erased:
            at, rank = recorded_at if said.at is None else said.at, rank_of(actor, change_kind)
            found.append(
                Entry(at, seq, kind, said.entity, said.fields, said.refs, rank, zone_named(zone), payload, change)
            )
    return found


class Past:
    """The log up to and including one change, with its undos, merges and splits worked out."""

    def __init__(self, db: Database, until: int = 2**62) -> None:
        self._db, self._until = db, until
        self._undos = db.execute("select change, target from undos where change <= ?", (until,)).fetchall()
        self.gone = lineage.retracted(self._undos)
        rows = db.execute("select * from moves where change <= ? order by seq", (until,))
        self._all_moves = [Move(seq, change, a, b, tuple(orjson.loads(moved))) for seq, change, a, b, moved in rows]
        self.moves = [move for move in self._all_moves if move.change not in self.gone]
        self.leads = lineage.survivors(self.moves)

    @cached_property
    def _moves_by_entity(self) -> dict[str, list[Move]]:
        moves: dict[str, list[Move]] = {}
        for move in self._all_moves:
            moves.setdefault(move.origin, []).append(move)
            moves.setdefault(move.target, []).append(move)
        return moves

    def stood_at(self, change: int, later: int) -> bool:
        """Tell whether a change stood when a later one was made."""
        return change not in lineage.retracted(undo for undo in self._undos if undo[0] <= later)

    @cached_property
    def _repeats(self) -> list[tuple[int, list[list[int]]]]:
        """The standing sources that are newer exports, the newest first, with the observations that they repeat."""
        rows = self._db.execute(
            "select seq, change, json_extract(body, '$.repeats') as runs from sources join payloads using (seq)"
            " where change <= ? and runs is not null order by seq desc",
            (self._until,),
        )
        return [(seq, orjson.loads(runs)) for seq, change, runs in rows if change not in self.gone]

    def repeated_by(self, seq: int) -> int:
        """Return the position of the newest standing source that says an observation again, or 0."""
        for source, runs in self._repeats:
            if source < seq:
                break
            if (after := bisect_right(runs, seq, key=itemgetter(0))) and seq <= runs[after - 1][1]:
                return source
        return 0

    def standing(self, written: list[Entry]) -> list[Entry]:
        """Return those of an entity's entries that count."""
        return lineage.standing(written, self.gone, lambda seq: bool(self.repeated_by(seq)))

    def survivor(self, entity_id: str) -> str:
        """Return the id that an id leads to."""
        return self.leads.get(entity_id, entity_id)

    def family(self, entity_id: str) -> set[str]:
        """Return the ids that merges and splits, undone ones too, have ever joined to an id."""
        members, waiting = {entity_id}, [entity_id]
        while waiting:
            for move in self._moves_by_entity.get(waiting.pop(), ()):
                waiting += {move.origin, move.target} - members
                members |= {move.origin, move.target}
        return members

    def written_to(self, entity_ids: Iterable[str]) -> list[Entry]:
        """Return the entries that were written to these ids, undone ones too."""
        seqs = f"(select seq from entries join entities on n = entity where id in {IN_LIST}) and change <= ?"
        return entries_at(self._db, seqs, (listed(entity_ids), self._until))

    def written_to_each(self, numbers: Iterable[int]) -> Iterator[tuple[int, list[Entry]]]:
        """Yield some entities' numbers, each once, with the entries that were written to it. One query reads them."""
        left = set(numbers)
        for number, rows in groupby(self._db.execute(_OF_EACH, (listed(left), self._until)), itemgetter(-1)):
            left.remove(number)
            yield number, _entries(rows)
        yield from ((number, []) for number in sorted(left))

    def simple_history(self, entity_id: str, written: list[Entry]) -> list[Entry] | None:
        """Return an entity's entries from those written to it, or None if other entries may bear on it."""
        if entity_id in self._moves_by_entity or entity_id in self._rejections:
            return None
        if self.gone and (undone := {entry.kind for entry in written if entry.change in self.gone}):
            if not undone.isdisjoint((*CLAIMS, "link")):  # A newer export or a later ref may keep a part of these.
                return None
            written = [entry for entry in written if entry.change not in self.gone]
        own = written
        if len(written) > 1 and any(entry.kind == "binding" for entry in written):
            own = lineage.assign(written, []).get(entity_id, [])
        return [lineage.redirected(entry, self.survivor) for entry in own] if self.leads else own

    def history(self, entity_id: str, lens: Lens, written: list[Entry]) -> list[Entry]:
        """Return what `entries` does, given those that were written to the entity."""
        simple = self.simple_history(entity_id, written)
        return self.entries(entity_id, lens) if simple is None else simple

    def entries(self, entity_id: str, lens: Lens) -> list[Entry]:
        """Return the entries that make up an entity."""
        members = self.family(entity_id)
        written = self.written_to(members)
        standing = self.standing(written)
        if len(members) > 1:
            standing += self._names_of_undone_merges(written, lens)
        moves = {move for member in members for move in self._moves_by_entity.get(member, ())}
        own = lineage.assign(standing, [move for move in moves if move.change not in self.gone]).get(entity_id, [])
        # A message's name is its text, which an undo must take back.
        undone = [entry for entry in written if entry.change in self.gone] if self.gone else []
        if undone and entity_id not in self.leads and lens.type != "message":
            own += self._kept_name(entity_id, lens, own, undone)
            own = self._with_kept_keys(entity_id, lens, own, undone)
        return [lineage.redirected(entry, self.survivor) for entry in own] if self.leads else own

    def events(self, entity_id: str) -> list[Entry]:
        """Return the merges into an entity, and the decisions that kept one of its corrections against a write."""
        if entity_id not in self._moves_by_entity and entity_id not in self._rejections:
            return []
        members = {member for member in self.family(entity_id) if self.survivor(member) == entity_id}
        moves = {move for member in members for move in self._moves_by_entity.get(member, ()) if not move.observations}
        found = [(move.seq, move.change, "merge", move.target, {"origin": move.origin}) for move in moves]
        found += [
            (seq, change, "decision", one, {}) for one in members for seq, change in self._rejections.get(one, ())
        ]
        when = "select recorded_at from changes where id = ?"
        return [
            Entry(self._db.value(when, (change,)), seq, kind, entity, {}, payload=payload, change=change)
            for seq, change, kind, entity, payload in found
            if change not in self.gone
        ]

    @cached_property
    def _rejections(self) -> dict[str, list[tuple[int, int]]]:
        sql = "select entity, seq, change from decisions where entity is not null and verdict = 'rejected'"
        found: dict[str, list[tuple[int, int]]] = {}
        for entity, seq, change in self._db.execute(f"{sql} and change <= ?", (self._until,)):
            found.setdefault(entity, []).append((seq, change))
        return found

    def story(self, entity_id: str, lens: Lens) -> Iterator[Turn]:
        """Yield what happened to an entity, in no set order."""
        return lineage.story(self.entries(entity_id, lens), self.events(entity_id), lens)

    def _names_of_undone_merges(self, written: list[Entry], lens: Lens) -> list[Entry]:
        """Return the names that undone merges kept, where a later merge into that entity relied on them."""
        return [
            entry._replace(payload={**entry.payload, "kept": True})
            for entry in written
            if entry.change in self.gone
            and entry.payload.get("match") == KEPT_IN_MERGE
            and all((field := lens.field(key)) and field.name == lens.name_field for key in entry.fields)
            and any(
                move.seq > entry.seq and move.target == entry.entity and self.stood_at(entry.change, move.change)
                for move in self._moves_by_entity.get(entry.entity, ())
                if move.change not in self.gone
            )
        ]

    def _kept_name(self, entity_id: str, lens: Lens, own: list[Entry], undone: list[Entry]) -> list[Entry]:
        """Keep the name of an entity whose creation was undone, for as long as a later record refers to it."""
        first = min((entry.seq for entry in own if entry.kind in CLAIMS), default=2**62)
        seqs = "(select seq from mentions join entities on n = target where id = ? and seq < ?) and change <= ?"
        for mention in entries_at(self._db, seqs + " order by log.seq", (entity_id, first, self._until)):
            if mention.kind not in (*CLAIMS, "binding") or not self._still_names(mention, entity_id):
                continue
            for entry in sorted(undone, reverse=True):
                if entry.entity == entity_id and entry.seq < mention.seq and (name := _naming(entry, lens)):
                    payload = {**mention.payload, "match": "named by a ref", "typed": {}, "kept": True}
                    return [
                        mention._replace(kind="observation", entity=entity_id, fields=name, refs={}, payload=payload)
                    ]
            break
        return []

    def _with_kept_keys(self, entity_id: str, lens: Lens, own: list[Entry], undone: list[Entry]) -> list[Entry]:
        """Keep each key, such as an email, that an undo took and by which a standing record refers to the entity."""

        def keys_of(entries: Iterable[Entry]) -> set[tuple[str, str]]:
            said = [marks_said(lens.read(one.fields, {}, one.zone), lens) for one in entries if one.kind in CLAIMS]
            return {(key, mark) for marks in said for key in lens.identity.keys for mark in marks.get(key, ())}

        lost = (
            keys_of(one for one in undone if one.entity == entity_id) - keys_of(own)
            if own and lens.identity.keys
            else set()
        )
        seqs = "(select seq from mentions join entities on n = target where id = ?) and change <= ? order by log.seq"
        by_seq = {entry.seq: entry for entry in own}
        for mention in entries_at(self._db, seqs, (entity_id, self._until)) if lost else ():
            texts = [text for refs in mention.refs.values() for text, target in refs.items() if target == entity_id]
            said = mention._replace(kind="observation", entity=entity_id, refs={})
            kept = {
                key: text
                for text in texts
                for key in lens.identity.keys
                if lost & keys_of([said._replace(fields={key: text})])
            }
            if kept and mention.entity != entity_id and self._still_names(mention, entity_id):
                payload = {**mention.payload, "match": "named by a ref", "typed": {}, "kept": True}
                name = by_seq[mention.seq].fields if mention.seq in by_seq else {}
                by_seq[mention.seq] = said._replace(fields={**name, **kept}, payload=payload)
                lost -= keys_of([by_seq[mention.seq]])
        return list(by_seq.values())

    def _still_names(self, mention: Entry, entity_id: str) -> bool:
        """Tell whether an entry's ref to an entity counts."""
        if mention.change not in self.gone:
            return True
        kept = self.standing(self.written_to([mention.entity])) if "source" in mention.payload and self._repeats else ()
        return any(entity_id in texts.values() for one in kept if one.seq == mention.seq for texts in one.refs.values())


def _naming(entry: Entry, lens: Lens) -> dict[str, object]:
    if entry.kind not in CLAIMS:
        return {}
    values = lens.read(entry.fields, entry.refs, entry.zone).values if lens.schema else entry.fields
    names = (lens.name_field or "", *lens.identity.keys, *lens.keys, "title")
    return next(({name: values[name]} for name in names if values.get(name) is not None), {})
