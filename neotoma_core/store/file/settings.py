"""The owner's saved settings. They are no part of the log: they change how Neotoma behaves, not what it knows."""

from collections.abc import Iterable

import orjson

from neotoma_core.results import Settings
from neotoma_core.store.file.database import Database


def load(db: Database) -> Settings:
    """Return the saved settings, leaving out any that a later release added."""
    saved = orjson.loads(db.value("select value from settings where name = 'owner'") or "{}")
    known = {name: value for name, value in saved.items() if name in Settings.model_fields}
    known["excluded_folders"] = tuple(saved.get("excluded_folders", ()))
    return Settings.model_construct(**known)


def save(db: Database, settings: Settings) -> None:
    """Replace the saved settings."""
    db.execute(
        "insert or replace into settings values ('owner', ?)", (settings.model_dump_json(exclude_defaults=True),)
    )


def rejected_options(db: Database, url: str, model: str) -> list[str]:
    """Return the request options that a model is known to refuse."""
    saved = orjson.loads(db.value("select value from settings where name = 'rejected_options'") or "{}")
    return saved["options"] if saved.get("by") == [url, model] else []


def save_rejected_options(db: Database, url: str, model: str, options: Iterable[str]) -> None:
    """Remember the request options that a model refuses, in place of any other model's."""
    saved = orjson.dumps({"by": [url, model], "options": sorted(options)}).decode()
    db.execute("insert or replace into settings values ('rejected_options', ?)", (saved,))


def forget_rejected_options(db: Database) -> None:
    """Let the next request try every option again."""
    db.execute("delete from settings where name = 'rejected_options'")
