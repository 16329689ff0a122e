"""The words by which a question can mean a type, a field or a state, taken from the schemas in force."""

from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import label
from neotoma_core.recall.words import TYPE_WORDS, singular
from neotoma_core.store import Reader

_LONGEST = 4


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
    # `finished` is enough for `finished_on`.
    starting = [field for field in lens.dated if words and field.name.startswith(f"{words[0]}_")]
    return (starting[0], 1) if len(starting) == 1 else None


def choice_at(words: list[str], fields: list[LensField]) -> tuple[LensField, str, int] | None:
    """Return the field and the choice that some words start with, and their length in words."""
    for form, length in spellings(words):
        for field in fields:
            for choice in field.definition.choices:
                if form in map(label, (choice, *field.definition.synonyms.get(choice, ()))):
                    return field, choice, length
    return None
