"""Finds the columns that never occur together and mean the same. A wrong fold is worse than none."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import combinations

from neotoma_core.model.identity import NAMING
from neotoma_core.model.values.date_roles import role_of
from neotoma_core.model.values.text import as_text, fold, label
from neotoma_core.review.drafting.columns import Column
from neotoma_core.review.drafting.wording import Wording
from neotoma_core.review.inference.meanings import Relation, are_start_and_end
from neotoma_core.review.inference.name_hints import hint

_COMPARED = 60
"""Only so many columns, the commonest, are compared in pairs."""
_NEARLY_ALL = 0.8
_SAME_SIZE = 3
"""The factor by which two ranges of numbers may lie apart."""
_MEASURE = re.compile(r"\d[\d.,]* ?(\D{1,12})")
_AS_TEXT = ({"text", "ref"}, {"text", "code"}, {"number", "code"}, {"phone", "code"})


def folded(
    columns: list[Column], types: list[str], entities: int, wording: Wording, typed: Callable[[Column], Column]
) -> list[Column]:
    """Return columns with those that mean the same joined, the surest first. `typed` settles a joined one's type."""
    columns, rest = columns[:_COMPARED], columns[_COMPARED:]
    scores: dict[tuple[Column, Column], int] = {}
    while True:
        pairs = list(combinations(columns, 2))
        scores = {pair: scores[pair] if pair in scores else _score(*pair, types, entities, wording) for pair in pairs}
        ranked = sorted((pair for pair in pairs if scores[pair]), key=lambda pair: -scores[pair])
        best = next((pair for pair in ranked if not _has_rival(pair, ranked, scores)), None)
        if best is None:
            return columns + rest
        head, other = sorted(best, key=lambda one: (not one.known, -len(one.holders), min(one.holders)))
        columns = [typed(head.joined(other)) if one is head else one for one in columns if one is not other]


def _has_rival(
    pair: tuple[Column, Column], ranked: list[tuple[Column, Column]], scores: dict[tuple[Column, Column], int]
) -> bool:
    """Tell whether one of two columns fits a third as well, which cannot be the same as the other."""
    rivals = ({*pair} ^ {*other} for other in ranked if scores[other] >= scores[pair])
    return any(len(two) == 2 and (_occur_together(*two) or all(one.known for one in two)) for two in rivals)


def _occur_together(one: Column, other: Column) -> bool:
    if one.labels & other.beside or other.labels & one.beside:
        return True
    return not {row.seq for row in one.seen.held}.isdisjoint(row.seq for row in other.seen.held)


def _score(one: Column, other: Column, types: list[str], entities: int, wording: Wording) -> int:
    """Return how sure it is that two columns are one, from 0 to 3."""
    is_one_kind = one.kind == other.kind
    if (one.known and other.known) or not (is_one_kind or {one.kind, other.kind} in _AS_TEXT):
        return 0
    if _occur_together(one, other) or one.is_row_number or other.is_row_number:
        return 0
    if any(column.keys[0] in NAMING and not column.known for column in (one, other)):
        return 3 * ({*one.labels, *other.labels} == {*NAMING})
    relation, either, clashes = (
        wording.of_fields(one.keys, other.keys),
        one.holders | other.holders,
        _clashes(one, other),
    )
    if relation == Relation.SAME:
        return 3 * (clashes * 3 <= len(either))  # A few may be later news under the other name.
    if relation == Relation.OPPOSED or clashes or not is_one_kind or one.field.list != other.field.list:
        return 0
    if one.files & other.files:  # Whoever made a file meant two things by two of its columns.
        return 0
    agree, take_turns = values_agree(one, other), len(either) >= entities * _NEARLY_ALL
    if take_turns and one.kind == "code" and all(_is_own_number(column, types) for column in (one, other)):
        return 2
    if relation == Relation.RELATED:
        is_backed = (
            (take_turns or one.kind in ("code", "ref", "text")) if agree else take_turns and _are_peers(one, other)
        )
        return 2 * is_backed
    if not take_turns or _are_of_different_things(one, other):
        return 0
    fewest = _fewest(one, other) + 2 * bool(one.known or other.known)
    if relation == Relation.DIFFERENT:
        return int(agree and one.kind in ("ref", "text", "code") and len(either) > fewest)
    is_even = min(len(one.holders), len(other.holders)) > 1
    return int(len(either) >= fewest if agree else is_even and len(either) > fewest + 1 and _are_peers(one, other))


def _is_own_number(column: Column, types: list[str]) -> bool:
    """Tell whether a name is its type's and a word for number, as `Vertragsnummer` is on a `vertrag`."""
    return hint(column.keys[0]) == "code" and label(column.keys[0]).startswith(tuple(map(label, types)))


def _fewest(one: Column, other: Column) -> int:
    """Return how many entities must take turns before that is no chance."""
    if one.kind == "code":
        return 2 if len(one.texts[0]) >= 8 else 3
    return 4 if one.kind == "number" and None in (hint(one.keys[0]), hint(other.keys[0])) else 3


def _clashes(one: Column, other: Column) -> int:
    """Count the entities that have both, without being known to have one value in both."""
    both = one.holders & other.holders
    ours, theirs = ({(r.entity, fold(as_text(r.value))) for r in c.seen.held if r.entity in both} for c in (one, other))
    return len(both) - len(ours & theirs)


def values_agree(one: Column, other: Column) -> bool:
    """Tell whether the values of two columns of one kind could be drawn from one pool."""
    match one.kind:
        case "ref":
            return bool(one.named & other.named)
        case "text":
            if _units(one) & _units(other):
                return True
            return len(one.folded & other.folded) * 2 >= min(len(one.folded), len(other.folded), 20)
        case "code":
            return bool(_shapes(one) & _shapes(other))
        case "number":
            hints = {hint(one.keys[0]), hint(other.keys[0])} - {None}
            return len(hints) < 2 and _are_of_one_size(_numbers(one), _numbers(other))
        case "date":
            roles = {role_of(column.keys[0]) in ("term", "bound") for column in (one, other)}
            if are_start_and_end(one.keys[0], other.keys[0]):
                return False
            if True in roles:
                return one.tenses == other.tenses and (len(roles) == 1 or one.tenses == {"ahead"})
            return bool(one.tenses & other.tenses)
    return one.kind in ("email", "phone", "url")


def _are_peers(one: Column, other: Column) -> bool:
    return one.kind == "ref" and bool({*one.field.targets} & {*other.field.targets})


def _are_of_different_things(one: Column, other: Column) -> bool:
    """Tell whether each goes with things of its own, as kWh does with a meter's readings and kg with a weight's."""
    repeats = any(len(set(column.names)) < len(column.names) for column in (one, other))
    return repeats and one.kind == "number" and set(one.names).isdisjoint(other.names)


def _shapes(column: Column) -> set[str]:
    return {re.sub(r"\d", "9", re.sub(r"[^\W\d]", "a", text)) for text in column.texts[:50]}


def _units(column: Column) -> set[str]:
    """Return the units of a column whose values are all such as `20 mg`."""
    found = [_MEASURE.fullmatch(text) for text in column.texts[:50]]
    return {fold(one[1]) for one in found if one} if all(found) else set()


def _numbers(column: Column) -> list[float]:
    found = []
    for text in column.texts:
        with suppress(ValueError):
            found.append(float(text))
    return found


def _are_of_one_size(ours: list[float], theirs: list[float]) -> bool:
    if not (ours and theirs):
        return False
    low, high = max(min(ours), min(theirs)), min(max(ours), max(theirs))
    return low <= high or (low * high > 0 and max(low / high, high / low) <= _SAME_SIZE)
