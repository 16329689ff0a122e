"""The suggestions that wait for a decision, derived from the store as it stands."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from threading import Lock

from neotoma_core.errors import NeedsChoice, NeotomaError, NotFound
from neotoma_core.model.ids import subject_of
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.text import label, quoted
from neotoma_core.results import Suggestion
from neotoma_core.review import clashes, proposals, rules
from neotoma_core.store import Reader, chain, in_bulk, review_queries

_REMEMBERED = 128
_queues: OrderedDict[Hashable, list[Suggestion]] = OrderedDict()
_turn = Lock()


def waiting(reader: Reader) -> list[Suggestion]:
    """Return the queue, the suggestions that touch the most entities first. The cards are shared: do not alter them."""
    queue = [*_part(reader, of_duplicates=False), *_part(reader, of_duplicates=True)]
    return sorted(queue, key=lambda card: (-card.impact, -card.confidence.score, card.entity_type, card.title, card.id))


def _remembered(key: Hashable, make: Callable[[], Iterable[Suggestion]]) -> list[Suggestion]:
    with _turn:
        if (cards := _queues.get(key)) is not None:
            _queues.move_to_end(key)
            return cards
    with in_bulk():
        cards = list(make())
    with _turn:
        _queues[key] = cards
        while len(_queues) > _REMEMBERED:
            _queues.popitem(last=False)
    return cards


def _part(reader: Reader, *, of_duplicates: bool) -> list[Suggestion]:
    """Return the duplicates, which take a look at every name, or all the rest."""

    def make() -> Iterable[Suggestion]:
        # What the rules say of a type holds until one of its entities, or a schema, changes.
        finder = clashes.duplicates if of_duplicates else rules.schema_suggestions
        ruled = [] if of_duplicates else [*clashes.conflicts(reader), *clashes.late_links(reader)]
        for name, stamp in review_queries.stamps(reader).items():
            ruled += _remembered((stamp, reader.catalog, of_duplicates), partial(finder, reader, name))
        verdicts = review_queries.verdicts(reader)
        cards = proposals.joined(reader, ruled, verdicts)
        return (c for c in cards if verdicts.get(c.subject) != "rejected" and (c.kind == "duplicate") == of_duplicates)

    # The last link of the chain identifies the whole log, so a queue can be kept until the next write.
    return _remembered((chain.last_link(reader.db), reader.zone.key, of_duplicates), make)


def find(reader: Reader, given: object) -> Suggestion:
    """Return the pending suggestion with an id, or the only one about a field, a type or an entity of that name."""
    text = checked_text(given, "A suggestion's id").strip()
    named: list[Suggestion] = []
    for of_duplicates in (False, True):
        queue = [] if named else _part(reader, of_duplicates=of_duplicates)
        named += [card for card in queue if text in (card.id, card.subject)] or [
            card for card in queue if label(text) in _names(card)
        ]
    if len(named) == 1:
        return named[0]
    if named:
        options = ", ".join(f"{card.id} ({card.title})" for card in named[:5])
        raise NeedsChoice(
            f"{quoted(text)} names several suggestions: {options}.",
            code="several_suggestions",
            fix="Use the id of the one you mean.",
            argument="suggestion_id",
            choices=[card.id for card in named],
            titles=[card.title for card in named],
        )
    for card in _part(reader, of_duplicates=False):
        if card.subject == subject_of(text):
            cause = f"This suggestion is stale: later writes have made it {quoted(card.title)}."
            raise NeotomaError(cause, code="stale_suggestion", fix=f"Look at {card.id}.", suggestion_id=card.id)
    fixes = {
        "rejected": f"To decide again, run `neotoma review reopen {text}`.",
        "approved": "To take that back, undo it; see `neotoma changes`.",
    }
    if (verdict := review_queries.verdicts(reader).get(subject_of(text))) in fixes:
        cause = f"This suggestion was already {verdict}."
        raise NeotomaError(cause, code=f"already_{verdict}", fix=fixes[verdict], suggestion_id=text)
    cause = f"No suggestion {quoted(text)} is pending; later writes may have overtaken it."
    raise NotFound(cause, code="no_suggestion", fix="`neotoma review pending` lists those that are.")


def _names(card: Suggestion) -> list[str]:
    names = [card.field, f"{card.entity_type}.{card.field}"] if card.field else []
    names += [card.entity_type] if card.type_definition else [entity.name for entity in card.entities]
    return [label(name) for name in names]
