"""The files of one import: a file, or those in a folder or a zip."""

import io
import os
import posixpath
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from neotoma_core.errors import NeotomaError

MAX_FILES = 200_000
MAX_UNPACKED = 50_000_000_000
MAX_RATIO = 500
"""Text packs to about a tenth. What unpacks to this many times its size, and to over `MAX_DENSE` in all, is a trap."""
MAX_DENSE = 10_000_000

_MAX_BESIDE = 100_000_000
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "node_modules"}
_MEDIA = re.compile(
    r"(?i)\.(?:jpe?g|png|gif|webp|heic|svg|bmp|tiff?|mp[34]|m4a|wav|ogg|opus|aac|mov|avi|mkv|webm|3gp)$"
)
_OFFICE = ("[Content_Types].xml", "mimetype")


class Member(NamedTuple):
    """One file, under its path from the folder or zip on, and a way to open it."""

    name: str
    opened: Callable[[], BinaryIO]


@dataclass
class Bundle:
    """What one import reads. `is_one` is false for a folder or a zip, in which unreadable files are passed over."""

    name: str
    members: dict[str, Member]
    is_one: bool
    media: int = 0
    fetched: dict[str, bytes] = field(default_factory=dict)

    def beside(self, member: Member, path: str) -> bytes | None:
        """Return a small file by its path from a member's folder, such as `../users.json`, if the bundle has it."""
        other = self.members.get(posixpath.normpath(posixpath.join(posixpath.dirname(member.name), path)))
        if other is not None and other.name not in self.fetched:
            with other.opened() as stream:
                self.fetched[other.name] = stream.read(_MAX_BESIDE)
        return other and self.fetched[other.name]


@contextmanager
def bundle_of(path: Path, content: bytes | None) -> Iterator[Bundle]:
    """Open a path, or bytes under its name, as a bundle. Nothing is unpacked but to a temporary file."""
    name = _printable(path.absolute().name if "\0" not in str(path) else path.name)
    if content is None and "\0" not in str(path) and path.is_dir():
        yield _collected(name, _walked(path))
        return
    if content is None and ("\0" in str(path) or not path.is_file()):
        what = "is not a file" if "\0" not in str(path) and path.exists() else "does not exist"
        raise NeotomaError(f"{path} {what}. Name a file, a folder or a zip.")
    opened = cast(Callable[[], BinaryIO], partial(path.open, "rb") if content is None else partial(io.BytesIO, content))
    with ExitStack() as stack:
        archive = _archive(stack.enter_context(opened()), name)
        yield _collected(name, _zipped(archive, name)) if archive else Bundle(name, {name: Member(name, opened)}, True)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _archive(stream: BinaryIO, name: str) -> zipfile.ZipFile | None:
    """Return a stream as a zip, unless it is none or is an office document, which is a zip only inside."""
    if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return None
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise NeotomaError(f"{name} is a damaged or incomplete zip. Download or save it again.") from None
    entries = archive.infolist()
    unpacked = sum(one.file_size for one in entries)
    dense = sum(one.file_size for one in entries if one.file_size > one.compress_size * MAX_RATIO)
    # Members may share their packed bytes, so the whole is measured against the file too.
    if dense > MAX_DENSE or unpacked > min(MAX_UNPACKED, MAX_DENSE + stream.seek(0, os.SEEK_END) * MAX_RATIO):
        raise NeotomaError(
            f"{name} would unpack to more than {MAX_UNPACKED // 10**9} GB, or to over {MAX_RATIO} times its size. "
            "Unpack what you need, and import that."
        )
    return None if any(one.filename in _OFFICE for one in entries) else archive


def _walked(folder: Path) -> Iterator[tuple[str, Callable[[], BinaryIO]]]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        for file in (Path(parent, name) for name in sorted(files)):
            # A link could lead out of the folder that the owner named.
            if file.is_file() and not file.is_symlink():
                yield file.relative_to(folder).as_posix(), cast(Callable[[], BinaryIO], partial(file.open, "rb"))


def _zipped(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[str, Callable[[], BinaryIO]]]:
    def unpacked(entry: zipfile.ZipInfo) -> BinaryIO:
        copy = cast(BinaryIO, tempfile.SpooledTemporaryFile(1 << 20))  # noqa: SIM115 - the caller closes it
        try:
            with archive.open(entry) as packed:
                shutil.copyfileobj(packed, copy)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            copy.close()
            why = "needs a password" if entry.flag_bits & 1 else "is damaged, or packed in a way that cannot be read"
            raise NeotomaError(f"{entry.filename} in {name} {why}. Unpack it, and import the folder.") from error
        copy.seek(0)
        return copy

    for entry in sorted(archive.infolist(), key=lambda one: one.filename):
        if not entry.is_dir():
            parts = entry.filename.replace("\\", "/").split("/")
            yield "/".join(part for part in parts if part not in ("", ".", "..")), partial(unpacked, entry)


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _LITTER


def _collected(name: str, files: Iterator[tuple[str, Callable[[], BinaryIO]]]) -> Bundle:
    members, media = {}, 0
    for count, (path, opened) in enumerate(files):
        if count == MAX_FILES:
            raise NeotomaError(f"{name} holds more than {MAX_FILES:,} files. Import its folders one at a time.")
        if _MEDIA.search(path):
            media += 1
        elif not any(map(_is_litter, path.split("/"))):
            members[f"{name}/{_printable(path)}"] = Member(f"{name}/{_printable(path)}", opened)
    return Bundle(name, members, False, media)
