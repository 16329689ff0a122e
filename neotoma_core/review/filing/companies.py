"""Finds the company in the store with whose name a bank line starts."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from neotoma_core.model.values.name_parts import LEGAL_FORMS, TITLES
from neotoma_core.review.filing.words import Words, agreeing, first_part, heading, split


class Company(NamedTuple):
    """A company. One that is known only as a sender of mail has no id."""

    id: str
    name: str


class Companies:
    """Companies by the start of their names."""

    def __init__(self, companies: Iterable[Company]) -> None:
        self._by_start: dict[str, list[tuple[Words, Company]]] = {}
        for company in sorted(companies, key=lambda one: (not one.id, one)):
            if words := _core(company.name):
                self._by_start.setdefault(heading(words), []).append((words, company))

    def _near(self, words: Words) -> list[tuple[Words, Company]]:
        start = heading(words)
        return [one for length in range(1, len(start) + 1) for one in self._by_start.get(start[:length], ())]

    def starting(self, words: Words, trailing: Container[str] = ()) -> list[Company]:
        """Return the companies whose name, perhaps cut short, is how some words start. `trailing` words end a name."""
        name, found = first_part(words), list[tuple[tuple[int, bool, bool], Company]]()
        for known, company in self._near(name):
            here, there = agreeing(name, known)
            is_ended = here == len(name) or name[here].key in trailing or name[here].key in LEGAL_FORMS
            is_whole, is_long = there == len(known), sum(len(word.key) > 2 for word in known[:there]) > 1
            if (is_whole and (is_ended or max(here, there) > 1)) or (is_ended and is_long):
                found.append(((here, is_whole, bool(company.id)), company))
        best = max((rank for rank, _ in found), default=None)
        return [company for rank, company in found if rank == best]

    def of_one_word(self, words: Words) -> list[Company]:
        """Return the companies whose whole name is the first of some words."""
        return [company for known, company in self._near(words) if len(known) == 1 and agreeing(words, known)[0]]

    def resembling(self, words: Words) -> list[Company]:
        """Return the companies whose name starts with the same word."""
        return [company for known, company in self._near(words) if company.id and agreeing(words, known)[0]]


def _core(name: str) -> Words:
    """Return a company's name without an article before it or its legal form after it."""
    words = split(name)
    while len(words) > 1 and (words[-1].key in LEGAL_FORMS or len(words[-1].key) == 1):
        words = words[:-1]
    return words[1:] if len(words) > 1 and words[0].key in TITLES else words
