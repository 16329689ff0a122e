"""Gives a row the id under which the store has it, where the file alone cannot tell which that is."""

import itertools
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias, TypeVar

from rapidfuzz import fuzz

from neotoma_core.importers.reading import FormerIds, LocalId
from neotoma_core.model import identity
from neotoma_core.model.documents import CONTENT_ID
from neotoma_core.model.identity import Marks
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, as_text, fold
from neotoma_core.model.vault.names import PATH_ID
from neotoma_core.store import Reader, Tracked, chain, lookups, tombstones

Cells: TypeAlias = dict[str, dict[str, Json]]
"""Cells to put into the rows of one file, by the id that each row was read with."""

_Stored: TypeAlias = tuple[str, Tracked | None]
"""A payment's id, with its entity unless that was erased."""

_Key = TypeVar("_Key")
_ALIKE = 70
"""How alike two notes' texts must be, in percent, to be versions of one."""


def of_payments(reader: Reader, rows: list[tuple[Draft, FormerIds]]) -> Cells:
    """Find the payments that were stored from this statement without its account, or without their text."""
    found = _under_former_ids(reader, [(draft.fields, former) for draft, former in rows])
    held = {at: one for at, (_, one) in found.items() if one}
    gaining = [at for at, one in held.items() if rows[at][1].accounts and not _has_account(reader, one)]
    if gaining and not _is_same_statement(reader, list(found), held[gaining[0]]):
        found = {at: found[at] for at in found if at not in held or _has_account(reader, held[at])}
    return {rows[at][0].fields[EXTERNAL_ID]: {EXTERNAL_ID: key} for at, (key, _) in found.items()}


def overlap_with(reader: Reader, rows: list[tuple[dict[str, Json], FormerIds]], account: str) -> int:
    """Count the payments that a statement, read as an account's, shares with it. Those equal by chance give 0."""
    former, held = _under_former_ids(reader, rows), dict[int, Tracked]()
    for at, (record, _) in enumerate(rows):
        one = former[at][1] if at in former else lookups.with_id(reader.entities, "transaction", record[EXTERNAL_ID])
        if one and fold(one.snapshot.fields.get("account", "")) == fold(account) and _has_account(reader, one):
            held[at] = one
    return len(held) if held and _is_same_statement(reader, list(held), held[min(held)]) else 0


def _under_former_ids(reader: Reader, rows: list[tuple[dict[str, Json], FormerIds]]) -> dict[int, _Stored]:
    found: dict[int, _Stored] = {}
    ahead: dict[tuple[str, tuple[str, ...]], Iterator[_Stored]] = {}
    erased, own = tombstones.erasures(reader.db), {record[EXTERNAL_ID] for record, _ in rows}
    for at, (record, former) in enumerate(rows):
        if lookups.with_id(reader.entities, "transaction", record[EXTERNAL_ID]):
            continue
        for stem, words in former.stems.items():
            equal = ahead.setdefault((stem, words), _stored_as(reader, stem, former, erased))
            # With its sign unread, a purchase would have had the id of its refund.
            if stored := next((one for one in equal if one[0] not in own), None):
                found[at] = stored
                break
    return found


def _stored_as(reader: Reader, stem: str, former: FormerIds, erased: list[dict[str, Json]]) -> Iterator[_Stored]:
    """Yield the equal payments with one stem of an id that are of no other account and have no other text."""
    for count in itertools.count(1):
        if not (stored := lookups.with_id(reader.entities, "transaction", key := f"{stem}-{count}")):
            if not tombstones.have_id(erased, key):
                return
            yield key, None
            continue
        snapshot = stored.snapshot
        texts = {fold(as_text(value)) for value in (*snapshot.fields.values(), *snapshot.preserved.values())}
        is_own = not _has_account(reader, stored) or fold(snapshot.fields["account"]) in map(fold, former.accounts)
        if (is_own or not former.accounts) and texts.issuperset(map(fold, former.stems[stem])):
            yield key, stored


def _has_account(reader: Reader, payment: Tracked) -> bool:
    """Tell whether a payment has an account that was not merely assumed from an earlier statement's."""
    if not (claim := payment.snapshot.origins.get("account")):
        return "account" in payment.snapshot.fields
    source = chain.payload_at(reader.db, chain.payload_at(reader.db, claim.seq).get("source", 0))
    return not (source.get("choices") or {}).get("statement", {}).get("assumed")


def _is_same_statement(reader: Reader, matched: list[int], first: Tracked) -> bool:
    """Tell an overlap of two statements from equal payments on two cards: it is a run, or all of the first."""
    is_run = len(matched) > 1 and 2 * len(matched) > matched[-1] - matched[0] + 1
    return is_run or len(matched) == _first_source(reader, first).get("rows")


def _first_source(reader: Reader, entity: Tracked) -> dict[str, Json]:
    return chain.payload_at(reader.db, chain.payload_at(reader.db, entity.n).get("source", 0))


def of_edited_files(reader: Reader, entity_type: str, sources: list[dict[str, Json]]) -> dict[int, Cells]:
    """Find the documents of which Word files are later saves: same path, same time of creation, higher revision."""

    def saves(files: Iterable[tuple[_Key, dict[str, Json]]]) -> Iterator[tuple[_Key, tuple[str, str], int, str]]:
        for key, file in files:
            if save := (file.get("choices") or {}).get("save"):
                yield key, (file["name"], save["created"]), save["revision"], CONTENT_ID + file["hash"]

    new, found = [*saves(enumerate(sources))], dict[int, Cells]()
    earlier: dict[tuple[str, str], list[tuple[int, str]]] = {}
    for _, lineage, revision, key in saves(lookups.sources_of(reader, "docx") if new else ()):
        earlier.setdefault(lineage, []).append((revision, key))
    for at, lineage, revision, own in new:
        if lineage in earlier and revision > max(earlier[lineage])[0]:
            held = (key for _, key in earlier[lineage][::-1] if lookups.with_id(reader.entities, entity_type, key))
            found[at] = {own: {EXTERNAL_ID: next(held, own)}}
    return found


