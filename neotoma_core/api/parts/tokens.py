"""The bearer tokens of the HTTP server, as `memory.tokens`."""

import secrets
from collections.abc import Iterable
from hashlib import sha256

from neotoma_core import clock
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.parts.agents import Access, Agents
from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.history import agent_name
from neotoma_core.model.records import checked_text
from neotoma_core.model.values.text import fold, quoted
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import NewToken, Page, Token
from neotoma_core.store import Session, tokens


@with_checked_arguments
class Tokens:
    """A token stands for an agent, and has that agent's access. An agent may have several."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def add(self, name: str, access: Access | None = None, hidden_types: Iterable[str] | None = None) -> NewToken:
        """Make a token for an agent, and set any access that is given. Only its hash is kept, so it is shown once."""
        db, name = self._session.db, checked_text(name, "An agent's name").strip()
        self._session.author.must_own("make a token")
        if agent_name(name) != name:
            cause = f"{quoted(name)} cannot name a token, which is always an agent's. Give a short name, such as n8n."
            raise NeotomaError(cause, code="bad_argument", argument="name")
        secret = f"neotoma_{secrets.token_urlsafe(32)}"
        digest = _digest(secret)
        token = Token(id=f"tok_{digest[:8]}", name=name, created_at=from_micros(clock.now()))
        with db.transaction(write=True):
            agent = Agents(self._session).set(name, access, hidden_types)
            tokens.save(db, tokens.saved(db) | {digest: token})
        return NewToken(**dict(token), token=secret, access=agent.access, hidden_types=agent.hidden_types)

    def list(self) -> Page[Token]:
        """List the tokens, oldest first."""
        self._session.author.must_own("list the tokens")
        with self._session.db.transaction():
            items = list(tokens.saved(self._session.db).values())
        return Page[Token](items=items, total=len(items))

    def revoke(self, name: str) -> Page[Token]:
        """Revoke all of an agent's tokens, or one by its id, from the next call on. Return those that were revoked."""
        db, name = self._session.db, checked_text(name, "An agent's name").strip()
        self._session.author.must_own("revoke a token")
        with db.transaction(write=True):
            every = tokens.saved(db)
            items = [one for one in every.values() if name == one.id or fold(name) == fold(one.name)]
            if not items:
                raise NotFound(f"No token has the agent or the id {quoted(name)}.", code="no_token", name=name)
            tokens.save(db, {digest: one for digest, one in every.items() if one not in items})
        return Page[Token](items=items, total=len(items))

    def check(self, token: str) -> Token | None:
        """Return whose a token is, or None if it is unknown or revoked."""
        self._session.author.must_own("check a token")
        with self._session.db.transaction():
            return tokens.saved(self._session.db).get(_digest(checked_text(token, "A token")))


def _digest(token: str) -> str:
    # A token is 256 random bits, so a salt or a slow hash would add nothing.
    return sha256(token.encode()).hexdigest()
