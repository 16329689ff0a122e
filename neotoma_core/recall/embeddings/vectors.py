"""The meaning of messages and other entities, as vectors: made by `consolidate`, and compared with a question."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from neotoma_core.errors import NeotomaError
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.text import counted
from neotoma_core.model.values.words import indexed_text
from neotoma_core.recall.embeddings import embedder, word_vectors
from neotoma_core.recall.embeddings.embedder import Embedder, Floats
from neotoma_core.recall.text import passages
from neotoma_core.results import Notice, Settings
from neotoma_core.store import Reader, Session, digest_of, long_field, queries, states, tombstones
from neotoma_core.store import vectors as stored

Numbers: TypeAlias = NDArray[np.int64]

MESSAGE = "message"
_BATCH = 64
_LONGEST_TITLE = 100


class Coverage(NamedTuple):
    """A type's live entities that have a vector of their present text, and those that need one."""

    covered: Numbers
    missing: list[int]


@dataclass
class Space:
    """One model's vectors, as they stood at one stamp. An entity has a row for each passage, from its `starts`."""

    key: tuple[str, int | None]
    digests: dict[int, stored.Digests]
    numbers: Numbers
    starts: Numbers
    matrix: Floats
    types: dict[str, tuple[int | None, Coverage]] = field(default_factory=dict)

    def coverage(self, reader: Reader, entity_type: str) -> Coverage:
        """Return which of a type's entities have a vector that still holds."""
        stamp, known = queries.stamps(reader).get(entity_type), self.types.get(entity_type)
        if known is None or known[0] != stamp:
            known = self.types[entity_type] = stamp, _coverage(reader, entity_type, self.digests)
        return known[1]

    def vector(self, number: int) -> Floats | None:
        """Return an entity's vector, which is the direction of its passages together, if it has one."""
        if len(rows := self.rows(number)) < 2:
            return rows[0] if len(rows) else None
        summed: Floats = rows.sum(axis=0)
        return summed / (np.linalg.norm(summed) or 1)

    def rows(self, number: int) -> Floats:
        """Return the vectors of an entity's passages."""
        place = np.searchsorted(self.numbers, number)
        return self.matrix[self.starts[place] : self.starts[place + 1]] if number in self.digests else self.matrix[:0]


_latest: Space | None = None


def space_of(reader: Reader, model: Embedder) -> Space:
    """Return a model's vectors, which are read again only after `consolidate` has changed them."""
    global _latest
    key, space = (model.key, stored.stamp(reader.db)), _latest
    if space is None or space.key != key:
        # Let go of the earlier matrix first, so that two are never held.
        space = _latest = None
        digests = stored.digests(reader.db, model.key)
        starts = np.cumsum([0, *stored.sizes(reader.db, model.key)]) // (2 * model.size)
        matrix = np.empty((starts[-1], model.size), dtype=np.float32)
        for (start, stop), (_, rows) in zip(pairwise(starts), stored.vectors(reader.db, model.key), strict=True):
            matrix[start:stop] = np.frombuffer(rows, dtype="<f2").reshape(-1, model.size)
        space = _latest = Space(key, digests, np.fromiter(digests, np.int64, len(digests)), starts, matrix)
    return space


def usable(settings: Settings) -> Embedder | None:
    """Return the model that the owner has set, if it can be loaded from this machine."""
    try:
        return embedder.load(settings.embeddings) if settings.embeddings else None
    except NeotomaError:
        return None


def similarities(
    reader: Reader, settings: Settings, question: str, types: Iterable[str] = (MESSAGE,)
) -> tuple[Numbers, Floats] | None:
    """Return the ascending numbers of the messages that have vectors, and their best passages' cosines to a question.

    Without a model there is nothing; `notes` says why, and what the vectors do not cover.
    """
    if not (model := usable(settings)):
        return None
    space = space_of(reader, model)
    numbers = np.sort(np.concatenate([space.numbers[:0], *(space.coverage(reader, name).covered for name in types)]))
    cosines = np.maximum.reduceat(space.matrix @ model.question(question), space.starts[:-1])
    return numbers, cosines[np.searchsorted(space.numbers, numbers)]


