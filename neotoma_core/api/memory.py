"""Memory: the one door to a store, for programs, the command line and the pages."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from itertools import product
from pathlib import Path
from typing import Literal, Self, Unpack
from zoneinfo import ZoneInfo

from neotoma_core import clock, config, results
from neotoma_core.api import backups, queueing, versions
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.parts.agents import Agents
from neotoma_core.api.parts.filing import FilingRules
from neotoma_core.api.parts.originals import Originals
from neotoma_core.api.parts.review import Review
from neotoma_core.api.parts.schemas import Schemas
from neotoma_core.api.parts.settings import StoreSettings
from neotoma_core.api.parts.tokens import Tokens
from neotoma_core.api.parts.watches import WAIT_SECONDS, Watches, refreshed
from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.filters import Where
from neotoma_core.model.history import OWNER, PROMOTION_RULE
from neotoma_core.model.records import checked_text, observed_at, type_name
from neotoma_core.model.schema.definition import MAX_NAME
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import Moment, from_micros, micros_of, zone_named
from neotoma_core.progress import Progress, reporting_to
from neotoma_core.recall import agenda, answer, story
from neotoma_core.recall.asking import Asked
from neotoma_core.results import (
    Brief,
    Consolidated,
    ErasePreview,
    Format,
    Page,
    Receipt,
    Recollection,
    Strategy,
    Theme,
    ThemeSummary,
    Written,
)
from neotoma_core.store import (
    AsOf,
    Period,
    Screen,
    Session,
    TimelineFilters,
    WriteRequest,
    automatic_backups,
    blobs,
    chain,
    changes,
    coverage,
    days,
    edits,
    erasing,
    imports,
    jsonl,
    mention_queries,
    mention_writes,
    neighbours,
    provenance,
    queries,
    receipts,
    replay,
    search,
    settings,
    timeline,
    timeline_scans,
    totals,
    undo,
    undo_preview,
    window,
    writer,
)

Clock = Literal["observed", "recorded"]


@with_checked_arguments
class Memory:
    """A store, opened as the owner or, under any other name, as an agent.

    Wherever a method takes an entity's id, a name or a key that only one entity has works too.
    Every refusal is a `NeotomaError`, and stores nothing.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, actor: str = OWNER, *, timezone: str | None = None
    ) -> None:
        actor = checked_text(actor, "An actor's name").strip()
        if not 0 < len(actor) <= MAX_NAME:
            raise NeotomaError(f'An actor\'s name has 1 to {MAX_NAME} characters: "owner", or the name of an agent.')
        if actor == PROMOTION_RULE:
            raise NeotomaError(f'"{actor}" is the name under which Neotoma itself writes. Choose another.')
        zone = config.zone() if timezone is None else zone_named(checked_text(timezone, "A time zone"))
        self._db = queueing.opened(config.store_path(path))
        with self._db.transaction():
            if timezone is None and (saved := settings.load(self._db).timezone):
                zone = config.zone(saved)
        self._db.screen = None if actor == OWNER else Screen(self._db, actor)
        self._session = Session(self._db, writer.Author(actor, zone))
        self.agents = Agents(self._session)
        self.backups = backups.Backups(self._session)
        self.filing_rules = FilingRules(self._session)
        self.originals = Originals(self._session)
        self.review = Review(self._session)
        self.schemas = Schemas(self._session)
        self.settings = StoreSettings(self._session)
        self.tokens = Tokens(self._session)
        self.watches = Watches(self._session)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store."""
        self._db.close()

    @property
    def path(self) -> Path:
        """The store's file."""
        return self._db.path

    @property
    def actor(self) -> str:
        """Who writes."""
        return self._session.author.actor

    @property
    def timezone(self) -> ZoneInfo:
        """The zone in which times without one are read, and days are counted."""
        return self._session.author.zone

    # Writing

    def store(
        self,
        records: Iterable[Mapping[str, Json]] | Mapping[str, Json],
        idempotency_key: str | None = None,
        *,
        links: Iterable[Mapping[str, str]] = (),
    ) -> Receipt:
        """Write records, and any links, as one change. A key that is sent again gives the first receipt again."""
        from neotoma_core.review import promotion, receipt_hints

        with writer.in_bulk():
            request, header = receipts.to_store(self._session.author, records, idempotency_key, links)
            receipt = queueing.submit(self._session, request, header)
        receipt_hints.add_hints(self._session, receipt)
        promotion.after_write(self._session, ((one.type, name) for one in receipt.entities for name in one.preserved))
        return receipt

    def _submit(self, action: str, *arguments: Json) -> Receipt:
        return queueing.submit(self._session, WriteRequest(action, list(arguments)), {})

    def import_file(
        self,
        path: str | os.PathLike[str],
        entity_type: str | None = None,
        *,
        content: bytes | None = None,
        as_of: Moment | None = None,
        day_first: bool | None = None,
        decimal_mark: Literal[".", ","] | None = None,
        encoding: str | None = None,
        account: str | None = None,
        columns: Mapping[str, str | None] | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
        files: Mapping[str, Mapping[str, Json]] | None = None,
    ) -> results.ImportReport:
        """Import a file, a folder or a zip as one change. With `content`, the path only gives the name.

        `files` gives some files of a folder or a zip options of their own: `{"club.csv": {"entity_type": "contact"}}`.
        """
        from neotoma_core.importers.bundles import bundle_of
        from neotoma_core.importing import pipeline
        from neotoma_core.importing.options import checked_options, options_by_file
        from neotoma_core.review import promotion

        if not isinstance(path, str | os.PathLike):
            raise NeotomaError(f"{path!r} is not the path of a file. Name one, such as contacts.csv.")
        if not isinstance(content, bytes | None):
            raise NeotomaError("content must be bytes.")
        options = checked_options(entity_type, day_first, decimal_mark, encoding, account, columns, self.timezone)
        own = options_by_file(files, options)
        at = None if as_of is None else observed_at(as_of, self.timezone, clock.now(), "as_of")
        try:
            with bundle_of(Path(path), content) as bundle:
                report = pipeline.run(self._session, bundle, options, own, at, dry_run, progress)
        except OSError as error:
            raise NeotomaError(f"{path} cannot be imported: {error.strerror}. Check the path and the disk.") from None
        if not dry_run:
            promotion.after_write(self._session, product(report.types, report.preserved))
        return report

    def refresh(self, *, wait: float = WAIT_SECONDS, progress: Progress | None = None) -> results.Refreshed:
        """Import the watched files that changed, each as one change. Wait so many seconds for half-written ones."""
        return refreshed(self._session, wait, progress)

    def correct(self, entity_id: str, field: str, value: Json) -> Receipt:
        """Replace a field's value. The owner's correction pins it until it is released; an agent's does not."""
        return self._submit("correct", entity_id, field, value)

    def release(self, entity_id: str, field: str) -> Receipt:
        """Unpin a corrected field, so that later writes count again."""
        return self._session.write("release", lambda change: edits.release(change, entity_id, field))

    def remove(self, entity_id: str, field: str, value: Json) -> Receipt:
        """Take one element out of a list. A removed key stops matching."""
        return self._submit("remove", entity_id, field, value)

    def link(self, from_id: str, relation: str, to_id: str) -> Receipt:
        """Link two entities. A relation that is a ref field of the first sets that field."""
        return self._submit("link", from_id, relation, to_id)

    def unlink(self, from_id: str, relation: str, to_id: str) -> Receipt:
        """End a link."""
        return self._submit("unlink", from_id, relation, to_id)

    def link_text(self, entity_type: str, field: str, text: str, to_id: str) -> Receipt:
        """Link every entity whose ref field holds some unresolved text, such as `AMZN*2K4`, to one entity."""
        return self._submit("link_text", type_name(entity_type), field, text, to_id)

    def link_mention(self, entity_id: str, record_id: str) -> Receipt:
        """Turn a mention into a link, with the relation `mentions`, from the record to the entity."""
        return self._submit("link_mention", entity_id, record_id)

    def dismiss_mention(self, entity_id: str, record_id: str) -> Receipt:
        """Stop listing a record among an entity's mentions. Only the owner may."""
        return self._session.write("dismiss", lambda change: mention_writes.dismiss(change, entity_id, record_id))

    def merge(self, keep_id: str, drop_id: str) -> Receipt:
        """Make two entities one. The dropped id and its keys lead to the kept one from now on."""
        return self._session.write("merge", lambda change: edits.merge(change, keep_id, drop_id))

    def split(self, entity_id: str, observation_ids: Iterable[str]) -> Receipt:
        """Move some observations to a new entity, which comes first in the receipt."""
        return self._session.write("split", lambda change: edits.split(change, entity_id, observation_ids))

    def delete(self, entity_id: str) -> Receipt:
        """Hide an entity until it is restored."""
        return self._submit("delete", entity_id)

    def restore(self, entity_id: str) -> Receipt:
        """Bring a deleted entity back."""
        return self._session.write("restore", lambda change: edits.restore(change, entity_id))

    def undo(self, change_id: str | Iterable[str], *, progress: Progress | None = None) -> Receipt:
        """Retract a change, or several as one. An undo is a change too, and can be undone."""
        with reporting_to(progress):
            return self._session.write("undo", lambda change: undo.undo(change, change_id))

    def preview_undo(self, change_id: str | Iterable[str]) -> results.UndoPreview:
        """Show what `undo` would do, or refuse as it would."""
        return undo_preview.preview(self._session, change_id)

    # Reading one entity

    def get(
        self, entity_id: str, at: Moment | None = None, known_at: Moment | None = None, *, include_deleted: bool = False
    ) -> results.Entity:
        """Return an entity as it is, as it was `at` a time, or as the store knew it at `known_at`."""
        times = self._session.micros(at, "at"), self._session.micros(known_at, "known_at")
        with self._session.reading() as reader:
            return provenance.get(reader, entity_id, *times, include_deleted)

    def versions(self, entity_id: str, on: Moment | None = None) -> Page[results.EntityVersion]:
        """List the periods for which an entity's values hold, and say which is in force on a day, by default today."""
        with self._session.reading() as reader:
            return versions.listing(reader, reader.live(entity_id), self._today(on, "on"))

    def why(self, entity_id: str, field: str, *, limit: int | None = None, offset: int = 0) -> results.Provenance:
        """Explain a field or a preserved value by its observations, the winner first."""
        with self._session.reading() as reader:
            return provenance.why(reader, reader.live(entity_id), field, window(limit, offset))

    def history(
        self, entity_id: str, field: str | None = None, *, limit: int | None = 50, offset: int = 0
    ) -> results.History:
        """List each field's values over time, oldest first. Repeats fold."""
        with self._session.reading() as reader:
            return provenance.history(reader, reader.live(entity_id), field, window(limit, offset))

    def observations(self, entity_id: str, *, limit: int | None = 50, offset: int = 0) -> Page[results.Observation]:
        """List what was said about an entity, as it was given, oldest first."""
        with self._session.reading() as reader:
            return provenance.observations(reader, reader.live(entity_id), window(limit, offset))

    def excerpt(self, observation_id: str, *, context: int = 2) -> results.Excerpt:
        """Return an observation's lines in the file that it came from, or the record that was written."""
        from neotoma_core.importing import excerpts

        with self._db.transaction():
            return excerpts.excerpt(self._db, observation_id, window(context, 0).limit)

    def related(
        self,
        entity_id: str,
        hops: int = 1,
        *,
        relation: str | None = None,
        entity_type: str | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> Page[results.Relative]:
        """List the entities that links and refs, in either direction, join to one. The nearest come first."""
        with self._session.reading() as reader:
            return queries.related(reader, reader.live(entity_id), hops, relation, entity_type, window(limit, offset))

    def mentions(
        self,
        entity_id: str,
        limit: int | None = 50,
        offset: int = 0,
        *,
        entity_type: str | None = None,
        at: Moment | None = None,
    ) -> Page[results.Mentioning]:
        """List the records whose text names an entity that they are not linked to, each with its quote, newest first.

        With `at`, leave out those that are dated later.
        """
        until = self._session.micros(at, "at")
        with self._session.reading() as reader:
            return mention_queries.listing(reader, reader.live(entity_id), entity_type, until, window(limit, offset))

    def neighbours(
        self,
        entity_id: str,
        entity_type: str | None = None,
        *,
        at: Moment | None = None,
        known_at: Moment | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> results.Neighbours:
        """List the entities that are linked to one, or were at a time, as a page for each of their types."""
        with self._as_of(at, known_at) as then:
            return neighbours.neighbours(then, then.reader.live(entity_id), entity_type, window(limit, offset))

    def story(
        self,
        entity_id: str,
        entity_type: str | None = None,
        *,
        only_mentions: bool = False,
        at: Moment | None = None,
        known_at: Moment | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> results.Story:
        """List all that is linked to an entity or mentions it, newest first, with contact, money and what is open.

        `entity_type` and `only_mentions` narrow the list and nothing else. Contact counts from the time asked for.
        """
        owner_id = self.settings.get().owner_id
        with self._as_of(at, known_at) as then:
            now = next(moment for moment in (then.at, then.known_at, clock.now()) if moment is not None)
            asked = story.Asked(entity_type, only_mentions, window(limit, offset), now, owner_id)
            return story.story(then, then.reader.live(entity_id), asked)

    @contextmanager
    def _as_of(self, at: Moment | None, known_at: Moment | None) -> Iterator[AsOf]:
        times = self._session.micros(at, "at"), self._session.micros(known_at, "known_at")
        with self._session.reading() if times == (None, None) else self._session.reading_in_order() as reader:
            yield AsOf(reader, *times)

    # Reading many

    def find(
        self,
        entity_type: str,
        where: Where = None,
        linked_to: str | None = None,
        sort: Iterable[str] | str | None = None,
        limit: int | None = 50,
        offset: int = 0,
        *,
        hops: int = 1,
        unreadable: bool = False,
        preserved: bool = False,
        at: Moment | None = None,
        known_at: Moment | None = None,
    ) -> results.Found:
        """List the entities of a type that fit `["amount>200"]` or `{"status": "open"}`. `sort="-date"` descends.

        With `unreadable`, list instead those that the conditions could not judge. `at` and `known_at` are as in `get`.
        With `preserved`, the conditions and the order may also name values that are not promoted yet.
        """
        from neotoma_core.review.drafting import unpromoted

        with self._as_of(at, known_at) as then:
            reader, (where, sort) = then.reader, unpromoted.read_once(where, sort)
            more = unpromoted.for_query(reader, entity_type, where, sort) if preserved else None
            selection = queries.select(reader, entity_type, where, linked_to, hops, then, more)
            selection = queries.not_compared(reader, selection) if unreadable else selection
            return queries.find(reader, selection, sort, window(limit, offset))

    def totals(
        self,
        entity_type: str,
        where: Where = None,
        linked_to: str | None = None,
        *,
        by: str | None = None,
        sum: str | None = None,
        hops: int = 1,
        limit: int | None = 50,
        offset: int = 0,
        preserved: bool = False,
        at: Moment | None = None,
        known_at: Moment | None = None,
    ) -> results.Totals:
        """Count entities, and sum a field, for each value of `by` (`date:month` bins a date) and each currency."""
        from neotoma_core.review.drafting import unpromoted

        with self._as_of(at, known_at) as then:
            [where] = unpromoted.read_once(where)
            more = unpromoted.for_query(then.reader, entity_type, where, by, sum) if preserved else None
            selection = queries.select(then.reader, entity_type, where, linked_to, hops, then, more)
            return totals.totals(then.reader, selection, by, sum, window(limit, offset))

    def search(
        self, query: str, limit: int | None = 20, offset: int = 0, *, entity_type: str | None = None
    ) -> Page[results.Entity]:
        """List the entities whose values, preserved ones too, hold every word of a query. The best come first.

        With embeddings on, those that are close in meaning follow, and the page has `by_meaning` and `notes`.
        """
        with self._session.reading() as reader:
            if not (chosen := self.settings.get()).embeddings:
                return search.search(reader, query, entity_type, window(limit, offset))
            from neotoma_core.recall import similar

            return similar.search(reader, chosen, query, entity_type, window(limit, offset))

    def deleted(self, *, limit: int | None = 50, offset: int = 0) -> Page[results.Entity]:
        """List the entities that `restore` can bring back."""
        with self._session.reading() as reader:
            return queries.deleted(reader, window(limit, offset))

    def timeline(
        self,
        entity: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        clock: Clock = "observed",
        limit: int | None = 50,
        offset: int = 0,
        *,
        newest_first: bool = False,
        **filters: Unpack[TimelineFilters],
    ) -> results.Timeline:
        """List dated fields and changes from `since` to just before `until`."""
        with self._session.reading_in_order() as reader:
            scope = timeline_scans.scope_of(reader, entity, since, until, clock, filters)
            return timeline.timeline(reader, scope, newest_first, window(limit, offset))

    def activity(
        self,
        entity: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        clock: Clock = "observed",
        *,
        period: Period = "day",
        **filters: Unpack[TimelineFilters],
    ) -> Page[results.Activity]:
        """Count the timeline's items by period and type."""
        with self._session.reading_in_order() as reader:
            return timeline.activity(
                reader, timeline_scans.scope_of(reader, entity, since, until, clock, filters), period
            )

    # Recall

    def recall(
        self, question: str, budget: int = 4000, *, strategy: Strategy = "structured", now: Moment | None = None
    ) -> Recollection:
        """Return the evidence for a question in at most `budget` characters. Words such as Friday count from `now`."""
        asked = Asked(question, self._today(now), self.settings.get())
        with self._session.reading_in_order() as reader:
            return answer.recall(reader, asked, budget, strategy)

    def consolidate(self, *, progress: Progress | None = None) -> Consolidated:
        """Bring themes and vectors up to date, calling `progress(done, total)`. If stopped, it keeps what is done."""
        # Loaded here, since it needs numpy, which the other commands should not wait for.
        from neotoma_core.recall.themes import consolidation

        self._session.must_see_all("consolidate")
        return consolidation.consolidate(self._session, self.settings.get(), progress)

    def brief(self, budget: int = 4000, *, now: Moment | None = None) -> Brief:
        """Return a MEMORY.md of at most `budget` characters, in three tiers: recent, active and lasting."""
        from neotoma_core.recall import brief

        today, owner_id = self._today(now), self.settings.get().owner_id
        with self._session.reading_in_order() as reader:
            return brief.brief(reader, today, answer.checked_budget(budget), owner_id)

    def agenda(
        self, since: Moment | None = None, until: Moment | None = None, *, limit: int | None = 50, offset: int = 0
    ) -> results.Agenda:
        """List open tasks, events and birthdays from the day `since` to just before `until`: by default, 30 days."""
        first, after = self._today(since, "since"), None if until is None else self._today(until, "until")
        with self._session.reading_in_order() as reader:
            return agenda.agenda(reader, first, after, window(limit, offset))

    def day(self, day: Moment | None = None, *, limit: int | None = 50, offset: int = 0) -> results.Day:
        """List what falls on a day, by default today, across all types. Messages are folded by conversation."""
        chosen = self._today(day, "day")
        with self._session.reading_in_order() as reader:
            return days.day(reader, chosen, window(limit, offset))

    def themes(self, *, limit: int | None = 50, offset: int = 0) -> Page[ThemeSummary]:
        """List the themes that `consolidate` found in what was said, largest first."""
        from neotoma_core.recall.themes import browsing

        with self._session.reading() as reader:
            return browsing.themes(reader, window(limit, offset))

    def theme(self, theme_id: str) -> Theme:
        """Return a theme's facts, each with its messages, their episodes, the entities it names and related facts."""
        from neotoma_core.recall.themes import browsing

        with self._session.reading() as reader:
            return browsing.theme(reader, theme_id)

    def _today(self, now: Moment | None, argument: str = "now") -> date:
        moment = clock.now() if now is None else micros_of(now, self.timezone, argument)
        return from_micros(moment).astimezone(self.timezone).date()

    # Reading the log

    def changes(
        self,
        *,
        actor: str | None = None,
        kind: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> Page[results.Change]:
        """List the changes that were recorded, newest first."""
        period = self._session.micros(since, "since"), self._session.micros(until, "until")
        who, what = (None if text is None else checked_text(text, "An actor or a kind") for text in (actor, kind))
        with self._db.transaction():
            return changes.listing(self._db, who, what, *period, *window(limit, offset))

    def change(self, change_id: str) -> results.Change:
        """Return one change."""
        with self._db.transaction():
            return changes.numbered(self._db, change_id)

    def written_by(self, actor: str, since: Moment | None = None, until: Moment | None = None) -> list[str]:
        """Return the changes to `undo` in order to take back all that an actor wrote in a period."""
        period = self._session.micros(since, "since"), self._session.micros(until, "until")
        with self._db.transaction():
            return list(map(ids.change_id, changes.by_actor(self._db, checked_text(actor, "An actor"), *period)))

    def actors(self) -> Page[results.Actor]:
        """List everyone who has written, the most recent first."""
        with self._db.transaction():
            return changes.actors(self._db)

    def sources(self, *, limit: int | None = 50, offset: int = 0) -> Page[results.SourceFile]:
        """List the imported files, newest first."""
        with self._db.transaction():
            return imports.sources(self._db, window(limit, offset))

    def coverage(self, *, limit: int | None = 50, offset: int = 0) -> Page[results.Coverage]:
        """List what the imported sources cover, and up to when. Several imports of the same data are one item."""
        with self._session.reading_in_order() as reader:
            return coverage.coverage(reader, window(limit, offset))

    def source(self, source_id: str) -> results.SourceFile:
        """Return one imported file."""
        with self._db.transaction():
            return changes.file_at(self._db, imports.source_entry(self._db, source_id).seq)

    def source_bytes(self, source_id: str) -> bytes:
        """Return an imported file exactly as it came in."""
        with self._db.transaction():
            file = imports.source_entry(self._db, source_id).payload
            return blobs.opened(self._db, file["hash"], file["size"]).read()

    # Owning the data

    def export(self, path: str | os.PathLike[str], format: Format = "jsonl") -> Written:
        """Write the whole log to a new file, or the entities as Markdown or CSV to a new folder."""
        from neotoma_core.exporting import files

        with self._session.reading() as reader:
            if format == "jsonl":
                self._session.must_see_all("export the log", held_too=True)
            return files.export(reader, config.checked_path(path), format)

    def check_export(self) -> None:
        """Refuse, as `export` would, if the log is too damaged to be exported."""
        with self._db.transaction(), self._db.unscreened():
            jsonl.refuse_if_damaged(self._db)

    def backup(self, path: str | os.PathLike[str], *, passphrase: str | None = None) -> Written:
        """Copy the store to a new file, encrypted if there is a passphrase. Others may write meanwhile."""
        self._session.must_see_all("copy the store", held_too=True)
        return backups.copy(self._db, config.checked_path(path), passphrase)

    @staticmethod
    def recover(
        backup: str | os.PathLike[str], path: str | os.PathLike[str] | None = None, *, passphrase: str | None = None
    ) -> results.Recovered:
        """Check a backup and put it in the place of a store, which is kept. That may be open, damaged or missing."""
        return backups.recover(backup, path, passphrase)

    def daily_backup(self) -> Path | None:
        """Make today's backup, unless it exists or the owner has switched that off."""
        is_on = self.settings.get().daily_backups
        return automatic_backups.keep_daily(self._db, self._today(None)) if is_on else None

    def automatic_backups(self) -> list[Path]:
        """List the backups that Neotoma made by itself, beside the store and in the backup folder."""
        return automatic_backups.listed(self._db)

    def delete_automatic_backups(self) -> None:
        """Delete the backups that Neotoma made by itself, as they may hold what has been erased."""
        self._session.author.must_own("delete backups")
        backups.delete_automatic(self._db)

    def preview_erase(self, entity_id: str | Iterable[str], *, delete_messages: bool = False) -> ErasePreview:
        """Show what `erase` would remove, and every place in which the entity's name would stay."""
        preview = erasing.preview(self._session, entity_id, delete_messages, len(self.automatic_backups()))
        preview.unreachable_folders = list(map(str, automatic_backups.out_of_reach(self._db)))
        return preview

    def erase(
        self, entity_id: str | Iterable[str], *, delete_backups: bool = False, delete_messages: bool = False
    ) -> Receipt:
        """Remove an entity, or several messages, from the log, its sources and every index. This cannot be undone."""
        receipt = erasing.erase(self._session, entity_id, delete_messages)
        if delete_backups:
            try:
                self.delete_automatic_backups()
            except NeotomaError as error:  # No refusal, as the entity is gone.
                receipt.summary += f". {error}".removesuffix(".")
        return receipt

    # Checking

    def revision(self) -> str:
        """Return a token that changes with every change, at no cost. Any read gives the same answer while it stands."""
        with self._db.transaction():
            return chain.last_link(self._db).hex()

    def digest(self) -> str:
        """Return a hash of the ids, fields, preserved values and links, and of no time of writing."""
        with self._db.transaction():
            return replay.digest(self._db)

    def verify(self, *, quick: bool = False, progress: Progress | None = None) -> results.Verification:
        """Check that the chain is intact and, unless `quick`, that the projections equal a replay of the log."""
        with reporting_to(progress):
            return replay.verify(self.path, quick=bool(quick))

    def rebuild(self, *, progress: Progress | None = None) -> results.Rebuilt:
        """Build the projections again from the log."""
        self._session.must_see_all("rebuild the store")
        with reporting_to(progress):
            return replay.rebuild(self._db)
