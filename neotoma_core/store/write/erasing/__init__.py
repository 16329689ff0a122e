"""Erases an entity: the one write that removes data, and cannot be undone."""

import secrets
from functools import partial

from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries.changes import Erase, Erased
from neotoma_core.model.redaction import Known
from neotoma_core.model.redaction.spellings import Spellings, texts_in
from neotoma_core.model.requests import several
from neotoma_core.model.values.text import Json, counted
from neotoma_core.results import ErasePreview, Mention, Receipt
from neotoma_core.store.agents import held
from neotoma_core.store.file import scrubbing, settings, watches
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import chain
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.tables import EXISTS
from neotoma_core.store.query.reader import Reader, as_mention
from neotoma_core.store.queue import files as queue_files
from neotoma_core.store.session import Session
from neotoma_core.store.write import writer
from neotoma_core.store.write.erasing import candidates, reindexing, subjects
from neotoma_core.store.write.erasing.plan import Plan

_LISTED = 200
_HELD = "held write"


def _plan(reader: Reader, given: Json, with_messages: bool) -> Plan:
    past, entities = Past(reader.db), list(map(reader.resolve, several(given)))
    if len(entities) != 1:
        if {one.lens.type for one in entities} != {"message"}:
            raise NeotomaError("Name one entity to erase. Only messages can be erased together.", code="erase_several")
        return Plan(reader, past, [subjects.of_messages(reader, past, entities)])
    plan = Plan(reader, past, [subjects.of_entity(reader, past, entities[0])])
    if with_messages and (messages := list(map(reader.entities.known, plan.messages()))):
        return Plan(reader, past, [*plan.subjects, subjects.of_messages(reader, past, messages)])
    return plan


def _named(db: Database, ids: set[str]) -> list[Mention]:
    sql = f"select id, type, name from entities where id in {IN_LIST} and +{EXISTS} order by n"
    return [Mention(id=a, type=b, name=c) for a, b, c in db.execute(sql, (listed(ids),))]


def preview(session: Session, given: object, with_messages: bool, backups: int) -> ErasePreview:
    """Say what erasing an entity would remove, and what would still mention it."""
    session.author.must_own("erase an entity")
    with session.reading() as reader:
        if held.redacted(reader.db, given):
            nothing: dict[str, Json] = {"files": [], "messages": [], "rules": 0}
            for name in ("referrers", "mentioned_by", "remnants"):
                nothing |= {name: [], f"{name}_total": 0}
            write = Mention(id=str(given), type=_HELD, name=str(given))
            return ErasePreview(entity=write, entries=1, suggestions=1, backups=backups, **nothing)
        plan = _plan(reader, given, with_messages)
        entities, remnants = plan.left()
        referrers, mentioning = _named(reader.db, plan.referrers), _named(reader.db, entities)
        return ErasePreview(
            entity=as_mention(plan.subjects[0].entity),
            entries=len(plan.subjects[0].own),
            files=sorted(plan.files.values()),
            suggestions=len(plan.suggestions),
            referrers=referrers[:_LISTED],
            referrers_total=len(referrers),
            mentioned_by=mentioning[:_LISTED],
            mentioned_by_total=len(mentioning),
            messages=plan.messages(),
            remnants=remnants[:_LISTED],
            remnants_total=len(remnants),
            rules=len(plan.rules),
            backups=backups,
        )


def _tombstone(subject: subjects.Subject, files: list[str]) -> Erase:
    hashes = subjects.tombstone(subject.marks)
    return Erase(id=subject.entity.id, type=subject.known.type, redacted={}, files=files, **hashes)


def _redact(session: Session, tombstone: Erase, redacted: dict[int, dict[str, Json]]) -> str:
    """Replace some payloads and drop a tombstone's files, as one change, and return that change's id."""
    if fault := chain.payload_fault(db := session.db, redacted):  # A new digest would hide it.
        raise NeotomaError(f"{fault} An erase would build on the damage; go back to a backup of {db.path}.")
    earlier = list(candidates.entries(db, redacted))
    bodies = {seq: chain.sealed(secrets.token_bytes(chain.SALT_BYTES), payload) for seq, payload in redacted.items()}
    tombstone.redacted = {str(seq): digest.hex() for seq, (_, _, digest) in bodies.items()}
    with writer.change(db, session.author, "erase") as change:
        change.add(tombstone)
        change.flush()
        rows = [(new_salt, body.decode(), seq) for seq, (new_salt, body, _) in bodies.items()]
        db.many("update payloads set salt = ?, body = ? where seq = ?", rows)
        db.execute(f"delete from blobs where hash in {IN_LIST}", (listed(tombstone.files),))
        change.add(Erased())
        reindexing.follow(change, earlier, redacted)
    return change.id


def _erase_entities(session: Session, plan: Plan) -> Receipt:
    db, (subject, *messages) = session.db, plan.subjects
    for others in messages:  # A change holds one tombstone.
        _redact(session, _tombstone(others, []), {})
    change_id = _redact(session, _tombstone(subject, sorted(plan.files)), plan.redacted)
    if (saved := settings.load(db)).owner_id in Past(db).family(subject.entity.id):
        settings.save(db, saved.model_copy(update={"owner_id": None}))
    what = f"a {subject.known.type}" if subject.known.names else counted(len(subject.known.ids), "message")
    summary = f"Erased {what}, with {counted(len(subject.own), 'log entry', 'log entries')}"
    summary += "".join(f" and {counted(len(others.known.ids), 'message')}" for others in messages)
    if ended := watches.redact(db, plan.is_naming):
        summary += f", and ended {counted(ended, 'watch', 'watches')} that named it"
    return Receipt(change_id=change_id, summary=summary)


def _names(known: Known, arguments: list[Json]) -> bool:
    """Tell whether a queued write names an entity."""
    has_id = any(one in text for text in texts_in(arguments) for one in known.ids)
    return has_id or Spellings(known.names, known.phones).stand_in(arguments)


def erase(session: Session, given: object, with_messages: bool) -> Receipt:
    """Redact the log, update the projections, and clear what was removed out of the file and its WAL."""
    session.author.must_own("erase an entity")
    db = session.db
    with db.transaction(write=True), session.reading() as reader:
        erased: list[Known] = []
        if redacted := held.redacted(db, given):
            tombstone = Erase(id=str(given), type=_HELD, redacted={}, files=[], **subjects.tombstone({}))
            receipt = Receipt(change_id=_redact(session, tombstone, redacted), summary=f"Erased a {_HELD}")
        else:
            plan = _plan(reader, given, with_messages)
            receipt, erased = _erase_entities(session, plan), [one.known for one in plan.subjects]
        reindexing.drop_leftovers(db)
        scrubbing.note_due(db)
        for known in erased:
            queue_files.discard(db.path, partial(_names, known))
    if not scrubbing.finish(db):
        receipt.summary += (
            ". Another program was using the store, or the disk is full, so traces stay in its files"
            " until there is room and every program has closed it"
        )
    return receipt
