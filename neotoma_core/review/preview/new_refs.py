"""The texts that a new ref field would resolve, and entries as they read once that is done."""

from collections.abc import Callable, Iterator, Mapping

from neotoma_core.model.history import Entry, Refs
from neotoma_core.model.reducer import reduce
from neotoma_core.model.schema.lens import Lens, LensField, ref_text
from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import elements


class NewRefs:
    """The targets of the texts in some ref fields. Each distinct text is resolved once."""

    def __init__(self, lens: Lens, fields: list[LensField]) -> None:
        self._lens, self.fields = lens, fields
        self._targets: dict[LensField, dict[str, str | None]] = {field: {} for field in fields}

    @property
    def distinct(self) -> int:
        return sum(map(len, self._targets.values()))

    def _texts(
        self, cells: Mapping[str, Json], refs: Refs, fields: list[LensField]
    ) -> Iterator[tuple[str, LensField, str]]:
        for key, field in self._lens.plan(tuple(cells)):
            if field and field in fields:
                for text in map(ref_text, elements(cells[key]) if field.list else [cells[key]]):
                    if text and text not in refs.get(key, ()):
                        yield key, field, text

    def unresolved_in(self, entries: list[Entry]) -> list[LensField]:
        """Return the fields in which an entity would hold unresolved text. Only those are resolved for it."""
        preserved = snapshot_of(reduce(entries, self._lens), self._lens).preserved if self.fields else {}
        return [field for field in self.fields if field.name in preserved]

    def note(self, cells: Mapping[str, Json], refs: Refs, fields: list[LensField]) -> None:
        """Collect a record's texts, to be resolved."""
        for _, field, text in self._texts(cells, refs, fields):
            self._targets[field].setdefault(text)

    def resolve(self, target: Callable[[LensField, str], str | None]) -> None:
        """Resolve the texts in the order in which they were noted."""
        self._targets = {field: {text: target(field, text) for text in self._targets[field]} for field in self.fields}

    def bound(self, cells: Mapping[str, Json], refs: Refs, fields: list[LensField]) -> Refs:
        """Return a record's refs with those that it would gain."""
        for key, field, text in list(self._texts(cells, refs, fields)) if fields else ():
            if target := self._targets[field].get(text):
                refs = {**refs, key: {**refs.get(key, {}), text: target}}
        return refs
