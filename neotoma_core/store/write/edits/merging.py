"""Merges two entities, or splits one."""

from collections.abc import Iterable, Mapping

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model import ids
from neotoma_core.model.entries.entities import Merge, Split, Transfer
from neotoma_core.model.history import CLAIMS, KEPT_IN_MERGE
from neotoma_core.model.snapshot import lost_in_merge
from neotoma_core.model.values.text import Json, counted, quoted, same
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.write.edits.statements import Outcomes, is_pinned, live_entity, say
from neotoma_core.store.write.recorder import Recorder, mention
from neotoma_core.store.write.writer import Writer


def merge(writer: Writer, keep_id: object, drop_id: object, keeping: Mapping[str, Json] | None = None) -> Outcomes:
    """Make two entities one. `keeping` has values that must win, unless the owner has pinned another."""
    writer.author.must_own("merge entities")
    keep, drop = live_entity(writer, keep_id), live_entity(writer, drop_id)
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
        if not is_pinned(merged, name):
            restated[name] = value
            if same(value, merged.snapshot.observed.fields.get(name)):
                del restated[name]
    for name, value in restated.items():
        refs = Recorder(writer).resolve_refs({name: value}, merged.lens, writer.recorded_at, {})
        pinned = is_pinned(merged, name)
        say(writer, merged, "correction", {name: value}, refs, pin=pinned, match=KEPT_IN_MERGE)
    return [result | mention(merged)]


def split(writer: Writer, given: object, observation_ids: Iterable[object]) -> Outcomes:
    """Move some observations to a new entity."""
    writer.author.must_own("split an entity")
    entity = live_entity(writer, given)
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
    leads = Past(writer.db).leads
    seq, is_merge = writer.add(entry), isinstance(entry, Merge)
    writer.flush()
    writer.reduce_again(touched_by_moves(writer, entry.refers_to(), leads))
    return [
        mention(writer.entities.known(entity_id))
        | {"observation_id": ids.observation_id(seq), "created": not is_merge and entity_id == entry.target}
        for entity_id in shown
    ]


def touched_by_moves(writer: Writer, entity_ids: Iterable[str], leads: Mapping[str, str] | None = None) -> list[int]:
    """Return the numbers of some entities' families, and of those of all whose refs lead elsewhere than by `leads`."""
    db, past = writer.db, Past(writer.db)
    members = set(entity_ids)
    if leads is not None and (redirected := {one for one, _ in leads.items() ^ past.leads.items()}):
        referring = (
            "select id from entities where n in (select referrer from mentions join entities on n = target"
            f" where id in {IN_LIST})"
        )
        members.update(redirected, db.column(referring, (listed(redirected),)))
    families: set[str] = set()
    for member in members:
        families |= set() if member in families else past.family(member)
    return db.column(f"select n from entities where id in {IN_LIST} order by n", (listed(families),))
