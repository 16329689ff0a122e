"""Turns records into observations: resolves their refs, finds or starts their entities, and logs the match."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model import identity, ids
from neotoma_core.model.history import EMPTY, OWNER
from neotoma_core.model.identity import Marks
from neotoma_core.model.lineage import SOURCE_MESSAGE
from neotoma_core.model.lists import adding_keys, with_lists_read
from neotoma_core.model.records import Draft
from neotoma_core.model.reducer import State, disagrees, reduce
from neotoma_core.model.schema.lens import Catalog, Lens, LensField, Reading, ref_text
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.date_roles import occurrence_dates
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.model.values.types import elements
from neotoma_core.store.agents import access
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import VACANT
from neotoma_core.store.query import names
from neotoma_core.store.write.identity.file_rows import FileRows
from neotoma_core.store.write.identity.matching import Matcher
from neotoma_core.store.write.writer import Writer


def write_order(entity_type: str, catalog: Catalog) -> tuple[bool, int, str]:
    """Order the types of one write so that a record can name another of the same write, wherever that stands."""
    name = catalog.lens(entity_type).type
    return name not in ("conversation", "message"), catalog.depth(name), name


def by_position(text: str, outcomes: list[dict[str, Json]]) -> str:
    """Return the id for `#2`, the second record of a write, and any other text as it is."""
    if not (found := re.fullmatch(r"#([0-9]{1,6})", text)) or not 0 < int(found[1]) <= len(outcomes):
        return text
    if not outcomes[int(found[1]) - 1]:
        raise NeotomaError(f"{text} is not a message. Name the record that holds the message.")
    return str(outcomes[int(found[1]) - 1]["id"])


def mention(entity: Tracked) -> dict[str, Json]:
    """Return an entity's id, type and name."""
    return {"id": entity.id, "type": entity.lens.type, "name": entity.name}


def outcome(entity: Tracked, seq: int, changed: list[str], reading: Reading) -> dict[str, Json]:
    """Return what an entry did to an entity, as the data of an `Outcome`."""
    cells, fields = entity.state.cells, entity.lens.fields
    result = mention(entity)
    result["observation_id"], result["changed"] = ids.observation_id(seq), changed
    if reading.preserved:
        result["preserved"] = sorted(reading.preserved)
        result["reasons"] = {name: entity.lens.reason(reason) for name, (_, reason) in reading.preserved.items()}
    if entity.state.claims > 1:
        result["deleted"] = entity.deleted
        result["overruled"], result["superseded"] = [], []
        for name, value in sorted(reading.values.items()):
            held = entity.snapshot.origins.get(name)
            if name in cells and disagrees(value, held.value if held else None, fields[name]):
                result["overruled" if cells[name].pin else "superseded"].append(name)
    return result


