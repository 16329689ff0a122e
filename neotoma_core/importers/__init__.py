"""One reader a format: bytes in, records out, no store access."""

import io
from collections.abc import Callable
from typing import BinaryIO

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import formats
from neotoma_core.importers.decoding import lines
from neotoma_core.importers.reading import MAX_BYTES, Join, Options, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.schema.lens import Catalog

__all__ = ["MAX_BYTES", "Join", "Options", "Parsed", "Place", "Row", "Unread", "lines", "read"]


def read(
    stream: BinaryIO,
    name: str,
    options: Options,
    catalog: Catalog,
    beside: Callable[[str], bytes | None] = lambda path: None,
) -> Parsed:
    """Read a file by its content. Keep the stream open until the rows run out."""
    size = stream.seek(0, io.SEEK_END)
    upload = Upload(stream, name, size, beside)
    found = next(one for one in formats.known() if one.fits(upload, options))
    if size > found.max_bytes:
        limit = f"{found.max_bytes // 1_000_000:,} MB"
        raise NeotomaError(f"{name} has {size:,} bytes, and the limit is {limit}. Split it into smaller files.")
    stream.seek(0)
    return found.read(upload, options, catalog)
