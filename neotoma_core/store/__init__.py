"""SQLite: the log, its projections, and the queries over them. The layers above import these names and no others."""

from neotoma_core.store.agenda import occurrences, series
from neotoma_core.store.agenda.occurrences import Occurrence
from neotoma_core.store.agenda.period import midnight
from neotoma_core.store.agents import access, agent_writes, disagreements, held, tokens
from neotoma_core.store.agents.screen import Screen
from neotoma_core.store.backups import automatic as automatic_backups
from neotoma_core.store.backups import encryption, recovery
from neotoma_core.store.backups import files as backup_files
from neotoma_core.store.backups import folder as backup_folder
from neotoma_core.store.backups import schedule as backup_schedule
from neotoma_core.store.cache import Cache
from neotoma_core.store.chats.stored import StoredTurns
from neotoma_core.store.chats.transcripts import Spoken, heard_already
from neotoma_core.store.file import copies, inspection, location, settings, watches
from neotoma_core.store.file.database import Database, create_private, refuse_unfit_sqlite
from neotoma_core.store.file.opening import open_store
from neotoma_core.store.file.watches import Known, Watched
from neotoma_core.store.filing import listing as filing_queries
from neotoma_core.store.filing import writes as filing_writes
from neotoma_core.store.filing.writes import NewRule
from neotoma_core.store.log import blobs, catalog, chain, changes, jsonl
from neotoma_core.store.log.imported import Imported
from neotoma_core.store.log.past import Past
from neotoma_core.store.mentions import listing as mention_queries
from neotoma_core.store.mentions import writes as mention_writes
from neotoma_core.store.overview import coverage, days
from neotoma_core.store.payments import invoices, payment_queries, statements, twice
from neotoma_core.store.projections import replay, states
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE, LONG_TEXT, Role, long_field
from neotoma_core.store.query import names, originals, provenance, queries, search, timeline, timeline_scans, totals
from neotoma_core.store.query.provenance import source_of
from neotoma_core.store.query.reader import Reader, Window, as_mention, window
from neotoma_core.store.query.selection import Selection
from neotoma_core.store.query.timeline import Period
from neotoma_core.store.query.timeline_scans import TimelineFilters
from neotoma_core.store.queue import files as queue_files
from neotoma_core.store.queue.applying import Queue
from neotoma_core.store.queue.checking import enqueue
from neotoma_core.store.queue.files import Queued
from neotoma_core.store.recall import entity_queries, messages, theme_tables, vectors
from neotoma_core.store.recall.derived import digest_of
from neotoma_core.store.recall.stems import stems
from neotoma_core.store.recall.theme_tables import Told
from neotoma_core.store.reimport import lookups, undone
from neotoma_core.store.review import decision_queries, filing_evidence, name_queries, text_queries, value_queries
from neotoma_core.store.review.value_queries import PreservedRow
from neotoma_core.store.session import Session
from neotoma_core.store.story import dated, neighbours, versions
from neotoma_core.store.story.as_of import AsOf
from neotoma_core.store.story.mentioned import Mentioned, Quote
from neotoma_core.store.story.past_values import ValuesInForce
from neotoma_core.store.story.versions import Version
from neotoma_core.store.write import (
    document_type,
    edits,
    erasing,
    imports,
    receipts,
    schemas,
    tombstones,
    undo,
    undo_preview,
    writer,
)
from neotoma_core.store.write.edits import Outcomes
from neotoma_core.store.write.identity.joining import join_aliased
from neotoma_core.store.write.recorder import Recorder, write_order
from neotoma_core.store.write.rehearsal import rehearse
from neotoma_core.store.write.requests import WriteRequest
from neotoma_core.store.write.schemas import check_names
from neotoma_core.store.write.writer import Writer, in_bulk
