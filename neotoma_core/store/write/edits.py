"""Writes that are not records: corrections, links, deletions, merges and splits."""

from collections.abc import Callable, Iterable, Mapping

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model import ids
from neotoma_core.model.entries.entities import Binding, Merge, Nickname, Split, Transfer
from neotoma_core.model.history import CLAIMS, KEPT_IN_MERGE, OWNER, Refs
from neotoma_core.model.identity import marks_said
from neotoma_core.model.lists import with_lists_read
from neotoma_core.model.records import Draft, checked_text, plain
from neotoma_core.model.reducer import element_key, preserved_key
from neotoma_core.model.schema.definition import MAX_NAME
from neotoma_core.model.schema.lens import LensField, ref_text
from neotoma_core.model.snapshot import lost_in_merge
from neotoma_core.model.values.text import Json, counted, label, quoted, same, slug
from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import elements, is_blank, text_key
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import names
from neotoma_core.store.write.recorder import Recorder, mention, outcome
from neotoma_core.store.write.writer import Writer

Outcomes = list[dict[str, Json]]


def _entity(writer: Writer, given: object, types: Iterable[str] = ()) -> Tracked:
    return names.live(names.resolve(writer.db, writer.entities, given, list(types)))


def _say(writer: Writer, entity: Tracked, kind: str, fields: Mapping[str, Json], refs: Refs, **more: Json) -> Outcomes:
    payload = {"entity": entity.id, "fields": fields, "refs": refs, **more}
    reading = entity.lens.read(fields, refs, writer.author.zone)
    marks = marks_said(reading, entity.lens) if kind == "correction" else {}
    # An observation may be dated up to a day ahead, and must not hide what is said about it now.
    at = max(writer.recorded_at, entity.state.latest)
    seq, changed = writer.say(entity, kind, {key: part for key, part in payload.items() if part}, at, reading, marks)
    extra: dict[str, Json] = (
        {} if kind == "correction" else {"preserved": [], "reasons": {}, "overruled": [], "superseded": []}
    )
    return [outcome(entity, seq, changed, reading) | {"deleted": entity.deleted} | extra]


def correct(writer: Writer, given: object, field: str, value: object) -> Outcomes:
    """Replace a field's value, or a preserved one. The owner's correction pins a field."""
    entity = _entity(writer, given)
    if keys := _preserved_keys(entity, field):
        value = plain(value, keys[0])
        cleared = dict.fromkeys(keys) | {keys[0]: None if value == [] or is_blank(value) else value}
        return _say(writer, entity, "correction", cleared, {})
    lens_field = entity.lens.require(field)
    said = Draft(None, entity.id, None, None, {lens_field.name: plain(value, lens_field.name)}, {})
    value = with_lists_read(said, entity.lens).fields[lens_field.name]
    fields = {lens_field.name: None if value == [] or is_blank(value) else value}
    refs = Recorder(writer).resolve_refs(fields, entity.lens, writer.recorded_at, {})
    reading = entity.lens.read(fields, refs, writer.author.zone)
    if reading.preserved or not reading.values:
        bad, reason = reading.preserved.get(lens_field.name, (value, "it holds no value"))
        fix = (
            "Give the id of the entity that you mean."
            if lens_field.type == "ref"
            else "Give a value that fits the field."
        )
        cause = f"{quoted(bad)} cannot be the {lens_field.name} of {quoted(entity.name)}: {reason}."
        raise NeotomaError(cause, code="bad_value", fix=fix, field=lens_field.name, reason=reason)
    return _say(writer, entity, "correction", fields, refs, pin=writer.author.actor == OWNER)


def _preserved_keys(entity: Tracked, field: str) -> list[str]:
    """Return the spellings of a name that is no field under which an entity preserves a value."""
    if entity.lens.field(str(field)):
        return []
    return sorted(key for key in entity.snapshot.preserved if label(key) == label(str(field)))


def release(writer: Writer, given: object, field: str) -> Outcomes:
    """Take the owner's pin off a field."""
    writer.author.must_own("release a correction")
    entity = _entity(writer, given)
    name = entity.lens.require(field).name
    if not _is_pinned(entity, name):
        raise NeotomaError(f"The {name} of {quoted(entity.name)} is not pinned, so there is nothing to release.")
    return _say(writer, entity, "release", {name: None}, {})


