"""Gathers an entity's names, and those of the entities that it could be taken for."""

from collections.abc import Iterable

from neotoma_core.model.mentions import phones
from neotoma_core.model.mentions.finder import Finder
from neotoma_core.model.mentions.letters import words_of
from neotoma_core.model.mentions.names import FIRM, PERSON, Form, Names, is_other_name, is_thing, names_of, other_names
from neotoma_core.model.mentions.usage import Usage
from neotoma_core.model.values.words import match_expression
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader

_MOST_NAMESAKES = 200
_LOOKED_UP = 2_000
"""Beyond this many entities, listing whole types is quicker than looking each one up."""


def holding(db: Database, phrases: Iterable[str]) -> set[int]:
    """Return the entities that the full-text index finds for any of some phrases."""
    query = " OR ".join(f"({one})" for one in sorted(set(map(match_expression, phrases))) if one)
    return set(db.numbers("select rowid from words where words match ?", (query,))) if query else set()


def finder_for(reader: Reader, entity: Tracked, linked: set[int], usage: Usage) -> Finder:
    """Return the finder of the names that only this entity has."""
    notes = _notes_with_aliases(reader)
    names = _names(reader, entity, notes)
    rare = {words: form for words, form in names.forms.items() if not _is_common(reader, entity, " ".join(words))}
    names = names._replace(forms=rare)
    sharing = holding(reader.db, [*map(" ".join, names.forms), *names.emails])
    types = [name for name in reader.db.column("select distinct type from slots") if _may_rival(reader, name, entity)]
    sql = f"select n from entities where n in {IN_LIST} and +status = {LIVE} and +type in {IN_LIST}"
    rivals = f"select n from entities where status = {LIVE} and type in {IN_LIST}"
    if len(sharing) < _LOOKED_UP:
        numbers = set(reader.db.numbers(sql, (listed(sharing), listed(types))))
    else:
        numbers = sharing.intersection(reader.db.numbers(rivals, (listed(types),)))
    numbers |= {target for target, attached in notes.items() if sharing.intersection(attached)}
    numbers |= _sharing_a_phone(reader, names)
    others = [
        _competing(_names(reader, other, notes), other, names, is_own=_is_own(other, entity, linked))
        for other in map(reader.entities.candidate, sorted(numbers - {entity.n}))
    ]
    return Finder(entity.lens.type, names, others, usage)


def _is_common(reader: Reader, entity: Tracked, name: str) -> bool:
    """Tell whether so many names of its type hold some words that they name nobody. None of those need then be read."""
    sql = (
        "select 1 from words cross join entities on n = words.rowid"
        f" where words match ? and status = {LIVE} and type = ? limit 1 offset {_MOST_NAMESAKES}"
    )
    query = match_expression(name)
    return bool(query and reader.db.value(sql, (f"name : ({query})", entity.lens.type)))


def _is_own(other: Tracked, entity: Tracked, linked: set[int]) -> bool:
    """Tell whether another entity is, say, a person's own firm, which may share their name and phone."""
    return is_thing(entity.lens) and other.n in linked and other.lens is not entity.lens


def _competing(theirs: Names, other: Tracked, ours: Names, *, is_own: bool) -> Names:
    """Return those of another entity's names that a text may mean instead."""
    if other.lens.type in (PERSON, FIRM) and not is_own:
        return theirs
    if is_own:
        kept = theirs.forms.keys() - ours.forms.keys() if other.lens.type == FIRM else set()
    else:  # Only the very same name competes: a project called "Ana Ruiz's roof" does mention her.
        kept = theirs.forms.keys() & ours.forms.keys()
    return Names({words: theirs.forms[words] for words in kept}, frozenset(), frozenset())


def _may_rival(reader: Reader, entity_type: str, entity: Tracked) -> bool:
    return entity_type == entity.lens.type or is_thing(reader.catalog.lens(entity_type))


def _sharing_a_phone(reader: Reader, names: Names) -> set[int]:
    if not names.phones:
        return set()
    fields = [
        (lens.type, one) for lens in map(reader.catalog.lens, reader.catalog.schemas) for one in lens.fields.values()
    ]
    slots = listed(reader.slots.find(kind, Role.FIELD, field.name) for kind, field in fields if field.type == "phone")
    sql = f"select entity from vals where slot in {IN_LIST} and instr(value, ?)"
    return {number for phone in names.phones for number in reader.db.column(sql, (slots, phones.ending(phone)))}


def _notes_with_aliases(reader: Reader) -> dict[int, list[int]]:
    """Return, for each entity, the notes about it that have aliases."""
    slots = reader.db.execute("select id, name from slots where type = 'note' and role <= ?", (Role.PRESERVED,))
    rows = reader.db.execute(
        "select distinct target, source from vals join links on source = entity join entities on n = target"
        f" where slot in {IN_LIST} and relation = 'about' and +status = {LIVE}",
        (listed(slot for slot, name in slots.fetchall() if is_other_name(name)),),
    )
    notes: dict[int, list[int]] = {}
    for target, note in rows:
        notes.setdefault(target, []).append(note)
    return notes


def _names(reader: Reader, entity: Tracked, notes: dict[int, list[int]]) -> Names:
    own = names_of(entity.snapshot, entity.lens)
    aliases = []
    for note in map(reader.entities.candidate, notes.get(entity.n, ())):
        given = [note.name, *other_names(note.snapshot)]
        # The aliases of a note that is about several things are the note's own, unless it bears this one's name.
        if any(own.forms.get(words_of(name), Form.SURNAME) < Form.SURNAME for name in given):
            aliases += given
        elif sum(note.n in attached for attached in notes.values()) == 1:
            aliases += given[1:]
    return names_of(entity.snapshot, entity.lens, aliases) if aliases else own
