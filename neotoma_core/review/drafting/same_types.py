"""Finds the types that hold the same things, or nearly the same fields."""

from collections import Counter
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from neotoma_core.model.identity import NAMING
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.date_roles import role_of
from neotoma_core.model.values.text import counted, label, word_set
from neotoma_core.model.values.types import text_key
from neotoma_core.review.drafting import columns
from neotoma_core.review.drafting.columns import Column
from neotoma_core.review.drafting.same_fields import values_agree
from neotoma_core.review.drafting.wording import Wording
from neotoma_core.review.evidence import is_reserved
from neotoma_core.review.inference import similar_fields
from neotoma_core.review.inference.meanings import Relation
from neotoma_core.store import Reader, name_queries

_COMPARED = 40
_NAMES = 200
_VAGUE = word_set("note notes description details comment comments text date status state tags type kind category")
"""Fields that anything may have."""
_COMMON = _VAGUE | word_set(
    "amount price cost total value currency unit quantity rating year start end startdate enddate location address city"
    " country phone email website url owner person provider frequency duration time"
)
"""Fields that so many types have that they do not show which one it is."""


class Family(NamedTuple):
    """Types without a schema that are one, the one to keep first; the type with a schema that they are, and why."""

    types: tuple[Lens, ...]
    onto: Lens | None = None
    why: str = ""


class _Type:
    def __init__(self, reader: Reader, lens: Lens) -> None:
        self._reader, self.lens = reader, lens
        self.spellings = (lens.type, *(lens.schema.aliases if lens.schema else ()))

    @cached_property
    def columns(self) -> list[Column]:
        known = columns.admitted(self._reader, self.lens) if self.lens.schema else []
        found = known + columns.preserved(self._reader, self.lens)
        return [one for one in found if not (is_reserved(one.keys[0]) or one.is_row_number)][:_COMPARED]

    @cached_property
    def details(self) -> list[Column]:
        return [one for one in self.columns if one.labels.isdisjoint((*NAMING, self.lens.name_field))]

    @cached_property
    def names(self) -> Counter[str]:
        naming = (one for one in self.columns if one not in self.details)
        return Counter(text_key(value) for one in naming for value in one.seen.values[:_NAMES])

    @cached_property
    def shared(self) -> Counter[str]:
        """How many of its names each type has."""
        found = name_queries.types_with_names(self._reader, self.names)
        return Counter(kind for kinds in found.values() for kind in kinds)

    @cached_property
    def has_occurrences(self) -> bool:
        if self.lens.schema:
            return bool(self.lens.telling_dates) or not self.lens.by_name
        is_dated = any(one.kind == "date" and role_of(one.keys[0]) == "plain" for one in self.details)
        return is_dated or self.names.total() > len(self.names)


def families(reader: Reader, new: list[Lens], wording: Wording) -> list[Family]:
    """Group types without a schema. Each one joins a group only if it is the same as one of it, and like no other."""
    counts, types = reader.counts(), [_Type(reader, lens) for lens in new]
    types.sort(key=lambda one: (-counts[one.lens.type], min((min(c.holders) for c in one.columns), default=0)))
    known = [_Type(reader, reader.catalog.lens(name)) for name in sorted(reader.catalog.schemas)]
    found = {one: _onto(reader, one, known, counts, wording) for one in types}
    groups = {one: [one] for one in types}
    for one, other in combinations(types[:_COMPARED], 2):
        first, second = sorted((groups[one][0], groups[other][0]), key=types.index)
        is_free = first is not second and not (found[first].onto and found[second].onto)
        if is_free and (why := _why_same(other, one, counts, wording)):
            joined = groups[first] + groups[second]
            groups |= dict.fromkeys(joined, joined)
            kept = found[second] if found[second].onto else found[first]
            found[first] = Family(tuple(member.lens for member in joined), kept.onto, f"{kept.why} {why}".strip())
    return [found[one] for one in types if groups[one][0] is one]


