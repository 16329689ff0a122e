"""Runs every check."""

from collections.abc import Iterator
from pathlib import Path

from neotoma_core.api.inspecting import inspect
from neotoma_core.doctor import clients, models, storage
from neotoma_core.doctor.findings import Checkup, Finding, Said


def check(store: Path) -> Checkup:
    """Check a store, and all that works with it."""
    found = inspect(store)
    areas: dict[str, Iterator[Said]] = {
        "python": storage.python(),
        "sqlite": storage.sqlite(found),
        "store": storage.store(store, found),
        "backups": storage.backups(store, found),
        "clients": clients.servers(store),
        "hooks": clients.hooks(store),
        "watches": storage.watches(store, found),
        "model": models.adviser(store, found.settings),
        "embeddings": models.embeddings(store, found.settings),
    }
    findings = [Finding(area=area, **said._asdict()) for area, checks in areas.items() for said in checks]
    return Checkup(ok=all(one.level != "problem" for one in findings), store=str(store), findings=findings)
