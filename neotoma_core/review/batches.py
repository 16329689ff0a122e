"""Decides several suggestions at once, with one change for each, so that each can be undone by itself."""

from collections.abc import Callable, Sequence
from functools import partial

from neotoma_core.errors import Busy, NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.requests import Edits
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.progress import stage
from neotoma_core.results import Batch, Receipt, Suggestion, Undecided
from neotoma_core.review import decisions
from neotoma_core.review.queue import find
from neotoma_core.store import Outcomes, Reader, Session, Writer, chain

Verdict = Callable[[Writer, Suggestion, int], Outcomes | None]
"""Logs and carries out the verdict on a card, as a part of the batch that began with some change."""


def approve(session: Session, shown: Sequence[Suggestion], edits: dict[str, Edits], reason: str) -> Batch:
    """Approve each card that still offers what it did, with the edits under its id."""

    def verdict(writer: Writer, card: Suggestion, batch: int) -> Outcomes:
        return decisions.approve(writer, [(card, edits.get(card.id, Edits()))], reason, batch)

    return _decide(session, "approve", shown, verdict)


def reject(session: Session, shown: Sequence[Suggestion], reason: str) -> Batch:
    """Reject each card that still offers what it did."""
    return _decide(session, "reject", shown, lambda writer, card, at: decisions.reject(writer, [card], reason, at))


def _decide(session: Session, kind: str, shown: Sequence[Suggestion], verdict: Verdict) -> Batch:
    session.author.must_own("approve or reject a suggestion")
    left = list({card.id: card for card in shown}.values())
    receipts, undecided = list[Receipt](), list[Undecided]()
    current: dict[str, Suggestion | NeotomaError] = {}
    link = None

    def make(writer: Writer, card: Suggestion) -> Outcomes | None:
        return verdict(writer, card, ids.number_of(receipts[0].change_id, "chg") if receipts else writer.number)

    for place, card in enumerate(stage(left, len(left), 1)):
        try:
            with session.db.transaction(write=True):
                # Finding the queue anew after each of our own changes would cost a whole search for every card.
                if link != chain.last_link(session.db):
                    with session.reading() as reader:
                        current = {one.id: _as_shown(reader, one) for one in left[place:]}
                    link = chain.last_link(session.db)
                if isinstance(found := current[card.id], NeotomaError):
                    raise found
                receipt = session.write(kind, partial(make, card=found))
                link = chain.last_link(session.db)
            receipts.append(receipt)
        except Busy as error:  # Each of the rest would wait as long.
            undecided += [_undecided(one, error) for one in left[place:]]
            break
        except NeotomaError as error:
            undecided.append(_undecided(card, error))
    return Batch(receipts=receipts, undecided=undecided)


def _as_shown(reader: Reader, shown: Suggestion) -> Suggestion | NeotomaError:
    """Return a card as it is now, or the refusal if it is gone or offers something else."""
    try:
        card = find(reader, shown.id)
    except NeotomaError as error:
        return error
    if _offer(card) == _offer(shown):
        return card
    cause = f"This suggestion is stale: later writes have made it {quoted(card.title)}."
    return NeotomaError(cause, code="stale_suggestion", fix=f"Look at {card.id}.", suggestion_id=card.id)


def _offer(card: Suggestion) -> tuple[Json, ...]:
    """Return what approving a card would do. More values of the same sort leave that as it is."""
    filing = card.filing and card.filing.model_dump(exclude={"counts", "labels"})
    edits = card.origin != "rule" and card.advice[0].edits
    entities = None if card.filing else [one.id for one in card.entities]
    return card.id, card.value, card.choices, card.rule, card.write, entities, filing, edits


def _undecided(card: Suggestion, error: NeotomaError) -> Undecided:
    return Undecided(suggestion_id=card.id, title=card.title, code=error.code, cause=error.cause, details=error.details)
