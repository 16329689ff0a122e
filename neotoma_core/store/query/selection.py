"""Turns conditions into SQL that selects entities from the value index."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model import filters
from neotoma_core.model.filters import Condition, Where
from neotoma_core.model.identity import ORIGIN_MARK
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.phrases import Phrase, holds
from neotoma_core.model.values.text import as_text, fold, label, slug
from neotoma_core.model.values.types import LONG_KEY, elements, text_key
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections import states
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query import names
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.story.past_values import PREFIX, PastValues

_FEW = 5_000


class Sql(NamedTuple):
    """A piece of SQL with its parameters."""

    text: str
    parameters: tuple[object, ...] = ()


def joined(separator: str, parts: Iterable[Sql]) -> Sql:
    """Join pieces of SQL."""
    parts = list(parts)
    return Sql(separator.join(part.text for part in parts), tuple(p for part in parts for p in part.parameters))


def _listing(numbers: Iterable[int]) -> Sql:
    return Sql("select value as entity from json_each(?)", (listed(numbers),))


class _Test(NamedTuple):
    """A condition: the entities that have its value, whether those are unwanted, and the field if it must be read."""

    having: Sql
    is_negative: bool
    reads: LensField | None


class Selection:
    """The live entities of one type that fit some conditions, now or, with `past`, at an earlier time."""

    def __init__(
        self, reader: Reader, lens: Lens, where: Where, among: Collection[int] | None, past: PastValues | None = None
    ) -> None:
        self._reader, self.lens, self.past = reader, lens, past
        self.filtered: list[LensField] = []
        self.unlinked: list[int] = []
        self._among = None if among is None else set(among)
        self._tests: list[_Test] = []
        for condition in filters.parse(where):
            field = self.field(condition.field)
            self.filtered.append(field)
            # A ref's unresolved text is compared as it is written, and any value is enough for `field!=`.
            reads = field if condition.text and field.type != "ref" else None
            self._tests.append(_Test(self._having(field, condition), filters.is_negative(condition), reads))
        wanted = [test.having for test in self._tests if not test.is_negative]
        unwanted = [test.having for test in self._tests if test.is_negative]
        self.is_whole_type = not (wanted or unwanted) and among is None and past is None
        if not wanted:
            everyone = Sql(f"select n as entity from entities where status = {LIVE} and type = ?", (lens.type,))
            wanted.append(_listing({*reader.db.numbers(*everyone), *past.replayed}) if past else everyone)
        self._wanted, self._unwanted = wanted, unwanted

    @cached_property
    def sql(self) -> Sql:
        """A query for the entities, with the one column `entity`."""
        return self._wanted[0] if self.is_whole_type else _listing(sorted(self.numbers))

    @cached_property
    def numbers(self) -> set[int]:
        """The entities. Sets intersect several times quicker than SQLite's temporary tables."""
        found = self._among
        for part in self._wanted:
            found = set(self._fitting(part, None)) if found is None else found.intersection(self._fitting(part, found))
        assert found is not None
        return found.difference(*(self._fitting(part, found) for part in self._unwanted))

    def _fitting(self, part: Sql, among: set[int] | None) -> list[int]:
        """Return the entities that fit one condition, looking only at those still in question if they are few."""
        if among is not None and len(among) <= _FEW:
            part = Sql(f"select entity from ({part.text}) where entity in {IN_LIST}", (*part.parameters, listed(among)))
        return self.having(*part)

    def having(self, text: str, parameters: tuple[object, ...]) -> list[int]:
        """Return the entities that a query of the value index gives, each judged by the values that it had."""
        found = self._reader.db.numbers(text, parameters)
        if not (past := self.past):
            return found
        then = self._reader.db.numbers(PREFIX + text, parameters) if past.replayed else []
        return [n for n in found if n not in past.stale] + [n for n in then if n in past.replayed]

    def _column(self, text: str, parameters: tuple[object, ...]) -> list[Any]:
        """Return the first values of a query of the value index, with those that it gives for the past."""
        return [
            one
            for prefix in ("", PREFIX)[: 1 + bool(self.past)]
            for one in self._reader.db.column(prefix + text, parameters)
        ]

    @property
    def parts(self) -> list[tuple[str, Sql]]:
        """The entities, in the parts whose values stand in one table: what to put before a query, and its listing."""
        if not (self.past and (then := self.numbers.intersection(self.past.replayed))):
            return [("", self.sql)]
        return [("", _listing(sorted(self.numbers - then))), (PREFIX, _listing(sorted(then)))]

    def entity(self, number: int) -> Tracked:
        """Return an entity with the values by which it was chosen."""
        return (self.past and self.past.replayed.get(number)) or self._reader.entities.candidate(number)

    @property
    def observed_later(self) -> int:
        """How many records of the type are dated by the time asked for, but were first observed after it."""
        return self.past.as_of.observed_later(self.past.stale - self.past.replayed.keys()) if self.past else 0

    def field(self, field: str) -> LensField:
        """Return a field, or refuse with the nearest one or with the suggestion that would admit it."""
        lens = self.lens
        if lens.field(field) is None and (held := self._preserved_as(field)):
            suggestion = (
                suggestion_id("field", lens.type, label(held)) if lens.schema else suggestion_id("type", lens.type)
            )
            rejected = self._reader.db.value(
                "select verdict = 'rejected' from decisions join changes on changes.id = change"
                " where suggestion = ? and not undone order by decisions.seq desc",
                (suggestion,),
            )
            fix = (
                f"Its suggestion {suggestion} was rejected; `neotoma search` still finds the values."
                if rejected
                else f"A suggestion to admit it is pending: `neotoma review approve {suggestion}`."
            )
            fix += " Pass --preserved to read the values as they are."
            cause = f"{slug(field) or field} is preserved on {lens.type}, but is not in its schema."
            raise NeotomaError(
                cause, code="field_preserved", fix=fix, suggestion_id=suggestion, rejected=bool(rejected)
            )
        return lens.require(field)

    def _preserved_as(self, field: str) -> str | None:
        held = self._reader.db.column(
            "select name from slots where type = ? and role = ? and exists (select 1 from vals where slot = slots.id)",
            (self.lens.type, Role.PRESERVED),
        )
        return next((name for name in held if label(name) == label(field)), None)

    def slot(self, field: LensField, role: Role = Role.FIELD) -> int:
        """Return the slot of a field's values, or of its unreadable ones."""
        then = self.past.slots.get((role, field.name), 0) if self.past else 0
        return then or self._reader.slots.find(self.lens.type, role, field.name)

    def unreadable(self, also: Iterable[LensField] = ()) -> set[int]:
        """Return the entities that no condition rules out, but that one of them, or `linked_to`, could not judge.

        Those of the selection whose value for a field in `also` cannot be read are among them.
        """
        doubts = [self._preserving(test.reads) if test.reads else set() for test in self._tests]
        unlinked = set(self.unlinked).difference(self._among or ())
        left = unlinked.union(*doubts)
        if self._among is not None:
            left &= self._among | unlinked
        unjudged = set(unlinked)
        for test, doubtful in zip(self._tests, doubts, strict=True):
            having = set(self._fitting(test.having, left)) if left else set()
            if test.reads and (test.reads.list or not test.is_negative):
                doubtful -= having  # What could be read has settled it.
            left &= doubtful | (left - having if test.is_negative else having)
            unjudged |= doubtful
        unread = set[int]().union(*map(self._preserving, also))
        return (left & unjudged) | (unread & self.numbers if unread and not self.is_whole_type else unread)

    def _preserving(self, field: LensField) -> set[int]:
        slot = self.slot(field, Role.PRESERVED)
        return set(self.having("select entity from vals where slot = ?", (slot,)))

    def _having(self, field: LensField, condition: Condition) -> Sql:
        operator, text = filters.checked_operator(condition, field), condition.text
        slot, preserved_slot = self.slot(field), self.slot(field, Role.PRESERVED)
        if not text:
            return Sql("select entity from vals where slot in (?, ?)", (slot, preserved_slot))
        if operator == ":":
            return self._holding(field, filters.phrases(text, field), slot, preserved_slot)
        if field.type == "ref":
            return self._referring(field, operator, text, slot, preserved_slot)
        texts = filters.spellings(text, field)
        if operator == "~":
            test = self._containing(field, texts[0])
        elif field.type == "datetime":
            test = self._in_time(operator, str(filters.key_of(texts[0], field, self._reader.zone)))
        else:
            keys = tuple(filters.key_of(one, field, self._reader.zone) for one in texts)
            any_of = Sql(f"value in ({','.join('?' * len(keys))})", keys)
            test = any_of if operator == "=" else Sql(f"value {operator} ?", (keys[0],))
            if operator == "=" and field.name == EXTERNAL_ID:  # Also the rows that other tables have under this id.
                others = (
                    Sql("value between ? and ?", (f"{key}{ORIGIN_MARK}0", f"{key}{ORIGIN_MARK}:")) for key in keys
                )
                test = joined(" or ", [test, *others])
        return Sql(f"select entity from vals where slot = ? and ({test.text})", (slot, *test.parameters))

    def _holding(self, field: LensField, phrases: list[Phrase], slot: int, preserved_slot: int) -> Sql:
        """Match the entities whose value holds some words: for a ref, its target's name or its unresolved text."""
        keys, found = "select distinct value from vals where slot = ?", set[int]()
        having = f"select entity from vals where slot = ? and value in {IN_LIST}"
        if field.type == "ref":
            named = listed(one for one, name in self._targets(slot) if holds(name, phrases))
            found.update(self.having(having, (slot, named)))
            slot = preserved_slot
        held = self._column(keys, (slot,))
        # The index holds only the start of a long text, and a phone number without its spaces.
        partial = {key for key in held if len(key) > LONG_KEY or field.type == "phone"}
        found.update(self.having(having, (slot, listed(k for k in held if k not in partial and holds(k, phrases)))))
        for number in self.having(having, (slot, listed(partial))):
            snapshot = self.entity(number).snapshot
            value = (snapshot.preserved if field.type == "ref" else snapshot.fields).get(field.name)
            if any(holds(as_text(element), phrases) for element in elements(value)):
                found.add(number)
        return _listing(found)

    def _targets(self, slot: int) -> list[tuple[str, str]]:
        """Return the id and the present name of each entity that a ref field leads to."""
        ids = self._column("select distinct value from vals where slot = ?", (slot,))
        return list(self._reader.names(ids).items())

    def _referring(self, field: LensField, operator: str, text: str, slot: int, preserved_slot: int) -> Sql:
        """Match the entities that a name leads to, and the same text where it was left unresolved."""
        reader, texts = self._reader, filters.spellings(text, field)
        if operator == "~":
            ids = [one for one, name in self._targets(slot) if fold(texts[0]) in fold(name)]
            preserved = Sql("instr(value, ?)", (fold(texts[0]),))
        else:
            types = field.definition.targets or names.all_types(reader.db)
            found = list(filter(None, [reader.entities.surviving(texts[0])]))
            ids = [
                entity.id for entity in found or [e for one in texts for e in names.called(reader.entities, one, types)]
            ]
            ids += self.past.as_of.merged_since(ids) if self.past else []
            preserved = Sql(f"value in {IN_LIST}", (listed(map(text_key, texts)),))
        return Sql(
            f"select entity from vals where (slot = ? and value in {IN_LIST}) or (slot = ? and {preserved.text})",
            (slot, listed(ids), preserved_slot, *preserved.parameters),
        )

    def _containing(self, field: LensField, text: str) -> Sql:
        needle = filters.needle(text, field)

        def contains(number: int, state: str, name: str, wanted: str) -> bool:
            then = self.past.replayed.get(number) if self.past else None
            value = (then.snapshot if then else snapshot_of(states.decode(state), self.lens)).fields.get(name)
            return any(wanted in fold(as_text(element)) for element in elements(value))

        # The index holds only the start of a long text, so those are read from their entities.
        self._reader.db.connection.create_function("contains", 4, contains)
        folded = "value" if field.type == "text" else "lower(value)"
        return Sql(
            f"case when length(value) <= {LONG_KEY} then instr({folded}, ?)"
            " else contains(entity, (select state from entities where n = entity), ?, ?) end",
            (needle, field.name, needle),
        )

    def _in_time(self, operator: str, key: str) -> Sql:
        """Compare a field that mixes all-day dates and instants. A day is the reader's, and a date is its start."""
        day, at_midnight, first, after = filters.day_and_instants(key, self._reader.zone)
        if at_midnight:
            days = Sql(f"value {operator} ?", (day,))
        else:
            days = Sql({"<": "value <= ?", ">": "value > ?", "=": "? is null"}[operator[0]], (day,))
        if after is None:
            instants = Sql(f"value {operator} ?", (first,))
        elif operator == "=":
            instants = Sql("value >= ? and value < ?", (first, after))
        else:
            instants = Sql(
                f"value {'<' if '<' in operator else '>='} ?", (after if operator in ("<=", ">") else first,)
            )
        return Sql(
            f"case length(value) when 10 then {days.text} else {instants.text} end",
            (*days.parameters, *instants.parameters),
        )
