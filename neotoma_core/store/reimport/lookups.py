"""Finds the stored entities that a row may be a newer form of."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import orjson

from neotoma_core.model import ids
from neotoma_core.model.history import OWNER
from neotoma_core.model.redaction import ERASED
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, label
from neotoma_core.model.values.types import exact_key
from neotoma_core.model.vault.names import DOCUMENTS, PATH_ID
from neotoma_core.store.log import chain
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Entities, Tracked
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.reimport.rows import said_rows
from neotoma_core.store.write import tombstones


def with_id(entities: Entities, entity_type: str, external_id: str) -> Tracked | None:
    """Return the first entity that was ever given an `external_id`."""
    holders = entities.holders(entity_type, EXTERNAL_ID, exact_key(external_id))
    return entities.candidate(min(holders)) if holders else None


def is_known(reader: Reader, entity_type: str, external_id: str) -> bool:
    """Tell whether an entity, even an erased one, was given an `external_id`."""
    is_held = with_id(reader.entities, entity_type, external_id) is not None
    return is_held or tombstones.have_id(tombstones.erasures(reader.db), external_id)


@lru_cache(maxsize=256)
def id_key(lens: Lens, keys: tuple[str, ...]) -> str | None:
    """Return the one of a row's keys that holds its `external_id`."""
    meant = ((key, field.name if field else "" if lens.schema else key) for key, field in lens.plan(keys))
    return next((key for key, name in meant if label(name) == label(EXTERNAL_ID)), None)


class StoredRows(NamedTuple):
    """The rows that had one id, the names of their files by position, and whether a record had the id before them."""

    rows: list[Mapping[str, Json]]
    files: dict[int, str]
    is_agents: bool


class RowsById:
    """Reads from the log what the standing imports said under an `external_id`."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._names = reader, dict[int, str]()

    @cached_property
    def _past(self) -> Past:
        return Past(self._reader.db)

    def ids(self, entity_type: str) -> list[str]:
        """Return every `external_id` of a type."""
        return ids_starting(self._reader, entity_type, "")

    def get(self, lens: Lens, external_id: str) -> StoredRows:
        """Return the rows that had an id, each made whole."""
        entities, past = self._reader.entities, self._past
        holders = entities.holders(lens.type, EXTERNAL_ID, exact_key(external_id))
        entries = [entry for number in holders for entry in past.entries(entities.candidate(number).id, lens)]
        said = [
            row
            for row in said_rows((one for one in entries if "source" in one.payload), past.repeated_by)
            if _has_id(row.cells, lens, external_id)
        ]
        first = min(
            (one for one in entries if _has_id(one.fields, lens, external_id)), key=lambda one: one.seq, default=None
        )
        files = {seq for row in said for seq in (row.entry.payload["source"], past.repeated_by(row.entry.seq)) if seq}
        for seq in files - self._names.keys():
            self._names[seq] = chain.payload_at(self._reader.db, seq).get("name", "")
        is_agents = first is not None and "source" not in first.payload
        return StoredRows([row.cells for row in said], {seq: self._names[seq] for seq in sorted(files)}, is_agents)


def _has_id(cells: Mapping[str, Json], lens: Lens, external_id: str) -> bool:
    key = id_key(lens, tuple(cells))
    return key is not None and str(cells[key]).strip() == external_id


def zones_of(reader: Reader, file_format: str) -> set[str]:
    """Return the zones in which files of a format have been read."""
    sql = "select zone from sources join payloads using (seq) join changes on id = change"
    return set(reader.db.column(f"{sql} where json_extract(body, '$.format') = ?", (file_format,)))


def last_mapping(reader: Reader, columns: Collection[str]) -> dict[str, str | None]:
    """Return the field that each column fed in the latest standing import of a table with these columns."""
    sql = (
        "select json_extract(body, '$.columns') as fed from sources join payloads using (seq)"
        " join changes on id = change where not undone and fed like '{\"%' order by sources.seq desc"
    )
    mappings = map(orjson.loads, reader.db.column(sql))
    return next((one for one in mappings if one.keys() == set(columns)), {})


def sources_of(reader: Reader, file_format: str) -> list[tuple[str, dict[str, Json]]]:
    """Return the files of a format whose imports still stand, each after the id of its change."""
    sql = (
        "select change, body from sources join payloads using (seq) join changes on id = change"
        " where not undone and json_extract(body, '$.format') = ? order by sources.seq"
    )
    return [(ids.change_id(change), orjson.loads(body)) for change, body in reader.db.execute(sql, (file_format,))]


class ChosenFor(NamedTuple):
    """A file that the owner imported: its columns, its type and account, and the options that they gave for it."""

    change_id: str
    columns: dict[str, str | None]
    entity_type: str | None
    account: str | None
    chosen: dict[str, Json]
    statement: dict[str, Json]


def owners_choices(reader: Reader) -> list[ChosenFor]:
    """Return the owner's standing imports of tables and statements that had options, the oldest first."""
    sql = (
        "select change, body from sources join payloads using (seq) join changes on id = change"
        " where actor = ? and not undone and (json_extract(body, '$.choices.chosen', '$.account') != '[null,null]'"
        " or type is not null and json_extract(body, '$.columns') != '{}') order by sources.seq"
    )
    return [_chosen_for(change, orjson.loads(body)) for change, body in reader.db.execute(sql, (OWNER,))]


