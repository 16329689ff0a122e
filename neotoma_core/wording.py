"""Formats values, times and names for people. The command line and the pages share it.

`neotoma --help` loads this module, so it imports nothing slow.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import OWNER
from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.values.text import Json, counted, quoted
from neotoma_core.model.values.text import label as match_key

if TYPE_CHECKING:
    from neotoma_core.api.memory import Memory
    from neotoma_core.model.schema.definition import Field, Schema
    from neotoma_core.results import Attribution, Decided, Entity, FilingRule, Imported, ImportReport

NOTHING = "(none)"
_LONGEST = 2_000

KINDS = {
    "field": "New field",
    "type": "New type",
    "alias": "Another name",
    "retype": "Changed field",
    "duplicate": "Duplicate",
    "conflict": "Conflict",
    "fact": "Fact",
    "filing": "Filing rule",
    "write": "Held write",
}
ACCESS = {
    "write": "Writes count at once.",
    "review": "Writes wait for your approval.",
    "read": "Writes are refused.",
}
POLICIES = {"latest": "Latest wins", "earliest": "Earliest wins", "priority": "Yours wins", "union": "Keep them all"}

_TYPES = {
    "integer": "whole number",
    "decimal": "number",
    "boolean": "yes or no",
    "datetime": "date and time",
    "email": "email address",
    "phone": "phone number",
    "url": "web address",
    "ref": "link",
    "json": "nested data",
}

REMNANTS = {
    "file": "the stored copy of",
    "file_details": "the details of the file",
    "schema": "the schema of",
    "suggestion": "the suggestion, prompt or decision in",
    "undone": "the undone change",
    "change": "the label or the receipt of",
    "rule": "the filing rule for",
}
"""The places in which a name can stay after an erase."""


def why_listed(part: str) -> str:
    """Return the clause that says why an erase's preview lists a place that has just a part of the name."""
    return f", which has only the word {quoted(part)} and may be about somebody else" if part else ""


_OPERATORS = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "~": "contains",
    "!~": "does not contain",
    ":": "has the words",
    "!:": "lacks the words",
}


def short(text: str, length: int = 80) -> str:
    """Return the start of a text, on one line."""
    start = text[: length + 1].replace("\r\n", " ").replace("\n", " ").replace("\t", " ")
    return start if len(text) <= length else start[: length - 1].rstrip() + "…"


def long(text: str) -> str:
    """Return a text with its lines, and say how much is left out of a very long one."""
    start = text[:_LONGEST].replace("\r\n", "\n")
    return start if len(text) <= _LONGEST else f"{start}… ({len(text) - _LONGEST:,} more characters; --json has all)"


def verbatim(value: Json) -> str:
    """Return a value as it was given: text as it is, a list with commas, and anything else as JSON."""
    if type(value) is list and value and all(type(element) is str for element in value):
        return ", ".join(value)
    return value if type(value) is str else NOTHING if value is None else json.dumps(value, ensure_ascii=False)


def how_said(said: Attribution) -> str:
    """Return the verb for what an actor did, such as `corrected`."""
    verbs = {"merge": "merged", "conflict": "settled", "write": ""}  # An approved write is still its agent's.
    decided = verbs.get(said.decision.kind, "approved") if said.decision else None
    return decided or ("corrected" if said.kind == "correction" else "written")


def what_was_decided(decision: Decided) -> str:
    """Return a decision as what was done."""
    if decision.kind == "conflict":
        kept = "took the later value" if decision.verdict == "approved" else "kept the correction"
        return f"Settled a conflict over the {label(decision.field or 'value').lower()}: {kept}"
    if decision.kind == "write":
        return "Approved the agent's write"
    return decision.title if decision.kind == "merge" else f"Approved: {decision.title}"


def advice(decision: Decided) -> str:
    """Return the part of a model or an agent in a decision, or nothing."""
    who = f"The model {decision.model}" if decision.model else decision.agent and f"The agent {decision.agent}"
    who = f"{who}, through {decision.agent}," if decision.model and decision.agent else who
    return f"{who} {'suggested it' if decision.advice_taken else 'advised otherwise'}." if who else ""


