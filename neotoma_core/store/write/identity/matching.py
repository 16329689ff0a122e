"""Runs the identity rules on the store, with the rule for occurrences where a type has no schema."""

from collections.abc import Callable, Collection, Iterable

from neotoma_core.model import identity
from neotoma_core.model.identity import Marks, Match
from neotoma_core.model.identity.occurrences import Occurrence
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import text_key
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import names
from neotoma_core.store.write.writer import Writer


class Matcher:
    """Finds entities for the records of one change."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._entities = writer, writer.entities
        self.coming: Iterable[Draft] = ()
        """The records of this write. One may name another that is not written yet."""
        self._coming_names: set[str] | None = None
        self._crowds: dict[tuple[str, str], dict[str, set[int]]] = {}
        self._awaiting: list[set[int]] = []

    def match(
        self, reading: Reading, marks: Marks, lens: Lens, at: int | None, is_other: Callable[[int], bool] | None = None
    ) -> Match:
        """Find a record's entity. A name does not lead to one that `is_other` rules out."""
        entities, self._awaiting = self._entities, []
        if (match := identity.match_key(marks, lens, entities)).mark or lens.by_name not in marks:
            return match
        if not (holders := entities.holders(lens.type, lens.by_name, name := marks[lens.by_name][0])):
            return identity.NEW
        is_same = not lens.schema and len(holders) == 1 and not is_other and self._repeats_texts(reading, *holders)
        if lens.schema or is_same or not (record := self._occurrence(reading, at)).dates:
            return identity.match_name(holders, lens.by_name, marks, lens, entities, is_other)
        if len(holders) > identity.CROWD:
            holders = [number for number in self._of_its_date(record, reading, lens, name) if number in holders]
        holders = [number for number in holders if not record.is_other_than(entities.candidate(number).snapshot)]
        match = identity.match_name(holders, lens.by_name, marks, lens, entities, is_other)
        if is_other and match.entity and record.shares_a_date(entities.candidate(match.entity).snapshot):
            return match._replace(by_name_alone=False)
        return match

    def _repeats_texts(self, reading: Reading, number: int) -> bool:
        """Tell whether an entity has every text of a record, which then has no other date and names no one else."""
        held = self._entities.candidate(number).snapshot.preserved
        return all(type(value) is not str or held.get(key) == value for key, (value, _) in reading.preserved.items())

    def wrote(self, number: int) -> None:
        """Note the entity that the record last matched was written to."""
        while self._awaiting:
            self._awaiting.pop().add(number)

    def _of_its_date(self, record: Occurrence, reading: Reading, lens: Lens, name: str) -> set[int]:
        """Return the entities that share a date with a record, so that a daily weigh-in does not slow each write."""
        if (lens.type, name) not in self._crowds:
            self._writer.flush()  # The index now has the earlier ones, and `wrote` notes those that follow.
        written, found = self._crowds.setdefault((lens.type, name), {}), set[int]()
        sql = "select entity from vals where slot = ?1 and value = ?2 union"
        sql += " select entity from vals where slot = ?1 and value between ?3 and ?3 || '~'"
        for key, date in record.dates.items():
            self._awaiting.append(written.setdefault(date.text, set()))
            slot, given = self._entities.slots.find(lens.type, Role.PRESERVED, key), reading.preserved[key][0]
            found.update(written[date.text], self._writer.db.column(sql, (slot, text_key(given), date.text)))
        return found

    def fits(self, number: int, reading: Reading, marks: Marks, lens: Lens, at: int | None) -> bool:
        """Tell whether nothing shows that a record is about something other than an entity."""
        snapshot = self._entities.candidate(number).snapshot
        held = identity.marks_held(snapshot, lens)
        if identity.told_apart(marks, held, snapshot, lens) or identity.keys_differ(marks, held, lens):
            return False
        return bool(lens.schema) or not self._occurrence(reading, at).is_other_than(snapshot)

    def _occurrence(self, reading: Reading, at: int | None) -> Occurrence:
        values: dict[str, Json] = {key: value for key, (value, _) in reading.preserved.items()}
        return Occurrence(values, self._writer.recorded_at if at is None else at, self._named)

    def _named(self, text: str) -> Collection[object]:
        if found := names.by_id_or_name(self._writer.db, self._entities, text.strip(), []):
            return [entity.id for entity in found]
        if self._coming_names is None:
            said = (draft.fields.get("name", draft.fields.get("title")) for draft in self.coming)
            self._coming_names = {text_key(name) for name in said if type(name) is str}
        return {text_key(text)} & self._coming_names
