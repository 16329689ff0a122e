"""The links that follow from names: wikilinks, a note's subject, and a task's note.

They are worked out from the entities as they stand and never logged, so the order of imports cannot matter.
"""

from collections.abc import Collection, Iterator
from functools import cache, cached_property

from neotoma_core.model import lineage
from neotoma_core.model.mentions.names import FIRM, PERSON, is_thing
from neotoma_core.model.values.types import text_key
from neotoma_core.model.vault.names import Name, Use, cited_as, names_in
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.tables import DERIVED, LIVE, Role

ABOUT, LINKS_TO, LISTED_IN = "about", "links_to", "listed_in"
_SUBJECTS = (PERSON, FIRM, "project")
_OF_A_NOTE = (Use.FILE, Use.TITLE, Use.ALIAS)


class Directory:
    """Finds the live entities that a name stands for. Its answers are cached."""

    def __init__(self, db: Database, entities: Entities) -> None:
        self._db, self._catalog = db, entities.catalog
        self.reached = cache(self._reached)

    def subjects(self, target: str) -> list[int]:
        """Return what a wikilink's target may mean, with each note's subject in its place."""
        return sorted({self._attached(number) or number for number in self._candidates(cited_as(target))})

    def _reached(self, cited: Name) -> set[tuple[str, int]]:
        """Return the links that a cited name makes. Between namesakes it makes none."""
        if cited.use == Use.LISTED_IN:
            return {(LISTED_IN, number) for number in self._using(cited.name, Use.ID)}
        found = self._candidates(cited)
        subjects = {self._attached(number) or number for number in found}
        if len(subjects) != 1:
            return set()
        notes = found - subjects
        return {(LINKS_TO, number) for number in subjects | (notes if len(notes) == 1 else set())}

    def subject_of(self, names: Collection[Name]) -> int | None:
        """Return the one person, firm or thing whose name a note bears. Of one word, only its own name counts."""
        for uses in ((Use.FILE, Use.TITLE), (Use.ALIAS,)):
            found: set[int] = set()
            for name in {one.name for one in names if one.use in uses and (" " in one.name or one.use != Use.ALIAS)}:
                found |= self._things(name) or (self._using(name, Use.OTHER) if " " in name else set())
            if found:
                return found.pop() if len(found) == 1 else None
        return None

    def _candidates(self, cited: Name) -> set[int]:
        name, ending = cited.name, f"/{cited.folder}" * bool(cited.folder)
        files = self._db.execute("select entity, folder from names where use = ? and name = ?", (Use.FILE, name))
        return (
            {number for number, folder in files.fetchall() if f"/{folder}".endswith(ending)}
            or self._things(name)
            or (set() if cited.folder else self._using(name, Use.TITLE))
            or (set() if cited.folder else self._using(name, Use.OTHER) | self._using(name, Use.ALIAS))
            or {number for number, kind in self._called(name) if kind == "event" and not cited.folder}
        )

    def _using(self, name: str, use: Use) -> set[int]:
        return set(self._db.column("select entity from names where use = ? and name = ?", (use, name)))

    def _things(self, name: str) -> set[int]:
        things = [(number, kind) for number, kind in self._called(name) if is_thing(self._catalog.lens(kind))]
        return {number for number, kind in things if kind in _SUBJECTS} or {number for number, _ in things}

    def _called(self, name: str) -> list[tuple[int, str]]:
        rows = self._db.execute(
            f"select n, type, name from marks join entities on n = entity where slot in {IN_LIST} and value = ?"
            f" and +status = {LIVE}",
            (self._name_slots, name),
        )
        return [(number, kind) for number, kind, current in rows if text_key(current) == name]

    @cached_property
    def _name_slots(self) -> str:
        slots = self._db.execute("select id, type, name from slots where role = ?", (Role.MARK,)).fetchall()
        return listed(slot for slot, kind, field in slots if self._catalog.lens(kind).by_name == field)

    def _attached(self, number: int) -> int | None:
        sql = f"select target from links where source = ? and is_field = {DERIVED} and relation = ?"
        target: int | None = self._db.value(sql, (number, ABOUT))
        return target


