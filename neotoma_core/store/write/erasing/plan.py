"""Works out every payload that an erase changes, every file whose bytes go, and where a name stays."""

import codecs
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import product
from operator import attrgetter

from neotoma_core.model import filters
from neotoma_core.model.entries import Kind, read
from neotoma_core.model.entries.agents import HeldWrite
from neotoma_core.model.entries.changes import Header, Source
from neotoma_core.model.entries.entities import Observation, Statement
from neotoma_core.model.entries.filing import FilingRule
from neotoma_core.model.entries.review import Consultation, Decision, SchemaChange, Suggestion
from neotoma_core.model.ids import change_id, rule_id
from neotoma_core.model.redaction import Redactor, Share, emptied
from neotoma_core.model.values.text import Json
from neotoma_core.results import Remnant
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import blobs, chain, changes
from neotoma_core.store.log.past import Past, entries_at
from neotoma_core.store.projections.tables import EXISTS
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.write.erasing.subjects import Subject

_OUR_PARTS = {"zone", "match", "kind", "verdict", "origin", "format", "encoding", "marks", "redacted"}
"""The parts of a payload that hold Neotoma's own words."""
_FOLD = re.compile(r"\r?\n[ \t]|=\r?\n")
_OVERLAP = 1_000


def _bindings(db: Database, past: Past) -> dict[int, dict[str, dict[str, str]]]:
    """Return the refs that standing bindings add to each observation."""
    bound: dict[int, dict[str, dict[str, str]]] = {}
    for entry in sorted(entries_at(db, "(select seq from log where kind = 'binding')", ()), key=attrgetter("seq")):
        for key, texts in entry.refs.items() if entry.change not in past.gone else ():
            bound.setdefault(entry.payload["observation"], {}).setdefault(key, {}).update(texts)
    return bound


class _Rows:
    """Some entries, added in the log's order, with the changes and the files that hold them."""

    def __init__(self) -> None:
        self._seqs: list[int] = []
        self._changes: set[int] = set()
        self._sources: set[int | None] = set()

    def add(self, entry: Kind) -> None:
        self._seqs.append(entry.seq)
        self._changes.add(entry.in_change)
        self._sources.add(entry.payload.get("source"))

    def add_repeats(self, source: Source) -> None:
        """Count a newer export that holds one of the rows again, and so did not log it."""
        if any(self._lie_between(first, last) for first, last in source.repeats or ()):
            self._changes.add(source.in_change)
            self._sources.add(source.seq)

    def are_revised_by(self, entry: Kind) -> bool:
        """Tell whether an entry's row is one of these, with some cells changed. Its file holds the others too."""
        earlier = entry.revises if isinstance(entry, Observation) else None
        return earlier is not None and self._lie_between(earlier, earlier)

    def are_in(self, entry: Kind) -> bool:
        """Tell whether a source's file, or any other entry's change, holds one of them."""
        return entry.seq in self._sources if isinstance(entry, Source) else entry.in_change in self._changes

    def _lie_between(self, first: int, last: int) -> bool:
        return bisect_left(self._seqs, first) < bisect_right(self._seqs, last)


