"""The CPU time of the page of a contact with 50,000 messages."""

import logging
import os
import statistics
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from streamlit.testing.v1 import AppTest

from neotoma_core import Memory
from neotoma_core.model.values.text import Json
from neotoma_core.paths import ROOT

MESSAGES, PAYMENTS, MENTIONS, RUNS = 50_000, 200, 200, 5
NAME, START = "Ada Byron", datetime(2019, 1, 1, tzinfo=UTC)
VIEWS: dict[str, dict[str, str]] = {
    "first page": {},
    "last page": {"story": str(MESSAGES // 20)},
    "as of a day": {"at": "2022-01-01"},
}


def _message(n: int, her: str) -> dict[str, Json]:
    sent = (START + timedelta(hours=n)).isoformat()
    said: dict[str, Json] = {"sent_by": her} if n % 2 else {"recipients": [her]}
    return {"entity_type": "message", "conversation": "Chat", "text": f"Line {n}", "sent_at": sent, **said}


def _fill(path: Path) -> None:
    with Memory(path) as memory:
        her = memory.store({"entity_type": "contact", "name": NAME, "observed_at": START.isoformat()}).entities[0].id
        for first in range(0, MESSAGES, 1_000):
            memory.store(_message(n, her) for n in range(first, first + 1_000))
        days = [str((START + timedelta(weeks=n)).date()) for n in range(max(PAYMENTS, MENTIONS))]
        fee = {"entity_type": "transaction", "counterparty": her, "amount": "-20", "currency": "EUR"}
        memory.store(fee | {"date": day} for day in days[:PAYMENTS])
        memory.store({"entity_type": "message", "text": f"Ask {NAME}", "sent_at": day} for day in days[:MENTIONS])


def _cpu_seconds(path: Path, parameters: dict[str, str]) -> float:
    """Return the median CPU time of the page's script on the first run after a write, when nothing is cached."""
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).switch_page("pages/entity.py")
    app.query_params.update(parameters | {"id": NAME})
    app.run()
    times = []
    with Memory(path) as memory:
        for _ in range(RUNS):
            memory.store({"entity_type": "task", "title": f"Errand {memory.changes(limit=0).total}"})
            started = time.process_time()
            app.run()
            times.append(time.process_time() - started)
    if app.exception or not any('class="story"' in element.proto.body for element in app.get("html")):
        raise RuntimeError("The story was not drawn.")
    return statistics.median(times)


def run(folder: Path) -> None:
    """Print the figures."""
    logging.disable(logging.WARNING)
    os.environ["NEOTOMA_DB"] = str(path := folder / "story.db")
    _fill(path)
    for view, parameters in VIEWS.items():
        print(f"{view:12} {_cpu_seconds(path, parameters) * 1000:4.0f} ms")
