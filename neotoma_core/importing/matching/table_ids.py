"""Keeps apart the tables that use the same short ids for different things, as 1, 2 and 3 of two lists of books."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from rapidfuzz import fuzz

from neotoma_core.model import identity
from neotoma_core.model.identity import row_values
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.spellings import without_spelling
from neotoma_core.model.values.text import Json, as_text, counted, label, quoted
from neotoma_core.model.values.types import elements
from neotoma_core.results import Notice
from neotoma_core.results.imports import notice
from neotoma_core.store import Reader, lookups

Table: TypeAlias = tuple[int, str, str]
"""A file's place in the import, a sheet of it, and a type."""

_Values: TypeAlias = dict[str, Hashable]
_SHORT = re.compile(r"[\w .#/-]{1,15}")
"""An id that another table could use too. A UUID is longer, and `google:123` names its origin."""

_WORD = re.compile(r"\D{3,}")
"""An id that is no count. Two tables may both count from 1, but will hardly choose the same word."""

_ALIKE = 80
"""How alike two names must be, in percent, for one to be perhaps the other, corrected."""


class _Verdict(IntEnum):
    OTHER = 0
    UNCLEAR = 1
    SAME = 2


class _Held(NamedTuple):
    """How a row compares with what has one form of its id, and the tables that gave that, each with its file's name."""

    key: str
    verdict: _Verdict
    tables: Mapping[Hashable, str]
    is_agents: bool


def short_id(fields: Mapping[str, Json], lens: Lens) -> tuple[str, str] | None:
    """Return the key and the text of a row's id, if that is unique only within its table."""
    key = lookups.id_key(lens, tuple(fields))
    if key and type(fields[key]) in (str, int) and _SHORT.fullmatch(text := str(fields[key]).strip()):
        return key, text
    return None


class TableIds:
    """Gives a row the id `1~2` if `1` is that of another table's row. Tables whose rows agree are the same data."""

    def __init__(self, reader: Reader, sources: list[dict[str, Json]]) -> None:
        self._catalog, self._sources, self._stored = reader.catalog, sources, lookups.RowsById(reader)
        self._staged: dict[tuple[str, str], list[tuple[Table, Mapping[str, Json]]]] = {}
        self._forms: dict[str, dict[str, list[str]]] = {}
        self._ids: dict[Table, dict[str, str]] = {}
        self.moves_any = False

    def may_clash(self, tables: Iterable[Table]) -> set[str]:
        """Return the types of which some tables could share an id with each other or with the store."""
        counts = Counter(entity_type for *_, entity_type in tables)
        return {name for name, count in counts.items() if count > 1 or self._forms_of(name)}

    def _forms_of(self, entity_type: str) -> dict[str, list[str]]:
        if entity_type not in self._forms:
            forms = self._forms[entity_type] = {}
            for key in self._stored.ids(entity_type):
                forms.setdefault(key.partition(identity.ORIGIN_MARK)[0], []).append(key)
        return self._forms[entity_type]

    def settle(self, table: Table, rows: list[tuple[str, Mapping[str, Json]]]) -> list[Notice]:
        """Choose the ids of a table's rows, and return the warnings about them."""
        lens, name = self._catalog.lens(table[2]), self._sources[table[0]]["name"]
        forms, comparison = self._forms_of(lens.type), _Comparison(lens, rows)
        held = {own: list(self._held(forms.get(own, ()), said, comparison)) for own, said in comparison.rows.items()}
        same, guessed = _same_data(itertools.chain.from_iterable(held.values()), name)
        ids, apart = self._ids.setdefault(table, {}), list[tuple[str, _Held]]()
        for own, found in held.items():
            fitting = [
                one
                for one in found
                if not same.isdisjoint(one.tables) or (one.is_agents and one.verdict != _Verdict.OTHER)
            ]
            taken = {one.key for one in found}
            free = (key for key in identity.forms_of_id(own) if key not in taken)
            ids[own] = key = max(fitting, key=lambda one: one.verdict).key if fitting else next(free)
            apart += [(own, found[0])] if found and not fitting else []
            forms[own] = sorted({*forms.get(own, ()), key})
            self._staged.setdefault((lens.type, key), []).extend((table, fields) for fields in comparison.rows[own])
            self.moves_any |= key != own
        warnings = []
        if guessed:
            cause = (
                f"{name}: little but the ids and the file's name shows that this is a newer export of an earlier "
                "table, whose rows it updates. If it is another table, import it under another name instead."
            )
            warnings.append(notice(cause, code="ids_joined", file=name))
        if apart:
            own, other = apart[0][0], next(iter(apart[0][1].tables.values()))
            cause = (
                f"{name}: {counted(len(apart), 'row has an id', 'rows have ids')} that another table ({other}) uses "
                f"too. Too little shows that they are the same things, so they were kept apart: {quoted(own)} is "
                f"stored as {quoted(ids[own])}. If they are the same, merge them."
            )
            warnings.append(notice(cause, code="ids_kept_apart", file=name, other_file=other, rows=len(apart)))
        return warnings

    def _held(self, keys: Iterable[str], said: list[Mapping[str, Json]], comparison: "_Comparison") -> Iterator[_Held]:
        for key in keys:
            stored = self._stored.get(comparison.lens, key)
            staged = self._staged.get((comparison.lens.type, key), [])
            if earlier := [*stored.rows, *(fields for _, fields in staged)]:
                tables: dict[Hashable, str] = {table: self._sources[table[0]]["name"] for table, _ in staged}
                tables.update(stored.files.items())
                verdict = comparison.verdict(said, earlier)
                if verdict == _Verdict.UNCLEAR and _WORD.fullmatch(key.partition(identity.ORIGIN_MARK)[0]):
                    verdict = _Verdict.SAME
                yield _Held(key, verdict, tables, stored.is_agents)

    def applied(self, draft: Draft, table: Table) -> Draft:
        """Return a row with its id as it is stored, and likewise the ids of this import's rows that it refers to."""
        lens, fields = self._catalog.lens(table[2]), dict(draft.fields)
        if (own := short_id(fields, lens)) and (key := self._ids.get(table, {}).get(own[1], own[1])) != own[1]:
            fields[own[0]] = key
        for key, field in lens.plan(tuple(fields)):
            if field and field.type == "ref":
                types = [self._catalog.lens(name).type for name in field.definition.targets]
                refs = [self._ref(one, table, types) for one in elements(fields[key])]
                if refs != list(elements(fields[key])):
                    fields[key] = refs if type(fields[key]) is list else refs[0]
        if draft.source_message:
            draft = draft._replace(source_message=self._ref(draft.source_message, table, ["message"]))
        return draft._replace(fields=fields)

    def _ref(self, ref: Json, table: Table, types: list[str]) -> Json:
        """Return the stored id of the row that a ref means: one of its own table, else of its file, else any."""
        text = str(ref).strip()
        having = [one for one, ids in self._ids.items() if text in ids and (not types or one[2] in types)]
        nearest = max(having, key=lambda one: (one[:2] == table[:2], one[0] == table[0]), default=None)
        return self._ids[nearest][text] if nearest and self._ids[nearest][text] != text else ref


