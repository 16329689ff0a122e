"""Writes the memory out: as its log, as linked Markdown files, or as CSV tables."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from neotoma_core.errors import NeotomaError
from neotoma_core.exporting import markdown, spreadsheet
from neotoma_core.model.values.text import quoted
from neotoma_core.results import Entity, Format, Mention, Written
from neotoma_core.store import Reader, copies, create_private, jsonl, queries

_SUFFIXES = {".csv": "csv", ".md": "markdown", ".markdown": "markdown"}
# No field's name has a space, and no type's file starts with an underscore.
_ID, _LINKS = "Neotoma id", "_links.csv"


def export(reader: Reader, target: Path, form: Format) -> Written:
    """Write one state of the store to a new file or, for Markdown and CSV, to a new or empty folder."""
    if form not in get_args(Format):
        raise NeotomaError(f"{quoted(str(form))} is not a format. Use {', '.join(get_args(Format))}.")
    if form == "jsonl":
        if meant := _SUFFIXES.get(target.suffix.lower()):
            fix = f"Name it {target.stem}.jsonl, or name a folder and pass --format {meant}."
            raise NeotomaError(f"{target.name} would hold JSON Lines.", code="export_suffix", fix=fix, format=meant)
        with copies.new_file(target) as draft, draft.open("wb") as file:
            file.writelines(jsonl.lines(reader.db))
        return Written(path=str(target), format=form, files=1, size=target.stat().st_size)
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise NeotomaError(f"{target} is not an empty folder. Name a new one, so that no old file is mixed in.")
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        sizes = _fill(target, _notes(reader) if form == "markdown" else _tables(reader))
    except OSError as error:
        raise NeotomaError(f"{target} cannot be written: {error.strerror}. Check the folder and the disk.") from None
    return Written(path=str(target), format=form, files=len(sizes), size=sum(sizes))


def _fill(folder: Path, files: Iterable[tuple[str, bytes]]) -> list[int]:
    """Write all the files or none, since half an export looks like a whole one, and return their sizes."""
    sizes = []
    with tempfile.TemporaryDirectory(".part", ".", folder) as draft:
        for name, content in files:
            create_private(Path(draft, name))
            sizes.append(Path(draft, name).write_bytes(content))
        for part in list(Path(draft).iterdir()):
            part.rename(folder / part.name)
    return sizes


def _entities(reader: Reader, entity_type: str) -> Iterable[tuple[int, Entity]]:
    for number in queries.of_type(reader, entity_type):
        yield number, Entity(**reader.numbered([number])[0])
        reader.entities.forget()


def _notes(reader: Reader) -> Iterator[tuple[str, bytes]]:
    for entity_type in sorted(reader.counts()):
        for number, entity in _entities(reader, entity_type):
            page = markdown.page(entity, reader.catalog.lens(entity_type), queries.links_of(reader, number))
            yield markdown.path_of(entity), page.encode()


def _tables(reader: Reader) -> Iterator[tuple[str, bytes]]:
    links = []
    for entity_type in sorted(reader.counts()):
        rows = []
        for number, entity in _entities(reader, entity_type):
            rows.append(entity.model_copy(update={"fields": {**entity.fields, _ID: entity.id}}))
            links += [_link(entity, how, other) for how, out, other in queries.links_of(reader, number) if out]
        table = spreadsheet.as_csv(rows, reader.catalog.schemas.get(entity_type), reader.zone)
        yield f"{markdown.file_name(entity_type)}.csv", table
    if links:
        yield _LINKS, spreadsheet.as_csv(links, None, reader.zone)


def _link(start: Entity, relation: str, end: Mention) -> Entity:
    """Return a link as a row, with the ids that tell namesakes apart."""
    cells = {"from": start.name, "relation": relation, "to": end.name, "from_id": start.id, "to_id": end.id}
    return start.model_copy(update={"fields": cells, "preserved": {}})