class Origins:
    """Keeps apart the files that use the same short ids for different things, as `UID:1` of two calendars."""

    def __init__(self, reader: Reader, sources: list[dict[str, Json]]) -> None:
        self._reader, self._sources = reader, sources
        self._staged: dict[tuple[str, str], Marks] = {}

    def of_file(self, rows: list[tuple[Draft, LocalId]]) -> Cells:
        """Return the ids of the first origin that a file agrees with, which may be a new one."""
        said = [(draft, local, self._marks(draft)) for draft, local in rows]
        free = None
        for count in itertools.count(1):
            suffix = f"~{count}" if count > 1 else ""
            verdicts = [self._agrees(draft, local, marks, suffix) for draft, local, marks in said]
            agree, clash = verdicts.count(True), verdicts.count(False)
            if agree and agree >= clash:
                break
            if not clash:
                free = suffix if free is None else free
                if count > 1:
                    suffix = free
                    break
        cells: Cells = {}
        for draft, local, marks in said:
            own = {key: draft.fields[key] for key in (EXTERNAL_ID, "series") if draft.fields.get(key)}
            cells[own[EXTERNAL_ID]] = new = {key: _moved(text, local, suffix) for key, text in own.items()}
            self._staged[draft.type or "", new[EXTERNAL_ID]] = marks
        return cells

    def _marks(self, draft: Draft) -> Marks:
        lens = self._reader.catalog.lens(draft.type or "")
        marks = identity.marks_said(lens.read(draft.fields, {}, self._reader.zone), lens)
        return {field: values for field, values in marks.items() if field != EXTERNAL_ID}

    def _agrees(self, draft: Draft, local: LocalId, marks: Marks, suffix: str) -> bool | None:
        """Tell whether what has a row's id has ever had its name, time or email. None if nothing tells."""
        entities, lens = self._reader.entities, self._reader.catalog.lens(draft.type or "")
        key, pairs = _moved(draft.fields[EXTERNAL_ID], local, suffix), [(f, m) for f in marks for m in marks[f]]
        if (held := self._staged.get((draft.type or "", key))) is not None:
            agrees = any(mark in held.get(field, ()) for field, mark in pairs)
        elif stored := lookups.with_id(entities, lens.type, key):
            held = identity.marks_held(stored.snapshot, lens)
            agrees = any(stored.n in entities.holders(lens.type, *pair) for pair in pairs)
            # Two sites may both offer an invite.ics that counts from 1, but will hardly choose the same word.
            if (
                not (agrees or local.is_count)
                and _first_source(self._reader, stored).get("name") == self._sources[draft.notes["source"]]["name"]
            ):
                return None
        else:
            return None
        words, other = (set(one.get(lens.by_name or "", [""])[0].split()) for one in (marks, held))
        return agrees or (None if local.is_revised or words <= other or other <= words else False)


def _moved(key: str, local: LocalId, suffix: str) -> str:
    return key.replace(local.id, local.id + suffix, 1)


class MovedNotes:
    """Finds a note that was stored under a longer or a shorter path: alone, with its folder, or with its vault."""

    def __init__(self, reader: Reader, entity_type: str, has_file: Callable[[str], bool]) -> None:
        self._reader, self._type, self._has_file = reader, entity_type, has_file
        self._by_name: dict[str, list[str]] = {}
        self._lookups = 0

    def id_of(self, fields: Mapping[str, Json]) -> str:
        """Return the id of the stored note whose path ends alike and whose text is most like this one's, or its own."""
        key, text = fields[EXTERNAL_ID], as_text(fields.get("text", ""))
        if lookups.with_id(self._reader.entities, self._type, key):
            return lookups.path_id(self._reader, self._type, key)
        namesakes = self._namesakes(_file_name(key))
        scored = [(self._likeness(text, other), other) for other in namesakes if _end_alike(key, other)]
        score, best = max(scored, default=(0, ""))
        if score < _ALIKE:
            return str(key)
        namesakes.remove(best)
        return best

    def _namesakes(self, name: str) -> list[str]:
        """Return the stored ids with a file's name. One name is looked up alone, and for more all ids are read once."""
        self._lookups += 1
        if self._lookups <= 2:
            known = set(self._by_name)
            for key in sorted(lookups.ids_starting(self._reader, self._type, PATH_ID, name * (self._lookups == 1))):
                if _file_name(key) not in known and not self._has_file(key):
                    self._by_name.setdefault(_file_name(key), []).append(key)
        return self._by_name.get(name, [])

    def _likeness(self, text: str, key: str) -> float:
        stored = lookups.with_id(self._reader.entities, self._type, key)
        is_there = stored and not lookups.has_left(self._reader, stored, key)
        old = as_text(stored.snapshot.fields.get("text", "")) if stored and is_there else ""
        return (old and text and (100 if old in text else fuzz.ratio(old[:20_000], text[:20_000]))) or 0


def _file_name(key: str) -> str:
    return posixpath.basename(key.removeprefix(PATH_ID))


def _end_alike(one: str, other: str) -> bool:
    """Tell whether one path ends with the other, apart from the name of the folder or zip that it came in."""
    short, long = sorted((key.removeprefix(PATH_ID).split("/") for key in (one, other)), key=len)
    tail = short[1:] or short
    return long[-len(tail) :] == tail
