"""Keeps the rows of one file apart, and leads each back to the entity that it gave in an earlier import."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import groupby
from typing import TypeAlias

import orjson

from neotoma_core.model import identity
from neotoma_core.model.history import Refs
from neotoma_core.model.identity import NAMING, Marks, Match, row_values
from neotoma_core.model.identity.row_values import RowValues, disagreements
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens, LensField, Reading, ref_text
from neotoma_core.model.values.text import Json, label
from neotoma_core.model.values.types import Key, elements, text_key
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import names
from neotoma_core.store.write.identity.matching import Matcher
from neotoma_core.store.write.writer import Writer

Row: TypeAlias = tuple[Draft, bool]
"""A record, and whether it is an extra: one that no row stands for, such as the contact for a mail's sender."""


class Namesakes:
    """What earlier files said of the entities that have one name."""

    def __init__(self, numbers: list[int]) -> None:
        self.numbers = numbers
        self.given: dict[int, set[tuple[tuple[str, Key], Key]]] = {}
        self.holders: dict[tuple[tuple[str, Key], Key], set[int]] = {}
        self.joined: set[int] = set()
        """The entities that several rows of one file went into."""

    def given_all(self, values: RowValues) -> set[int]:
        """Return the entities that were given every value of a row."""
        fewest, *others = sorted((self.holders.get(one, set()) for one in values.items()), key=len) or [set(self.given)]
        return fewest.intersection(*others)

    def resembled(self, values: RowValues, lens: Lens) -> list[tuple[int, int]]:
        """Return the entities that alone were given some of a row's values, each with how many, the best first."""
        found = (self.holders.get(one, ()) for one in values.items() if not row_values.is_state(one[0][0], lens))
        return Counter(number for numbers in found if len(numbers) == 1 for number in numbers).most_common(2)


