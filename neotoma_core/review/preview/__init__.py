"""Previews. A change is rehearsed; a schema that only reads values anew is put through the reducer, which is faster."""

from collections.abc import Callable

from neotoma_core.model.history import OWNER
from neotoma_core.model.reducer import reduce
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.results import Preview
from neotoma_core.review.preview.comparison import Comparison
from neotoma_core.review.preview.grouping import representatives
from neotoma_core.store import Outcomes, Past, Reader, Tracked, Writer, in_bulk, rehearse, schemas

Action = Callable[[Writer], Outcomes | None]


@in_bulk()
def rehearsed(reader: Reader, title: str, action: Action) -> Preview:
    """Make a change as the owner, compare the store with how it was, and discard the change."""
    with rehearse(reader, OWNER, "approve", action) as (after, written, outcomes):
        comparison, past = Comparison(reader, after, title), Past(after.db)
        subjects = {after.entities.known(outcome["id"]).n: None for outcome in outcomes}
        for number in subjects | dict.fromkeys(written):
            new = after.entities.candidate(number)
            old = reader.entities.get(new.id)
            entries = past.entries(new.id, new.lens) if old and old.lens.schema != new.lens.schema else []
            comparison.add(old, new, entries, is_subject=number in subjects)
        preview = comparison.result()
        for name, schema in after.catalog.schemas.items():
            preview.diff += evolution.diff(was, schema) if (was := reader.catalog.schemas.get(name)) != schema else []
        return preview


@in_bulk()
def of_schema(reader: Reader, title: str, schema: Schema, action: Action) -> Preview:
    """Preview an action that makes a schema its type's next version."""
    old, lens = reader.catalog.lens(schema.name), Lens(schema.name, schema)
    # These do more than read: they move entities between types, log bindings and start entities, or file anew.
    if (
        old.rules
        or schema.aliases != (old.schema.aliases if old.schema else [])
        or schemas.refs_to_resolve(old.schema, lens)
    ):
        return rehearsed(reader, title, action)
    comparison, past = Comparison(reader, reader, title), Past(reader.db)
    for number, weight in representatives(reader, old, lens):
        entity = reader.entities.candidate(number)
        new, entries = Tracked(number, entity.id, entity.written_type, lens), past.entries(entity.id, lens)
        new.state = reduce(entries, lens)
        new.snapshot = snapshot_of(new.state, lens)
        comparison.add(entity, new, entries, weight)
    return comparison.result().model_copy(update={"diff": evolution.diff(old.schema, schema)})
