"""What would be sent to a language model, and what came of asking it."""

from pydantic import Field

from neotoma_core.model.values.text import Json
from neotoma_core.results.base import Result
from neotoma_core.results.review import Suggestion


class Prompt(Result):
    """One call to a model: what it is about, and exactly the text that is sent."""

    subject: str
    text: str


class Outgoing(Result):
    """What asking the model would send, and where. `needs_consent` holds until the owner has allowed that host."""

    url: str
    host: str
    model: str
    is_local: bool
    needs_consent: bool
    prompts: list[Prompt]


class Dropped(Result):
    """A reply, or a part of one, that could not be used."""

    subject: str
    reason: str
    code: str = "refused"


class Answer(Result):
    """What became of one suggestion of a batch: it was filed on the card `id`, or dropped with a `code` and a `reason`.

    `left_out` has the parts of a new type that were dropped while the rest was filed.
    """

    filed: bool
    subject: str
    id: str | None = None
    title: str | None = None
    change_id: str | None = None
    code: str | None = None
    reason: str | None = None
    fix: str = ""
    left_out: list[Dropped] = Field(default_factory=list)


class Vetted(Result):
    """A batch of suggestions after vetting: an answer for each, in order, and one change if anything is new."""

    change_id: str | None
    items: list[Answer]
    filed: int
    dropped: int
    texts_read: int
    warnings: list[str] = Field(default_factory=list)


class Unread(Result):
    """The notes and messages that no model has read."""

    texts: int
    characters: int


class Material(Result):
    """A page of what a model advises on, in the compact JSON that it is given.

    `read_token` marks the page's texts as read when it is handed back with the suggestions.
    """

    schemas: list[dict[str, Json]]
    cards: list[dict[str, Json]]
    payees: list[dict[str, Json]]
    categories: list[str]
    texts: list[dict[str, Json]]
    owner: str | None
    read_token: str | None
    next_offset: int | None
    total_cards: int
    unread: Unread


class ChatPrompt(Result):
    """A prompt for a chat window, with how many cards, payees and texts it holds. `text` is empty if it has none."""

    text: str
    cards: int
    payees: int
    texts: int
    next_offset: int | None


class Advised(Result):
    """A run of the adviser: one change, or none if nothing was asked. `calls` counts the prompts that were answered."""

    change_id: str | None
    items: list[Suggestion]
    total: int
    calls: int
    dropped: list[Dropped]
    warnings: list[str]
    texts_read: int = 0
