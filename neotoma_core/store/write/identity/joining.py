"""Joins the entities that prove to be the same once their type is read as another."""

from collections import Counter

from neotoma_core.model import identity
from neotoma_core.model.identity import row_values
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.write import edits
from neotoma_core.store.write.writer import Writer


def join_aliased(writer: Writer, before: Catalog) -> edits.Outcomes:
    """Merge each entity of a type that has just become an alias into the one that its record would have found."""
    schemas = writer.catalog.schemas.values()
    aliases = [name for one in schemas for name in one.aliases if before.lens(name).type != one.name]
    outcomes: dict[str, dict[str, object]] = {}
    for alias in aliases:
        for keep, drop in _pairs(writer, alias):
            if len({one.id for side in (keep, drop) if (one := writer.entities.surviving(side))}) == 2:
                outcomes |= {outcome["id"]: outcome for outcome in edits.merge(writer, keep, drop)}
    return list(outcomes.values())


def _pairs(writer: Writer, alias: str) -> list[tuple[str, str]]:
    """Return the ids to keep and to drop. A name joins only where no other entity could be meant, on either side."""
    writer.flush()
    entities, lens = writer.entities, writer.catalog.lens(alias)
    sql = "select n from entities where status = ? and type = ? and written_type = ? order by n"
    moved = dict.fromkeys(writer.db.column(sql, (LIVE, lens.type, alias)))
    parted = {frozenset((move.origin, move.target)) for move in Past(writer.db).moves}
    by_key: list[tuple[Tracked, Tracked]] = []
    by_name: list[tuple[Tracked, Tracked]] = []
    for entity in map(entities.candidate, moved):
        marks = identity.marks_held(entity.snapshot, lens)
        match = identity.match_key(marks, lens, entities)
        sharing = [n for n in (match.entity, *match.near) if n and n != entity.n and _is_live(writer, n)]
        if sharing:
            by_key.append((entities.candidate(min(sharing, key=lambda n: (n in moved, n))), entity))
        elif lens.by_name in marks:
            holders = entities.holders(lens.type, lens.by_name, marks[lens.by_name][0])
            others = [n for n in holders if n not in moved and _is_live(writer, n)]
            if number := identity.match_name(others, lens.by_name, marks, lens, entities).entity:
                by_name.append((entities.candidate(number), entity))
    claims = Counter(keep.n for keep, _ in by_name)
    pairs = [(keep, drop) for keep, drop in by_key if keep.n not in moved or keep.n < drop.n]
    pairs += [(keep, drop) for keep, drop in by_name if claims[keep.n] == 1 and not _may_be_namesakes(keep, drop)]
    return [(keep.id, drop.id) for keep, drop in pairs if frozenset((keep.id, drop.id)) not in parted]


def _may_be_namesakes(one: Tracked, other: Tracked) -> bool:
    """Tell whether two entities differ in a ref or in two texts, as two people at two firms do. States move on."""
    lens, sides = one.lens, (row_values.of_snapshot(entity.snapshot, entity.lens) for entity in (one, other))
    differing = set(row_values.disagreements(*sides)) - {"status"}
    types = Counter(lens.fields[name].type for name in differing if name in lens.fields)
    return types["ref"] > 0 or types["text"] > 1


def _is_live(writer: Writer, number: int) -> bool:
    return writer.entities.candidate(number).status == LIVE
