"""One import, from a bundle of files to its report."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import Options
from neotoma_core.importers.bundles import Bundle
from neotoma_core.importers.reading import left_out, stops_import
from neotoma_core.importing import other_choices, pictures
from neotoma_core.importing.payments import reread
from neotoma_core.importing.staging import Staging
from neotoma_core.model.documents import TYPES
from neotoma_core.model.values.text import counted, nearest
from neotoma_core.progress import Progress
from neotoma_core.results import ImportReport
from neotoma_core.results.imports import discards, notice, warn
from neotoma_core.store import Reader, Session, Writer, document_type, imports, jsonl, undo, writer

"""Is told how many records are written, and how many there are."""

Item = TypeVar("Item")
_PROGRESS_EVERY = 500


def run(
    session: Session,
    bundle: Bundle,
    options: Options,
    own: Mapping[str, Options],
    as_of: int | None,
    dry_run: bool,
    progress: Progress | None,
    staging: Callable[..., Staging] = Staging,
) -> ImportReport:
    """Import the files of a bundle as one change, leaving out those whose bytes are in the store.

    `own` has the options of the files that do not share `options`.
    """
    db, names = session.db, [*bundle.members, *bundle.pictures]
    for path in own:
        # A file without options may be one that is left out, such as a recording.
        if own[path] != options and not any(f"{name}/".startswith(f"{bundle.name}/{path}/") for name in names):
            raise NeotomaError(f"{bundle.name} has no file {path} to read. Give its path within the folder or zip.")
    if bundle.is_one:
        with bundle.members[bundle.name].opened() as stream:
            if jsonl.is_export(stream):
                return jsonl.take_in(session, stream, bundle.name, dry_run)
    with ExitStack() as stack:
        staged = staging(session, stack, options, as_of, bundle.name, own)
        _stage(staged, bundle)
        if replaced := sorted(staged.read_otherwise):
            with db.transaction():
                other_choices.check_whole(db, replaced, staged.seen, bundle.name)
            staged = staging(session, stack, staged.options, as_of, bundle.name, own, replaced)
            _stage(staged, bundle)
            cause = f"This takes the place of {', '.join(replaced)}, which read the same bytes with other choices."
            warn(staged.report, notice(cause, code="replaces_import", change_ids=replaced))
        report, sources = staged.report, [source for source in staged.sources if "format" in source]
        if not sources:
            return _repeat(staged, bundle)
        with db.transaction(write=True, commit=not dry_run):
            # Again, since another process may have imported the same bytes meanwhile.
            earlier = [imports.earlier_import(db, one["hash"], one["type"], one.get("account")) for one in sources]
            if all(earlier) and not (replaced or staged.is_reverting):
                staged.repeats += filter(None, earlier)
                return _repeat(staged, bundle)
            with writer.change(db, session.author, "import", name=bundle.name, rows=report.total) as change:
                if replaced:
                    undo.undo(change, replaced)
                if staged.document_type:
                    _add_document_type(change, staged.document_type, report)
                staged.identify(reader := Reader(db, session.author.zone))
                warn(report, *reread.notices(reader, staged))
                told = partial(_with_progress, total=staged.size, progress=progress)
                staged.write(change, told)
    report.change_id = None if dry_run else change.id
    if staged.repeats:
        _add_repeats(report, staged.repeats)
        warn(report, f"{counted(len(staged.repeats), 'file was', 'files were')} imported before, and left out.")
    known = staged.catalog.schemas
    for new_type in report.types.keys() - known.keys() - {staged.document_type}:
        if near := nearest(new_type, known):
            warn(report, f"{new_type} is a new type. If you meant {near}, undo this and name that type.")
    return report


def _add_document_type(change: Writer, name: str, report: ImportReport) -> None:
    document_type.add(change, name)
    if name != TYPES[0]:
        warn(report, f"You have a type {TYPES[0]} of your own, which stays as it is. Files are kept as {name}.")


def _stage(staged: Staging, bundle: Bundle) -> None:
    """Stage every file. In a folder or a zip, one that cannot be read is named and passed over."""
    refusals: list[NeotomaError] = []
    to_read = pictures.files_to_read(bundle, staged.entity_type, staged.catalog)
    for member in to_read.values():
        try:
            staged.add(bundle, member)
        except NeotomaError as error:
            if bundle.is_one or stops_import(error):
                raise
            refusals.append(error)
    if not (staged.repeats or any("format" in source for source in staged.sources)):
        cause = f"{bundle.name} holds no file with records that can be read."
        if refusals:
            raise refusals[0].within(f"{cause} The first refusal: ")
        raise NeotomaError(cause, code="no_records", fix="Check that it is the one you meant.", file=bundle.name)
    warn(staged.report, *map(left_out, refusals[:20]))
    if len(refusals) > 20:
        warn(staged.report, f"{counted(len(refusals) - 20, 'more file was', 'more files were')} left out.")
    if counts := staged.report.discarded:
        warn(staged.report, notice(f"Left out: {discards(staged.report)}.", code="discarded", counts=counts))
    if bundle.aside:
        files = counted(
            len(bundle.aside), "file that an export keeps for itself was", "files that exports keep for themselves were"
        )
        cause = f"{files} left out, such as {next(iter(bundle.aside)).partition('/')[2]}."
        warn(staged.report, notice(cause, code="export_files", count=len(bundle.aside)))
    if count := bundle.media + len(bundle.pictures.keys() - to_read.keys()):
        media = counted(count, "picture or recording was", "pictures and recordings were")
        warn(staged.report, f"{media} left out.")


def _repeat(staged: Staging, bundle: Bundle) -> ImportReport:
    """Report on an import of which every file is in the store already."""
    report = staged.repeats[0].model_copy(update={"total": 0, "skipped": 0, "unchanged": 0})
    _add_repeats(report, staged.repeats)
    if not bundle.is_one:
        report.file, report.warnings, report.notices = bundle.name, [], []
        warn(report, f"{bundle.name} was already imported, so nothing changed.")
    return report


def _add_repeats(report: ImportReport, repeats: list[ImportReport]) -> None:
    rows = sum(one.total for one in repeats)
    report.total, report.skipped, report.unchanged = report.total + rows, report.skipped + rows, report.unchanged + rows


def _with_progress(items: Iterator[Item], total: int, progress: Progress | None) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        if progress and done % _PROGRESS_EVERY == 0 and done < total:
            progress(done, total)
    if progress:
        progress(total, total)
