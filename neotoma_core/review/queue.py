"""The suggestions that wait for a decision, derived from the store as it stands."""

from collections.abc import Iterable

from neotoma_core.errors import NeedsChoice, NeotomaError, NotFound
from neotoma_core.model.ids import subject_of, suggestion_id
from neotoma_core.model.records import checked_text
from neotoma_core.model.requests import several
from neotoma_core.model.values.text import label, quoted
from neotoma_core.results import Suggestion
from neotoma_core.review import proposals
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.base import cached
from neotoma_core.store import Reader, chain, decision_queries, settings


def waiting(reader: Reader) -> list[Suggestion]:
    """Return the queue, the suggestions that touch the most entities first. The cards are shared: do not alter them."""
    queue = [*_part(reader, slow=False), *_part(reader, slow=True)]
    return sorted(queue, key=lambda card: (-card.impact, -card.confidence.score, card.entity_type, card.title, card.id))


def _part(reader: Reader, *, slow: bool) -> list[Suggestion]:
    """Return the cards of the kinds that are slow to find, or of the others."""

    def make() -> Iterable[Suggestion]:
        ruled = [card for kind in KINDS.values() if kind.is_slow == slow for card in kind.find(reader)]
        verdicts = decision_queries.verdicts(reader)
        cards = proposals.joined(reader, ruled, verdicts, slow=slow)
        return (card for card in cards if verdicts.get(card.subject) != "rejected")

    # The last link of the chain identifies the whole log, so a queue can be kept until the next write.
    saved = settings.load(reader.db)
    key = (chain.last_link(reader.db), reader.zone.key, saved.owner_id, saved.embeddings, slow)
    return cached((*key, not slow and reader.db.screen is None), make)  # Only the owner's has the held writes.


def find(reader: Reader, given: object) -> Suggestion:
    """Return the pending suggestion with an id, or the only one about a field, a type or an entity of that name."""
    text = checked_text(given, "A suggestion's id").strip()
    for slow in (False, True):
        queue = _part(reader, slow=slow)
        every = [one for card in queue for one in (card, *card.replaces)]
        named = [c for c in every if text == c.id][:1] or [c for c in every if text == c.subject][:1]
        named = named or [c for c in every if text in _folded_subjects(c)][:1]
        named = named or [c for c in queue if label(text) in _names(c)]
        if len(named) == 1:
            return named[0]
        if named:
            options = ", ".join(f"{card.id} ({card.title})" for card in named[:5])
            cause, fix = f"{quoted(text)} names several suggestions: {options}.", "Use the id of the one you mean."
            choices = {"choices": [card.id for card in named], "titles": [card.title for card in named]}
            raise NeedsChoice(cause, code="several_suggestions", fix=fix, argument="suggestion_id", **choices)
    for card in _part(reader, slow=False):
        if card.subject == subject_of(text):
            cause = f"This suggestion is stale: later writes have made it {quoted(card.title)}."
            raise NeotomaError(cause, code="stale_suggestion", fix=f"Look at {card.id}.", suggestion_id=card.id)
    fixes = {
        "rejected": f"To decide again, run `neotoma review reopen {text}`.",
        "approved": "To take that back, undo it; see `neotoma changes`.",
    }
    if (verdict := decision_queries.verdicts(reader).get(subject_of(text))) in fixes:
        cause = f"This suggestion was already {verdict}."
        raise NeotomaError(cause, code=f"already_{verdict}", fix=fixes[verdict], suggestion_id=text)
    cause = f"No suggestion {quoted(text)} is pending; later writes may have overtaken it."
    raise NotFound(cause, code="no_suggestion", fix="`neotoma review pending` lists those that are.")


def find_all(reader: Reader, given: str | Iterable[str]) -> list[Suggestion]:
    """Return the suggestions that one or several ids or names stand for, each once."""
    return list({card.id: card for card in (find(reader, one) for one in several(given))}.values())


def _folded_subjects(card: Suggestion) -> list[str]:
    """Return the ids that the fields or types which a card joins to another would have on their own."""
    if card.type_definition:
        return [suggestion_id("type", name) for name in card.type_definition.aliases]
    return [suggestion_id("field", card.entity_type, label(name)) for name in card.folds]


def _names(card: Suggestion) -> list[str]:
    names = [card.field, f"{card.entity_type}.{card.field}"] if card.field else []
    names += [card.entity_type] if card.type_definition else [entity.name for entity in card.entities]
    names += card.type_definition.aliases if card.type_definition else card.folds
    if card.filing:  # Its other entities are only look-alikes.
        names = list(filter(None, [card.entities[0].name if card.filing.target else card.filing.new_company]))
    return [label(name) for name in names]
