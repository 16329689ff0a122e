"""Finds the earlier exports of the same data, and what in a file has changed since."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import orjson

from neotoma_core.model import identity
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.spellings import without_spelling
from neotoma_core.model.values.text import Json, label, slug
from neotoma_core.model.values.types import exact_key
from neotoma_core.store.log import changes
from neotoma_core.store.log.past import Past, entries_at
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.reimport.rows import FOREVER, GONE, SaidRow, changed_cells, holds_at, said_rows, wall_clock
from neotoma_core.store.write.writer import Writer

_FAMILIES = {"eml": "mbox", "text": "markdown"}


class Shape(NamedTuple):
    """What makes two files exports of the same data: a table's columns, or else the format."""

    family: str
    columns: frozenset[str]

    @classmethod
    def of(cls, file_format: str, columns: Iterable[str] | None) -> "Shape":
        family = "json" if file_format in ("json", "jsonl") else "table" if columns else file_format
        return cls(_FAMILIES.get(family, family), frozenset(map(label, columns or ())))

    def fits(self, other: "Shape") -> bool:
        # JSON has no header, so a key may first appear in a new object.
        is_part = self.columns <= other.columns or self.columns >= other.columns
        return self == other or (self.family == other.family == "json" and is_part)

    def may_follow(self, other: "Shape") -> bool:
        """Tell whether this may be another table after its export has gained a few columns."""
        is_mostly_it = other.columns < self.columns and 2 * len(other.columns) > len(self.columns)
        return self.family == other.family and is_mostly_it


def _exports_of(shape: Shape, logged: Mapping[Shape, dict[int, int]]) -> dict[int, int]:
    """Return the sources of a shape, and those that it followed, each with its change.

    Only what came before a shape's first file leads up to it, so two tables that are imported in turn stay apart.
    """
    same = {seq: change for one in logged if shape.fits(one) for seq, change in logged[one].items()}
    chain = [(shape, min(same, default=FOREVER))]
    for later, start in chain:
        for one in (one for one in logged if later.may_follow(one) and min(logged[one]) < start):
            chain += [] if min(logged[one]) in same else [(one, min(logged[one]))]
            same |= {seq: change for seq, change in logged[one].items() if seq < start}
    return dict(sorted(same.items()))


class _Rows:
    """The rows that the same data gave for one entity."""

    def __init__(self, rows: list[SaidRow]) -> None:
        self.all = rows
        self._by_content: dict[int, list[SaidRow]] = {}
        for row in rows if len(rows) > 20 else ():
            for content in _contents(row.cells, row.typed):
                self._by_content.setdefault(content, []).append(row)

    def like(self, draft: Draft) -> Iterable[SaidRow]:
        """Return the rows that may equal a record, without a look at each of a long series."""
        if not self._by_content:
            return self.all
        contents = _contents(draft.fields, draft.notes.get("typed", {}))
        return (row for content in contents for row in self._by_content.get(content, ()))


def _contents(cells: Mapping[str, Json], typed: Mapping[str, str]) -> set[int]:
    """Return the hashes of a row as it was read and as it was typed."""
    return {hash(orjson.dumps(one, option=orjson.OPT_SORT_KEYS)) for one in (cells, {**cells, **typed})}


def _unspelt(cells: Mapping[str, Json]) -> tuple[int]:
    """Return a hash that a row keeps when its dates and numbers are spelt otherwise."""
    return (hash(frozenset((key, without_spelling(value)) for key, value in cells.items())),)


