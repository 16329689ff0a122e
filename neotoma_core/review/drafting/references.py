"""Finds the columns whose values name entities, in full or by a first name or a short one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from neotoma_core.model.identity import NAMING
from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.mentions.letters import words_of
from neotoma_core.model.mentions.names import FIRM, PERSON, Form, is_other_name, names_of
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.name_parts import LEADING_TITLES
from neotoma_core.model.values.text import slug, word_set
from neotoma_core.model.values.types import elements, text_key
from neotoma_core.model.vault.markdown import unbracketed
from neotoma_core.review.drafting import columns
from neotoma_core.review.drafting.columns import Column
from neotoma_core.store import Cache, Reader, Tracked, catalog, changes, name_queries, names

_ADDED = Cache[dict[str, int]](128)
_SETUP = 1
"""The change that gives a store its built-in types."""
_FIRST_TRIED, _TRIED = 16, 200
_LONGEST = 100
_TEXTS = word_set("message conversation note preference transaction")
"""Types whose names are whatever they are about, so that a value which equals one does not mean it."""
_TITLED = word_set("task event decision agreement")
_SOMEONE = re.compile(
    r"(?:^|_)(?:by|to|with|for|from|who|person|people|contact|owner|holder|client|customer|patient|student|pupil|child"
    r"|parent|mother|father|spouse|partner|friend|member|teacher|tutor|coach|doctor|dentist|vet|driver|helper|manager"
    r"|lead|landlord|tenant|host|guest|recipient|player|rider|user)s?$"
)


class Names:
    """Tells which entities a text names. `kept_as` gives the type that another is about to be read as."""

    def __init__(self, reader: Reader, kept_as: Callable[[str], str] = str) -> None:
        self._reader, self._kept_as = reader, kept_as
        self._short: dict[str, list[Tracked]] = {}

    def with_ref(self, column: Column) -> Column:
        """Return a column as a ref, if most of its values name other entities than the one that holds them."""
        key = slug(column.keys[0])
        if column.known or column.field.type not in ("text", "choice") or key in NAMING or is_other_name(key):
            return column
        texts = column.texts[:: len(column.texts) // _TRIED + 1]
        for tried in (texts[:: len(texts) // _FIRST_TRIED + 1], texts):
            whole = self._by_whole_name(tried, key)
            found = whole | {text: short for text in tried if text not in whole and (short := self.for_short(text))}
            for row in column.seen.held if found else ():
                for text in (one.strip() for one in elements(row.value) if type(one) is str):
                    if any(one.n == row.entity for one in found.get(text, ())):
                        del found[text]
            if not _is_enough(len(tried), len(found), len(found.keys() & whole), bool(_SOMEONE.search(key))):
                return column
        types = {self._kept_as(one.lens.type) for some in found.values() for one in some}
        is_clear = all(text in whole or len(found.get(text, ())) == 1 for text in texts)
        if not is_clear and len(types) == 1:
            # With one target, a text that names nobody would start an entity, of a type that is only a guess.
            types = {PERSON, FIRM} if types <= {PERSON, FIRM} else set()
        field = Field(type="ref", targets=sorted(types), list=column.field.list, merge=column.field.merge)
        return replace(column, field=field, named=frozenset(one.id for some in found.values() for one in some))

    def _by_whole_name(self, texts: list[str], key: str) -> dict[str, list[Tracked]]:
        reader, found = self._reader, dict[str, list[Tracked]]()
        plain = {text: unbracketed(text) for text in texts if len(text) <= _LONGEST and any(map(str.isalpha, text))}
        bearing = name_queries.types_with_names(reader, map(text_key, plain.values()))
        for text, name in plain.items():
            types = [one for one in bearing.get(text_key(name), ()) if _may_be_meant(one, name, key)]
            # A contact with a firm's name is that firm's mailbox, and another thing with a person's name is theirs.
            types = next(([one] for one in (FIRM, PERSON) if one in types), types)
            if types or is_entity_id(name):
                named = [one for one in names.by_id_or_name(reader.db, reader.entities, name, types) if not one.deleted]
                found |= {text: named} if named else {}
        return found

    def for_short(self, text: str) -> list[Tracked]:
        """Return the people and firms that go by a first name, a nickname or another short form of their name."""
        if text not in self._short:
            self._short[text] = [] if text[:1].islower() or len(text) > _LONGEST else self._going_by(unbracketed(text))
        return self._short[text]

    def _going_by(self, text: str) -> list[Tracked]:
        words = words_of(text)
        is_titled = len(words) > 1 and words[0] in LEADING_TITLES
        words = words[is_titled:]
        if not 0 < len(words) <= 3 or not all(map(str.isalpha, words)):
            return []
        found = []
        for number in name_queries.sharing_a_word(self._reader, (PERSON, FIRM), max(words, key=len), words[0]):
            entity = self._reader.entities.candidate(number)
            forms = names_of(entity.snapshot, entity.lens).forms
            if entity.lens.type == FIRM and len(words) > 1:
                forms = {name[: len(words)]: form for name, form in forms.items()}
            if forms.get(words, Form.NUMBER) <= (Form.SURNAME if is_titled else Form.GIVEN):
                found.append(entity)
        return found


def _may_be_meant(entity_type: str, name: str, key: str) -> bool:
    if entity_type in _TITLED:
        return " " in name or entity_type in key.split("_")
    return entity_type not in _TEXTS


def _is_enough(tried: int, found: int, in_full: int, is_someone: bool) -> bool:
    if is_someone:
        return found > 0 and found * 3 >= tried
    # Florence is also a town, and Rose a colour, so one first name alone shows nothing.
    return found * 2 >= tried > 0 if in_full else found > 1 and found * 3 >= tried * 2


def late_refs(reader: Reader, lens: Lens) -> Iterable[tuple[str, Column]]:
    """Yield the added text fields that would have been offered as refs, had the entities which they name been there."""
    since = _ADDED.get((lens, catalog.in_force(reader.db, lens.type)), lambda: _added_texts(reader, lens))
    for column in columns.admitted(reader, lens, tuple(since)) if since else ():
        ref = Names(reader).with_ref(replace(column, known=None))
        newer = sum(reader.entities.known(one).n > since[column.keys[0]] for one in ref.named)
        if newer * 2 > len(ref.named):
            yield column.keys[0], ref


def _added_texts(reader: Reader, lens: Lens) -> dict[str, int]:
    """Return the text fields that are neither built in nor identifying, each with the position of its last change."""
    since = {}
    for edit in (edit for edit in catalog.edits(reader.db, lens.type) if not edit.undone):
        for name, field in edit.after.fields.items():
            if not edit.before or edit.before.fields.get(name) != field:
                since[name] = edit.change
    texts = (name for name, field in lens.fields.items() if field.type == "text" and name in since)
    free = [name for name in texts if name not in (lens.name_field, *lens.keys) and since[name] > _SETUP]
    return {name: changes.span(reader.db, since[name])[0] for name in free}


def short_names(reader: Reader, schema: Schema) -> Iterable[tuple[str, str, str]]:
    """Yield the field, the text and the target of each short name among the values that a schema would make refs."""
    lens, known = Lens(schema.name, schema), Names(reader)
    olds = dict.fromkeys(map(reader.catalog.lens, (schema.name, *schema.aliases))) if lens.refs else ()
    for column in (
        column for old in olds for column in (*columns.preserved(reader, old), *_retyped(reader, old, lens))
    ):
        field = lens.field(column.keys[0])
        if field is None or field.type != "ref":
            continue
        types = field.definition.targets or [PERSON, FIRM]
        whole = name_queries.types_with_names(reader, map(text_key, column.texts))
        for text in (text for text in column.texts if set(types).isdisjoint(whole.get(text_key(text), ()))):
            found = [one for one in known.for_short(text) if one.lens.type in types]
            if len(found) == 1 and not names.targets(reader.db, reader.entities, text, field):
                yield field.name, text, found[0].id


def _retyped(reader: Reader, old: Lens, new: Lens) -> list[Column]:
    texts = tuple(name for name, field in old.fields.items() if field.type == "text" and new.field(name) in new.refs)
    return columns.admitted(reader, old, texts) if texts else []
