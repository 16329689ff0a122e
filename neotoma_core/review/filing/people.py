"""Finds the contacts that a name, a phone number or a mail address may stand for."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import OSA

from neotoma_core.model.values.name_parts import LEGAL_FORMS, TITLES
from neotoma_core.review.filing.words import Gap, Word, Words, are_alike, first_part, key_of, keys, split

_PHONE = re.compile(r"[\W_]*(?:\d[\W_]*){7,17}")
_LONGEST_NAME = 5


class Person(NamedTuple):
    """A contact, with the name of the `firm` where they work. `is_from_mail` if a name and addresses are all it has."""

    id: str
    name: str
    nicknames: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    firm: str = ""
    role: str = ""
    is_from_mail: bool = False


class Fit(IntEnum):
    """How well some words name a person. A look-alike is never joined without asking."""

    LOOKALIKE = 0
    INITIAL = 1
    SHORTENED = 2
    WHOLE = 3


class Naming(NamedTuple):
    """The words from `start` to `end`, and the people whom they fit best."""

    start: int
    end: int
    fit: Fit
    people: tuple[Person, ...]

    @property
    def is_sure(self) -> bool:
        return len(self.people) == 1 and self.fit > Fit.LOOKALIKE


class _Name(NamedTuple):
    """One way to call a person: a first word, which may be a nickname, and the rest of the name."""

    person: Person
    first: str
    rest: tuple[str, ...]


@lru_cache(maxsize=32_768)
def name_words(name: str) -> Words:
    """Return the words of a person's name without titles or remarks in brackets, the given name first."""
    family, _, given = re.sub(r"\(.*?\)", "", name).partition(",")
    words = split(f"{given} {family}" if len(given.strip()) > 3 else name.partition("(")[0] or name)
    return tuple(word for word in words if word.key not in TITLES and word.key not in ("jr", "sr")) or words


def is_firm(person: Person) -> bool:
    """Tell whether a contact that mail made is a firm or a newsletter: its name is that of its domain."""
    if not person.is_from_mail or not (words := keys(name_words(person.name))):
        return False
    local, _, domain = (key_of(part) for part in person.emails[0].partition("@"))
    is_in_domain = len(words[0]) > 2 and words[0] in domain
    return words[-1] in LEGAL_FORMS or (is_in_domain and not any(word in local for word in words if len(word) > 2))


class Directory:
    """The people in a store, by the words of their names and the ends of their numbers."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._by_word: dict[str, list[_Name]] = {}
        self._by_last_word: dict[str, list[Person]] = {}
        self._by_pair: dict[tuple[str, str], list[_Name]] = {}
        self._whole: dict[str, dict[Person, None]] = {}
        self._by_digits: dict[str, list[tuple[str, Person]]] = {}
        self._run_together: dict[str, list[Person]] = {}
        for person in people:
            self._add(person)

    def _add(self, person: Person) -> None:
        for phone in person.phones:
            self._by_digits.setdefault(_last_digits(phone), []).append((phone, person))
        if not (words := keys(name_words(person.name))):
            return
        self._by_last_word.setdefault(words[-1], []).append(person)
        nicknames = ["".join(keys(split(one))) for one in person.nicknames]
        for whole in filter(None, ("".join(words), *nicknames, words[0])):
            self._whole.setdefault(whole, {})[person] = None
        for first in dict.fromkeys(filter(None, (words[0], *nicknames))) if words[1:] else ():
            name = _Name(person, first, words[1:])
            self._by_word.setdefault(first, []).append(name)
            for start in {word[:3] for word in name.rest if len(word) > 1}:
                self._by_pair.setdefault((start, first[0]), []).append(name)
            for whole in {first + "".join(name.rest), first + words[-1], words[-1] + first}:
                self._run_together.setdefault(whole, []).append(person)

    def with_number(self, text: str) -> list[Person]:
        """Return those who have a phone number, however it is written."""
        held = self._by_digits.get(_last_digits(text), []) if _PHONE.fullmatch(text) else []
        return list(dict.fromkeys(person for phone, person in held if is_same_number(text, phone)))

    def called(self, text: str) -> Naming | None:
        """Return whom a whole text names, as a chat's speaker does."""
        if people := self.with_number(text):
            return Naming(0, 0, Fit.WHOLE, tuple(people))
        if not (words := name_words(text)):
            return None
        if whole := self._whole.get("".join(keys(words))):
            named = [one for one in whole if keys(name_words(one.name)) == keys(words)]
            return Naming(0, len(words), Fit.WHOLE, tuple(named or whole))
        if found := self.named_in(words := split(text)):
            # Other words may make it someone else, such as the named person's mother.
            others = [word for word in (*words[: found.start], *words[found.end :]) if word.key not in TITLES]
            is_theirs = not others or any(telling_word(others, one, ()) for one in found.people)
            return found if is_theirs else found._replace(fit=Fit.LOOKALIKE)
        if len(words) == 1:
            bearers = self._by_last_word.get(words[0].key)
            return Naming(0, 1, Fit.LOOKALIKE, tuple(bearers)) if bearers else None
        names = self._by_word.get(words[0].key, [])
        if at_work := {one.person: None for one in names if telling_word(words[1:], one.person, ())}:
            return Naming(0, len(words), Fit.SHORTENED, tuple(at_work))
        initial = words[-1].key if len(words) == 2 and len(words[-1].key) == 1 else "-"
        by_initial = {one.person: None for one in names if any(word.startswith(initial) for word in one.rest)}
        return Naming(0, 2, Fit.INITIAL, tuple(by_initial)) if by_initial else None

    def named_in(self, words: Words) -> Naming | None:
        """Return the first full name in a line, with the people whom it fits best."""
        found = [one for place in range(len(words)) for one in self._around(words, place)]
        if not found:
            return None
        first = min(found, key=lambda one: (one.fit == Fit.LOOKALIKE, one.end))
        rivals = [one for one in found if one.start < first.end and first.start < one.end]
        best = max(rivals, key=_rank)
        people = {one.people[0] for one in rivals if _rank(one) == _rank(best)}
        return best._replace(people=tuple(sorted(people)))

    def _around(self, words: Words, place: int) -> Iterator[Naming]:
        """Yield the names in which the word at a place is a surname, or starts a name that is spaced otherwise."""
        word = words[place]
        for end, whole in enumerate(accumulate(keys(first_part(words[place : place + 3]))), place + 1):
            for person in self._run_together.get(whole, ()) if len(whole) > 6 else ():
                yield Naming(place, end, Fit.WHOLE, (person,))
        for other in range(max(0, place - _LONGEST_NAME + 1), min(len(words), place + _LONGEST_NAME)):
            for name in self._by_pair.get((word.key[:3], words[other].key[:1]), ()) if other != place else ():
                start, end = min(place, other), max(place, other) + 1
                if (fit := _fit(name, words[other], word, words[start:end])) is not None:
                    while end < len(words) and words[end - 1].gap == Gap.SPACE and _goes_on(words[end], name):
                        end += 1
                    while place < other and start and words[start - 1].gap == Gap.SPACE:
                        if words[start - 1].key not in name.rest:
                            break
                        start -= 1
                    # Maria José Pérez is not Maria José Hernández.
                    if other < place and words[end - 1].gap == Gap.SPACE and words[end - 1].key in name.rest[:-1]:
                        fit = Fit.LOOKALIKE
                    yield Naming(start, end, fit, (name.person,))


