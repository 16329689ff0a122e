"""Previews, approves, rejects and reopens suggestions, each through its kind."""

from neotoma_core.errors import NeedsChoice, NeotomaError, NotFound
from neotoma_core.model.ids import subject_of
from neotoma_core.model.requests import Edits
from neotoma_core.model.values.text import label, quoted
from neotoma_core.results import Decision, Preview, Suggestion
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.base import SuggestionKind, Verdicts
from neotoma_core.store import Outcomes, Reader, Writer, decision_queries


def _kind(card: Suggestion, edits: Edits) -> SuggestionKind:
    if not KINDS[card.kind].is_editable and edits != Edits():
        raise NeotomaError(f"A {card.kind} cannot be edited. Approve or reject it as it is.", code="not_editable")
    return KINDS[card.kind]


def preview(reader: Reader, card: Suggestion, edits: Edits) -> Preview:
    """Return what `approve` would do with one card."""
    return _kind(card, edits).preview(reader, card, edits)


def approve(writer: Writer, cards: list[tuple[Suggestion, Edits]], reason: str) -> Outcomes:
    """Carry suggestions out, each with its edits. Those about one type make one new version of its schema."""
    return Verdicts(writer, "approved", reason).approve([(_kind(card, edits), card, edits) for card, edits in cards])


def reject(writer: Writer, cards: list[Suggestion], reason: str) -> None:
    """Turn suggestions down."""
    for card in cards:
        Verdicts(writer, "rejected", reason).log(card)


def reopen(writer: Writer, text: str) -> None:
    """Take back the rejection of the suggestion that an id, a field or a type names."""
    writer.author.must_own("reopen a suggestion")
    reopening, fix = Verdicts(writer, "reopened", ""), "`neotoma review decisions` lists their ids."
    rejected = [
        one for one in decision_queries.decisions(reopening.reader()) if one.standing and one.verdict == "rejected"
    ]
    named = [one for one in rejected if subject_of(text) == one.suggestion_id or label(text) in _names(one)]
    if not named:
        raise NotFound(f"{quoted(text)} names no rejected suggestion.", code="no_rejected_suggestion", fix=fix)
    if len(named) > 1:
        cause, choices = f"{quoted(text)} names several rejected suggestions.", [one.suggestion_id for one in named]
        raise NeedsChoice(cause, code="several_rejected", fix=fix, argument="suggestion_id", choices=choices)
    reopening.log(named[0])


def _names(decision: Decision) -> tuple[str, ...]:
    names = (decision.field, f"{decision.entity_type}.{decision.field}") if decision.field else (decision.entity_type,)
    return tuple(map(label, names))
