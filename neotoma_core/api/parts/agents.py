"""What agents may do and what they wrote, as `memory.agents`."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.history import OWNER, PROMOTION_RULE
from neotoma_core.model.records import checked_text, type_name
from neotoma_core.model.requests import several
from neotoma_core.model.schema.definition import MAX_NAME
from neotoma_core.model.values.text import fold, nearest, quoted
from neotoma_core.results import Agent, AgentWrite, Notice, Page, Permissions
from neotoma_core.store import Reader, Session, access, agent_writes, window

Access: TypeAlias = Literal["write", "review", "read"]

_PARTIAL = "The owner has hidden some types from this agent, so lists, totals and answers may be incomplete."


@with_checked_arguments
class Agents:
    """Each agent's access and hidden types, which bind it from its next call. The case of a name does not matter."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def list(self) -> Page[Agent]:
        """List the agents that have written or have been given access, those that wrote last first."""
        self._session.author.must_own("list the agents")
        with self._session.db.transaction():
            items = agent_writes.agents(self._session.db)
        return Page[Agent](items=items, total=len(items))

    def set(self, name: str, access: Access | None = None, hidden_types: Iterable[str] | None = None) -> Agent:
        """Give an agent its access, or replace its hidden types. What is left out stays as it is."""
        self._save(name := _checked_name(name), access, hidden_types)
        return next(one for one in self.list().items if fold(one.name) == fold(name))

    def default(self) -> Permissions:
        """Return the permissions of an agent that is new."""
        self._session.author.must_own("list the agents")
        with self._session.db.transaction():
            return access.of(self._session.db, access.NEW_AGENTS).model_copy(deep=True)

    def set_default(self, access: Access | None = None, hidden_types: Iterable[str] | None = None) -> Permissions:
        """Set the permissions of new agents. Those that are listed keep theirs."""
        self._save(None, access, hidden_types)
        return self.default()

    def _save(self, name: str | None, level: Access | None, hidden_types: Iterable[str] | None) -> None:
        db, key = self._session.db, name or access.NEW_AGENTS
        self._session.author.must_own("set an agent's access")
        if level not in (None, *get_args(Access)):
            cause = f"{quoted(str(level))} is not one of: {', '.join(get_args(Access))}."
            raise NeotomaError(cause, code="bad_argument", argument="access")
        with db.transaction(write=True), self._session.reading() as reader:
            now = access.of(db, key)
            hidden = now.hidden_types
            if hidden_types is not None:
                hidden = sorted({_checked_type(reader, one, hidden) for one in several(hidden_types)})
            stay = {} if name else {one: access.of(db, one) for one in agent_writes.known_names(db)}
            access.save(db, stay | {key: Permissions(access=level or now.access, hidden_types=hidden)})

    def writes(self, name: str, *, limit: int | None = 20, offset: int = 0) -> Page[AgentWrite]:
        """List what an agent wrote that the owner has not yet kept or undone, as before and after, newest first."""
        self._session.author.must_own("look over an agent's writes")
        with self._session.reading() as reader:
            return agent_writes.listing(reader, _checked_name(name), window(limit, offset))

    def keep(self, name: str, change_id: str | Iterable[str] | None = None, *, until: str | None = None) -> int:
        """Take changes off `writes`: those named, all up to the change `until`, or all. Return how many."""
        db, name = self._session.db, _checked_name(name)
        self._session.author.must_own("look over an agent's writes")
        named = None if change_id is None else {ids.number_of(one, "chg") for one in several(change_id)}
        last = None if until is None else ids.number_of(until, "chg")
        with db.transaction(write=True):
            unseen = agent_writes.unseen(db, name)
            if unknown := (named or {*()}).difference(unseen):
                change = ids.change_id(min(unknown))
                cause = f"{change} is not among the writes of {quoted(name)} that are left to look at."
                raise NeotomaError(cause, code="not_unseen", change_id=change)
            kept = [one for one in unseen if (named is None or one in named) and (last is None or one <= last)]
            agent_writes.keep(db, name, kept)
        return len(kept)

    def notice(self) -> Notice | None:
        """Return the warning that belongs beside every read of an agent from which types are hidden."""
        with self._session.db.transaction():
            return Notice(code="types_hidden", cause=_PARTIAL) if self._session.db.hidden else None


def _checked_name(given: str) -> str:
    name = checked_text(given, "An agent's name").strip()
    if name in (OWNER, PROMOTION_RULE) or not fold(name) or len(name) > MAX_NAME:
        cause = f"{quoted(name)} is no agent's name. Give the one under which it writes, such as cursor."
        raise NeotomaError(cause, code="bad_argument", argument="name")
    return name


def _checked_type(reader: Reader, given: str, hidden: Iterable[str]) -> str:
    """Return a type's own name. One that is still to come may be hidden, but a misspelt one would hide nothing."""
    lens, known = reader.catalog.lens(type_name(given)), {*reader.catalog.schemas, *reader.counts(), *hidden}
    return reader.lens(given).type if lens.type not in known and nearest(lens.type, known) else lens.type
