"""A write that one of the owner's corrections overruled. Approving takes its value."""

from collections.abc import Iterable

from neotoma_core.model.requests import Edits
from neotoma_core.model.snapshot import conflicts_of
from neotoma_core.model.values.text import canonical, quoted
from neotoma_core.results import Suggestion
from neotoma_core.review.evidence import samples
from neotoma_core.review.inference.confidence import confidence
from neotoma_core.review.kinds.base import SuggestionKind, Verdicts, card_key
from neotoma_core.store import Outcomes, PreservedRow, Reader, as_mention, value_queries
from neotoma_core.store import edits as writes

_REASON = "A later write disagrees with your correction. Approve to take its value; reject to keep yours."


class Conflict(SuggestionKind):
    def find(self, reader: Reader) -> Iterable[Suggestion]:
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

    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        approval.writer.flush()
        approval.log(card)
        return writes.correct(approval.writer, card.entities[0].id, card.field or "", card.value)
