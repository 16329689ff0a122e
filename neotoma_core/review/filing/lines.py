"""Bank lines, gathered by spelling."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from dataclasses import field as default
from functools import cached_property
from typing import NamedTuple

from neotoma_core.model.payments.spending import Payment, Spending
from neotoma_core.review.filing.words import Words, keys, split

_LONGEST = 300
_NUMBER = re.compile(r"\d\d+")


class Line(NamedTuple):
    """A transaction by its number, with the `text` that names its payee and the `field` that holds that."""

    number: int
    field: str
    text: str
    payment: Payment
    description: str = ""
    """The description, where the payee has a column of its own."""


@dataclass(eq=False)
class Spelling:
    """The lines that differ only in their numbers. `start` is the first word after what the bank puts in front."""

    field: str
    words: Words
    lines: list[Line] = default(default_factory=list)
    texts: set[str] = default(default_factory=set)
    start: int = 0

    @property
    def rest(self) -> Words:
        return self.words[self.start :]

    @cached_property
    def subject(self) -> str:
        return " ".join(keys(self.words))

    @cached_property
    def spending(self) -> Spending:
        return spending_of([self])


def spending_of(spellings: Iterable[Spelling]) -> Spending:
    """Summarise the payments of some spellings."""
    return Spending(line.payment for spelling in spellings for line in spelling.lines)


def by_spelling(lines: Iterable[Line]) -> list[Spelling]:
    """Gather lines by spelling, in an order that does not depend on theirs."""
    known: dict[tuple[str, str], Spelling] = {}
    found: dict[tuple[str, Words], Spelling] = {}
    for line in lines:
        text = line.text[:_LONGEST]
        key = (line.field, _NUMBER.sub(_masked, text))
        if not (spelling := known.get(key)):
            words = split(text)
            spelling = known[key] = found.setdefault((line.field, words), Spelling(line.field, words))
            spelling.texts.add(text)
        spelling.lines.append(line)
    return [found[key] for key in sorted(found)]


def _masked(number: re.Match[str]) -> str:
    """Return a number's shape. A single digit is left as it is, since it may be part of a name."""
    return "11" if len(number[0].lstrip("0")) <= 5 else "111111"
