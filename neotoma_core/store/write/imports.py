"""Writes a staged file as one change, and reports on it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.entries.changes import Source, Withheld
from neotoma_core.model.records import Draft
from neotoma_core.model.uploads import shown_path
from neotoma_core.model.values.text import Json, counted
from neotoma_core.model.values.types import elements
from neotoma_core.results import ImportReport, NameMatch, Overwrite, Page, Problem, SourceFile
from neotoma_core.results.imports import discards, notice, warn
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import blobs, chain, changes
from neotoma_core.store.log.chain import Logged
from neotoma_core.store.log.past import entries_at
from neotoma_core.store.query import names
from neotoma_core.store.query.reader import Window
from neotoma_core.store.reimport.repeats import REPEAT, Repeats
from neotoma_core.store.write import edits
from neotoma_core.store.write.recorder import Recorder
from neotoma_core.store.write.tombstones import Tombstones, erasures
from neotoma_core.store.write.writer import Writer

_SAMPLES = 5
MAX_LISTED = 200
"""How many problems and overwritten values a report spells out. It counts them all."""


def earlier_import(
    db: Database, content_hash: str, entity_type: str | None, account: str | None
) -> ImportReport | None:
    """Report on an import of the same bytes that still stands, if there is one."""
    rows = db.execute(
        "select sources.seq, change from sources join changes on changes.id = change"
        " where hash = ?1 and not undone and (?2 is null or type is null or type = ?2) order by sources.seq desc",
        (content_hash, entity_type),
    )
    found = ((chain.payload_at(db, seq), ids.change_id(number)) for seq, number in rows.fetchall())
    source, change = next(((one, by) for one, by in found if account in (None, one.get("account"))), ({}, ""))
    if not source:
        return None
    count = source["rows"]
    report = ImportReport(
        change_id=change, file=source["name"], format=source["format"], encoding=source["encoding"], total=count,
        skipped=count, unchanged=count, columns=source["columns"], repeated=True,
        choices=source["choices"] | ({"type": source["type"]} if source.get("type") else {}),
    )  # fmt: skip
    cause = f"These bytes were already imported as {shown_path(source['name'])} in {change}, so nothing changed."
    warn(report, notice(cause, code="already_imported", file=source["name"], change_id=change))
    if not blobs.is_kept(db, content_hash) and erasures(db):
        warn(report, "This names an entity that was erased, and which stays erased.")
    return report


def newest_hashes(db: Database) -> dict[str, str]:
    """Return the hash of the bytes that were last imported under each name."""
    sql = "select json_extract(body, '$.name'), hash from sources join payloads using (seq)"
    return dict(db.execute(f"{sql} join changes on changes.id = change where not undone order by sources.seq"))


def hashes_of(db: Database, change_id: str) -> set[str]:
    """Return the hashes of the files of one import."""
    return set(db.column("select hash from sources where change = ?", (ids.number_of(change_id, "chg"),)))


def note_left_out(report: ImportReport, place: str, line: int, reason: str, *, is_meant: bool = False) -> None:
    """Count a row that gives no record, and list it if it should have given one."""
    report.skipped += 1
    if not is_meant:
        report.unreadable += 1
        if len(report.problems) < MAX_LISTED:
            report.problems.append(Problem(place=place, line=line, reason=reason))


def write(
    writer: Writer,
    sources: list[dict[str, Json]],
    parts: Iterable[tuple[str, int, bytes]],
    drafts: Callable[[], Iterator[tuple[Draft, bool]]],
    joins: Iterable[tuple[str, str, str, dict[str, Json]]],
    report: ImportReport,
    progress: Callable[[Iterator[tuple[Draft, bool]]], Iterator[tuple[Draft, bool]]],
    unkept: set[str],
) -> None:
    """Store the bytes, records and links of some files, and fill in the report. One without a format was refused.

    The bytes whose hashes are `unkept` may hold secrets.
    """
    tombstones, withheld = Tombstones(writer), set[str]()
    repeats = Repeats(writer, sources, drafts)
    old_links = repeats.of_links(joins)
    seqs = [writer.add(Source(**one | repeats.of(at))) if "format" in one else 0 for at, one in enumerate(sources)]
    counts, types, preserved, recorder = Counter[str](), Counter[str](), Counter[str](), Recorder(writer)
    for given, is_extra in progress(repeats.rows(recorder.rows.arranged)):
        file = given.notes["source"]
        given.notes["source"], repeated = seqs[file], given.notes.pop(REPEAT, None)
        draft = None if repeated is None and tombstones.had_row(given) else tombstones.screened(given)
        if draft is not given:
            withheld.add(sources[file]["hash"])
        if draft is None:
            counts["erased"] += 1
            report.skipped += not is_extra
            continue
        if is_extra and _is_named_already(writer, draft):
            continue
        try:
            outcome, before = repeats.write(recorder, draft, file, repeated)
        except NeotomaError as error:
            report.total += is_extra
            place, line, *_ = draft.notes["place"]
            note_left_out(report, place, line, str(error))
            continue
        counts["created" if outcome["created"] else "updated" if outcome["changed"] else "unchanged"] += not is_extra
        counts["overruled"] += bool(outcome.get("overruled"))
        counts["deleted"] += bool(outcome.get("deleted"))
        types[outcome["type"]] += not is_extra or outcome["created"]
        if "preserved" in outcome:
            preserved.update(outcome["preserved"])
        if not outcome["created"] and outcome["changed"]:
            _note_overwrites(report, writer, outcome, before)
        if outcome.get("by_name") and not is_extra:
            _note_name_match(report, outcome, draft.notes["place"][0])
        if len(report.samples) < _SAMPLES and not is_extra:
            report.samples.append(draft.fields | {"entity_type": outcome["type"]})
        writer.pause()
    for at, (from_key, relation, to_key, notes) in enumerate(joins):
        try:
            if seqs[notes["source"]]:
                is_new = at not in old_links and edits.link_once(writer, from_key, relation, to_key)
                counts["created" if is_new else "unchanged"] += 1
        except NeotomaError as error:
            place, line, *_ = notes["place"]
            note_left_out(report, place, line, str(error))
        writer.pause()
    blobs.put(writer.db, (part for part in parts if part[0] not in withheld))
    for content_hash in sorted(withheld | unkept):
        writer.add(Withheld(hash=content_hash))
    if withheld:
        skipped = f"{counted(counts['erased'], 'record')} about it and " if counts["erased"] else ""
        warn(
            report,
            f"This names an entity that was erased. Left out: {skipped}any refs to it. The file's bytes are not kept.",
        )
    if not (types or withheld or report.unchanged):
        raise nothing_readable(report)
    report.created, report.updated = counts["created"], counts["updated"]
    report.unchanged, report.skipped = report.unchanged + counts["unchanged"], report.skipped + counts["unchanged"]
    report.types, report.preserved = dict(types), dict(preserved)
    for file, rows in repeats.respelt().items() if report.created else ():
        name = sources[file]["name"]
        cause = (
            f"{name} looks like the same data as an earlier import: in {counted(rows, 'row')}, only the spelling of "
            "dates, numbers or capitals differs. Such rows count as new, so they may be there twice. If so, keep only "
            "one of the two imports."
        )
        warn(report, notice(cause, code="respelt_rows", file=name, rows=rows))
    if counts["overruled"]:
        warn(report, f"{counted(counts['overruled'], 'row')} disagreed with a correction, which stands.")
    if counts["deleted"]:
        warn(report, f"{counted(counts['deleted'], 'row')} went to deleted entities, which stay hidden.")


def _is_named_already(writer: Writer, draft: Draft) -> bool:
    """Tell whether a record only gives a display name for an address whose contact has a name, which then stands."""
    if draft.type != "contact" or draft.fields.keys() != {"name", "email"} or type(draft.fields["email"]) is not str:
        return False
    found = names.called(writer.entities, draft.fields["email"], ["contact"], limit=1)
    return bool(found) and "name" in found[0].snapshot.fields


def nothing_readable(report: ImportReport) -> NeotomaError:
    """Return the refusal of a file in which no row could be read."""
    if report.discarded and not report.problems:
        cause = f"{report.file} holds only what is left out: {discards(report)}. Restore it there, and export it again."
        return NeotomaError(cause, code="no_records", discarded=report.discarded)
    if not report.problems:
        return NeotomaError(f"{report.file} holds no records. Check that it is the file you meant.", code="no_records")
    first = report.problems[0]
    return NeotomaError(f"No row of {report.file} could be read. The first fault is in {first.place}: {first.reason}")


def _note_name_match(report: ImportReport, outcome: dict[str, Json], place: str) -> None:
    report.matched_by_name += 1
    if len(report.name_matches) < MAX_LISTED:
        about = {"entity_id": outcome["id"], "entity_name": outcome["name"], "entity_type": outcome["type"]}
        report.name_matches.append(NameMatch(place=place, **about))


def _note_overwrites(
    report: ImportReport, writer: Writer, outcome: dict[str, Json], before: Mapping[str, Json]
) -> None:
    after = writer.entities.known(outcome["id"]).snapshot.fields
    for field in outcome["changed"]:
        if any(value not in elements(after.get(field)) for value in elements(before.get(field))):
            report.overwritten += 1
            if len(report.overwrites) < MAX_LISTED:
                values = {"field": field, "before": before[field], "after": after.get(field)}
                about = {"entity_id": outcome["id"], "entity_name": outcome["name"], "entity_type": outcome["type"]}
                report.overwrites.append(Overwrite(**about, **values))


def origin_of(db: Database, observation_id: object) -> tuple[dict[str, Json], str, dict[str, Json] | None]:
    """Return an observation's payload, its actor, and the entry of the file that it came from, if it came from one."""
    found = entries_at(db, "(?)", (ids.number_of(observation_id, "obs"),))
    if not found:
        raise ids.missing("obs", str(observation_id))
    payload = dict(found[0].payload)
    actor = db.value("select actor from changes where id = ?", (found[0].change,))
    return payload, actor, chain.payload_at(db, payload["source"]) if "source" in payload else None


def source_entry(db: Database, source_id: object) -> Logged:
    """Return the log entry of an imported file."""
    seq = ids.number_of(source_id, "src")
    found = [entry for entry in chain.entries(db, seq, seq) if entry.kind == "source"]
    if not found:
        raise ids.missing("src", str(source_id))
    return found[0]


def sources(db: Database, window: Window) -> Page[SourceFile]:
    """Return the imported files, newest first."""
    seqs = db.column("select seq from sources order by seq desc limit ? offset ?", window)
    items = [changes.file_at(db, seq) for seq in seqs]
    return Page[SourceFile](items=items, total=db.value("select count(*) from sources"), offset=window.offset)
