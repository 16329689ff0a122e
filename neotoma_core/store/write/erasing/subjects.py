"""What is to be erased: its own entries in the log, and what others know it by."""

import secrets
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from neotoma_core.model import lineage
from neotoma_core.model.chats.captured import stand_in_title
from neotoma_core.model.history import KEPT_IN_MERGE, Entry
from neotoma_core.model.identity import marks_held, marks_said
from neotoma_core.model.redaction import ROW, TITLE, Known, date_marks, fingerprint, is_erased, row_mark, title_mark
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, as_text
from neotoma_core.model.values.types import elements
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import VACANT
from neotoma_core.store.query.names import marks_of_text
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.query.selection import Selection
from neotoma_core.store.reimport.rows import said_rows


class Subject(NamedTuple):
    """An entity, or some messages of which `entity` is the first, with the positions of their `own` entries."""

    entity: Tracked
    known: Known
    marks: dict[str, set[str]]
    own: set[int]


def _marks(entries: Iterable[Entry], lens: Lens) -> dict[str, set[str]]:
    marks: dict[str, set[str]] = {}
    for entry in entries:
        said = marks_said(lens.read(entry.fields, entry.refs, entry.zone), lens)
        for name, values in (said if lens.schema else said | date_marks(entry.fields)).items():
            marks.setdefault(name, set()).update(values)
    return marks


def _rows(entries: Iterable[Entry], past: Past) -> set[str]:
    """Return the marks of the rows of files that gave some entries, as they were read and as they were typed."""
    rows = said_rows((one for one in entries if "source" in one.payload), past.repeated_by)
    return {row_mark(cells) for row in rows for cells in (row.cells, {**row.cells, **row.typed})}


def _names(marks: dict[str, set[str]], lens: Lens) -> list[str]:
    return [mark for name in (*lens.keys, lens.by_name or "") for mark in marks.get(name, ())]


def _phones(entries: Iterable[Entry], lens: Lens) -> Iterator[str]:
    for entry in entries:
        for key, value in entry.fields.items():
            if (lens_field := lens.field(key)) and lens_field.type == "phone":
                yield from map(as_text, elements(value))


def tombstone(marks: dict[str, set[str]]) -> dict[str, Json]:
    """Return the salted hashes by which an entity's names and keys are known again."""
    salt = secrets.token_hex(16)
    hashes = {name: sorted(fingerprint(salt, name, mark) for mark in said) for name, said in marks.items()}
    return {"salt": salt, "marks": hashes}


def _undone_duplicates(db: Database, past: Past, marks: dict[str, set[str]], lens: Lens) -> Iterator[Entry]:
    """Yield the entries of wholly undone entities that have this entity's key or name."""
    hashes = tombstone(marks)
    for vacant in db.column("select id from entities where type = ? and +status = ?", (lens.type, VACANT)):
        entries = past.written_to([vacant]) if len(past.family(vacant)) == 1 else []
        if is_erased(hashes, {name: sorted(said) for name, said in _marks(entries, lens).items()}, lens):
            yield from entries


def _is_anothers(reader: Reader, name: str, ids: set[str], lens: Lens) -> bool:
    """Tell whether another entity of the type goes by a name or a key."""
    return any(
        other.id not in ids and mark in marks_held(other.snapshot, lens).get(field, ())
        for field, (mark, *_) in marks_of_text(name, lens).items()
        for other in map(reader.entities.candidate, reader.entities.holders(lens.type, field, mark))
    )


def _filed_messages(reader: Reader, past: Past, sender: Tracked) -> tuple[set[str], set[str]]:
    """Return the messages that only a rule gives to a sender, and those of their speakers that nobody else uses."""
    numbers = set(reader.db.numbers("select source from links where target = ? and relation = 'sent_by'", (sender.n,)))
    lens, sent = reader.catalog.lens("message"), map(reader.entities.candidate, numbers)
    filed = [one for one in sent if one.lens.type == lens.type and "sent_by" not in one.snapshot.observed.fields]
    speakers = {as_text(one.snapshot.fields["speaker"]) for one in filed if "speaker" in one.snapshot.fields}
    only_theirs = {name for name in speakers if Selection(reader, lens, {"speaker": name}, None).numbers <= numbers}
    return {member for one in filed for member in past.family(one.id)}, only_theirs


def _with_titles(subject: Subject, messages: list[Entry], past: Past) -> Subject:
    """Add to a subject the titles that conversations took from its messages' words or attachments."""
    said: dict[str, set[str]] = {}
    for entry in messages:
        given = map(as_text, (entry.fields.get("text", ""), *elements(entry.fields.get("attachments"))[:1]))
        forms = {form for text in given for form in (text, stand_in_title(text))}
        for chat in entry.refs.get("conversation", {}).values():
            said.setdefault(chat, set()).update(forms)
    titles: dict[str, set[str]] = {}
    for chat, forms in said.items():
        for entry in past.written_to(family := past.family(chat)):
            if EXTERNAL_ID in entry.fields and (title := as_text(entry.fields.get("title"))) in forms:
                subject.marks.setdefault(TITLE, set()).add(title_mark(entry.fields))
                titles |= {member: {title, *titles.get(member, ())} for member in family}
    return subject._replace(known=subject.known._replace(titles=titles))


def of_entity(reader: Reader, past: Past, entity: Tracked) -> Subject:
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
    copies = {e.seq for e in written if e.change in changes and e.payload.get("match") == KEPT_IN_MERGE}
    seqs |= {e.seq for e in written if e.payload.get("observation") in seqs or (e.entity in ids and not e.fields)}
    marks = _marks([*own, *duplicates], lens)
    nicknames = db.execute(f"select text, change from nicknames where target in {IN_LIST}", (listed(ids),))
    names = [entity.name, *_names(marks, lens), *(text for text, change in nicknames if change not in past.gone)]
    kin = {
        member: _names(_marks([e for e in groups.get(past.survivor(member), ()) if e.seq not in copies], lens), lens)
        for member in family - ids
    }
    shared = [name for name in names if _is_anothers(reader, name, ids, lens)]
    marks |= {ROW: rows} if (rows := _rows(own, past)) else {}
    known = Known(lens.type, ids, names, shared, set(_phones(own, lens)), kin, *_filed_messages(reader, past, entity))
    return _with_titles(Subject(entity, known, marks, seqs | copies), own if lens.type == "message" else [], past)


def of_messages(reader: Reader, past: Past, messages: list[Tracked]) -> Subject:
    """Take some messages as one. They are known by their ids and keys, since others may well use the same words."""
    lens, wanted = messages[0].lens, {one.id for one in messages}
    family = {member for one in wanted for member in past.family(one)}
    written = past.written_to(family)
    groups = lineage.assign(written, past.moves)
    own = [entry for one in wanted for entry in groups.get(one, ())]
    ids, seqs = {member for member in family if past.survivor(member) in wanted}, {entry.seq for entry in own}
    seqs |= {e.seq for e in written if e.payload.get("observation") in seqs or (e.entity in ids and not e.fields)}
    keys = {field: said for field, said in _marks(own, lens).items() if field in lens.keys}
    keys |= {ROW: rows} if (rows := _rows(own, past)) else {}
    return _with_titles(Subject(messages[0], Known(lens.type, ids), keys, seqs), own, past)
