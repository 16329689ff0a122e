"""Entities and their links at a time, by either clock. Only what has changed since is read from the log."""

from collections.abc import Collection
from functools import cached_property

from neotoma_core.model import lineage
from neotoma_core.model.history import VISIBILITY, Entry
from neotoma_core.model.reducer import reduce
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.times import day_micros, from_micros, micros_of
from neotoma_core.model.values.types import elements
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import changes
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import DERIVED, LIVE, Role
from neotoma_core.store.query.reader import Reader

_END = 2**62
_EDITED = (
    "select entity from changes join entries on entries.seq = changes.seq + 1"
    " where kind in ('correct', 'remove', 'link', 'unlink', 'delete')"
)


class AsOf:
    """The store as it was `at` a time, or as it was known at `known_at`. With neither, it is the present.

    A record with a date of its own, such as a payment, is there from that date on, whenever it was observed.
    """

    def __init__(self, reader: Reader, at: int | None, known_at: int | None) -> None:
        self.reader, self.at, self.known_at = reader, at, known_at
        self.is_present = at is None and known_at is None
        self._change = _END if known_at is None else changes.last_before(reader.db, known_at)
        self._first_unknown = reader.db.value("select min(seq) from changes where id > ?", (self._change,)) or _END
        self.replayed: dict[int, Tracked] = {}
        """The entities that were there, but not as the indexes show them."""
        self._plain_links: dict[int, set[tuple[str, str]]] = {}
        self._differing: dict[str, tuple[set[int], list[Tracked]]] = {}
        self._absent: set[int] = set()
        self._sifted: set[int] = set()

    def entity(self, number: int) -> Tracked:
        """Return an entity as it was, or as it is if it was not there."""
        self.existing([number])
        return self.replayed.get(number) or self.reader.entities.candidate(number)

    def existing(self, numbers: Collection[int]) -> set[int]:
        """Return those of some entities that were there. In the present, they are taken to be live."""
        if not self.is_present and (fresh := set(numbers) - self._sifted):
            self._sifted |= fresh
            self._sift(fresh)
        return set(numbers) - self._absent

    def links_from(self, number: int) -> list[tuple[str, int]]:
        """Return the relation and the target of each link that led away from an entity to one that was there."""
        if not self.existing([number]):
            return []
        if number in self.replayed:
            then = self.replayed[number]
            refs = {(one.name, to) for one in then.lens.refs for to in elements(then.snapshot.fields.get(one.name))}
            links = [(how, self.reader.entities.known(to).n) for how, to in refs | self._plain_links[number]]
            # What follows from names, such as a wikilink, is known only as it stands today.
            sql = f"select relation, target from links where source = ? and is_field = {DERIVED}"
            links = list({*links, *self.reader.db.execute(sql, (number,))})
        else:
            links = self.reader.db.execute(
                "select distinct relation, target from links where source = ?", (number,)
            ).fetchall()
        # What a record names was there when the record was, even if nothing else had been observed of it.
        return sorted(link for link in links if link[1] != number and self._can_be_named(link[1]))

    def linked(self, subjects: Collection[int]) -> set[int]:
        """Return the entities that links, in either direction, joined to any of some others."""
        db, wanted = self.reader.db, set(subjects)
        found = set(db.numbers(f"select source from links where target in {IN_LIST}", (listed(wanted),)))
        if not self.is_present:
            now, once = found, found | self._referrers(wanted)
            if wanted & self._moved:
                # A merge or a split since then has changed where all of these lead.
                for number in once - self.replayed.keys():
                    self._replay(number)
            found = self.existing(once)
            replayed = found & self.replayed.keys()
            found = (found & now) - replayed
            found |= {n for n in replayed if any(target in wanted for _, target in self.links_from(n))}
        return found.union(target for subject in wanted for _, target in self.links_from(subject)) - wanted

    def differing(self, entity_type: str) -> tuple[set[int], list[Tracked]]:
        """Return the entities of a type whose indexed values may not have held, and those that were live, as they were.

        This goes by observations alone, as `get` does, and not by a record's own date.
        """
        if entity_type not in self._differing:
            self._differing[entity_type] = self._find_differing(entity_type)
        return self._differing[entity_type]

    def _find_differing(self, entity_type: str) -> tuple[set[int], list[Tracked]]:
        db, unsure, absent = self.reader.db, set[int](), set[int]()
        if self.at is not None:
            slot = self.reader.slots.find(entity_type, Role.TYPE, "")
            sql = "select entity from moments where type = ? and all_day = 0 and at > ? and field = ''"
            later = set(db.numbers(sql, (slot, self.at)))
            sql = f"select entity from moments where entity in {IN_LIST} and field = '' and +at <= ?"
            unsure = set(db.numbers(sql, (listed(later), self.at)))
            absent = later - unsure
            unsure |= self._joined
        if self.known_at is not None:
            sql = "select entity from entries where seq >= ?1 and entity < ?1"
            unsure |= {*db.numbers(sql, (self._first_unknown,)), *self._moved, *self._ever_undone}
            sql = f"select referrer from mentions where target in {IN_LIST}"
            unsure.update(db.numbers(sql, (listed(self._moved),)))
            sql = f"select n from entities where status = {LIVE} and type = ? and n >= ?"
            absent.update(db.numbers(sql, (entity_type, self._first_unknown)))
        sql = f"select n from entities where n in {IN_LIST} and +type = ? and n < ?"
        changed = db.numbers(sql, (listed(unsure), entity_type, self._first_unknown))
        return absent.union(changed), [one for one in map(self.observed, changed) if one.status == LIVE]

    def observed(self, number: int) -> Tracked:
        """Return an entity as its observations up to the time make it, which is vacant if there were none."""
        now = self.reader.entities.candidate(number)
        return self._reduced(now, self._by_then(self._past.entries(now.id, now.lens)))

    def _by_then(self, entries: list[Entry]) -> list[Entry]:
        return [one for one in entries if self.at is None or one.at <= self.at or one.kind in VISIBILITY]

    @staticmethod
    def _reduced(now: Tracked, entries: list[Entry]) -> Tracked:
        then = Tracked(now.n, now.id, now.written_type, now.lens)
        then.state = reduce(entries, now.lens)
        then.snapshot = snapshot_of(then.state, now.lens)
        return then

    def merged_since(self, entity_ids: Collection[str]) -> list[str]:
        """Return the ids that have since been merged into some entities, and that refs held in their place."""
        return [one for one, kept in self._now.leads.items() if kept in entity_ids and self._past.survivor(one) == one]

    def observed_later(self, numbers: Collection[int]) -> int:
        """Count those of some entities that had not been observed, though their own date had come."""
        return len(self._happened({n for n in numbers if n < self._first_unknown})) if self.at is not None else 0

    @cached_property
    def _past(self) -> Past:
        return Past(self.reader.db, self._change)

    @cached_property
    def _now(self) -> Past:
        return Past(self.reader.db)

    @cached_property
    def _edited(self) -> set[int]:
        return set(self.reader.db.numbers(_EDITED))

    @cached_property
    def _joined(self) -> set[int]:
        """The ends of merges and splits. The timeline traces their sides apart, and so lacks changes of the whole."""
        return self._numbered({end for move in self._past.moves for end in (move.origin, move.target)})

    @cached_property
    def _moved(self) -> set[int]:
        """The entities that were merged or split since, or whose merge or split was undone."""
        moves = set(self._past.moves) ^ set(self._now.moves)
        return self._numbered({member for move in moves for member in self._now.family(move.origin)})

    @cached_property
    def _undone_since(self) -> set[int]:
        return self._written_in(self._past.gone ^ self._now.gone)

    @cached_property
    def _ever_undone(self) -> set[int]:
        """What an undone change wrote is kept in part, for as long as other records name or repeat it."""
        return self._written_in(self._past.gone | self._now.gone)

    def _written_in(self, numbers: Collection[int]) -> set[int]:
        spans = [changes.span(self.reader.db, change) for change in numbers]
        sql = "select entity from entries where seq between ? and ?"
        return {number for span in spans for number in self.reader.db.numbers(sql, span)}

    def _numbered(self, entity_ids: Collection[str]) -> set[int]:
        return set(self.reader.db.numbers(f"select n from entities where id in {IN_LIST}", (listed(entity_ids),)))

    def _referrers(self, subjects: set[int]) -> set[int]:
        """Return the entities that may once have been linked to some: an edit can end a link that a rule had made."""
        candidate = self.reader.entities.candidate
        family = self._numbered({member for n in subjects for member in self._now.family(candidate(n).id)})
        named = self.reader.db.numbers(f"select referrer from mentions where target in {IN_LIST}", (listed(family),))
        return {*named, *self._edited, *self._joined, *self._refiled}

    @cached_property
    def _refiled(self) -> set[int]:
        """The changed entities of the types with filing rules, which may once have fitted a rule."""
        return {one.n for name in self.reader.catalog.rules for one in self.differing(name)[1]}

    def _can_be_named(self, number: int) -> bool:
        if self.known_at is None:
            return self.reader.entities.candidate(number).status == LIVE
        return bool(self.existing([number])) or (self.at is not None and number < self._first_unknown)

    def _sift(self, numbers: set[int]) -> None:
        """Note which entities did not exist yet, and replay those that have changed since."""
        db = self.reader.db
        known = {number for number in numbers if number < self._first_unknown}
        among = (listed(known),)
        live = set(db.numbers(f"select n from entities where n in {IN_LIST} and +status = {LIVE}", among))
        changed, unobserved = set[int](), set[int]()
        if self.known_at is not None:
            sql = f"select entity from entries where entity in {IN_LIST} and seq >= ?"
            changed = {*db.numbers(sql, (*among, self._first_unknown)), *self._moved, *self._undone_since} & known
        if self.at is not None:
            sql = f"select entity from moments where entity in {IN_LIST} and field = '' and at {{}} ?"
            before = set(db.numbers(sql.format("<="), (*among, self.at)))
            after = db.numbers(sql.format(">"), (listed(before), self.at))
            sql = f"select source from links where source in {IN_LIST} and not is_field"
            linking = db.numbers(sql, (listed(before),))
            changed |= before & {*after, *linking, *self._edited, *self._joined}
            unobserved = live - before - self._happened(live - before)
        self._absent |= (numbers - live) | unobserved
        for number in changed:
            self._replay(number)

    def _happened(self, numbers: set[int]) -> set[int]:
        """Return the entities whose own date had come."""
        reader = self.reader
        day = from_micros(self.at or 0).astimezone(reader.zone).date()
        types = reader.db.execute("select id, type from slots where role = ?", (Role.TYPE,)).fetchall()
        dated_by = [part for slot, name in types for part in (slot, reader.catalog.lens(name).happens_on)]
        sql = (
            f"select entity from moments where entity in {IN_LIST} and +at <= iif(all_day, ?, ?)"
            f" and +field = case type {'when ? then ? ' * len(types)} end"
        )
        key = (listed(numbers), day_micros(day), self.at, *dated_by)
        return set(reader.db.numbers(sql, key) if numbers else ())

    def _replay(self, number: int) -> None:
        now = self.reader.entities.candidate(number)
        known = self._past.entries(now.id, now.lens)
        entries = self._by_then(known)
        then = self._reduced(now, entries)
        whole = self._reduced(now, known) if len(entries) < len(known) else then
        own_date = whole.snapshot.fields.get(now.lens.happens_on or "")
        if self.at is not None and own_date and micros_of(own_date, self.reader.zone, "A date") <= self.at:
            # What a message is about was so when it was sent, whenever someone made the link.
            entries, then = known, then if then.state.claims else whole
        self._sifted.add(number)
        if then.status == LIVE:
            self.replayed[number], self._plain_links[number] = then, lineage.links_of(entries)
            self._absent.discard(number)
        else:
            self._absent.add(number)
