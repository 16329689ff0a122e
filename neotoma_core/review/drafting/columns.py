"""The values of a type's entities under one name, with what shows whether another name means the same."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from neotoma_core.model.schema.definition import EXTERNAL_ID, Field
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.date_roles import dated
from neotoma_core.model.values.text import Json, as_text, fold, label
from neotoma_core.model.values.times import DAY, day_micros
from neotoma_core.model.values.types import elements
from neotoma_core.review.evidence import Seen, look, unknown_keys
from neotoma_core.review.inference.field_types import infer, is_ordered
from neotoma_core.store import Cache, PreservedRow, Reader, Role, chain, in_bulk, queries, value_queries

Records: TypeAlias = dict[int, tuple[frozenset[str], Json]]
"""The labels and the source of each record that was read, by its position."""

_COLUMNS = Cache[list["Column"]](128)
_RECORDS = 8
"""The records of a column that are read whole."""
_OF_A_FIELD = 100
_CODE = re.compile(r"(?![A-Z][a-z]{2})(?=(?:\D*\d){2})(?=.{5})[^\W_]+(?:[ /.-](?![a-z]{2})[^\W_]+){0,5}")
_ROW_NUMBER = re.compile(r"(?:unnamed|column|col|field|level)\d*|index|idx|row(?:number|no|id)?|number|no|nr|n|x|\d*")


@dataclass(frozen=True, eq=False)
class Column:
    """Values under some `keys`, and the `field` that would read them. `known` names a field that does so already."""

    keys: tuple[str, ...]
    field: Field
    seen: Seen
    holders: frozenset[int]
    beside: frozenset[str] = frozenset()
    """The labels of the keys that its records also have."""
    files: frozenset[Json] = frozenset()
    tenses: frozenset[str] = frozenset()
    """Where its dates lay when they were said."""
    names: tuple[str, ...] = ()
    """The names of a few of its entities."""
    named: frozenset[str] = frozenset()
    """The ids of the entities that its values name."""
    known: str | None = None

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(map(label, self.keys))

    @cached_property
    def texts(self) -> list[str]:
        """The different values as text, in the order in which they came."""
        values = (one for value in self.seen.values for one in elements(value) if one is not None)
        return list(dict.fromkeys(as_text(one).strip() for one in values))

    @cached_property
    def folded(self) -> frozenset[str]:
        return frozenset(map(fold, self.texts))

    @cached_property
    def kind(self) -> str:
        """The field's type, with the types that may hold the same thing as one, and text such as `AB-1234` as code."""
        if self.field.type in ("text", "choice"):
            is_code = self.texts and all(_CODE.fullmatch(text) for text in self.texts[:20])
            return "code" if is_code else "text"
        return {"integer": "number", "decimal": "number", "datetime": "date"}.get(self.field.type, self.field.type)

    @cached_property
    def is_row_number(self) -> bool:
        """Whether it only counts the rows of a file, as the column that pandas calls `Unnamed: 0` does."""
        name = label(self.keys[0])
        if not (self.files and _ROW_NUMBER.fullmatch(name) and all(text.isdecimal() for text in self.texts)):
            return False
        if name.startswith("unnamed"):  # It may have been filtered, or come in several files.
            return len(self.texts) * 2 > len(self.seen.held)
        numbers = [int(text[:18]) for text in self.texts]
        is_dense = len(numbers) > 2 and numbers[0] <= 1 and numbers[-1] <= self.seen.entities
        return is_dense and numbers == sorted(numbers) and len(numbers) == len(self.seen.held)

    @property
    def outline(self) -> Hashable:
        """What was decided about it on evidence from other types."""
        return self.keys, self.known, self.field.type, *self.field.targets

    def joined(self, other: "Column") -> "Column":
        """Return the two as one column, under this one's name."""
        keys, holders = tuple(dict.fromkeys(self.keys + other.keys)), self.holders | other.holders
        seen = Seen(len(holders), self.seen.held + other.seen.held, self.seen.is_added_to or other.seen.is_added_to)
        return Column(
            keys,
            self.field if self.known else field_of(keys[0], seen),
            seen,
            holders,
            self.beside | other.beside,
            self.files | other.files,
            self.tenses | other.tenses,
            self.names + other.names,
            self.named | other.named,
            self.known,
        )


