"""Previews, approves, rejects and reopens suggestions, each through its kind."""

from typing import Literal

from neotoma_core.errors import NeedsChoice, NeotomaError, NotFound
from neotoma_core.model.ids import subject_of
from neotoma_core.model.requests import Edits
from neotoma_core.model.values.text import counted, label, quoted
from neotoma_core.results import Decision, Preview, Suggestion
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.base import SuggestionKind, Verdicts
from neotoma_core.review.preview import rehearsed
from neotoma_core.store import Outcomes, Reader, Writer, decision_queries


def _kind(card: Suggestion, edits: Edits) -> SuggestionKind:
    if not KINDS[card.kind].is_editable and edits != Edits():
        raise NeotomaError(f"A {card.kind} cannot be edited. Approve or reject it as it is.", code="not_editable")
    return KINDS[card.kind]


def preview(reader: Reader, card: Suggestion, edits: Edits) -> Preview:
    """Return what `approve` would do with one card."""
    return _kind(card, edits).preview(reader, card, edits)


def preview_several(reader: Reader, cards: list[tuple[Suggestion, Edits]]) -> Preview:
    """Return what `approve` would do with several cards."""
    return rehearsed(reader, counted(len(cards), "suggestion"), lambda writer: approve(writer, cards, ""))


def approve(writer: Writer, cards: list[tuple[Suggestion, Edits]], reason: str, batch: int | None = None) -> Outcomes:
    """Carry suggestions out, each with its edits. Those about one type make one new version of its schema."""
    verdicts = Verdicts(writer, "approved", reason, batch)
    return verdicts.approve([(_kind(card, edits), card, edits) for card, edits in cards])


def reject(writer: Writer, cards: list[Suggestion], reason: str, batch: int | None = None) -> None:
    """Turn suggestions down."""
    for card in cards:
        Verdicts(writer, "rejected", reason, batch).log(card)


def reopen(writer: Writer, text: str) -> None:
    """Take back the rejection of the suggestion that an id, a field or a type names."""
    writer.author.must_own("reopen a suggestion")
    reopening = Verdicts(writer, "reopened", "")
    rejected = [
        one for one in decision_queries.decisions(reopening.reader()) if one.standing and one.verdict == "rejected"
    ]
    reopening.log(named(rejected, text, "rejected"))


def named(among: list[Decision], text: str, what: Literal["rejected", "decided"]) -> Decision:
    """Return the one decision that a suggestion's id, a field or a type names."""
    fix = "`neotoma review decisions` lists their ids."
    found = [one for one in among if subject_of(text) == one.suggestion_id or label(text) in _names(one)]
    if not found:
        cause = f"{quoted(text)} names no {what} suggestion."
        raise NotFound(cause, code="no_rejected_suggestion" if what == "rejected" else "no_decision", fix=fix)
    if len(found) > 1:
        cause, choices = f"{quoted(text)} names several {what} suggestions.", [one.suggestion_id for one in found]
        raise NeedsChoice(cause, code=f"several_{what}", fix=fix, argument="suggestion_id", choices=choices)
    return found[0]


def _names(decision: Decision) -> tuple[str, ...]:
    names = (decision.field, f"{decision.entity_type}.{decision.field}") if decision.field else (decision.entity_type,)
    return tuple(map(label, names))
