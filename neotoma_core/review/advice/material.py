"""What a model is shown of the queue, as compact JSON: the schemas, the cards and the payees without a category."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from neotoma_core.model.schema.evolution import kind_of
from neotoma_core.model.values.text import Json, as_text, clip
from neotoma_core.model.values.types import elements
from neotoma_core.results import Suggestion
from neotoma_core.review import filing_matches, proposed_rules
from neotoma_core.review.evidence import look, samples, seen_under
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.base import Proposable
from neotoma_core.review.proposed_rules import PAYEE
from neotoma_core.review.queue import waiting
from neotoma_core.store import PreservedRow, Reader, Tracked, filing_evidence, names, queries

Part = Literal["schemas", "cards", "payees", "texts"]

_LENGTH = 60
_FIELDS = 60
_VALUES = 4
_THINGS = 6
_LINES = 300
"""Of the lines that have no payee, only this many of the commonest wordings are listed."""


class Item(NamedTuple):
    """One thing that a model is shown, with the ids of the entities that it quotes."""

    part: Part
    data: dict[str, Json]
    entities: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        """Its length as the longest JSON that a client would make of it."""
        return len(json.dumps(self.data)) + 2


def short(value: Json) -> str:
    """Return a value as a sample."""
    return clip(as_text(value), _LENGTH)


def lean(**parts: Json) -> dict[str, Json]:
    """Return some parts without the empty ones."""
    return {name: one for name, one in parts.items() if one not in (None, "", [], {})}


def open_cards(reader: Reader) -> list[Suggestion]:
    """Return the cards that a model may see, by type. New advice leaves the order of the rules' cards as it is."""
    found = []
    for card in waiting(reader):
        if isinstance(KINDS[card.kind], Proposable) or card.kind == "conflict":
            found += [one.model_copy(update={"advice": card.advice}) for one in card.replaces] or [card]
    return sorted(found, key=lambda card: (card.origin != "rule", bool(card.filing), card.entity_type, card.subject))


def is_payee(card: Suggestion) -> bool:
    """Tell whether a card files transactions, and so is shown among the payees."""
    return card.origin == "rule" and bool(card.filing and "transaction" in card.filing.counts)


def outlines(reader: Reader, cards: list[Suggestion]) -> Iterator[Item]:
    """Yield each type's fields. A type without a schema has those of its draft, and some of its entities' names."""
    counts = reader.counts()
    for name, schema in sorted(reader.catalog.schemas.items()):
        fields = {key: kind_of(field) for key, field in list(schema.fields.items())[:_FIELDS]}
        about = lean(aliases=schema.aliases[:_THINGS], fields=fields)
        yield Item("schemas", {"type": name, "count": counts.get(name, 0)} | about)
    for card in cards:
        if card.type_definition and card.origin == "rule":
            things = [reader.entities.candidate(n) for n in queries.of_type(reader, card.entity_type)[:_THINGS]]
            about = lean(aliases=card.type_definition.aliases, fields=list(card.type_definition.fields)[:_FIELDS])
            about["such_as"] = list(dict.fromkeys(short(one.name) for one in things))
            data = {"type": card.entity_type, "count": card.impact, "draft": True} | about
            yield Item("schemas", data, tuple(one.id for one in things))


def of_card(reader: Reader, card: Suggestion) -> Item:
    """Return a card with its samples: for a new type, those of each field."""
    data = lean(id=card.id, kind=card.kind, entity_type=card.entity_type, field=card.field, title=clip(card.title, 200))
    data |= lean(folds=dict(list(card.folds.items())[:_FIELDS]))
    quoted = [one.entity_id for one in card.samples] + [one.id for one in card.entities]
    if draft := card.type_definition:
        fields = {}
        for name, field in list(draft.fields.items())[:_FIELDS]:
            fields[name], shown = _column(reader, seen_under(reader, card, draft, name).held, kind_of(field))
            quoted += shown
        dates = (name for name in draft.identity.distinguishing if draft.fields[name].type in ("date", "datetime"))
        data |= lean(name_field=draft.name_field, keys=draft.identity.keys, main_date=next(dates, None))
        data |= lean(fields=fields, more_fields=len(draft.fields) - len(fields) or None)
    elif card.definition:
        column, shown = _column(reader, look(reader, card.entity_type, card.keys).held, kind_of(card.definition))
        data |= {"count": card.impact} | column | lean(of=[short(one.entity_name) for one in card.samples[:_VALUES]])
        quoted += shown
    else:
        entities = {one.id: short(one.name) for one in card.entities[:_THINGS]}
        data |= lean(entities=entities, samples=[short(one.value) for one in card.samples])
    return Item("cards", data | _advised(card), tuple(quoted))


