"""Brings episodes, facts and themes up to date, a batch of messages to a transaction."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import orjson

from neotoma_core.errors import Busy
from neotoma_core.recall import transcript
from neotoma_core.recall.embeddings import vectors
from neotoma_core.recall.embeddings.embedder import Embedder
from neotoma_core.recall.themes import episodes
from neotoma_core.recall.themes.grouping import FactNode, Grouping
from neotoma_core.recall.themes.points import Geometry
from neotoma_core.recall.themes.sentences import statements
from neotoma_core.recall.transcript import Message
from neotoma_core.store import Reader, Session, digest_of, theme_tables
from neotoma_core.store import vectors as stored

BATCH = 500
_RULES = 3
"""Raise this when the rules change, and the next consolidation derives everything again."""


class Work(NamedTuple):
    """The messages to consolidate, the themes that lost facts, and the tables' stamp when these were read."""

    messages: list[int]
    shrunk: set[int]
    stamp: int | None


def prepare(session: Session, model: Embedder | None) -> Work:
    """Drop what rests on changed messages or on another model, and return what is left to do."""
    db, basis = session.db, f"{_RULES} {model.key if model else ''}"
    with db.transaction():
        is_other = theme_tables.basis(db) != basis
    if is_other:
        with db.transaction(write=True):
            theme_tables.start(db, basis)
    with db.transaction():
        outdated = theme_tables.outdated(db)
    shrunk: set[int] = set()
    for batch in _batches(outdated):
        with db.transaction(write=True):
            shrunk |= theme_tables.forget(db, batch)
    with db.transaction():
        return Work(theme_tables.waiting(db), shrunk, theme_tables.stamp(db))


def build(session: Session, model: Embedder | None, work: Work, advance: Callable[[int], None]) -> None:
    """Derive episodes, facts and themes from the messages that lack them."""
    if not work.messages and not work.shrunk:
        return
    db, stamp, shrunk = session.db, work.stamp, work.shrunk
    with session.reading() as reader:
        _check(reader, stamp)
        geometry = Geometry(model, vectors.space_of(reader, model) if model else None)
        grouping = Grouping(geometry, _stored_facts(reader, geometry), theme_tables.all_themes(db))
    for batch in _batches(_in_order(session, work.messages)) or [[]]:
        with session.reading() as reader:
            _check(reader, stamp)
            rows = _derive(reader, batch, geometry, grouping)
        _add_groups(rows, grouping, shrunk)
        with db.transaction(write=True), session.reading() as reader:
            _check(reader, stamp)
            stamp, shrunk = theme_tables.save(db, rows), set()
        advance(len(batch))


def _check(reader: Reader, stamp: int | None) -> None:
    if theme_tables.stamp(reader.db) != stamp:
        raise Busy("Another consolidation or a rebuild is at work on this store. Let it finish, then retry.")


def _batches(numbers: list[int]) -> list[list[int]]:
    return [numbers[start : start + BATCH] for start in range(0, len(numbers), BATCH)]


def _place(message: Message) -> tuple[str, int, int]:
    return message.conversation_id, message.sent_at, message.number


def _in_order(session: Session, numbers: list[int]) -> list[int]:
    places = {number: ("", 0, number) for number in numbers}
    for batch in _batches(numbers):
        with session.reading() as reader:
            places |= {message.number: _place(message) for message in transcript.load(reader, batch)}
    return sorted(numbers, key=places.__getitem__)


def _stored_facts(reader: Reader, geometry: Geometry) -> Iterator[FactNode]:
    for number, key, sentence, terms, theme, message in theme_tables.all_facts(reader.db):
        weights = {sys.intern(term): weight for term, weight in orjson.loads(terms).items()}
        geometry.count(weights)
        yield FactNode(number, key, sentence, geometry.point(weights, message), theme)


def _derive(reader: Reader, batch: list[int], geometry: Geometry, grouping: Grouping) -> theme_tables.Rows:
    rows = theme_tables.Rows([], [], [], [], [], [], [])
    messages = sorted(transcript.load(reader, batch), key=_place)
    places = {message.number: (message.conversation_id, message.sent_at) for message in messages}
    for number, _, state in stored.states_of(reader.db, batch):
        within, at = places.get(number, (None, None))
        rows.messages.append((number, digest_of(state), within, at, None))
    said = {message.number: statements(message, reader.zone) for message in messages}
    for sentences in said.values():
        for sentence in sentences:
            geometry.count(sentence.terms)
    episode = theme_tables.last_episode(reader.db)
    for chat, group in groupby(messages, key=lambda message: message.conversation_id):
        new = list(group)
        # The episodes that new messages fall in or beside are cut again, so that all stay contiguous.
        beside = transcript.load(reader, theme_tables.around(reader.db, chat, _place(new[0])[1:], _place(new[-1])[1:]))
        known: dict[int, list[int]] = defaultdict(list)
        for told in theme_tables.tellings(reader.db, "message", (message.number for message in beside)):
            known[told.message].append(told.fact)
        sitting, ended = list[int](), 0
        for part in episodes.cut(sorted([*new, *beside], key=_place), geometry):
            episode += 1
            rows.episodes.extend((episode, message.number) for message in part)
            sitting, ended = sitting if part[0].sent_at - ended <= episodes.PAUSE else [], part[-1].sent_at
            together: list[int] = []
            for message in part:
                together += known[message.number]
                sitting += known[message.number]
                for one in said.get(message.number, ()):
                    fact = grouping.add(one, message.number, together, sitting)
                    rows.tellings.append((message.number, one.start, one.stop, fact))
                    together.append(fact)
                    sitting.append(fact)
    return rows


def _add_groups(rows: theme_tables.Rows, grouping: Grouping, shrunk: set[int]) -> None:
    changes = grouping.settle(shrunk)
    for fact in map(grouping.facts.__getitem__, sorted(changes.facts)):
        rows.facts.append((fact.id, fact.key, fact.sentence, orjson.dumps(fact.point.terms), fact.theme))
    rows.related.extend(changes.related)
    for number in sorted(changes.themes):
        if theme := grouping.themes.get(number):
            rows.themes.append((number, theme.shape.cohesion, theme.shape.nearest))
        else:
            rows.ended_themes.append(number)
