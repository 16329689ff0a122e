"""JSON and JSON Lines: where a file's records are."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.reading import Parsed, Place, Unread, Upload, Warnings
from neotoma_core.importers.tables.entity_types import lenses_for
from neotoma_core.importers.tables.json.object_tables import read_records
from neotoma_core.importers.tables.json.objects import Found
from neotoma_core.importers.tables.json.syntax import (
    REMARKS,
    Span,
    elements_at,
    explain,
    is_remark,
    scan,
    skip_space,
    value_at,
)
from neotoma_core.importers.tables.json.wrappers import unwrapped, with_header
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import counted

STREAM_FROM = 5_000_000


def read_json_lines(upload: Upload) -> Parsed:
    """Read a file with one JSON object a line."""
    text, remarks = upload.text, set[int]()

    def objects() -> Iterator[Found | Unread]:
        for number, line in enumerate(text.lines(), 1):
            start = 0 if line.startswith("{") else skip_space(line, 0)
            if not line[start:].strip():
                continue
            if line[start] != "{" and is_remark(line):
                remarks.add(number)
            else:
                yield _line(line, start, Place(f"line {number}", number, number))

    parsed = read_records(objects, upload, upload.parsed("jsonl"))
    parsed.warnings += _about_remarks(text.name, sorted(remarks))
    return parsed


def _line(line: str, start: int, place: Place) -> Found | Unread:
    try:
        span = value_at(line, start)
    except json.JSONDecodeError as error:
        return Unread(place, explain(error)[0])
    if line[span.end :].strip() not in ("", ","):
        return Unread(place, f"more text follows its JSON value at column {span.end + 1}")
    return Unread(place, span.fault) if span.fault else (span.value, place)


def _about_remarks(name: str, numbers: list[int]) -> Warnings:
    if not numbers:
        return []
    return [f"{name}: left out {counted(len(numbers), 'line')} of comment or code fence, first line {numbers[0]}."]


def read_json(upload: Upload) -> Parsed:
    """Read an array of objects, objects one after another, or an object that wraps an array of them."""
    text = upload.text
    if upload.size > STREAM_FROM:
        # What is not one well-formed array is read whole, which also finds the line of a fault.
        with suppress(json.JSONDecodeError):
            parsed = replace(upload.parsed("json"), warnings=[*upload.warnings])
            return read_records(lambda: _streamed(text), upload, parsed)
    document = "".join(text.pieces())
    remarks = []
    if any(opening in document for opening in REMARKS):
        remarks = [number for number, line in enumerate(text.lines(), 1) if is_remark(line)]
    if remarks:
        document = "\n".join("" if is_remark(line) else line for line in text.lines())
    parsed = upload.parsed("json")
    parsed.warnings += _about_remarks(text.name, remarks)
    try:
        spans = _records(document, text.name, lenses_for(upload.options, upload.catalog), parsed)
    except json.JSONDecodeError as error:
        cause, fix = explain(error)
        # A fault at a closing bracket or at the end of the file belongs to what came before it.
        is_late = document[error.pos : error.pos + 1] in ("", "]", "}")
        line = document[: error.pos].rstrip().count("\n") + 1 if is_late else error.lineno
        raise NeotomaError(f"{text.name}, line {line}: {cause}. {fix}") from None
    found = list(_placed(document, with_header(spans)))
    return read_records(lambda: iter(found), upload, parsed)


def _streamed(text: Text) -> Iterator[Found | Unread]:
    """Yield the elements of a file that is one array, holding little more than one of them at a time."""
    pieces, held, at, line, number = text.pieces(), "", 0, 1, 0
    while True:
        try:
            next_at = skip_space(held, at)
            if number and held.startswith("]", next_at):
                if (held[next_at + 1 :] + "".join(pieces)).strip():
                    raise json.JSONDecodeError("Extra data", held, next_at)
                return
            if not held.startswith("," if number else "[", next_at):
                raise json.JSONDecodeError("Expecting an array", held, next_at)
            span = value_at(held, skip_space(held, next_at + 1))
            if not held.startswith((",", "]"), skip_space(held, span.end)):
                raise json.JSONDecodeError("Expecting ',' delimiter", held, span.end)
        except json.JSONDecodeError:
            # The text may only be cut short. Doubling it keeps a long element from being parsed over and over.
            rest = held = held[at:]
            for piece in pieces:
                if len(held := held + piece) > 2 * len(rest):
                    break
            if len(held) == len(rest):
                raise
            at = 0
            continue
        first, number = line + held.count("\n", at, span.start), number + 1
        at, line = span.end, first + held.count("\n", span.start, span.end)
        place = Place(f"record {number}", first, line)
        yield Unread(place, span.fault) if span.fault else (span.value, place)


def _records(document: str, name: str, lenses: list[Lens], parsed: Parsed) -> list[Span]:
    spans: list[Span] = []
    at = first = skip_space(document, 0)
    while at < len(document):
        if document[at] == "[":
            elements, end = elements_at(document, at)
            spans += elements
        elif document[at] == "{":
            is_alone = at == first and skip_space(document, end := scan(document, at).end) == len(document)
            if is_alone and (wrapped := unwrapped(document, at, name, lenses, parsed)) is not None:
                return wrapped
            spans.append(value_at(document, at))
            end = spans[-1].end
        else:
            raise json.JSONDecodeError("Expecting an object or an array of objects", document, at)
        at = skip_space(document, end)
    return spans


def _placed(document: str, spans: list[Span]) -> Iterator[Found | Unread]:
    at, line = 0, 1
    for number, span in enumerate(spans, 1):
        first = line + document.count("\n", at, span.start)
        at, line = span.end, first + document.count("\n", span.start, span.end)
        place = Place(f"record {number}", first, line)
        yield Unread(place, span.fault) if span.fault else (span.value, place)
