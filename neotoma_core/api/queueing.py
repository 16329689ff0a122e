"""Lets a server's write wait in the store's queue, where the Python API's would be refused as busy."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from typing import TypeVar

from neotoma_core import clock
from neotoma_core.context import set_to
from neotoma_core.errors import Busy, NeotomaError
from neotoma_core.model.requests import Proposal, checked
from neotoma_core.model.values.text import Json
from neotoma_core.results import Filed, Receipt, Vetted
from neotoma_core.store import Database, Queue, Queued, Session, WriteRequest, enqueue, open_store, receipts

_Made = TypeVar("_Made", Receipt, Filed, Vetted)
_ON_OPENING_SECONDS = 2.0


@dataclass
class Call:
    """A call whose writes may be queued. They bear the time of its arrival, from which their wait counts too."""

    at: int = field(default_factory=clock.now)
    started: float = field(default_factory=time.monotonic)
    is_queued: bool = False


_call: ContextVar[Call | None] = ContextVar("call", default=None)


def allowed(call: Call) -> AbstractContextManager[None]:
    """Run a block in which a write that outwaits the lock is queued. What it then returns is only a forecast."""
    return set_to(_call, call)


def queue_of(store: Path) -> Queue:
    """Return a store's queue."""
    return Queue(store, _suggest)


def opened(store: Path) -> Database:
    """Open a store whose writes keep their turn behind the queued ones, and make those if it is free."""
    db = open_store(store)
    db.queue = queue_of(store)
    with suppress(NeotomaError):  # The next write reports it.
        db.queue.work_off(_ON_OPENING_SECONDS)
    return db


def submit(session: Session, request: WriteRequest, header: Mapping[str, str]) -> Receipt:
    """Make one of the writes that an agent may make, hold it for the owner's review, or queue it."""
    db, author = session
    receipt = _unless_busy(
        session, lambda: receipts.submit(db, author, request, None, **header), request.action, request.as_json, header
    )
    if (call := _call.get()) and call.is_queued:
        return Receipt(change_id="", summary="")
    return receipt


def propose(session: Session, details: Mapping[str, Json]) -> Filed:
    """File a suggestion, or queue it."""
    return _unless_busy(session, lambda: _propose(session, details), "propose", lambda: [details], {})


def propose_all(session: Session, suggestions: list[Json], model: str | None, read_token: str | None) -> Vetted:
    """Vet and file suggestions, or queue them."""
    given: list[Json] = [suggestions, model, read_token]
    return _unless_busy(session, lambda: _propose_all(session, *given), "propose_all", lambda: given, {})


def _unless_busy(
    session: Session,
    make: Callable[[], _Made],
    action: str,
    arguments: Callable[[], list[Json]],
    header: Mapping[str, str],
) -> _Made:
    if not (call := _call.get()):
        return make()
    db, author = session
    # The connection's turn is kept throughout, so that one agent's writes are queued in the order of their waiting.
    with db.waiting_since(call.started):
        with suppress(Busy):
            return make()
        key, request = header.get("key", f"queued-{token_hex(16)}"), header.get("request", "")
        write = Queued(author.actor, author.zone.key, call.at, key, action, arguments(), request)
        made, is_queued = enqueue(db, write, _suggest)
    call.is_queued |= is_queued
    return made  # type: ignore[return-value]


def _suggest(session: Session, write: Queued) -> Filed | Vetted:
    return _propose(session, *write.arguments) if write.action == "propose" else _propose_all(session, *write.arguments)


def _propose(session: Session, details: Mapping[str, Json]) -> Filed:
    from neotoma_core.review.advice import receiving  # Loaded late, since a hook seldom needs it.

    return receiving.receive_one(session, checked(Proposal, dict(details)))


def _propose_all(session: Session, suggestions: list[Json], model: str | None, read_token: str | None) -> Vetted:
    from neotoma_core.review.advice import receiving, vetting

    return receiving.receive(session, vetting.Source("agent", session.author.actor, model), suggestions, read_token)
