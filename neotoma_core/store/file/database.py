"""The connection to a store's file: transactions, and SQLite's errors in plain words."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import orjson

from neotoma_core.cancelling import allowed_wait, is_cancellable, refuse_if_cancelled
from neotoma_core.errors import Busy, NeotomaError
from neotoma_core.model.values.text import fold, unaccented
from neotoma_core.store.file.checkpoints import IDLE_SECONDS, IdleCheckpoints
from neotoma_core.store.file.memo import Memo

if TYPE_CHECKING:
    import sqlite_utils

    from neotoma_core.store.agents.screen import Screen
    from neotoma_core.store.queue.applying import Queue

LOCK_WAIT_SECONDS = 30.0
_BRIEF_WAIT_SECONDS = 0.1
_ROWS_A_STATEMENT = 50
_OLDEST_SQLITE = (3, 37)
"""The first with strict tables."""

_REBUILD = "Run `neotoma rebuild`."
_CODES = {"BUSY": "busy", "FULL": "disk_full", "IOERR": "disk_fault", "NOTADB": "not_a_store", "TOOBIG": "too_large"}
_CODES |= {"CORRUPT": "damaged", "READONLY": "unwritable", "CANTOPEN": "unwritable", "PERM": "unwritable"}
_CAUSES = {
    "busy": "is busy with another long write, such as an import. Nothing was stored; retry in a moment.",
    "disk_full": "cannot grow, as the disk is full. Nothing was stored; free some space and retry.",
    "disk_fault": "could not be read or written. Nothing was stored; check the disk and its free space, and retry.",
    "not_a_store": "is not a Neotoma store.",
    "too_large": "cannot hold a value this large. Nothing was stored; split it into smaller records.",
    "damaged": "is damaged.",
    "unwritable": "cannot be written. Check that you may write to it and to its folder.",
}
_FIXES = {
    "not_a_store": "Choose another path with --db or NEOTOMA_DB.",
    "damaged": "Keep a copy of it, then run `neotoma verify` or go back to a backup.",
}

FAULTS = frozenset({*_CAUSES, "needs_rebuild", "cancelled"} - {"too_large"})
"""The codes of the refusals that say nothing against a write itself."""

IN_LIST = "(select value from json_each(?))"
"""SQL for a list of any length, passed as one parameter made by `listed`."""


def listed(values: Iterable[object]) -> str:
    """Return values as the parameter of `IN_LIST`."""
    return orjson.dumps(list(values)).decode()


def in_form(function: str, column: str) -> str:
    """Return SQL for a text column through `fold` or `unaccented`, which spares Python the plain ASCII."""
    is_ascii = f"length({column}) = length(cast({column} as blob))"
    return f"case when {is_ascii} then lower({column}) else {function}({column}) end"


def create_private(path: Path) -> None:
    """Create a file, if it is missing, that only its owner can read."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Opening a file that exists would be unsafe: closing it drops this process's SQLite locks on it.
    if not path.exists():
        try:
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileExistsError:
            return


