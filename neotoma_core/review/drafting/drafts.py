"""Puts the evidence together: the columns that a type, or several types that are one, would have as fields."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from neotoma_core.model.identity import NAMING
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.schema.definition import MAX_NAME, RESERVED_KEYS, Field
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import label, slug
from neotoma_core.model.values.types import text_key
from neotoma_core.review.drafting import columns, same_fields, same_types
from neotoma_core.review.drafting.columns import Column
from neotoma_core.review.drafting.references import Names
from neotoma_core.review.drafting.same_types import Family
from neotoma_core.review.drafting.wording import Wording
from neotoma_core.review.evidence import is_reserved
from neotoma_core.review.inference.similar_fields import SAME, like_field
from neotoma_core.store import Reader, decision_queries, queries


class Drafts:
    """What one state of the store would make of its preserved values.

    A field or a type that the owner has rejected, or that is named in `apart`, joins no other.
    """

    def __init__(self, reader: Reader, apart: Iterable[str] = ()) -> None:
        self._apart = set(map(label, apart))
        self._reader, self._wording, self._names = reader, Wording(reader), Names(reader, self._kept_as)
        self.stamps, self.verdicts = queries.stamps(reader), decision_queries.verdicts(reader)

    @cached_property
    def _counts(self) -> dict[str, int]:
        return self._reader.counts()

    @cached_property
    def families(self) -> list[Family]:
        """The types without a schema, those that are one together."""
        lenses = map(self._reader.catalog.lens, self.stamps)
        new = [lens for lens in lenses if not lens.schema and columns.preserved(self._reader, lens)]
        wanted = [lens for lens in new if self.verdicts.get(suggestion_id("type", lens.type)) != "rejected"]
        wanted = [lens for lens in wanted if label(lens.type) not in self._apart]
        return same_types.families(self._reader, wanted, self._wording) if wanted else []

    def family_of(self, lens: Lens) -> Family:
        """Return the family that a type leads, or else the type alone."""
        return next((one for one in self.families if one.types[0].type == lens.type), Family((lens,)))

    def _kept_as(self, entity_type: str) -> str:
        if self._reader.catalog.lens(entity_type).schema:
            return entity_type
        family = next((one for one in self.families if any(lens.type == entity_type for lens in one.types)), None)
        return (family.onto or family.types[0]).type if family else entity_type

    def of_type(self, lens: Lens) -> list[Column]:
        """Return the columns that a type with a schema lacks. One that is `known` joins that field."""
        alone, others = list[Column](), list[Column]()
        for column in map(self._names.with_ref, columns.preserved(self._reader, lens)):
            is_rejected = self.verdicts.get(suggestion_id("field", lens.type, label(column.keys[0]))) == "rejected"
            (alone if is_rejected or is_reserved(column.keys[0]) else others).append(column)
        return alone + self._folded(others, lens, [], self._counts.get(lens.type, 0))

    def of_family(self, family: Family) -> list[Column]:
        """Return the columns of some types without a schema."""
        by_label: dict[str, Column] = {}
        same = self._same_things(family)
        for column in (one for lens in family.types for one in columns.preserved(self._reader, lens)):
            if same:
                column = replace(column, holders=frozenset(same.get(number, number) for number in column.holders))
            if not is_reserved(key := label(column.keys[0])):
                by_label[key] = by_label[key].joined(column) if key in by_label else column
        count = sum(self._counts.get(lens.type, 0) for lens in (*family.types, *filter(None, [family.onto])))
        found = list(map(self._names.with_ref, by_label.values()))
        onto = family.onto
        read = [one for one in found if onto and onto.field(one.keys[0])]
        return read + self._folded([one for one in found if one not in read], onto, family.types, count - len(same))

    def _same_things(self, family: Family) -> dict[int, int]:
        """Return, for the entities that share their name with one of another type, that one's number."""
        first: dict[str, int] = {}
        same = {}
        for lens in family.types if len(family.types) > 1 else ():
            named = (one for one in columns.preserved(self._reader, lens) if one.keys[0] in NAMING)
            for column in (one for one in named if len(one.texts) == len(one.seen.held)):
                for row in column.seen.held:
                    if first.setdefault(text_key(row.value), row.entity) != row.entity:
                        same[row.entity] = first[text_key(row.value)]
        return same

    def _folded(self, new: list[Column], lens: Lens | None, others: Iterable[Lens], count: int) -> list[Column]:
        types = [*(one.type for one in others), *((lens.type, *lens.schema.aliases) if lens and lens.schema else ())]
        known = columns.admitted(self._reader, lens) if lens and new else []
        # A known synonym of a field, or a slip, is offered as that field whatever else it resembles.
        synonyms = [one for one in new if lens and like_field(one.keys[0], lens)[1] >= SAME]
        claimed = [one for one in new if one.labels & self._apart or one in synonyms]
        free = [one for one in new if one not in claimed]
        found = []
        for column in same_fields.folded([*known, *free], types, count, self._wording, self._names.with_ref):
            if not column.known:
                found.append(column)
            else:
                found += [replace(one, known=column.known) for one in free if one.keys[0] in column.keys]
        place = {one.keys[0]: number for number, one in enumerate(new)}
        return sorted(claimed + found, key=lambda one: place[one.keys[0]])


def under(reader: Reader, lens: Lens, keys: list[str]) -> Column:
    """Return the column under some spellings of one key, on its own."""
    return Names(reader).with_ref(columns.under(reader, lens, keys, {}))


def named_field(column: Column, taken: Iterable[str]) -> tuple[str, Field]:
    """Return a usable name for a column, and its field, which answers to each of the column's keys."""
    unusable = {label(name) for name in (*RESERVED_KEYS, *taken)}
    name = slug(slug(column.keys[0])[: MAX_NAME - 10]) or "column"
    while label(name) in unusable:
        name += "_2"
    aliases = {label(key): key for key in reversed(column.keys) if label(key) != label(name)}
    return name, column.field.model_copy(update={"aliases": list(reversed(aliases.values()))})


def folds_in(column: Column) -> list[str]:
    """Return a column's keys that are no mere spellings of its first."""
    return list({label(key): key for key in column.keys if label(key) != label(column.keys[0])}.values())
