"""Judges the conditions of `find` on one entity's observed values, with no index."""

from collections.abc import Callable, Mapping
from datetime import tzinfo
from operator import eq, ge, gt, le, lt

from neotoma_core.errors import NeotomaError
from neotoma_core.model import filters
from neotoma_core.model.filters import Condition
from neotoma_core.model.history import EMPTY
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.phrases import Phrase, holds
from neotoma_core.model.values.text import Json, as_text, fold, label
from neotoma_core.model.values.types import Key, elements, text_key

_COMPARE: dict[str, Callable[[Json, Json], bool]] = {"=": eq, "<": lt, "<=": le, ">": gt, ">=": ge}


class Test:
    """A condition, read through a lens. A name that is no field stands for a preserved value, read as text.

    `target` is the entity that an equality on a ref was resolved to. `names` gives the names of the other targets.
    """

    def __init__(
        self,
        condition: Condition,
        lens: Lens,
        zone: tzinfo,
        target: str | None = None,
        names: Mapping[str, str] = EMPTY,
    ) -> None:
        known = lens.field(condition.field)
        self.field = field = known or LensField(label(condition.field), Field())
        self.is_preserved, self.is_negative = known is None, filters.is_negative(condition)
        self.operator, self.text = filters.checked_operator(condition, field), condition.text
        self.target, self._names, self._zone = target, names, zone
        self.keys: list[Key] = []
        self.needle = ""
        self.phrases: list[Phrase] = []
        if not self.text:
            return
        texts = filters.spellings(self.text, field)
        if self.operator == ":":
            self.phrases = filters.phrases(self.text, field)
        elif self.operator == "~":
            self.needle = filters.needle(texts[0], field)
        elif self.is_preserved and self.operator != "=":
            cause = f"{condition.field} is not a field of {lens.type}, so {self.operator} cannot compare it."
            raise NeotomaError(cause, code="bad_condition", fix="Add it to the schema first.")
        elif field.type == "ref":
            self.keys = [*map(text_key, texts), *filter(None, [target])]
        else:
            self.keys = [filters.key_of(text, field, zone) for text in texts]
        if field.type == "datetime":
            self._moment = filters.day_and_instants(str(self.keys[0]), zone)

    def values(self, observed: Snapshot) -> list[Json]:
        """Return what the condition reads. For a ref that is its unresolved text, and its targets' ids and names."""
        name = self.field.name
        if self.is_preserved:
            kept = (value for key, value in observed.preserved.items() if label(key) == name)
            return [as_text(element) for value in kept for element in elements(value)]
        held = elements(observed.fields.get(name))
        if self.field.type != "ref" and self.text:
            return held
        named = [self._names[one] for one in held if one in self._names] if self.field.type == "ref" else []
        unresolved = map(as_text, elements(observed.preserved.get(name)))
        return [*named, *unresolved, *(held if self.operator == "=" else ())]

    def key(self, value: Json) -> Key:
        """Return the key by which a value is compared."""
        return text_key(value) if self.field.type == "ref" else self.field.key(value)

    def searched(self, value: Json) -> str:
        """Return the text in which `~` looks."""
        return str(self.field.key(value)) if self.field.type == "phone" else fold(as_text(value))

    def finds(self, value: Json) -> bool:
        """Tell whether one value is what the condition looks for or, if it is negative, rules out."""
        if self.phrases:
            return holds(as_text(value), self.phrases)
        if self.needle:
            return self.needle in self.searched(value)
        if not self.text:
            return True
        if self.field.type == "datetime":
            return self._in_time(str(self.key(value)))
        return self.key(value) in self.keys if self.operator == "=" else self._compare(self.key(value), self.keys[0])

    def _compare(self, one: Key, other: Key) -> bool:
        return _COMPARE[self.operator](one, other)

    def _in_time(self, key: str) -> bool:
        """Compare a field that mixes all-day dates and instants. A day is the rule's, and a date is its start."""
        day, at_midnight, first, after = self._moment
        if len(key) == 10:
            return (
                self._compare(key, day)
                if at_midnight
                else {"<": key <= day, ">": key > day}.get(self.operator[0], False)
            )
        return self._compare(first if after and first <= key < after else key, first)

    def fits(self, observed: Snapshot) -> bool:
        """Tell whether an entity's observed values meet the condition."""
        return any(map(self.finds, self.values(observed))) != self.is_negative
