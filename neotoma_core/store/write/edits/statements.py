"""What all edits share: finding the entity, and logging a statement about it."""

from collections.abc import Iterable, Mapping

from neotoma_core.model.history import Refs
from neotoma_core.model.identity import marks_said
from neotoma_core.model.values.text import Json
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query import names
from neotoma_core.store.write.recorder import outcome
from neotoma_core.store.write.writer import Writer

Outcomes = list[dict[str, Json]]


def live_entity(writer: Writer, given: object, types: Iterable[str] = ()) -> Tracked:
    """Return the live entity that an id, a name or a key stands for."""
    return names.live(names.resolve(writer.db, writer.entities, given, list(types)))


def say(writer: Writer, entity: Tracked, kind: str, fields: Mapping[str, Json], refs: Refs, **more: Json) -> Outcomes:
    """Log a statement about an entity, and return its outcome."""
    payload = {"entity": entity.id, "fields": fields, "refs": refs, **more}
    reading = entity.lens.read(fields, refs, writer.author.zone)
    marks = marks_said(reading, entity.lens) if kind == "correction" else {}
    at = writer.time_for(entity)
    seq, changed = writer.say(entity, kind, {key: part for key, part in payload.items() if part}, at, reading, marks)
    extra: dict[str, Json] = (
        {} if kind == "correction" else {"preserved": [], "reasons": {}, "overruled": [], "superseded": []}
    )
    return [outcome(entity, seq, changed, reading) | {"deleted": entity.deleted} | extra]


def is_pinned(entity: Tracked, name: str) -> bool:
    """Tell whether the owner's correction holds a field."""
    return name in entity.state.cells and entity.state.cells[name].pin is not None