class _SameData:
    """The earlier exports of one shape, by the positions of their sources and by their changes."""

    def __init__(self, writer: Writer, past: Past, sources: dict[int, int]) -> None:
        self._writer, self._past, self.sources = writer, past, sources
        self.rows_of: Callable[[str, Lens], _Rows] = lru_cache(maxsize=20_000)(self._rows_of)
        self._indexes: dict[str, dict[Hashable, list[str]]] = {}

    def _rows_of(self, entity_id: str, lens: Lens) -> _Rows:
        own = (
            entry
            for entry in self._past.entries(entity_id, lens)
            if entry.payload.get("source") in self.sources and entry.payload["match"] != "named by a ref"
        )
        return _Rows(said_rows(own, self._past.repeated_by))

    def holders(self, draft: Draft, lens: Lens) -> list[str]:
        """Return the entities that may have had this row, by its id or else by its content."""
        if type(key := draft.fields.get(EXTERNAL_ID)) is str:
            slot = self._writer.entities.slots.find(lens.type, Role.MARK, EXTERNAL_ID)
            sql = "select id from marks join entities on n = entity where slot = ? and value = ?"
            return self._writer.db.column(sql, (slot, exact_key(key)))
        index, contents = self._index(lens), _contents(draft.fields, draft.notes.get("typed", {}))
        return [entity_id for content in contents for entity_id in index.get(content, ())]

    def respells(self, draft: Draft, lens: Lens) -> bool:
        """Tell whether no earlier row equals this one, but one does apart from the spelling of dates and numbers."""
        return not self.holders(draft, lens) and _unspelt(draft.fields) in self._index(lens)

    def from_other_zone(self, draft: Draft, lens: Lens) -> str | None:
        """Return the entity of a row with this name and these times, which were read in another zone."""
        found = self._index(lens).get(when, []) if (when := _name_and_times(draft.fields, lens)) else []
        return found[0] if len(set(found)) == 1 else None

    @cached_property
    def links(self) -> dict[tuple[str, str, str], int]:
        """The position of each link that these exports still say, by its relation and the `external_id` of each end."""
        db, past, found = self._writer.db, self._past, dict[tuple[str, str, str], int]()

        def keys(entity_id: str) -> set[str]:
            return {key for one in past.written_to([entity_id]) if type(key := one.fields.get(EXTERNAL_ID)) is str}

        keys_of = lru_cache(maxsize=None)(lambda entity_id: set().union(*map(keys, past.family(entity_id))))
        seqs = "(select seq from log where seq between ? and ? and kind = 'link')"
        for change in dict.fromkeys(self.sources.values()):
            for link in past.standing(entries_at(db, seqs, changes.span(db, change))):
                for relation, targets in link.refs.items():
                    ends = product(keys_of(link.entity), (key for one in targets.values() for key in keys_of(one)))
                    found |= {(start, relation, end): link.seq for start, end in ends}
        return found

    def _index(self, lens: Lens) -> dict[Hashable, list[str]]:
        """Index the rows without an id. Only hashes are kept, so that a long table fits in memory."""
        if lens.type not in self._indexes:
            index = self._indexes[lens.type] = {}
            for entity_id in dict.fromkeys(self._written(lens)):
                for row in self.rows_of(entity_id, lens).all:
                    keys: set[Hashable] = {*_contents(row.cells, row.typed)}
                    if not lens.schema:
                        keys.add(_unspelt(row.cells))
                    if row.entry.zone != self._writer.author.zone:
                        keys.add(_name_and_times(row.cells, lens))
                    for key in keys:
                        index.setdefault(key, []).append(entity_id)
        return self._indexes[lens.type]

    def _written(self, lens: Lens) -> Iterator[str]:
        db = self._writer.db
        sql = (
            "select id from entries join payloads using (seq) join entities on n = entity where seq between ? and ?"
            " and +type = ? and json_type(body, '$.fields.external_id') is not 'text' order by seq"
        )
        for change in dict.fromkeys(self.sources.values()):
            for entity_id in db.column(sql, (*changes.span(db, change), lens.type)):
                yield from sorted(map(self._past.survivor, self._past.family(entity_id)))


def _name_and_times(cells: Mapping[str, Json], lens: Lens) -> tuple[tuple[str, str], ...] | None:
    said = {field.name: str(cells[key]) for key, field in lens.plan(tuple(cells)) if field}
    times = [name for name in lens.telling if name in said and lens.fields[name].type == "datetime"]
    return tuple((name, said.get(name, "")) for name in (lens.by_name or "", *times)) if times else None


