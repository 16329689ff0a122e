"""Works out every payload that an erase changes, every file whose bytes go, and where a name stays."""

import codecs
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache

from neotoma_core.model import filters
from neotoma_core.model.entries import Kind, read
from neotoma_core.model.entries.agents import HeldWrite
from neotoma_core.model.entries.changes import Header, Source
from neotoma_core.model.entries.entities import Observation, Statement
from neotoma_core.model.entries.filing import FilingRule
from neotoma_core.model.entries.review import Consultation, Decision, SchemaChange, Suggestion
from neotoma_core.model.ids import change_id, entity_ids_in, rule_id
from neotoma_core.model.redaction import Redactor, Share, emptied
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.uploads import shown_path
from neotoma_core.model.values.text import Json
from neotoma_core.results import Remnant
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import blobs, changes
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.tables import EXISTS
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.write.erasing import candidates
from neotoma_core.store.write.erasing.subjects import Subject

_OUR_PARTS = {"zone", "match", "kind", "verdict", "origin", "format", "encoding", "marks", "redacted"}
"""The parts of a payload that hold Neotoma's own words."""
_FOLD = re.compile(r"\r?\n[ \t]|=\r?\n")
_OVERLAP = 1_000


class _Rows:
    """Some entries, added in the log's order, with the changes and the files that hold them."""

    def __init__(self) -> None:
        self.seqs: list[int] = []
        self.changes: set[int] = set()
        self.sources: set[int | None] = set()

    def add(self, entry: Kind) -> None:
        self.seqs.append(entry.seq)
        self.changes.add(entry.in_change)
        self.sources.add(entry.payload.get("source"))

    def add_repeats(self, source: Source) -> None:
        """Count a newer export that holds one of the rows again, and so did not log it."""
        if any(self._lie_between(first, last) for first, last in source.repeats or ()):
            self.changes.add(source.in_change)
            self.sources.add(source.seq)

    def are_revised_by(self, entry: Kind) -> bool:
        """Tell whether an entry's row is one of these, with some cells changed. Its file holds the others too."""
        earlier = entry.revises if isinstance(entry, Observation) else None
        return earlier is not None and self._lie_between(earlier, earlier)

    def are_in(self, entry: Kind) -> bool:
        """Tell whether a source's file, or any other entry's change, holds one of them."""
        return entry.seq in self.sources if isinstance(entry, Source) else entry.in_change in self.changes

    def _lie_between(self, first: int, last: int) -> bool:
        return bisect_left(self.seqs, first) < bisect_right(self.seqs, last)


