"""What a question's words stand for in the store: the entities that they name, and what belongs to those."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from neotoma_core.model.mentions.names import is_other_name, other_names
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.schema.bookkeeping import is_bookkeeping
from neotoma_core.model.values.name_parts import LEGAL_FORMS_IN_PAYMENTS
from neotoma_core.model.values.text import as_text, fold
from neotoma_core.model.values.types import elements
from neotoma_core.recall.structure import vocabulary
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.text.words import singular, stem, stems, tokens
from neotoma_core.store import Tracked, entity_queries, mention_queries

WHOLE_NAME, IN_NAME, WHOLE_VALUE, IN_VALUE, TYPE, START = 1.0, 0.9, 0.85, 0.65, 0.7, 0.6
"""What a word is worth as a description of an entity, by where the entity has it."""
_SHORT = 5
_MOST_READ = 40
_WHO = re.compile("role|relat|title|job|occupation|profession|trade|company|name|tag")
_LEFT_OUT = re.compile(rf"(?:19|20)\d\d|the|dr|mr|mrs|ms|{'|'.join(map(re.escape, sorted(LEGAL_FORMS_IN_PAYMENTS)))}")


class Value(NamedTuple):
    """One value or element of an entity, as text. That of a ref is an id."""

    key: str
    text: str
    is_ref: bool = False


class Step(NamedTuple):
    """A way from one entity to another, by a link or by a value that is the other's name."""

    to: Tracked
    relation: str
    is_forward: bool


def values(entity: Tracked) -> Iterator[Value]:
    """Yield an entity's values apart from its name, preserved ones too."""
    fields, preserved = entity.snapshot[:2]
    for held in (fields, preserved):
        for key, value in held.items():
            is_ref = held is fields and entity.lens.fields[key].type == "ref"
            if not is_bookkeeping(key) and not (key in (entity.lens.by_name, "name") and value == entity.name):
                yield from (Value(key, as_text(one), is_ref) for one in elements(value)[:_MOST_READ])


def _name_words(name: str) -> list[str]:
    words = tokens(name)
    return [word for word in words if not _LEFT_OUT.fullmatch(word)] or words


def described(question: Question, entity: Tracked, words: Iterable[str]) -> dict[str, float]:
    """Return those of some words that say which entity is meant, by its names, its type or a short value."""
    words, worth = list(words), dict[str, float]()

    def credit(found: Iterable[str], value: float) -> None:
        worth.update({word: max(value, worth.get(word, 0)) for word in found})

    for name in (entity.name, *other_names(entity.snapshot)):
        own = set(map(stem, tokens(name)))
        is_whole = set(map(stem, _name_words(name))) <= set(map(stem, words))
        credit(
            (word for word in words if stem(word) in own or stem(f"{word}ly") in own),
            WHOLE_NAME if is_whole else IN_NAME,
        )
        credit((word for word in words if any(_is_short_for(word, one) for one in tokens(name))), START)
    for key, text, is_ref in values(entity):
        if not is_ref and len(text) < 80 and len(parts := tokens(text)) <= _SHORT and not is_other_name(key):
            pairs = [(word, part) for word in words for part in parts if vocabulary.means(word, part)]
            is_whole = {part for _, part in pairs} >= set(parts) - {"my", "our", "the"}
            if "@" not in text and not (text.istitle() and len(parts) > 1 and steps_by(question, text)):
                credit((word for word, _ in pairs), WHOLE_VALUE if is_whole else IN_VALUE)
                credit((word for word in words if key == "role" and any(_is_short_for(word, p) for p in parts)), START)
    kinds = {word: vocabulary.type_at([word], question.type_words) for word in words}
    credit((word for word, kind in kinds.items() if kind and kind[0] == entity.lens.type), TYPE)
    return worth


def is_called(question: Question, entity: Tracked, words: list[str]) -> bool:
    """Tell whether one of some words is in a name of an entity."""
    return max(described(question, entity, words).values(), default=0) >= IN_NAME


def is_trait(question: Question, entities: list[Tracked], words: list[str]) -> bool:
    """Tell whether some words say something of each of some people, without saying who they are."""
    for entity in entities:
        keys = {one.key for one in values(entity) if stems(" ".join(words)) & stems(one.text[:500])}
        if (
            entity.lens.type != "contact"
            or is_called(question, entity, words)
            or not keys
            or any(map(_WHO.search, keys))
        ):
            return False
    return True


def _is_short_for(word: str, whole: str) -> bool:
    return len(start := singular(word)) > 2 and whole.startswith(start)


