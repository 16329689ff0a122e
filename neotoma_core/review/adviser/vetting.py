"""Turns a reply into proposals, and drops whatever the data does not bear out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import Edits, Proposal, checked
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, clip, label, quoted, slug, stands_in
from neotoma_core.model.values.times import MONTHS
from neotoma_core.results import Dropped, Suggestion
from neotoma_core.review import proposals
from neotoma_core.review.adviser import replies
from neotoma_core.review.adviser.calls import Call, seen_under
from neotoma_core.review.adviser.replies import Column, FieldAnswer, QuotedFact, Reply, TypeAnswer, answer_in
from neotoma_core.review.inference.confidence import lossless_share
from neotoma_core.review.kinds.type import NewType
from neotoma_core.store import Reader, decision_queries, value_queries

FITS = 0.8
"""The share of the values that a model's type must read without loss."""

_WORDS = 5
_NAME_WORDS = 8
_SAYS_WHEN = re.compile(rf"\d|day\b|tomorrow|tonight|week|month|year|{'|'.join(MONTHS)}", re.IGNORECASE)
"""A text may put a date in other words, such as `next Friday`, but it must speak of time."""


class Vetting:
    """Checks a model's replies against one state of the store, and keeps the reasons for what it drops."""

    def __init__(self, reader: Reader, model: str) -> None:
        self._reader, self._model, self._verdicts = reader, model, decision_queries.verdicts(reader)
        self.dropped: list[Dropped] = []
        self.unreadable = 0
        """How many replies held no answer in the form that was asked for."""

    def usable(self, call: Call, reply: Reply) -> list[tuple[Suggestion, Proposal]]:
        """Return the proposals in a reply that can be filed, each with its card."""
        found, card = [], call.card
        with self._dropping(call.subject):
            if card is None:
                for given in answer_in(reply, replies.AnyFacts).facts:
                    with self._dropping(f"a fact in {call.subject}"):
                        found.append(self._with_card(_fact(call, replies.in_form(given, QuotedFact))))
            elif card.type_definition:
                found.append(self._with_card(self._type(call, card, card.type_definition, reply)))
            else:
                found.append(self._with_card(_field(call, card, answer_in(reply, FieldAnswer))))
        return list({card.subject: (card, proposal) for card, proposal in found}.values())

    @contextmanager
    def _dropping(self, subject: str) -> Iterator[None]:
        try:
            yield
        except NeotomaError as error:
            self.dropped.append(Dropped(subject=subject, reason=str(error)))
            self.unreadable += error.code == replies.UNREADABLE

    def _with_card(self, details: dict[str, Json]) -> tuple[Suggestion, Proposal]:
        proposal = checked(Proposal, details)
        if proposal.aliases:  # A model saw the values of one key only, so its aliases may not claim those of others.
            held = set(map(label, value_queries.preserved_names(self._reader, proposal.entity_type or "")))
            proposal.aliases = [alias for alias in proposal.aliases if label(alias) not in held] or None
        card = proposals.card_for(self._reader, proposal, "model", self._model)
        if self._verdicts.get(card.subject) == "rejected":
            raise NeotomaError("You have rejected this suggestion.")
        if proposal.kind == "fact":
            _check_fact(card)
        elif proposal.field:
            _check_fit(card.confidence.share, card.confidence.looked_at, proposal.field_type or f"{proposal.onto}")
        return card, proposal

    def _type(self, call: Call, card: Suggestion, draft: Schema, reply: Reply) -> dict[str, Json]:
        answer, about = answer_in(reply, TypeAnswer), {"entity_type": card.entity_type}
        _check_key(answer.key, call.data["key"])
        if answer.same_as:
            target = self._reader.catalog.lens(slug(answer.same_as))
            if target.schema and not any(map(target.field, draft.fields)):
                raise NeotomaError(f"{target.type} has none of the fields of {draft.name}.")
            return about | {"kind": "alias", "onto": answer.same_as, "reason": f"It means {quoted(answer.same_as)}."}
        edits: dict[str, Json] = {"name": _name(answer.name), "description": _sentence(answer.description)}
        schema_after = partial(NewType().schema_after, self._reader.catalog, card)
        schema_after(checked(Edits, edits))
        fields: dict[str, Json] = {}
        for column in answer.fields:
            with self._dropping(f"the field {quoted(column.key)} of {call.subject}"):
                _check_key(column.key, *(one["key"] for one in call.data["fields"]))
                key = next(name for name in draft.fields if label(name) == label(column.key))
                more = fields | {key: _edits(column)}
                schema = schema_after(checked(Edits, edits | {"fields": more}))
                values = seen_under(self._reader, card, draft, key).values
                _check_fit(lossless_share(values, Lens(schema.name, schema).require(key)), len(values), column.type)
                fields = more
        return about | edits | {"kind": "type", "fields": fields or None, "reason": edits["description"] or ""}