class Plan:
    """The erasure of a subject, and of any others that go with it."""

    def __init__(self, reader: Reader, past: Past, subjects: list[Subject]) -> None:
        self._reader, self._db, self._past, self.subjects = reader, reader.db, past, subjects
        self._read = [candidates.naming(self._db, one.known.sieve(), one.own) for one in subjects]
        lens_of, bound = cache(self._lens_of), candidates.bound_refs(self._db, set().union(*self._read), past.gone)
        self._redactors = [Redactor(subject.known, lens_of, bound) for subject in subjects]
        self.redacted: dict[int, dict[str, Json]] = {}
        self.referrers: set[str] = set()
        self.files: dict[str, str] = {}
        self.suggestions: set[int] = set()
        self.rules: set[int] = set()
        for subject, redactor, seqs in zip(subjects, self._redactors, self._read, strict=True):
            self._redact(subject, redactor, seqs)
        self.referrers -= {one for subject in subjects for one in subject.known.ids}

    def _lens_of(self, entity_id: str) -> Lens:
        return self._reader.catalog.lens(self._db.value("select type from entities where id = ?", (entity_id,)) or "")

    def _entries(self, seqs: Iterable[int]) -> Iterator[Kind]:
        """Yield those of some entries that are left, as redacted so far."""
        for old in candidates.entries(self._db, seqs):
            if not (entry := read(old.NAME, self.redacted.get(old.seq, old.payload), old.seq, old.in_change)).erased:
                yield entry

    def _note(self, entry: Kind, new: dict[str, Json]) -> bool:
        if is_changed := new != entry.payload:
            self.redacted[entry.seq] = new
        return is_changed

    def _redact(self, subject: Subject, redactor: Redactor, seqs: set[int]) -> None:
        found: dict[int, Kind] = {}
        about = _Rows()
        for entry in self._entries(seqs):
            if not isinstance(entry, Statement):
                found[entry.seq] = entry
                continue
            is_own = entry.seq in subject.own
            new = emptied(entry.payload, subject.entity.written_type) if is_own else entry.redact(redactor)
            if self._note(entry, new):
                self.referrers.add(self._past.survivor(entry.entity))
                about.add(entry)
            elif about.are_revised_by(entry):
                about.add(entry)
        sources = [one for one in found.values() if isinstance(one, Source)]
        for source in sources:
            about.add_repeats(source)
        labels = {seq for change in about.changes for seq in candidates.labels_of(self._db, change)}
        found |= {one.seq: one for one in self._entries(labels - found.keys())}
        approved = {one.held for one in found.values() if isinstance(one, Header) and one.held and about.are_in(one)}
        found |= {one.seq: one for one in self._entries(approved - found.keys())}
        apart = self._apart(about, sources)
        for _, other in sorted(found.items()):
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
                    self.files.setdefault(other.hash, shown_path(other.name))

    def _apart(self, about: _Rows, sources: list[Source]) -> _Rows:
        """Return which of the changes and files that hold some entries also hold a record that is none of them."""
        apart, wanted = _Rows(), {change: set[int]() for change in about.changes}
        passed = {*about.seqs, *(seq for seq, payload in self.redacted.items() if "erased" in payload)}
        for source in (one for one in sources if one.in_change in wanted):
            repeated = (seq for run in source.repeats or () for seq, _ in candidates.records(self._db, *run))
            if any(seq not in passed for seq in repeated):
                apart.changes.add(source.in_change)
                apart.sources.add(source.seq)
            elif about.are_in(source):
                wanted[source.in_change].add(source.seq)
        for change, files in wanted.items():
            for seq, file in candidates.records(self._db, *changes.span(self._db, change)):
                if seq not in passed:
                    apart.changes.add(change)
                    apart.sources.add(file)
                    if files <= apart.sources:
                        break
        return apart

    def is_naming(self, value: Json) -> bool:
        """Tell whether some JSON from outside the log may name a subject."""
        labels = (redactor.within(Share.SOME).masked({"said": value}, "said") for redactor in self._redactors)
        return any(one.may_mention(value) for one in self._redactors) or any(one["said"] != value for one in labels)

    def messages(self) -> list[str]:
        """Return the messages that the first subject wrote."""
        subject, redactor = self.subjects[0], self._redactors[0]
        ids = self.referrers.union(subject.known.sent, *(one.known.ids for one in self.subjects[1:]))
        sql = f"select id from entities where id in {IN_LIST} and +type = 'message' and +{EXISTS} order by n"
        found = []
        for message in self._db.column(sql, (listed(ids),)) if subject.known.type == "contact" else ():
            fields, preserved = self._reader.entities.known(message).snapshot[:2]
            named = [fields.get("speaker", ""), preserved.get("sent_by", "")]
            if fields["sent_by"] in subject.known.ids if "sent_by" in fields else redactor.spells(named):
                found.append(message)
        return found

    def left(self) -> tuple[set[str], list[Remnant]]:
        """Return the entities, and the other places, in which the first subject's name would still stand."""
        redactor, entities = self._redactors[0], set[str]()
        exists = f"select 1 from entities where id = ? and +{EXISTS}"
        built_in = set(self._db.column("select id from changes where kind = 'setup'"))
        places: dict[tuple[str, str], str] = {}
        parts: dict[tuple[str, str], str] = {}
        sources: list[Source] = []
        naming = _Rows()
        # The log is read, not the snapshots, so that a value since replaced is listed too.
        for entry in self._entries(self._read[0]):
            if isinstance(entry, Source):
                sources.append(entry)
            said = [part for name, part in entry.payload.items() if name not in _OUR_PARTS]
            has_id = isinstance(entry, Statement) and redactor.holds_id(entry.payload.get("fields"))
            if naming.are_revised_by(entry):
                naming.add(entry)
            if isinstance(entry, FilingRule):
                is_whole, part = redactor.may_mention(said), redactor.part_of_name_in(" ".join(_sought(entry)))
                if is_whole or part:
                    place = "rule", rule_id(entry.rule or entry.seq)
                    places[place], parts[place] = self._conditions(entry), "" if is_whole else part
                continue
            if entry.in_change in built_in or not (has_id or redactor.may_mention(said)):
                continue
            if isinstance(entry, Statement):
                naming.add(entry)
            if isinstance(entry, Statement) and self._db.value(exists, (holder := self._past.survivor(entry.entity),)):
                entities.add(holder)
            elif isinstance(entry, Source):
                places["file_details", f"src_{entry.seq}"] = shown_path(entry.name)
            elif isinstance(entry, SchemaChange):
                places["schema", entry.schema["name"]] = entry.schema["name"]
            elif (place := (_kind_of(entry), change_id(entry.in_change))) not in places:
                places[place] = changes.summary(self._db, entry.in_change)
        for source in sources:
            naming.add_repeats(source)
            is_kept = source.hash not in self.files and blobs.is_kept(self._db, source.hash)
            # Not every format can be searched as text, so a file also counts if one of its records has the name.
            if is_kept and (naming.are_in(source) or any(map(redactor.may_mention, self._text_of(source)))):
                places["file", f"src_{source.seq}"] = shown_path(source.name)
        found = ({"kind": a, "id": b, "name": c, "part": parts.get((a, b), "")} for (a, b), c in places.items())
        return entities, list(map(Remnant.model_validate, found))

    def _conditions(self, rule: FilingRule) -> str:
        """Return a rule's conditions with a name in place of each id."""
        text = " and ".join(rule.where)
        for entity_id, name in self._reader.names(entity_ids_in(text)).items():
            text = text.replace(entity_id, name)
        return text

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
