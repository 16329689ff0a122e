"""The bytes of sources, stored once by content hash, in compressed parts."""

import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import Any, BinaryIO

from neotoma_core.errors import NeotomaError
from neotoma_core.store.file.database import Database

PART_BYTES = 1 << 20


def packed(stream: BinaryIO, seen: Callable[[bytes], None]) -> Iterator[bytes]:
    """Yield a stream as the parts in which it is stored, showing each to `seen` before it is compressed."""
    stream.seek(0)
    while part := stream.read(PART_BYTES):
        seen(part)
        yield zlib.compress(part, 3)


def put(db: Database, parts: Iterable[tuple[str, int, bytes]]) -> None:
    """Store packed parts, each with its source's hash and its number, unless the store has them."""
    db.many("insert or ignore into blobs values (?, ?, ?)", parts)


def parts_of(db: Database, content_hash: str) -> Iterator[bytes]:
    """Yield a source's bytes, a part at a time."""
    for (data,) in db.execute("select data from blobs where hash = ? order by part", (content_hash,)):
        yield zlib.decompress(data)


def is_intact(db: Database, content_hash: str) -> bool:
    """Tell whether the stored bytes still have their hash."""
    found = sha256()
    try:
        for part in parts_of(db, content_hash):
            found.update(part)
    except zlib.error:
        return False
    return found.hexdigest() == content_hash


class _Stored(io.RawIOBase):
    """A source's bytes as a file, unpacking only the parts that are read."""

    def __init__(self, db: Database, content_hash: str, size: int) -> None:
        self._db, self._hash, self._size = db, content_hash, size
        self._position, self._part, self._data = 0, -1, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        part, start = divmod(self._position, PART_BYTES)
        if part != self._part:
            data = self._db.value("select data from blobs where hash = ? and part = ?", (self._hash, part))
            try:
                self._part, self._data = part, zlib.decompress(data) if data else b""
            except zlib.error:
                fix = "Run `neotoma verify`."
                raise NeotomaError("The stored bytes of this file are damaged.", code="damaged", fix=fix) from None
        piece = self._data[start : start + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


def is_kept(db: Database, content_hash: str) -> bool:
    """Tell whether the store has a source's bytes."""
    return bool(db.value("select 1 from blobs where hash = ?", (content_hash,)))


def opened(db: Database, content_hash: str, size: int) -> BinaryIO:
    """Return a source's bytes as a file that can be read for as long as the transaction lasts."""
    if not is_kept(db, content_hash):
        raise NeotomaError(
            "This file held an entity that was erased, or is a watched transcript, so its bytes are not kept. "
            "Its other records stay.",
            code="erased",
        )
    return io.BufferedReader(_Stored(db, content_hash, size))
