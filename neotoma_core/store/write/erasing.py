"""Erases an entity: the one write that removes data, and cannot be undone."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from neotoma_core.model import lineage
from neotoma_core.model.entries.entities import Observation, Statement
from neotoma_core.model.entries.review import Consultation, Suggestion
from neotoma_core.model.history import Entry
from neotoma_core.model.identity import marks_said
from neotoma_core.model.redaction import Redactor, emptied, fingerprint, is_erased
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, as_text, counted
from neotoma_core.model.values.types import elements
from neotoma_core.results import ErasePreview, Mention, Receipt
from neotoma_core.store.file import settings
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import blobs, chain
from neotoma_core.store.log.past import Past, entries_at
from neotoma_core.store.projections import replay
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import EXISTS, VACANT
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.session import Session
from neotoma_core.store.write import writer
from neotoma_core.store.write.recorder import mention

_LISTED = 200


@dataclass
class _Erasure:
    entity: Tracked
    redactor: Redactor
    marks: dict[str, set[str]]
    ids: set[str]
    own: set[int]
    redacted: dict[int, dict[str, Json]]
    referrers: set[str]
    files: dict[str, str]
    suggestions: int = 0
    mentioning: set[str] = field(default_factory=set)


def _marks(entries: Iterable[Entry], lens: Lens) -> dict[str, set[str]]:
    marks: dict[str, set[str]] = {}
    for entry in entries:
        for name, values in marks_said(lens.read(entry.fields, entry.refs, entry.zone), lens).items():
            marks.setdefault(name, set()).update(values)
    return marks


def _names(marks: dict[str, set[str]], lens: Lens) -> list[str]:
    return [mark for name in (*lens.keys, lens.by_name or "") for mark in marks.get(name, ())]


def _phones(entries: Iterable[Entry], lens: Lens) -> Iterator[str]:
    for entry in entries:
        for key, value in entry.fields.items():
            if (lens_field := lens.field(key)) and lens_field.type == "phone":
                yield from map(as_text, elements(value))


def _tombstone(marks: dict[str, set[str]]) -> dict[str, Json]:
    salt = secrets.token_hex(16)
    hashes = {name: sorted(fingerprint(salt, name, mark) for mark in said) for name, said in marks.items()}
    return {"salt": salt, "marks": hashes}


def _undone_duplicates(db: Database, past: Past, marks: dict[str, set[str]], lens: Lens) -> Iterator[Entry]:
    """Yield the entries of wholly undone entities that have this entity's key or name."""
    tombstone = _tombstone(marks)
    for vacant in db.column("select id from entities where type = ? and +status = ?", (lens.type, VACANT)):
        entries = past.written_to([vacant]) if len(past.family(vacant)) == 1 else []
        if is_erased(tombstone, {name: sorted(said) for name, said in _marks(entries, lens).items()}, lens):
            yield from entries


def _bindings(db: Database, past: Past) -> dict[int, dict[str, dict[str, str]]]:
    """Return the refs that standing bindings add to each observation."""
    bound: dict[int, dict[str, dict[str, str]]] = {}
    for entry in sorted(entries_at(db, "(select seq from log where kind = 'binding')", ()), key=attrgetter("seq")):
        for key, texts in entry.refs.items() if entry.change not in past.gone else ():
            bound.setdefault(entry.payload["observation"], {}).setdefault(key, {}).update(texts)
    return bound


def _subject(reader: Reader, past: Past, entity: Tracked) -> _Erasure:
    """Find an entity's own entries, and the ids and names by which others know it."""
    db, lens, family = reader.db, entity.lens, past.family(entity.id)
    written = past.written_to(family)
    # Undone entries too: they are still in the log.
    groups = lineage.assign(written, past.moves)
    own = groups.pop(entity.id, [])
    duplicates = list(_undone_duplicates(db, past, _marks(own, lens), lens))
    ids = {member for member in family if past.survivor(member) == entity.id} | {entry.entity for entry in duplicates}
    seqs = {entry.seq for entry in (*own, *duplicates)}
    # A merge copies values to its survivor, and they stay in the log when it is undone.
    moves = db.execute("select change, origin from moves").fetchall()
    changes = {change for change, origin in moves if change in past.gone and origin in ids}
    copies = {e.seq for e in written if e.change in changes and e.payload.get("match") == "kept through a merge"}
    seqs |= {e.seq for e in written if e.payload.get("observation") in seqs or (e.entity in ids and not e.fields)}
    marks = _marks([*own, *duplicates], lens)
    nicknames = db.execute(f"select text, change from nicknames where target in {IN_LIST}", (listed(ids),))
    names = [entity.name, *_names(marks, lens), *(text for text, change in nicknames if change not in past.gone)]
    kin = {
        member: _names(_marks([e for e in groups.get(past.survivor(member), ()) if e.seq not in copies], lens), lens)
        for member in family - ids
    }
    lenses = {entity_id: reader.catalog.lens(name) for entity_id, name in db.execute("select id, type from entities")}
    redactor = Redactor(lens.type, ids, names, kin, _phones(own, lens), lenses, _bindings(db, past))
    return _Erasure(entity, redactor, marks, ids, seqs | copies, {}, set(), {})


