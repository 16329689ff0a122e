"""Reads the words of a set question that are no part of a schema: a name, or a stored value."""

import re

from neotoma_core.model.filters import Condition
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import fold
from neotoma_core.model.values.types import LONG_KEY, text_key
from neotoma_core.recall.structure import vocabulary
from neotoma_core.recall.words import singular, stems, tokens
from neotoma_core.store import Reader, Tracked, entity_queries, names

_MOST_NAMESAKES = 50
_MOST_EXCEPTIONS = 8
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def meant(
    reader: Reader,
    lens: Lens,
    words: list[str],
    field: LensField | None,
    kind: str | None,
    types: list[str],
    question: list[str],
) -> list[Condition] | Tracked | None:
    """Return the conditions that some words stand for, or else the entity to which members must be linked."""
    if not kind and (value := stored_value(reader, lens, words, field)):
        return [value]
    # An event called Dentist is a member, and not the series whose members are asked for.
    if any(lens.type in lens_field.definition.targets for lens_field in lens.refs):
        types = [name for name in types if name != lens.type]
    if not field or field.type == "ref":
        called = entities_called(reader, lens, words, [kind] if kind else (field and field.definition.targets) or types)
        if len(called) > 1 and not re.search(r"\b(year|last|previous|old|all|both|\d{4})\b", " ".join(question)):
            # Of this year's trip and last year's, "the trip" is the one that is not over.
            is_over = [one.lens.type == "project" and is_closed(one.snapshot.fields.get("status")) for one in called]
            called = [one for one, over in zip(called, is_over, strict=True) if not over] or called
        if len(called) > 1:
            return None
        if as_text := unresolved(reader, lens, words, field, called[0] if called else None):
            return [as_text]
        if called:
            # A statement or a calendar may name someone who is a contact, and link nothing to them.
            is_linked = any(tie.type == lens.type for tie in entity_queries.ties(reader, called[0].n))
            is_loose = not (is_linked or field or kind or lens.type == "message")
            if is_loose and not _is_held_as_text(reader, lens, called[0]) and (text := contained(reader, lens, words)):
                return text
            condition = condition_on(reader, lens, called[0], field)
            return [condition] if condition else called[0]
    return None if kind else contained(reader, lens, words, field)


def _is_held_as_text(reader: Reader, lens: Lens, entity: Tracked) -> bool:
    unlinked = (entity_queries.values(reader, lens.type, field.name, unresolved=True) for field in lens.refs)
    return any(fold(entity.name) in texts for texts in unlinked)


def stored_value(reader: Reader, lens: Lens, words: list[str], field: LensField | None) -> Condition | None:
    """Return the condition for words that are a whole value of some text field, such as a tag or a role."""
    phrase = " ".join(words)
    for lens_field in [field] if field else lens.fields.values():
        if lens_field.type in ("text", "email") and (field or lens_field.name != lens.name_field):
            for form in (phrase, singular(phrase), "-".join(words)):
                if entity_queries.has_value(reader, lens.type, lens_field.name, [text_key(form)]):
                    return Condition(lens_field.name, "=", form)
    return None


def opposite(reader: Reader, lens: Lens, word: str) -> Condition | None:
    """Return the condition for a word such as `unread` or `unassigned`, which denies a value or a field."""
    if not word.startswith("un") or len(rest := word[2:]) < 3:
        return None
    if choice := vocabulary.choice_at([rest], list(lens.fields.values())):
        return Condition(choice[0].name, "!=", choice[1])
    if field := vocabulary.field_at([rest, "to"], lens):
        return Condition(field[0].name, *(("!=", "true") if field[0].type == "boolean" else ("=", "")))
    value = stored_value(reader, lens, [rest], None)
    return value._replace(operator="!=") if value else None


