"""The episodes, facts and themes that `consolidate` derives. A read shows only what rests on unchanged messages."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.recall import derived

_TABLES = {
    "recall_basis": "(basis text not null)",
    # `mark` is the digest of the message's state. One without a text has no episode.
    "recall_messages": "(entity integer primary key, mark integer not null, chat text, at integer, episode integer)",
    # A telling is where a message states a fact. The text that is shown is always read from the message.
    "recall_tellings": """(message integer, start integer, stop integer not null, fact integer not null,
                           primary key (message, start)) without rowid""",
    "recall_facts": "(id integer primary key, key integer, sentence text, terms blob, theme integer not null)",
    "recall_related": "(fact integer, other integer, cosine real not null, primary key (fact, other)) without rowid",
    "recall_themes": "(id integer primary key, cohesion real not null, nearest real not null)",
}
_INDEXES = (
    "recall_messages_order on recall_messages (chat, at)",
    "recall_messages_episode on recall_messages (episode)",
    "recall_tellings_fact on recall_tellings (fact)",
    "recall_facts_theme on recall_facts (theme)",
    "recall_related_other on recall_related (other)",
)
_HOLDS = f"e.n = m.entity and +e.status = {LIVE} and +e.type = 'message' and digest_of(e.state) = m.mark"
_TELLINGS = (
    "select t.fact, f.theme, t.message, t.start, t.stop, m.at, m.episode from recall_tellings t"
    " join recall_facts f on f.id = t.fact join recall_messages m on m.entity = t.message"
    f" cross join entities e on {_HOLDS}"
)


class Told(NamedTuple):
    """Where a message states a fact, with the fact's theme and the message's time and episode."""

    fact: int
    theme: int
    message: int
    start: int
    stop: int
    at: int
    episode: int


class Rows(NamedTuple):
    """What one step of consolidation writes, each list in the order of its table's columns."""

    messages: list[tuple[int, int, str | None, int | None, int | None]]
    episodes: list[tuple[int, int]]
    tellings: list[tuple[int, int, int, int]]
    facts: list[tuple[int, int, str, bytes, int]]
    related: list[tuple[int, int, float]]
    themes: list[tuple[int, float, float]]
    ended_themes: list[int]


def stamp(db: Database) -> int | None:
    """Return a number that changes with the themes, or None if there are none."""
    return derived.stamp(db, "levels")


def _checking(db: Database, sql: str, *parameters: object) -> list[tuple[int, ...]]:
    """Run a query that compares digests, which finds nothing while there are no themes."""
    if stamp(db) is None:
        return []
    if not db.value("select 1 from pragma_function_list where name = 'digest_of'"):
        db.connection.create_function("digest_of", 1, derived.digest_of, deterministic=True)
    return db.execute(sql, parameters).fetchall()


def _touch(db: Database) -> int:
    tables = (f"table if not exists {name} {columns}" for name, columns in _TABLES.items())
    return derived.touch(db, "levels", (*tables, *(f"index if not exists {index}" for index in _INDEXES)))


# Reading


def tellings(db: Database, by: Literal["message", "fact", "theme"], numbers: Iterable[int]) -> list[Told]:
    """Return where facts are stated, oldest first, for some messages, facts or themes."""
    return [
        Told(*row) for row in _checking(db, f"{_TELLINGS} where {by} in {IN_LIST} order by 6, 3, 4", listed(numbers))
    ]


def theme_sizes(db: Database) -> list[tuple[int, ...]]:
    """Return each theme with its number of facts, largest first."""
    sql = (
        "select theme, count(*) from recall_facts where id in (select fact from recall_tellings"
        f" where message in (select entity from recall_messages m cross join entities e on {_HOLDS}))"
        " group by 1 order by 2 desc, 1"
    )
    return _checking(db, sql)


def episodes_of(db: Database, messages: Iterable[int]) -> dict[int, list[int]]:
    """Return, for each message of the episodes of some messages, all of its episode in order."""
    sql = (
        f"select episode, entity from recall_messages m cross join entities e on {_HOLDS}"
        f" where episode in (select episode from recall_messages where entity in {IN_LIST}) order by at, entity"
    )
    episodes: dict[int, list[int]] = {}
    for episode, message in _checking(db, sql, listed(messages)):
        episodes.setdefault(episode, []).append(message)
    return {message: episode for episode in episodes.values() for message in episode}


def related(db: Database, facts: Iterable[int]) -> list[tuple[int, ...]]:
    """Return pairs of one of some facts and a fact that is related to it, the closest first."""
    sql = (
        f"select fact, other from (select fact, other, cosine from recall_related where fact in {IN_LIST} union"
        f" select other, fact, cosine from recall_related where other in {IN_LIST}) order by cosine desc, 1, 2"
    )
    return _checking(db, sql, wanted := listed(facts), wanted)


