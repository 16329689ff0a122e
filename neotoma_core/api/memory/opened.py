"""An open store: its connection, its author and its parts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from neotoma_core import clock, config
from neotoma_core.api import backups, queueing
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.parts.agents import Agents
from neotoma_core.api.parts.filing import FilingRules
from neotoma_core.api.parts.originals import Originals
from neotoma_core.api.parts.review import Review
from neotoma_core.api.parts.schemas import Schemas
from neotoma_core.api.parts.settings import StoreSettings
from neotoma_core.api.parts.tokens import Tokens
from neotoma_core.api.parts.watches import Watches
from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import OWNER, PROMOTION_RULE
from neotoma_core.model.records import checked_text
from neotoma_core.model.schema.definition import MAX_NAME
from neotoma_core.model.values.times import Moment, from_micros, micros_of, zone_named
from neotoma_core.store import AsOf, Screen, Session, settings, writer


@with_checked_arguments
class Opened:
    """What the methods of every subject share."""

    def __init__(
        self, path: str | os.PathLike[str] | None = None, actor: str = OWNER, *, timezone: str | None = None
    ) -> None:
        actor = checked_text(actor, "An actor's name").strip()
        if not 0 < len(actor) <= MAX_NAME:
            raise NeotomaError(f'An actor\'s name has 1 to {MAX_NAME} characters: "owner", or the name of an agent.')
        if actor == PROMOTION_RULE:
            raise NeotomaError(f'"{actor}" is the name under which Neotoma itself writes. Choose another.')
        zone = config.zone() if timezone is None else zone_named(checked_text(timezone, "A time zone"))
        self._db = queueing.opened(config.store_path(path))
        with self._db.transaction():
            if timezone is None and (saved := settings.load(self._db).timezone):
                zone = config.zone(saved)
        self._db.screen = None if actor == OWNER else Screen(self._db, actor)
        self._session = Session(self._db, writer.Author(actor, zone))
        self.agents = Agents(self._session)
        self.backups = backups.Backups(self._session)
        self.filing_rules = FilingRules(self._session)
        self.originals = Originals(self._session)
        self.review = Review(self._session)
        self.schemas = Schemas(self._session)
        self.settings = StoreSettings(self._session)
        self.tokens = Tokens(self._session)
        self.watches = Watches(self._session)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the store."""
        self._db.close()

    @property
    def path(self) -> Path:
        """The store's file."""
        return self._db.path

    @property
    def actor(self) -> str:
        """Who writes."""
        return self._session.author.actor

    @property
    def timezone(self) -> ZoneInfo:
        """The zone in which times without one are read, and days are counted."""
        return self._session.author.zone

    @contextmanager
    def _as_of(self, at: Moment | None, known_at: Moment | None) -> Iterator[AsOf]:
        times = self._session.micros(at, "at"), self._session.micros(known_at, "known_at")
        with self._session.reading() if times == (None, None) else self._session.reading_in_order() as reader:
            yield AsOf(reader, *times)

    def _today(self, now: Moment | None, argument: str = "now") -> date:
        moment = clock.now() if now is None else micros_of(now, self.timezone, argument)
        return from_micros(moment).astimezone(self.timezone).date()