def _same_data(held: Iterable[_Held], name: str) -> tuple[set[Hashable], bool]:
    """Return the earlier tables of which a file is an export, and whether only its name shows that."""
    votes: defaultdict[tuple[Hashable, str], Counter[_Verdict]] = defaultdict(Counter)
    for one in held:
        for table in one.tables.items():
            votes[table][one.verdict] += 1
    possible = {table: count for table, count in votes.items() if count[_Verdict.SAME] >= count[_Verdict.OTHER]}
    shown = {table for (table, _), count in possible.items() if 3 * count[_Verdict.SAME] >= count.total()}
    named = {table for table, file in possible if file == name}
    return shown | named, bool(named and not shown)


class _Comparison:
    """Compares the rows of one table with earlier rows that have their ids."""

    def __init__(self, lens: Lens, rows: list[tuple[str, Mapping[str, Json]]]) -> None:
        self.lens, self.rows = lens, dict[str, list[Mapping[str, Json]]]()
        for own, fields in rows:
            self.rows.setdefault(own, []).append(fields)
        self._counts: Counter[tuple[str, Hashable]] = Counter()

    def verdict(self, said: list[Mapping[str, Json]], earlier: list[Mapping[str, Json]]) -> _Verdict:
        """Tell whether the rows with one id are about what some earlier rows were."""
        if said[0] in earlier:
            return _Verdict.SAME
        pairs = itertools.product(said[:3] + said[3:][-3:], earlier[:3] + earlier[3:][-20:])
        return max(self._of_pair(self._values(new), self._values(old)) for new, old in pairs)

    def _of_pair(self, new: _Values, old: _Values) -> _Verdict:
        naming = [self.lens.name_field] if self.lens.schema else identity.NAMING
        name, old_name = (next((key for key in naming if key and key in one), "") for one in (new, old))
        is_supplement = old_name and not name and (self.lens.schema or new.keys() < old.keys())
        if new == old or is_supplement:
            return _Verdict.SAME
        shared = [key for key in new if key in old and not row_values.is_state(key, self.lens)]
        equal = {key for key in shared if new[key] == old[key] and self._is_telling(key, new[key])}
        differing = sum(new[key] != old[key] for key in shared)
        if len(equal) > differing or not equal.isdisjoint((name, *self.lens.keys)):
            return _Verdict.SAME
        if name and old_name:
            is_near = fuzz.token_set_ratio(str(new[name]), str(old[old_name])) >= _ALIKE
            is_open = is_near or len(equal) == differing > 0
            return _Verdict.SAME if is_near and len(equal) == differing > 0 else _Verdict(is_open)
        return _Verdict.UNCLEAR if equal or differing == 1 or (shared and not differing) else _Verdict.OTHER

    def _is_telling(self, key: str, value: Hashable) -> bool:
        """Tell whether only one thing in this table has a value."""
        if not self._counts:
            for said in self.rows.values():
                self._counts.update({pair for fields in said for pair in self._values(fields).items()})
        return self._counts[key, value] == 1

    def _values(self, fields: Mapping[str, Json]) -> _Values:
        own = lookups.id_key(self.lens, tuple(fields))
        return {
            field.name if field else label(key): as_text(fields[key]).casefold().strip()
            if field
            else without_spelling(fields[key])
            for key, field in self.lens.plan(tuple(fields))
            if key != own and fields[key] not in (None, "")
        }
