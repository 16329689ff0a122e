"""Erases an entity: the one write that removes data, and cannot be undone."""

import secrets

from neotoma_core.errors import NeotomaError
from neotoma_core.model.entries.changes import Erase, Erased
from neotoma_core.model.requests import several
from neotoma_core.model.values.text import Json, counted
from neotoma_core.results import ErasePreview, Mention, Receipt
from neotoma_core.store.file import settings
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import chain
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections import replay
from neotoma_core.store.projections.tables import EXISTS
from neotoma_core.store.query.reader import Reader, as_mention
from neotoma_core.store.session import Session
from neotoma_core.store.write import writer
from neotoma_core.store.write.erasing import subjects
from neotoma_core.store.write.erasing.plan import Plan

_LISTED = 200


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


def _tombstone(subject: subjects.Subject, redacted: dict[str, str], files: list[str]) -> Erase:
    hashes = subjects.tombstone(subject.marks)
    return Erase(id=subject.entity.id, type=subject.known.type, redacted=redacted, files=files, **hashes)


def erase(session: Session, given: object, with_messages: bool) -> Receipt:
    """Redact the log, build the projections anew from it, and clear the file's free pages and its WAL."""
    session.author.must_own("erase an entity")
    db = session.db
    with db.transaction(write=True), session.reading() as reader:
        replay.refuse_if_damaged(db)
        plan = _plan(reader, given, with_messages)
        subject, *messages = plan.subjects
        bodies = {
            seq: chain.sealed(secrets.token_bytes(chain.SALT_BYTES), payload) for seq, payload in plan.redacted.items()
        }
        digests = {str(seq): digest.hex() for seq, (_, _, digest) in bodies.items()}
        for others in messages:  # A change holds one tombstone.
            with writer.change(db, session.author, "erase") as change:
                change.add(_tombstone(others, {}, []))
                change.add(Erased())
        with writer.change(db, session.author, "erase") as change:
            change.add(_tombstone(subject, digests, sorted(plan.files)))
            change.flush()
            rows = [(new_salt, body.decode(), seq) for seq, (new_salt, body, _) in bodies.items()]
            db.many("update payloads set salt = ?, body = ? where seq = ?", rows)
            db.execute(f"delete from blobs where hash in {IN_LIST}", (listed(plan.files),))
            change.add(Erased())
        if (saved := settings.load(db)).owner_id in Past(db).family(subject.entity.id):
            settings.save(db, saved.model_copy(update={"owner_id": None}))
        replay.replay(db)
    what = f"a {subject.known.type}" if subject.known.names else counted(len(subject.known.ids), "message")
    summary = f"Erased {what}, with {counted(len(subject.own), 'log entry', 'log entries')}"
    summary += "".join(f" and {counted(len(others.known.ids), 'message')}" for others in messages)
    if not db.scrub():
        summary += (
            ". Another program was using the store, or the disk is full, so traces stay in its files"
            " until there is room and every program has closed it"
        )
    return Receipt(change_id=change.id, summary=summary)
