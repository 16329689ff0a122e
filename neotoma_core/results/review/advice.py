"""What would be sent to a language model, and what came of asking it."""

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


class Advised(Result):
    """A run of the adviser: one change, or none if nothing was asked. `calls` counts the prompts that were answered."""

    change_id: str | None
    items: list[Suggestion]
    total: int
    calls: int
    dropped: list[Dropped]
    warnings: list[str]
