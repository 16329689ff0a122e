"""What was said, from themes down to messages, and a search that matches meaning."""

from pydantic import Field

from neotoma_core.results.base import Notice, Page, Result
from neotoma_core.results.entities import Entity, Mention


class ThemeSummary(Result):
    """A group of related facts, labelled by their terms."""

    id: str
    label: str
    fact_count: int


class Telling(Result):
    """A message that states a fact, with the ids of the messages of its episode, in order."""

    id: str
    speaker: str
    at: str
    episode: list[str]


class FactSummary(Result):
    """A sentence, verbatim from the latest message that states it."""

    id: str
    theme_id: str
    text: str


class Fact(FactSummary):
    """A fact with its messages, oldest first, the entities that it names and the facts that are nearest to it."""

    messages: list[Telling]
    entities: list[Mention]
    related: list[FactSummary]


class Theme(ThemeSummary):
    """A theme with its facts, in the order in which they were first stated."""

    facts: list[Fact]


class Matches(Page[Entity]):
    """A search with embeddings on. The last `by_meaning` of the total are close in meaning, and lack the words."""

    by_meaning: int
    notes: list[str]
    notices: list[Notice] = Field(default_factory=list)
