"""The promotion rule: the one way in which a schema changes without a decision on each field."""

import logging
import re
from collections import Counter
from collections.abc import Iterable

from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import PROMOTION_RULE
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.requests import Edits
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import counted, label
from neotoma_core.results import HeldBack, Promoted, Settings, Suggestion
from neotoma_core.review import decisions
from neotoma_core.review.evidence import look, unknown_keys
from neotoma_core.review.inference.confidence import is_lossless
from neotoma_core.review.inference.name_hints import hint
from neotoma_core.review.inference.similar_fields import like_field
from neotoma_core.review.kinds.field import for_key
from neotoma_core.store import Reader, Session, catalog, decision_queries, settings, value_queries, writer

_PADDED = re.compile(r"\.\d+0$")

logger = logging.getLogger("neotoma")


def run(session: Session, only: set[tuple[str, str]] | None = None) -> Promoted:
    """Promote, as one change, the fields that qualify, or those of them with the given types and labels."""
    with (db := session.db).transaction(write=True), session.reading() as reader:
        limits = settings.load(db)
        chosen: list[Suggestion] = []
        held: list[HeldBack] = []
        for entity_type in sorted(reader.catalog.schemas if only is None else {name for name, _ in only}):
            lens = grown = reader.catalog.lens(entity_type)
            counts = value_queries.preserved_names(reader, entity_type) if lens.schema else Counter()
            for key, keys in unknown_keys(counts, lens).items():
                if grown.schema and (only is None or (entity_type, key) in only):
                    card = _judge(reader, grown, keys, sum(counts[name] for name in keys), limits)
                    if isinstance(card, str):
                        held.append(HeldBack(entity_type=entity_type, key=keys[0], reason=card))
                        continue
                    chosen.append(card)
                    schema = evolution.with_field(grown.schema, card.field or "", card.definition or Field(), Edits())
                    grown = Lens(entity_type, schema)
        reasons = {f"{one.entity_type}.{one.key}": one.reason for one in held}
        result = Promoted(change_id=None, items=chosen, total=len(chosen), held_back=reasons, held_back_keys=held)
        if not chosen:
            return result
        reason = f"on at least {limits.promote_min_entities} entities, and every value converts without loss"
        with writer.change(db, writer.Author(PROMOTION_RULE, session.author.zone), "approve") as change:
            decisions.approve(change, [(card, Edits()) for card in chosen], reason)
    return result.model_copy(update={"change_id": change.id})


def _judge(reader: Reader, grown: Lens, keys: list[str], at_most: int, limits: Settings) -> Suggestion | str:
    """Return the suggestion for a key if it qualifies, and else why it does not. The cheap tests come first."""
    lens = reader.catalog.lens(grown.type)
    too_few = f"it is on fewer than {counted(limits.promote_min_entities, 'entity', 'entities')}"
    if at_most < limits.promote_min_entities:
        return too_few
    was_a_field = any(Lens(lens.type, one.definition).field(keys[0]) for one in catalog.versions(reader.db, lens.type))
    if was_a_field or decision_queries.was_decided(reader, suggestion_id("field", lens.type, label(keys[0]))):
        return "the owner has decided on it before"
    field, alike = like_field(keys[0], grown)
    if field and alike >= limits.promote_max_resemblance:
        return f"its name resembles {field.name}"
    card = for_key(reader, lens, keys)
    if card.kind != "field" or label(card.field or "") != label(keys[0]):
        return "its name is another field's, or is reserved"
    if card.left_out or card.field_type == "ref":
        return "it only numbers a file's rows" if card.left_out else "its values name entities"
    if card.impact < limits.promote_min_entities:
        return too_few
    seen, field = look(reader, lens.type, keys, at_most=None), LensField(card.field or "", card.definition or Field())
    if value_queries.count_sources(reader, (one.seq for one in seen.held)) < limits.promote_min_sources:
        return f"it comes from fewer than {counted(limits.promote_min_sources, 'source')}"
    if len(seen.held) > seen.entities:
        return "an entity has it under two spellings"
    if not all(is_lossless(value, field) for value in seen.values):
        return f"not every value reads as {field.type} without loss"
    is_plain = field.type != "decimal" or hint(keys[0]) in ("measure", "count")
    if not is_plain and any(type(value) is str and _PADDED.search(value) for value in seen.values):
        return "its decimals may be codes, in which 3.10 is not 3.1"
    return card


def after_write(session: Session, preserved: Iterable[tuple[str, str]]) -> None:
    """Run the rule on the types and names that a write preserved, if the owner has switched it on."""
    if not (only := {(entity_type, label(name)) for entity_type, name in preserved}):
        return
    try:
        with session.db.transaction():
            is_on = settings.load(session.db).auto_promote
        if is_on:
            run(session, only)
    except NeotomaError as error:
        # The write itself is committed, and must not look refused. The next one tries again.
        logger.warning("The promotion rule did not run: %s", error)
