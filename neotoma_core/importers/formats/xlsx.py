"""Workbooks: XLSX, and also ODS and XLS. Each sheet is a table."""

import zipfile

from neotoma_core.importers.reading import Format, Options, Parsed, Upload
from neotoma_core.model.schema.lens import Catalog

_ODS = b"application/vnd.oasis.opendocument.spreadsheet"
_XLS_STREAM = "Workbook".encode("utf-16-le")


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


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    from neotoma_core.importers.table import read_sheets
    from neotoma_core.importers.workbooks import sheets_of

    parsed = Parsed(_kind(upload) or "xlsx", "", iter(()))
    return read_sheets(sheets_of(upload, parsed), upload.name, options, catalog, parsed)


FORMAT = Format("xlsx", 15, lambda upload, options: bool(_kind(upload)), _read, max_bytes=100_000_000)
