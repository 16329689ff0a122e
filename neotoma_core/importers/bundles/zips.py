"""The files in a zip and in the zips inside it, within limits that all the zips of one import share."""

import errno
import lzma
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, BinaryIO, NamedTuple, TypeAlias, cast

from neotoma_core.errors import NeotomaError

MAX_UNPACKED = 50_000_000_000
MAX_RATIO = 500
"""Text packs to about a tenth. What unpacks to this many times its size, and to over `MAX_DENSE` in all, is a trap."""
MAX_DENSE = 10_000_000
MAX_LEVELS = 2
"""A zip, and the zips in it."""

_OFFICE = ("[Content_Types].xml", "mimetype")
_START = 1 << 16

Opener: TypeAlias = Callable[[], BinaryIO]


class File(NamedTuple):
    """A file's path, a way to open it, a quick way to its first bytes, and how many zips it lies in."""

    path: str
    opened: Opener
    start: Callable[[], bytes]
    level: int = 0


def plain_file(path: str, opened: Opener) -> File:
    """Return a file that lies in no zip."""

    def start() -> bytes:
        with opened() as stream:
            return stream.read(_START)

    return File(path, opened, start)


class Zips:
    """The zips of one import. One of each level is open at a time, and nothing is unpacked but to a temporary file."""

    def __init__(self, stack: ExitStack) -> None:
        self._stacks = [stack.enter_context(ExitStack()) for _ in range(MAX_LEVELS)]
        self._current: dict[int, tuple[File, zipfile.ZipFile]] = {}
        self._packed = self._unpacked = self._dense = 0

    def files_in(self, file: File) -> list[File] | None:
        """Return a zip's files, or None if it is no zip or is an office document, which is a zip only inside."""
        if not file.start().startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return None
        archive = self._archive(file)
        entries = archive.infolist()
        self._count(file, entries, 0 if file.level else cast(IO[bytes], archive.fp).seek(0, os.SEEK_END))
        if any(one.filename in _OFFICE for one in entries):
            return None
        named = sorted((one for one in entries if one.filename and not one.is_dir()), key=lambda one: one.filename)
        return [self._file(file, one) for one in named]

    def _count(self, file: File, entries: list[zipfile.ZipInfo], size: int) -> None:
        packed, unpacked = self._packed + size, self._unpacked + sum(one.file_size for one in entries)
        dense = self._dense + sum(one.file_size for one in entries if one.file_size > one.compress_size * MAX_RATIO)
        # Members may share their packed bytes or be packed twice, so the whole is measured against the file too.
        if dense > MAX_DENSE or unpacked > min(MAX_UNPACKED, MAX_DENSE + packed * MAX_RATIO):
            raise NeotomaError(
                f"{file.path} would unpack to more than {MAX_UNPACKED // 10**9} GB, or to over {MAX_RATIO} times its "
                f"size{', with the other zips' if self._unpacked else ''}. Unpack what you need, and import that.",
                code="too_large",
                file=file.path,
            )
        self._packed, self._unpacked, self._dense = packed, unpacked, dense

    def _archive(self, file: File) -> zipfile.ZipFile:
        if file.level not in self._current or self._current[file.level][0] is not file:
            self._current.pop(file.level, None)
            self._stacks[file.level].close()
            try:
                self._current[file.level] = file, zipfile.ZipFile(self._stacks[file.level].enter_context(file.opened()))
            except (zipfile.BadZipFile, ValueError, NotImplementedError):
                raise NeotomaError(f"{file.path} is a damaged or incomplete zip. Download or save it again.") from None
        return self._current[file.level][1]

    def _file(self, file: File, entry: zipfile.ZipInfo) -> File:
        parts = (part for part in entry.filename.replace("\\", "/").split("/") if part not in ("", ".", ".."))
        opened, start = partial(self._copy, file, entry), partial(self._start, file, entry)
        return File("/".join((file.path, *parts)), opened, start, file.level + 1)

    @contextmanager
    def _entry(self, file: File, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        try:
            with self._archive(file).open(entry) as stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError) as error:
            # bz2 reports damage as an OSError without a number. A full disk has one.
            if getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise
            why = "needs a password" if entry.flag_bits & 1 else "is damaged, or packed in a way that cannot be read"
            raise NeotomaError(f"{entry.filename} in {file.path} {why}. Unpack it, and import the folder.") from error

    def _start(self, file: File, entry: zipfile.ZipInfo) -> bytes:
        with self._entry(file, entry) as stream:
            return stream.read(_START)

    def _copy(self, file: File, entry: zipfile.ZipInfo) -> BinaryIO:
        with ExitStack() as stack, self._entry(file, entry) as stream:
            copy = stack.enter_context(tempfile.SpooledTemporaryFile(1 << 20))
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stack.pop_all()
        return cast(BinaryIO, copy)