class Recorder:
    """Writes the observations of one change."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._entities = writer, writer.entities
        self._matcher = Matcher(writer)
        self.rows = FileRows(writer, self._matcher)

    def store(self, drafts: list[Draft]) -> list[dict[str, Json]]:
        """Write records, and return their outcomes in the order of the input."""
        outcomes: list[dict[str, Json]] = [{}] * len(drafts)
        by_type: dict[str, list[int]] = {}
        index, self._matcher.coming = 0, drafts
        try:
            for index, draft in enumerate(drafts):
                by_type.setdefault(draft.type or self._addressed(draft).lens.type, []).append(index)
            batches: dict[tuple[bool, int, str], list[int]] = {}
            for entity_type, indexes in by_type.items():
                batches.setdefault(write_order(entity_type, self._writer.catalog), []).extend(indexes)
            for _, indexes in sorted(batches.items()):
                for index in sorted(indexes):
                    draft = drafts[index]
                    if draft.source_message:
                        draft = draft._replace(source_message=by_position(draft.source_message, outcomes))
                    outcomes[index] = self.observe(draft)[0]
                    self._writer.pause()
        except NeotomaError as error:
            raise error.within(f"Nothing was stored, because of record {index + 1}: ", record=index + 1) from None
        return outcomes

    def observe(
        self, draft: Draft, news: Callable[[Draft, Tracked], Draft] | None = None
    ) -> tuple[dict[str, Json], Mapping[str, Json]]:
        """Write one record. Return its outcome, and the fields that its entity had before.

        The whole record finds its entity. If that exists, `news` gives the part of the record that is to be logged.
        """
        writer, entities = self._writer, self._entities
        entity = self._addressed(draft) if draft.entity_id not in (None, "new") else None
        lens = entity.lens if entity else entities.catalog.lens(draft.type or "")
        if lens.type in entities.hidden:
            raise access.hidden_type(draft.type or "")
        is_from_file = "source" in draft.notes
        if lens.has_lists and not is_from_file:
            draft = with_lists_read(draft, lens)
        at = writer.said_at if draft.at is None else draft.at
        refs = {SOURCE_MESSAGE: self._message(draft.source_message)} if draft.source_message else {}
        if lens.refs:
            refs |= self.resolve_refs(draft.fields, lens, at, draft.notes)
        reading = lens.read(draft.fields, refs, writer.author.zone)
        marks = identity.marks_said(reading, lens)
        match, sought = identity.NEW, identity.with_ref_texts(marks, refs, lens) if refs else marks
        if entity:
            home, reason = draft.entity_id if ids.is_entity_id(draft.entity_id or "") else entity.id, "entity_id"
        elif draft.entity_id is None and (match := self.rows.match(reading, sought, lens, draft.at)).mark:
            entity = entities.candidate(match.entity or 0)
            # Logged under the id that first had the key, the write goes back with it if a merge is undone.
            home, reason = entities.home_of(entity, *match.mark), match.reason
        else:
            entity = self._start(draft.type or "", lens, marks, draft.fields)
            home, reason = entity.id, "new"
        if news and reason != "new" and (part := news(draft, entity)) is not draft:
            if not part.fields:
                return mention(entity) | {"created": False, "changed": []}, entity.snapshot.fields
            refs = {key: texts for key, texts in refs.items() if key in part.fields or key not in draft.fields}
            draft, reading = part, lens.read(part.fields, refs, writer.author.zone)
            marks = identity.marks_said(reading, lens)
        payload: dict[str, Json] = {
            "entity": home,
            "type": draft.type or lens.type,
            "match": reason,
            "fields": draft.fields,
        }
        if refs:
            payload["refs"] = refs
        if draft.notes:
            payload |= draft.notes
        is_agents = reading.preserved and writer.author.actor != OWNER and not is_from_file
        if is_agents and (adds := adding_keys(reading, entity.snapshot.preserved)):
            payload["adds"] = adds
        before = entity.snapshot.fields
        result = outcome(entity, *writer.say(entity, "observation", payload, at, reading, marks), reading)
        self._matcher.wrote(entity.n)
        result["created"], result["match"] = reason == "new", reason
        if match.by_name_alone and is_from_file:
            result["by_name"] = True
        if match.near:
            result["near"] = [mention(entities.candidate(number)) for number in match.near]
        return result, before

    def _addressed(self, draft: Draft) -> Tracked:
        types = [draft.type] if draft.type else []
        entity = names.resolve(self._writer.db, self._entities, draft.entity_id, types)
        if draft.type and self._entities.catalog.lens(draft.type).type != entity.lens.type:
            raise NeotomaError(
                f"{quoted(entity.name)} is of type {entity.lens.type}, not {draft.type}. "
                "Mend the entity_type, or leave it out."
            )
        return entity

    def _message(self, text: str) -> dict[str, str]:
        found = names.by_id_or_name(
            self._writer.db, self._entities, text, [] if ids.is_entity_id(text) else ["message"]
        )
        if len(found) != 1:
            raise NotFound(
                f"source_message {quoted(text)} is no stored message. Give the message's id or its external_id.",
                code="no_message",
            )
        return {text: found[0].id}

    def _start(self, written_type: str, lens: Lens, marks: Marks, fields: Mapping[str, Json]) -> Tracked:
        """Return an entity without values, under the first id for this seed that is free."""
        entities, seed = self._entities, identity.seed_of(marks, fields, lens)
        entity_id = ids.entity_id(lens.type, seed)
        if entities.get(entity_id) is None:
            return entities.start(self._writer.next_seq, entity_id, written_type)
        entity_id = self.free_id(lens, seed, marks, fields)
        return entities.get(entity_id) or entities.start(self._writer.next_seq, entity_id, written_type)

    def free_id(self, lens: Lens, seed: str, marks: Marks | None, fields: Mapping[str, Json] = EMPTY) -> str:
        """Return an id that is unused or, given marks, was vacated by the undo of a record that they fit."""

        def is_free(count: int) -> bool:
            entity = self._entities.get(ids.entity_id(lens.type, seed, count))
            return entity is None or (marks is not None and self._may_reuse(entity, lens, marks, fields))

        # Doubling and halving, so that the ten-thousandth equal payment does not try ten thousand ids.
        taken, free = 0, 1
        while not is_free(free):
            taken, free = free, free * 2
        while free - taken > 1:
            middle = (taken + free) // 2
            taken, free = (taken, middle) if is_free(middle) else (middle, free)
        return ids.entity_id(lens.type, seed, free)

    def _may_reuse(self, entity: Tracked, lens: Lens, marks: Marks, fields: Mapping[str, Json]) -> bool:
        """Tell whether a vacant id may be used again: its old entries come back if their undo is undone."""
        if entity.status != VACANT or entity.lens.type != lens.type or entity.state != State():
            return False
        if len(self._past.family(entity.id)) > 1:
            return False
        first = sorted(self._past.written_to([entity.id]), key=lambda entry: entry.seq)[:1]
        # An erased entity has no entry left, so no dated record takes its id.
        if not lens.schema and occurrence_dates(first[0].fields if first else {}) != occurrence_dates(fields):
            return False
        held = identity.marks_held(snapshot_of(reduce(first, lens), lens), lens)
        return not any(name in held and held[name] != marks.get(name) for name in lens.telling)

    @cached_property
    def _past(self) -> Past:
        return Past(self._writer.db)

    def resolve_refs(
        self, fields: Mapping[str, Json], lens: Lens, at: int, notes: Mapping[str, Json]
    ) -> dict[str, dict[str, str]]:
        """Return the ids that a record's refs stand for, by key and text. Text that has none is left out."""
        refs: dict[str, dict[str, str]] = {}
        for key, field in lens.plan(tuple(fields)):
            if field and field.type == "ref":
                for given in elements(fields[key]) if field.list else [fields[key]]:
                    if (text := ref_text(given)) and (target := self.resolve_ref(text, field, at, notes)):
                        refs.setdefault(key, {})[text] = target
        return refs

    def resolve_ref(self, text: str, lens_field: LensField, at: int, notes: Mapping[str, Json]) -> str | None:
        """Return the id for a ref's text. Its target is created if nothing matches and only one type could."""
        catalog = self._entities.catalog
        found = names.targets(self._writer.db, self._entities, text, lens_field)
        if found or not (field := names.starting_field(catalog, text, lens_field)):
            return found[0].id if len(found) == 1 else None
        lens, fields = catalog.lens(lens_field.definition.targets[0]), {field: text}
        if lens.type in self._entities.hidden:
            return None
        reading = lens.read(fields, {}, self._writer.author.zone)
        marks = identity.marks_said(reading, lens)
        target = self._start(lens.type, lens, marks, fields)
        payload = {"entity": target.id, "type": lens.type, "match": "named by a ref", "fields": fields}
        payload |= {key: notes[key] for key in ("source", "place", "suggestion") if key in notes}
        self._writer.say(target, "observation", payload, at, reading, marks)
        return target.id
