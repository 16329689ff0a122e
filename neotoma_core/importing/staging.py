"""Reads the files of an import into temporary files, so that their size does not matter and no lock is held."""

import hashlib
import marshal
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property, partial
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, TypeAlias, cast

from neotoma_core import clock, importers
from neotoma_core.errors import NeotomaError
from neotoma_core.importers import Join, Options, Parsed, Row, Unread
from neotoma_core.importers.bundles import Bundle, Member
from neotoma_core.importers.notes.tasks import CHECKBOX
from neotoma_core.importers.reading import FormerIds, LocalId
from neotoma_core.importing import earlier_options, other_choices, remembered
from neotoma_core.importing.matching import listed_tasks, stored_ids, table_ids
from neotoma_core.importing.matching.continued_chats import answered, moved_to, overlapped
from neotoma_core.model.documents import ATTACHMENTS
from neotoma_core.model.records import Draft, draft_of
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, counted
from neotoma_core.model.values.times import DAY
from neotoma_core.model.vault.names import PATH_ID
from neotoma_core.results import ImportReport
from neotoma_core.results.imports import notice, warn
from neotoma_core.store import (
    Reader,
    Session,
    Spoken,
    Writer,
    blobs,
    catalog,
    document_type,
    heard_already,
    imports,
    write_order,
)

Rows: TypeAlias = Iterator[tuple[Draft, bool]]
"""Records, each with whether it is an extra."""

_IN_MEMORY = 1 << 20


