"""Lists the records whose texts name an entity, the newest first."""

from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import TypeAlias

from neotoma_core.model.mentions.finder import Finder
from neotoma_core.model.mentions.texts import free_text, is_free_text, quote_of
from neotoma_core.model.mentions.usage import Usage
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.times import DAY, from_micros
from neotoma_core.results import Mentioning, Page
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.mentions.naming import finder_for, holding
from neotoma_core.store.projections import states
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.query.reader import Reader, Window

Place: TypeAlias = tuple[str, str, tuple[int, int]]
"""A field, its free text, and where in that text a name stands."""

_SAMPLE = 400
"""How many records are read to see how words are written."""

# A record's own date, or else when it was first observed. Noon in UTC falls on the same day in nearly every zone.
_WHEN = f"""coalesce(
    (select at from messages where entity = n),
    (select min(at + all_day * {DAY // 2}) from moments where entity = n and field in ('date', 'start')),
    (select min(at) from moments where entity = n and field = ''), 0)"""
_DISMISSED = """
    select kept.n from dismissals join changes on changes.id = change
    join entities named on named.id = target join entities naming on naming.id = record
    join entities kept on kept.id = coalesce(naming.survivor, naming.id)
    where not undone and coalesce(named.survivor, named.id) = ?"""


class Search:
    """Reads records for the names of one entity. `candidates` are those that may hold a mention of it."""

    def __init__(self, reader: Reader, entity: Tracked) -> None:
        self._db, self._lens = reader.db, cache(partial(_free_fields, reader))
        sql = "select source from links where target = ?1 union all select target from links where source = ?1"
        linked = set(reader.db.numbers(sql, (entity.n,)))
        usage = Usage(lambda: self._sample(found), lambda: self._sample(None))
        self._finder: Finder = finder_for(reader, entity, linked, usage)
        found = holding(reader, self._finder.phrases())
        self.candidates = found.difference(linked, reader.db.numbers(_DISMISSED, (entity.id,)), [entity.n])

    def place(self, entity_type: str, state: str) -> Place | None:
        """Return where a record names the entity: in its body, if it does so there and in its title."""
        lens, is_free = self._lens(entity_type)
        best = None
        for field, value in states.written_values(state, lens, is_free):
            text = free_text(value, lens)
            if (span := self._finder.find(text)) and (best is None or len(text) > len(best[1])):
                best = field, text, span
        return best

    def _sample(self, among: Collection[int] | None) -> list[str]:
        # Ids are hashes, so these are the same records in whatever order they came.
        chosen = "" if among is None else f"and +n in {IN_LIST}"
        sql = f"select type, state from entities indexed by entities_id where status = {LIVE} {chosen} order by id"
        rows = self._db.execute(f"{sql} limit {_SAMPLE}", () if among is None else (listed(among),))
        return [text for row in rows.fetchall() for text in self._texts(*row)]

    def _texts(self, entity_type: str, state: str) -> Iterator[str]:
        lens, is_free = self._lens(entity_type)
        return (free_text(value, lens) for _, value in states.written_values(state, lens, is_free))


def _free_fields(reader: Reader, entity_type: str) -> tuple[Lens, Callable[[str], bool]]:
    lens = reader.catalog.lens(entity_type)
    return lens, cache(partial(is_free_text, lens))


def listing(
    reader: Reader, entity: Tracked, entity_type: str | None, at: int | None, window: Window
) -> Page[Mentioning]:
    """Return a page of the records that name an entity and are not linked to it."""
    only = None if entity_type is None else reader.lens(entity_type).type
    search = Search(reader, entity)
    rows = reader.db.execute(
        f"select n, type, state from entities where n in {IN_LIST} and (?2 is null or +type = ?2)",
        (listed(sorted(search.candidates)), only),
    )
    naming = [number for number, kind, state in rows if search.place(kind, state)]
    dated = f"select n, id, {_WHEN} as at from entities where n in {IN_LIST} and (?2 is null or at <= ?2)"
    total = len(naming) if at is None else reader.db.value(f"select count(*) from ({dated})", (listed(naming), at))
    page = reader.db.execute(f"{dated} order by at desc, id limit ? offset ?", (listed(naming), at, *window))
    items = []
    for number, _, when in page.fetchall():
        if place := place_in(reader, search, number):
            field, text, (start, end) = place
            said = {"quote": quote_of(text, start, end), "matched": " ".join(text[start:end].split()), "field": field}
            items.append(Mentioning(**reader.numbered([number])[0], **said, at=from_micros(when)))
    return Page[Mentioning](items=items, total=total, offset=window.offset)


def place_in(reader: Reader, search: Search, number: int) -> Place | None:
    """Return where a record mentions the entity, if it does."""
    row = reader.db.execute("select type, state from entities where n = ?", (number,)).fetchone()
    return search.place(*row) if number in search.candidates else None
