"""An invented year of Robin Hale's life, in a store of its own."""

import os
from contextlib import ExitStack, suppress
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from neotoma_core import clock, config
from neotoma_core.api.memory import Memory
from neotoma_core.demo import (
    book_club,
    conversations,
    dentist,
    dispute,
    household,
    money,
    notebook,
    people,
    suggestions,
    trips,
)
from neotoma_core.demo.script import ACTORS, Script
from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import OWNER

__all__ = ["QUESTIONS", "build", "demo_path", "ensure_demo"]

QUESTIONS = (
    "Did we settle the invoice dispute?",
    "What is the status of the Barcelona trip?",
    "When did I last see the dentist?",
    "What did we decide about the trip?",
    "When did I last mention the budget?",
    "Tasks due before Friday",
    "Payments to Lucia",
    "Which tasks of the kitchen project are pending?",
    "Where are the boarding passes?",
)
"""Questions to which the demo has an answer."""


def demo_path() -> Path:
    """Return the demo's file, which NEOTOMA_DB does not move."""
    return config.data_folder() / "demo.db"


def ensure_demo() -> Path:
    """Return the demo's file, after building it if it is missing."""
    path = demo_path()
    if path.exists():
        return path
    zone = config.zone()
    try:
        # SQLite would replay the journal of a deleted demo into the new one.
        for suffix in ("-wal", "-shm"):
            path.with_name(path.name + suffix).unlink(missing_ok=True)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".demo-", dir=path.parent) as folder:
            draft = Path(folder) / path.name
            build(draft, datetime.now(zone).date(), zone.key)
            _publish(draft, path)
    except OSError as error:
        raise NeotomaError(
            f"The demo cannot be built in {path.parent}: {error.strerror}. Check that you may write to that folder."
        ) from None
    return path


def build(path: str | os.PathLike[str], today: date, timezone: str = "UTC") -> None:
    """Write the year that ends on a day to a new store, with its times of day in a zone."""
    if config.store_path(path).exists():
        raise NeotomaError(f"{path} exists, and the demo needs a store of its own. Name a new file.")
    script = Script(today)
    for part in (people, trips, household, dispute, dentist, money, conversations, book_club, notebook, suggestions):
        part.write(script)
    with ExitStack() as stack:
        with clock.turned_back(script.opening()):
            memories = {actor: stack.enter_context(Memory(path, actor, timezone=timezone)) for actor in ACTORS}
        script.play(memories)
        # A model in NEOTOMA_EMBEDDINGS that cannot be loaded costs the demo its themes, and nothing else.
        with suppress(NeotomaError):
            memories[OWNER].consolidate()


def _publish(draft: Path, path: Path) -> None:
    try:
        # Unlike a rename, a link never replaces a demo that another caller has finished and opened meanwhile.
        path.hardlink_to(draft)
    except OSError:
        if not path.exists():  # The drive has no hard links.
            draft.replace(path)
