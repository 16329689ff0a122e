"""Previews. A change is rehearsed; a schema that only reads values anew is put through the reducer, which is faster."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial

from neotoma_core.model.entries.entities import Nickname
from neotoma_core.model.history import OWNER, Entry
from neotoma_core.model.reducer import reduce
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.results import Preview
from neotoma_core.review.preview.comparison import Comparison
from neotoma_core.review.preview.grouping import Groups
from neotoma_core.review.preview.new_refs import NewRefs
from neotoma_core.store import Outcomes, Past, Reader, Tracked, Writer, in_bulk, rehearse, schemas

Action = Callable[[Writer], Outcomes | None]

_MANY_TEXTS = 2_000
"""More distinct texts than this take so long to resolve that writers should not wait for it."""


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
def of_schema(
    reader: Reader, title: str, schema: Schema, action: Action, nicknames: Sequence[Nickname] = ()
) -> Preview:
    """Preview an action that makes a schema its type's next version, after adding any nicknames for its refs."""
    old, lens = reader.catalog.lens(schema.name), Lens(schema.name, schema)
    refs = NewRefs(lens, schemas.refs_to_resolve(old.schema, lens))
    # These do more than read: they move entities between types, file anew, or may change what a ref's text names.
    if (
        old.rules
        or schema.aliases != (old.schema.aliases if old.schema else [])
        or (refs.fields and not (_only_adds_fields(old.schema, schema) or _refers_to_others(old, refs)))
    ):
        return rehearsed(reader, title, action)
    groups, past = Groups(reader, old, lens, refs), Past(reader.db)

    def entries_of(number: int) -> list[Entry]:
        return past.entries(reader.entities.candidate(number).id, lens)

    def resolve(writer: Writer) -> None:
        for nickname in nicknames:
            writer.add(nickname)
        writer.flush()
        refs.resolve(partial(schemas.resolver(writer), at=writer.recorded_at))

    with ExitStack() as stack:
        after, started = reader, list[int]()
        if refs.fields:
            groups.note_texts(entries_of)
            rehearsal = rehearse(reader, OWNER, "approve", resolve, is_long=refs.distinct > _MANY_TEXTS)
            after, started, _ = stack.enter_context(rehearsal)
        comparison = Comparison(reader, after, title)
        for number, weight in groups.representatives():
            entity, entries = reader.entities.candidate(number), entries_of(number)
            if unresolved := refs.unresolved_in(entries):
                entries = [one._replace(refs=refs.bound(one.fields, one.refs, unresolved)) for one in entries]
            new = Tracked(number, entity.id, entity.written_type, lens)
            new.state = reduce(entries, lens)
            new.snapshot = snapshot_of(new.state, lens)
            comparison.add(entity, new, entries, weight)
        for target in map(after.entities.candidate, started):
            comparison.add(reader.entities.get(target.id), target, [])
        return comparison.result().model_copy(update={"diff": evolution.diff(old.schema, schema)})


def _refers_to_others(old: Lens, refs: NewRefs) -> bool:
    """Tell whether a type is new, and none of its refs can lead to one of its own entities."""
    targets = [field.definition.targets for field in refs.fields]
    return old.schema is None and all(some and old.type not in some for some in targets)


def _only_adds_fields(old: Schema | None, new: Schema) -> bool:
    kept = {name: field for name, field in new.fields.items() if old and name in old.fields}
    return old is not None and old.model_dump() == new.model_copy(update={"fields": kept}).model_dump()