def decided(decision: Decided) -> str:
    """Return a decision on one line, with who made it, their reason and any model's part."""
    reason = f": {short(decision.reason, 200)}" if decision.reason else ""
    return f"{short(what_was_decided(decision), 300)} (by {decision.actor}{reason}). {advice(decision)}".rstrip(". ")


def approval_of(rule: FilingRule) -> str:
    """Return the verb for how a filing rule came about."""
    return "Approved" if rule.suggestion else "Made"


def condition(text: str, names: Mapping[str, str]) -> tuple[str, str, str]:
    """Return a condition as its field, its operator and its value in words, with a name in place of an id."""
    from neotoma_core.model import filters

    [(field, operator, value)] = filters.parse([text])
    if not value:
        return label(field), "is empty" if operator == "=" else "has a value", ""
    parts = value.split("|") if operator.endswith(":") else [names.get(value, value)]
    return label(field), _OPERATORS[operator], " or ".join(f"“{part.strip()}”" for part in parts)


def label(name: str) -> str:
    """Return the name of a type or a field as words: `due_date` gives `Due date`."""
    spaced = name.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def type_words(field_type: str) -> str:
    """Return a field's type as the owner would say it."""
    return _TYPES.get(field_type, field_type)


def kind_of(field: Field) -> str:
    """Return what a field holds."""
    kind = type_words(field.type)
    return f"{kind}, several" if field.list else kind


def actor(name: str) -> str:
    """Return who wrote, as the owner would say it."""
    return "you" if name == OWNER else name


def day(when: date) -> str:
    """Return a day as `5 Mar 2027`."""
    return f"{when.day} {when:%b} {when.year}"


def size(count: int) -> str:
    """Return a number of bytes as `1.4 MB`."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return counted(count, "byte")


class Wording:
    """Formats the values of one answer or one page, by the schemas and the time zone of its store."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.zone = memory, memory.timezone
        self._schemas: dict[str, Schema | None] = {}
        self._entities: dict[str, Entity | None] = {}

    def schema(self, entity_type: str) -> Schema | None:
        """Return a type's schema, if it has one."""
        if entity_type not in self._schemas:
            try:
                self._schemas[entity_type] = self.memory.schemas.show(entity_type).definition
            except NeotomaError:
                self._schemas[entity_type] = None
        return self._schemas[entity_type]

    def fields(self, entity_type: str) -> dict[str, Field]:
        """Return a type's fields."""
        schema = self.schema(entity_type)
        return schema.fields if schema else {}

    def field(self, entity_type: str, given: str) -> tuple[str, Field | None]:
        """Return the name and the definition of the field that a name or an alias stands for."""
        if given in (fields := self.fields(entity_type)):
            return given, fields[given]
        meant = (pair for pair in fields.items() if match_key(given) in map(match_key, (pair[0], *pair[1].aliases)))
        return next(meant, (given, None))

    def entity(self, entity_id: str) -> Entity | None:
        """Return an entity that a result mentions; one that a dry run would create does not exist."""
        if entity_id not in self._entities:
            try:
                self._entities[entity_id] = self.memory.get(entity_id, include_deleted=True)
            except NeotomaError:
                self._entities[entity_id] = None
        return self._entities[entity_id]

    def type_of(self, entity_id: str) -> str:
        """Return the type of an entity that a result mentions."""
        entity = self.entity(entity_id)
        return entity.type if entity else ""

    def names(self, values: Iterable[Json]) -> dict[str, str]:
        """Look up the entities that some values refer to, for the results that come without their names."""
        given = (one for value in values for one in (value if type(value) is list else [value]))
        return {
            one: found.name for one in given if type(one) is str and is_entity_id(one) and (found := self.entity(one))
        }

    def name_of(self, entity_id: str, names: Mapping[str, str] | None = None) -> str:
        """Return an entity's name, from the names in a result or else from the store."""
        return (names if names and entity_id in names else self.names([entity_id])).get(entity_id) or entity_id

    def ref(self, entity_id: str, names: Mapping[str, str] | None = None) -> str:
        """Return the name of the entity that a ref leads to, marked if that is deleted."""
        target = self.entity(entity_id) if self._has_deleted and is_entity_id(entity_id) else None
        return self.name_of(entity_id, names) + (" (deleted)" if target and target.deleted else "")

    @cached_property
    def _has_deleted(self) -> bool:
        return self.memory.deleted(limit=0).total > 0

    def moment(self, when: datetime) -> str:
        """Return an instant in the reader's zone."""
        return when.astimezone(self.zone).replace(tzinfo=None).isoformat(" ", "minutes")

    def time(self, given: datetime | str) -> str:
        """Return an instant in the reader's zone, and a date or an unreadable value as it is."""
        if isinstance(given, str) and not given.endswith("Z"):
            return given
        try:
            return self.moment(datetime.fromisoformat(given) if isinstance(given, str) else given)
        except (ValueError, OverflowError):
            return str(given)

    def element(self, value: Json, field: Field | None, names: Mapping[str, str]) -> str:
        """Return a single value, or one element of a list: a name for a ref, and a local time for an instant."""
        if not isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        kind = field.type if field else None
        return self.ref(value, names) if kind == "ref" else self.time(value) if kind == "datetime" else value

    def words(self, value: Json, field: Field | None, names: Mapping[str, str]) -> str:
        """Return a value as text, by the type of its field."""
        if field and field.list and isinstance(value, list):
            return ", ".join(self.element(one, field, names) for one in value)
        return self.element(value, field, names)

    def of_field(self, entity_type: str, name: str, value: Json, names: Mapping[str, str] | None = None) -> str:
        """Return the value of a field as it would be typed, but with names for ids and with local times."""
        field = self.field(entity_type, name)[1]
        if field is None or field.type not in ("ref", "datetime"):
            return verbatim(value)
        shown = [
            self.element(one, field, names or {}) if type(one) is str else one
            for one in (value if type(value) is list else [value])
        ]
        return verbatim(shown if type(value) is list else shown[0])