def _onto(reader: Reader, new: _Type, known: list[_Type], counts: dict[str, int], wording: Wording) -> Family:
    target = similar_fields.like_type(new.lens.type, reader.catalog)
    if target and (fields := [column.keys[0] for column in new.columns if target.field(column.keys[0])]):
        return Family((new.lens,), target, f"The name is another for {target.type}, which knows {', '.join(fields)}.")
    fitting = [(one.lens, why) for one in known if (why := _why_same(new, one, counts, wording))]
    return Family((new.lens,), *fitting[0]) if len(fitting) == 1 else Family((new.lens,))


def _why_same(new: _Type, other: _Type, counts: dict[str, int], wording: Wording) -> str:
    """Return what shows that a type without a schema is another type, or nothing."""
    relation, lens = wording.of_types(new.spellings, other.spellings), other.lens
    things, both = new.shared[lens.type], f"{new.lens.type} and {lens.type}"
    admitted = [one for one in new.details if lens.field(one.keys[0])]
    if relation == Relation.OPPOSED or (
        lens.schema and not (things or relation >= Relation.RELATED or len(admitted) > 1)
    ):
        return ""
    is_related = relation >= Relation.RELATED
    pairs = [(one, twin) for one in new.details if (twin := _twin(one, other, wording, is_related=is_related))]
    matched = [one for one in new.details if one in admitted or one in dict(pairs)]
    telling = [one for one in matched if one.labels.isdisjoint(_VAGUE)]
    if relation == Relation.SAME and (things or matched):
        return f"{both} are words for one thing, and have {'entities' if things else 'fields'} in common."
    if new.has_occurrences == other.has_occurrences:
        codes = sum(len(a.folded & b.folded) for a, b in pairs if a.kind in ("code", "email") and _are_keys(a, b))
        fewer = min(counts[new.lens.type], counts.get(lens.type, 0), _NAMES)
        is_alike = len(matched) * 3 >= min(len(new.details), len(other.details))
        if (same := max(things, codes)) and same * 2 >= fewer and telling and is_alike and (things or len(pairs) > 1):
            return f"{both} have {counted(same, 'entity', 'entities')} and the field {telling[0].keys[0]} in common."
    rare = [one for one in matched if one.labels.isdisjoint(_COMMON)]
    sizes = len(new.details), max(len(other.details), len(matched))
    is_near = len(matched) >= max(3, 0.75 * (sizes[0] if lens.schema else min(sizes)), 0.5 * max(sizes))
    shares_values = any(a.folded & b.folded for a, b in pairs if a in rare and a.kind == "text")
    is_backed = shares_values or len(rare) > 3 or relation == Relation.RELATED or matched == admitted == new.details
    if is_near and len(rare) > 1 and is_backed and relation != Relation.DIFFERENT:
        return f"{both} have nearly the same fields: {', '.join(one.keys[0] for one in matched)}."
    return ""


def _twin(column: Column, other: _Type, wording: Wording, *, is_related: bool) -> Column | None:
    """Return another type's column of the same name, or one whose name and values show it to be the same."""
    if same := next((one for one in other.details if label(column.keys[0]) in one.labels), None):
        return same
    for one in (one for one in other.details if one.kind == column.kind or {one.kind, column.kind} == {"text", "ref"}):
        relation = wording.of_fields(column.keys, one.keys)
        is_alike = relation == Relation.RELATED and one.kind == column.kind and values_agree(column, one)
        # One owner has many things, so a shared text counts only between types whose names are related.
        shares = (one.kind == "code" or (is_related and one.kind == "text")) and one.folded & column.folded
        if relation == Relation.SAME or is_alike or (shares and relation != Relation.OPPOSED):
            return one
    return None


def _are_keys(*both: Column) -> bool:
    return all(len(one.texts) == len(one.seen.held) for one in both)
