"""Groups suggestions into matters, each of which the owner settles with one press. These rules are pure."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from neotoma_core.model.values.text import counted
from neotoma_core.model.values.times import date_order
from neotoma_core.model.values.types import elements
from neotoma_core.results import Suggestion

Topic: TypeAlias = Literal[
    "alone", "writes", "duplicates", "facts", "fields", "rules", "payees", "speakers", "obvious", "one-offs"
]

_ORDER = get_args(Topic)
_ROUTINE: tuple[Topic, ...] = ("payees", "speakers", "obvious", "one-offs")
_SCHEMA_KINDS = ("field", "type", "alias", "retype")
_SURE_DUPLICATE = 0.9
_REASONS: dict[Topic, str] = {
    "writes": "These count only once you approve them.",
    "duplicates": "Each pair becomes one entity. Only the likeliest pairs start ticked.",
    "facts": "Each is recorded with the text or the records that it rests on.",
    "fields": "Some of these are taken for another field, lose something, or come from a model or an agent.",
    "rules": "Each fills in values on the records that fit it, now and later.",
    "payees": "Their payments are filed under them, now and later. Correct a name or add a category in its row.",
    "speakers": "Their messages are filed under these contacts, now and later.",
    "obvious": "These only add to the schema, and can read the values as they are.",
    "one-offs": "Each has a single value, which stays preserved. A field comes into sight when a second entity has it.",
}


@dataclass(frozen=True)
class Matter:
    """Suggestions that are decided together. `about` is their type or agent, or the subject of one that is alone."""

    topic: Topic
    about: str
    cards: tuple[Suggestion, ...]

    @property
    def key(self) -> str:
        """What names the matter in an address."""
        return f"{self.topic}:{self.about}" if self.about else self.topic

    @property
    def needs_judgement(self) -> bool:
        return self.topic not in _ROUTINE

    @property
    def in_sight(self) -> bool:
        return self.topic != "one-offs"

    @property
    def title(self) -> str:
        count = len(self.cards)
        if count == 1:
            return self.cards[0].title
        return {
            "writes": f"{counted(count, 'write')} of {self.about}",
            "duplicates": f"{counted(count, 'likely duplicate')} of type {self.about}",
            "facts": counted(count, "fact"),
            "fields": f"{counted(count, 'field')} of {self.about}",
            "rules": counted(count, "filing rule"),
            "payees": counted(count, "payee"),
            "speakers": counted(count, "speaker"),
            "obvious": counted(count, "obvious change"),
            "one-offs": counted(count, "one-off field"),
        }[self.topic]

    @property
    def reason(self) -> str:
        return self.cards[0].reason if len(self.cards) == 1 else _REASONS[self.topic]


def grouped(cards: Iterable[Suggestion]) -> list[Matter]:
    """Return the matters of some cards, those that need judgement first. Each card is in exactly one."""
    groups: dict[tuple[Topic, str], list[Suggestion]] = {}
    for card in cards:
        groups.setdefault(_place(card), []).append(card)
    matters = (Matter(topic, about, tuple(some)) for (topic, about), some in groups.items())
    return sorted(matters, key=_rank)


def in_sight(matters: Iterable[Matter]) -> list[Matter]:
    """Return the matters that the navigation counts."""
    return [one for one in matters if one.in_sight]


def starts_ticked(card: Suggestion) -> bool:
    """Tell whether a card is sure enough to be approved with its table, unless the owner unticks it."""
    if card.kind == "duplicate":
        return card.confidence.score >= _SURE_DUPLICATE
    return not (card.kind == "fact" and card.quote and card.confidence.share < 1)


def _rank(matter: Matter) -> int:
    """Put the questions about the data before those about its schema. Ties keep the order of the cards."""
    is_on_schema = matter.topic == "alone" and matter.cards[0].kind in _SCHEMA_KINDS
    return _ORDER.index("fields" if is_on_schema else matter.topic)


def _place(card: Suggestion) -> tuple[Topic, str]:
    alone: tuple[Topic, str] = ("alone", card.subject)
    if _asks(card):
        return alone
    if card.kind in _SCHEMA_KINDS:
        if _is_one_off(card):
            return "one-offs", ""
        if _is_obvious(card):
            return "obvious", ""
        return alone if card.type_definition else ("fields", card.entity_type)
    if card.filing:
        return "speakers" if "message" in card.filing.counts else "payees", ""
    if card.rule:
        return "rules", ""
    if card.write and not card.write.after:  # Approving one that builds on others would approve them, ticked or not.
        return "writes", card.by or ""
    if card.kind == "duplicate":
        return "duplicates", card.entity_type
    return ("facts", "") if card.kind == "fact" else alone


def _asks(card: Suggestion) -> bool:
    """Tell whether the owner has something to choose: a side, a namesake, a version, or the order of dates."""
    if card.filing:
        return not (card.filing.target or card.filing.new_company)
    if card.origin == "rule" and any(advice.edits for advice in card.advice):
        return True
    return bool(card.choices) or (card.kind in _SCHEMA_KINDS and not _is_one_off(card) and _has_open_dates(card))


def _has_open_dates(card: Suggestion) -> bool:
    fields = card.type_definition.fields.values() if card.type_definition else filter(None, [card.definition])
    seen = [one.value for one in card.samples] + [one.value for one in card.values]
    values = (value for one in seen for value in elements(one))
    day_first, ambiguous = date_order(value for value in values if type(value) is str)
    return ambiguous is not None and day_first is None and all(field.day_first is None for field in fields)


def _is_one_off(card: Suggestion) -> bool:
    """Tell whether a new field has one value, and nobody has spoken for it. A link is worth making even once."""
    return card.kind == "field" and card.impact == 1 and not card.advice and card.field_type != "ref"


def _is_obvious(card: Suggestion) -> bool:
    """Tell whether a rule's card only adds to the schema, reads every value, and takes no two things for one."""
    only_adds = card.kind in ("field", "type") or (card.kind == "retype" and card.value is not None)
    return only_adds and card.origin == "rule" and card.confidence.share == 1 and not card.folds
