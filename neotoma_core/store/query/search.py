"""Full-text search."""

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.words import match_expression
from neotoma_core.results import Entity, Page
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.query.reader import Reader, Window

MAX_QUERY = 2_000
MOST_RANKED = 50_000
"""Scoring takes a look-up for each match, and among more than this it tells little apart but lengths."""

_MATCHING = "select rowid from words where words match ?"
# The index is far smaller than the table, whose rows hold whole states.
_OF_TYPE = (
    f"exists (select 1 from entities indexed by entities_type where status = {LIVE} and type = ? and n = words.rowid)"
)


def search(reader: Reader, query: str, entity_type: str | None, window: Window) -> Page[Entity]:
    """Return the entities that hold every word of a query, best first."""
    if len(checked_text(query, "A search")) > MAX_QUERY:
        raise NeotomaError(f"A search has at most {MAX_QUERY:,} characters. Use a few telling words.")
    types = () if entity_type is None else (reader.lens(entity_type).type,)
    if not (expression := match_expression(query)):
        return Page[Entity](items=[], total=0, offset=window.offset)
    db, sql = reader.db, f"{_MATCHING} and {_OF_TYPE}" if types else _MATCHING
    if (total := db.value(f"select count(*) from ({sql})", (expression, *types))) <= MOST_RANKED:
        best = f"{sql} order by bm25(words, 4, 1), rowid limit ? offset ?"
        numbers = db.column(best, (expression, *types, *window))
    else:
        named, others = f"name : ({expression})", f"({expression}) NOT name : ({expression})"
        numbers = db.column(f"{sql} union all {sql} limit ? offset ?", (named, *types, others, *types, *window))
    return Page[Entity](items=[Entity(**data) for data in reader.numbered(numbers)], total=total, offset=window.offset)