def _advised(card: Suggestion) -> dict[str, Json]:
    """Return the latest advice on a card, in the form in which a model gives it."""
    return {"advised": card.advice[0].edits or True} if card.advice else {}


def _column(reader: Reader, held: list[PreservedRow], reads_as: str) -> tuple[dict[str, Json], list[str]]:
    """Return some of a column's values with the types of the entities that they name, and the entities quoted."""
    shown = samples(reader, held)[:_VALUES]
    texts = (one.strip() for sample in shown for one in elements(sample.value)[:_VALUES] if type(one) is str)
    own = {one.entity_id for one in shown}
    named = (names.by_id_or_name(reader.db, reader.entities, text, []) for text in texts if len(text) <= _LENGTH)
    types = Counter(one.lens.type for found in named for one in found[:1] if one.id not in own)
    return lean(reads_as=reads_as, samples=[short(one.value) for one in shown], names=dict(types)), sorted(own)


def payees(reader: Reader, cards: list[Suggestion]) -> Iterator[Item]:
    """Yield the payees that wait on a card, those that are filed without a category, and the lines that have none."""
    if "transaction" not in queries.stamps(reader):
        return
    lacking = filing_evidence.without(reader, "transaction", "category")
    targets, on_cards = filing_evidence.targets(reader, "transaction", PAYEE), set[int]()
    waiting_on = {tuple(rule.where for rule in one.rules): one.unfiled for one in filing_matches.matches(reader)}
    for card in filter(is_payee, cards):
        assert card.filing
        parts = waiting_on.get(tuple(tuple(rule.where) for rule in card.filing.rules), ())
        numbers = {number for part in parts if part.type == "transaction" for number in part.numbers}
        on_cards |= numbers
        name = card.filing.labels.get(card.filing.target or "") or card.filing.new_company or card.title
        about = lean(id=card.id, name=short(name), category=card.filing.category) | _advised(card)
        about |= lean(messages=card.filing.counts.get("message"))
        if not card.filing.target:
            about |= {"new": True} if card.filing.new_company else {"may_be": card.filing.labels}
        yield _payee(reader, about, sorted(numbers), card.filing.target, *(one.id for one in card.entities))
    filed, loose = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for number, name in lacking.items():
        if target := targets.get(number):
            filed[target].append(number)
        elif number not in on_cards:
            loose[name].append(number)
    # Lines with advice stay in the list, so that filing some does not move the offsets of the rest.
    advised = {
        number: card.title
        for card in waiting(reader)
        if card.origin != "rule" and card.entity_type == "transaction" and not card.replaces
        for number in proposed_rules.reached_by(reader, card)
    }
    for target, name in reader.names(filed).items():
        about = {"id": target, "name": short(name)}
        yield _payee(reader, about | _advice_on(filed[target], advised), filed[target], target)
    for lines in sorted(loose.values(), key=len, reverse=True)[:_LINES]:
        yield _payee(reader, _advice_on(lines, advised), lines, None)


def _advice_on(numbers: list[int], titles: dict[int, str]) -> dict[str, Json]:
    return {"advised": clip(titles[numbers[0]], 200)} if all(number in titles for number in numbers) else {}


def _payee(reader: Reader, about: dict[str, Json], numbers: list[int], target: str | None, *more: str) -> Item:
    lines: dict[str, Tracked] = {}
    for one in map(reader.entities.candidate, numbers[-_THINGS:]):
        lines.setdefault(short(one.name), one)
    shown = dict(list(lines.items())[:2])
    fields = reader.live(target).snapshot.fields if target else {}
    data = about | lean(role=short(fields.get("role", "")), count=len(numbers))
    data["lines"] = [[text, one.snapshot.fields.get("amount")] for text, one in shown.items()]
    return Item("payees", data, (*filter(None, (target, *more)), *(one.id for one in shown.values())))


def categories(reader: Reader) -> list[str]:
    """Return the categories that transactions have, or that advice has offered, the commonest first."""
    if "transaction" not in queries.stamps(reader):
        return []
    rules = reader.catalog.rules.get("transaction")
    ruled = (one.values.get("category") for one in (rules.readings.values() if rules else ()))
    offered = (card.filing.category for card in waiting(reader) if card.filing)
    given = (*filing_evidence.values_of(reader, "transaction", "category", _FIELDS), *ruled, *offered)
    return [name for name, _ in Counter(short(one) for one in given if one).most_common(_FIELDS)]