def remove(writer: Writer, given: object, field: str, value: object) -> Outcomes:
    """Take one element out of a list."""
    entity = _entity(writer, given)
    if keys := _preserved_keys(entity, field):
        held = [element for key in keys for element in elements(entity.snapshot.preserved[key])]
        kept = [element for element in held if preserved_key(element) != preserved_key(plain(value, field))]
        if len(kept) == len(held):
            raise _no_element(entity, keys[0], plain(value, field))
        return correct(writer, entity.id, field, kept)
    lens_field = entity.lens.require(field)
    if not lens_field.list:
        raise NeotomaError(f"{lens_field.name} is not a list. To clear it, store null for it.")
    if _is_pinned(entity, lens_field.name):
        writer.author.must_own(f"change the {lens_field.name} that they corrected")
    value = plain(value, lens_field.name)
    for element in elements(entity.snapshot.preserved.get(lens_field.name)):
        if preserved_key(element) == preserved_key(value):
            return _say(writer, entity, "removal", {lens_field.name: [element]}, {})
    held = elements(entity.snapshot.fields.get(lens_field.name))
    key = _element_key(writer, lens_field, value, held)
    for element in held:
        if element_key(lens_field, element) == key:
            refs = {lens_field.name: {element: element}} if lens_field.type == "ref" else {}
            return _say(writer, entity, "removal", {lens_field.name: [element]}, refs)
    raise _no_element(entity, lens_field.name, value)


def _no_element(entity: Tracked, name: str, value: Json) -> NotFound:
    cause = f"{quoted(value)} is not in the {name} of {quoted(entity.name)}."
    return NotFound(cause, code="no_element", fix=f"See `neotoma get {entity.id}`.", entity_id=entity.id)


def _element_key(writer: Writer, field: LensField, value: Json, held: list[Json]) -> str | None:
    if field.type == "ref":
        # A name that is ambiguous in the store may still name just one element of this list.
        meant = [i for i in held if text_key(value) in (i, text_key(writer.entities.known(i).name))]
        if len(meant) != 1:
            meant = [names.resolve(writer.db, writer.entities, value, field.definition.targets).id]
        return element_key(field, meant[0])
    try:
        return element_key(field, field.read(value, writer.author.zone))
    except Unreadable:
        return None


def _ends(
    writer: Writer, from_id: object, relation: str, to_id: object
) -> tuple[Tracked, str, LensField | None, Tracked]:
    source, name = _entity(writer, from_id), slug(checked_text(relation, "A relation"))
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
    # An observation may be dated up to a day ahead, and must not hide what is said about it now.
    at = entity.state.latest if entity.state.latest > writer.recorded_at else None
    return Recorder(writer).observe(Draft(None, entity.id, at, None, {name: value}, {}))[0]


def _is_pinned(entity: Tracked, name: str) -> bool:
    return name in entity.state.cells and entity.state.cells[name].pin is not None


def _set_ref(writer: Writer, entity: Tracked, name: str, value: Json) -> Outcomes:
    """Give a ref field a value, or refuse. A pinned field stays pinned, and only the owner can change it."""
    if value is None and name in entity.snapshot.filed:  # Only a correction keeps a filing rule from filling it again.
        return correct(writer, entity.id, name, None)
    if _is_pinned(entity, name) and value != entity.snapshot.fields.get(name):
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
        return _say(writer, source, "link", {}, {name: {target.id: target.id}})
    _must_fit(writer, field, target)
    return _set_ref(writer, source, name, _with(source, field, target, is_whole=_is_pinned(source, name)))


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
    return _say(writer, source, "unlink", {}, {name: {target.id: target.id}})


def link_text(writer: Writer, entity_type: str, field: str, text: str, to_id: object) -> Outcomes:
    """Link every entity whose ref field holds some unresolved text to one target, and later ones too."""
    lens = writer.catalog.lens(entity_type)
    lens_field, wanted = lens.require(field), text_key(checked_text(text, "The text"))
    if lens_field.type != "ref":
        cause = f"{lens_field.name} is not a ref field, so its text cannot be linked."
        raise NeotomaError(cause, code="not_a_ref", fix="Use `neotoma link`.", field=lens_field.name)
    target = _entity(writer, to_id, lens_field.definition.targets)
    _must_fit(writer, lens_field, target)
    slots = [writer.entities.slots.find(lens.type, role, lens_field.name) for role in (Role.PRESERVED, Role.ANSWERED)]
    numbers = writer.db.column("select entity from vals where slot in (?, ?) and value = ?", (*slots, wanted))
    bound = bind(writer, numbers, lens_field, lambda said, at: target.id if text_key(said) == wanted else None)
    if not bound:
        raise NeotomaError(f"No {lens.type} has the unresolved {lens_field.name} {quoted(text)}. Check its spelling.")
    writer.add(Nickname(field=lens_field.name, text=text, target=target.id))
    return [
        mention(writer.entities.candidate(number))
        | {"observation_id": ids.observation_id(seq), "changed": [lens_field.name]}
        for number, seq in bound.items()
    ]


def bind(
    writer: Writer, numbers: list[int], field: LensField, target: Callable[[str, int], str | None]
) -> dict[int, int]:
    """Log targets for the unresolved texts of a ref field. Return each bound entity's last binding."""
    writer.flush()
    past, bound = Past(writer.db), {}
    for number in numbers:
        entity = writer.entities.candidate(number)
        for entry in sorted(past.entries(entity.id, entity.lens)):
            refs: dict[str, dict[str, str]] = {}
            for key in [key for key in entry.fields if entity.lens.field(key) is field]:
                for text in map(ref_text, elements(entry.fields[key]) if field.list else [entry.fields[key]]):
                    if text and text not in entry.refs.get(key, {}) and (found := target(text, entry.at)):
                        refs.setdefault(key, {})[text] = found
            if refs:
                bound[number] = writer.add(Binding(entity=entry.entity, observation=entry.seq, refs=refs))
        writer.pause()
    writer.reduce_again(bound)
    return bound


