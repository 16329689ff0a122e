"""Entities, their links, and their counts and sums."""

from datetime import datetime

from pydantic import Field

from neotoma_core.model.values.text import Json, counted
from neotoma_core.results.base import Notice, Page, Result


class Mention(Result):
    """Enough of an entity to name it and to link to it."""

    id: str
    type: str
    name: str


class Entity(Mention):
    """A snapshot. `reasons` says why each preserved value is preserved, and `names` names the ids in its refs.

    `deleted_refs` holds those of the ids whose entities are deleted, and `filed` the filing rule behind each field
    that one has filled.
    """

    fields: dict[str, Json]
    preserved: dict[str, Json]
    reasons: dict[str, str]
    names: dict[str, str]
    pinned: list[str]
    deleted: bool
    deleted_refs: list[str] = Field(default_factory=list)
    filed: dict[str, str] = Field(default_factory=dict)


class Found(Page[Entity]):
    """Entities that fit a query. `unreadable` counts those that might fit, if a preserved value could be read.

    For an earlier time, `observed_later` counts the type's records that are dated by then but were not yet observed.
    """

    unreadable: int = 0
    observed_later: int = 0

    @property
    def notices(self) -> list[Notice]:
        """Say what was not yet observed."""
        return _not_yet_observed(self.observed_later)


def _not_yet_observed(count: int) -> list[Notice]:
    cause = f"Left out: {counted(count, 'record')} of this type dated by then, but first observed later."
    return [Notice(code="observed_later", cause=cause, details={"count": count})] if count else []


class Link(Result):
    """A link between two entities. A ref field is a link, with the field's name as its relation."""

    from_id: str
    relation: str
    to_id: str


class Relative(Entity):
    """An entity some hops from another, with the links that join it to the entities one hop nearer."""

    hops: int
    links: list[Link]


class Mentioning(Entity):
    """A record whose `field` names an entity. `quote` holds the words around `matched`, and `at` dates the record."""

    quote: str
    matched: str
    field: str
    at: datetime


class Group(Result):
    """A count and a sum. Amounts in different currencies are different groups."""

    value: Json
    label: str
    count: int
    sum: str | None = None
    currency: str | None = None


class Totals(Page[Group]):
    """Groups of entities. `unreadable` counts those whose filtered or summed value is preserved.

    `counted_twice` counts the payments that may be in the groups both as someone recorded them and as the bank lists
    them. `duplicate_ids` has the suggestions that settle the first twenty. `observed_later` is as on `Found`.
    """

    unreadable: int = 0
    counted_twice: int = 0
    duplicate_ids: list[str] = Field(default_factory=list)
    observed_later: int = 0

    @property
    def notices(self) -> list[Notice]:
        """Say what was not yet observed, and what may be counted twice."""
        notices = _not_yet_observed(self.observed_later)
        if not self.counted_twice:
            return notices
        cause = f"{counted(self.counted_twice, 'payment')} may be counted twice: as recorded, and as the bank lists it."
        command = f"show {self.duplicate_ids[0]}" if self.counted_twice == 1 else "pending --kind duplicate"
        details = {"count": self.counted_twice, "suggestion_ids": self.duplicate_ids}
        return [
            *notices,
            Notice(code="counted_twice", cause=cause, fix=f"See `neotoma review {command}`.", details=details),
        ]
