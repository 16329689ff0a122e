"""The words by which a question can mean a type, a field or a state, taken from the schemas in force."""

import re
from collections.abc import Iterator
from functools import lru_cache

from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import label, slug, word_set
from neotoma_core.recall.ranking.lexicon import forms
from neotoma_core.recall.text.words import FILLER, TYPE_WORDS, singular, stem
from neotoma_core.store import Reader

_LONGEST = 4
_DERIVED = re.compile(r"(?<=\w{3})(?:ers?|ors?|ees?|ly|y|ic|ies|ation|al)$")
# A question's word, and the words of records and schemas that it also stands for.
_ALSO = {
    asked: word_set(stored)
    for words, stored in (
        ("husband wife", "spouse partner married"),
        ("spouse partner", "husband wife spouse partner married girlfriend boyfriend"),
        ("mother mum mom mam mama", "mother mum mom mam mama"),
        ("child children kid kids", "son daughter child"),
        ("doctor gp physician", "doctor gp physician"),
        ("boss", "manager"),
        ("client clients customer customers", "client customer"),
        ("neighbour neighbor neighbours neighbors", "neighbour neighbor"),
        ("car vehicle", "car vehicle"),
        ("plate rego registration", "plate rego registration"),
        ("ring call phone cell mobile reach", "phone mobile"),
        ("mail", "email"),
        ("live lives living", "address city"),
        ("work works working worked employ employs", "company employer"),
        ("job occupation profession", "role"),
        ("born old age", "birthday born birth"),
        ("cost costs price charge charges fee rate", "amount price cost fee"),
        ("km kms kilometre kilometres kilometer kilometers", "km kilometres kilometers distance"),
        ("far mile miles", "distance miles"),
        ("kg kilo kilos kilogram kilograms weigh weighed weighs heavy", "kg weight"),
        ("hour hours", "hours hrs"),
        ("minute minutes mins", "minutes min duration"),
        ("litre litres liter liters", "litres liters"),
        ("expire expires expired expiring expiry", "expiry expires until renewal"),
    )
    for asked in words.split()
}


@lru_cache(maxsize=8192)
def _forms(word: str) -> frozenset[str]:
    """Return the stems of a word's family: teacher, teaches and taught have one in common."""
    own = {stem(word), stem(singular(word))}
    own |= {stem(base) for base in [_DERIVED.sub("", word)] if len(base) > 3}
    # The stem of "ate" is "at".
    return frozenset(own | {form for one in own for form in forms().get(one, ()) if form not in FILLER})


@lru_cache(maxsize=8192)
def roots(word: str) -> frozenset[str]:
    """Return the stems for which a question's word may stand."""
    return _forms(word).union(map(stem, _ALSO.get(word, ())))


def is_everyday(word: str) -> bool:
    """Tell whether a word is one of those for which other words are known."""
    return word in _ALSO or stem(word) in forms()


def other_words(word: str) -> list[str]:
    """Return a question's word, and the others under which a record may hold it."""
    return list(dict.fromkeys([word, *sorted(_ALSO.get(word, ())), *sorted(_forms(word) - {stem(word)})]))


def means(word: str, stored: str) -> bool:
    """Tell whether a question's word may stand for a word of a field's name or of a short value."""
    return word == stored or not roots(word).isdisjoint(_forms(stored))


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """Return the words that say what a field or a relation is: `taught` of `taught_by`."""
    return tuple(word for word in slug(name).split("_") if word == "number" or word not in FILLER)


def field_words(lens: Lens, name: str) -> set[str]:
    """Return the words of a field's name, and its aliases of one word."""
    aliases = lens.fields[name].definition.aliases if name in lens.fields else ()
    return {*name_words(name), *(words[0] for words in map(name_words, aliases) if len(words) == 1)}


def schema_words(reader: Reader, types: list[str]) -> Iterator[str]:
    """Yield the words for some types, their fields and their choices."""
    for lens in map(reader.catalog.lens, types):
        yield from TYPE_WORDS.get(lens.type, ())
        for name in (lens.type, *(lens.schema.aliases if lens.schema else ())):
            yield from name_words(name)
        for field in lens.fields.values():
            for name in (field.name, *field.definition.aliases, *field.definition.choices):
                yield from name_words(name)


def spellings(words: list[str]) -> list[tuple[str, int]]:
    """Return the labels that some words may start with, and their lengths in words, the longest first."""
    found = []
    for length in range(min(_LONGEST, len(words)), 0, -1):
        if all(word.isalnum() for word in words[:length]):
            start, last = "".join(words[: length - 1]), words[length - 1]
            found += [(start + form, length) for form in (last, singular(last), last.removesuffix("s"))]
    return found


def type_words(reader: Reader, types: list[str]) -> dict[str, str]:
    """Return the type that each label stands for. A schema's own words win over everyday ones."""
    known = {word: name for name in types for word in TYPE_WORDS.get(name, ())}
    for name in types:
        schema = reader.catalog.lens(name).schema
        known |= dict.fromkeys(map(label, schema.aliases if schema else ()), name)
    return known | {form: name for name in types for form in (singular(label(name)), label(name))}


def type_at(words: list[str], known: dict[str, str]) -> tuple[str, int] | None:
    """Return the type that some words start with, and its length in words."""
    return next(((known[form], length) for form, length in spellings(words) if form in known), None)


def field_at(words: list[str], lens: Lens) -> tuple[LensField, int] | None:
    """Return the field that some words start with, and its length in words."""
    for form, length in spellings(words):
        if field := lens.field(form) or lens.field(form + "s") or (form == "tagged" and lens.field("tags")):
            return field, length
    return None


def fields_like(word: str, lens: Lens) -> list[LensField]:
    """Return the fields of whose name a word may be a part, as `expire` is of `expiry_date`."""
    return [field for field in lens.fields.values() if any(means(word, part) for part in name_words(field.name))]


def choice_at(words: list[str], fields: list[LensField]) -> tuple[LensField, str, int] | None:
    """Return the field and the choice that some words start with, and their length in words."""
    for form, length in spellings(words):
        for field in fields:
            for choice in field.definition.choices:
                if form in map(label, (choice, *field.definition.synonyms.get(choice, ()))):
                    return field, choice, length
    return None
