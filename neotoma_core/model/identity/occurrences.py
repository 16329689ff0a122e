"""Tells two occurrences apart, such as two haircuts, where no schema says which fields do so."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import TypeAlias

from neotoma_core.model.identity import NAMING
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.date_roles import Dated, dated, occurrence_dates, role_of
from neotoma_core.model.values.text import Json, as_text, fold, label
from neotoma_core.model.values.times import DAY, day_micros
from neotoma_core.model.values.types import text_key

Named: TypeAlias = Callable[[str], Collection[object]]
"""Returns the entities that a text names."""

_IDENTIFYING = (*NAMING, "externalid")
_FAR_AHEAD = 300 * DAY
_CODE = re.compile(r"(?=(?:\D*\d){4})[\w/-]{6,40}")
_LONGEST_NAME = 200


class Occurrence:
    """A record of a type without a schema, observed `at` some time, to be compared with entities of its name."""

    def __init__(self, values: Mapping[str, Json], at: int, named: Named) -> None:
        self._at, self._named = at, named
        self._values = _details(values)
        self.dates = occurrence_dates(self._values)

    def is_other_than(self, entity: Snapshot) -> bool:
        """Tell whether the record has another date than an entity, or its date but names other entities."""
        held = _details(entity.preserved)
        if not self.dates or not (dates := occurrence_dates(held)):
            return False
        spelt = {label(key): key for key in held}
        pairs = [(key, spelt[label(key)]) for key in self._values if label(key) in spelt]
        shared = [(key, own) for key, own in pairs if key in self.dates and own in dates]
        others = [(self._values[key], held[own]) for key, own in pairs if key not in self.dates]
        if not shared and self._restates(others, len(held) - len(dates)):
            shared = [(min(self.dates), min(dates))] if len(self.dates) == len(dates) == 1 else []
        agreeing = [key for key, own in shared if not self.dates[key].differs(dates[own])]
        for key, own in shared:
            if key not in agreeing and (role_of(key) == "plain" or not self._is_property(key, own, entity, others)):
                return True
        return bool(agreeing) and any(name_different_entities(*pair, self._named) for pair in others)

    def shares_a_date(self, entity: Snapshot) -> bool:
        """Tell whether an entity has one of the record's dates."""
        held = occurrence_dates(_details(entity.preserved)).values()
        return any(not one.differs(other) for one in self.dates.values() for other in held)

    def _restates(self, others: list[tuple[Json, Json]], held: int) -> bool:
        """Tell whether a record is a whole new measurement, whose date is the entity's under another key."""
        is_whole = len(others) * 2 >= max(held, len(self._values) - len(self.dates))
        return is_whole and (not others or any(any(map(str.isdigit, as_text(value))) for value, _ in others))

    def _is_property(self, key: str, own: str, entity: Snapshot, others: list[tuple[Json, Json]]) -> bool:
        """Tell whether a date is a lasting thing's, such as its last service or its expiry, whatever the language."""
        since, said = entity.preserved_origins[own].seq, set(map(label, self._values))
        earlier = (name for name in _details(entity.preserved) if entity.preserved_origins[name].seq < since)
        if any(label(name) not in said for name in earlier):
            return True  # It was described before it had this date, and the record leaves that description standing.
        has_code = any(one == other and _is_code(one) for one, other in others)
        return lies_ahead(self.dates[key], self._at, 2 * DAY if has_code else _FAR_AHEAD)


def lies_ahead(one: Dated, at: int, by: int = _FAR_AHEAD) -> bool:
    """Tell whether a date lay so far ahead when it was observed that it more likely ends a term than books a day."""
    return one.day is not None and day_micros(one.day) > at + by


def name_different_entities(one: Json, other: Json, named: Named) -> bool:
    """Tell whether two values name different things, of which at least one is a known entity."""
    if not all(type(value) is str and len(value) <= _LONGEST_NAME for value in (one, other)):
        return False
    if text_key(one) == text_key(other):
        return False
    first, second = set(named(one)), set(named(other))
    if first and second:
        return first.isdisjoint(second)
    fewer, more = sorted((set(fold(one).split()), set(fold(other).split())), key=len)
    return bool(first or second) and not fewer <= more  # Ana may be Ana Ruiz.


def _details(values: Mapping[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in values.items() if value is not None and label(key) not in _IDENTIFYING}


def _is_code(value: Json) -> bool:
    return type(value) is str and bool(_CODE.fullmatch(value)) and not dated("", value)
