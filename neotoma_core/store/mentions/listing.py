"""Lists the records whose texts name an entity, the newest first."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import cache, cached_property, partial
from itertools import islice
from typing import NamedTuple, TypeAlias

from neotoma_core.model.mentions.finder import Finder
from neotoma_core.model.mentions.texts import free_text, is_free_text, quote_of
from neotoma_core.model.mentions.usage import Usage
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import unaccented
from neotoma_core.model.values.times import DAY, from_micros
from neotoma_core.model.values.types import LONG_KEY
from neotoma_core.results import Mentioning, Page
from neotoma_core.store.cache import Cache
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import chain
from neotoma_core.store.mentions.naming import finder_for, holding
from neotoma_core.store.projections import states
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader, Window

Place: TypeAlias = tuple[str, str, tuple[int, int]]
"""A field, its free text, and where in that text a name stands."""


class Row(NamedTuple):
    """A record that mentions an entity."""

    at: int
    id: str
    number: int
    type: str


_FOUND = Cache[list[Row]](16)
"""An entity's mentions until the log grows, so that a next page reads only itself."""

# A record's own date, or else when it was first observed. Noon in UTC falls on the same day in nearly every zone.
_WHEN = f"""coalesce(
    (select at from messages where entity = n),
    (select min(at + all_day * {DAY // 2}) from moments where entity = n and field in ('date', 'start')),
    (select min(at) from moments where entity = n and field = ''), 0)"""

_SAMPLE, _SEARCHED = 400, 3000
"""How many texts show how words are written, and among how many records those that hold a name are sought."""

_DISMISSED = """
    select kept.n from dismissals join changes on changes.id = change
    join entities named on named.id = target join entities naming on naming.id = record
    join entities kept on kept.id = coalesce(naming.survivor, naming.id)
    where not undone and coalesce(named.survivor, named.id) = ?"""


class Search:
    """Reads records for the names of one entity."""

    def __init__(self, reader: Reader, entity: Tracked) -> None:
        self._db, self._number, self._lens = reader.db, entity.n, cache(partial(_free_fields, reader))
        sql = "select source from links where target = ?1 union all select target from links where source = ?1"
        linked = set(reader.db.numbers(sql, (entity.n,)))
        usage = Usage(self._texts_with_names, lambda: list(self._texts(None, _SAMPLE)))
        self._finder: Finder = finder_for(reader, entity, linked, usage)
        self._with_names = holding(reader.db, self._finder.name_phrases())
        self._settled = linked.union(reader.db.numbers(_DISMISSED, (entity.id,)), [entity.n])

    @cached_property
    def candidates(self) -> set[int]:
        """The records that are worth reading."""
        with_keys = holding(self._db, self._finder.key_phrases()) - self._settled
        if not (numbers := self._with_names - self._settled):
            return with_keys
        # The full-text index also finds a chat's speaker in each of their messages. The values' index tells fields.
        rows = self._db.execute("select id, type, name from slots where role <= ?", (Role.PRESERVED,))
        slots = [slot for slot, entity_type, name in rows if self._lens(entity_type)[1](name)]
        words = sorted(map(unaccented, self._finder.keywords()))
        pattern = re.compile("|".join(map(re.escape, words)))
        self._db.connection.create_function("has_keyword", 1, lambda text: bool(pattern.search(unaccented(text))))
        # It holds only the start of a long text, and keeps accents.
        holds = "instr(value, ?) or " * len(words) + f"length(value) > {LONG_KEY}"
        holds += " or length(value) < length(cast(value as blob)) and has_keyword(value)"
        sql = f"select entity from vals where entity in {IN_LIST} and +slot in {IN_LIST} and ({holds})"
        return with_keys.union(self._db.numbers(sql, (listed(numbers), listed(slots), *words)))

    def found(self) -> list[Row]:
        """Return the records that mention the entity, the newest first."""
        return _FOUND.get((chain.last_link(self._db), self._number), lambda: sorted(self._mentioning(), reverse=True))

    def _mentioning(self) -> Iterator[Row]:
        sql = f"select {_WHEN}, id, n, type, state from entities where n in {IN_LIST}"
        for at, entity_id, number, entity_type, state in self._db.execute(sql, (listed(self.candidates),)):
            if self.place(entity_type, state):
                yield Row(at, entity_id, number, entity_type)

    def place(self, entity_type: str, state: str) -> Place | None:
        """Return where a record names the entity: in its body, if it does so there and in its title."""
        lens, is_free = self._lens(entity_type)
        best = None
        for field, value in states.written_values(state, lens, is_free):
            text = free_text(value, lens)
            if (span := self._finder.find(text)) and (best is None or len(text) > len(best[1])):
                best = field, text, span
        return best

    def mention_in(self, number: int) -> Place | None:
        """Return where one record mentions the entity, unless it is linked to it or was dismissed."""
        row = self._db.execute("select type, state from entities where n = ?", (number,)).fetchone()
        return None if number in self._settled else self.place(*row)

    def _texts_with_names(self) -> list[str]:
        return list(islice(filter(self._finder.spells, self._texts(self._with_names, _SEARCHED)), _SAMPLE))

    def _texts(self, among: Collection[int] | None, limit: int) -> Iterator[str]:
        """Yield the texts of some records. Ids are hashes, so they are the same in whatever order the records came."""
        chosen = "" if among is None else f"and +n in {IN_LIST}"
        sql = f"select type, state from entities indexed by entities_id where status = {LIVE} {chosen} order by id"
        with closing(self._db.execute(f"{sql} limit {limit}", () if among is None else (listed(among),))) as rows:
            for entity_type, state in rows:
                lens, is_free = self._lens(entity_type)
                yield from (free_text(value, lens) for _, value in states.written_values(state, lens, is_free))


def _free_fields(reader: Reader, entity_type: str) -> tuple[Lens, Callable[[str], bool]]:
    lens = reader.catalog.lens(entity_type)
    return lens, cache(partial(is_free_text, lens))


def listing(
    reader: Reader, entity: Tracked, entity_type: str | None, at: int | None, window: Window
) -> Page[Mentioning]:
    """Return a page of the records that name an entity and are not linked to it."""
    only = None if entity_type is None else reader.lens(entity_type).type
    search = Search(reader, entity)
    rows = search.found()
    if only is not None or at is not None:
        rows = [row for row in rows if only in (None, row.type) and (at is None or row.at <= at)]
    items = []
    for when, _, number, _ in rows[window.slice]:
        if place := search.mention_in(number):
            field, text, (start, end) = place
            said = {"quote": quote_of(text, start, end), "matched": " ".join(text[start:end].split()), "field": field}
            items.append(Mentioning(**reader.numbered([number])[0], **said, at=from_micros(when)))
    return Page[Mentioning](items=items, total=len(rows), offset=window.offset)
