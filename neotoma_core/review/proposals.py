"""Suggestions that models and agents file. They are logged, and checked against the data whenever they are shown."""

from collections.abc import Iterable
from contextlib import suppress

from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries import review as entries
from neotoma_core.model.ids import entity_ids_in
from neotoma_core.model.requests import Proposal
from neotoma_core.model.values.text import Json, label, quoted
from neotoma_core.results import Advice, Origin, Suggestion
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.base import Proposable
from neotoma_core.store import Reader, Writer, decision_queries


def card_for(reader: Reader, proposal: Proposal, origin: Origin, by: str, model: str | None = None) -> Suggestion:
    """Return a proposal as a card with its advice, or refuse one that is unusable or that events have overtaken."""
    kinds = {name: kind for name, kind in KINDS.items() if isinstance(kind, Proposable)}
    if proposal.kind not in kinds:
        cause = f"kind: {quoted(proposal.kind)} is not known. Use {', '.join(kinds)}."
        raise NeotomaError(cause, code="bad_argument", argument="kind")
    card, summary, edits = kinds[proposal.kind].check(reader, proposal)
    author: dict[str, Json] = {"origin": origin, "by": by, "demo": proposal.demo, "confidence": card.confidence}
    given = edits.model_dump(exclude_none=True) if edits else {}
    advice = Advice(summary=summary or card.title, reason=proposal.reason, edits=given, model=model, **author)
    card = card.versioned(given) if card.filing else card
    return card.model_copy(update=author | {"advice": [advice], "reason": proposal.reason or f"Suggested by {by}."})


def as_offered(card: Suggestion) -> Suggestion:
    """Return a proposal's card under an id of its own, so that a decision on the rules' version cannot reach it."""
    edits = card.advice[0].edits
    return card.versioned(edits) if edits else card


def file(
    writer: Writer, card: Suggestion, proposal: Proposal, consultation: int | None = None, *, offered: bool = False
) -> None:
    """Log a proposal, with the entities that it names by their ids."""
    given: dict[str, Json] = {"consultation": consultation, "offered": offered, "model": card.advice[0].model}
    more = {part: value for part, value in given.items() if value}
    data = settled(card, proposal)
    writer.add(entries.Suggestion(suggestion=card.subject, origin=card.origin, by=card.by, proposal=data, **more))


def settled(card: Suggestion, proposal: Proposal) -> dict[str, Json]:
    """Return a proposal as it is logged."""
    data = proposal.model_dump(exclude_defaults=True)
    if card.entities:
        data["entities"] = [entity.id for entity in card.entities]
    if card.rule:
        data["set"] = card.rule.set
    elif card.filing and proposal.payee:
        data |= {"onto": card.filing.target} if proposal.onto else {}
        # Only a card that the rules made has a payee that may not exist yet.
        if not (proposal.payee.startswith("sug_") or entity_ids_in(proposal.payee) or proposal.onto or proposal.name):
            data["payee"] = card.filing.target or proposal.payee
    return data | ({"source": card.source.id, "quote": card.quote} if card.source else {})


def joined(reader: Reader, ruled: Iterable[Suggestion], verdicts: dict[str, str], *, slow: bool) -> list[Suggestion]:
    """Return the rules' cards and the filed ones, one card a subject, each with every author's latest advice.

    The latest advice that was filed as offered takes the place of the rules' version. `slow` chooses the kinds.
    """
    by_rules = {card.subject: card for card in ruled}
    cards, offers = dict(by_rules), dict[str, Suggestion]()
    latest = {(one["suggestion"], one["origin"], one["by"]): (at, one) for at, one in decision_queries.filed(reader)}
    times: dict[str, int] = {}
    for (subject, origin, by), (at, filed) in latest.items():
        kind = KINDS.get(filed["proposal"].get("kind"))
        if verdicts.get(subject) == "rejected" or not kind or kind.is_slow != slow:
            continue
        with suppress(NeotomaError):
            card = card_for(reader, Proposal(**filed["proposal"]), origin, by, filed.get("model"))
            if first := cards.get(card.subject):
                cards[card.subject] = first.model_copy(update={"advice": first.advice + card.advice})
            elif card.impact or origin == "agent":  # A model speaks only of values that are there.
                cards[card.subject] = card
            else:
                continue
            if filed.get("offered") and card.advice[0].edits and at >= times.get(card.subject, 0):
                offers[card.subject], times[card.subject] = card, at
    for subject, offer in offers.items():
        if subject in cards and verdicts.get(subject) != "rejected":
            others = [one for one in cards[subject].advice if one is not offer.advice[0]]
            folded = [card for card in by_rules.values() if card.subject != subject and _takes_in(offer, card)]
            replaces = [*filter(None, [by_rules.get(subject)]), *folded]
            reason = offer.advice[0].reason or (replaces or [offer])[0].reason
            parts = {"advice": [*offer.advice, *others], "replaces": replaces, "reason": reason}
            cards[subject] = as_offered(offer).model_copy(update=parts)
            for card in folded:
                cards.pop(card.subject, None)
    return list(cards.values())


def _takes_in(offer: Suggestion, card: Suggestion) -> bool:
    """Tell whether an offer makes another card's type or key an alias of its own, and so settles that card too."""
    if not (aliases := set(map(label, offer.advice[0].edits.get("aliases", ())))):
        return False
    if offer.type_definition:
        return bool(card.type_definition) and label(card.entity_type) in aliases
    is_on_key = card.kind in ("field", "alias") and not card.type_definition and card.entity_type == offer.entity_type
    return is_on_key and label(card.keys[0]) in aliases