@cache
def refuse_unfit_sqlite() -> None:
    """Refuse a SQLite that is too old for a store, or was built without a part that it needs."""
    with closing(sqlite3.connect(":memory:")) as db:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            lack = "is older than {}.{}".format(*_OLDEST_SQLITE)
        elif not db.execute("select sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
            lack = "lacks FTS5"
        elif not db.execute("select 1 from pragma_function_list where name = 'json_extract'").fetchone():
            lack = "lacks JSON"
        else:
            return
    cause = f"This Python's SQLite, {sqlite3.sqlite_version}, {lack}, so it cannot hold a store."
    fix = "Install Neotoma with another Python, such as one from python.org or conda-forge."
    raise NeotomaError(cause, code="old_sqlite", fix=fix)


def _reading_address(path: Path) -> str:
    # A read-only connection would leave a new WAL behind, and any other would empty one that is there.
    real = path.resolve()
    return f"{real.as_uri()}?mode={'ro' if Path(f'{real}-wal').exists() else 'rw'}"


class Database:
    """One connection. Threads that share it take turns. One that is `read_only` neither creates nor changes a file.

    One that is `temporary` is to an empty file without a name, which no crash can leave out of an erase's reach. Its
    `path` is that of the store that it stands in for.
    """

    def __init__(self, path: Path, *, read_only: bool = False, temporary: bool = False) -> None:
        refuse_unfit_sqlite()
        self.path = path
        self._turn = threading.RLock()
        self._closed = False
        self._checkpoints = IdleCheckpoints(self._checkpoint)
        try:
            if path.is_dir():
                raise NeotomaError(f"{path} is a folder. Name a file in it, such as {path / 'memory.db'}.")
            if not (read_only or temporary):
                create_private(path)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise NeotomaError(f"{path} cannot be created: {reason}. Choose a folder that you may write to.") from None
        with self.explained():
            connection = sqlite3.connect(
                "" if temporary else _reading_address(path) if read_only else path,
                timeout=LOCK_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                uri=read_only,
            )
            connection.execute("pragma query_only = on" if read_only else "pragma recursive_triggers = on")
        self.connection = connection
        for function in (fold, unaccented):
            connection.create_function(function.__name__, 1, function, deterministic=True)
        self.execute: Callable[..., sqlite3.Cursor] = connection.execute
        self.many = connection.executemany
        self.memo = Memo(connection)
        self.screen: Screen | None = None
        """What an agent's connection sees of the tables. The owner's has none."""
        self.queue: Queue | None = None
        """The writes that wait beside the store. They are made before any of this connection's, and after it."""
        self._deadline: float | None = None

    @cached_property
    def utils(self) -> "sqlite_utils.Database":
        """What lays out and migrates the file. Rows go straight to the connection, which is many times faster."""
        import sqlite_utils  # Only now, since a hook should not wait for it.

        return sqlite_utils.Database(self.connection, execute_plugins=False, strict=True)

    @property
    def hidden(self) -> frozenset[str]:
        """The names of the types that this connection does not see."""
        return self.screen.hidden if self.screen else frozenset()

    def unscreened(self) -> AbstractContextManager[None]:
        """Let a block within a transaction see and write the tables themselves."""
        return self.screen.lifted() if self.screen else nullcontext()

    @contextmanager
    def impatient(self, seconds: float = _BRIEF_WAIT_SECONDS) -> Iterator[None]:
        """Let a block wait for a lock only so long: by default, as long as a short write holds it."""
        with self._turn:
            patience = self.value("pragma busy_timeout")
            self.execute(f"pragma busy_timeout = {int(seconds * 1000)}")
            try:
                yield
            finally:
                self.execute(f"pragma busy_timeout = {patience}")

    @contextmanager
    def waiting_since(self, moment: float) -> Iterator[None]:
        """Keep the connection for a block, whose wait for the write lock counts from an earlier monotonic time."""
        with self._turn:
            self._deadline = moment + LOCK_WAIT_SECONDS
            try:
                yield
            finally:
                self._deadline = None

    def configure(self) -> None:
        """Switch to write-ahead logging with durable commits."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while self.value("pragma journal_mode") != "wal":
            try:
                if self.value("pragma journal_mode = wal") != "wal":
                    raise NeotomaError(f"{self.path} is on a drive that cannot hold a store. Choose a local disk.")
            except sqlite3.OperationalError as error:
                # SQLite does not wait for this lock, and processes that start together all want it.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        self.execute("pragma synchronous = full")
        self.execute("pragma secure_delete = on")
        self.execute("pragma cache_size = -64000")
        # Batches rewrite the same index pages, so copying them from the WAL less often saves most of the copies.
        self.execute("pragma wal_autocheckpoint = 10000")
        self.execute("pragma journal_size_limit = 67108864")

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """Return the first value of a query's first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Return the first value of each of a query's rows."""
        return [row[0] for row in self.execute(sql, parameters)]

    def numbers(self, sql: str, parameters: Sequence[object] = ()) -> list[int]:
        """Return a query's only column, of whole numbers. As one JSON text, many cross into Python far quicker."""
        found: list[int] = orjson.loads(
            self.value(f"with one(n) as ({sql}) select json_group_array(n) from one", parameters)
        )
        return found

    def insert(self, table: str, rows: list[Any], *, ignore: bool = False) -> None:
        """Write whole rows to a table, and empty the list."""
        if not rows:
            return
        # With the default of `abort`, SQLite would first copy each page that a statement touches to a temporary file,
        # so as to undo that statement alone. A failure here ends the whole transaction anyway.
        start = f"insert or {'ignore' if ignore else 'fail'} into {table} values "
        row = f"({','.join('?' * len(rows[0]))})"
        # Many rows to a statement cost about half as much as one each.
        whole = len(rows) - len(rows) % _ROWS_A_STATEMENT
        if whole:
            blocks = (
                tuple(chain.from_iterable(rows[n : n + _ROWS_A_STATEMENT])) for n in range(0, whole, _ROWS_A_STATEMENT)
            )
            self.many(start + ",".join([row] * _ROWS_A_STATEMENT), blocks)
        if whole < len(rows):
            self.many(start + row, rows[whole:])
        rows.clear()

    def fault(self, code: str) -> NeotomaError:
        """Return the refusal for a fault of the file or the disk."""
        kind = Busy if code == "busy" else NeotomaError
        return kind(f"{self.path} {_CAUSES[code]}", code=code, fix=_FIXES.get(code, ""), path=str(self.path))

    def lacks(self, what: str) -> NoReturn:
        """Refuse to go on with projections that contradict each other."""
        raise NeotomaError(f"{self.path} has lost the row of {what}.", code="needs_rebuild", fix=_REBUILD)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the faults of the file and the disk into refusals."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
            if str(error).startswith("no such table"):
                raise NeotomaError(
                    f"{self.path} lacks a table ({error}).", code="needs_rebuild", fix=_REBUILD
                ) from error
            # SQLite swallows a Ctrl-C that arrives while it is calling one of our functions.
            if str(error) == "user-defined function raised exception":
                raise NeotomaError(f"Work on {self.path} was interrupted. Nothing was stored; retry.") from error
            if name not in _CODES:
                raise
            raise self.fault(_CODES[name]) from error
        except orjson.JSONDecodeError as error:
            raise self.fault("damaged") from error

    @contextmanager
    def transaction(self, *, write: bool = False, commit: bool = True) -> Iterator[None]:
        """Run a block on one state of the store, all or nothing. Inside another transaction, it joins that one."""
        with self._turn, self.explained():
            if self._closed:
                raise NeotomaError("This Memory is closed. Open a new one.")
            if self.connection.in_transaction:
                yield
                return
            began, is_committed = None, False
            try:
                # A deferred transaction that reads first fails at once, without waiting, if another process writes.
                if write:
                    self._lock_in_turn()
                else:
                    self.execute("begin")
                began = time.monotonic()
                self.memo.begin()
                if self.screen:
                    self.screen.update()
                yield
                if commit:
                    if write:
                        refuse_if_cancelled()
                    is_current = self.memo.is_current
                    self.execute("commit")
                    is_committed = True
                    if is_current:
                        self.memo.vouch()  # The full-text index writes its rows only now.
                    if write:
                        self._checkpoints.after_commit(began)
            finally:
                if not is_committed:
                    self.memo.drop()
                if self.connection.in_transaction:
                    self.execute("rollback")
                if write and began and self.queue:
                    with suppress(NeotomaError):  # The next write reports it.
                        self.queue.work_off()

    @contextmanager
    def savepoint(self, *, keep: bool) -> Iterator[None]:
        """Within a transaction, take back what a block wrote if it fails or, without `keep`, in any case."""
        self.execute("savepoint trial")
        is_kept = False
        try:
            yield
            is_kept = keep
        finally:
            if self.connection.in_transaction:
                if not is_kept:
                    self.memo.drop()
                    self.execute("rollback to trial")
                self.execute("release trial")

    def _lock_in_turn(self) -> None:
        """Take the write lock at a moment when no queued write is left to go first."""
        while True:
            if self._deadline or is_cancellable():
                self._lock_unless_cancelled()
            else:
                self.execute("begin immediate")
            if not (self.queue and self.queue.waiting()):
                return
            self.execute("rollback")
            self.queue.work_off()

    def _lock_unless_cancelled(self) -> None:
        """Take the write lock in short waits, since nothing can interrupt one of SQLite's own."""
        usual = self.value("pragma busy_timeout")
        deadline = self._deadline or time.monotonic() + allowed_wait(usual / 1000)
        self.execute(f"pragma busy_timeout = {min(usual, 100)}")
        try:
            while not self.connection.in_transaction:
                refuse_if_cancelled()
                try:
                    self.execute("begin immediate")
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
        finally:
            self.execute(f"pragma busy_timeout = {usual}")

    def _checkpoint(self) -> bool:
        """Copy what no reader holds back from the WAL to the file, and tell whether nothing is left to try again."""
        with self._turn:
            try:
                is_busy, written, copied = self.execute("pragma wal_checkpoint(passive)").fetchone()
            except sqlite3.Error:  # Such as a full disk. The WAL keeps every commit, and the next write reports it.
                return True
        return not is_busy and written == copied

    def vacuum(self) -> None:
        """Write the file anew, with nothing in it but its rows."""
        with self._turn, self.explained():
            self.execute("vacuum")

    def empty_wal(self) -> None:
        """Copy the WAL into the file and cut it to nothing, or refuse if another program holds that back."""
        with self._turn, self.explained():
            for _ in range(10):
                is_busy, written, _ = self.execute("pragma wal_checkpoint(truncate)").fetchone()
                if not is_busy or written >= 0:
                    break
                time.sleep(IDLE_SECONDS)  # SQLite waits for readers, but not for another program's checkpoint.
        if is_busy:
            raise self.fault("busy")

    def back_up(self, target: Path, name: Path | None = None) -> None:
        """Copy the last committed state of the store to a new file, which `name` stands for in a refusal."""
        create_private(target)
        try:
            # A connection of its own, because one that holds the write lock cannot be the origin of a backup.
            with (
                closing(sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS)) as origin,
                closing(sqlite3.connect(target)) as copy,
            ):
                origin.backup(copy)
        except sqlite3.DatabaseError as error:
            raise NeotomaError(f"{name or target} cannot be written: {error}. Check the folder and the disk.") from None

    def close(self) -> None:
        """Close the connection."""
        self._checkpoints.close()
        with self._turn:
            self._closed = True
            self.connection.close()