class Relinking:
    """Updates the links during one flush. It starts before the changed entities are written, and finishes after."""

    def __init__(self, db: Database, entities: Entities, changed: Collection[Tracked]) -> None:
        self._db, self._entities = db, entities
        self._sources: set[int] = set()
        self._names: set[str] = set()
        if not changed:
            return
        old = [entity.n for entity in changed if not entity.is_new]
        rows = (
            db.execute(f"delete from names where entity in {IN_LIST} returning *", (listed(old),)).fetchall()
            if old
            else []
        )
        new = [
            (entity.n, int(one.use), one.name, one.folder)
            for entity in changed
            if entity.status == LIVE
            for one in names_in(entity.snapshot, entity.lens)
        ]
        rows += new
        db.insert("names", new)
        self._sources = {number for number, use, *_ in rows if use != Use.OTHER}
        if self._sources or db.value("select 1 from names where use > ?", (Use.OTHER,)):
            own = db.column(f"select name from entities where n in {IN_LIST}", (listed(old),))
            own += [entity.name for entity in changed if entity.lens.by_name]
            self._names = {*map(text_key, own), *(name for _, use, name, _ in rows if use < Use.CITED)}

    def finish(self) -> None:
        """Link anew the changed entities, and those that bear or cite one of their old or new names."""
        if not (self._sources or self._names):
            return
        directory = Directory(self._db, self._entities)
        notes = self._names_of(self._sources | self._holding(_OF_A_NOTE))
        self._replace(notes, [ABOUT], self._attachments(directory, notes))
        self._names |= {one.name for names in notes.values() for one in names if one.use in _OF_A_NOTE}
        citing = self._names_of(self._sources | self._holding((Use.CITED, Use.LISTED_IN)))
        links = {
            (number, *link)
            for number, names in citing.items()
            for cited in names
            if cited.use >= Use.CITED
            for link in directory.reached(cited)
        }
        self._replace(citing, [LINKS_TO, LISTED_IN], links)

    def _attachments(self, directory: Directory, notes: dict[int, list[Name]]) -> set[tuple[int, str, int]]:
        sql = f"select n from entities where n in {IN_LIST} and +type = 'note'"
        subjects = ((number, directory.subject_of(notes[number])) for number in self._db.column(sql, (listed(notes),)))
        return {(number, ABOUT, subject) for number, subject in subjects if subject}

    def _holding(self, uses: Collection[Use]) -> set[int]:
        sql = f"select entity from names where use in {IN_LIST} and name in {IN_LIST}"
        return set(self._db.column(sql, (listed(map(int, uses)), listed(self._names))))

    def _names_of(self, numbers: Collection[int]) -> dict[int, list[Name]]:
        found: dict[int, list[Name]] = {number: [] for number in numbers}
        sql = f"select entity, name, use, folder from names where entity in {IN_LIST}"
        for number, *name in self._db.execute(sql, (listed(numbers),)):
            found[number].append(Name(*name))
        return found

    def _replace(self, sources: Collection[int], relations: list[str], links: set[tuple[int, str, int]]) -> None:
        sql = f"delete from links where source in {IN_LIST} and is_field = {DERIVED} and relation in {IN_LIST}"
        self._db.execute(sql, (listed(sources), listed(relations)))
        links -= set(self._ended({source for source, *_ in links}))
        self._db.insert("links", [(one, DERIVED, how, other) for one, how, other in sorted(links) if one != other])

    def _ended(self, sources: Collection[int]) -> Iterator[tuple[int, str, int]]:
        """Yield the links that someone has unlinked."""
        sql = f"select distinct entity from entries cross join log using (seq) where entity in {IN_LIST} and kind = ?"
        for number in self._db.column(sql, (listed(sources), "unlink")) if sources else ():
            entity = self._entities.candidate(number)
            for entry in Past(self._db).entries(entity.id, entity.lens):
                for relation, target in lineage.links_said(entry) if entry.kind == "unlink" else ():
                    yield number, relation, self._entities.known(target).n
