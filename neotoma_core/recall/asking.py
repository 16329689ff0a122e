"""A question, and a part of its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from neotoma_core.model.filters import Condition
from neotoma_core.results import Comparison, Notice, Piece, Query, Settings

WEAK, STRONG = 0.25, 0.6
"""The strengths below which ranked evidence is filler, and from which it is worth offering unasked."""


class Asked(NamedTuple):
    """A question, with the day against which words such as `Friday` are read and the settings in force."""

    text: str
    today: date
    settings: Settings


class Focus(NamedTuple):
    """The stems of which a message or its near neighbours must use one, and the ids of messages to pass over."""

    stems: Sequence[str] = ()
    passed_over: Sequence[str] = ()


@dataclass
class Section:
    """Evidence whose `text`, headings included, is within the budget that it was given.

    `is_answer` says that it settles the question, so that nothing needs to be added to it, and `is_settled` that
    only messages could. `focus` limits the messages that may follow it.
    `strength`, which ranking gives, is the share of the question that its best passage
    covers, from 0 to 1; below `WEAK` nothing really fits.
    """

    text: str = ""
    pieces: list[Piece] = field(default_factory=list)
    query: Query | None = None
    notes: list[Notice] = field(default_factory=list)
    is_answer: bool = False
    is_settled: bool = False
    focus: Focus = field(default_factory=Focus)
    strength: float = 0.0
    of_parts: list[Query] = field(default_factory=list)
    together: str = ""
    """The sum of its parts, where they have one."""

    @property
    def queries(self) -> list[Query]:
        """Every query that was run for it or for the sections that it joins."""
        return self.of_parts or ([self.query] if self.query else [])


def query_of(
    entity_type: str, conditions: Sequence[Condition], sort: str | None, linked_to: str | None = None
) -> Query:
    """Return the `find` for some conditions, not yet counted."""
    parts = [Comparison(field=name, operator=sign, value=value) for name, sign, value in conditions]
    where = ["".join(one) for one in conditions]
    return Query(entity_type=entity_type, where=where, conditions=parts, linked_to=linked_to, sort=sort, total=0)
