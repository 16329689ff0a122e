"""Makes the queued writes, once each and in order, in whichever process comes next."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from contextvars import Context
from pathlib import Path
from typing import TypeAlias

from neotoma_core.errors import Busy, NeotomaError, NotFound
from neotoma_core.model.entries.agents import HeldWrite
from neotoma_core.model.history import agent_name
from neotoma_core.model.redaction import erased_key
from neotoma_core.model.values.times import zone_named
from neotoma_core.results import Filed, Receipt, Vetted
from neotoma_core.store.agents import held
from neotoma_core.store.agents.screen import Screen
from neotoma_core.store.file.database import FAULTS, Database
from neotoma_core.store.file.opening import open_store
from neotoma_core.store.log import chain
from neotoma_core.store.queue import files
from neotoma_core.store.queue.files import Queued
from neotoma_core.store.session import Session
from neotoma_core.store.write import receipts
from neotoma_core.store.write.requests import WriteRequest
from neotoma_core.store.write.writer import Author

Suggesting: TypeAlias = Callable[[Session, Queued], Filed | Vetted]
"""Files queued suggestions, which takes the layers above."""

SUGGESTING = ("propose", "propose_all")
_UNWANTED = ("read_only", "hidden_type", "excluded_folder")
"""The refusals that are the owner's own choice, so that nothing is kept of a hook's turn."""
_UNREADABLE = "unreadable"


class Queue:
    """A store's queue, as one process works it off. Each write is made on a connection of its own."""

    def __init__(self, store: Path, suggesting: Suggesting) -> None:
        self._store, self._folder, self._suggesting = store, files.folder_of(store), suggesting
        self._stuck: set[Path] = set()

    def waiting(self) -> list[Path]:
        """Return the files of the writes that wait, oldest first."""
        return [file for file in files.waiting_in(self._folder) if file not in self._stuck]

    def work_off(self, seconds: float | None = None, patience: float = 0.0) -> None:
        """Make what waits, for about so many seconds, unless the store stays busy for longer than `patience`.

        A fault of the store is raised, and leaves the rest waiting. A write that is refused becomes a card.
        """
        started = time.monotonic()
        with suppress(Busy):
            for file in self.waiting():
                # In a new context, since the caller's progress, cancelling and clock are not this write's.
                Context().run(self._take, file, patience)
                if seconds is not None and time.monotonic() - started > seconds:
                    break

    def _take(self, file: Path, patience: float) -> None:
        if not self._store.is_file():
            raise NeotomaError(f"{self._store} was moved or removed. Put it back, or open it anew.", code="store_moved")
        try:
            with (
                closing(open_store(self._store, at_once=True)) as db,
                db.impatient(patience),
                db.transaction(write=True),
            ):
                # Read under the lock, since another process may have made or erased it meanwhile.
                settle(db, _read(file), self._suggesting)
            file.unlink()
        except FileNotFoundError:
            return
        except OSError as error:
            self._stuck.add(file)  # Or it would hold back every later write.
            raise NeotomaError(f"{file} cannot be used: {error.strerror}.", code="unwritable") from None


def _read(file: Path) -> Queued:
    content = file.read_bytes()
    try:
        return files.parsed(content)
    except ValueError:
        return Queued(agent_name("queue"), "UTC", 0, file.name, _UNREADABLE, [content.decode(errors="replace")])


def make(db: Database, write: Queued, suggesting: Suggesting) -> Receipt | Filed | Vetted:
    """Make a write as its author's and as of its time, or refuse it, within a write transaction."""
    author = Author(write.actor, zone_named(write.zone))
    if write.action not in SUGGESTING:
        request = WriteRequest.from_json(write.action, write.arguments)
        return receipts.submit(db, author, request, said_at=write.at, key=write.key, request=write.request)
    with Screen.up(db, write.actor):
        return suggesting(Session(db, author), write)


def settle(db: Database, write: Queued, suggesting: Suggesting) -> None:
    """Make a write, or else a card of it, unless that has been done. Filing a suggestion again changes nothing."""
    if _is_settled(db, write):
        return
    try:
        with db.savepoint(keep=True):
            made = make(db, write, suggesting)
    except NeotomaError as error:
        if error.code in FAULTS:
            raise
        if write.action != "turn" or error.code not in _UNWANTED:
            _make_card(db, write, error)
    except Exception as error:  # Whatever is wrong with one write, it must not hold back all later ones.
        with db.explained(), suppress(type(error)):
            raise  # As a refusal, if it is a fault of the file.
        _make_card(db, write, NeotomaError(f"It failed with an unforeseen {type(error).__name__}.", code="unforeseen"))
    else:
        if isinstance(made, Vetted) and made.filed < write.filed:
            _make_card(db, write, NeotomaError(" ".join(one.reason for one in made.items if one.reason)))


def _card_key(write: Queued) -> str:
    """Return the key of a write's card if its own key has gone to other records."""
    return f"refused-{write.at}-{write.request[:32]}"


def _is_settled(db: Database, write: Queued) -> bool:
    sql = "select seq from changes where key in (?, ?, ?) and actor = ?"
    used = db.column(sql, (write.key, erased_key(write.key), _card_key(write), write.actor))
    return any(chain.payload_at(db, seq).get("request", "") == write.request for seq in used)


def _make_card(db: Database, write: Queued, error: NeotomaError) -> None:
    entry = HeldWrite(
        action=_UNREADABLE if error.code == "unforeseen" else write.action,
        arguments=write.arguments,
        summary=write.summary or f"A write ({write.action})",
        type=write.type or "message",
        entities=list(write.entities),
        refusal=error.context + error.cause,
    )
    is_erased_since = write.seen and db.value("select 1 from changes where kind = 'erase' and seq > ?", (write.seen,))
    if error.code == "erased" or (is_erased_since and isinstance(error, NotFound)):
        cause = "What it names is gone, and may have been erased, so nothing of it is kept."
        entry = HeldWrite(action="erased", arguments=[], summary="A write", type=entry.type, entities=[], refusal=cause)
    header = {"key": _card_key(write) if error.code == "key_reused" else write.key, "request": write.request}
    held.keep(db, Author(write.actor, zone_named(write.zone)), entry, write.at, header)
