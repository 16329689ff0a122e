"""Suggestions about entities: two that may be one, a write that a pin overruled, and text that names an entity."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise, product

from neotoma_core.model.identity import keys_differ, marks_held, told_apart
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.snapshot import conflicts_of
from neotoma_core.model.values.text import canonical, counted, quoted
from neotoma_core.results import Confidence, Mention, Suggestion
from neotoma_core.review.confidence import confidence
from neotoma_core.review.evidence import SAMPLES, Seen, confidence_in, samples
from neotoma_core.review.lookalikes import lookalikes
from neotoma_core.store import LIVE, Past, PreservedRow, Reader, Tracked, mention, names, review_queries

_ALL_PAIRS_UP_TO = 6

Pair = tuple[Tracked, Tracked, str, float]


def duplicates(reader: Reader, entity_type: str) -> Iterator[Suggestion]:
    """Yield the pairs of live entities that share a key or have like names, and that nothing tells apart."""
    seen = {frozenset((move.origin, move.target)) for move in Past(reader.db).moves}  # The owner split these.
    pairs = sorted((*_sharing(reader, entity_type), *_resembling(reader, entity_type)), key=lambda pair: -pair[3])
    for one, other, reason, likeness in pairs:
        if one is not other and (pair := frozenset((one.id, other.id))) not in seen:
            seen.add(pair)
            yield duplicate(reader, one, other, reason, likeness)


def _holding(reader: Reader, lens: Lens, field: str, mark: str) -> list[Tracked]:
    """Return the live entities that hold a mark now, with those that agree on their distinguishing fields together."""
    found = map(reader.entities.candidate, sorted(reader.entities.holders(lens.type, field, mark)))
    held = [(marks_held(entity.snapshot, lens), entity) for entity in found if entity.status == LIVE]
    held.sort(key=lambda pair: [pair[0].get(name, []) for name in lens.telling])
    return [entity for marks, entity in held if mark in marks.get(field, ())]


def _sharing(reader: Reader, entity_type: str) -> Iterator[Pair]:
    for lens, field, mark in review_queries.shared_marks(reader, entity_type):
        group = _holding(reader, lens, field, mark)
        for one, other in combinations(group, 2) if len(group) <= _ALL_PAIRS_UP_TO else pairwise(group):
            if field in lens.keys:
                yield one, other, f"Both have the same {field}.", 1.0
            else:
                yield from _unless_distinct([(one, other)], f"Both have the same {field}.", 0.95)


def _resembling(reader: Reader, entity_type: str) -> Iterator[Pair]:
    for lens, known in review_queries.names_of_type(reader, entity_type):
        field = lens.by_name or ""
        for first, second, likeness in lookalikes(known, lens.type == "contact"):
            ones, others = (_holding(reader, lens, field, name)[:_ALL_PAIRS_UP_TO] for name in (first, second))
            yield from _unless_distinct(product(ones, others), f"Their {field}s look alike.", likeness * 0.9)


def may_be_one(one: Tracked, other: Tracked) -> bool:
    """Tell whether nothing shows that two entities with like names are different things."""
    return any(_unless_distinct([(one, other)], "", 1))


def _unless_distinct(pairs: Iterable[tuple[Tracked, Tracked]], reason: str, likeness: float) -> Iterator[Pair]:
    for one, other in pairs:
        lens = one.lens
        first, second = marks_held(one.snapshot, lens), marks_held(other.snapshot, lens)
        origins = [marks[EXTERNAL_ID][0].rpartition(":")[0] for marks in (first, second) if EXTERNAL_ID in marks]
        if len(origins) == 2 and origins[0] == origins[1]:
            continue  # One system keeps them under two ids.
        if told_apart(first, second, other.snapshot, lens) or told_apart(second, first, one.snapshot, lens):
            continue
        if keys_differ(first, second, lens):
            yield one, other, f"{reason} Their keys differ, so they may well be two.", likeness * 0.6
        else:
            yield one, other, reason, likeness


def duplicate(reader: Reader, one: Tracked, other: Tracked, reason: str, likeness: float) -> Suggestion:
    """Return the suggestion to merge the newer of two entities into the older."""
    keep, drop = sorted((one, other), key=lambda entity: entity.n)
    sources, share = review_queries.count_sources(reader, (keep.n, drop.n)), round(likeness, 2)
    return Suggestion(
        id=suggestion_id("duplicate", *sorted((keep.id, drop.id))),
        kind="duplicate",
        origin="rule",
        entity_type=keep.lens.type,
        title=f"Merge {quoted(drop.name)} into {quoted(keep.name)}",
        reason=reason,
        impact=2,
        confidence=Confidence(score=share, entities=2, sources=sources, share=share, looked_at=2),
        entities=[Mention(**mention(keep)), Mention(**mention(drop))],
        # An entity's number is the position of the entry that started it.
        samples=[sample for e in (keep, drop) for sample in samples(reader, [PreservedRow(e.n, "", e.name, e.n)])],
    )


def conflicts(reader: Reader) -> Iterator[Suggestion]:
    """Yield the last write that each of the owner's corrections overruled."""
    for entity in map(reader.entities.candidate, review_queries.conflicted(reader)):
        for field, claim in sorted(conflicts_of(entity.state).items()):
            pin, lens_field = entity.state.cells[field].pin or claim, entity.lens.fields[field]
            held = entity.snapshot.fields.get(field)
            unites = lens_field.merge == "union" and held and claim.value
            yield Suggestion(
                id=suggestion_id("conflict", entity.id, field, canonical([pin.value, claim.value])),
                kind="conflict",
                origin="rule",
                entity_type=entity.lens.type,
                field=field,
                field_type=lens_field.type,
                title=f"Take the overruled {field} of {quoted(entity.name)}",
                reason="A later write disagrees with your correction. Approve to take its value; reject to keep yours.",
                impact=1,
                confidence=confidence(1, 1, 1.0, 1),
                entities=[Mention(**mention(entity))],
                value=[*held, *(one for one in claim.value if one not in held)] if unites and held else claim.value,
                samples=[
                    *samples(reader, [PreservedRow(entity.n, field, held, pin.seq)], "your correction"),
                    *samples(reader, [PreservedRow(entity.n, field, claim.value, claim.seq)], "overruled"),
                ],
            )


