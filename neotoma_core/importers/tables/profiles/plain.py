"""The base profile, for a plain table, with the steps that other profiles override."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, TypeAlias

from neotoma_core.importers.reading import FormerIds, Options, Parsed
from neotoma_core.importers.tables.cells.dates import DateColumn, is_date
from neotoma_core.importers.tables.cells.numbers import NumberColumn, is_number
from neotoma_core.importers.tables.headers import chosen_fields
from neotoma_core.importers.tables.layout import Layout, Line, Omitted
from neotoma_core.importers.tables.words import role_of, vague_role_of
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, canonical, quoted
from neotoma_core.results.imports import notice

Record: TypeAlias = dict[str, Json]
Texts: TypeAlias = dict[str, str]

DETAILS = "other_details"

_CHECKS = dict.fromkeys(("date", "due_date"), is_date) | dict.fromkeys(("amount", "money_out", "money_in"), is_number)


def roles_in(keys: Iterable[str], entity_type: str) -> dict[str, list[str]]:
    """Return the columns of each role, the likeliest first."""
    roles: dict[str, list[str]] = {}
    found = [(role[1], at, role[0], key) for at, key in enumerate(keys) if (role := role_of(key, entity_type))]
    for *_, name, key in sorted(found):
        roles.setdefault(name, []).append(key)
    return roles


def has_words(cell: str) -> bool:
    """Tell whether a cell could be a name or a title, and is no date, number or address."""
    return any(map(str.isalpha, cell)) and not ("@" in cell.split()[0] or is_date(cell) or is_number(cell))


def derived_id(origin: str, *parts: str) -> str:
    """Return an id that depends only on the given parts, whatever their case and spacing."""
    seed = canonical([part and "".join(unicodedata.normalize("NFKC", part).casefold().split()) for part in parts])
    return f"{origin}:{hashlib.sha256(seed.encode()).hexdigest()[:20]}"


def add_detail(record: Record, name: str, value: str) -> None:
    """Keep something for which the type has no field, without making a suggestion of it."""
    record[DETAILS] = "\n".join(filter(None, (record.get(DETAILS), f"{name}: {value}")))


class Profile:
    """How a kind of table is read, beyond matching its headers to the names and aliases of fields."""

    entity_type: ClassVar[str] = ""

    @classmethod
    def is_certain(cls, keys: Sequence[str]) -> bool:
        """Tell whether only a table of this type has such columns."""
        return False

    @staticmethod
    def is_likely(keys: Sequence[str], lens: Lens) -> bool:
        """Tell whether the columns show this type, unless they fit another better."""
        return False

    @classmethod
    def applies(cls, keys: Sequence[str]) -> bool:
        """Tell whether this is the way to read a table that is known to be of this type."""
        return True

    def __init__(self, layout: Layout, lens: Lens, options: Options) -> None:
        self.layout, self.lens, self.options = layout, lens, options
        self.chosen = chosen_fields(layout.keys, lens, options)
        details = [key for key, field in self.chosen.items() if field == DETAILS and self.entity_type]
        self.chosen = {key: field for key, field in self.chosen.items() if key not in details}
        self.fields = dict(self.chosen)
        """The field that a column feeds, or None to preserve it."""
        self.taken: Texts = {}
        """The columns that `finish` reads, each with the field that it bears on."""
        self.former_ids: FormerIds | None = None
        """The other ids that the record which was last finished may be stored under."""
        self.roles = roles_in(self.free(), lens.type)
        self._guessed: list[str] = []
        self._add_vague_roles()
        self.map_columns()
        self.fields = {key: field for key, field in self.fields.items() if key not in details}
        self.taken |= dict.fromkeys(details, DETAILS)

    def free(self) -> list[str]:
        """Return the columns about which nothing is settled yet."""
        return [key for key in self.layout.keys if key not in self.fields and key not in self.taken]

    def feeding(self, field: str) -> list[str]:
        """Return the columns that feed a field, by mapping or else by their names."""
        named = [key for key in self.free() if (lens_field := self.lens.field(key)) and lens_field.name == field]
        return [key for key in self.fields if self.fields[key] == field] or named

    def _add_vague_roles(self) -> None:
        """Give a role that has no column to one with a header such as `What` or `When`, if its cells fit."""
        found = ((vague_role_of(key, self.lens.type), key) for key in self.free())
        for (role, _), key in sorted((role, key) for role, key in found if role):
            if not self.lacks(role):
                continue
            cells = self.layout.sample(key)
            if cells and 2 * sum(map(_CHECKS.get(role, has_words), cells)) > len(cells):
                self.roles[role] = [key]
                if role == "due_date":  # It may be the day on which the task was written down.
                    self._guessed.append(key)
                if role == "due_date" or (role == self.lens.name_field and self.lens.field(key)):
                    self.fields[key] = role

    def lacks(self, role: str) -> bool:
        """Tell whether no column has a role."""
        return role not in self.roles and not self.feeding(role)

    def guess(self, field: str, keys: Iterable[str]) -> None:
        """Let the first of some columns feed a field that no header names, and have the report say so."""
        if self.lacks(field) and (key := next(iter(keys), None)):
            self.fields[key] = field
            self._guessed.append(key)

    def unknown(self) -> list[str]:
        """Return the columns that have values, and a header that means nothing."""
        known = {key for keys in self.roles.values() for key in keys}
        return [key for key in self.free() if key not in known and not self.lens.field(key) and self.layout.sample(key)]

    def map_columns(self) -> None:
        """Give each field that has no column yet the likeliest one."""
        for role, keys in self.roles.items():
            is_unused = keys[0] in self.free() and not self.lens.field(keys[0])
            if is_unused and role in self.lens.fields and not self.feeding(role):
                self.fields[keys[0]] = role

    def lines(self, lines: Iterator[Line | Omitted]) -> Iterator[Line | Omitted]:
        """Yield one line for each record."""
        return lines

    def cleaned(self, cells: list[str]) -> list[str]:
        """Return a row's cells without what would keep them from being read as dates and numbers."""
        return cells

    def see(self, raw: Texts) -> None:
        """Take note of a row, before any is read."""

    def give_clues(self, dates: Sequence[DateColumn], numbers: Sequence[NumberColumn]) -> None:
        """Tell the columns what the whole table shows about their conventions, once all rows are seen."""

    def fault(self, record: Record) -> str | None:
        """Return why the record that was last finished is not to be stored."""
        return None

    def settle(self, parsed: Parsed) -> None:
        """Decide what holds for the whole table, and say so."""
        parsed.warnings += [
            notice(
                f"{self.layout.name}: no header names the {self.fields[key]}, so {quoted(key)} was read as that.",
                code="guessed_column", fix=f"If it is not, pass --column HEADER={self.fields[key]}.",
                file=self.layout.name, column=key, field=self.fields[key],
            )
            for key in self._guessed
        ]  # fmt: skip

    def finish(self, record: Record, typed: Texts, raw: Texts) -> str | None:
        """Complete a record whose dates and numbers are read, and return what identifies it if it has no id."""
        for key, field in self.taken.items():
            typed.pop(key, None)
            if record.pop(key, None) and field == DETAILS:
                add_detail(record, key, raw[key])
        return None
