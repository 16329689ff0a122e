"""What the inference hands to the queue: records that seem to belong to one person or payee, and rules for them."""

from collections.abc import Iterable
from typing import NamedTuple


class Rule(NamedTuple):
    """Conditions on the records of a type, and the ref field that they fill with the match's target."""

    type: str
    where: tuple[str, ...]
    field: str


class Unfiled(NamedTuple):
    """Records that wait to be filed, the `text` that they go by, and the `subject` by which a verdict is kept."""

    type: str
    subject: str
    text: str
    numbers: list[int]


class Match(NamedTuple):
    """Records with their `target`, which is an id. Without one, they go to a new company, or the owner must choose."""

    rules: list[Rule]
    unfiled: list[Unfiled]
    target: str | None = None
    new_company: str | None = None
    choices: tuple[str, ...] = ()
    """The namesakes or look-alikes to choose from."""
    strength: float = 1.0
    name: str = ""
    """The name that is in question, where it is only a part of the records' text."""


def by_target(matches: Iterable[Match]) -> list[Match]:
    """Return one match for each target, and each match that has none."""
    together: dict[object, list[Match]] = {}
    for place, match in enumerate(matches):
        together.setdefault(match.target or match.new_company or place, []).append(match)
    return [
        some[0]._replace(
            rules=[rule for one in some for rule in one.rules],
            unfiled=[part for one in some for part in one.unfiled],
            choices=tuple(dict.fromkeys(choice for one in some for choice in one.choices)),
            strength=min(one.strength for one in some),
        )
        for some in together.values()
    ]
