"""The files of one import: a file, or those in a folder or a zip."""

import io
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.bundles.zips import MAX_LEVELS, File, Opener, Zips, plain_file

MAX_FILES = 200_000

_MAX_BESIDE = 100_000_000
_LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini", "node_modules"}
_MEDIA = re.compile(r"(?i)\.(?:svg|bmp|mp[34]|m4a|wav|ogg|opus|aac|mov|avi|mkv|webm|3gp)$")
_PICTURE = re.compile(r"(?i)\.(?:jpe?g|png|gif|webp|hei[cf]|tiff?)$")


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
    pictures: dict[str, Member] = field(default_factory=dict)
    aside: MutableMapping[str, Member] = field(default_factory=dict)
    """The files that an export keeps for itself, which give no records."""

    def beside(self, member: Member, path: str) -> bytes | None:
        """Return a small file by its path from a member's folder, such as `../users.json`, if the bundle has it."""
        name = posixpath.normpath(posixpath.join(posixpath.dirname(member.name), path))
        other = self.members.get(name) or self.aside.get(name)
        if other is not None and other.name not in self.fetched:
            with other.opened() as stream:
                self.fetched[other.name] = stream.read(_MAX_BESIDE)
        return other and self.fetched[other.name]


@contextmanager
def bundle_of(path: Path, content: bytes | None) -> Iterator[Bundle]:
    """Open a path, or bytes under its name, as a bundle. Nothing is unpacked but to a temporary file."""
    name = printable(path.absolute().name if "\0" not in str(path) else path.name)
    is_folder = content is None and "\0" not in str(path) and path.is_dir()
    if content is None and not is_folder and ("\0" in str(path) or not path.is_file()):
        what = "is not a file" if "\0" not in str(path) and path.exists() else "does not exist"
        raise NeotomaError(f"{path} {what}. Name a file, a folder or a zip.")
    opened = cast(Opener, partial(path.open, "rb") if content is None else partial(io.BytesIO, content))
    with ExitStack() as stack:
        zips = Zips(stack)
        files = _walked(path, name) if is_folder else zips.files_in(plain_file(name, opened))
        bundle = Bundle(name, {name: Member(name, opened)} if files is None else {}, is_one=files is None)
        if files is not None:
            _Collector(bundle, zips).add(files, name)
        yield bundle


@contextmanager
def bundle_of_part(member: Member) -> Iterator[Bundle]:
    """Open one file of a folder, or the files in it if it is a zip, under the names that the whole folder gives."""
    with ExitStack() as stack:
        bundle = Bundle(member.name, {}, is_one=False)
        _Collector(bundle, Zips(stack)).add([plain_file(*member)], member.name)
        yield bundle


def is_media(name: str, *, pictures: bool) -> bool:
    """Tell whether a file's name is that of a recording or, if they count, a picture."""
    return bool(_MEDIA.search(name) or (pictures and _PICTURE.search(name)))


def printable(name: str) -> str:
    """Return a file's name with any byte that is no text replaced."""
    return name.encode(errors="replace").decode()


def _walked(folder: Path, name: str) -> Iterator[File]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(one for one in folders if not is_litter(one))
        for file in (Path(parent, one) for one in sorted(files)):
            # A link could lead out of the folder that the owner named.
            if file.is_file() and not file.is_symlink():
                path = f"{name}/{file.relative_to(folder).as_posix()}"
                yield plain_file(path, cast(Opener, partial(file.open, "rb")))


def is_litter(name: str) -> bool:
    """Tell whether a file or a folder is hidden, or is a system's own."""
    return name.startswith((".", "~$")) or name in _LITTER


def _refuse(error: NeotomaError) -> BinaryIO:
    raise error


class _Collector:
    """Sorts files into a bundle, with those of each zip among them."""

    def __init__(self, bundle: Bundle, zips: Zips) -> None:
        self._bundle, self._zips, self._count = bundle, zips, 0

    def add(self, found: Iterable[File], parent: str) -> None:
        """Add the files of a folder or a zip."""
        from neotoma_core.importers.bundles.layouts import own_files  # Loaded late, since most imports are of one file.

        bundle, files = self._bundle, list(islice(found, MAX_FILES + 1))
        self._count += len(files)
        if self._count > MAX_FILES:
            cause = f"{bundle.name} holds more than {MAX_FILES:,} files. Import its folders one at a time."
            raise NeotomaError(cause, code="too_large", file=bundle.name)
        files = [file for file in files if not any(map(is_litter, file.path[len(parent) :].split("/")))]
        own = own_files(files)
        for file in files:
            member = Member(printable(file.path), file.opened)
            if file.path in own:
                bundle.aside[member.name] = member
            elif _PICTURE.search(file.path):
                bundle.pictures[member.name] = member
            elif _MEDIA.search(file.path):
                bundle.media += 1
            elif file.path.lower().endswith(".zip") and file.level < MAX_LEVELS:
                self._add_zip(file._replace(path=member.name))
            else:
                bundle.members[member.name] = member

    def _add_zip(self, file: File) -> None:
        try:
            inner = self._zips.files_in(file)
        except NeotomaError as error:
            if file.level and error.code == "too_large":
                raise
            self._bundle.members[file.path] = Member(file.path, partial(_refuse, error))
            return
        if inner is None:
            self._bundle.members[file.path] = Member(file.path, file.opened)
        else:
            self.add(inner, file.path)