def _goes_on(word: Word, name: _Name) -> bool:
    return word.key in name.rest or (len(word.key) > 2 and _surname_fit(word, [name.rest[-1]]) == Fit.SHORTENED)


def _rank(naming: Naming) -> tuple[Fit, int, int]:
    return naming.fit, naming.end - naming.start, -naming.start


def _fit(name: _Name, first: Word, last: Word, span: Words) -> Fit | None:
    """Return how well a span, which has a given name at one end and a surname at the other, names someone."""
    if any(word.gap >= Gap.STORE_NUMBER for word in span[:-1]):
        return None
    surnames = [word for word in name.rest if len(word) > 3 or word == name.rest[-1]]
    between = [word.key for word in span[1:-1] if len(word.key) > 1 and word.key not in name.rest]
    given, family = _given_fit(first, name), _surname_fit(last, surnames)
    if given is None or family is None or (between and min(given, family) < Fit.WHOLE) or len(between) > 2:
        return None
    if given <= Fit.INITIAL and (family == Fit.LOOKALIKE or (family < Fit.WHOLE and len(last.key) < 5)):
        return None
    # A short word between, such as "de" or "da", is often left out of an address book.
    return Fit.LOOKALIKE if any(len(word) > 3 for word in between) else min(given, family)


def _given_fit(word: Word, name: _Name) -> Fit | None:
    if word.key == name.first:
        return Fit.WHOLE
    if word.key in (name.first[0], name.first[0] + "".join(one[0] for one in name.rest[:-1])) or word.text[1:2] == ".":
        return Fit.INITIAL
    if len(word.key) > 2 and name.first.startswith(word.key):
        # Daniel is not short for Daniela, unless the line ends there.
        return Fit.SHORTENED if len(name.first) - len(word.key) > 2 or word.gap == Gap.END else Fit.LOOKALIKE
    return Fit.LOOKALIKE if len(word.key) > 2 and OSA.distance(word.key, name.first) == 1 else None


def _surname_fit(word: Word, surnames: list[str]) -> Fit | None:
    if word.key in surnames:
        return Fit.WHOLE
    if word.gap >= Gap.BREAK and any(one.startswith(word.key) for one in surnames):
        return Fit.SHORTENED
    return Fit.LOOKALIKE if any(OSA.distance(word.key, one) == 1 for one in surnames) else None


def telling_word(words: Iterable[Word], person: Person, rivals: Iterable[Person]) -> Word | None:
    """Return a word that belongs to a person's firm or work, and to none of their rivals'."""
    own = _work(person)
    theirs = [word for rival in rivals if rival != person for word in (*_work(rival), *split(rival.name))]
    for word in words:
        if len(word.key) > 3 and any(are_alike(word, one) for one in own) and word.key not in keys(tuple(theirs)):
            return word
    return None


def _work(person: Person) -> list[Word]:
    return [word for word in split(f"{person.firm} {person.role}") if len(word.key) > 3 and word.key not in LEGAL_FORMS]


def _digits(phone: str) -> str:
    return "".join(str(unicodedata.digit(one)) for one in phone if one.isdigit())


def _last_digits(phone: str) -> str:
    return _digits(phone)[-6:]


def is_same_number(one: str, other: str) -> bool:
    """Tell whether two phone numbers are one. A number without a country is read as of the other's country."""
    import phonenumbers  # Only now, since every command would wait for it.

    for international, local in ((one, other), (other, one)):
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(re.sub(r"^\W*?00", "+", international))
            same = phonenumbers.parse(local, phonenumbers.region_code_for_country_code(number.country_code or 0))
            return (same.country_code, same.national_number) == (number.country_code, number.national_number)
    return _digits(one) == _digits(other)