class EarlierExports:
    """Compares the files of one import with what is in the log. Files are given by their place in `sources`."""

    def __init__(self, writer: Writer, sources: list[dict[str, Json]], *, may_exist: bool) -> None:
        self._writer, self._zone, self._sources = writer, writer.author.zone, sources
        self._shapes = {
            at: Shape.of(one["format"], one["columns"]) for at, one in enumerate(sources) if "format" in one
        }
        logged: dict[Shape, dict[int, int]] = {}
        for seq, change, file_format, columns in writer.db.execute(
            "select seq, change, json_extract(body, '$.format'), json_extract(body, '$.columns')"
            " from sources join payloads using (seq) where ? order by seq",
            (may_exist,),
        ).fetchall():
            logged.setdefault(Shape.of(file_format, columns and orjson.loads(columns)), {})[seq] = change
        past, shapes = Past(writer.db), Counter(self._shapes.values())
        self._data: dict[Shape, _SameData] = {}
        for shape in shapes:
            if same := _exports_of(shape, logged):
                self._data[shape] = _SameData(writer, past, same)
        self._single = {shape for shape, count in shapes.items() if count == 1}
        self._recurring = {shape for shape, count in shapes.items() if count > 1 and shape.columns}
        self._repeated: dict[int, set[int]] = {}
        self._equal_rows: dict[tuple[Shape, int], Counter[int]] = {}
        self._skipped: dict[tuple[int, int], int] = {}
        self._respelt: Counter[int] = Counter()

    @property
    def exist(self) -> bool:
        """Whether any row may repeat an earlier one."""
        return bool(self._data or self._recurring)

    def is_only_export(self, file: int) -> bool:
        """Tell whether no other file of this import has the same shape."""
        return self._shapes[file] in self._single

    def are_alike(self, file: int, other: int) -> bool:
        """Tell whether two files of this import are exports of the same data."""
        return self._shapes[file].fits(self._shapes[other])

    def repeat_of(self, draft: Draft, file: int) -> str | None:
        """Return the entity of an earlier row that equals this one, or "" if another file of this import has that.

        Each earlier row answers for one row of a file, so that a third equal row after two is new.
        """
        lens, shape = self._writer.catalog.lens(draft.type or ""), self._shapes[file]
        if data := self._data.get(shape):
            used, is_log = self._repeated.setdefault(file, set()), self._is_log(file, lens)
            holders, place = data.holders(draft, lens), (file, hash(repr(draft[:5])))
            # Those that equal rows have taken are not looked at again.
            for at in range(self._skipped.get(place, 0), len(holders)):
                for row in data.rows_of(holders[at], lens).like(draft):
                    if row.entry.seq not in used and self._repeats(row, draft, is_log):
                        used.add(row.entry.seq)
                        if len(holders) > 1:
                            self._skipped[place] = at
                        return holders[at]
            if not (lens.schema or EXTERNAL_ID in draft.fields) and data.respells(draft, lens):
                self._respelt[file] += 1
        return "" if shape in self._recurring and self._is_in_other_file(draft, lens, file) else None

    def respelt(self) -> dict[int, int]:
        """Return, by file, how many rows seem to be earlier ones in another spelling. A few among many are chance."""
        return {file: rows for file, rows in self._respelt.items() if 10 * rows > len(self._repeated[file])}

    def _repeats(self, row: SaidRow, draft: Draft, is_log: bool) -> bool:
        if is_log and draft.at is not None:
            entry = row.entry
            is_then = entry.at == draft.at or wall_clock(entry.at, entry.zone) == wall_clock(draft.at, self._zone)
            if not is_then or row.until == entry.at:
                return False
        elif not holds_at(row, draft.at, self._zone):
            return False
        return not changed_cells(row, draft, self._zone)

    def _is_log(self, file: int, lens: Lens) -> bool:
        """Tell whether each row says what held at its own time. A task list's is only the time of its last edit."""
        columns = self._sources[file]["columns"]
        return "observed_at" in columns or ("observed_at" in columns.values() and lens.type != "task")

    def _is_in_other_file(self, draft: Draft, lens: Lens, file: int) -> bool:
        marks = identity.marks_said(lens.read(draft.fields, {}, self._zone), lens)
        if draft.entity_id or not marks.keys().isdisjoint((*lens.keys, lens.by_name)):
            return False
        content = hash((lens.type, draft.at, *_contents(draft.fields, {})))
        counts = self._equal_rows.setdefault((self._shapes[file], content), Counter())
        counts[file] += 1
        return any(count >= counts[file] for other, count in counts.items() if other != file)

    def repeats_link(self, from_key: str, relation: str, to_key: str, file: int) -> bool:
        """Tell whether an earlier export made a link, whatever has become of it since."""
        if file not in self._shapes or not (data := self._data.get(self._shapes[file])):
            return False
        seq = data.links.get((from_key, slug(relation), to_key))
        self._repeated.setdefault(file, set()).update(filter(None, [seq]))
        return seq is not None

    def repeats(self, file: int) -> dict[str, Json]:
        """Return the part of a newer export's source that lists the observations which it says again."""
        runs: list[list[int]] = []
        for seq in sorted(self._repeated.get(file, ())):
            if runs and runs[-1][1] == seq - 1:
                runs[-1][1] = seq
            else:
                runs.append([seq, seq])
        return {"repeats": runs} if self._shapes[file] in self._data else {}

    def addressed(self, draft: Draft, file: int) -> Draft:
        """Lead a changed row to its entity if only the zone in which its times are read would part them."""
        data = self._data.get(self._shapes[file])
        if not data or draft.entity_id or EXTERNAL_ID in draft.fields:
            return draft
        return draft._replace(entity_id=data.from_other_zone(draft, self._writer.catalog.lens(draft.type or "")))

    def news(self, file: int, draft: Draft, entity: Tracked) -> Draft:
        """Return a row with only the cells that differ from the nearest earlier row of its entity."""
        data = self._data.get(self._shapes[file])
        if not data or self._is_log(file, entity.lens):
            return draft
        used, key = self._repeated.get(file, ()), draft.fields.get(EXTERNAL_ID)
        compared = [
            (row.entry.seq, changed_cells(row, draft, self._zone))
            for row in data.rows_of(entity.id, entity.lens).all
            if row.cells.get(EXTERNAL_ID) == key and holds_at(row, draft.at, self._zone)
        ]
        if not compared:
            return draft
        seq, cells = min(compared, key=lambda one: (one[0] in used and bool(one[1]), len(one[1]), -one[0]))
        notes = {part: value for part, value in draft.notes.items() if part != "typed"} | {"revises": seq}
        typed = {key: text for key, text in draft.notes.get("typed", {}).items() if cells.get(key, GONE) != GONE}
        return draft._replace(fields=cells, notes=notes | ({"typed": typed} if typed else {}))
