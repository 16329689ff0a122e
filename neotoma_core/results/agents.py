"""What agents may do, and what they wrote."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from neotoma_core.results.base import Result
from neotoma_core.results.changes import Effect


class Permissions(Result):
    """Whether an agent's writes count at once, wait for review or are refused, and the types that it cannot see."""

    access: Literal["write", "review", "read"] = "write"
    hidden_types: list[str] = Field(default_factory=list)


class Agent(Permissions):
    """An agent, with how many of its writes wait for review, and how many count but are `unseen` by the owner."""

    name: str
    last_at: datetime | None = None
    held: int = 0
    unseen: int = 0


class QuotedMessage(Result):
    """The message that a write was traced to. One that is itself held has no id yet."""

    id: str | None
    speaker: str
    text: str


class AgentWrite(Result):
    """An agent's change as before and after. `effects` holds the first of the `touched` entities."""

    change_id: str
    actor: str
    recorded_at: datetime
    summary: str
    effects: list[Effect]
    touched: int
    messages: list[QuotedMessage]
    names: dict[str, str]


class ProposedWrite(Result):
    """A held write: the change that holds it, and the cards of the earlier ones that it builds on."""

    change_id: str
    action: str
    said_at: datetime
    messages: list[QuotedMessage]
    after: list[str]
    refusal: str | None = None
    """Why it failed, if it is held because it was queued and then failed."""
    given: str | None = None
    """What such a write was given, as JSON text."""


class Token(Result):
    """A token for the HTTP server, without its secret. `name` is the agent that it stands for."""

    id: str
    name: str
    created_at: datetime


class NewToken(Token, Permissions):
    """A token as it is made, with its agent's permissions. `token` is the secret, which is never given again."""

    token: str
