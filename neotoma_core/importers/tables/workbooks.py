"""Workbooks: XLSX, ODS and XLS. Each sheet is a table."""

import re
import zipfile
from collections.abc import Iterator
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from typing import IO
from xml.parsers import expat

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.reading import Cells, Format, Parsed, Upload
from neotoma_core.importers.tables.cells.numbers import Exact
from neotoma_core.importers.tables.layout import Rows
from neotoma_core.importers.tables.table import read_sheets
from neotoma_core.model.values.text import quoted

MAX_CELLS = 20_000_000
"""The most cells from each sheet's A1 to its last value, since calamine makes room for the empty ones too."""
MAX_UNPACKED = 1_000_000_000

_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]*(?<!/)>""")
_COUNT = re.compile(rb"""uniqueCount\s*=\s*["'](\d{1,20})""")
_ODS = b"application/vnd.oasis.opendocument.spreadsheet"
_XLS_STREAM = "Workbook".encode("utf-16-le")


def sheets_of(upload: Upload, parsed: Parsed) -> dict[str, Rows]:
    """Return the sheets that have a value, by name."""
    sheets: dict[str, Rows] = {}
    try:
        if parsed.format != "xls":
            _check_size(upload)
        upload.stream.seek(0)
        book = CalamineWorkbook.from_filelike(upload.stream)
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or not (sheet := book.get_sheet_by_name(about.name)).end:
                continue
            if (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_CELLS:
                raise _too_large(upload)
            rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            if any(map(any, rows)):
                sheets[about.name] = partial(_numbered, rows)
                if about.visible != SheetVisibleEnum.Visible:
                    parsed.warnings.append(f"{upload.name}: the hidden sheet {quoted(about.name)} was read too.")
    except (NeotomaError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is no Exception.
        is_locked = isinstance(error, PasswordError) or (parsed.format, upload.suffix) == ("xls", "xlsx")
        why = "needs a password. Save it without one" if is_locked else "is a damaged workbook. Save it again"
        raise NeotomaError(f"{upload.name} {why}, or save its sheets as CSV.") from None
    if not sheets:
        raise NeotomaError(f"{upload.name} has only empty sheets. Save it again, and check that it holds data.")
    return sheets


def _too_large(upload: Upload) -> NeotomaError:
    return NeotomaError(
        f"{upload.name} spans more than {MAX_CELLS:,} cells or unpacks to more than {MAX_UNPACKED // 10**9} GB, "
        "the limits. Delete stray values far from the table, or save its sheets as CSV."
    )


def _check_size(upload: Upload) -> None:
    archive, cells = zipfile.ZipFile(upload.stream), 0
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
        raise _too_large(upload)
    for entry in archive.infolist():
        with archive.open(entry) as part:
            cells += _ods_extent(part) if entry.filename == "content.xml" else _extent(part)
        if cells > MAX_CELLS:
            raise _too_large(upload)


def _extent(part: IO[bytes]) -> int:
    """Return how many cells or strings a part of a workbook asks room for."""
    rows = columns = 0
    chunk = part.read(1 << 20)
    strings = int(found[1]) if (found := _COUNT.search(chunk)) else 0
    while len(chunk) > 0:
        if places := _CELL.findall(chunk):
            rows = max(rows, *(int(row) for _, row in places))
            columns = max(columns, *map(_column, {letters for letters, _ in places}))
        chunk = (more := part.read(1 << 20)) and chunk[-1000:] + more
    return max(rows * columns, strings)


def _ods_extent(part: IO[bytes]) -> int:
    """Return how many cells the sheets of an ODS file span, in which one tag can stand for many."""
    spans, rows, columns, widest = [0], 0, 0, 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal rows, columns, widest
        if tag == "table:table":
            spans.append(0)
            rows = widest = 0
        elif tag == "table:table-row":
            rows, columns = rows + abs(int(attributes.get("table:number-rows-repeated", 1))), 0
        elif tag.endswith("table-cell"):
            columns += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                widest = max(widest, columns)
                spans[-1] = rows * widest

    parser = expat.ParserCreate()
    parser.StartElementHandler = opened
    parser.ParseFile(part)
    return sum(spans)


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _numbered(rows: list[list[str]]) -> Iterator[Cells]:
    return (Cells(number, 0, 0, cells) for number, cells in enumerate(rows, 1))


def _text(value: object) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case int() | float():
            # A spreadsheet shows 15 digits, and what lies beyond them is noise, unless the number is whole.
            number = Decimal(int(value) if value % 1 == 0 and abs(value) < 2**53 else f"{value:.15g}")
            return Exact(f"{number:f}")
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case _:
            return str(value)


def _kind(upload: Upload) -> str | None:
    if upload.head.startswith(b"\xd0\xcf\x11\xe0"):
        return "xls" if upload.suffix in ("xls", "xlsx") or _XLS_STREAM in upload.head else None
    if not upload.head.startswith(b"PK\x03\x04"):
        return None
    if _ODS in upload.head[:200]:
        return "ods"
    try:
        return "xlsx" if "xl/workbook.xml" in map(str.lower, zipfile.ZipFile(upload.stream).namelist()) else None
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        return "xlsx" if b"xl/" in upload.head else None


def _read(upload: Upload) -> Parsed:
    parsed = Parsed(_kind(upload) or "xlsx", "", iter(()))
    return read_sheets(sheets_of(upload, parsed), upload, parsed)


FORMAT = Format(lambda upload: bool(_kind(upload)), _read, max_bytes=100_000_000)