def field_of(key: str, seen: Seen) -> Field:
    """Return the field that the values under a key would have, refs apart."""
    field = infer(key, seen.values)
    if seen.is_added_to and field.list and not is_ordered(key, seen.values):
        return field.model_copy(update={"merge": "union"})
    return field


def preserved(reader: Reader, lens: Lens) -> list[Column]:
    """Return a column for each name that a type's entities preserve and its schema lacks, the commonest first."""

    def read() -> list[Column]:
        records: Records = {}
        spellings = unknown_keys(value_queries.preserved_names(reader, lens.type), lens)
        return [under(reader, lens, keys, records) for keys in spellings.values()]

    return _COLUMNS.get((lens.type, queries.stamps(reader).get(lens.type), lens.schema and lens), in_bulk()(read))


def under(reader: Reader, lens: Lens, keys: list[str], records: Records) -> Column:
    """Return the column under some spellings of one key."""
    seen = look(reader, lens.type, keys)
    holders = frozenset(value_queries.holders(reader, lens.type, keys))
    return _with_records(reader, Column(tuple(keys), field_of(keys[0], seen), seen, holders), records)


def admitted(reader: Reader, lens: Lens, only: tuple[str, ...] | None = None) -> list[Column]:
    """Return a column for each field of a schema, or of `only` some, that has values."""

    def read() -> list[Column]:
        records: Records = {}
        names = [name for name in lens.fields if name != EXTERNAL_ID] if only is None else only
        columns = (_of_field(reader, lens, lens.fields[name]) for name in names)
        return [_with_records(reader, column, records) for column in columns if column.seen.held]

    return _COLUMNS.get((lens, only, queries.stamps(reader).get(lens.type)), in_bulk()(read))


def _of_field(reader: Reader, lens: Lens, field: LensField) -> Column:
    numbers = value_queries.holders(reader, lens.type, [field.name], Role.FIELD)
    some = numbers[:: len(numbers) // _OF_A_FIELD + 1]
    claims = ((number, reader.entities.candidate(number).snapshot.origins.get(field.name)) for number in some)
    seen = Seen(len(numbers), [PreservedRow(n, field.name, claim.value, claim.seq) for n, claim in claims if claim])
    column = Column((field.name, *field.definition.aliases), field.definition, seen, frozenset(numbers))
    return replace(column, known=field.name, named=frozenset(column.texts if field.type == "ref" else ()))


def _with_records(reader: Reader, column: Column, records: Records) -> Column:
    rows, tenses, names = column.seen.held[:: len(column.seen.held) // _RECORDS + 1], set(), []
    for row in rows:
        if row.seq not in records:
            payload = chain.payload_at(reader.db, row.seq)
            records[row.seq] = frozenset(map(label, payload.get("fields", ()))), payload.get("source")
        entity = reader.entities.candidate(row.entity)
        names.append(fold(entity.name))
        claim = entity.snapshot.origins.get(row.name) or entity.snapshot.preserved_origins.get(row.name)
        if claim and column.kind == "date" and (date := dated("", row.value)) and date.day:
            days = (day_micros(date.day) - claim.at) / DAY
            tenses.add("ahead" if days > 1 else "lately" if days > -730 else "long ago")
    beside = frozenset[str]().union(*{records[row.seq][0] for row in rows})
    files = frozenset(filter(None, (records[row.seq][1] for row in rows)))
    return replace(column, beside=beside, files=files, tenses=frozenset(tenses), names=tuple(names))
