"""Stages one watched file: as a part of its folder, without its secrets, and without the rows that the owner undid."""

from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import Parsed
from neotoma_core.importers.bundles import Bundle, Member
from neotoma_core.importing.staging import Rows, Staging
from neotoma_core.importing.watching import transcripts
from neotoma_core.model.chats.captured import stand_in_title
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json
from neotoma_core.model.vault.names import PATH_ID
from neotoma_core.results import ImportReport
from neotoma_core.store import Reader, Writer, lookups


def row_key(cells: Mapping[str, Json]) -> int:
    """Return a hash of a row that it keeps when its file is renamed."""
    said = {key: value for key, value in cells.items() if value is not None}
    if str(said.get(EXTERNAL_ID)).startswith(PATH_ID):
        del said[EXTERNAL_ID]
    return hash(orjson.dumps(said, option=orjson.OPT_SORT_KEYS))


def _id_of(draft: Draft) -> str:
    return str(draft.fields.get(EXTERNAL_ID))


def _is_held(reader: Reader, draft: Draft) -> bool:
    """Tell whether a row goes to an entity that has all its values but its id."""
    if not (entity := reader.entities.surviving(draft.entity_id or "")):
        return False
    said = entity.lens.read(draft.fields, {}, reader.zone).values
    return all(entity.snapshot.fields.get(name) == value for name, value in said.items() if name != EXTERNAL_ID)


@dataclass
class Context:
    """What a refresh knows of a file, and what its import finds out."""

    path: Path
    name: str
    siblings: dict[str, Member]
    excluded: Collection[str]
    undone_rows: Callable[[str, str], Collection[int]]
    """Gives the keys of the undone rows that a file of a name and a format may repeat."""
    renamed_note: str = ""
    """The entity that the file gave under another path."""
    note: tuple[str, str] | None = None
    """The type and the id of the record that the whole file gave."""
    is_known: bool = False
    """Whether it has rows that are stored or undone, so that it is not empty if it gives no record."""


class WatchedStaging(Staging):
    """The import of one file of a watch."""

    def __init__(self, context: Context, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._context = context
        self._undone: dict[int, Collection[int]] = {}
        self._titles: dict[int, str] = {}
        self._only_moved: set[str] = set()

    def add(self, bundle: Bundle, member: Member) -> None:
        """Read a file, which may look at the others of its folder."""
        self._member = member
        super().add(replace(bundle, aside=ChainMap(bundle.aside, self._context.siblings)), member)

    def _is_changed_back(self, name: str, earlier: ImportReport, content_hash: str) -> bool:
        # The refresh has looked for these bytes, but not for those in a zip.
        return name == self._context.name or super()._is_changed_back(name, earlier, content_hash)

    def _stage(self, parsed: Parsed, report: ImportReport) -> int:
        if parsed.format in transcripts.FORMATS:
            if self._context.excluded:
                with self._member.opened() as stream:
                    if transcripts.is_from_excluded(stream, self._context.path, self._context.excluded):
                        raise NeotomaError(f"{report.file} is a chat in an excluded folder.", code="excluded")
            parsed.rows = transcripts.masked_rows(parsed.rows)
            self.unkept.add(self.sources[-1]["hash"])
        if undone := self._context.undone_rows(report.file, parsed.format):
            self._undone[len(self.sources) - 1] = undone
        return super()._stage(parsed, report)

    def _keep(self, stream: BinaryIO, name: str, content_hash: str) -> None:
        if content_hash in self.unkept:
            stream.seek(0, 2)
        else:
            super()._keep(stream, name, content_hash)

    def _has_file(self, own: Collection[str], note_id: str) -> bool:
        name = note_id.removeprefix(PATH_ID)
        return note_id in own or any(one in self._context.siblings for one in (name, name.rpartition("#")[0]))

    def _identify_notes(self, reader: Reader, entity_type: str, own: Collection[str]) -> None:
        context, note = self._context, reader.entities.surviving(self._context.renamed_note)
        if note and note.lens.type == entity_type and len(own) == 1:
            (key,), old = own, str(note.snapshot.fields.get(EXTERNAL_ID))
            new = lookups.path_id(reader, entity_type, key, note)
            self._cells[0] = {key: {EXTERNAL_ID: new}}
            if new != old:
                self._replacing[0, new] = {"entity_id": note.id}
                self._renamed[old] = new
        else:
            super()._identify_notes(reader, entity_type, own)
        if len(own) == 1 and self.sources[0]["name"] == context.name:
            (key,) = own
            context.note = entity_type, self._cells.get(0, {}).get(key, {}).get(EXTERNAL_ID, key)

    def identify(self, reader: Reader) -> None:
        """Settle the ids, and then which rows are left out."""
        undone, self._undone = self._undone, {}
        super().identify(reader)
        self._undone = undone
        left = 0
        for draft, is_extra in super().drafts() if undone else ():
            if self._is_undone(draft) and _is_held(reader, draft):
                self._only_moved.add(_id_of(draft))
            if self._is_undone(draft):
                left += not is_extra
            elif not is_extra:
                title = stand_in_title(str(draft.fields.get("text", "")))
                self._titles.setdefault(draft.notes["source"], title)
        self.size, self.report.skipped = self.size - left, self.report.skipped + left
        self._context.is_known = bool(left)

    def write(self, change: Writer, progress: Callable[[Rows], Rows]) -> None:
        """Write the file, unless it is a transcript that has only gained tool use: it would leave an empty change."""
        first = change.next_seq
        super().write(change, progress)
        # Each such file logs its source, and that its bytes are withheld.
        if len(self.unkept) == len(self.sources) and change.next_seq - first == 2 * len(self.sources):
            self._context.is_known = True
            raise NeotomaError(f"{self._context.name} holds nothing new.", code="no_records")

    def drafts(self, entity_type: str | None = None) -> Iterator[tuple[Draft, bool]]:
        """Yield the records that the owner has not undone, and the extras that those need."""
        for draft, is_extra in super().drafts(entity_type):
            if not self._is_undone(draft):
                yield draft, is_extra
            elif is_extra and (title := self._titles.get(draft.notes["source"])) is not None:
                # The title of a transcript tells of the turns that were undone.
                is_transcript = self.sources[draft.notes["source"]]["format"] in transcripts.FORMATS
                yield draft._replace(fields=draft.fields | {"title": title}) if is_transcript else draft, is_extra

    def _is_undone(self, draft: Draft) -> bool:
        undone = self._undone.get(draft.notes["source"])
        # A row that only follows its note's new path brings nothing back.
        return undone is not None and row_key(draft.fields) in undone and _id_of(draft) not in self._only_moved
