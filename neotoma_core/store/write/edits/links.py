"""Makes and ends links, and resolves the text in ref fields."""

from collections.abc import Callable, Iterator
from operator import itemgetter

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model import ids
from neotoma_core.model.entries.entities import Binding, Nickname
from neotoma_core.model.history import Entry
from neotoma_core.model.records import Draft, checked_text
from neotoma_core.model.schema.definition import MAX_NAME
from neotoma_core.model.schema.lens import Lens, LensField, ref_text
from neotoma_core.model.values.text import Json, quoted, slug
from neotoma_core.model.values.types import elements, text_key
from neotoma_core.store.agents import access
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.projector import batches
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import names
from neotoma_core.store.write.edits.corrections import correct, remove
from neotoma_core.store.write.edits.statements import Outcomes, is_pinned, live_entity, say
from neotoma_core.store.write.recorder import Recorder, mention
from neotoma_core.store.write.writer import Writer


def _ends(
    writer: Writer, from_id: object, relation: str, to_id: object
) -> tuple[Tracked, str, LensField | None, Tracked]:
    source, name = live_entity(writer, from_id), slug(checked_text(relation, "A relation"))
    if not name or len(name) > MAX_NAME:
        raise NeotomaError(f"{quoted(relation)} cannot name a relation. Use a word or two, such as reports_to.")
    field = source.lens.fields.get(name)
    field = field if field and field.type == "ref" else None
    return (
        source,
        name,
        field,
        names.resolve(writer.db, writer.entities, to_id, field.definition.targets if field else ()),
    )


def _observe(writer: Writer, entity: Tracked, name: str, value: Json) -> dict[str, Json]:
    at = None if writer.time_for(entity) == writer.said_at else writer.time_for(entity)
    return Recorder(writer).observe(Draft(None, entity.id, at, None, {name: value}, {}))[0]


def _set_ref(writer: Writer, entity: Tracked, name: str, value: Json) -> Outcomes:
    """Give a ref field a value, or refuse. A pinned field stays pinned, and only the owner can change it."""
    if value is None and name in entity.snapshot.filed:  # Only a correction keeps a filing rule from filling it again.
        return correct(writer, entity.id, name, None)
    if is_pinned(entity, name) and value != entity.snapshot.fields.get(name):
        writer.author.must_own(f"change the {name} that they corrected")
        return correct(writer, entity.id, name, value)
    result = _observe(writer, entity, name, value)
    if name in result.get("superseded", ()):
        raise NeotomaError(
            f"The {name} of {quoted(entity.name)} keeps its value by the field's merge policy. Correct it instead.",
            code="superseded",
            entity_id=entity.id,
            field=name,
        )
    return [result]


def _with(source: Tracked, field: LensField, target: Tracked, *, is_whole: bool = False) -> Json:
    """Return what to write so that a ref field leads to a target. A union needs only the new element."""
    if not field.list:
        return target.id
    is_whole = is_whole or field.name in source.snapshot.filed  # Once a list is observed, no rule fills it.
    kept = elements(source.snapshot.fields.get(field.name)) if is_whole or field.merge != "union" else []
    return list(dict.fromkeys([*kept, target.id]))


def _must_fit(writer: Writer, field: LensField, target: Tracked) -> None:
    types = [writer.catalog.lens(name).type for name in field.definition.targets]
    if types and target.lens.type not in types:
        raise NeotomaError(
            f"{field.name} leads to a {' or '.join(types)}, and {quoted(target.name)} is of type {target.lens.type}."
            " Choose another entity, or another relation."
        )


def link(writer: Writer, from_id: object, relation: str, to_id: object) -> Outcomes:
    """Link two entities. A relation that is a ref field of the first sets that field."""
    source, name, field, target = _ends(writer, from_id, relation, to_id)
    if names.live(target) is source:
        raise NeotomaError(f"{quoted(source.name)} cannot be linked to itself. Name two entities.")
    if not field:
        return say(writer, source, "link", {}, {name: {target.id: target.id}})
    _must_fit(writer, field, target)
    return _set_ref(writer, source, name, _with(source, field, target, is_whole=is_pinned(source, name)))


