"""Word files (.docx): paragraphs and tables in their order, then headers, footers, notes and comments."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.documents.records import Content, damaged, parsed_as, too_large
from neotoma_core.importers.reading import Format, Parsed, Upload
from neotoma_core.model.values.text import Json

MAX_BYTES = 200_000_000
MAX_XML = 50_000_000
"""How many bytes the text and its markup may unpack to. Pictures are never unpacked."""
MAX_PARTS = 10_000
MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MAIN_PART = re.compile(r"word/document\d*\.xml")
_BESIDE = ("header", "footer", "footnotes", "endnotes", "comments")
_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Settings, text that a tracked change took away, and the copy of a text box that is kept for older programs.
_UNREAD = {"pPr", "rPr", "del", "moveFrom", "Fallback"}


def is_word(stream: BinaryIO) -> bool:
    """Tell whether a zip has a Word file's main part."""
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        return any(map(_MAIN_PART.fullmatch, zipfile.ZipFile(stream).namelist()))
    return False


def content_of(data: bytes, name: str) -> Content:
    """Read a Word file."""
    return _opened(data, name)[0]


def _opened(data: bytes, name: str) -> tuple[Content, dict[str, Json]]:
    """Return a file's content, and which save of it this is. The library's parser resolves no entities."""
    from docx.opc.package import OpcPackage
    from docx.opc.part import XmlPart
    from docx.oxml.parser import parse_xml

    # A damaged file can make the libraries raise any error at all.
    try:
        package = OpcPackage.open(_without_media(data, name))
        main = package.main_document_part
        related = {one.target_part: one.reltype.rpartition("/")[2] for one in main.rels.values() if not one.is_external}
        parts = [main, *(part for kind in _BESIDE for part in related if related[part] == kind)]
        trees = (part.element if isinstance(part, XmlPart) else parse_xml(part.blob) for part in parts)
        texts = (re.sub(r"\n\s*\n", "\n\n", _text(tree)).strip() for tree in trees)
        about = package.core_properties
        content = Content(MEDIA_TYPE, "\n\n".join(dict.fromkeys(filter(None, texts))), about.title, about.author)
        return content, _save_of(about)
    except NeotomaError:
        raise
    except Exception:
        raise damaged(name, "Word file") from None


def _save_of(about: Any) -> dict[str, Json]:
    with suppress(ValueError, OverflowError):
        if about.created and about.revision < 2**31:
            return {"created": about.created.isoformat(), "revision": about.revision}
    return {}


def _without_media(data: bytes, name: str) -> BinaryIO:
    """Return a copy in which only the XML has content, since the library would unpack every part without a limit."""
    archive, copy = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    entries = {one.filename: one for one in archive.infolist()}
    sizes = {path: one.file_size * path.lower().endswith((".xml", ".rels")) for path, one in entries.items()}
    if sum(sizes.values()) > MAX_XML or len(sizes) > MAX_PARTS:
        raise too_large(name, f"would unpack to more than {MAX_XML // 10**6} MB of text or {MAX_PARTS:,} parts")
    with zipfile.ZipFile(copy, "w") as plain:
        for path, entry in entries.items():
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # No other is read in steps.
                raise damaged(name, "Word file")
            with archive.open(entry) as packed:
                plain.writestr(path, packed.read(sizes[path]))
    return copy


def _text(element: Any) -> str:
    """Return all of an element's text. The library's own leaves out text boxes, form fields and tracked insertions."""
    kind = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
    if kind == "t":
        return str(element.text or "")
    if not kind or kind in _UNREAD or kind in _MARKS:
        return _MARKS.get(kind, "")
    if kind == "tr":
        cells = [" ".join(_text(cell).split()) for cell in _cells(element)]
        return " | ".join(cells) + "\n" if any(cells) else ""
    return "".join(map(_text, element)) + {"p": "\n\n", "tbl": "\n"}.get(kind, "")


def _cells(row: Any) -> Iterator[Any]:
    for child in row:
        yield from [child] if child.tag == f"{_W}tc" else _cells(child)


def _fits(upload: Upload) -> bool:
    return upload.head.startswith(b"PK\x03\x04") and is_word(upload.stream)


def _read(upload: Upload) -> Parsed:
    data = upload.stream.read()
    content, save = _opened(data, upload.name)
    return replace(parsed_as("docx", "a Word file", content, upload, data), choices={"save": save} if save else {})


FORMAT = Format(_fits, _read, max_bytes=MAX_BYTES)