def _chosen_for(change: int, source: dict[str, Json]) -> ChosenFor:
    columns, choices = (part if isinstance(part := source.get(key), dict) else {} for key in ("columns", "choices"))
    # Earlier releases logged the type that was given, but not which columns were.
    named = {key: field for key, field in columns.items() if field == "name"}
    former = {"entity_type": source["type"], "columns": named if len(named) == 1 else {}} if source.get("type") else {}
    entity_type, chosen = source.get("type") or choices.get("type"), choices.get("chosen", former)
    account = None if source.get("account") == ERASED else source.get("account")
    return ChosenFor(ids.change_id(change), columns, entity_type, account, chosen, choices.get("statement", {}))


def ids_starting(reader: Reader, entity_type: str, prefix: str, part: str = "") -> list[str]:
    """Return every `external_id` of a type that has a prefix, and holds any `part`."""
    slot = reader.entities.slots.find(entity_type, Role.MARK, EXTERNAL_ID)
    sql = "select value from marks where slot = ?1 and value between ?2 and ?2 || char(1114111) and instr(value, ?3)"
    return reader.db.column(sql, (slot, prefix, part))


def ids_of(reader: Reader, entity: Tracked) -> list[str]:
    """Return every `external_id` that an entity has had."""
    slot = reader.entities.slots.find(entity.lens.type, Role.MARK, EXTERNAL_ID)
    return reader.db.column("select value from marks where entity = ? and slot = ?", (entity.n, slot))


def has_left(reader: Reader, note: Tracked, key: str) -> bool:
    """Tell whether a note was renamed from the path in an id. One that has two paths from a merge was not."""
    now, home = str(note.snapshot.fields.get(EXTERNAL_ID)), partial(reader.entities.home_of, note, EXTERNAL_ID)
    return now != key and now.startswith(PATH_ID) and home(exact_key(key)) == home(exact_key(now))


def path_id(reader: Reader, entity_type: str, key: str, note: Tracked | None = None) -> str:
    """Return the id of the note at a path, or the id that `note` gets there.

    An id that a note has left still leads to it, so the next note at that path has `#2` after it.
    """
    own, number = key, 1
    while holder := with_id(reader.entities, entity_type, own):
        if not has_left(reader, holder, own) and note in (None, holder):
            break
        own = f"{key}#{(number := number + 1)}"
    return own


def note_of(reader: Reader, file_name: str) -> str:
    """Return the entity that a whole file gave, if any."""
    key = f"{PATH_ID}{file_name}"
    for entity_type in DOCUMENTS:
        for own in (key, *ids_starting(reader, entity_type, f"{key}#")):
            if (note := with_id(reader.entities, entity_type, own)) and not has_left(reader, note, own):
                return note.id
    return ""


def has_ids(reader: Reader, entity_type: str, origins: Iterable[str]) -> bool:
    """Tell whether any `external_id` of a type starts with one of some origins and a colon."""
    slot = reader.entities.slots.find(entity_type, Role.MARK, EXTERNAL_ID)
    sql = "select exists (select 1 from marks where slot = ?1 and value between ?2 || ':' and ?2 || ';')"
    return any(reader.db.value(sql, (slot, origin)) for origin in origins)


def holding(reader: Reader, entity_type: str, phrases: Iterable[str]) -> list[Tracked]:
    """Return the live entities of a type whose text has any of some phrases."""
    sql = "select n from words cross join entities on n = words.rowid where words match ? and +status = ? and +type = ?"
    expression = " OR ".join(f'"{phrase}"' for phrase in phrases)
    return list(map(reader.entities.candidate, reader.db.column(sql, (expression, LIVE, entity_type))))