class Spool:
    """A list that is written once and read once, and goes to a temporary file when it grows."""

    def __init__(self, stack: ExitStack) -> None:
        self._file = stack.enter_context(SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115

    def add(self, item: Any) -> None:
        data = marshal.dumps(item)
        self._file.write(len(data).to_bytes(4) + data)

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        while size := self._file.read(4):
            yield marshal.loads(self._file.read(int.from_bytes(size)))


class Staging:
    """The sources, records and links of one import. Until they are written, a record's `source` counts the sources."""

    def __init__(
        self,
        session: Session,
        stack: ExitStack,
        options: Options,
        as_of: int | None,
        name: str,
        own: Mapping[str, Options],
        replaced: Collection[str] = (),
    ) -> None:
        """`own` has the options of some files or folders, by their paths within the import."""
        self._own, self._choices = own, remembered.Choices(session, replaced)
        self._session, self._stack, self.options, self._as_of = session, stack, options, as_of
        with session.db.transaction():
            self.catalog = catalog.current(session.db)
        self.entity_type = options.entity_type and self.catalog.lens(options.entity_type).type
        self.report = ImportReport(change_id=None, file=name, format="")
        self.sources: list[dict[str, Json]] = []
        self.repeats: list[ImportReport] = []
        self.parts, self.joins = Spool(stack), Spool(stack)
        self.spools: dict[tuple[bool, int, str], Spool] = {}
        self.size = 0
        self.replaced = replaced
        """The earlier imports that this one takes the place of."""
        self.read_otherwise: set[str] = set()
        """The earlier imports of these bytes that the options would have read differently."""
        self.seen: set[str] = set()
        self.unkept: set[str] = set()
        """The hashes of the files whose bytes are not stored."""
        self.is_reverting = False
        self.document_type: str | None = None
        """The type of the documents, once there is one."""
        self._hints: dict[int, dict[str, FormerIds | LocalId]] = {}
        self._tables: dict[table_ids.Table, None] = {}
        """The tables that have short ids."""
        self._sheets: dict[tuple[int, str], str] = {}
        self._table_ids: table_ids.TableIds | None = None
        self._paths: dict[str, set[str]] = {}
        self._renamed: dict[str, str] = {}
        """The id that a note gets, by the one that it leaves."""
        self._cells: dict[int, stored_ids.Cells] = {}
        self._replacing: dict[tuple[int | None, str], dict[str, Json]] = {}
        """By file and id, the parts of a draft that change. A field that is None is cleared unless the row has it."""
        self._sessions: dict[tuple[int | None, str], str] = {}
        self._outdated: set[tuple[int | None, str]] = set()
        self._hashes: set[str] = set()
        self._formats: dict[str, None] = {}
        self._encodings: dict[str, None] = {}

    def add(self, bundle: Bundle, member: Member) -> None:
        """Read one file, unless the store has its bytes. If it is refused, its staged rows are never written."""
        with member.opened() as stream:
            beside = partial(bundle.beside, member)
            read = partial(importers.read, stream, member.name, catalog=self.catalog, beside=beside)
            options = self._options_of(member)
            entity_type = options.entity_type and self.catalog.lens(options.entity_type).type
            # A file that is over its limit is refused before it is hashed.
            reading = self._choices.reading(read, options, member.name) if stream.seek(0, 2) > 100_000_000 else None
            content_hash = _hash_of(stream)
            with (db := self._session.db).transaction():
                earlier = imports.earlier_import(db, content_hash, entity_type, options.account)
            self.seen.add(content_hash)
            is_back = earlier and not bundle.is_one and self._is_changed_back(member.name, earlier, content_hash)
            if is_back or (earlier and self._lacks_rows(earlier, member.name, stream)):
                self.is_reverting = True
            elif earlier and earlier.change_id not in self.replaced:
                if other_choices.may_differ(options, earlier, entity_type):
                    if bundle.is_one:
                        self.options = options = other_choices.completed(options, earlier)
                    again = self._choices.reading(read, options, member.name).parsed
                    next(again.rows, None)  # Some readers settle the encoding only then.
                    if other_choices.differ(options, again, earlier, entity_type):
                        self.read_otherwise.add(earlier.change_id or "")
                self.repeats.append(earlier)
                return
            parsed, options, kept, logged = reading or self._choices.reading(read, options, member.name)
            if parsed.format == "ics":
                with self._session.reading() as reader:
                    parsed = earlier_options.reading(reader, read, options, parsed)
            if parsed.overlap:
                with self._session.reading() as reader:
                    if key := overlapped(reader, parsed.overlap):
                        parsed.rows, parsed.choices["conversation"] = parsed.overlap.rows(key), key
            # The search reads the id of every stored message, which is too slow for each mail of a folder.
            if parsed.answers and bundle.is_one:
                with self._session.reading() as reader:
                    if conversation := answered(reader, parsed.answers):
                        parsed.rows = moved_to(conversation, parsed.rows)
            source: dict[str, Json] = {"hash": content_hash, "name": member.name, "type": entity_type}
            self.sources.append(source)
            report = ImportReport(change_id=None, file=member.name, format=parsed.format)
            if self._stage(parsed, report):
                self._keep(stream, member.name, content_hash)
                source |= {"size": stream.tell(), "rows": report.total, "format": parsed.format}
                source |= {"encoding": parsed.encoding, "columns": parsed.columns, "choices": parsed.choices | logged}
                self.report.remembered += [kept] if kept else []
                source |= {"account": options.account} if options.account else {}
            elif bundle.is_one or report.unreadable:
                raise imports.nothing_readable(report)
            self._count(report, parsed, "" if bundle.is_one else member.name.partition("/")[2])

    def _options_of(self, member: Member) -> Options:
        path = member.name.partition("/")[2]
        while path and path not in self._own:
            path = path.rpartition("/")[0]
        return self._own.get(path, self.options)

    def _is_changed_back(self, name: str, earlier: ImportReport, content_hash: str) -> bool:
        """Tell whether a note of a folder has had other bytes since it had these."""
        return earlier.format in ("markdown", "text") and self._newest_hashes.get(name, content_hash) != content_hash

    def _lacks_rows(self, earlier: ImportReport, name: str, stream: BinaryIO) -> bool:
        """Tell whether a file gives records that an earlier release did not read from it."""
        if earlier.format not in ("mbox", "eml"):
            return self._lacks_tasks(earlier, name, stream)
        if ATTACHMENTS in earlier.choices:
            return False
        rows = importers.read(stream, name, Options(), self.catalog).rows
        return any(isinstance(row, Row) and row.is_document for row in rows)

    def _lacks_tasks(self, earlier: ImportReport, name: str, stream: BinaryIO) -> bool:
        """Tell whether a note has checkboxes that were not read as tasks, as versions before this one did not."""
        is_plain_note = earlier.format in ("markdown", "text") and earlier.choices.get("type", "note") == "note"
        if not is_plain_note or earlier.total > 1 or self.entity_type not in (None, "note"):
            return False
        stream.seek(0)
        if not CHECKBOX.search(stream.read().decode("latin-1")):
            return False
        return len(list(importers.read(stream, name, self.options, self.catalog, lambda _: None).rows)) > 1

    @cached_property
    def _newest_hashes(self) -> dict[str, str]:
        with (db := self._session.db).transaction():
            return imports.newest_hashes(db)

    def _stage(self, parsed: Parsed, report: ImportReport) -> int:
        """Spool a file's records and links, and return how many there are."""
        now, zone, staged = clock.now(), self._session.author.zone, 0
        # A revision or sending time from a wrong clock should not cost its record, as a column of that name would.
        horizon = now if "observed_at" in parsed.columns else 2**62
        for row in parsed.rows:
            report.total += isinstance(row, Unread | Join) or not row.is_extra
            if isinstance(row, Unread):
                imports.note_left_out(report, row.place.label, row.place.line, row.reason, is_meant=row.is_meant)
                if row.folder:
                    report.discarded[row.folder] = report.discarded.get(row.folder, 0) + 1
                continue
            notes: dict[str, Json] = {"source": len(self.sources) - 1, "place": row.place.logged}
            if isinstance(row, Join):
                self.joins.add((row.from_key, row.relation, row.to_key, notes))
                staged += 1
                continue
            if row.is_document:
                self.document_type = self.document_type or document_type.name_in(self._session.db)
                row.record["entity_type"] = self.document_type
            try:
                draft = draft_of(row.record, zone, horizon, notes | ({"typed": row.typed} if row.typed else {}))
            except NeotomaError as error:
                report.total += row.is_extra
                imports.note_left_out(report, row.place.label, row.place.line, str(error))
                continue
            if type(key := draft.fields.get(EXTERNAL_ID)) is str:
                if row.id_hint:
                    self._hints.setdefault(notes["source"], {})[key] = row.id_hint
                elif key.startswith(PATH_ID) and not parsed.columns and draft.type != "task":
                    self._paths.setdefault(self.catalog.lens(draft.type or "").type, set()).add(key)
            if row.session:
                self._sessions[notes["source"], _id_of(draft)] = row.session
            if parsed.columns and row.sheet:
                self._sheets[notes["source"], row.place.label] = row.sheet
            if parsed.columns and table_ids.short_id(draft.fields, self.catalog.lens(draft.type or "")):
                self._tables[self._table_of(draft)] = None
            order = write_order(draft.type or "", self.catalog)
            spool = self.spools.get(order) or self.spools.setdefault(order, Spool(self._stack))
            is_dated = draft.at is not None and draft.at <= (now + DAY if horizon == now else now)
            spool.add((tuple(draft if is_dated else draft._replace(at=self._as_of)), row.is_extra))
            staged += 1
        self.size += staged
        return staged

    def _keep(self, stream: BinaryIO, name: str, content_hash: str) -> None:
        copied = hashlib.sha256()
        for number, part in enumerate(blobs.packed(stream, copied.update)):
            if content_hash not in self._hashes:
                self.parts.add((content_hash, number, part))
        if copied.hexdigest() != content_hash:
            raise NeotomaError(f"{name} changed while it was being read. Import it again once it is complete.")
        self._hashes.add(content_hash)

    def _count(self, part: ImportReport, parsed: Parsed, name: str) -> None:
        """Add one file's counts to the import's, with its name in front of what does not name it."""
        report, prefix = self.report, f"{name}: " if name else ""
        report.total += part.total
        report.skipped += part.skipped
        report.unreadable += part.unreadable
        report.discarded = dict(Counter(report.discarded) + Counter(part.discarded))
        report.columns |= parsed.columns
        report.choices |= parsed.choices
        report.balances += parsed.balances
        if part.total:
            self._formats[parsed.format] = self._encodings[parsed.encoding] = None
            report.format, report.encoding = ", ".join(self._formats), ", ".join(filter(None, self._encodings))
        for warning in parsed.warnings[: imports.MAX_LISTED - len(report.warnings)]:
            warn(report, warning, prefix="" if part.file in str(warning) else prefix)
        for problem in part.problems[: imports.MAX_LISTED - len(report.problems)]:
            report.problems.append(problem.model_copy(update={"place": prefix + problem.place}))

    def identify(self, reader: Reader) -> None:
        """Settle the ids that depend on what is stored. Call this once, with the write lock held."""
        self._identify_tables(reader)
        if self._sessions:
            self._leave_out_heard(reader)
        hinted: dict[int, list[tuple[Draft, Any]]] = {}
        for draft, _ in self.drafts() if self._hints else ():
            if hint := self._hints.get(draft.notes["source"], {}).get(_id_of(draft)):
                hinted.setdefault(draft.notes["source"], []).append((draft, hint))
        origins = stored_ids.Origins(reader, self.sources)
        for file, rows in sorted(hinted.items()):
            is_local = isinstance(rows[0][1], LocalId)
            self._cells[file] = origins.of_file(rows) if is_local else stored_ids.of_payments(reader, rows)
        for entity_type, own in self._paths.items():
            self._identify_notes(reader, entity_type, own)
        if self.document_type:
            self._cells |= stored_ids.of_edited_files(reader, self.document_type, self.sources)
        if "note" in self._paths and any(order[-1] == "task" for order in self.spools):
            self._identify_tasks(reader)
        if any(order[-1] == "transaction" for order in self.spools):
            self._identify_payments(reader)

    def _identify_notes(self, reader: Reader, entity_type: str, own: Collection[str]) -> None:
        notes = stored_ids.MovedNotes(reader, entity_type, partial(self._has_file, own))
        for draft, _ in self.drafts(entity_type):
            if _id_of(draft) in own and (stored := notes.id_of(draft.fields)) != _id_of(draft):
                self._cells[draft.notes["source"]] = {_id_of(draft): {EXTERNAL_ID: stored}}

    def _has_file(self, own: Collection[str], note_id: str) -> bool:
        """Tell whether a stored note's own file is among those at hand."""
        return note_id in own

    def _identify_payments(self, reader: Reader) -> None:
        from neotoma_core.importing.payments import bookings, other_formats  # These load the readers of tables.

        def payments() -> Iterator[Draft]:
            return (one for one, _ in self.drafts("transaction"))

        def leave_out(rows: Collection[tuple[int | None, str]]) -> int:
            left = sum((one.notes["source"], _id_of(one)) in rows for one in payments()) if rows else 0
            self.size, self.report.skipped = self.size - left, self.report.skipped + left
            self._outdated.update(rows)
            return left

        repeated = other_formats.repeated(reader, self.sources, payments)
        self.report.unchanged += leave_out(repeated.left_out)
        self._replacing |= repeated.changes
        warn(self.report, *repeated.notices)
        outdated, replacing = bookings.bookings(reader, payments)
        left = leave_out(outdated)
        for row, one in replacing.items():
            self._replacing[row] = {"entity_id": one.entity_id, "fields": dict.fromkeys(one.pending)}
        if booked := left + len(replacing):
            what = counted(booked, "pending payment was replaced by its", "pending payments were replaced by their")
            warn(self.report, f"{what} booking.")

    def _leave_out_heard(self, reader: Reader) -> None:
        """Leave out the turns of transcripts that a hook has stored."""
        turns = (
            Spoken(session, _id_of(one), one.fields["speaker"], one.fields["text"], one.at or 0)
            for one, _ in self.drafts("message")
            if (session := self._sessions.get((one.notes["source"], _id_of(one))))
        )
        keys = heard_already(reader, turns)
        if rows := [row for row in self._sessions if row[1] in keys]:
            self._outdated.update(rows)
            self.size, self.report.skipped = self.size - len(rows), self.report.skipped + len(rows)
            cause = f"Left out: {counted(len(rows), 'turn')} that a hook has stored."
            warn(self.report, notice(cause, code="heard_already", count=len(rows)))

    def _table_of(self, draft: Draft) -> table_ids.Table:
        file = draft.notes["source"]
        return file, self._sheets.get((file, draft.notes["place"][0]), ""), self.catalog.lens(draft.type or "").type

    def _identify_tables(self, reader: Reader) -> None:
        ids = table_ids.TableIds(reader, self.sources)
        types = ids.may_clash(self._tables)
        rows: dict[table_ids.Table, list[Any]] = {table: [] for table in self._tables if table[2] in types}
        for draft, _ in self.drafts() if rows else ():
            table = self._table_of(draft)
            own = (
                table in rows and not draft.entity_id and table_ids.short_id(draft.fields, self.catalog.lens(table[2]))
            )
            if own:
                rows[table].append((own[1], draft.fields))
        for table, said in rows.items():
            warn(self.report, *ids.settle(table, said))
        self._table_ids = ids if ids.moves_any else None

    def _identify_tasks(self, reader: Reader) -> None:
        notes = {one.notes["source"]: _id_of(one) for one, _ in self.drafts("note") if _id_of(one).startswith(PATH_ID)}
        tasks = [one for one, _ in self.drafts("task") if one.notes["source"] in notes]
        for task, entity_id, cells in listed_tasks.identified(reader, notes, tasks, self._renamed):
            file = task.notes["source"]
            self._cells.setdefault(file, {})[_id_of(task)] = cells
            self._replacing[file, cells[EXTERNAL_ID]] = {"entity_id": entity_id}

    def write(self, change: Writer, progress: Callable[[Rows], Rows]) -> None:
        """Write everything that is staged, and fill in the report."""
        imports.write(change, self.sources, self.parts, self.drafts, self.joins, self.report, progress, self.unkept)

    def drafts(self, entity_type: str | None = None) -> Iterator[tuple[Draft, bool]]:
        """Yield the records of the files that were read to their end, each with whether it is an extra."""
        is_plain = not (self._cells or self._outdated or self._replacing or self._table_ids)
        for order, spool in sorted(self.spools.items()):
            for fields, is_extra in spool if entity_type in (None, order[-1]) else ():
                draft = Draft(*fields) if is_plain else self._identified(Draft(*fields))
                if draft and "format" in self.sources[draft.notes["source"]]:
                    yield draft, is_extra

    def _identified(self, draft: Draft) -> Draft | None:
        file = draft.notes["source"]
        if self._table_ids and self.sources[file].get("columns"):
            draft = self._table_ids.applied(draft, self._table_of(draft))
        draft.fields.update(self._cells.get(file, {}).get(_id_of(draft), ()))
        if (row := (file, _id_of(draft))) in self._replacing:
            given = self._replacing[row].get("fields", {})
            fields = given | draft.fields | {key: value for key, value in given.items() if value is not None}
            return draft._replace(**self._replacing[row] | {"fields": fields})
        return None if row in self._outdated else draft


def _id_of(draft: Draft) -> str:
    return str(draft.fields.get(EXTERNAL_ID))


def _hash_of(stream: BinaryIO) -> str:
    position = stream.tell()
    stream.seek(0)
    content_hash = hashlib.file_digest(cast(Any, stream), "sha256").hexdigest()
    stream.seek(position)
    return content_hash
