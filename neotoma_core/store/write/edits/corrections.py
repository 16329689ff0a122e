"""Corrects a value, releases its pin, or takes an element out of a list."""

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.history import OWNER
from neotoma_core.model.lists import with_lists_read
from neotoma_core.model.records import Draft, plain
from neotoma_core.model.reducer import element_key, preserved_key
from neotoma_core.model.schema.lens import LensField
from neotoma_core.model.values.text import Json, label, quoted
from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import elements, is_blank, text_key
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query import names
from neotoma_core.store.write.edits.statements import Outcomes, is_pinned, live_entity, say
from neotoma_core.store.write.recorder import Recorder
from neotoma_core.store.write.writer import Writer


def correct(writer: Writer, given: object, field: str, value: object, *, pin: bool = True) -> Outcomes:
    """Replace a field's value, or a preserved one. The owner's correction pins a field, unless `pin` is off."""
    entity = live_entity(writer, given)
    if keys := _preserved_keys(entity, field):
        value = plain(value, keys[0])
        cleared = dict.fromkeys(keys) | {keys[0]: None if value == [] or is_blank(value) else value}
        return say(writer, entity, "correction", cleared, {})
    lens_field = entity.lens.require(field)
    said = Draft(None, entity.id, None, None, {lens_field.name: plain(value, lens_field.name)}, {})
    value = with_lists_read(said, entity.lens).fields[lens_field.name]
    fields = {lens_field.name: None if value == [] or is_blank(value) else value}
    refs = Recorder(writer).resolve_refs(fields, entity.lens, writer.said_at, {})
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
    return say(writer, entity, "correction", fields, refs, pin=pin and writer.author.actor == OWNER)


def _preserved_keys(entity: Tracked, field: str) -> list[str]:
    """Return the spellings of a name that is no field under which an entity preserves a value."""
    if entity.lens.field(str(field)):
        return []
    return sorted(key for key in entity.snapshot.preserved if label(key) == label(str(field)))


def release(writer: Writer, given: object, field: str) -> Outcomes:
    """Take the owner's pin off a field."""
    writer.author.must_own("release a correction")
    entity = live_entity(writer, given)
    name = entity.lens.require(field).name
    if not is_pinned(entity, name):
        raise NeotomaError(f"The {name} of {quoted(entity.name)} is not pinned, so there is nothing to release.")
    return say(writer, entity, "release", {name: None}, {})


def remove(writer: Writer, given: object, field: str, value: object) -> Outcomes:
    """Take one element out of a list."""
    entity = live_entity(writer, given)
    if keys := _preserved_keys(entity, field):
        held = [element for key in keys for element in elements(entity.snapshot.preserved[key])]
        kept = [element for element in held if preserved_key(element) != preserved_key(plain(value, field))]
        if len(kept) == len(held):
            raise _no_element(entity, keys[0], plain(value, field))
        return correct(writer, entity.id, field, kept)
    lens_field = entity.lens.require(field)
    if not lens_field.list:
        raise NeotomaError(f"{lens_field.name} is not a list. To clear it, store null for it.")
    if is_pinned(entity, lens_field.name):
        writer.author.must_own(f"change the {lens_field.name} that they corrected")
    value = plain(value, lens_field.name)
    for element in elements(entity.snapshot.preserved.get(lens_field.name)):
        if preserved_key(element) == preserved_key(value):
            return say(writer, entity, "removal", {lens_field.name: [element]}, {})
    held = elements(entity.snapshot.fields.get(lens_field.name))
    key = _element_key(writer, lens_field, value, held)
    for element in held:
        if element_key(lens_field, element) == key:
            refs = {lens_field.name: {element: element}} if lens_field.type == "ref" else {}
            return say(writer, entity, "removal", {lens_field.name: [element]}, refs)
    raise _no_element(entity, lens_field.name, value)


def _no_element(entity: Tracked, name: str, value: Json) -> NotFound:
    cause = f"{quoted(value)} is not in the {name} of {quoted(entity.name)}."
    return NotFound(cause, code="no_element", fix=f"See `neotoma get {entity.id}`.", entity_id=entity.id)


def _element_key(writer: Writer, field: LensField, value: Json, held: list[Json]) -> str | None:
    if field.type == "ref":
        # A name that is ambiguous in the store may still name just one element of this list.
        seen = [one for one in map(writer.entities.known, held) if one.lens.type not in writer.entities.hidden]
        meant = [one.id for one in seen if text_key(value) in (one.id, text_key(one.name))]
        if len(meant) != 1:
            meant = [names.resolve(writer.db, writer.entities, value, field.definition.targets).id]
        return element_key(field, meant[0])
    try:
        return element_key(field, field.read(value, writer.author.zone))
    except Unreadable:
        return None
