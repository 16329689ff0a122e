"""The owner's settings, as `memory.settings`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import checked
from neotoma_core.results import ServedModels, Settings
from neotoma_core.review.adviser.connection import served_models
from neotoma_core.store import Session, settings, watches

ENVIRONMENT = {
    "timezone": "NEOTOMA_TIMEZONE",
    "llm_url": "NEOTOMA_LLM_URL",
    "llm_model": "NEOTOMA_LLM_MODEL",
    "embeddings": "NEOTOMA_EMBEDDINGS",
}


class SettingArguments(TypedDict, total=False):
    """The fields of `Settings` as keyword arguments."""

    timezone: str | None
    owner_id: str | None
    llm_url: str | None
    llm_model: str | None
    llm_allowed_host: str | None
    llm_whole_types: bool | None
    embeddings: str | None
    daily_backups: bool | None
    auto_promote: bool | None
    promote_min_entities: int | None
    promote_min_sources: int | None
    promote_max_resemblance: int | None
    excluded_folders: Sequence[str | Path] | str | None


def _overridden() -> dict[str, str]:
    return {name: variable for name, variable in ENVIRONMENT.items() if os.environ.get(variable)}


def in_force(saved: Settings) -> Settings:
    """Return some saved settings as the environment overrides them."""
    return saved.model_copy(update={name: os.environ[variable] for name, variable in _overridden().items()})


@with_checked_arguments
class StoreSettings:
    """Reads and saves settings. The environment overrides what is saved."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get(self) -> Settings:
        """Return the settings in force."""
        with self._session.db.transaction():
            saved = settings.load(self._session.db)
        return in_force(saved)

    def overridden(self) -> dict[str, str]:
        """Return the settings that the environment decides, each with its variable."""
        return _overridden()

    def update(self, /, **values: Unpack[SettingArguments]) -> Settings:
        """Save some settings; None puts one back to its default. A time zone applies from the next opening."""
        db = self._session.db
        self._session.author.must_own("change the settings")
        with db.transaction(write=True), self._session.reading() as reader:
            if values.get("owner_id") is not None:
                owner = reader.live(values["owner_id"])
                if owner.lens.type != "contact":
                    cause = f"The owner must be a contact, and this is of type {owner.lens.type}."
                    raise NeotomaError(cause, code="owner_not_contact", fix="Name one as owner_id.")
                values["owner_id"] = owner.id
            merged = settings.load(db).model_dump() | dict(values)
            kept = {key: one for key, one in merged.items() if one is not None or key not in Settings.model_fields}
            settings.save(db, checked(Settings, kept))
            if values.keys() & {"llm_url", "llm_model"}:
                settings.forget_rejected_options(db)
            for watch in watches.saved(db) if "excluded_folders" in values else ():
                watches.retry(db, watch.id, "excluded")
        return self.get()

    def models(self, url: str | None = None) -> ServedModels:
        """Ask the server at `url`, or else at `llm_url`, which models it offers. Nothing from the store is sent."""
        self._session.author.must_own("list a server's models")
        if not (address := checked(Settings, {"llm_url": url or self.get().llm_url}).llm_url):
            fix = "Give one, as in `neotoma settings models http://localhost:11434/v1`."
            raise NeotomaError("There is no address of a model's server.", code="no_model", fix=fix)
        return served_models(self._session.db, address)
