"""Finds the entity that a person means by an id, a name or a key."""

from collections.abc import Collection, Iterable
from itertools import islice

from neotoma_core.errors import NeedsChoice, NeotomaError, NotFound
from neotoma_core.model.identity import Marks, forms_of_id, marks_held, marks_said
from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.mentions.names import is_thing
from neotoma_core.model.records import checked_text
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.snapshot import NAME_LENGTH
from neotoma_core.model.values.text import clip, fold, quoted
from neotoma_core.model.values.times import zone_named
from neotoma_core.model.values.types import text_key
from neotoma_core.model.vault.markdown import WIKILINK, unbracketed
from neotoma_core.store.file.database import IN_LIST, Database, in_form, listed
from neotoma_core.store.projections import wikilinks
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.tables import EXISTS, Role

_SHOWN = 5


def marks_of_text(text: str, lens: Lens) -> Marks:
    """Return the marks of a text, read as each of a type's keys and as its name."""
    names = (*lens.keys, *filter(None, [lens.by_name]))
    return marks_said(lens.read(dict.fromkeys(names, text), {}, zone_named("UTC")), lens)


def _lenses(entities: Entities, types: Iterable[str]) -> list[Lens]:
    return [lens for lens in dict.fromkeys(map(entities.catalog.lens, types)) if lens.type not in entities.hidden]


def _seen(entities: Entities, entity: Tracked | None) -> Tracked | None:
    return None if entity and entity.lens.type in entities.hidden else entity


def called(entities: Entities, text: str, types: Iterable[str], limit: int | None = None) -> list[Tracked]:
    """Return the entities that text names best: by a key before a name, and a current name before a former one."""
    ranked: dict[int, tuple[bool, bool, bool]] = {}
    for lens in _lenses(entities, types):
        for field, (mark, *_) in marks_of_text(text, lens).items():
            is_list, best = field in lens.fields and lens.fields[field].list, 0
            for number in entities.holders(lens.type, field, mark):
                entity = entities.candidate(number)
                current = mark in marks_held(entity.snapshot, lens).get(field, ())
                if current or not is_list:
                    rank = (entity.deleted, field not in lens.keys, not current)
                    ranked[number] = min(rank, ranked.get(number, rank))
                best += current and not entity.deleted
                if best == limit:
                    break
    found = [entities.candidate(number) for number in sorted(ranked) if ranked[number] == min(ranked.values())]
    if len(found) > 1 and any(is_thing(one.lens) for one in found):  # A note of that name is about them.
        return [one for one in found if one.lens.type != "note"]
    return found


def all_types(db: Database) -> list[str]:
    """Return every type that has had an entity with a name or a key."""
    return db.column("select distinct type from slots where role = ?", (Role.MARK,))


def by_id_or_name(db: Database, entities: Entities, text: str, types: list[str]) -> list[Tracked]:
    """Return the entities of some types, or of any if none is given, that text stands for. Two mean it is ambiguous."""
    if not is_entity_id(text):
        return called(entities, text, types or all_types(db), limit=2)
    entity = _seen(entities, entities.surviving(text))
    return [entity] if entity and (not types or entity.lens in map(entities.catalog.lens, types)) else []


def targets(db: Database, entities: Entities, text: str, field: LensField) -> list[Tracked]:
    """Return the entities that a ref's text matches, or else the one that it was last linked to in such a field."""
    if found := by_id_or_name(db, entities, unbracketed(text), field.definition.targets):
        return found
    linked = db.value(
        "select target from nicknames join changes on id = change"
        " where text = ? and field = ? and not undone order by nicknames.seq desc",
        (text_key(text), field.name),
    )
    return by_id_or_name(db, entities, linked, field.definition.targets) if linked else []


def starting_field(catalog: Catalog, text: str, field: LensField) -> str | None:
    """Return the field under which a ref's text would start its target, if it may start one."""
    if len(field.definition.targets) != 1 or is_entity_id(text) or WIKILINK.search(text):
        return None
    lens = catalog.lens(field.definition.targets[0])
    # Any text reads as a key of type text, and is more likely meant as a name.
    keys = [key for key in lens.identity.keys if lens.fields[key].type != "text"]
    marks = marks_of_text(text, lens)
    return next((name for name in (*keys, lens.by_name) if name in marks), None)


