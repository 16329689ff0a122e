"""Words as the full-text index stems them, asked of SQLite's own tokenizer so that the two always agree."""

import sqlite3
import threading
from collections.abc import Sequence
from functools import cache

from neotoma_core.store.projections.tables import TOKENIZER

_MOST_KEPT = 200_000
_known: dict[str, tuple[str, ...]] = {}
_turn = threading.Lock()


@cache
def _scratch() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.execute(f"create virtual table said using fts5(word, content='', tokenize=\"{TOKENIZER}\")")
    connection.execute("create virtual table stems using fts5vocab(said, instance)")
    return connection


def stems(words: Sequence[str]) -> list[str]:
    """Return the stems of some prepared words, in order."""
    try:
        return [stem for word in words for stem in _known[word]]
    except KeyError:
        return _learnt(words)


def _learnt(words: Sequence[str]) -> list[str]:
    with _turn:
        if len(_known) > _MOST_KEPT:
            _known.clear()
        if new := list({word for word in words if word not in _known}):
            found: list[list[str]] = [[] for _ in new]
            scratch = _scratch()
            scratch.execute("begin")
            try:
                scratch.executemany("insert into said (rowid, word) values (?, ?)", enumerate(new))
                # The index cuts a very long word, perhaps inside a character.
                for place, stem in scratch.execute("select doc, cast(term as blob) from stems order by doc, offset"):
                    if stem:  # Of a lone accent, nothing is left.
                        found[place].append(stem.decode(errors="ignore"))
            finally:
                scratch.execute("rollback")
            _known.update(zip(new, map(tuple, found), strict=True))
        return [stem for word in words for stem in _known[word]]
