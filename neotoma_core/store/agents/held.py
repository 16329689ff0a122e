"""Writes that wait for the owner's review: checked by making them and taking them back, and made again on approval."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.entries.agents import HOLD, HeldWrite
from neotoma_core.model.entries.changes import KeptReceipt
from neotoma_core.model.redaction import erased_key
from neotoma_core.model.values.text import Json, counted
from neotoma_core.model.values.times import zone_named
from neotoma_core.results import Decision, Receipt
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import chain, changes
from neotoma_core.store.write import writer
from neotoma_core.store.write.edits import Outcomes
from neotoma_core.store.write.requests import WriteRequest
from neotoma_core.store.write.writer import Author, Writer

_SUMMARY = "Held for the owner's review. It counts, and shows in reads, only once they approve it"
_REFUSED = "Not stored: it was queued, and then refused. The owner has a card for it"


class Waiting(NamedTuple):
    """A held write, with who made it and when."""

    entry: HeldWrite
    author: Author
    at: int

    @property
    def request(self) -> WriteRequest:
        return WriteRequest.from_json(self.entry.action, self.entry.arguments)


def _held(db: Database, condition: str, *parameters: object) -> list[Waiting]:
    rows = db.execute(
        "select held_writes.seq, change, body, actor, zone, recorded_at from held_writes"
        f" join changes on id = change join payloads on payloads.seq = held_writes.seq where {condition} order by 1",
        parameters,
    )
    found = []
    for seq, change, body, actor, zone, at in rows:
        entry = HeldWrite(**orjson.loads(body))
        entry.seq, entry.in_change = seq, change
        found.append(Waiting(entry, Author(actor, zone_named(zone)), entry.said_at or at))
    return found


def waiting(db: Database) -> list[Waiting]:
    """Return the held writes that have no verdict, oldest first."""
    if not is_any(db):
        return []
    verdicts = (
        "select suggestion, verdict from decisions join changes on id = change where not undone order by decisions.seq"
    )
    decided = [one for one, verdict in dict(db.execute(verdicts)).items() if verdict != "reopened"]
    return _held(db, f"not undone and suggestion not in {IN_LIST}", listed(decided))


def named(db: Database, suggestions: list[str]) -> list[Waiting]:
    """Return the held writes of some cards, oldest first."""
    return _held(db, f"suggestion in {IN_LIST}", listed(suggestions))


def summaries(db: Database) -> dict[str, str]:
    """Return what each write that was ever held would do, by its suggestion."""
    sql = (
        "select suggestion, actor || ': ' || json_extract(body, '$.summary')"
        " from held_writes join payloads using (seq) join changes on id = change"
    )
    return dict(db.execute(sql))


def is_any(db: Database) -> bool:
    """Tell whether the log holds a write that was held."""
    return bool(db.value("select 1 from held_writes"))


def hold(
    db: Database, author: Author, request: WriteRequest, said_at: int | None, header: Mapping[str, Json]
) -> Receipt:
    """Check a write, and keep it for the owner's review."""
    with db.transaction(write=True), db.unscreened():
        try:
            entry = _checked(db, author, request, [])
        except NeotomaError:  # What it names may stand only in this agent's earlier writes.
            if not (earlier := [one for one in waiting(db) if one.author.actor == author.actor]):
                raise
            entry = _checked(db, author, request, earlier)
        return keep(db, author, entry, said_at, header)


def keep(db: Database, author: Author, entry: HeldWrite, said_at: int | None, header: Mapping[str, Json]) -> Receipt:
    """Log a write that is to wait as a card."""
    if said_at:
        entry.said_at = said_at
    with writer.change(db, author, HOLD, is_cleared=True, **header) as change:
        change.add(entry)
        summary = _REFUSED if entry.refusal else _SUMMARY
        receipt = KeptReceipt(change_id=change.id, summary=summary, entities=[], held=True)
        if "key" in header:
            change.add(receipt)
    return Receipt.model_validate(receipt.payload)


