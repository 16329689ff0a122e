"""The owner's saved settings. They are no part of the log: they change how Neotoma behaves, not what it knows."""

import orjson

from neotoma_core.results import Settings
from neotoma_core.store.file.database import Database


def load(db: Database) -> Settings:
    """Return the saved settings, leaving out any that a later release added."""
    saved = orjson.loads(db.value("select value from settings where name = 'owner'") or "{}")
    return Settings.model_construct(**{name: value for name, value in saved.items() if name in Settings.model_fields})


def save(db: Database, settings: Settings) -> None:
    """Replace the saved settings."""
    db.execute(
        "insert or replace into settings values ('owner', ?)", (settings.model_dump_json(exclude_defaults=True),)
    )
