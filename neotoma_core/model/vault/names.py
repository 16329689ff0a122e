"""The names that a wikilink can reach an entity by, and those that an entity's own wikilinks cite."""

import posixpath
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from neotoma_core.model.mentions.names import PERSON, is_other_name, is_thing, other_names, own_name
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.name_parts import ASIDE, LEADING_TITLES, QUOTED
from neotoma_core.model.values.text import Json, fold
from neotoma_core.model.values.types import text_key
from neotoma_core.model.vault.markdown import target_of, wikilinks

DOCUMENTS = ("note", "decision", "agreement")
"""The types that a document can be imported as."""
PATH_ID = "file:"
"""Starts the id of a record that is known by its file's path."""
TASK_ID = "#task:"
"""Stands in the id of a checkbox's task, after the id of its note."""


class Use(IntEnum):
    """What a name is to an entity."""

    OTHER = 0  # A nickname or an alias of a person or thing, or another form of a person's name.
    FILE = 1
    TITLE = 2
    ALIAS = 3
    ID = 4
    CITED = 5  # The target of one of its wikilinks.
    LISTED_IN = 6  # The id of the note that a task stands in.


class Name(NamedTuple):
    """A name in the form in which it compares. A file's, and a wikilink's, may come with folders."""

    name: str
    use: int
    folder: str = ""


def names_in(snapshot: Snapshot, lens: Lens) -> set[Name]:
    """Return an entity's names, apart from a person's or thing's own, and the names that it cites."""
    if lens.type in DOCUMENTS:
        return {*_of_document(snapshot, lens), *_cited_in(snapshot)}
    if lens.type == "task":
        note, is_listed, _ = str(snapshot.fields.get(EXTERNAL_ID, "")).rpartition(TASK_ID)
        return {*_cited_in(snapshot), Name(note, Use.LISTED_IN)} if is_listed else _cited_in(snapshot)
    if not is_thing(lens):
        return set()
    others = other_names(snapshot) if _may_have_other_names((*snapshot.fields, *snapshot.preserved)) else []
    if lens.type == PERSON:
        others += _forms_of_person(own_name(snapshot, lens), others)
    return {Name(text_key(name), Use.OTHER) for name in others} if others else set()


def cited_as(target: str) -> Name:
    """Return the name and the folders in the target of a wikilink."""
    *folders, name = fold(target).split("/")
    return Name(text_key(name.removesuffix(".md")), Use.CITED, "/".join(one for one in folders if one.strip(".")))


@lru_cache(maxsize=1024)
def _may_have_other_names(keys: tuple[str, ...]) -> bool:
    return "other_details" in keys or any(map(is_other_name, keys))


def _of_document(snapshot: Snapshot, lens: Lens) -> Iterator[Name]:
    if title := own_name(snapshot, lens):
        yield Name(text_key(title), Use.TITLE)
    yield from (Name(text_key(alias), Use.ALIAS) for alias in other_names(snapshot))
    if (key := str(snapshot.fields.get(EXTERNAL_ID, ""))).startswith(PATH_ID):
        folder, file = posixpath.split(fold(key.removeprefix(PATH_ID)))
        stem, ending = posixpath.splitext(file)
        yield Name(key, Use.ID)
        yield from (Name(text_key(name), Use.FILE, folder) for name in ([stem] if ending == ".md" else [stem, file]))


def _cited_in(snapshot: Snapshot) -> set[Name]:
    names: set[Name] = set()
    for value in (*snapshot.fields.values(), *snapshot.preserved.values()):
        if type(value) is not str or "[[" in value:
            names.update(_cited(value))
    return names


def _cited(value: Json) -> Iterator[Name]:
    if type(value) is str:
        yield from map(cited_as, filter(None, map(target_of, wikilinks(value))))
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _cited(part)


def _forms_of_person(name: str, others: list[str]) -> list[str]:
    """Return a name without its title, asides and middle names, and with each nickname in place of the first name."""
    if not others and name.count(" ") < 2 and "," not in name:
        return []
    nicknames = QUOTED.findall(name)
    last, _, first = ASIDE.sub(" ", name).partition(",")
    words = f"{first} {last}".split()
    while words and fold(words[0]).rstrip(".") in LEADING_TITLES:
        del words[0]
    if len(words) < 2:
        return nicknames
    given = [words[0], *nicknames, *(other for other in others if " " not in other)]
    forms = [f"{one} {surname}" for one in given for surname in (" ".join(words[1:]), words[-1])]
    return [*nicknames, *(form for form in forms if form != name)]
