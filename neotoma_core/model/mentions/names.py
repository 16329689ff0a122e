"""The names by which a text may speak of an entity."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from neotoma_core.model.mentions.letters import composed, words_of
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.name_parts import ASIDE, FINAL_LEGAL_FORM, LEADING_TITLES
from neotoma_core.model.values.text import Json, label, word_set
from neotoma_core.model.values.types import elements

PERSON, FIRM = "contact", "company"
_SUFFIXES = word_set("jr sr ii iii phd md")
_OTHER_NAME = re.compile(
    r"nick|alias|aka$|alsoknown|knownas|goesby|(?:preferred|short|maiden|former|other|pet)name|spitzname|rufname|surnom"
    r"|apodo|soprannome|bijnaam|roepnaam|smeknamn"
)
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_MOST_WORDS = 12


class Form(IntEnum):
    """How specific a name is. The vaguer it is, the more evidence the words around it must give."""

    WHOLE = 0
    """A full name, which counts wherever it stands."""
    BRAND = 1
    """A firm's name of one word."""
    SHORTENED = 2
    """Some words of a full name, or a word and an initial."""
    GIVEN = 3
    """A first name, a nickname, or any other name of one word."""
    SURNAME = 4
    NUMBER = 5
    """A name with no word in it, such as an invoice's."""


Words = tuple[str, ...]


class Names(NamedTuple):
    """What an entity goes by. Names are keyed by their plain words."""

    forms: dict[Words, Form]
    emails: frozenset[str]
    phones: frozenset[str]


def is_thing(lens: Lens) -> bool:
    """Tell a person, firm or thing from a text such as a note or a task, whose title may well be somebody's name."""
    return lens.by_name not in (None, "title")


def own_name(snapshot: Snapshot, lens: Lens) -> str:
    """Return an entity's name, or nothing if its type has no names, as a payment has none."""
    if lens.schema:
        return str(snapshot.fields.get(lens.by_name or "", ""))
    given = {label(key): value for key, value in snapshot.preserved.items() if type(value) in (str, int)}
    return str(given.get("name", given.get("title", "")))


def is_other_name(key: str) -> bool:
    """Tell whether a field holds nicknames or aliases."""
    return bool(_OTHER_NAME.match(label(key)))


def other_names(snapshot: Snapshot) -> list[str]:
    """Return the nicknames and aliases among an entity's fields, preserved values and other details."""
    values: list[tuple[str, Json]] = [*snapshot.fields.items(), *snapshot.preserved.items()]
    values += [line.partition(": ")[::2] for line in str(snapshot.fields.get("other_details", "")).splitlines()]
    given = (one for key, value in values if is_other_name(key) for one in elements(value) if type(one) is str)
    return [name.strip() for one in given for name in re.split("[,;/]", one) if name.strip()]


def names_of(snapshot: Snapshot, lens: Lens, aliases: Iterable[str] = ()) -> Names:
    """Return an entity's names, with the `aliases` that notes give it."""
    names = [composed(name) for name in (own_name(snapshot, lens), *other_names(snapshot), *aliases)]
    names = [name for name in names if "@" not in name]
    forms: dict[Words, Form] = {}
    for spelt in (names, [name.translate(_SPELT_OUT) for name in names]):
        for words, form in _of_person(spelt) if lens.type == PERSON else _of_thing(spelt, lens):
            if len(words) <= _MOST_WORDS and len("".join(words)) > 1:
                forms[words] = min(form, forms.get(words, form))
    keys: dict[str, set[str]] = {"email": set(), "phone": set()}
    for name, value in snapshot.fields.items():
        keys.get(lens.fields[name].type, set()).update(map(str, elements(value)))
    return Names(forms, frozenset(map(str.lower, keys["email"])), frozenset(keys["phone"]))


def _of_thing(names: list[str], lens: Lens) -> Iterator[tuple[Words, Form]]:
    for name in names:
        for words in map(words_of, (name, FINAL_LEGAL_FORM.sub("", name)) if lens.type == FIRM else (name,)):
            if all(map(str.isdigit, words)):
                yield words, Form.NUMBER
            elif len(words) > 1:
                yield words, Form.WHOLE
            else:
                yield words, Form.BRAND if lens.type == FIRM else Form.GIVEN


def _of_person(names: list[str]) -> Iterator[tuple[Words, Form]]:
    nicknames = [words_of(found["quoted"]) for name in names for found in ASIDE.finditer(name) if found["quoted"]]
    full = []
    for name in names:
        if len(parts := _parts(name)) > 1:
            full.append(parts)
            yield from ((words, Form.WHOLE) for words in (words_of(name), sum(parts, ())))
        elif parts and not "".join(parts[0]).isdigit():
            # "Dr Weber" has no first name, and "Ana (plumber)" no surname.
            is_titled = words_of(name)[0] in LEADING_TITLES and parts[0][0] not in LEADING_TITLES
            yield parts[0], Form.SURNAME if is_titled else Form.GIVEN
            nicknames += [] if is_titled else parts
            yield from [(words_of(name), Form.WHOLE)] if words_of(name) != parts[0] else ()
    yield from ((nickname, Form.GIVEN) for nickname in nicknames)
    for first, *later in full:
        yield first, Form.GIVEN
        yield (*later[-1], *first), Form.WHOLE
        yield (*sum(later, ()), *first), Form.WHOLE
        # Which of the later words is the surname that people use depends on the country, so each may be.
        surnames = [*later, sum(later, ()), sum(later[-2:], ())] + [part[-1:] for part in later if _has_particle(part)]
        for surname in (one for one in surnames if len("".join(one)) > 1 and not one[0].isdigit()):
            yield surname, Form.SURNAME
            yield from (((*given, *surname), Form.SHORTENED) for given in (first, (first[0][0],), *nicknames))
            yield (*first, surname[-1][0]), Form.SHORTENED


def _has_particle(part: Words) -> bool:
    return len(part) > 1 and 1 < len(part[0]) <= 3


def _parts(name: str) -> list[Words]:
    """Return the parts of a person's name, the first name first. A particle such as "van der" starts a part."""
    last, _, first = ASIDE.sub(" ", name).partition(",")
    is_turned = bool(set(words_of(first)) - _SUFFIXES)
    written = [word for word in (f"{first} {last}" if is_turned else last).split() if words_of(word)]
    while len(written) > 1 and words_of(written[0])[0] in LEADING_TITLES and len(words_of(written[0])) == 1:
        del written[0]
    if len(written) > 2 and words_of(written[-1])[0] in _SUFFIXES:
        del written[-1]
    parts: list[Words] = []
    is_open = False
    for word in written:
        parts.append((*parts.pop(), *words_of(word)) if is_open else words_of(word))
        is_open = word.islower() and not name.islower()
    return parts