class FileRows:
    """Decides which namesake, if any, each row of an import belongs to."""

    def __init__(self, writer: Writer, matcher: Matcher) -> None:
        self._writer, self._entities, self._matcher = writer, writer.entities, matcher
        self._first = self._flushed = 0
        self._taken: dict[int, bytes] = {}
        """For each entity from before this file, the time and the fields of the last row that went to it."""
        self._targets: dict[tuple[str, str], str] = {}
        self._namesakes: dict[str, Namesakes] = {}
        self._row: Draft | None = None
        self._decided: Match | None = None

    def arranged(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows in the order in which to write them.

        It must see every row whole, also one that will be left out as nothing new, since that row takes its entity.
        Each row must be written before the next is asked for.
        """
        for (_, entity_type), group in groupby(rows, lambda row: (row[0].notes["source"], row[0].type)):
            lens = self._entities.catalog.lens(entity_type or "")
            self._first, self._taken, self._namesakes, self._targets = self._writer.next_seq, {}, {}, {}
            has_past = bool(entity_type and lens.by_name) and self._has_entities(lens)
            waiting: list[Row] = []
            for draft, is_extra in group:
                self._row, self._decided = None if is_extra or draft.entity_id else draft, None
                if has_past and self._row and not self._settle(draft, lens):
                    waiting.append((draft, is_extra))
                else:
                    yield draft, is_extra
            # Unchanged rows have taken their entities. Of the others, the one most like an earlier row chooses first.
            waiting.sort(key=lambda row: -self._likeness(row[0], lens))
            for draft, is_extra in waiting:
                self._row, self._decided = draft, None
                self._settle_changed(draft, lens)
                yield draft, is_extra
        self._row, self._decided = None, None

    def match(self, reading: Reading, marks: Marks, lens: Lens, at: int | None) -> Match:
        """Find the entity for a record, which is the row that was last yielded if it is one of an import."""
        if not self._row:
            return self._matcher.match(reading, marks, lens, at)
        if self._decided and self._decided.mark:
            return self._decided
        match = self._find(reading, marks, lens, at)
        if match.entity is not None and lens.by_name:
            self._note_taken(match.entity, self._row)
        return match

    def _find(self, reading: Reading, marks: Marks, lens: Lens, at: int | None) -> Match:
        values: list[RowValues] = []

        def is_another_row(number: int) -> bool:
            values[:] = values or [row_values.of_reading(reading, lens)]
            is_ruled_out = self._decided is not None and number < self._first
            return is_ruled_out or self._has_another_row(number, values[0], lens, at)

        return self._matcher.match(reading, marks, lens, at, is_another_row)

    def _has_entities(self, lens: Lens) -> bool:
        return bool(self._entities.slots.find(lens.type, Role.MARK, lens.by_name or ""))

    def _has_another_row(self, number: int, values: RowValues, lens: Lens, at: int | None) -> bool:
        """Tell whether an entity has a row of this file that disagrees, and that is no other step of a change log."""
        if number >= self._first:
            entity = self._entities.candidate(number)
            when = None if entity.state.latest == self._writer.recorded_at else entity.state.latest
            other = row_values.of_snapshot(entity.snapshot, lens)
        elif number in self._taken:
            when, fields = orjson.loads(self._taken[number])
            other = row_values.of_reading(self._reading(fields, lens)[0], lens)
        else:
            return False
        return (at == when or None in (at, when)) and bool(disagreements(values, other))

    def _settle(self, draft: Draft, lens: Lens) -> bool:
        """Find a row's entity if the rest of the file cannot bear on it, and tell whether that is so."""
        name, holders = self._earlier(draft, lens)
        if not holders or self._settle_by_key(draft, lens):
            return True
        reading = self._reading(draft.fields, lens)[0]
        values = row_values.of_reading(reading, lens)
        if len(holders) == 1 and holders[0] not in self._taken:
            held = row_values.of_snapshot(self._entities.candidate(holders[0]).snapshot, lens)
            if not disagreements(values, held):
                self._note_taken(holders[0], draft)
                return True
        namesakes = self._namesakes_of(name, holders, lens)
        ranked = []
        for number in namesakes.given_all(self._as_written(draft, lens)):
            is_other = self._has_another_row(number, values, lens, draft.at)
            if not is_other or number in namesakes.joined:
                size = len(namesakes.given[number])
                ranked.append((is_other, number in self._taken, self._entities.candidate(number).deleted, size, number))
        if not ranked:
            return False
        match = self._by_name(min(ranked)[-1], name, identity.marks_said(reading, lens), lens)
        return self._take(match._replace(by_name_alone=not values), draft)

    def _settle_by_key(self, draft: Draft, lens: Lens) -> bool:
        keys = _identifying_keys(lens, tuple(draft.fields))[1]
        if not keys or not (match := identity.match_key(self._marks(draft, keys, lens), lens, self._entities)).mark:
            return False
        return self._take(match, draft)

    def _marks(self, draft: Draft, keys: list[str], lens: Lens) -> Marks:
        said = {key: draft.fields[key] for key in keys}
        return identity.marks_said(lens.read(said, {}, self._writer.author.zone), lens)

    def _settle_changed(self, draft: Draft, lens: Lens) -> None:
        """Find the entity of a row that no earlier file had: it is a row that changed, or a new one."""
        if self._settle_by_key(draft, lens):
            return
        (name, holders), (reading, refs) = self._earlier(draft, lens), self._reading(draft.fields, lens)
        marks = identity.with_ref_texts(identity.marks_said(reading, lens), refs, lens)
        values = row_values.of_reading(reading, lens)
        namesakes = self._namesakes_of(name, holders, lens)
        ranked = namesakes.resembled(self._as_written(draft, lens), lens)
        if len(namesakes.given) > 1 and ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]):
            number = ranked[0][0]
            is_free = not self._has_another_row(number, values, lens, draft.at)
            is_alike = self._differences(number, values, lens) <= ranked[0][1]
            if is_free and is_alike and self._matcher.fits(number, reading, marks, lens, draft.at):
                self._take(self._by_name(number, name, marks, lens), draft)
                return
        match = self._find(reading, marks, lens, draft.at)
        if match.entity is None or match.entity >= self._first:
            return
        # Where earlier files held several rows of this name, one that differs from the last left over is one more.
        is_guess = match.by_name_alone and len(namesakes.given) > 1 and match.entity in namesakes.given
        if is_guess and draft.at is None and self._differences(match.entity, values, lens):
            self._decided = identity.NEW
        else:
            self._take(match, draft)

    def _differences(self, number: int, values: RowValues, lens: Lens) -> int:
        held = row_values.of_snapshot(self._entities.candidate(number).snapshot, lens)
        return sum(not row_values.is_state(name, lens) for name in disagreements(values, held))

    def _likeness(self, draft: Draft, lens: Lens) -> int:
        if len(holders := self._earlier(draft, lens)[1]) > identity.CROWD:
            return 0
        values = row_values.of_reading(self._reading(draft.fields, lens)[0], lens)
        held = (row_values.of_snapshot(self._entities.candidate(number).snapshot, lens) for number in holders)
        return max((len(values.items() & one.items()) for one in held), default=0)

    def _take(self, match: Match, draft: Draft) -> bool:
        self._decided = match
        self._note_taken(match.entity or 0, draft)
        return True

    def _note_taken(self, number: int, draft: Draft) -> None:
        if number < self._first:
            earlier = orjson.loads(self._taken[number])[1] if number in self._taken else {}
            said = {key: value for key, value in draft.fields.items() if value not in (None, "")} if earlier else None
            self._taken[number] = orjson.dumps((draft.at, earlier | said if said else draft.fields))

    def _by_name(self, number: int, name: str, marks: Marks, lens: Lens) -> Match:
        held, field = identity.marks_held(self._entities.candidate(number).snapshot, lens), lens.by_name or ""
        reason = field if name in held.get(field, ()) else f"former {field}"
        return Match(number, reason, (field, name), by_name_alone=not identity.shared_values(marks, held, lens))

    def _earlier(self, draft: Draft, lens: Lens) -> tuple[str, list[int]]:
        """Return a row's name, and the entities from before this file that have had it."""
        field = lens.by_name or ""
        keys, own = _identifying_keys(lens, tuple(draft.fields))[0], lens.fields.get(field)
        if len(keys) == 1 and type(text := draft.fields[keys[0]]) is str and (own is None or own.type == "text"):
            name = text_key(text)  # As `_marks` would give, at a fraction of the cost.
        else:
            name = self._marks(draft, keys, lens).get(field, [""])[0]
        if known := self._namesakes.get(name):
            return name, known.numbers
        return name, [number for number in self._entities.holders(lens.type, field, name) if number < self._first]

    def _reading(self, fields: Mapping[str, Json], lens: Lens) -> tuple[Reading, Refs]:
        """Read a row as it will be written, but without starting the targets of its refs."""
        refs: dict[str, dict[str, str]] = {}
        for key, field in lens.plan(tuple(fields)) if lens.refs else ():
            if field and field.type == "ref":
                for text in filter(None, map(ref_text, elements(fields[key]))):
                    if target := self._target(text, field):
                        refs.setdefault(key, {})[text] = target
        return lens.read(fields, refs, self._writer.author.zone), refs

    def _target(self, text: str, field: LensField) -> str | None:
        if (field.name, text) not in self._targets:
            if len(found := names.targets(self._writer.db, self._entities, text, field)) != 1:
                return None
            self._targets[field.name, text] = found[0].id
        return self._targets[field.name, text]

    def _as_written(self, draft: Draft, lens: Lens) -> RowValues:
        """Return a row's values with its refs as text, which stays the same when their targets change."""
        return row_values.of_reading(lens.read(draft.fields, {}, self._writer.author.zone), lens)

    def _namesakes_of(self, name: str, holders: list[int], lens: Lens) -> Namesakes:
        if name not in self._namesakes:
            namesakes = self._namesakes[name] = Namesakes(holders)
            if self._flushed < self._first:  # The earlier files of a folder may not be in the log yet.
                self._writer.flush()
                self._flushed = self._first
            for number in holders:
                entries = self._past.entries(self._entities.candidate(number).id, lens)
                rows = [one for one in entries if "source" in one.payload and one.seq < self._first]
                rows = [one for one in rows if one.payload.get("match") != "named by a ref"]
                for row in rows:
                    said = row_values.of_reading(lens.read(row.fields, {}, self._writer.author.zone), lens).items()
                    namesakes.given.setdefault(number, set()).update(said)
                    for one in said:
                        namesakes.holders.setdefault(one, set()).add(number)
                if len({row.payload["source"] for row in rows}) < len(rows):
                    namesakes.joined.add(number)
        return self._namesakes[name]

    @cached_property
    def _past(self) -> Past:
        return Past(self._writer.db)


@lru_cache(maxsize=256)
def _identifying_keys(lens: Lens, keys: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return those of a row's keys that name it and, if any is a key of its type, those that matching by key reads."""
    meant = {key: field.name if field else "" if lens.schema else label(key) for key, field in lens.plan(keys)}
    naming = [key for key, name in meant.items() if name in ([lens.by_name] if lens.schema else NAMING)]
    keying = [key for key, name in meant.items() if name in (*lens.keys, label(EXTERNAL_ID))]
    return naming, keying and naming + keying