def covered(reader: Reader, settings: Settings, numbers: list[int]) -> set[int]:
    """Return those of some messages that have a vector."""
    if not (model := usable(settings)):
        return set()
    return set(np.intersect1d(space_of(reader, model).coverage(reader, MESSAGE).covered, numbers).tolist())


def notes(reader: Reader, settings: Settings, types: Iterable[str] = (MESSAGE,)) -> list[Notice]:
    """Say why meaning is not matched though it is switched on, or for how much it is not."""
    if not settings.embeddings:
        return []
    try:
        space = space_of(reader, embedder.load(settings.embeddings))
    except NeotomaError as error:
        return [Notice(code=error.code, cause=f"Only words were matched, not meaning. {error.cause}", fix=error.fix)]
    if not (missing := sum(len(space.coverage(reader, name).missing) for name in types)):
        return []
    cause = f"Meaning was not matched for {counted(missing, 'new or changed record')}."
    return [Notice(code="not_consolidated", cause=cause, fix="Run `neotoma consolidate`.")]


def missing(reader: Reader, model: Embedder) -> list[int]:
    """Return the live entities that lack a vector of their present text."""
    digests = stored.digests(reader.db, model.key)
    return sorted(number for name in reader.counts() for number in _coverage(reader, name, digests).missing)


def embed(session: Session, model: Embedder, numbers: list[int], advance: Callable[[int], None]) -> int:
    """Give entities their vectors, a batch to a transaction, and return how many there now are."""
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        with session.reading() as reader:
            found = list(stored.states_of(reader.db, batch))
            sources = [(number, state, _texts(reader, entity_type, state)) for number, entity_type, state in found]
            erasures = tombstones.erasures(reader.db)
        said = (some for (_, kind, _), (*_, some) in zip(found, sources, strict=True) if kind == MESSAGE or some[1:])
        words = word_vectors.made(session.db, model, chain(*said))
        made = {text: word_vectors.encoded(model, text) for text in {text for *_, some in sources for text in some}}
        rows = [
            (n, stored.Digests(digest_of(state), digest_of("".join(texts))), b"".join(made[text] for text in texts))
            for n, state, texts in sources
        ]
        with session.db.transaction(write=True):
            # An erase may have come between, and its words must not be written back.
            if tombstones.erasures(session.db) == erasures:
                stored.save(session.db, model.key, rows, words)
        advance(len(batch))
    with session.db.transaction():
        return len(stored.digests(session.db, model.key))


def prune(session: Session) -> None:
    """Drop the vectors of entities that are gone."""
    with session.db.transaction():
        orphans = stored.orphans(session.db)
    if orphans:
        with session.db.transaction(write=True):
            stored.forget(session.db, orphans)


def _coverage(reader: Reader, entity_type: str, digests: dict[int, stored.Digests]) -> Coverage:
    covered: list[int] = []
    lacking: list[int] = []
    for number, state in stored.live_states(reader.db, entity_type):
        made_from = digests.get(number)
        # Comparing states is much quicker than decoding them, and nearly all are as they were.
        holds = made_from is not None and (
            made_from.state == digest_of(state)
            or made_from.text == digest_of("".join(_texts(reader, entity_type, state)))
        )
        (covered if holds else lacking).append(number)
    return Coverage(np.array(covered, dtype=np.int64), lacking)


def _texts(reader: Reader, entity_type: str, state: str) -> list[str]:
    """Return what an entity's vectors are made from: each passage after its speaker or title, or else all its words."""
    lens = reader.catalog.lens(entity_type)
    snapshot = snapshot_of(states.decode(state), lens)
    if entity_type == MESSAGE:
        speaker = f"{snapshot.fields['speaker']}: " if "speaker" in snapshot.fields else ""
        return [speaker + text for text in passages.texts(str(snapshot.fields.get("text", "")))]
    name, body = indexed_text(snapshot, lens)
    if long := long_field(snapshot.fields):
        return [f"{name[:_LONGEST_TITLE]}: {text}" for text in passages.texts(snapshot.fields[long])]
    # Dates, amounts and phone numbers carry no meaning for a model, and would drown a short name.
    worded = (line for line in (name, *body.split("\n")) if 2 * sum(map(str.isalpha, line)) > len(line))
    return ["\n".join(worded) or name]
