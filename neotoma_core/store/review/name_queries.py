"""Looks up many names at once, to learn whether a column's values name entities."""

from collections.abc import Iterable

from neotoma_core.model.mentions.names import is_other_name
from neotoma_core.model.values.words import match_expression
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader

_MOST_NAMESAKES = 50


def types_with_names(reader: Reader, names: Iterable[str]) -> dict[str, list[str]]:
    """Return, for each of some names in the form in which they compare, the types in which an entity has had it."""
    slots = reader.db.execute("select id, type, name from slots where role = ? order by type", (Role.MARK,))
    naming = [(slot, kind) for slot, kind, field in slots.fetchall() if reader.catalog.lens(kind).by_name == field]
    sql = "select given.value from json_each(?) given where exists"
    sql += " (select 1 from marks where slot = ? and marks.value = given.value)"
    wanted, found = listed(set(names)), dict[str, list[str]]()
    for slot, kind in naming:
        for name in reader.db.column(sql, (wanted, slot)):
            found.setdefault(name, []).append(kind)
    return found


def sharing_a_word(reader: Reader, types: Iterable[str], word: str, nickname: str) -> list[int]:
    """Return the live entities of some types that have a word in their name, or a nickname; none if very many do."""
    db, kinds = reader.db, listed(types)
    sql = "select n from words cross join entities on n = words.rowid"
    sql += f" where words match ? and status = {LIVE} and type in {IN_LIST} limit {_MOST_NAMESAKES}"
    query = match_expression(word)
    found = db.column(sql, (f"name : ({query})", kinds)) if query else []
    slots = db.execute(f"select id, name from slots where type in {IN_LIST} and role <= ?", (kinds, Role.PRESERVED))
    nicknames = listed(slot for slot, name in slots.fetchall() if is_other_name(name))
    sql = f"select entity from vals where slot in {IN_LIST} and value = ? limit {_MOST_NAMESAKES}"
    found += db.column(sql, (nicknames, nickname))
    return sorted(set(found)) if len(found) < _MOST_NAMESAKES else []
