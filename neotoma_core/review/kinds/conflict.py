"""Two values for one field.

Where the owner's correction overruled a write, approving takes that write's value. Where two agents disagree, approving
keeps the current value, and `onto` with the other agent's name takes that one's. Neither pins it.
"""

from collections.abc import Iterable
from functools import cache, partial

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.model.requests import Edits
from neotoma_core.model.snapshot import conflicts_of
from neotoma_core.model.values.text import canonical, fold, quoted
from neotoma_core.results import Suggestion
from neotoma_core.review.evidence import samples
from neotoma_core.review.inference.confidence import confidence
from neotoma_core.review.kinds.base import SuggestionKind, Verdicts, card_key
from neotoma_core.store import (
    Cache,
    Outcomes,
    Past,
    PreservedRow,
    Reader,
    Tracked,
    as_mention,
    chain,
    decision_queries,
    disagreements,
    states,
    value_queries,
)
from neotoma_core.store import edits as writes

_OF_ENTITY = Cache[list[Suggestion]](20_000)
_REASON = "A later write disagrees with your correction. Approve to take its value; reject to keep yours."


class Conflict(SuggestionKind):
    is_editable = True

    def find(self, reader: Reader) -> Iterable[Suggestion]:
        yield from self._overruled(reader)
        if cards := _disagreements(reader):
            verdicts = decision_queries.verdicts(reader)
            yield from (card for card in cards if verdicts.get(card.subject) != "approved")

    def _overruled(self, reader: Reader) -> Iterable[Suggestion]:
        """Yield the last write that each of the owner's corrections overruled."""
        for entity in map(reader.entities.candidate, value_queries.conflicted(reader)):
            for field, claim in sorted(conflicts_of(entity.state).items()):
                pin, lens_field = entity.state.cells[field].pin or claim, entity.lens.fields[field]
                held = entity.snapshot.fields.get(field)
                unites = lens_field.merge == "union" and held and claim.value
                yield Suggestion(
                    **card_key("conflict", entity.lens, entity.id, field, canonical([pin.value, claim.value])),
                    field=field,
                    field_type=lens_field.type,
                    title=f"Take the overruled {field} of {quoted(entity.name)}",
                    reason=_REASON,
                    impact=1,
                    confidence=confidence(1, 1, 1.0, 1),
                    entities=[as_mention(entity)],
                    value=[*held, *(one for one in claim.value if one not in held)] if unites and held else claim.value,
                    samples=[
                        *samples(reader, [PreservedRow(entity.n, field, held, pin.seq)], "your correction"),
                        *samples(reader, [PreservedRow(entity.n, field, claim.value, claim.seq)], "overruled"),
                    ],
                )

    def title(self, reader: Reader, card: Suggestion, edits: Edits) -> str:
        if not _takes_other(card, edits):
            return card.title
        return f"Take the {card.field} of {quoted(card.entities[0].name)} that {card.choices[1]} gave"

    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        takes_other, entity_id, field = _takes_other(card, edits), card.entities[0].id, card.field or ""
        approval.log(card, self.title(approval.reader(), card, edits))
        if not card.choices:
            return writes.correct(approval.writer, entity_id, field, card.value)
        if takes_other:
            return writes.correct(approval.writer, entity_id, field, card.samples[1].value, pin=False)
        return []


def _takes_other(card: Suggestion, edits: Edits) -> bool:
    """Tell whether edits choose the value of the agent that lost, or refuse edits that choose nothing."""
    if edits != Edits(onto=edits.onto if card.choices else None):
        raise NeotomaError("A conflict cannot be edited. Approve or reject it as it is.", code="not_editable")
    if edits.onto is not None and fold(edits.onto) not in map(fold, card.choices):
        cause = f"{quoted(edits.onto)} is neither of the agents that disagree: {' and '.join(card.choices)}."
        raise NeedsChoice(cause, code="no_such_side", argument="onto", choices=card.choices)
    return edits.onto is not None and fold(edits.onto) == fold(card.choices[1])


def _disagreements(reader: Reader) -> list[Suggestion]:
    past = cache(partial(Past, reader.db))

    def cards(entity: Tracked) -> list[Suggestion]:
        return [_card(reader, entity, one) for one in disagreements.of_entity(reader.db, past(), entity)]

    found = []
    for number, last in disagreements.shared(reader.db):
        entity = reader.entities.candidate(number)
        key = (chain.link_at(reader.db, last), entity.lens, states.encode(entity.state))
        found += _OF_ENTITY.get(key, partial(cards, entity))
    return found


def _card(reader: Reader, entity: Tracked, one: disagreements.Disagreement) -> Suggestion:
    field, sides = entity.lens.fields[one.field], ((one.current, one.current_by), (one.other, one.other_by))
    values = sorted(canonical(field.key(claim.value)) for claim, _ in sides)
    return Suggestion(
        **card_key("conflict", entity.lens, entity.id, one.field, "agents", *values),
        field=one.field,
        field_type=field.type,
        title=f"Keep the {one.field} of {quoted(entity.name)} that {one.current_by} gave",
        reason=f"{one.current_by} and {one.other_by} disagree. The value that you choose is not pinned.",
        impact=1,
        confidence=confidence(1, 1, 1.0, 1),
        entities=[as_mention(entity)],
        value=one.current.value,
        choices=[one.current_by, one.other_by],
        samples=[
            samples(reader, [PreservedRow(entity.n, one.field, claim.value, claim.seq)], note)[0]
            for (claim, _), note in zip(sides, ("current", "replaced"), strict=True)
        ],
    ).versioned(one.current.value)
