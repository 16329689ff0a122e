"""Brings the store up to date with the files of one watch that have changed."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import cast

from neotoma_core import clock
from neotoma_core.cancelling import refuse_if_cancelled
from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.importers.bundles import Member, bundle_of, bundle_of_part
from neotoma_core.importers.bundles.zips import Opener, plain_file
from neotoma_core.importing import pipeline
from neotoma_core.importing.options import from_arguments
from neotoma_core.importing.watching import renames, transcripts
from neotoma_core.importing.watching.reading import Context, WatchedStaging, row_key
from neotoma_core.importing.watching.scanning import Found, is_as_found, key_of
from neotoma_core.model import ids
from neotoma_core.model.values.text import Json
from neotoma_core.model.vault.names import DOCUMENTS, PATH_ID
from neotoma_core.results import ImportReport
from neotoma_core.store import Known, Session, Watched, blobs, imports, lookups, settings, tombstones, undone

_NOTES = ("markdown", "text", "pdf")
_RECENT = 10 * 60 * 10**6
"""For so long after a file has vanished, one that is only like it may be its new form."""
_MOVED = [0, 0, 0, 0]
"""The stamp of a file that is yet to be imported under its new path."""


class Files:
    """One pass over a watch. `known` is kept up to date, and `changed` has the keys that are to be saved."""

    def __init__(self, session: Session, watch: Watched, found: dict[str, Found], known: dict[str, Known]) -> None:
        self._session, self._db, self._watch, self._found, self.known = session, session.db, watch, found, known
        self.changed: set[str] = set()
        self.renamed = {key for key, one in known.items() if one.stamp == _MOVED}
        self._hashes: dict[str, str] = {}
        self._undone_rows: dict[int, dict[int, set[int]]] = {}

    def find_renames(self, due: Collection[str]) -> None:
        """Hand what is known of each renamed file over to its new path."""
        new = {key: self._found[key] for key in due if key not in self.known and self._hash(key)}
        inodes, now = {file.inode for file in new.values()}, clock.now()
        gone = {}
        for key, one in self.known.items() if new else ():
            # Another file may have taken the old path already, as a second "Untitled" does.
            file = self._found.get(key)
            if not file or (file.inode != one.stamp[3] and one.stamp[3] in inodes and self._hash(key) != one.hash):
                with self._db.transaction():
                    source = undone.at(self._db, one.source)
                is_recent = one.state != "empty" and now - (one.vanished_at or now) < _RECENT
                name = source.name if source else ""
                gone[key] = renames.Gone(name, one.hash, one.stamp[3], is_recent, partial(self._start, one))
        for key, old in renames.paired(new, self._hashes, gone, self._found).items():
            self.known[key] = self._moved(self.known.pop(old), old)
            self.changed |= {key, old}
            self.renamed.add(key)

    def _moved(self, one: Known, old: str) -> Known:
        with self._session.reading() as reader:
            source = undone.at(self._db, one.source)
            note = one.note or (lookups.note_of(reader, source.name) if source and source.format in _NOTES else "")
        is_erased = one.state == "erased" or self._is_erased(one, source.name if source else "")
        state = "erased" if is_erased else one.state
        return replace(one, stamp=_MOVED, state=state, note=note, former=[*one.former, old], vanished_at=0)

    def _start(self, one: Known) -> bytes | None:
        with self._session.reading() as reader:
            source = undone.at(self._db, one.source)
            if one.state == "erased" or self._is_erased(one, source.name if source else ""):
                return None
            if source and blobs.is_kept(self._db, source.hash):
                return next(blobs.parts_of(self._db, source.hash), b"")[: renames.START]
            note = reader.entities.surviving(one.note)
            return str(note.snapshot.fields.get("text", "")).encode()[: renames.START] if note else b""

    def take(self, key: str) -> ImportReport | None:
        """Import a file if it has news, and note what became of it. One that has changed again is left."""
        refuse_if_cancelled()
        file, before = self._found[key], self.known.get(key) or Known([])
        content_hash = self._hash(key)
        if not is_as_found(file):
            return None
        answers = {"answers": before.said["answers"]} if "answers" in before.said else {}
        one = replace(before, stamp=file.stamp, hash=content_hash, vanished_at=0)
        report, is_same = None, bool(content_hash) and content_hash == before.hash and before.state != "retry"
        # A note is known by its path, and a problem by its file's name.
        if not is_same or (key in self.renamed and (one.note or "problem" in one.said)):
            one.said = answers
            try:
                report = self._news(key, one, before.hash)
            except Exception as error:  # Whatever one file does to its reader, the others are read.
                self._note_problem(file, one, error)
        self.known[key] = one
        self.changed.add(key)
        return report

    def _news(self, key: str, one: Known, old_hash: str) -> ImportReport | None:
        file = self._found[key]
        if (one.state == "erased" and one.source) or self._is_erased(one, file.name):
            one.state = "erased"
            return None
        if not file.stamp[0] or file.name in self._aside:
            one.state = "empty"
            return None
        options, as_of = from_arguments(self._watch.options | one.said.get("answers", {}), self._session.author.zone)
        with self._db.transaction():
            same = undone.with_hash(self._db, one.hash)
            standing = [source for source in same if not source.is_undone]
            is_stored = standing and imports.earlier_import(self._db, one.hash, None, options.account)
        one.state = "imported"
        if same and not standing:
            one.source = same[0].seq
            return None
        if is_stored and not self._is_other_note(key, one, standing, old_hash):
            one.source = next((source for source in standing if source.name == file.name), standing[0]).seq
            return None
        with self._db.transaction():
            excluded = settings.load(self._db).excluded_folders
        undone_rows = partial(self._rows_undone, {key, *one.former})
        context = Context(Path(file.path), file.name, self._siblings, excluded, undone_rows)
        context.renamed_note = one.note if one.former else ""
        is_alone = file.name == self._watch.name
        with (
            bundle_of(Path(self._watch.path), None) if is_alone else bundle_of_part(self._siblings[file.name]) as bundle
        ):
            try:
                report = pipeline.run(
                    self._session, bundle, options, {}, as_of, False, None, partial(WatchedStaging, context)
                )
            except NeotomaError as error:
                if error.code == "no_records" and context.is_known:
                    return None
                raise
        with self._session.reading() as reader:
            one.source = undone.first_of(self._db, ids.number_of(report.change_id, "chg")) if report.change_id else 0
            if context.note and (note := lookups.with_id(reader.entities, *context.note)):
                one.note = note.id
        return None if report.repeated else report

    def _is_other_note(self, key: str, one: Known, standing: list[undone.LoggedFile], old_hash: str) -> bool:
        """Tell whether stored bytes are news all the same: a note that changed back, was copied or was renamed."""
        name, source = self._found[key].name, standing[0]
        if source.format not in _NOTES or name == self._watch.name:
            return False
        if key in self.renamed or (one.source and old_hash != one.hash):
            return True
        if any(one.name == name for one in standing):
            return self._newest_hashes.get(name, one.hash) != one.hash
        if self._is_erased(Known([]), source.name, source.hash):
            one.state = "erased"
            return False
        if source.name not in self._siblings and source.name.startswith(f"{self._watch.name}/"):
            with self._session.reading() as reader:  # It was renamed between its import and its watch.
                one.note, one.former = lookups.note_of(reader, source.name), [key_of(self._watch, source.name)]
            return True
        return source.name in self._siblings

    def _is_erased(self, one: Known, name: str, content_hash: str = "") -> bool:
        """Tell whether the note that a file gave is erased. The erase may have taken its source's name too."""
        with self._session.reading() as reader:
            erased = tombstones.erasures(self._db)
            if not erased or reader.entities.surviving(one.note):
                return False
            if any(one.note == tombstone["id"] for tombstone in erased):
                return True
            source = undone.at(self._db, one.source)
            dropped = content_hash or (source.hash if source and source.format in _NOTES else "")
            if lookups.note_of(reader, name):
                return False
            notes = [tombstone for tombstone in erased if tombstone["type"] in DOCUMENTS]
            return tombstones.have_id(erased, f"{PATH_ID}{name}") or any(dropped in one["files"] for one in notes)

    def _note_problem(self, file: Found, one: Known, error: Exception) -> None:
        if isinstance(error, OSError):
            error = NeotomaError(f"{file.name} cannot be read: {error.strerror}. Check its permissions and the disk.")
        elif not isinstance(error, NeotomaError):
            error = NeotomaError(f"{file.name} cannot be read ({type(error).__name__}). Save it again.")
        if error.code == "cancelled" or error.details.get("path") == str(self._db.path):
            raise error  # The store's fault, and not the file's.
        if error.code == "no_records":
            one.state = "empty"
        elif error.code == "excluded":
            one.state, one.said = "excluded", {"name": file.name}
        else:
            problem: dict[str, Json] = {part: getattr(error, part) for part in ("code", "cause", "fix", "details")}
            one.state = "waiting" if isinstance(error, NeedsChoice) else "failed"
            one.said |= {"name": file.name, "problem": problem}

    def _rows_undone(self, keys: Collection[str], name: str, file_format: str) -> set[int]:
        """Return the undone rows of a file under any of its names. A resumed chat repeats other transcripts too."""
        found, own = set[int](), {*keys, key_of(self._watch, name)}
        with self._db.transaction():
            sources = self._undone_by_key(own, file_format)
            for source in sources:
                if source.change not in self._undone_rows:
                    by_source = self._undone_rows[source.change] = {}
                    for seq, cells in undone.rows(self._db, source.change):
                        by_source.setdefault(seq, set()).add(row_key(cells))
                found |= self._undone_rows[source.change].get(source.seq, set())
        return found

    def _undone_by_key(self, keys: Collection[str], file_format: str) -> list[undone.LoggedFile]:
        shared = [file_format] if file_format in transcripts.FORMATS else []
        return [source for key in (*keys, *shared) for source in self._undone.get(key, ())]

    @cached_property
    def _undone(self) -> Mapping[str, list[undone.LoggedFile]]:
        """The undone sources, by the keys of their names and by their formats."""
        found: dict[str, list[undone.LoggedFile]] = {}
        for source in undone.files(self._db):
            for key in (key_of(self._watch, source.name), source.format):
                found.setdefault(key, []).append(source)
        return found

    @cached_property
    def _newest_hashes(self) -> dict[str, str]:
        with self._db.transaction():
            return imports.newest_hashes(self._db)

    @cached_property
    def _siblings(self) -> dict[str, Member]:
        return {
            file.name: Member(file.name, cast(Opener, partial(open, file.path, "rb"))) for file in self._found.values()
        }

    @cached_property
    def _aside(self) -> set[str]:
        from neotoma_core.importers.bundles.layouts import own_files  # Loaded late, since most refreshes read nothing.

        return own_files([plain_file(*member) for member in self._siblings.values()])

    def _hash(self, key: str) -> str:
        """Return the hash of a file's bytes, or nothing if they cannot be read, which its import then reports."""
        if key not in self._hashes:
            try:
                with Path(self._found[key].path).open("rb") as stream:
                    self._hashes[key] = hashlib.file_digest(stream, "sha256").hexdigest()
            except OSError:
                self._hashes[key] = ""
        return self._hashes[key]