def terms_of(db: Database, facts: Iterable[int]) -> list[bytes]:
    """Return the weighted terms of some facts."""
    if stamp(db) is None:
        return []
    return db.column(f"select terms from recall_facts where id in {IN_LIST} order by id", (listed(facts),))


def named_in(db: Database, text: str, types: Iterable[str]) -> list[tuple[str, str, str]]:
    """Return the id, type and name of every contact, and of the entities of some types whose name is in a text."""
    sql = (
        f"select id, type, name from entities where status = {LIVE} and type in {IN_LIST}"
        " and (type = 'contact' or instr(?, fold(name))) order by n"
    )
    return db.execute(sql, (listed(types), text)).fetchall()


def counts(db: Database) -> tuple[int, int, int]:
    """Count the episodes, facts and themes."""
    sql = (
        "select count(distinct episode), (select count(*) from recall_facts), (select count(*) from recall_themes)"
        " from recall_messages"
    )
    episodes, facts, themes = (0, 0, 0) if stamp(db) is None else db.execute(sql).fetchone()
    return episodes, facts, themes


# Consolidating


def basis(db: Database) -> str | None:
    """Return the rules and the model by which the themes were derived."""
    found: str | None = None if stamp(db) is None else db.value("select basis from recall_basis")
    return found


def start(db: Database, new_basis: str) -> None:
    """Replace the themes with empty ones."""
    for name in _TABLES:
        db.execute(f"drop table if exists {name}")
    _touch(db)
    db.execute("insert into recall_basis values (?)", (new_basis,))


def outdated(db: Database) -> list[int]:
    """Return the messages that have changed or gone since they were consolidated."""
    sql = f"select entity from recall_messages m where not exists (select 1 from entities e where {_HOLDS})"
    return [row[0] for row in _checking(db, sql)]


def forget(db: Database, messages: Iterable[int]) -> set[int]:
    """Drop some messages with what rests on them alone, and return the themes that lost a fact."""
    _touch(db)
    gone = (listed(messages),)
    told = (listed(db.column(f"select fact from recall_tellings where message in {IN_LIST}", gone)),)
    db.execute(f"delete from recall_tellings where message in {IN_LIST}", gone)
    db.execute(f"delete from recall_messages where entity in {IN_LIST}", gone)
    untold = f"id in {IN_LIST} and not exists (select 1 from recall_tellings where fact = recall_facts.id)"
    ended = dict(db.execute(f"delete from recall_facts where {untold} returning id, theme", told).fetchall())
    for column in ("fact", "other"):
        db.execute(f"delete from recall_related where {column} in {IN_LIST}", (listed(ended),))
    empty = f"id in {IN_LIST} and not exists (select 1 from recall_facts where theme = recall_themes.id)"
    db.execute(f"delete from recall_themes where {empty}", (listed(ended.values()),))
    return set(ended.values())


def waiting(db: Database) -> list[int]:
    """Return the live messages that are not consolidated."""
    return db.column(
        f"select n from entities where status = {LIVE} and type = 'message'"
        " and n not in (select entity from recall_messages) order by n"
    )


def around(db: Database, chat: str, first: tuple[int, int], last: tuple[int, int]) -> list[int]:
    """Return a chat's consolidated messages between two places, and those of the episodes on either side."""
    sql = """
        select entity from recall_messages where chat = ?1 and (at, entity) between (?2, ?3) and (?4, ?5)
        union select entity from recall_messages where episode in (
          (select episode from recall_messages where chat = ?1 and (at, entity) < (?2, ?3)
           order by at desc, entity desc limit 1),
          (select episode from recall_messages where chat = ?1 and (at, entity) > (?4, ?5) order by at, entity limit 1))
    """
    return db.column(sql, (chat, *first, *last))


def last_episode(db: Database) -> int:
    """Return the highest number of an episode."""
    return int(db.value("select max(episode) from recall_messages") or 0)


def all_facts(db: Database) -> Iterator[tuple[int, int, str, bytes, int, int]]:
    """Yield each fact's row, and the first message that tells it."""
    return db.execute("select *, (select min(message) from recall_tellings where fact = id) from recall_facts")


def all_themes(db: Database) -> Iterator[tuple[int, float, float]]:
    """Yield each theme's row."""
    return db.execute("select * from recall_themes")


def save(db: Database, rows: Rows) -> int:
    """Write one step, and return the new stamp."""
    db.insert("recall_messages", rows.messages)
    db.many("update recall_messages set episode = ? where entity = ?", rows.episodes)
    db.insert("recall_tellings", rows.tellings)
    db.many("insert or replace into recall_facts values (?, ?, ?, ?, ?)", rows.facts)
    db.insert("recall_related", rows.related)
    db.many("insert or replace into recall_themes values (?, ?, ?)", rows.themes)
    db.execute(f"delete from recall_themes where id in {IN_LIST}", (listed(rows.ended_themes),))
    return _touch(db)
