"""Decodes vCard and iCalendar files, which fold long lines by bytes, even in the middle of a character."""

import re
from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from neotoma_core.importers.reading import Parsed, Row, Unread, Upload

_SPLIT_CHARACTER = re.compile(rb"((?:\r{0,2}\n|\r)[ \t])([\x80-\xbf]{1,3})")


def read_folded(name: str, upload: Upload, rows: Callable[[Upload], Iterable[Row | Unread]]) -> Parsed:
    """Read a file with `rows`, with each fold that cuts a UTF-8 character moved to just after that character."""

    def read() -> Iterator[Row | Unread]:
        with SpooledTemporaryFile(1 << 22) as copy:
            if upload.start_encoding == "utf-8":
                upload.stream = _mended(upload.stream, cast(BinaryIO, copy))
            parsed.encoding = upload.text.encoding
            yield from rows(upload)

    parsed = Parsed(name, "utf-8", read(), warnings=upload.warnings)
    return parsed


def _mended(stream: BinaryIO, copy: BinaryIO) -> BinaryIO:
    stream.seek(0)
    held = b""
    while chunk := stream.read(1 << 20):
        data = _SPLIT_CHARACTER.sub(rb"\2\1", held + chunk)
        copy.write(data[:-8])
        held = data[-8:]
    copy.write(held)
    return copy