class Plan:
    """The erasure of a subject, and of any others that go with it."""

    def __init__(self, reader: Reader, past: Past, subjects: list[Subject]) -> None:
        self._reader, self._db, self._past, self.subjects = reader, reader.db, past, subjects
        types = self._db.execute("select id, type from entities")
        lenses, bound = {one: reader.catalog.lens(name) for one, name in types}, _bindings(self._db, past)
        self._redactors = [Redactor(subject.known, lenses, bound) for subject in subjects]
        self.redacted: dict[int, dict[str, Json]] = {}
        self.referrers: set[str] = set()
        self.files: dict[str, str] = {}
        self.suggestions: set[int] = set()
        self.rules: set[int] = set()
        for subject, redactor in zip(subjects, self._redactors, strict=True):
            self._redact(subject, redactor)
        self.referrers -= {one for subject in subjects for one in subject.known.ids}

    def _entries(self) -> Iterator[Kind]:
        """Yield the entries that are left, as redacted so far."""
        for seq, change, kind, payload in chain.entries(self._db):
            if not (entry := read(kind, self.redacted.get(seq, payload), seq, change)).erased:
                yield entry

    def _note(self, entry: Kind, new: dict[str, Json]) -> bool:
        if is_changed := new != entry.payload:
            self.redacted[entry.seq] = new
        return is_changed

    def _redact(self, subject: Subject, redactor: Redactor) -> None:
        others: list[Kind] = []
        about, apart = _Rows(), _Rows()
        for entry in self._entries():
            if not isinstance(entry, Statement):
                others.append(entry)
                continue
            is_own = entry.seq in subject.own
            new = emptied(entry.payload, subject.entity.written_type) if is_own else entry.redact(redactor)
            if self._note(entry, new):
                self.referrers.add(self._past.survivor(entry.entity))
                about.add(entry)
            elif about.are_revised_by(entry):
                about.add(entry)
            elif not (isinstance(entry, Observation) and entry.match == "named by a ref"):
                apart.add(entry)
        for rows, source in product((about, apart), (one for one in others if isinstance(one, Source))):
            rows.add_repeats(source)
        approved = {one.held for one in others if isinstance(one, Header) and one.held and about.are_in(one)}
        for other in others:
            share = Share.NONE if not about.are_in(other) else Share.SOME if apart.are_in(other) else Share.ALL
            new = {"erased": True} if other.seq in approved else other.redact(redactor.within(share))
            is_changed = self._note(other, new)
            if is_changed and isinstance(other, Suggestion | Consultation | HeldWrite):
                self.suggestions.add(other.seq)
            if is_changed and isinstance(other, FilingRule):
                self.rules.add(other.rule or other.seq)
            if isinstance(other, Source) and blobs.is_kept(self._db, other.hash):
                is_header = is_changed and self.redacted[other.seq].get("columns") != other.columns
                if share is not Share.NONE or is_header:
                    self.files.setdefault(other.hash, other.name)

    def is_naming(self, value: Json) -> bool:
        """Tell whether some JSON from outside the log may name a subject."""
        labels = (redactor.within(Share.SOME).masked({"said": value}, "said") for redactor in self._redactors)
        return any(one.may_mention(value) for one in self._redactors) or any(one["said"] != value for one in labels)

    def messages(self) -> list[str]:
        """Return the messages that the first subject wrote."""
        subject, redactor = self.subjects[0], self._redactors[0]
        candidates = self.referrers.union(*(one.known.ids for one in self.subjects[1:]))
        candidates.update(subject.known.sent)
        sql = f"select id from entities where id in {IN_LIST} and +type = 'message' and +{EXISTS} order by n"
        found = []
        for message in self._db.column(sql, (listed(candidates),)) if subject.known.type == "contact" else ():
            fields, preserved = self._reader.entities.known(message).snapshot[:2]
            named = [fields.get("speaker", ""), preserved.get("sent_by", "")]
            if fields["sent_by"] in subject.known.ids if "sent_by" in fields else redactor.spells(named):
                found.append(message)
        return found

    def left(self) -> tuple[set[str], list[Remnant]]:
        """Return the entities, and the other places, in which the first subject's name would still stand."""
        redactor, entities = self._redactors[0], set[str]()
        existing = set(self._db.column(f"select id from entities where {EXISTS}"))
        built_in = set(self._db.column("select id from changes where kind = 'setup'"))
        places: dict[tuple[str, str], str] = {}
        sources: list[Source] = []
        naming = _Rows()
        # The log is read, not the snapshots, so that a value since replaced is listed too.
        for entry in self._entries():
            if isinstance(entry, Source):
                sources.append(entry)
            said = [part for name, part in entry.payload.items() if name not in _OUR_PARTS]
            has_id = isinstance(entry, Statement) and redactor.holds_id(entry.payload.get("fields"))
            if naming.are_revised_by(entry):
                naming.add(entry)
            if isinstance(entry, FilingRule):
                if redactor.may_mention(said) or any(map(redactor.has_part_of_name, _sought(entry))):
                    places["rule", rule_id(entry.rule or entry.seq)] = " and ".join(entry.where)
                continue
            if entry.in_change in built_in or not (has_id or redactor.may_mention(said)):
                continue
            if isinstance(entry, Statement):
                naming.add(entry)
            if isinstance(entry, Statement) and (holder := self._past.survivor(entry.entity)) in existing:
                entities.add(holder)
            elif isinstance(entry, Source):
                places["file_details", f"src_{entry.seq}"] = entry.name
            elif isinstance(entry, SchemaChange):
                places["schema", entry.schema["name"]] = entry.schema["name"]
            elif (place := (_kind_of(entry), change_id(entry.in_change))) not in places:
                places[place] = changes.summary(self._db, entry.in_change)
        for source in sources:
            naming.add_repeats(source)
            is_kept = source.hash not in self.files and blobs.is_kept(self._db, source.hash)
            # Not every format can be searched as text, so a file also counts if one of its records has the name.
            if is_kept and (naming.are_in(source) or any(map(redactor.may_mention, self._text_of(source)))):
                places["file", f"src_{source.seq}"] = source.name
        return entities, [Remnant.model_validate({"kind": a, "id": b, "name": c}) for (a, b), c in places.items()]

    def _text_of(self, source: Source) -> Iterator[str]:
        """Yield a file's text in overlapping parts, also with the folded lines of mail, cards and calendars joined."""
        text, parts = "", blobs.parts_of(self._db, source.hash)
        for part in codecs.iterdecode(parts, source.encoding or "utf-8", errors="replace"):
            text = text[-_OVERLAP:] + part
            yield from {text, _FOLD.sub("", text)}


def _sought(rule: FilingRule) -> list[str]:
    return [condition.text for condition in filters.parse(rule.where)]


def _kind_of(entry: Kind) -> str:
    if isinstance(entry, Statement):
        return "undone"
    return "suggestion" if isinstance(entry, Suggestion | Consultation | Decision | HeldWrite) else "change"
