"""What a client's hooks do with a store. It loads a part of what `Memory` does, since a person is waiting."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

from neotoma_core import clock, config
from neotoma_core.api.queueing import queue_of
from neotoma_core.model.chats.masking import masked
from neotoma_core.model.values.text import fold
from neotoma_core.model.values.times import from_micros, zone_named
from neotoma_core.recall.asking import Asked
from neotoma_core.results import Permissions
from neotoma_core.store import (
    Database,
    Queued,
    Screen,
    Session,
    access,
    backup_schedule,
    open_store,
    queue_files,
    settings,
    writer,
)

_CATCH_UP_SECONDS, _PATIENCE_SECONDS = 0.25, 0.1
_STRICTNESS = ("write", "review", "read")


class Turn(NamedTuple):
    """What was said in the conversation with an `external_id`. `name` is the client's own id for the exchange."""

    conversation: str
    speaker: str
    text: str
    folder: str = ""
    name: str = ""


def backlog(path: Path) -> int:
    """Count the writes that wait in a store's queue."""
    return len(queue_files.listed(path))


def enqueue(path: Path, actor: str, turn: Turn, zone: str = "UTC") -> None:
    """Keep a turn beside a store, masked. The agent's access and the excluded folders count when it is stored."""
    text, now = masked(turn.text), clock.now()
    key = sha256(repr((turn.conversation, turn.speaker, text, turn.name or token_hex())).encode()).hexdigest()
    arguments = [turn.conversation, turn.speaker, text, now, turn.folder]
    queue_files.put(path, Queued(actor, zone, now, f"turn-{key[:32]}", "turn", arguments, summary="A turn of a chat"))


class Chats:
    """A store as an agent's hooks see it. Nothing here waits for the write lock or loads a model.

    An agent may be known by several `names`. The one that the owner has bound most tightly counts.
    """

    def __init__(self, path: Path, names: Sequence[str], timezone: str | None = None) -> None:
        self._db = db = open_store(path, at_once=True)
        with db.transaction():
            self._settings = settings.load(db).model_copy(update={"embeddings": None})
            self._actor, self._permissions = _strictest(db, names)
        db.screen = Screen(db, self._actor)
        self._zone = zone_named(timezone) if timezone else config.zone(self._settings.timezone)
        self._session = Session(db, writer.Author(self._actor, self._zone))
        self._today = from_micros(clock.now()).astimezone(self._zone).date()

    def close(self) -> None:
        """Close the store."""
        self._db.close()

    def excludes(self, folder: str) -> bool:
        """Tell whether the owner wants Neotoma kept out of the chats in a folder."""
        return config.is_excluded(folder, self._settings.excluded_folders)

    def keep(self, turn: Turn) -> None:
        """Queue a turn, unless the agent may not store it."""
        is_hidden = {"message", "conversation"}.intersection(self._permissions.hidden_types)
        if self._permissions.access != "read" and not is_hidden:
            enqueue(self._db.path, self._actor, turn, self._zone.key)

    def catch_up(self) -> None:
        """Store what is queued if the store is free, or the start of it if there is much."""
        queue_of(self._db.path).work_off(_CATCH_UP_SECONDS, _PATIENCE_SECONDS)

    def brief(self, budget: int) -> str:
        """Return the brief, or nothing if it would be empty."""
        from neotoma_core.recall import brief

        with self._session.reading_in_order() as reader:
            found = brief.brief(reader, self._today, budget, self._settings.owner_id)
        return found.text if any(tier.items for tier in found.tiers) else ""

    def evidence(self, prompt: Turn, budget: int) -> str:
        """Return recall's evidence for a prompt if it is strong, apart from what the chat has said itself."""
        from neotoma_core.recall import unasked

        with self._session.reading_in_order() as reader:
            asked = Asked(masked(prompt.text), self._today, self._settings)
            return unasked.evidence(reader, asked, prompt.conversation, budget)

    def claim_backup(self) -> bool:
        """Tell whether today's backup is due, and if so leave it to the caller for the next hour."""
        path = self._db.path
        if is_due := (
            self._settings.daily_backups
            and backup_schedule.is_due(path, self._zone)
            and backup_schedule.has_records(self._db)
        ):
            backup_schedule.note(path, None, backup_schedule.last(path).problem)
        return is_due

    def hides_types(self) -> bool:
        """Tell whether what this agent reads may be incomplete."""
        return bool(self._permissions.hidden_types)


def _strictest(db: Database, names: Sequence[str]) -> tuple[str, Permissions]:
    known = [name for name in names if fold(name) in access.saved(db)] or names[:1]
    bound = [(name, access.of(db, name)) for name in known]
    return max(bound, key=lambda one: (len(one[1].hidden_types), _STRICTNESS.index(one[1].access)))
