"""A batch of suggestions: gathered into one proposal for each card, vetted one by one, and filed as one change."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.records import type_name
from neotoma_core.model.requests import FieldEdits, Proposal, checked
from neotoma_core.model.values.text import Json, as_text, clip, label, quoted
from neotoma_core.results import Answer, Dropped, Suggestion
from neotoma_core.review import proposals
from neotoma_core.review.advice.vetting import Vetting
from neotoma_core.review.kinds import KINDS
from neotoma_core.store import Writer, decision_queries, value_queries

MAX_SUGGESTIONS = 200

_LISTS = ("entities", "aliases", "choices", "targets", "keys", "where")
_MAX_FIELDS = 100
_ROLES = ("name_field", "main_date", "keys")
"""The parts of a type that name its fields, and so can be checked only after those."""


def proposal_in(given: Json) -> Proposal:
    """Return a suggestion as a proposal. A null or an empty part counts as left out, and a type stands for a field."""
    if not isinstance(given, Mapping):
        cause = "This is no suggestion. Give an object with a kind."
        raise NeotomaError(cause, code="bad_argument", argument="suggestions")
    data = _tidied(given)
    if isinstance(fields := data.get("fields"), Mapping):
        if len(fields) > _MAX_FIELDS:
            raise NeotomaError(f"A type can be given at most {_MAX_FIELDS} fields at once.", code="too_large")
        spelt = {key: {"field_type": one} if isinstance(one, str) else one for key, one in fields.items()}
        data["fields"] = {key: _tidied(one) if isinstance(one, Mapping) else one for key, one in spelt.items()}
    return checked(Proposal, data | {"demo": False})


def _tidied(given: Mapping[str, Json]) -> dict[str, Json]:
    data = {str(key): one for key, one in given.items() if one not in (None, "", [], {})}
    for key in ("reason", "description"):
        if isinstance(data.get(key), str):
            data[key] = "".join(filter(str.isprintable, clip(data[key], 300)))
    return {key: [one] if key in _LISTS and isinstance(one, str) else one for key, one in data.items()}


def _subject(given: Json) -> str:
    """Return a few words by which a person can tell which suggestion an answer is about."""
    if not isinstance(given, Mapping):
        return "a suggestion"
    parts = (given.get(key) for key in ("kind", "entity_type", "entities", "payee", "where", "field"))
    words = (word for part in parts for word in (part if isinstance(part, list) else [part]) if isinstance(word, str))
    return "".join(filter(str.isprintable, clip(" ".join(words), 80))) or "a suggestion"


class Batch:
    """The suggestions of one author that passed vetting.

    A model speaks of a field or a synonym of something that is only suggested so far as if it existed. Such a part
    joins the proposal for the whole, so that the owner gets one card, and the order of approvals cannot matter.
    """

    def __init__(self, vetting: Vetting, suggestions: Sequence[Json]) -> None:
        self._vetting, self._reader, source = vetting, vetting.reader, vetting.source
        filed = decision_queries.filed(self._reader)
        own = ((change, one) for change, one in filed if (one["origin"], one["by"]) == (source.origin, source.by))
        self._logged = {one["suggestion"]: (change, one["proposal"]) for change, one in own if one.get("offered")}
        self._standing = {subject: Proposal(**one) for subject, (_, one) in self._logged.items()}
        self._ruled = [card for kind in ("type", "field") for card in KINDS[kind].find(self._reader)]
        self._cards: dict[str, Suggestion] = {}
        self._answers = [Answer(filed=False, subject=_subject(one)) for one in suggestions]
        self.subjects: dict[int, str] = {}
        """The card on which each suggestion that passed is filed, by its place in the batch."""
        given: dict[int, Proposal] = {}
        for place, one in enumerate(suggestions):
            try:
                given[place] = proposal_in(one)
            except NeotomaError as error:
                self._drop(place, error)
        # Wholes go before their parts.
        for place, one in sorted(given.items(), key=lambda pair: (bool(pair[1].field), bool(pair[1].onto))):
            try:
                self._admit(place, one)
            except NeotomaError as error:
                self._drop(place, error)

    def _drop(self, place: int, error: NeotomaError) -> None:
        answer = self._answers[place]
        answer.code, answer.reason, answer.fix = error.code, clip(error.context + error.cause, 400), error.fix

    def _admit(self, place: int, given: Proposal) -> None:
        proposal = self._whole(given)
        try:
            card = self._vetting.founded(proposal)
        except NeotomaError:
            if given.kind != "type" or not given.fields:
                raise
            proposal, card = self._what_holds(proposal, self._answers[place].left_out)
        if self._vetting.source.origin == "model" and not card.impact and proposal.entity_type == given.entity_type:
            raise NeotomaError(f"No entity has a value for {quoted(card.field or card.entity_type)}.", code="no_values")
        self._standing.pop(card.subject, None)
        self._standing[card.subject], self._cards[card.subject], self.subjects[place] = proposal, card, card.subject

    def _what_holds(self, whole: Proposal, left_out: list[Dropped]) -> tuple[Proposal, Suggestion]:
        """Return a new type with as many of its parts as pass, so that one bad field does not cost the rest."""
        proposal = whole.model_copy(update=dict.fromkeys(("fields", "aliases", *_ROLES)))
        card = self._vetting.founded(proposal)
        parts: list[tuple[str, str, Json]] = [("fields", key, one) for key, one in (whole.fields or {}).items()]
        parts += [(part, part, getattr(whole, part)) for part in ("aliases", *_ROLES) if getattr(whole, part)]
        for part, name, value in parts:
            more = (proposal.fields or {}) | {name: value} if part == "fields" else value
            try:
                card = self._vetting.founded(grown := proposal.model_copy(update={part: more}))
                proposal = grown
            except NeotomaError as error:
                what = f"the field {quoted(name)}" if part == "fields" else part
                subject = f"{what} of the type {card.entity_type}"
                left_out.append(Dropped(subject=subject, reason=error.cause, code=error.code))
        return proposal, card

    def _whole(self, given: Proposal) -> Proposal:
        """Return a suggestion as it is or, if it is about something that is only suggested, as a part of that."""
        if given.kind not in ("field", "type", "alias") or not given.entity_type:
            return given
        own, name = type_name(given.entity_type), self._type_meant(given.entity_type)
        if given.field:
            given = given.model_copy(update={"entity_type": name}) if name != own else given
            return _with_field(self._new_type(name), given) if self._is_draft(name) else self._with_key(name, given)
        if given.onto and self._is_draft(onto := self._type_meant(given.onto)):
            host = self._new_type(onto)
            if onto == name:  # They are offered as one already, so this only says which name stays.
                return host.model_copy(update={"name": given.onto})
            return host.model_copy(update={"aliases": _more(host.aliases, name if self._is_draft(name) else own)})
        if given.kind == "type" and not given.onto:  # A name keeps it a type of its own, where the rules would fold it.
            leader = name if self._is_draft(name) else own
            aliases = given.aliases or self._new_type(leader).aliases
            return given.model_copy(update={"entity_type": leader, "name": given.name or own, "aliases": aliases})
        return given

    def _on_types(self) -> Iterator[Proposal]:
        return (one for one in reversed(self._standing.values()) if one.kind in ("type", "alias") and not one.field)

    def _type_meant(self, given: str) -> str:
        """Return the type that a name will stand for, once this author's suggestions are approved."""
        if (lens := self._reader.catalog.lens(type_name(given))).schema:
            return lens.type
        for one in self._on_types():
            if label(given) in map(label, filter(None, (one.entity_type, one.name, *(one.aliases or ())))):
                return self._reader.catalog.lens(type_name(one.onto or one.entity_type)).type
        apart = {label(name) for one in self._on_types() for name in one.apart or ()}
        for card in self._ruled if label(given) not in apart else ():
            if card.type_definition and lens.type in (card.entity_type, *card.type_definition.aliases):
                return card.onto or card.entity_type
        return lens.type

    def _is_draft(self, name: str) -> bool:
        is_proposed = any(type_name(one.entity_type) == name for one in self._on_types())
        has_values = partial(value_queries.preserved_names, self._reader, name)
        return not self._reader.catalog.lens(name).schema and bool(is_proposed or has_values())

    def _new_type(self, name: str) -> Proposal:
        earlier = (one for one in self._on_types() if type_name(one.entity_type) == name and not one.onto)
        return next(earlier, Proposal(kind="type", entity_type=name, name=name))

    def _with_key(self, entity_type: str, given: Proposal) -> Proposal:
        """Return what is said of a key as the proposal for the field, not yet there, that the key is to join."""
        if not given.onto:
            folds = (card.folds for card in self._ruled if card.field and card.entity_type == entity_type)
            leaders = (to for some in folds for key, to in some.items() if label(key) == label(given.field or ""))
            # A field can name as its targets only types that have a schema. With none it may lead to any type.
            targets = [self._type_meant(one) for one in given.targets or ()]
            parts: dict[str, Json] = {"field": next(leaders, given.field), "targets": targets or None}
            if any(map(self._is_draft, targets)):
                parts |= {"targets": None, "field_type": "ref"}
            return given.model_copy(update=parts)
        if self._reader.catalog.lens(entity_type).field(given.onto):
            return given
        hosts = [one for one in reversed(self._standing.values()) if one.kind == "field" and not one.onto]
        for key in value_queries.preserved_names(self._reader, entity_type):
            hosts.append(Proposal(kind="field", entity_type=entity_type, field=key))
        for host in hosts:
            is_named = label(given.onto) in (label(host.field or ""), label(host.name or ""))
            if is_named and self._reader.catalog.lens(type_name(host.entity_type)).type == entity_type:
                aliases = _more(host.aliases, given.field or "")
                return host.model_copy(update={"aliases": aliases, "name": host.name or host.field})
        return given

    def new(self) -> list[str]:
        """Return the subjects on which this batch says something that its author has not filed before."""
        settled = {key: proposals.settled(card, self._standing[key]) for key, card in self._cards.items()}
        return [key for key in settled if key not in self._logged or self._logged[key][1] != settled[key]]

    def answered(self, change_id: str | None) -> list[Answer]:
        """Return the answer to each suggestion, given the change that has filed the new ones."""
        new = self.new()
        for place, subject in self.subjects.items():
            card, answer = proposals.as_offered(self._cards[subject]), self._answers[place]
            answer.filed, answer.id, answer.title = True, card.id, card.title
            answer.change_id = change_id if subject in new else ids.change_id(self._logged[subject][0])
        return self._answers

    def file(self, change: Writer, subject: str, consultation: int | None = None, *, offered: bool = True) -> None:
        """Log the proposal on one subject. Unless it is `offered`, the card keeps the rules' version."""
        proposals.file(change, self._cards[subject], self._standing[subject], consultation, offered=offered)


def _more(names: list[str] | None, name: str) -> list[str]:
    return list(dict.fromkeys([*(names or ()), name]))


def _with_field(host: Proposal, part: Proposal) -> Proposal:
    """Return a new type with a suggestion about one of its fields worked in."""
    fields, wanted = dict(host.fields or {}), part.onto or part.field or ""
    key = next((key for key, one in fields.items() if label(wanted) in (label(key), label(one.name or key))), wanted)
    earlier = fields.get(key, FieldEdits())
    if part.onto:
        fields = {other: one for other, one in fields.items() if label(other) != label(as_text(part.field))}
        aliases = _more(earlier.aliases, part.field or "")
        fields[key] = earlier.model_copy(update={"aliases": aliases, "name": earlier.name or key})
    else:
        edits = part.model_dump(include=set(FieldEdits.model_fields), exclude_none=True)
        fields[key] = earlier.model_copy(update=edits)
    return host.model_copy(update={"fields": fields})