def resolve(db: Database, entities: Entities, given: object, types: Collection[str] = ()) -> Tracked:
    """Return the one entity, deleted or not, that an id or a name stands for. `type:name` narrows a name."""
    text = checked_text(given, "An entity's id or name").strip()
    if is_entity_id(text):
        if entity := _seen(entities, entities.surviving(text)):
            return entity
        if _seen(entities, entities.get(text)):
            cause = f"Nothing is left of {text}: what made it was undone."
            raise NotFound(cause, code="entity_undone", fix="See `neotoma changes`.", entity_id=text)
        fix = "Look it up with `neotoma search`."
        raise NotFound(f"No entity has the id {text}.", code="no_entity", fix=fix, entity_id=text)
    used = db.column("select distinct type from slots")
    # An entity of another type is returned if no other answers, so that the caller can say what is wrong with it.
    found = (types and _named(db, entities, text, types)) or _named(db, entities, text, used)
    prefix, _, rest = text.partition(":")
    if not found and rest and entities.catalog.lens(prefix).type in (*used, *entities.catalog.schemas):
        found = _named(db, entities, rest.strip(), [prefix])
    if len(found) == 1:
        return found[0]
    if not found:
        fix = "Look for it with `neotoma search`, and use its id."
        raise NotFound(f"No entity is called {quoted(text)}.", code="no_entity", fix=fix, name=text)
    choices = [{"id": e.id, "type": e.lens.type, "name": e.name, "detail": _detail(e)} for e in found[:_SHOWN]]
    options = ", ".join(f"{one['id']} ({one['detail']})" for one in choices) + " and more" * (len(found) > _SHOWN)
    cause, fix = f"{quoted(text)} names several entities: {options}.", "Use the id of the one you mean."
    raise NeedsChoice(
        cause,
        code="ambiguous_name",
        fix=fix,
        argument="entity_id",
        choices=choices,
        name=text,
        more=len(found) > _SHOWN,
    )


def _named(db: Database, entities: Entities, text: str, types: Iterable[str]) -> list[Tracked]:
    lenses = _lenses(entities, types)
    found = called(entities, text, [lens.type for lens in lenses], _SHOWN + 1)
    # The rows that other tables have under this id.
    others = islice(forms_of_id(text), 1, _SHOWN + 1)
    numbers = [n for key in others for lens in lenses for n in entities.holders(lens.type, EXTERNAL_ID, key)]
    found += [one for one in map(entities.candidate, dict.fromkeys(numbers)) if one not in found and not one.deleted]
    if found:
        return found
    # A record never matches a payment or a nameless entity by its words, but a person may point at one that way.
    numbers = db.column(
        f"select n from entities where {EXISTS} and type in {IN_LIST} and {in_form('fold', 'name')} = ? limit ?",
        (listed(lens.type for lens in lenses), fold(clip(text, NAME_LENGTH)), _SHOWN + 1),
    )
    numbers = numbers or wikilinks.Directory(db, entities).subjects(unbracketed(text))
    return [one for one in map(entities.candidate, numbers) if one.lens in lenses]


def _detail(entity: Tracked) -> str:
    lens, fields = entity.lens, entity.snapshot.fields
    names = (*lens.identity.keys, *(field.name for field in lens.dated), EXTERNAL_ID)
    detail = next((fields[name] for name in names if name in fields), None)
    return lens.type if detail is None else f"{lens.type}, {detail[0] if type(detail) is list else detail}"


def live(entity: Tracked) -> Tracked:
    """Return an entity, unless it is deleted."""
    if entity.deleted:
        fix = f"Bring it back with `neotoma restore {entity.id}`."
        raise NeotomaError(f"{quoted(entity.name)} is deleted.", code="deleted", fix=fix, entity_id=entity.id)
    return entity
