"""The time of each page's script at two sizes of store."""

import logging
import os
import statistics
from pathlib import Path

from streamlit.testing.v1 import AppTest

from benchmarks.timing import seconds
from benchmarks.workload import life_record
from neotoma_core import Memory
from neotoma_core.paths import ROOT

SIZES = (10_000, 100_000)
RUNS = 5
VIEWS: tuple[tuple[str, dict[str, str]], ...] = (
    ("home", {}),
    ("ask", {"q": "Open tasks due in March 2027"}),
    ("browse", {"type": "task"}),
    ("browse", {"type": "transaction"}),
    ("entity", {"id": "g2@example.org"}),
    ("timeline", {}),
    ("review", {}),
    ("schemas", {}),
    ("sources", {}),
    ("settings", {}),
)


def fill(path: Path, size: int) -> None:
    """Store so many tasks, contacts and payments."""
    with Memory(path) as memory:
        for first in range(0, size, 1_000):
            memory.store(map(life_record, range(first, first + 1_000)))


def _times(path: Path, page: str, parameters: dict[str, str]) -> tuple[float, float]:
    """Return the median time of a page's script on a rerun, and on the first run after a write."""
    os.environ["NEOTOMA_DB"] = str(path)
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run().switch_page(f"pages/{page}.py")
    app.query_params.update(parameters)
    app.run()
    again, after_write = [], []
    with Memory(path) as memory:
        for _ in range(RUNS):
            memory.store({"entity_type": "task", "title": f"Errand {memory.changes(limit=0).total}"})
            after_write.append(seconds(app.run))
            again.append(seconds(app.run))
    if app.exception or any('class="notice refusal"' in element.proto.body for element in app.get("html")):
        raise RuntimeError(f"The page {page} did not draw.")
    return statistics.median(again), statistics.median(after_write)


def run(folder: Path) -> None:
    """Print the figures."""
    logging.disable(logging.WARNING)
    for size in SIZES:
        fill(folder / f"{size}.db", size)
    for page, parameters in VIEWS:
        small, large = (_times(folder / f"{size}.db", page, parameters) for size in SIZES)
        rerun, written = (f"{b * 1000:4.0f} ms, {b / a:.1f} times" for a, b in zip(small, large, strict=True))
        print(f"{page + ' ' + parameters.get('type', ''):20} rerun {rerun}; after a write {written}")
