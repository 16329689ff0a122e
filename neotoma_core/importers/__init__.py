"""Readers that turn a file's bytes into records, without access to the store. `formats.py` lists them."""

import io
from collections.abc import Callable
from typing import BinaryIO

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.decoding import lines
from neotoma_core.importers.reading import MAX_BYTES, Join, Options, Parsed, Place, Row, Unread, Upload
from neotoma_core.model.schema.lens import Catalog

__all__ = ["MAX_BYTES", "Join", "Options", "Parsed", "Place", "Row", "Unread", "is_chat", "lines", "read"]


def read(
    stream: BinaryIO,
    name: str,
    options: Options,
    catalog: Catalog,
    beside: Callable[[str], bytes | None] = lambda path: None,
) -> Parsed:
    """Read a file by its content. Keep the stream open until the rows run out."""
    # Imported here, so that a command that reads no file does not load the readers.
    from neotoma_core.importers.formats import FORMATS

    size = stream.seek(0, io.SEEK_END)
    upload = Upload(stream, name, size, beside, options, catalog)
    found = next(one for one in FORMATS if one.fits(upload))
    if size > found.max_bytes:
        limit = f"{found.max_bytes // 1_000_000:,} MB"
        cause = f"{name} has {size:,} bytes, and the limit is {limit}."
        raise NeotomaError(cause, code="too_large", fix="Split it into smaller files.", file=name)
    stream.seek(0)
    return found.read(upload)


def is_chat(stream: BinaryIO, name: str, catalog: Catalog) -> bool:
    """Tell whether one of the formats in `chats/` would read a file."""
    from neotoma_core.importers.formats import FORMATS

    upload = Upload(stream, name, stream.seek(0, io.SEEK_END), lambda _: None, Options(), catalog)
    return next(one for one in FORMATS if one.fits(upload)).read.__module__.startswith(f"{__name__}.chats.")
