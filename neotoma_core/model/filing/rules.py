"""A type's filing rules as a part of its lens. They fill the fields that no observation gives."""

from collections.abc import Iterable, Mapping
from datetime import UTC, tzinfo
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model import filters
from neotoma_core.model.filing.conditions import Test
from neotoma_core.model.filing.index import RuleIndex
from neotoma_core.model.history import EMPTY
from neotoma_core.model.reducer import Cell, element_key
from neotoma_core.model.schema.lens import UNRESOLVED, Lens, LensField
from neotoma_core.model.snapshot import Filing, Snapshot
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.model.values.times import Unreadable
from neotoma_core.model.values.types import elements


class Rule(NamedTuple):
    """A rule as the log has it. Its `number` is the position of its first version, and `seq` that of this one.

    `refs` gives the entity that a condition was resolved to. A ref among the `values` is an id.
    """

    number: int
    seq: int
    type: str
    where: tuple[str, ...]
    values: Mapping[str, Json]
    refs: Mapping[str, str] = EMPTY
    zone: tzinfo = UTC


class Target(NamedTuple):
    """What has become of an entity that a rule names: the id that it leads to, and whether that is live."""

    id: str
    type: str
    is_live: bool


def settable(lens: Lens, key: str) -> LensField:
    """Return the field that a rule would set, or refuse one that names or identifies an entity."""
    field = lens.require(key)
    if field.name in (lens.name_field, *lens.keys):
        cause = f"A rule cannot set {field.name}, by which a {lens.type} is named or recognised."
        raise NeotomaError(cause, code="bad_rule", fix="Set another field.", field=field.name)
    return field


def read_value(field: LensField, given: Json, zone: tzinfo, refs: Mapping[str, str] | None = None) -> Json:
    """Return a rule's value as its field holds it, or refuse it."""
    try:
        read = [field.convert(one, zone, refs) for one in (elements(given) if field.list else [given])]
    except Unreadable as reason:
        cause = f"{quoted(given)} cannot be the {field.name}: {reason}."
        raise NeotomaError(cause, code="bad_value", field=field.name, reason=str(reason)) from None
    return list({field.key(one): one for one in read}.values()) if field.list else read[0]


class Reading:
    """A rule, read through today's schema. What no longer makes sense is left out, and named in `problems`."""

    def __init__(self, rule: Rule, lens: Lens, targets: Mapping[str, Target], names: Mapping[str, str]) -> None:
        self.rule, self.tests, self.values, self.problems = rule, list[Test](), dict[str, Json](), list[str]()
        try:
            for text, condition in zip(rule.where, filters.parse(rule.where), strict=True):
                target = targets.get(rule.refs.get(text, ""))
                self.tests.append(Test(condition, lens, rule.zone, target.id if target else None, names))
        except NeotomaError as error:
            self.problems.append(error.cause)
            return
        for key, given in rule.values.items():
            try:
                field = settable(lens, key)
                refs = _leads(field, given, targets) if field.type == "ref" else None
                self.values[field.name] = read_value(field, given, rule.zone, refs)
            except NeotomaError as error:
                self.problems.append(f"{key} is no longer a field." if error.code == "no_field" else error.cause)

    @property
    def effect(self) -> object:
        """A key that is equal for two readings of a rule if they fill the same values on the same records."""
        return self.rule.seq, self.values, [(test.field.name, test.is_preserved, test.target) for test in self.tests]

    def fits(self, observed: Snapshot) -> bool:
        """Tell whether an entity's observed values meet every condition."""
        return all(test.fits(observed) for test in self.tests)


def _leads(field: LensField, given: Json, targets: Mapping[str, Target]) -> dict[str, str]:
    leads = {}
    for one in map(str, elements(given)):
        if not (target := targets.get(one)) or not target.is_live:
            raise NeotomaError(f"The {field.name} that it sets was deleted, or is gone.")
        if target.type not in (field.definition.targets or [target.type]):
            raise NeotomaError(f"{field.name} no longer leads to a {target.type}.")
        leads[one] = target.id
    return leads


class Rules:
    """The rules of one type, by number. `names` gives the names of the entities that conditions on refs may read."""

    def __init__(
        self, rules: Iterable[Rule], lens: Lens, targets: Mapping[str, Target] = EMPTY, names: Mapping[str, str] = EMPTY
    ) -> None:
        self.readings, self.names = {rule.number: Reading(rule, lens, targets, names) for rule in rules}, names
        self._fields = lens.fields
        self._index = RuleIndex({number: one.tests for number, one in self.readings.items() if one.values})

    def fitting(self, observed: Snapshot) -> list[Reading]:
        """Return the rules whose conditions an entity meets, the latest first."""
        return [self.readings[number] for number in self._index.fitting(observed)]

    def file(self, observed: Snapshot, cells: Mapping[str, Cell]) -> Snapshot:
        """Return a snapshot with the values that the rules add to it."""
        by, values = dict[str, int](), dict[str, Json]()
        for reading in self.fitting(observed):
            for name, value in reading.values.items():
                if name not in by and (left := self._left(name, value, observed, cells.get(name))) is not None:
                    by[name], values[name] = reading.rule.number, left
        if not by:
            return observed
        preserved, claims = observed.preserved, observed.preserved_origins
        # A rule answers an unresolved text, as a link does. Of several it cannot tell which.
        if answered := {name for name in by if name in preserved and len(elements(preserved[name])) == 1}:
            preserved = {name: value for name, value in preserved.items() if name not in answered}
            claims = {name: claims[name] for name in preserved}
        return Snapshot(observed.fields | values, preserved, observed.origins, claims, Filing(observed, by))

    def _left(self, name: str, value: Json, observed: Snapshot, cell: Cell | None) -> Json:
        """Return as much of a rule's value as observations, corrections and removals leave room for."""
        if cell is None:
            return value
        is_unreadable = name in observed.preserved and observed.preserved_origins[name].reason != UNRESOLVED
        if name in observed.origins or cell.floor or cell.pin or is_unreadable:
            return None
        if cell.removed and (field := self._fields[name]).list:
            return [one for one in value if element_key(field, one) not in cell.removed] or None
        return value
