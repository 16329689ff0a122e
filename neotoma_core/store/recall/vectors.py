"""The vectors of entities, by model, each with digests of the state and the text that it was made from."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.recall import derived

_TABLES = (
    """table if not exists recall_vectors (model text, entity integer, state integer not null, text integer not null,
       vector blob not null, primary key (model, entity))""",
    "index if not exists recall_vectors_marks on recall_vectors (model, entity, state, text)",
    "table if not exists recall_words (model text, word text, vector blob not null, primary key (model, word))",
)


class Digests(NamedTuple):
    """Hashes of the entity's state and text when its vector was made."""

    state: int
    text: int


def stamp(db: Database) -> int | None:
    """Return a number that changes with the vectors, or None if none was ever written."""
    return derived.stamp(db, "vectors")


def live_states(db: Database, entity_type: str) -> Iterator[tuple[int, str]]:
    """Yield the number and the encoded state of each live entity of a type, in order."""
    return db.execute(f"select n, state from entities where status = {LIVE} and type = ? order by n", (entity_type,))


def digests(db: Database, model: str) -> dict[int, Digests]:
    """Return what each of a model's vectors was made from."""
    if stamp(db) is None:
        return {}
    rows = db.execute("select entity, state, text from recall_vectors where model = ? order by 1", (model,))
    return {entity: Digests(state, text) for entity, state, text in rows}


def sizes(db: Database, model: str) -> list[int]:
    """Return the bytes of each entity's vectors, in order. An entity has one vector for each of its passages."""
    if stamp(db) is None:
        return []
    return db.column("select length(vector) from recall_vectors where model = ? order by entity", (model,))


def vectors(db: Database, model: str) -> Iterator[tuple[int, bytes]]:
    """Yield a model's vectors with their entities, in order."""
    if stamp(db) is not None:
        yield from db.execute("select entity, vector from recall_vectors where model = ? order by 1", (model,))


def word_vectors(db: Database, model: str, words: Iterable[str]) -> dict[str, bytes]:
    """Return the vectors that a model has made of some words."""
    if stamp(db) is None:
        return {}
    sql = f"select word, vector from recall_words where model = ? and word in {IN_LIST}"
    return dict(db.execute(sql, (model, listed(words))))


def save(db: Database, model: str, rows: Iterable[tuple[int, Digests, bytes]], words: Mapping[str, bytes]) -> None:
    """Write vectors in place of any that their entities had, and those of new words."""
    derived.touch(db, "vectors", _TABLES)
    sql = "insert or replace into recall_vectors values (?, ?, ?, ?, ?)"
    db.many(sql, [(model, entity, *made_from, vector) for entity, made_from, vector in rows])
    db.many("insert or replace into recall_words values (?, ?, ?)", [(model, *word) for word in words.items()])


def forget(db: Database, entities: Iterable[int]) -> None:
    """Drop some entities' vectors, of every model."""
    derived.touch(db, "vectors", _TABLES)
    db.execute(f"delete from recall_vectors where entity in {IN_LIST}", (listed(entities),))


def orphans(db: Database) -> list[int]:
    """Return the entities that have a vector and are no longer live."""
    if stamp(db) is None:
        return []
    return db.column(f"select entity from recall_vectors except select n from entities where status = {LIVE}")


def states_of(db: Database, numbers: Iterable[int]) -> Iterator[tuple[int, str, str]]:
    """Yield the number, type and encoded state of those of some entities that are live."""
    sql = f"select n, type, state from entities where n in {IN_LIST} and +status = {LIVE} order by n"
    return db.execute(sql, (listed(numbers),))


def holding(db: Database, expression: str) -> list[int]:
    """Return the entities that a full-text query finds."""
    return db.column("select rowid from words where words match ?", (expression,))


def best_messages(db: Database, expression: str, limit: int) -> list[tuple[int, float]]:
    """Return the messages that a full-text query finds, with their BM25 scores, best first."""
    sql = (
        "select rowid, -bm25(words) from words where words match ?"
        " and (select type from entities where n = words.rowid) = 'message' order by 2 desc, 1 limit ?"
    )
    return db.execute(sql, (expression, limit)).fetchall()
