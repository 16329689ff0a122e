"""Suggestions that models and agents file. They are logged, and checked against the data whenever they are shown."""

from collections.abc import Iterable
from contextlib import suppress

from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries import review as entries
from neotoma_core.model.requests import Proposal
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.results import Advice, Origin, Suggestion
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.base import Proposable
from neotoma_core.store import Reader, Writer, decision_queries


def card_for(reader: Reader, proposal: Proposal, origin: Origin, by: str) -> Suggestion:
    """Return a proposal as a card with its advice, or refuse one that is unusable or that events have overtaken."""
    kinds = {name: kind for name, kind in KINDS.items() if isinstance(kind, Proposable)}
    if proposal.kind not in kinds:
        cause = f"kind: {quoted(proposal.kind)} is not known. Use {', '.join(kinds)}."
        raise NeotomaError(cause, code="bad_argument", argument="kind")
    card, summary, edits = kinds[proposal.kind].check(reader, proposal)
    author: dict[str, Json] = {"origin": origin, "by": by, "demo": proposal.demo, "confidence": card.confidence}
    given = edits.model_dump(exclude_none=True) if edits else {}
    advice = Advice(summary=summary or card.title, reason=proposal.reason, edits=given, **author)
    return card.model_copy(update=author | {"advice": [advice], "reason": proposal.reason or f"Suggested by {by}."})


def file(writer: Writer, card: Suggestion, proposal: Proposal, consultation: int | None = None) -> None:
    """Log a proposal, with the entities that it names by their ids."""
    entry = entries.Suggestion(
        suggestion=card.subject, origin=card.origin, by=card.by, proposal=settled(card, proposal)
    )
    if consultation is not None:
        entry.consultation = consultation
    writer.add(entry)


def settled(card: Suggestion, proposal: Proposal) -> dict[str, Json]:
    """Return a proposal as it is logged."""
    data = proposal.model_dump(exclude_defaults=True)
    if card.entities:
        data["entities"] = [entity.id for entity in card.entities]
    return data | ({"source": card.source.id, "quote": card.quote} if card.source else {})


def joined(reader: Reader, ruled: Iterable[Suggestion], verdicts: dict[str, str]) -> list[Suggestion]:
    """Return the rules' cards and the filed ones, one card a subject, each with every author's latest advice."""
    cards = {card.subject: card for card in ruled}
    latest = {(filed["suggestion"], filed["origin"], filed["by"]): filed for _, filed in decision_queries.filed(reader)}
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