def remembered_choices(report: ImportReport) -> list[str]:
    """Say which of the owner's earlier choices an import's files were read with, once for files that share them."""
    files: dict[str, list[str]] = {}
    for one in report.remembered:
        choices = ", ".join(_choice(*pair) for pair in one.options.items())
        files.setdefault(choices, []).append(one.file.removeprefix(f"{report.file}/"))
    return [
        f"{names[0] if len(names) == 1 else counted(len(names), 'file')}: read with your earlier choices: {choices}."
        for choices, names in files.items()
    ]


def _choice(option: str, value: Json) -> str:
    if option == "columns":
        return ", ".join(f"{quoted(key)} {f'as {field}' if field else 'preserved'}" for key, field in value.items())
    if option == "day_first":
        return "day first" if value else "month first"
    if option == "decimal_mark":
        return "decimal point" if value == "." else "decimal comma"
    return f"account {quoted(value)}" if option == "account" else f"{option.removeprefix('entity_')} {value}"


def balances_added_up(report: ImportReport) -> str:
    """Say which of an import's statements have balances that add up. The others have a warning."""
    good = [check for check in report.balances if not check.gaps]
    if not good:
        return ""
    which = good[0].file if len(good) == 1 else counted(len(good), "statement")
    return f"The {sum(check.rows for check in good):,} balances of {which} add up."


LEFT_OUT = {
    "waiting": "Waiting for an answer",
    "failed": "Could not be read",
    "vanished": "Vanished, with their records kept",
    "undone": "Undone, and left out until imported by hand",
    "excluded": "Chats in excluded folders",
}
"""The states of a watch's files."""
UNREACHABLE = "It is missing, empty or cannot be read, as when its drive is not mounted. Its records are kept."


def imported(result: Imported) -> str:
    """Say what a refresh imported."""
    if not result.files:
        return "Nothing new."
    renamed = f" ({result.renamed:,} renamed)" if result.renamed else ""
    unreadable = f", {result.unreadable:,} unreadable" if result.unreadable else ""
    records = f"{counted(result.created, 'new record')}, {result.updated:,} updated{unreadable}"
    return f"Imported {counted(result.files, 'file')}{renamed}: {records}."
