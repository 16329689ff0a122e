"""Keeps erased entities out of later imports."""

from itertools import product

from neotoma_core.model.documents import ATTACHED_TO, CONTENT_ID
from neotoma_core.model.identity import Marks, marks_held, marks_said, match_key, match_name
from neotoma_core.model.records import Draft
from neotoma_core.model.redaction import (
    DATE,
    ROW,
    TITLE,
    date_marks,
    fingerprint,
    has_sender,
    is_erased,
    row_mark,
    speaker_key,
    title_mark,
)
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Catalog, Lens, LensField, ref_text
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import elements, exact_key
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import chain
from neotoma_core.store.query import names
from neotoma_core.store.write.writer import Writer


def erasures(db: Database) -> list[dict[str, Json]]:
    """Return the payload of every erase, oldest first."""
    seqs = db.column("select seq + 1 from changes where kind = 'erase' order by id")
    return [chain.payload_at(db, seq) for seq in seqs]


def have_id(erased: list[dict[str, Json]], external_id: str) -> bool:
    """Tell whether any of some erases was of an entity with an `external_id`."""
    key = exact_key(external_id)
    return any(fingerprint(one["salt"], EXTERNAL_ID, key) in one["marks"].get(EXTERNAL_ID, ()) for one in erased)


class Tombstones:
    """The hashes of the names, keys and rows of erased entities."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._erased: list[dict[str, Json]] = [
            one | {"marks": {field: set(hashes) for field, hashes in one["marks"].items()}}
            for one in erasures(writer.db)
        ]
        self._catalog: Catalog = writer.catalog
        self._has_dates = any(DATE in one["marks"] for one in self._erased)
        self._met: set[tuple[int, str]] = set()

    def had_row(self, draft: Draft) -> bool:
        """Tell whether a row that no standing entity accounts for gave an erased one.

        An erased row answers for one row of each file, so that a further equal row is new.
        """
        if not self._erased:
            return False
        lens = self._catalog.lens(draft.type or "")
        if not (
            alike := [one for one in self._erased if ROW in one["marks"] and self._catalog.lens(one["type"]) is lens]
        ):
            return False
        marks = {row_mark(draft.fields), row_mark(draft.fields | draft.notes.get("typed", {}))}
        for one, mark in product(alike, marks):
            met = (draft.notes["source"], hashed := fingerprint(one["salt"], ROW, mark))
            if hashed in one["marks"][ROW] and met not in self._met:
                self._met.update((met[0], fingerprint(one["salt"], ROW, form)) for form in marks)
                return True
        return False

    def screened(self, draft: Draft) -> Draft | None:
        """Return a record as it is, or without its refs to erased entities, or None if it is about one."""
        if not self._erased:
            return draft
        lens, fields = self._catalog.lens(draft.type or ""), dict(draft.fields)
        marks = marks_said(lens.read(fields, {}, self._writer.author.zone), lens)
        marks |= date_marks(fields) if self._has_dates else {}
        fitting = (
            one for one in self._erased if self._catalog.lens(one["type"]) is lens and is_erased(one, marks, lens)
        )
        if any(not self._fits_another(one, marks, lens) for one in fitting):
            return None
        for key, field in lens.plan(tuple(fields)):
            if field and field.type == "ref":
                kept = [one for one in elements(fields[key]) if not self._names_erased(ref_text(one), field)]
                if not kept and key == ATTACHED_TO and str(fields.get(EXTERNAL_ID)).startswith(CONTENT_ID):
                    return None  # An erased mail's attachment is a part of it.
                if len(kept) < len(elements(fields[key])):
                    draft.notes.get("typed", {}).pop(key, None)
                    fields = {**fields, key: kept} if kept else {k: v for k, v in fields.items() if k != key}
        if lens.type == "conversation" and self._had_title(fields):
            del fields["title"]
        speaker, sender = speaker_key(fields, lens), lens.field("sent_by")
        if speaker and sender and not has_sender(fields, lens):
            is_erased_one = has_sender(draft.fields, lens) or self._names_erased(ref_text(fields[speaker]), sender)
            if is_erased_one:
                draft.notes.get("typed", {}).pop(speaker, None)
                del fields[speaker]
        return draft if fields == draft.fields else draft._replace(fields=fields)

    def _had_title(self, fields: dict[str, Json]) -> bool:
        """Tell whether a conversation's title is the stand-in that it took from an erased message."""
        titled = (one for one in self._erased if TITLE in one["marks"])
        return any(fingerprint(one["salt"], TITLE, title_mark(fields)) in one["marks"][TITLE] for one in titled)

    def _fits_another(self, tombstone: dict[str, Json], marks: Marks, lens: Lens) -> bool:
        """Tell whether a record that fits an erased entity fits one that is still there as well, or better."""
        entities, name = self._writer.entities, lens.by_name or ""
        if not is_erased(tombstone, {key: marks[key] for key in lens.keys if key in marks}, lens):
            found = match_name(entities.holders(lens.type, name, marks[name][0]), name, marks, lens, entities)
            return found.entity is not None or bool(found.near)
        # Two members of a family may share an email. The name then says whose the record is.
        found = match_key(marks, lens, entities)
        if found.entity is None or name not in marks:
            return False
        is_its_name = marks[name] == marks_held(entities.candidate(found.entity).snapshot, lens).get(name)
        return is_its_name and not is_erased(tombstone, {name: marks[name]}, lens)

    def _names_erased(self, text: str | None, lens_field: LensField) -> bool:
        """Tell whether a ref's text is an erased entity's, and not that of another which is still there."""
        targets = [self._catalog.lens(name) for name in lens_field.definition.targets]
        for tombstone in self._erased if text else ():
            lens = self._catalog.lens(tombstone["type"])
            said = names.marks_of_text(text or "", lens).items() if not targets or lens in targets else ()
            if any(is_erased(tombstone, {field: marks}, lens) for field, marks in said):
                return not names.targets(self._writer.db, self._writer.entities, text or "", lens_field)
        return False
