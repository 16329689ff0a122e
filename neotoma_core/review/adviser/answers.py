"""Turns the reply to a call into suggestions for vetting, and drops what the call did not ask about."""

from collections.abc import Iterator
from contextlib import contextmanager

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json, label, quoted, slug, stands_in
from neotoma_core.results import Dropped, Suggestion
from neotoma_core.review.advice.pasted import UNREADABLE, suggestions_in
from neotoma_core.review.advice.vetting import usable_name
from neotoma_core.review.adviser import replies, whole
from neotoma_core.review.adviser.calls import Call
from neotoma_core.review.adviser.replies import Column, FieldAnswer, QuotedFact, Reply, TypeAnswer, answer_in
from neotoma_core.store import Reader, value_queries


class Answer:
    """What one reply suggests. It `is_whole` if all of it could be read."""

    def __init__(self, reader: Reader, call: Call, reply: Reply) -> None:
        self.suggestions: list[Json] = []
        self.dropped: list[Dropped] = []
        self.is_whole = True
        with self._dropping(call.subject):
            if whole.is_whole(call):
                self._read_batch(reply)
            elif call.card is None:
                self._read_facts(call, answer_in(reply, replies.AnyFacts).facts)
            elif call.card.type_definition:
                self.suggestions.append(self._type(call, call.card, answer_in(reply, TypeAnswer)))
            else:
                self.suggestions.append(_field(reader, call, call.card, answer_in(reply, FieldAnswer)))

    @contextmanager
    def _dropping(self, subject: str) -> Iterator[None]:
        try:
            yield
        except NeotomaError as error:
            self.dropped.append(Dropped(subject=subject, reason=str(error), code=error.code))
            self.is_whole &= error.code not in (UNREADABLE, "too_large")

    def _read_facts(self, call: Call, facts: list[Json]) -> None:
        """Keep the usable facts. A list with none in the form asked for does not show that the text was read."""
        self.is_whole = not facts
        for given in facts:
            with self._dropping(f"a fact in {call.subject}"):
                fact, self.is_whole = replies.in_form(given, QuotedFact), True
                self.suggestions.append(_fact(call, fact))

    def _read_batch(self, reply: Reply) -> None:
        if reply.fault:
            raise NeotomaError(reply.fault, code=UNREADABLE)
        given, _, is_whole = suggestions_in(reply.text)
        if given and not any(isinstance(one, dict) and "kind" in one for one in given):
            raise NeotomaError("The reply holds JSON, but no suggestion.", code=UNREADABLE)
        self.suggestions = given
        if reply.is_cut_off or not is_whole:
            raise NeotomaError("The reply was cut off. Its complete suggestions are kept.", code=UNREADABLE)

    def _type(self, call: Call, card: Suggestion, answer: TypeAnswer) -> dict[str, Json]:
        about = {"entity_type": card.entity_type}
        _check_key(answer.key, call.data["key"])
        if answer.same_as:
            return about | {"kind": "alias", "onto": answer.same_as, "reason": f"It means {quoted(answer.same_as)}."}
        fields: dict[str, Json] = {}
        for column in answer.fields:
            with self._dropping(f"the field {quoted(column.key)} of {call.subject}"):
                key = _check_key(column.key, *(one["key"] for one in call.data["fields"]))
                fields[key] = _edits(column)
        edits = {"name": usable_name(answer.name), "description": answer.description, "fields": fields}
        return about | edits | {"kind": "type", "reason": answer.description}


def _field(reader: Reader, call: Call, card: Suggestion, answer: FieldAnswer) -> dict[str, Json]:
    _check_key(answer.key, call.data["key"])
    about = {"entity_type": card.entity_type, "field": card.keys[0], "reason": answer.description}
    # To give a key the name of an existing field is to say that they are the same.
    named = (name for name in call.data["existing"] if label(name) == label(answer.name))
    if onto := answer.same_as or next(named, None):
        return about | {"kind": "alias", "onto": onto}
    if label(answer.name) == label(card.entity_type):
        cause = f"{quoted(answer.name)} is the name of the type, and says nothing about the field."
        raise NeotomaError(cause, code="bad_name")
    # An alias would claim every later key of that name. So a mere copy of a value is none, and neither is another key,
    # whose values the model has not seen.
    held = value_queries.preserved_names(reader, card.entity_type)
    known = set(map(label, (answer.name, card.entity_type, *held, *call.data["values"])))
    aliases = [usable_name(alias) for alias in dict.fromkeys(answer.aliases) if label(alias) not in known]
    return about | _edits(answer) | {"kind": "field", "aliases": aliases}


def _fact(call: Call, fact: QuotedFact) -> dict[str, Json]:
    if slug(fact.type) not in call.data["types"]:
        raise NeotomaError(f"{quoted(fact.type)} is not one of the types that the model was shown.", code="not_asked")
    places = (call.data.get(name, "") for name in ("text", "speaker", "notes_on"))
    if not any(stands_in(fact.about, place) for place in places):
        raise NeotomaError(f"The text does not name {quoted(fact.about)}.", code="subject_not_named")
    said = {"field": usable_name(fact.field), "value": fact.value, "quote": fact.quote, "source": call.entities[0]}
    return said | {"kind": "fact", "entity_type": fact.type, "entities": [fact.about]}


def _edits(column: Column) -> dict[str, Json]:
    return {"name": usable_name(column.name), "field_type": column.type, "description": column.description}


def _check_key(key: str, *asked: str) -> str:
    """Return a key as the call spelt it."""
    for one in asked:
        if label(one) == label(key):
            return one
    raise NeotomaError(f"The reply is about {quoted(key)}, which was not asked about.", code="not_asked")
