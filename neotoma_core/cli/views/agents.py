"""Agents, and what they wrote."""

from __future__ import annotations

from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.cli.views import paging
from neotoma_core.wording import ACCESS, Wording, short

if TYPE_CHECKING:
    from neotoma_core.results import Agent, AgentWrite, NewToken, Page, Permissions, QuotedMessage, Token


def listing(page: Page[Agent], wording: Wording) -> None:
    """Print each agent with its permissions and what waits for the owner."""
    rows = [
        (
            *(agent.name, agent.access, ", ".join(agent.hidden_types), f"{agent.held:,}", f"{agent.unseen:,}"),
            wording.time(agent.last_at) if agent.last_at else "",
        )
        for agent in page.items
    ]
    terminal.table(("agent", "access", "hidden", "held", "unseen", "last wrote"), rows, right=["held", "unseen"])
    paging.total(len(rows), page.total, page.offset, "agent")
    if any(agent.held for agent in page.items):
        terminal.line("Decide on the held writes with `neotoma review pending --kind write`.")


def _permissions(who: str, given: Permissions) -> str:
    hidden = f"Hidden: {', '.join(given.hidden_types)}." if given.hidden_types else "No type is hidden."
    return f"{who}: {given.access}. {ACCESS[given.access]} {hidden}"


def one(agent: Agent, wording: Wording) -> None:
    """Print an agent's permissions."""
    terminal.line(_permissions(agent.name, agent))
    if not agent.last_at:
        terminal.note("No agent has written under this name yet. A client gives its own name, unless --actor sets it.")


def default(permissions: Permissions, wording: Wording) -> None:
    """Print the permissions of new agents."""
    terminal.line(_permissions("New agents", permissions))


def quotes(messages: list[QuotedMessage]) -> None:
    """Print the messages that a write was traced to."""
    for message in messages:
        terminal.line(f'  {message.speaker or "Quoted"}: "{short(message.text, 300)}"')


def effects(write: AgentWrite, wording: Wording) -> None:
    """Print a write's message, and its values before and after."""
    quotes(write.messages)
    for effect in write.effects:
        terminal.line(f"  {short(effect.name)} ({effect.type}) {effect.effect}")
        for change in effect.changes:
            values = (change.after,) if change.before is None else (change.before, change.after)
            words = (wording.of_field(effect.type, change.field, value, write.names) or "nothing" for value in values)
            terminal.line(f"    {change.field}: {' -> '.join(map(short, words))}")
    if more := write.touched - len(write.effects):
        terminal.line(f"  and {more:,} more")


def writes(page: Page[AgentWrite], wording: Wording) -> None:
    """Print the changes that the owner has not looked at."""
    for write in page.items:
        terminal.line(f"{write.change_id}, {wording.time(write.recorded_at)}: {write.summary}")
        effects(write, wording)
    paging.total(len(page.items), page.total, page.offset, "unseen change")
    if page.items:
        terminal.line("Take one back with `neotoma undo CHANGE`, and keep the rest with `neotoma agents keep AGENT`.")


def token(made: NewToken, wording: Wording) -> None:
    """Print a new token, and nothing else on standard output, so that a script can take it."""
    terminal.line(made.token)
    terminal.note(_permissions(made.name, made))
    terminal.note("Copy the token now: it is not shown again. Send it to `neotoma serve` as a bearer token.")


def tokens(page: Page[Token], wording: Wording) -> None:
    """Print each token's id, agent and age."""
    terminal.table(("id", "agent", "made"), [(one.id, one.name, wording.time(one.created_at)) for one in page.items])
    paging.total(len(page.items), page.total, page.offset, "token")


def revoked(page: Page[Token], wording: Wording) -> None:
    """Print the tokens that were revoked."""
    for gone in page.items:
        terminal.line(f"Revoked {gone.id} of {gone.name}.")
