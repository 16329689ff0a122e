"""Finds the entries that an erase has to read. SQLite passes over the rest, so they are never parsed."""

from collections.abc import Collection, Iterable, Iterator

import orjson

from neotoma_core.model.entries import KINDS, Kind, read
from neotoma_core.model.entries.changes import Source
from neotoma_core.model.entries.entities import Binding, Observation, Statement
from neotoma_core.model.entries.filing import FilingRule
from neotoma_core.model.history import Refs
from neotoma_core.model.redaction.sieve import Sieve
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import changes

_MOST_PATTERNS = 32
"""With more, one pass of the sieve is quicker than SQLite's pass for each."""
_ENTRIES = "from log join payloads using (seq) where"
_MATCH = "json_extract(body, '$.match')"


def _statements() -> str:
    return listed(name for name, kind in KINDS.items() if issubclass(kind, Statement))


def entries(db: Database, seqs: Iterable[int]) -> Iterator[Kind]:
    """Yield the entries at some positions, in the log's order."""
    sql = f"select kind, body, seq, change {_ENTRIES} seq in {IN_LIST} order by seq"
    for kind, body, seq, change in db.execute(sql, (listed(seqs),)):
        yield read(kind, orjson.loads(body), seq, change)


def _sifted(db: Database, sieve: Sieve) -> set[int]:
    # `like` knows neither accents nor the case of other letters, so it can rule out only a text in plain ASCII.
    patterns = [f"%{'%'.join(pieces)}%" for pieces in sieve.sequences]
    patterns = patterns if len(patterns) <= _MOST_PATTERNS else ["%"]
    sql = "select seq, lower(body) from payloads where length(body) != length(cast(body as blob))"
    return {seq for seq, text in db.execute(sql + " or body like ?" * len(patterns), patterns) if sieve.passes(text)}


def naming(db: Database, sieve: Sieve, own: Collection[int] = ()) -> set[int]:
    """Return the positions of an entity's own entries, of those that may name it, and of those that build on either.

    Every source and rule is among them, and any entry of an unknown kind, which is refused as it is read.
    """
    sifted = listed(KINDS.keys() - {Source.NAME, FilingRule.NAME})
    found = {*own, *_sifted(db, sieve)}
    bound = f"select json_extract(body, '$.observation') {_ENTRIES} seq in {IN_LIST} and kind = ?"
    found.update(filter(None, db.column(bound, (listed(found), Binding.NAME))))
    revisions = "select seq, json_extract(body, '$.revises') from payloads where seq > ? and body like ? order by seq"
    for seq, earlier in db.execute(revisions, (min(found), '%"revises":%')) if found else ():
        if earlier in found:
            found.add(seq)
    return found.union(db.column(f"select seq from log where kind not in {IN_LIST}", (sifted,)))


def bound_refs(db: Database, seqs: Iterable[int], undone: Collection[int]) -> dict[int, Refs]:
    """Return the refs that standing bindings add to each of some observations."""
    sql = f"select change, body {_ENTRIES} kind = ? and json_extract(body, '$.observation') in {IN_LIST} order by seq"
    bound: dict[int, dict[str, dict[str, str]]] = {}
    for change, body in db.execute(sql, (Binding.NAME, listed(seqs))):
        binding = orjson.loads(body)
        for key, texts in binding.get("refs", {}).items() if change not in undone else ():
            bound.setdefault(binding["observation"], {}).setdefault(key, {}).update(texts)
    return dict(bound)


def labels_of(db: Database, change: int) -> list[int]:
    """Return the positions of a change's entries other than its statements: its header, files, receipt and so on."""
    first, last = changes.span(db, change)
    sql = f"select seq from log where seq between ? and ? and kind not in {IN_LIST}"
    return db.column(sql, (first - 1, last, _statements()))


def records(db: Database, first: int, last: int) -> Iterator[tuple[int, int | None]]:
    """Yield the position and the source of each statement in a range, unless it is erased or only a ref made it."""
    yield from db.execute(
        f"select seq, json_extract(body, '$.source') {_ENTRIES} seq between ? and ? and kind in {IN_LIST}"
        f" and json_extract(body, '$.erased') is null and (kind != ? or {_MATCH} is not 'named by a ref')",
        (first, last, _statements(), Observation.NAME),
    )
