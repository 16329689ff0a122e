"""Tells the pictures of a folder that are documents from those that are parts of a note, a chat or a web page."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from neotoma_core import importers
from neotoma_core.errors import NeotomaError
from neotoma_core.importers.bundles import Bundle, Member
from neotoma_core.model.documents import TYPES
from neotoma_core.model.records import MAX_TEXT
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.text import fold
from neotoma_core.model.vault.markdown import target_of, wikilinks

_PAGE = re.compile(r"(?i)\.x?html?$")
_SHOWN = re.compile(r"""(?i)(?:\]\(<?|src=["'])([^\[\]<>"\n]{1,300}?\.(?:jpe?g|png|gif|webp|hei[cf]|tiff?))""")


def files_to_read(bundle: Bundle, entity_type: str | None, catalog: Catalog) -> dict[str, Member]:
    """Return a bundle's files by name. Where the owner names a type, pictures count only if it is that of documents."""
    pictures = set(bundle.pictures) if entity_type in (None, *TYPES) else set()
    if pictures and not entity_type:
        taken = {*_of_chats(bundle, pictures, catalog), *_of_notes(bundle, pictures)}
        pictures = {name for name in pictures if not taken.intersection(_folders(name))}
    files = bundle.members | {name: bundle.pictures[name] for name in sorted(pictures)}
    parts = _parts_of_pages(files)
    return {name: file for name, file in files.items() if name not in parts}


def _parts_of_pages(files: dict[str, Member]) -> set[str]:
    """Return what a browser saves beside a page, in a folder such as `Article_files`, in any language."""
    pages = {_PAGE.sub("", name) for name in files if _PAGE.search(name)}
    folders = {folder for name in files for folder in _folders(name)} if pages else ()
    own = {folder for folder in folders if (found := re.fullmatch(r"(.+)[_.-][^\W\d_]+", folder)) and found[1] in pages}
    parts = (name for name in files if own and own.intersection(_folders(name)))
    return {name for name in parts if not name.lower().endswith((".pdf", ".docx"))}


def _of_chats(bundle: Bundle, pictures: set[str], catalog: Catalog) -> Iterator[str]:
    """Yield the folders above some pictures that hold a chat."""
    open_folders = {folder for name in pictures for folder in _folders(name)}
    for name, member in bundle.members.items():
        if (folder := posixpath.dirname(name)) in open_folders and name.lower().endswith((".txt", ".json")):
            with suppress(NeotomaError), member.opened() as stream:
                if importers.is_chat(stream, name, catalog):
                    open_folders.remove(folder)
                    yield folder


def _of_notes(bundle: Bundle, pictures: set[str]) -> set[str]:
    """Return the folder of a vault, which its wikilinks show, and those of the pictures that notes show."""
    shown, linking = set[str](), []
    for name, member in bundle.members.items():
        if name.lower().endswith((".md", ".markdown")):
            with suppress(NeotomaError), member.opened() as stream:
                text = stream.read(MAX_TEXT).decode(errors="replace")
                cited = [target_of(link) for link in wikilinks(text)]
                linking += [posixpath.dirname(name)] * bool(cited)
                shown.update(map(_file_of, (*cited, *map(unquote, _SHOWN.findall(text)))))
    folders = {posixpath.dirname(name) for name in pictures if _file_of(name) in shown}
    return folders | ({posixpath.commonpath(linking)} if linking else set())


def _file_of(path: str) -> str:
    return fold(posixpath.basename(path))


def _folders(name: str) -> list[str]:
    return [name[: slash.start()] for slash in re.finditer("/", name)]
