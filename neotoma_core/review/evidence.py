"""The preserved values behind a suggestion, and how a card shows them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import orjson

from neotoma_core.model.identity.occurrences import Named
from neotoma_core.model.schema.definition import EXTERNAL_ID, RESERVED_KEYS, Schema
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import Json, canonical, label
from neotoma_core.model.values.types import elements
from neotoma_core.results import Confidence, Sample, Suggestion, ValueCount
from neotoma_core.review.inference.confidence import confidence, lossless_share
from neotoma_core.store import PreservedRow, Reader, names, value_queries

LOOKED_AT = 1_000
"""A card is made from at most this many entities, spread evenly. A preview and the promotion rule read them all."""

SAMPLES = 5
_CHARTED = 100


class Seen(NamedTuple):
    """How many entities preserve some names, and the values of those that were looked at."""

    entities: int
    held: list[PreservedRow]
    is_added_to: bool = False
    """Whether agents' lists under these names add to the earlier ones."""

    @property
    def values(self) -> list[Json]:
        return [one.value for one in self.held]


def unknown_keys(counts: Counter[str], lens: Lens) -> dict[str, list[str]]:
    """Group the preserved names that a lens does not know by their label, the commonest spelling first."""
    spellings: dict[str, list[str]] = {}
    for name, _ in counts.most_common():
        if lens.field(name) is None:
            spellings.setdefault(label(name), []).append(name)
    return spellings


def is_reserved(key: str) -> bool:
    """Tell whether a key means the same on every type, and so cannot be a field."""
    return label(key) in map(label, (*RESERVED_KEYS, EXTERNAL_ID))


def look(reader: Reader, entity_type: str, keys: list[str], at_most: int | None = LOOKED_AT) -> Seen:
    """Return the values that a type's entities preserve under some keys."""
    numbers = value_queries.holders(reader, entity_type, keys)
    spread = numbers if at_most is None else numbers[:: max(1, -(-len(numbers) // at_most))]
    held = list(value_queries.preserved_values(reader, entity_type, keys, spread))
    lists = [one for one in held if type(one.value) is list][-_CHARTED:]
    is_added_to = any(reader.entities.candidate(one.entity).state.cells[one.name].additions for one in lists)
    return Seen(len(numbers), held, is_added_to)


def seen_under(reader: Reader, card: Suggestion, draft: Schema, field: str) -> Seen:
    """Return the values behind one field of a suggested type, and of the types that it takes in."""
    lens = Lens(draft.name, draft)
    keys = [key for key in card.keys if lens.field(key) is lens.fields[field]]
    parts = [look(reader, name, keys) for name in (card.entity_type, *draft.aliases)]
    return Seen(sum(one.entities for one in parts), [row for one in parts for row in one.held])


def naming(reader: Reader) -> Named:
    """Return a function that gives the ids of the entities, of any type, that a text names."""
    return lambda text: [one.id for one in names.by_id_or_name(reader.db, reader.entities, text.strip(), [])]


def confidence_in(reader: Reader, seen: Seen, field: LensField | None, share: float = 0) -> Confidence:
    """Return the confidence that values fit a field or, without one, that goes with a given share."""
    sources = value_queries.count_sources(reader, (one.seq for one in seen.held))
    return confidence(seen.entities, sources, lossless_share(seen.values, field) if field else share, len(seen.held))


def shown(reader: Reader, seen: Seen) -> dict[str, Json]:
    """Return the impact, the samples and the commonest values of a card."""
    counts = Counter(canonical(value) for one in seen.held for value in elements(one.value))
    values = [ValueCount(value=orjson.loads(text), count=count) for text, count in counts.most_common(_CHARTED)]
    return {"impact": seen.entities, "samples": samples(reader, seen.held), "values": values}


def samples(reader: Reader, held: Iterable[PreservedRow], note: str = "") -> list[Sample]:
    """Return the first few different values, each with its entity and its source."""
    distinct: dict[str, PreservedRow] = {}
    for one in held:
        distinct.setdefault(canonical(one.value), one)
        if len(distinct) == SAMPLES:
            break
    found = []
    for one in distinct.values():
        entity, source = reader.entities.candidate(one.entity), value_queries.source_at(reader, one.seq)
        found.append(Sample(value=one.value, entity_id=entity.id, entity_name=entity.name, source=source, note=note))
    return found