def _field(call: Call, card: Suggestion, answer: FieldAnswer) -> dict[str, Json]:
    _check_key(answer.key, call.data["key"])
    about = {"entity_type": card.entity_type, "field": card.keys[0], "reason": _sentence(answer.description) or ""}
    # To give a key the name of an existing field is to say that they are the same.
    named = (name for name in call.data["existing"] if label(name) == label(answer.name))
    if onto := answer.same_as or next(named, None):
        return about | {"kind": "alias", "onto": onto}
    if label(answer.name) == label(card.entity_type):
        raise NeotomaError(f"{quoted(answer.name)} is the name of the type, and says nothing about the field.")
    # An alias would claim every later key of that name, so a mere copy of a value is none.
    known = {label(word) for word in (answer.name, card.entity_type, *card.keys, *call.data["values"])}
    aliases = [_name(alias) for alias in dict.fromkeys(answer.aliases) if label(alias) not in known]
    return about | _edits(answer) | {"kind": "field", "aliases": aliases or None}


def _fact(call: Call, fact: QuotedFact) -> dict[str, Json]:
    if slug(fact.type) not in call.data["types"]:
        raise NeotomaError(f"{quoted(fact.type)} is not one of the types that the model was shown.")
    places = (call.data.get(name, "") for name in ("text", "speaker", "notes_on"))
    if not any(stands_in(fact.about, place) for place in places):
        raise NeotomaError(f"The text does not name {quoted(fact.about)}.")
    said = {"field": _name(fact.field), "value": fact.value, "quote": fact.quote, "source": call.entities[0]}
    return said | {"kind": "fact", "entity_type": fact.type, "entities": [fact.about]}


def _check_fact(card: Suggestion) -> None:
    """Refuse a true quote that comes with an invented value, or with a sentence for a name."""
    is_day = isinstance(card.value, str) and re.match(r"\d{4}-\d\d-\d\d", card.value)
    is_reworded = isinstance(card.value, bool) or card.field_type in ("boolean", "choice")
    if not (is_reworded or (is_day and _SAYS_WHEN.search(card.quote or "")) or stands_in(card.value, card.quote or "")):
        raise NeotomaError(f"The value {quoted(card.value)} is not in the quote {quoted(card.quote)}.")
    if not card.entities and len(card.keys[0].split()) > _NAME_WORDS:
        raise NeotomaError(f"{quoted(card.keys[0])} is not a usable name.")


def _edits(column: Column) -> dict[str, Json]:
    return {"name": _name(column.name), "field_type": column.type, "description": _sentence(column.description)}


def _check_key(key: str, *asked: str) -> None:
    if label(key) not in map(label, asked):
        raise NeotomaError(f"The reply is about {quoted(key)}, which was not asked about.")


def _check_fit(share: float, looked_at: int, target: str) -> None:
    if looked_at and share < FITS:
        raise NeotomaError(f"The values do not fit {target}: only {int(share * 100)}% convert without loss.")


def _name(given: str) -> str:
    name = slug(given)
    if not name[:1].isalpha() or name.count("_") >= _WORDS or any(sign in given for sign in '<>{}[]"`;=\n'):
        raise NeotomaError(f"{quoted(given)} is not a usable name.")
    return name


def _sentence(given: str) -> str | None:
    return "".join(filter(str.isprintable, clip(given, 300))) or None
