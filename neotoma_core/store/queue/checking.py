"""Checks a write without the lock, by making it on a copy of the store after those that wait, and then queues it."""

from contextlib import suppress

from neotoma_core.cancelling import refuse_if_cancelled
from neotoma_core.model import ids
from neotoma_core.results import Filed, Receipt, Vetted
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import chain
from neotoma_core.store.queue import applying, files
from neotoma_core.store.queue.files import Queued
from neotoma_core.store.write.rehearsal import copy_of

_ENTITIES_KEPT = 20


def enqueue(db: Database, write: Queued, suggesting: applying.Suggesting) -> tuple[Receipt | Filed | Vetted, bool]:
    """Queue a write, or refuse it as making it would. Return what it gave on the copy, and whether that is to come.

    A write that changes nothing, such as a retry, is not queued.
    """
    # Read before the copy is taken, so that a write which is made meanwhile is in one or the other.
    earlier = []
    for file in files.listed(db.path):
        with suppress(OSError, ValueError):
            earlier.append(files.read(file))
    with db.transaction(), copy_of(db) as copy:
        seen, last_change = chain.head(copy), copy.value("select max(id) from changes")
        for one in earlier:
            applying.settle(copy, one, suggesting)
        before = chain.head(copy)
        made = applying.make(copy, write, suggesting)
        if chain.head(copy) == before:
            return made, ids.number_of(made.change_id, "chg") > last_change if made.change_id else before > seen
    refuse_if_cancelled()
    files.put(db.path, _described(write, made)._replace(seen=seen))
    return made, True


def _described(write: Queued, made: Receipt | Filed | Vetted) -> Queued:
    """Add to a write what its card would say of it."""
    if isinstance(made, Vetted):
        return write._replace(summary="Some suggestions", filed=made.filed)
    if isinstance(made, Filed):
        return write._replace(summary=f"Suggested: {made.suggestion.title}", type=made.suggestion.entity_type)
    if not made.entities:
        return write
    main = next((one for one in made.entities if one.type not in ("message", "conversation")), made.entities[0])
    entities = [one.id for one in made.entities[:_ENTITIES_KEPT]]
    return write._replace(summary=made.summary, type=main.type, entities=entities)
