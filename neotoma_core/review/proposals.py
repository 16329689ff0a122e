"""Suggestions that models and agents file. They are logged, and checked against the data whenever they are shown."""

from collections.abc import Iterable
from contextlib import suppress

from rapidfuzz import fuzz

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import type_name
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, label, quoted
from neotoma_core.results import Advice, Confidence, Origin, Suggestion
from neotoma_core.review import clashes, facts, rules, widening
from neotoma_core.review.confidence import is_lossless
from neotoma_core.review.effects import schema_after
from neotoma_core.review.evidence import confidence_in, look
from neotoma_core.store import Reader, Writer, review_queries


def card_for(reader: Reader, proposal: Proposal, origin: Origin, by: str) -> Suggestion:
    """Return a proposal as a card with its advice, or refuse one that is unusable or that events have overtaken."""
    edits = Edits(**proposal.model_dump(include=set(Edits.model_fields)))
    if proposal.kind == "fact":
        card = facts.card(reader, proposal)
    elif proposal.kind == "duplicate":
        card = _duplicate(reader, proposal)
    else:
        card = _subject(reader, proposal, edits)
    summary, trust, outline = card.title, card.confidence, dict[str, Json]()
    if proposal.kind not in ("fact", "duplicate"):
        schema = schema_after(reader.catalog, card, edits)
        if not (lines := evolution.diff(reader.catalog.schemas.get(schema.name), schema)):
            raise NeotomaError(f"This would change nothing in the schema of {schema.name}. Say what should differ.")
        summary, trust = "; ".join(lines), _confidence(reader, card, schema)
        outline = _outline(card, schema, edits, summary)
        if card.kind == "retype" or not card.impact:  # No rule stands behind it, so its edits are what is proposed.
            card = card.versioned(summary, edits.model_dump())
    given = {} if proposal.kind in ("fact", "duplicate") else edits.model_dump(exclude_none=True)
    advice = Advice(
        origin=origin, by=by, summary=summary, reason=proposal.reason, edits=given, confidence=trust, demo=proposal.demo
    )
    own = {"origin": origin, "by": by, "demo": proposal.demo, "advice": [advice], "confidence": trust}
    return card.model_copy(update=own | outline | {"reason": proposal.reason or f"Suggested by {by}."})


def _outline(card: Suggestion, schema: Schema, edits: Edits, summary: str) -> dict[str, Json]:
    """Return the kind, title and field type that are true to a proposal's edits."""
    field = Lens(schema.name, schema).field(card.keys[0]) if card.field else None
    what = f"the field {field.name} of {schema.name}" if field else f"the type {schema.name}"
    outline: dict[str, Json] = {"field_type": field.type if field else None}
    if card.kind == "retype":
        return outline | {"title": f"{schema.name}: {summary}"}
    if edits.onto is not None or (card.onto and edits == Edits()):
        onto = field.name if field else schema.name
        return outline | {"kind": "alias", "onto": onto, "title": f"Read {card.field or card.entity_type} as {what}"}
    title = f"Add the field {field.name} to {schema.name}" if field else f"Add {what}"
    return outline | {"kind": "field" if field else "type", "onto": None, "title": title}


def _duplicate(reader: Reader, proposal: Proposal) -> Suggestion:
    if len(proposal.entities) != 2:
        raise NeotomaError("A duplicate names two entities. Give both of their ids in entities.")
    one, other = map(reader.live, proposal.entities)
    if one is other or one.lens.type != other.lens.type:
        raise NeotomaError(
            f"{quoted(one.name)} and {quoted(other.name)} are not two entities of one type. Name two that are."
        )
    return clashes.duplicate(reader, one, other, proposal.reason, fuzz.token_sort_ratio(one.name, other.name) / 100)


