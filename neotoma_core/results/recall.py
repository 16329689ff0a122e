"""What recall returns."""

from typing import Literal, TypeAlias

from pydantic import Field

from neotoma_core.results.base import Result

Strategy: TypeAlias = Literal["structured", "themes", "similar"]


class Piece(Result):
    """One piece of evidence, with why it was chosen. `why(entity_id, field)` traces it to its source."""

    kind: Literal["entity", "change", "link", "message", "fact"]
    entity_id: str
    field: str | None = None
    text: str
    at: str | None = None
    reason: str


class Query(Result):
    """The `find` that a question became, and its total."""

    entity_type: str
    where: list[str] = Field(default_factory=list)
    linked_to: str | None = None
    sort: str | None = None
    total: int


class Recollection(Result):
    """The evidence for a question. `text` holds all of it within the budget, and `notes` says what is left out."""

    question: str
    strategy: Strategy
    text: str
    pieces: list[Piece]
    query: Query | None = None
    notes: list[str]


class Brief(Result):
    """A MEMORY.md within a budget."""

    text: str


class Consolidated(Result):
    """What a run of `consolidate` did, and what there is now."""

    messages: int
    vectors: int
    episodes: int
    facts: int
    themes: int
