"""Writes only the new rows and the changed cells of an import."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain

from neotoma_core.model.identity import marks_said
from neotoma_core.model.records import Draft
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.types import exact_key
from neotoma_core.store.reimport.exports import EarlierExports
from neotoma_core.store.write.identity.file_rows import Row
from neotoma_core.store.write.recorder import Recorder
from neotoma_core.store.write.tombstones import Tombstones
from neotoma_core.store.write.writer import Writer

REPEAT = "repeat"
"""The note on an unchanged row that holds its entity's id. It is never logged."""


def _is_new_note(writer: Writer, sources: list[dict[str, Json]], rows: Callable[[], Iterator[Row]]) -> bool:
    """Tell whether an import is one note of which no id is stored. That spares a look at every earlier source."""
    if len(sources) != 1 or sources[0].get("format") not in ("markdown", "text"):
        return False
    marks = ((writer.catalog.lens(one.type or "").type, exact_key(one.fields[EXTERNAL_ID])) for one, _ in rows())
    return not any(writer.entities.holders(entity_type, EXTERNAL_ID, key) for entity_type, key in marks)


class Repeats:
    """Finds the unchanged rows before anything is written, since each file's source has to list them."""

    def __init__(self, writer: Writer, sources: list[dict[str, Json]], rows: Callable[[], Iterator[Row]]) -> None:
        self._catalog, self._rows = writer.catalog, rows
        self._earlier = EarlierExports(writer, sources, may_exist=not _is_new_note(writer, sources, rows))
        self._entities: list[str | None] = []
        self._namesakes: set[str] = set()
        """The entities that have had the name of a new or changed row."""
        self._changed_by: dict[str, int] = {}
        tombstones, names = Tombstones(writer), set[tuple[str, str, str]]()
        for given, _ in rows() if self._earlier.exist else ():
            draft = tombstones.screened(given)
            self._entities.append(draft and self._earlier.repeat_of(draft, draft.notes["source"]))
            if draft and self._entities[-1] is None and (lens := self._catalog.lens(draft.type or "")).by_name:
                said = marks_said(lens.read(draft.fields, {}, writer.author.zone), lens)
                names.update((lens.type, lens.by_name, name) for name in said.get(lens.by_name, ()))
        for name in names if any(self._entities) else ():
            self._namesakes.update(writer.entities.candidate(n).id for n in writer.entities.holders(*name))

    def of_links(self, joins: Iterable[tuple[str, str, str, dict[str, Json]]]) -> set[int]:
        """Return the places among some links of those that an earlier export made. Call this before `of`."""
        return {at for at, join in enumerate(joins) if self._earlier.repeats_link(*join[:3], join[3]["source"])}

    def of(self, file: int) -> dict[str, Json]:
        """Return what a file's source says of the observations that it repeats."""
        return self._earlier.repeats(file)

    def respelt(self) -> dict[int, int]:
        """Return, by file, how many rows seem to be earlier ones with their dates or numbers spelt otherwise."""
        return self._earlier.respelt()

    def rows(self, arranged: Callable[[Iterable[Row]], Iterator[Row]]) -> Iterator[Row]:
        """Yield the rows, with a note on each unchanged one. Those on which no other row can bear skip `arranged`."""
        if not self._entities:
            return arranged(self._rows())
        return chain(self._marked(is_settled=True), arranged(self._marked(is_settled=False)))

    def _marked(self, *, is_settled: bool) -> Iterator[Row]:
        for entity_id, (draft, is_extra) in zip(self._entities, self._rows(), strict=True):
            if entity_id is not None:
                draft.notes[REPEAT] = entity_id
            is_alone = entity_id not in self._namesakes and self._earlier.is_only_export(draft.notes["source"])
            if is_settled == (entity_id is not None and is_alone):
                yield draft, is_extra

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