def contained(reader: Reader, lens: Lens, words: list[str], field: LensField | None = None) -> list[Condition] | None:
    """Return the conditions for words that stand in some entity's name, or in another of its texts."""
    hits = entity_queries.holding(reader, words, [lens.type], _MOST_NAMESAKES)
    for name in [field.name] if field else dict.fromkeys([lens.name_field or "", *lens.fields]):
        if name in lens.fields and lens.fields[name].type == "text":
            texts = [fold(str(reader.entities.candidate(hit.n).snapshot.fields.get(name, ""))) for hit in hits]
            for form in (singular(" ".join(words)), " ".join(words)):
                if any(form in text for text in texts):
                    return _as_a_word(reader, lens, name, form)
    return None


def _as_a_word(reader: Reader, lens: Lens, name: str, form: str) -> list[Condition] | None:
    """Return "contains" without the values that hold the text only inside a word, as Banana holds Ana."""
    # Statements run words together, so a long name may be the start of one.
    word = re.compile(f"(?<![a-z]){re.escape(form)}" + ("" if len(form) > 4 else "(?:e?s|ed|ing)?(?![a-z])"))
    held = entity_queries.values_containing(reader, lens.type, name, form)
    wrong = sorted(value for value in held if len(value) <= LONG_KEY and not word.search(value))
    if len(wrong) > _MOST_EXCEPTIONS or (wrong and lens.fields[name].list):
        return None
    return [Condition(name, "~", form), *(Condition(name, "!=", value) for value in wrong)]


def entities_called(reader: Reader, lens: Lens, words: list[str], types: list[str]) -> list[Tracked]:
    """Return the entities that words name, by all or part of a name or else by a key or a role."""
    hits = entity_queries.holding(reader, words, types, _MOST_NAMESAKES, in_name=True)
    # People leave the year out of "Barcelona trip 2027".
    hits = [hit for hit in hits if words in (tokens(hit.name), tokens(_YEAR.sub("", hit.name)))] or hits
    if not hits and "contact" in types:
        phrase = " ".join(words)
        holders = entity_queries.holding(reader, words, ["contact"], _MOST_NAMESAKES)
        hits = [hit for hit in holders if phrase in fold(hit.body.replace("\n", "|")).split("|")]
    linked = [hit for hit in hits if any(tie.type == lens.type for tie in entity_queries.ties(reader, hit.n))]
    targets = {target for field in lens.refs for target in field.definition.targets}
    return [reader.entities.candidate(hit.n) for hit in linked or [hit for hit in hits if hit.type in targets]]


def condition_on(reader: Reader, lens: Lens, entity: Tracked, field: LensField | None) -> Condition | None:
    """Return the condition on the one ref field that leads to an entity, unless other links do too."""
    used = {(tie.relation, tie.is_field) for tie in entity_queries.ties(reader, entity.n) if tie.type == lens.type}
    fields = (
        [field]
        if field
        else [lens_field for lens_field in lens.refs if entity.lens.type in lens_field.definition.targets]
    )
    if len(fields) > 1:
        fields = [lens_field for lens_field in fields if used == {(lens_field.name, True)}]
    if len(fields) != 1 or not (field or used <= {(fields[0].name, True)}):
        return None
    called = names.called(reader.entities, entity.name, fields[0].definition.targets or names.all_types(reader.db))
    return Condition(fields[0].name, "=", entity.name if called == [entity] else entity.id)


def unresolved(
    reader: Reader, lens: Lens, words: list[str], field: LensField | None, known: Tracked | None
) -> Condition | None:
    """Return the condition for a name that a ref field holds as text, as a statement's payee often is."""
    phrase = " ".join(words)
    for lens_field in [field] if field else lens.refs:
        unlinked = entity_queries.values(reader, lens.type, lens_field.name, unresolved=True)
        texts = [text for text in unlinked if set(words) <= set(tokens(text))]
        if not texts or (known and texts == [fold(known.name)]):
            continue
        if len(texts) == 1 and not known:
            return Condition(lens_field.name, "=", texts[0])
        # "Contains" is right only if it finds every spelling, and not Ana in Banana.
        others = map(fold, reader.names(entity_queries.values(reader, lens.type, lens_field.name)).values())
        found = [text for text in (*unlinked, *others) if phrase in text]
        if set(texts) <= set(found) and all(stems(phrase) <= stems(text) for text in found):
            return Condition(lens_field.name, "~", phrase)
    return None