def link_once(writer: Writer, from_id: object, relation: str, to_id: object) -> bool:
    """Link two entities for an import, which never changes a pin. Tell whether that made a new link."""
    source, name, field, target = _ends(writer, from_id, relation, to_id)
    writer.flush()
    had = writer.db.value(
        "select 1 from links where source = ? and relation = ? and target = ?", (source.n, name, target.n)
    )
    if not field or target is source:
        link(writer, source.id, relation, target.id)
        return not had
    _must_fit(writer, field, names.live(target))
    _observe(writer, source, name, _with(source, field, target))
    return not had and target.id in elements(source.snapshot.fields.get(name))


def unlink(writer: Writer, from_id: object, relation: str, to_id: object) -> Outcomes:
    """End a link."""
    source, name, field, target = _ends(writer, from_id, relation, to_id)
    if field and target.id in elements(source.snapshot.fields.get(name)):
        return remove(writer, source.id, name, target.id) if field.list else _set_ref(writer, source, name, None)
    exists = "select 1 from links where source = ? and is_field != 1 and relation = ? and target = ?"
    if not writer.db.value(exists, (source.n, name, target.n)):
        cause = f"{quoted(source.name)} has no link {name} to {quoted(target.name)}."
        raise NotFound(cause, code="no_link", fix=f"See `neotoma related {source.id}`.", entity_id=source.id)
    return say(writer, source, "unlink", {}, {name: {target.id: target.id}})


def link_text(writer: Writer, entity_type: str, field: str, text: str, to_id: object) -> Outcomes:
    """Link every entity whose ref field holds some unresolved text to one target, and later ones too."""
    if (lens := writer.catalog.lens(entity_type)).type in writer.entities.hidden:
        raise access.hidden_type(entity_type)
    lens_field, wanted = lens.require(field), text_key(checked_text(text, "The text"))
    if lens_field.type != "ref":
        cause = f"{lens_field.name} is not a ref field, so its text cannot be linked."
        raise NeotomaError(cause, code="not_a_ref", fix="Use `neotoma link`.", field=lens_field.name)
    target = live_entity(writer, to_id, lens_field.definition.targets)
    _must_fit(writer, lens_field, target)
    slots = [writer.entities.slots.find(lens.type, role, lens_field.name) for role in (Role.PRESERVED, Role.ANSWERED)]
    numbers = writer.db.column("select entity from vals where slot in (?, ?) and value = ?", (*slots, wanted))
    bound = bind(writer, numbers, lens, lens_field, lambda said, at: target.id if text_key(said) == wanted else None)
    if not bound:
        raise NeotomaError(f"No {lens.type} has the unresolved {lens_field.name} {quoted(text)}. Check its spelling.")
    writer.add(Nickname(field=lens_field.name, text=text, target=target.id))
    return [
        mention(writer.entities.candidate(number))
        | {"observation_id": ids.observation_id(seq), "changed": [lens_field.name]}
        for number, seq in bound.items()
    ]


def bind(
    writer: Writer, numbers: list[int], lens: Lens, field: LensField, target: Callable[[str, int], str | None]
) -> dict[int, int]:
    """Log targets for the unresolved texts of a ref field. Return each bound entity's last binding."""
    writer.flush()
    past, bound = Past(writer.db), {}
    for batch in batches(numbers, 0.5):
        named = dict(writer.db.execute(f"select n, id from entities where n in {IN_LIST}", (listed(batch),)))
        # Finding a target may write one, so the log is read first.
        unresolved = [
            (number, entry.entity, entry.seq, entry.at, texts)
            for number, written in past.written_to_each(batch)
            for entry in sorted(past.history(named[number], lens, written))
            if (texts := list(_unresolved(entry, lens, field)))
        ]
        for number, entity_id, seq, at, texts in sorted(unresolved, key=itemgetter(0)):
            refs: dict[str, dict[str, str]] = {}
            for key, text in texts:
                if found := target(text, at):
                    refs.setdefault(key, {})[text] = found
            if refs:
                bound[number] = writer.add(Binding(entity=entity_id, observation=seq, refs=refs))
            writer.pause()
    writer.flush()
    writer.projector.read_field_again(bound, lens, field.name)
    return bound


def _unresolved(entry: Entry, lens: Lens, field: LensField) -> Iterator[tuple[str, str]]:
    """Yield the keys and texts of an entry's values for a ref field that lead to no entity."""
    for key in [key for key in entry.fields if lens.field(key) is field]:
        for text in map(ref_text, elements(entry.fields[key]) if field.list else [entry.fields[key]]):
            if text and text not in entry.refs.get(key, {}):
                yield key, text