def delete(writer: Writer, given: object) -> Outcomes:
    """Hide an entity."""
    return _say(writer, _entity(writer, given), "delete", {}, {})


def restore(writer: Writer, given: object) -> Outcomes:
    """Bring a deleted entity back."""
    writer.author.must_own("restore an entity")
    entity = names.resolve(writer.db, writer.entities, given)
    if not entity.deleted:
        raise NeotomaError(f"{quoted(entity.name)} is not deleted, so there is nothing to restore.")
    return _say(writer, entity, "restore", {}, {})


def merge(writer: Writer, keep_id: object, drop_id: object, keeping: Mapping[str, Json] | None = None) -> Outcomes:
    """Make two entities one. `keeping` has values that must win, unless the owner has pinned another."""
    writer.author.must_own("merge entities")
    keep, drop = _entity(writer, keep_id), _entity(writer, drop_id)
    if keep is drop:
        raise NeotomaError(f"{quoted(keep.name)} cannot be merged into itself. Name two entities.")
    if keep.lens.type != drop.lens.type:
        raise NeotomaError(
            f"{quoted(drop.name)} is of type {drop.lens.type} and {quoted(keep.name)} of type {keep.lens.type}, "
            "so they cannot be merged. Link them instead."
        )
    sides, keep_id = (keep.snapshot, drop.snapshot), keep.id
    [result] = _move(writer, Merge(origin=drop.id, target=keep_id), [keep_id])
    merged = writer.entities.known(keep_id)
    restated = lost_in_merge(*sides, merged.snapshot, merged.lens)
    for name, value in (keeping or {}).items():
        if not _is_pinned(merged, name):
            restated[name] = value
            if same(value, merged.snapshot.observed.fields.get(name)):
                del restated[name]
    for name, value in restated.items():
        refs = Recorder(writer).resolve_refs({name: value}, merged.lens, writer.recorded_at, {})
        pinned = bool(merged.state.cells[name].pin)
        _say(writer, merged, "correction", {name: value}, refs, pin=pinned, match=KEPT_IN_MERGE)
    return [result | mention(merged)]


def split(writer: Writer, given: object, observation_ids: Iterable[object]) -> Outcomes:
    """Move some observations to a new entity."""
    writer.author.must_own("split an entity")
    entity = _entity(writer, given)
    fix = f"`neotoma observations {entity.id}` lists them."
    single = isinstance(observation_ids, str) or not isinstance(observation_ids, Iterable)
    moved = {ids.number_of(one, "obs", fix) for one in ([observation_ids] if single else observation_ids)}
    entries = Past(writer.db).entries(entity.id, entity.lens)
    own = {e.seq for e in entries if e.kind in CLAIMS and "kept" not in e.payload}
    if foreign := moved - own:
        cause = f"{ids.observation_id(min(foreign))} is no observation of {quoted(entity.name)}."
        raise NotFound(cause, code="no_observation", fix=fix, entity_id=entity.id)
    if not moved or moved == own:
        cause = f"A split needs some, but not all, of the {counted(len(own), 'observation')} of {quoted(entity.name)}."
        raise NeotomaError(cause, code="bad_split", fix=fix, entity_id=entity.id)
    target = Recorder(writer).free_id(entity.lens, f"split={entity.id}", None)
    entry = Split(origin=entity.id, target=target, type=entity.written_type, observations=sorted(moved))
    return _move(writer, entry, [target, entity.id])


def _move(writer: Writer, entry: Transfer, shown: list[str]) -> Outcomes:
    seq, is_merge = writer.add(entry), isinstance(entry, Merge)
    writer.flush()
    writer.reduce_again(touched_by_moves(writer, entry.refers_to(), referrers=is_merge))
    return [
        mention(writer.entities.known(entity_id))
        | {"observation_id": ids.observation_id(seq), "created": not is_merge and entity_id == entry.target}
        for entity_id in shown
    ]


def touched_by_moves(writer: Writer, entity_ids: Iterable[str], *, referrers: bool) -> list[int]:
    """Return the numbers of some entities' families and, if asked, of the families of all that refer to them."""
    db, past = writer.db, Past(writer.db)
    members = {member for entity_id in entity_ids for member in past.family(entity_id)}
    if referrers:
        referring = db.column(
            "select id from entities where n in (select referrer from mentions join entities on n = target"
            f" where id in {IN_LIST})",
            (listed(members),),
        )
        members |= {member for entity_id in referring for member in past.family(entity_id)}
    return db.column(f"select n from entities where id in {IN_LIST} order by n", (listed(members),))
