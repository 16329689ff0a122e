"""Writes only the news in the rows of an import."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from neotoma_core.model.records import Draft
from neotoma_core.model.values.text import Json
from neotoma_core.store.reimport.exports import EarlierExports
from neotoma_core.store.write.recorder import Recorder
from neotoma_core.store.write.tombstones import Tombstones
from neotoma_core.store.write.writer import Writer

REPEAT = "repeat"
"""The note on an unchanged row that holds its entity's id. It is never logged."""


class Repeats:
    """Finds the unchanged rows before anything is written, since each file's source has to list them."""

    def __init__(
        self, writer: Writer, sources: list[dict[str, Json]], rows: Callable[[], Iterable[tuple[Draft, bool]]]
    ) -> None:
        self._catalog, self._earlier = writer.catalog, EarlierExports(writer, sources)
        self._entities: list[str | None] = []
        self._changed_by: dict[str, int] = {}
        if self._earlier.exist:
            tombstones = Tombstones(writer)
            for given, _ in rows():
                draft = tombstones.screened(given)
                self._entities.append(draft and self._earlier.repeat_of(draft, draft.notes["source"]))

    def of(self, file: int) -> dict[str, Json]:
        """Return what a file's source says of the observations that it repeats."""
        return self._earlier.repeats(file)

    def marked(self, rows: Iterator[tuple[Draft, bool]]) -> Iterator[tuple[Draft, bool]]:
        """Yield the rows once more, with a note on each that is unchanged."""
        for entity_id, row in zip(self._entities, rows, strict=False):
            if entity_id is not None:
                row[0].notes[REPEAT] = entity_id
            yield row
        yield from rows

    def write(
        self, recorder: Recorder, draft: Draft, file: int, repeated: str | None
    ) -> tuple[dict[str, Json], Mapping[str, Json]]:
        """Write what is new in a row, and return what `Recorder.observe` does."""
        if not self._entities:
            return recorder.observe(draft)
        if repeated is None:
            outcome, before = recorder.observe(self._earlier.addressed(draft, file), partial(self._earlier.news, file))
            if outcome["changed"]:
                self._changed_by.setdefault(outcome["id"], file)
            return outcome, before
        if self._changed_by.get(repeated, file) < file and self._earlier.are_alike(self._changed_by[repeated], file):
            return recorder.observe(draft)  # An export in between, in this same import, changed it.
        return {"type": self._catalog.lens(draft.type or "").type, "created": False, "changed": []}, {}