def _plan(reader: Reader, given: object) -> _Erasure:
    """Work out every payload that must change, and every file whose bytes must go."""
    db, past = reader.db, Past(reader.db)
    plan = _subject(reader, past, reader.resolve(given))
    sources: set[int] = set()
    for logged in chain.entries(db):
        if (entry := logged.typed).erased:
            continue
        is_own = entry.seq in plan.own
        new = emptied(entry.payload, plan.entity.written_type) if is_own else entry.redact(plan.redactor)
        if new != entry.payload:
            plan.redacted[entry.seq] = new
            plan.suggestions += isinstance(entry, Suggestion | Consultation)
        if isinstance(entry, Statement):
            # Read from the log, not the snapshots, so that a value since replaced is listed too.
            if plan.redactor.mentions([one for value in new.get("fields", {}).values() for one in elements(value)]):
                plan.mentioning.add(past.survivor(entry.entity))
            if entry.seq in plan.redacted:
                plan.referrers.add(past.survivor(entry.entity))
                sources |= {entry.source} if isinstance(entry, Observation) and entry.source else set()
    files = (chain.payload_at(db, seq) for seq in sorted(sources))
    plan.files = {file["hash"]: file["name"] for file in files if blobs.is_kept(db, file["hash"])}
    return plan


def _named(db: Database, ids: set[str]) -> list[Mention]:
    sql = f"select id, type, name from entities where id in {IN_LIST} and +{EXISTS} order by n"
    return [Mention(id=a, type=b, name=c) for a, b, c in db.execute(sql, (listed(ids),))]


def preview(session: Session, given: object, backups: int) -> ErasePreview:
    """Say what erasing an entity would remove, and what would still mention it."""
    session.author.must_own("erase an entity")
    with session.reading() as reader:
        plan = _plan(reader, given)
        referrers, mentioning = (_named(reader.db, ids - plan.ids) for ids in (plan.referrers, plan.mentioning))
        return ErasePreview(
            entity=Mention(**mention(plan.entity)),
            entries=len(plan.own),
            files=sorted(plan.files.values()),
            suggestions=plan.suggestions,
            referrers=referrers[:_LISTED],
            referrers_total=len(referrers),
            mentioned_by=mentioning[:_LISTED],
            mentioned_by_total=len(mentioning),
            backups=backups,
        )


def erase(session: Session, given: object) -> Receipt:
    """Redact the log, build the projections anew from it, and clear the file's free pages and its WAL."""
    session.author.must_own("erase an entity")
    db = session.db
    with db.transaction(write=True), session.reading() as reader:
        replay.refuse_if_damaged(db)
        plan = _plan(reader, given)
        bodies = {
            seq: chain.sealed(secrets.token_bytes(chain.SALT_BYTES), payload) for seq, payload in plan.redacted.items()
        }
        digests = {str(seq): digest.hex() for seq, (_, _, digest) in bodies.items()}
        tombstone = {"id": plan.entity.id, "type": plan.entity.lens.type, **_tombstone(plan.marks)}
        with writer.change(db, session.author, "erase") as change:
            change.append("erase", tombstone | {"redacted": digests, "files": sorted(plan.files)})
            change.flush()
            rows = [(new_salt, body.decode(), seq) for seq, (new_salt, body, _) in bodies.items()]
            db.many("update payloads set salt = ?, body = ? where seq = ?", rows)
            db.execute(f"delete from blobs where hash in {IN_LIST}", (listed(plan.files),))
            change.append("erased", {})
        if (saved := settings.load(db)).owner_id in Past(db).family(plan.entity.id):
            settings.save(db, saved.model_copy(update={"owner_id": None}))
        replay.replay(db)
    summary = f"Erased a {plan.entity.lens.type}, with {counted(len(plan.own), 'log entry', 'log entries')}"
    if not db.scrub():
        summary += (
            ". Another program was using the store, or the disk is full, so traces stay in its files"
            " until there is room and every program has closed it"
        )
    return Receipt(change_id=change.id, summary=summary)