def candidates(question: Question, words: Iterable[str], types: Iterable[str]) -> list[Tracked]:
    """Return entities that hold some of the words: of each type, those with the most of them."""
    found: list[int] = []
    held = [_holders(question, word) for word in words]
    for name in types:
        parts = [one[name] for one in held if name in one]
        rare = [part for part in parts if len(part) <= _MOST_READ]
        numbers = set[int]().union(*rare) or (set.intersection(*parts) if parts else set())
        found += sorted(numbers, key=lambda n: (-sum(n in part for part in parts), -n))[:_MOST_READ]
    return list(map(question.reader.entities.candidate, found))


def _holders(question: Question, word: str) -> dict[str, set[int]]:
    parts = [question.holders(one) for one in vocabulary.other_words(word)]
    if len(singular(word)) > 2:
        starting = question.holders(singular(word), as_start=True)
        parts.append(
            {name: starting[name] for name in things(question) if len(starting.get(name, ())) in range(1, _MOST_READ)}
        )
    return {name: set[int]().union(*(one.get(name, ()) for one in parts)) for part in parts for name in part}


def called(question: Question, words: list[str], types: Iterable[str]) -> list[list[Tracked]]:
    """Return the entities that all of some words describe, in groups from the best described to the worst."""
    groups: dict[float, list[Tracked]] = {}
    types = [name for name in types if name in question.records and name != PAYMENT]
    exact = [hit.n for hit in entity_queries.holding(question.reader, words, types, _MOST_READ, in_name=True)]
    for entity in dict.fromkeys([*map(question.reader.entities.candidate, exact), *candidates(question, words, types)]):
        worth = described(question, entity, words)
        if worth.keys() == set(words) and set(worth.values()) != {TYPE}:
            groups.setdefault(round(sum(worth.values()), 3), []).append(entity)
    return [sorted(groups[worth], key=lambda one: one.n) for worth in sorted(groups, reverse=True)]


def things(question: Question) -> list[str]:
    """Return the types of people, firms and things, as against what happened or was written down."""
    return [name for name in question.records if name not in (PAYMENT, "note", "event", "task", "decision")]


def steps_by(question: Question, text: str) -> list[Tracked]:
    """Return the entities whose name a text is."""
    if not 2 < len(text) < 80 or not text[0].isalpha() or len(words := tokens(text)) > _SHORT + 1:
        return []
    numbers = set[int]().union(*(question.holding(words, name) for name in things(question)))
    found = map(question.reader.entities.candidate, sorted(numbers)[:_MOST_READ])
    return [one for one in found if fold(text) in map(fold, (one.name, *other_names(one.snapshot)))]


def steps(question: Question, entity: Tracked) -> list[Step]:
    """Return the ways to other things: links, and values on either side that are a name but were never made a link."""
    reader, found = question.reader, list[Step]()
    for key, text, is_ref in values(entity):
        targets = filter(None, [reader.entities.surviving(text)]) if is_ref else steps_by(question, text)
        found += [Step(one, key, True) for one in targets if not one.deleted and not is_other_name(key)]
    found += [Step(reader.entities.candidate(n), how, True) for how, n in entity_queries.free_links(reader, entity.n)]
    forward = {(step.to.n, step.relation) for step in found}
    for tie in entity_queries.ties(reader, entity.n, things(question))[-_MOST_READ:]:
        if (tie.n, tie.relation) not in forward:
            found.append(Step(reader.entities.candidate(tie.n), tie.relation, False))
    for name in things(question):
        for other in map(reader.entities.candidate, sorted(question.holding(tokens(entity.name), name))[-_MOST_READ:]):
            found += [Step(other, one.key, False) for one in values(other) if fold(one.text) == fold(entity.name)]
    return [step for step in found if step.to is not entity and step.to.lens.type in things(question)]


def linked(question: Question, entity: Tracked, entity_type: str) -> set[int]:
    """Return the entities of a type that are linked to one."""
    return {tie.n for tie in entity_queries.ties(question.reader, entity.n, [entity_type])}


def mentioning(question: Question, entity: Tracked, entity_type: str) -> set[int]:
    """Return the entities of a type whose texts name one, and that are not linked to it."""
    names = (word for name in (entity.name, *other_names(entity.snapshot)) for word in _name_words(name))
    if entity_type in question.records and not any(entity_type in question.holders(word) for word in names):
        return set()
    return {row.number for row in mention_queries.Search(question.reader, entity).found() if row.type == entity_type}


def belonging(question: Question, entity: Tracked, entity_type: str) -> set[int]:
    """Return the entities of a type that are linked to one or mention it. A payment must be filed under it."""
    found = linked(question, entity, entity_type)
    return found if entity_type == PAYMENT else found | mentioning(question, entity, entity_type)
