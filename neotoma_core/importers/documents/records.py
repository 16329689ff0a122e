"""The record of a document, from what its reader found in the file."""

import hashlib
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import without_surrogates
from neotoma_core.importers.notes.fields import file_title
from neotoma_core.importers.one_type import type_among
from neotoma_core.importers.reading import Parsed, Place, Row, Upload
from neotoma_core.model.documents import CONTENT_ID, TYPES
from neotoma_core.model.records import MAX_TEXT
from neotoma_core.model.values.text import Json, slug
from neotoma_core.model.vault.names import DOCUMENTS

WHOLE_FILE = Place("the whole file", 0, 0)
_MAX_LINE = 2_000
_NO_TITLE = re.compile(
    r"(?i)^(?:untitled|unbenannt|sans titre|microsoft \w+ - |(?:word )?(?:document|slide) ?\d*$)|\.[a-z]{3,4}$"
)


class Content(NamedTuple):
    """What could be read from a file. `taken_at` is an ISO time, with an offset if the file gives one."""

    media_type: str
    text: str = ""
    title: str = ""
    author: str = ""
    url: str = ""
    taken_at: str = ""


def title_of(own: str, name: str) -> str:
    """Return the title that a file gives itself, unless a program made that up, and else the file's name."""
    return own if own and not _NO_TITLE.search(own) else file_title(name)


def content_id(data: bytes) -> str:
    """Return the `external_id` of the document that has some bytes."""
    return CONTENT_ID + hashlib.sha256(data).hexdigest()


def record_of(content: Content, name: str, data: bytes) -> dict[str, Json]:
    """Return the record for a file of any name and bytes."""
    lines = {key: " ".join(value[:_MAX_LINE].split()) for key, value in content._asdict().items()}
    record = lines | {
        "entity_type": TYPES[0],
        "external_id": content_id(data),
        "title": title_of(lines["title"], name),
        "text": content.text[:MAX_TEXT].strip(),
        "file_name": PurePosixPath(name).name,
    }
    return {key: without_surrogates(value).replace("\0", "") for key, value in record.items() if value}


def wants_document(upload: Upload) -> bool:
    """Tell whether the owner asked for a document."""
    return slug(upload.options.entity_type or "") in TYPES


def parsed_as(file_format: str, what: str, content: Content, upload: Upload, data: bytes) -> Parsed:
    """Return a file as one document, or as the note, decision or agreement that was asked for."""
    record = record_of(content, upload.name, data)
    is_document = wants_document(upload) or not upload.options.entity_type
    if not is_document:
        record = {key: record[key] for key in ("external_id", "title", "text") if key in record}
        record["entity_type"] = type_among((TYPES[0], *DOCUMENTS), what, upload)
    if len(content.text) > MAX_TEXT:
        upload.warnings.append(f"Only the first {MAX_TEXT:,} characters were read. The original is whole.")
    row = Row(record, WHOLE_FILE, {}, is_document=is_document)
    return Parsed(file_format, "", iter([row]), warnings=upload.warnings)


def damaged(name: str, what: str) -> NeotomaError:
    """Return the refusal of a file that its library cannot open."""
    cause = f"{name} is a damaged or incomplete {what}."
    return NeotomaError(cause, code="damaged_file", fix="Download or save it again.", file=name)


def too_large(name: str, why: str) -> NeotomaError:
    """Return the refusal of a file that is small, but would not be once opened."""
    return NeotomaError(f"{name} {why}.", code="too_large", fix="Save a smaller copy, and import that.", file=name)
