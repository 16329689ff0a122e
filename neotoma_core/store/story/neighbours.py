"""The entities that are linked to one, by type."""

import orjson

from neotoma_core.results import Link, Neighbours, Page, Relative
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query.reader import Window
from neotoma_core.store.story.as_of import AsOf


def by_type(as_of: AsOf, numbers: set[int]) -> dict[str, set[int]]:
    """Return some entities under their types."""
    sql = f"select type, json_group_array(n) from entities where n in {IN_LIST} group by +type order by 1"
    return {name: set(orjson.loads(group)) for name, group in as_of.reader.db.execute(sql, (listed(numbers),))}


def links_between(as_of: AsOf, one: int, other: int) -> list[tuple[int, str, int]]:
    """Return the source, the relation and the target of each link that joins two entities."""
    pairs = ((one, other), (other, one))
    return [(source, how, to) for source, end in pairs for how, to in as_of.links_from(source) if to == end]


def neighbours(as_of: AsOf, start: Tracked, entity_type: str | None, window: Window) -> Neighbours:
    """Return a page of each type's linked entities, the latest added first."""
    reader = as_of.reader
    wanted = None if entity_type is None else reader.lens(entity_type).type

    def relative(number: int) -> Relative:
        entity, ids = as_of.entity(number), {start.n: start.id, number: reader.entities.candidate(number).id}
        between = links_between(as_of, start.n, number)
        links = [Link(from_id=ids[source], relation=how, to_id=ids[target]) for source, how, target in between]
        return Relative(**reader.described(entity.id, entity.lens, entity.state), hops=1, links=links)

    def page(numbers: set[int]) -> Page[Relative]:
        items = list(map(relative, sorted(numbers, reverse=True)[window.slice]))
        return Page[Relative](items=items, total=len(numbers), offset=window.offset)

    types = by_type(as_of, as_of.linked([start.n]))
    return Neighbours(types={name: page(numbers) for name, numbers in types.items() if wanted in (None, name)})