def late_links(reader: Reader) -> Iterator[Suggestion]:
    """Yield the unresolved texts of ref fields that name exactly one entity by now."""
    for name in sorted(reader.catalog.schemas):
        lens = reader.catalog.lens(name)
        for field in lens.refs:
            types = field.definition.targets or names.all_types(reader.db)
            for text, numbers in review_queries.unresolved_names(reader, lens, field, types):
                found = names.called(reader.entities, text, types, limit=2)
                if len(found) == 1 and not found[0].deleted:
                    yield _late_link(reader, lens, field, text, numbers, found[0])


def _late_link(
    reader: Reader, lens: Lens, field: LensField, text: str, numbers: list[int], target: Tracked
) -> Suggestion:
    seen = Seen(
        len(numbers), list(review_queries.preserved_values(reader, lens.type, [field.name], numbers[: SAMPLES * 4]))
    )
    return Suggestion(
        id=suggestion_id("fact", lens.type, field.name, text, target.id),
        kind="fact",
        origin="rule",
        entity_type=lens.type,
        field=field.name,
        field_type="ref",
        title=f"Link the {field.name} of {counted(len(numbers), lens.type)} to {quoted(target.name)}",
        reason="The text matched no single entity when it was written, and does now.",
        impact=len(numbers),
        confidence=confidence_in(reader, seen, None, 1.0),
        entities=[Mention(**mention(target))],
        value=text,
        samples=samples(reader, seen.held),
    )