def _checked(db: Database, author: Author, request: WriteRequest, earlier: list[Waiting]) -> HeldWrite:
    """Return the entry for a write that could be made after some earlier ones, or refuse as making it would."""
    started: dict[str, int] = {}
    with db.savepoint(keep=False):
        for one in earlier:
            with suppress(NeotomaError), db.savepoint(keep=True):
                number, _ = _make(db, one.author, one.request, one.at)
                started |= dict.fromkeys(_entities_of(db, number) - started.keys(), one.entry.seq)
        number, outcomes = _make(db, author, request, None)
        entities, summary = _entities_of(db, number), changes.summary(db, number)
    main = [one for one in outcomes if one["type"] not in ("message", "conversation")] or outcomes
    if request.action == "store" and len(outcomes) > 1:
        verb, others = "Added" if main[0]["created"] else "Wrote to", len(main) - 1
        summary = f'{verb} the {main[0]["type"].replace("_", " ")} "{main[0]["name"]}"'
        summary += f" and {counted(others, 'more record')}" if others else ""
    entry = HeldWrite(
        action=request.action,
        arguments=request.as_json(),
        summary=summary,
        type=main[0]["type"],
        entities=sorted(entities),
    )
    if after := sorted({started[one] for one in entities & started.keys()}):
        entry.after = after
    return entry


def _make(db: Database, author: Author, request: WriteRequest, at: int | None, **header: Json) -> tuple[int, Outcomes]:
    with writer.change(db, author, request.kind, is_cleared=True, said_at=at, **request.header, **header) as change:
        outcomes = request.make(change)
    return change.number, outcomes


def _entities_of(db: Database, number: int) -> set[str]:
    return set[str]().union(*(one.typed.refers_to() for one in chain.entries(db, *changes.span(db, number))))


def built_on(one: Waiting, pending: list[Waiting]) -> list[Waiting]:
    """Return those of some pending writes that one builds on, directly or not."""
    needed = set(one.entry.after)
    for other in reversed(pending):
        if other.entry.seq in needed:
            needed.update(other.entry.after)
    return [other for other in pending if other.entry.seq in needed]


def release(approval: Writer, one: Waiting, decision: int) -> None:
    """Make a held write right after the change that approves it, as its agent's and as of when it was said."""

    def make() -> Outcomes:
        try:
            return _make(approval.db, one.author, one.request, one.at, held=one.entry.seq, decision=decision)[1]
        except NeotomaError as error:
            change = ids.change_id(one.entry.in_change)
            context = (
                f"The write that {one.author.actor} made as {change} no longer fits. Reject it, or mend this first: "
            )
            raise error.within(context, suggestion_id=one.entry.suggestion) from None

    approval.following[one.entry.seq] = make


def made_in(db: Database, approval: Decision) -> list[str]:
    """Return the change that made an approved write, unless it is undone."""
    number = ids.number_of(approval.change_id, "chg")
    seq = db.value("select seq from decisions where change = ? and suggestion = ?", (number, approval.suggestion_id))
    made = changes.approved_in(db, number)[seq]
    return [] if db.value("select undone from changes where id = ?", (made,)) else [ids.change_id(made)]


def redacted(db: Database, given: object) -> dict[int, dict[str, Json]]:
    """Return the payloads that erasing a held write leaves, or none if what is given is no such write's card."""
    cards = given if isinstance(given, list) else [given]
    if len(cards) != 1 or type(cards[0]) is not str or not cards[0].isascii():
        return {}
    if not (seq := db.value("select seq from held_writes where suggestion = ?", cards)):
        return {}
    verdicts = db.execute("select seq, verdict from decisions where suggestion = ?", cards).fetchall()
    if any(verdict == "approved" for _, verdict in verdicts):
        cause = "This write was approved, so its values stand in the log apart from it. Erase their entities instead."
        raise NeotomaError(cause, code="erase_approved")
    header = chain.payload_at(db, seq - 1)
    header |= {"key": erased_key(header["key"])} if "key" in header else {}
    reasons = {one: chain.payload_at(db, one) | {"reason": ""} for one, _ in verdicts}
    return {seq - 1: header, seq: {"erased": True}, **reasons}
