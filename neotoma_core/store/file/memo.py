"""What a connection remembers from one transaction to the next, so that a run of small writes need not ask again."""

import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_MOST = 4096


class Memo:
    """Keeps answers that adding new entities cannot make untrue. Any other write, by any connection, drops them all.

    No write has to say so: SQLite counts them, and only those that are vouched for leave the answers standing.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._answers: dict[Hashable, Any] = {}
        self._version: int | None = None
        self._changes = -1

    @property
    def is_current(self) -> bool:
        """Whether the transaction has written nothing that was not vouched for."""
        return self._changes == self._connection.total_changes and self._connection.in_transaction

    def begin(self) -> None:
        """Start a transaction."""
        [version] = self._connection.execute("pragma data_version").fetchone()
        if version != self._version or not self.is_current or len(self._answers) > _MOST:
            self._answers.clear()
        self._version = version
        self.vouch()

    def vouch(self) -> None:
        """Note that what was written since the memo was last current only added entities."""
        self._changes = self._connection.total_changes

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Vouch for a block that writes only to temporary tables, which SQLite counts like any others."""
        was_current = self.is_current
        yield
        if was_current:
            self.vouch()

    def drop(self) -> None:
        """Trust nothing until the next transaction."""
        self._changes = -1

    def forget(self, key: Hashable) -> None:
        """Ask again for one answer."""
        self._answers.pop(key, None)

    def get(self, key: Hashable, ask: Callable[[], _Value], *, keep: Callable[[_Value], bool] | None = None) -> _Value:
        """Return the answer under a key, asking if need be. With `keep`, only answers that pass it are kept."""
        if not self.is_current:
            return ask()
        if key in self._answers:
            known: _Value = self._answers[key]
            return known
        answer = ask()
        if keep is None or keep(answer):
            self._answers[key] = answer
        return answer