def _subject(reader: Reader, proposal: Proposal, edits: Edits) -> Suggestion:
    """Return the card that a rule would make for a proposal's subject, with or without values for it."""
    if proposal.entity_type is None:
        raise NeotomaError("The suggestion does not say which type it is about. Give entity_type, such as task.")
    if proposal.kind in ("field", "retype") and not proposal.field:
        raise NeotomaError("The suggestion does not say which field it is about. Give its name in field.")
    if proposal.kind == "alias" and edits.onto is None:
        raise NeotomaError("The alias does not say what it stands for. Give an existing field or type in onto.")
    lens = reader.catalog.lens(type_name(proposal.entity_type))
    spellings = rules.spellings_of(review_queries.preserved_names(reader, lens.type).get(lens.type, {}), lens)
    if proposal.kind == "type" or not proposal.field:
        if lens.schema:
            raise NeotomaError(f"The type {lens.type} exists already. Suggest a field of it instead.")
        return rules.for_type(reader, lens, spellings)
    if proposal.kind == "retype" or not reader.lens(lens.type).schema:
        return _retype(reader, lens, proposal.field)
    if field := lens.field(proposal.field):
        raise NeotomaError(f"{lens.type} already has the field {field.name}. Store values under that name.")
    return rules.for_key(reader, lens, spellings.get(label(proposal.field)) or [evolution.field_name(proposal.field)])


def _retype(reader: Reader, lens: Lens, field: str) -> Suggestion:
    lens_field = lens.require(field)
    if lens_field.name not in reader.catalog.schemas[lens.type].fields:
        raise NeotomaError(f"{lens_field.name} is the same on every type, and cannot be changed.", code="common_field")
    seen = look(reader, lens.type, [lens_field.name])
    return widening.card(
        reader, lens, lens_field, lens_field.definition, seen, f"Change the {lens_field.name} of {lens.type}"
    )


def _confidence(reader: Reader, card: Suggestion, schema: Schema) -> Confidence:
    """Return how well a schema would read the values behind a card."""
    lens, seen = Lens(schema.name, schema), look(reader, card.entity_type, card.keys)
    lossless = [(field := lens.field(one.name)) is not None and is_lossless(one.value, field) for one in seen.held]
    return confidence_in(reader, seen, None, sum(lossless) / max(len(lossless), 1))


def file(writer: Writer, card: Suggestion, proposal: Proposal, **more: Json) -> None:
    """Log a proposal, with the entities that it names by their ids."""
    payload = {"suggestion": card.subject, "origin": card.origin, "by": card.by, "proposal": settled(card, proposal)}
    writer.append("suggestion", payload | more)


def settled(card: Suggestion, proposal: Proposal) -> dict[str, Json]:
    """Return a proposal as it is logged."""
    data = proposal.model_dump(exclude_defaults=True)
    if card.entities:
        data["entities"] = [entity.id for entity in card.entities]
    return data | ({"source": card.source.id, "quote": card.quote} if card.source else {})


def joined(reader: Reader, ruled: Iterable[Suggestion], verdicts: dict[str, str]) -> list[Suggestion]:
    """Return the rules' cards and the filed ones, one card a subject, with each adviser's latest word on it."""
    cards = {card.subject: card for card in ruled}
    latest = {(filed["suggestion"], filed["origin"], filed["by"]): filed for _, filed in review_queries.filed(reader)}
    for (subject, origin, by), filed in latest.items():
        if verdicts.get(subject) == "rejected":
            continue
        with suppress(NeotomaError):
            card = card_for(reader, Proposal(**filed["proposal"]), origin, by)
            if first := cards.get(card.subject):
                cards[card.subject] = first.model_copy(update={"advice": first.advice + card.advice})
            elif card.impact or origin == "agent":  # A model speaks only of values that are there.
                cards[card.subject] = card
    return list(cards.values())


def edits_for(card: Suggestion, edits: Edits) -> Edits:
    """Return the edits to approve a card with: the owner's, on top of its author's if no rule made it."""
    if card.origin == "rule" or edits.onto is not None:
        return edits
    own, given = card.advice[0].edits, edits.model_dump(exclude_none=True)
    if given:
        own = {key: value for key, value in own.items() if key != "onto"}
    return Edits(**own | given)
