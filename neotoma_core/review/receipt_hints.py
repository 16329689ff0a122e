"""Adds to a receipt what its writer may have meant: a known field, or an entity that exists."""

from functools import cache, lru_cache, partial

from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import fold
from neotoma_core.results import Mention, Outcome, Receipt
from neotoma_core.review.inference.similar_fields import like_field, like_type
from neotoma_core.review.inference.similar_names import pairs_among
from neotoma_core.review.kinds.duplicate import may_be_one
from neotoma_core.store import Reader, Session, as_mention, value_queries

FEW = 20
"""Similar names are looked for in a write of up to this many records. The review queue finds the rest."""

_HINTED_FROM = 75


def add_hints(session: Session, receipt: Receipt) -> None:
    """Fill in each outcome's `nearest`, and add similar names to its `near`."""
    is_small = len(receipt.entities) <= FEW
    outcomes = [one for one in receipt.entities if one.preserved or (is_small and one.created)]
    if not outcomes:
        return
    with session.reading() as reader:
        meant_type = cache(partial(like_type, catalog=reader.catalog))
        for one in outcomes:
            lens = reader.catalog.lens(one.type)
            if lens.schema:
                if nearest := {name: field for name in one.preserved if (field := _nearest_field(name, lens))}:
                    one.nearest = nearest
            elif meant := meant_type(one.type):
                one.nearest = {"entity_type": meant.type}
            if is_small and one.created and lens.by_name:
                one.near += _similar_names(reader, lens, one)


@lru_cache(maxsize=1024)
def _nearest_field(name: str, lens: Lens) -> str | None:
    field, alike = like_field(name, lens)
    return field.name if field and alike >= _HINTED_FROM and not lens.field(name) else None


def _similar_names(reader: Reader, lens: Lens, outcome: Outcome) -> list[Mention]:
    name, field = fold(outcome.name), lens.by_name or ""
    pairs = pairs_among((name, *value_queries.names_around(reader, lens, name)), lens.type == "contact")
    others = [one if other == name else other for one, other, _ in pairs if name in (one, other)]
    own = reader.entities.surviving(outcome.id) if others else None
    numbers = (n for other in others for n in sorted(reader.entities.holders(lens.type, field, other))[:3])
    found = (one for one in map(reader.entities.candidate, numbers) if one is not own and not one.deleted)
    return [as_mention(one) for one in found if own and may_be_one(reader, own, one)][:5]
