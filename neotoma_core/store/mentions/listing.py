"""Lists the texts that name an entity, the newest first."""

from collections.abc import Iterator
from functools import partial

from neotoma_core.model.mentions import phones
from neotoma_core.model.mentions.finder import Finder
from neotoma_core.model.mentions.texts import free_text, is_free_text, quote_of
from neotoma_core.model.mentions.usage import Usage
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Mentioning, Page
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.mentions.naming import finder_for, holding
from neotoma_core.store.projections import states
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.query.reader import Reader, Window

SAMPLE = 1000
"""How many records are read to see how words are written."""


def listing(
    reader: Reader, entity: Tracked, entity_type: str | None, at: int | None, window: Window
) -> Page[Mentioning]:
    """Return a page of the records that name an entity and are not linked to it."""
    only = None if entity_type is None else reader.lens(entity_type).type
    sql = "select source from links where target = ?1 union all select target from links where source = ?1"
    linked = set(reader.db.numbers(sql, (entity.n,)))
    finder = finder_for(reader, entity, linked, Usage(partial(_sample, reader)))
    numbers = _candidates(reader, finder) - linked - {entity.n}
    rows = reader.db.execute(
        f"select n, id, type, state, {_WHEN} from entities where n in {IN_LIST} and (?2 is null or +type = ?2)",
        (listed(sorted(numbers)), only),
    )
    found = []
    for number, entity_id, kind, state, when in rows:
        if at is None or when <= at:
            for field, text in _texts(reader, kind, state):
                if place := finder.find(text):
                    found.append((-when, entity_id, number, field, text, place))
                    break
    found.sort()
    items = [
        Mentioning(
            **reader.numbered([number])[0],
            quote=quote_of(text, start, end),
            matched=" ".join(text[start:end].split()),
            field=field,
            at=from_micros(-when),
        )
        for when, _, number, field, text, (start, end) in found[window.slice]
    ]
    return Page[Mentioning](items=items, total=len(found), offset=window.offset)


_WHEN = """coalesce(
    (select at from messages where entity = n),
    (select min(at + all_day * 43200000000) from moments where entity = n and field in ('date', 'start')),
    (select min(at) from moments where entity = n and field = ''), 0)"""


def _candidates(reader: Reader, finder: Finder) -> set[int]:
    phrases = ["-".join(words) for words in finder.forms]
    phrases += [phrase + "s" for phrase in phrases] + ["".join(words) for words in finder.forms] + [*finder.emails]
    numbers = holding(reader, phrases)
    for ending in map(phones.ending, finder.phones):
        sql = "select rowid from words where body glob ?1 or name glob ?1"
        numbers.update(reader.db.numbers(sql, ("*" + "*".join(ending) + "*",)))
    return numbers


def _texts(reader: Reader, entity_type: str, state: str) -> Iterator[tuple[str, str]]:
    lens = reader.catalog.lens(entity_type)
    for key, value in states.written_values(state, lens):
        if is_free_text(lens, key):
            yield key, free_text(value, lens)


def _sample(reader: Reader) -> Iterator[str]:
    # Ids are hashes, so these are the same records in whatever order they came.
    sql = f"select type, state from entities indexed by entities_id where status = {LIVE} order by id limit ?"
    for kind, state in reader.db.execute(sql, (SAMPLE,)).fetchall():
        yield from (text for _, text in _texts(reader, kind, state))
