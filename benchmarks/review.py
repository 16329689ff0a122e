"""The review queue, previews and an approval on 100,000 contacts that all preserve three fields."""

import os
import random
import statistics
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.writes import fill
from neotoma_core import Memory
from neotoma_core.model.values.types import FieldType
from neotoma_core.results import Preview

ENTITIES = 100_000
UNREADABLE = ENTITIES // 100

_SYLLABLES = [start + vowel for start in (*"bdfghklmnprstvz", "ch", "br", "st") for vowel in ("a", "e", "i", "o", "an")]


def contacts() -> list[dict[str, str]]:
    """Return contacts whose names share 500 first and 20,000 last names; one number and date in 100 is `n/a`."""
    chance = random.Random(1)
    first, last = (
        ["".join(chance.choices(_SYLLABLES, k=k)).title() for _ in range(n)] for k, n in ((2, 500), (3, 20_000))
    )
    names: dict[str, None] = {}
    while len(names) < ENTITIES:
        names[f"{chance.choice(first)} {chance.choice(last)}"] = None
    return [
        {
            "entity_type": "contact",
            "name": name,
            "points": str(chance.randrange(1_000_000)) if n % 100 != 1 else "n/a",
            "joined": f"{date(2000, 1, 1) + timedelta(chance.randrange(9_000)):%d %b %Y}" if n % 100 != 1 else "n/a",
            "motto": " ".join(chance.choices(last, k=4)),
        }
        for n, name in enumerate(names)
    ]


def _report(what: str, action: Callable[[], object], runs: int = 1) -> None:
    times = []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = map(statistics.median, zip(*times, strict=True))
    print(f"{what}: {wall:.2f} s ({cpu:.2f} s of CPU, load {os.getloadavg()[0]:.1f})", flush=True)


def _check(make: Callable[[], Preview], expected: tuple[int, int]) -> None:
    preview = make()
    if (preview.converted, preview.unconverted) != expected:
        raise SystemExit(f"{preview.title}: counted {preview.converted} and {preview.unconverted}, not {expected}.")


def run(folder: Path) -> None:
    """Print the figures."""
    fill(folder / "review.db", contacts())
    readable = ENTITIES - UNREADABLE
    with Memory(folder / "review.db") as memory:
        _report("First pending()", memory.review.pending)
        kinds: dict[str, FieldType] = {"points": "integer", "joined": "date", "motto": "text"}
        for field, kind in kinds.items():
            bad = 0 if kind == "text" else UNREADABLE
            preview = partial(memory.review.preview, field, field_type=kind)
            _report(f"Preview as {kind}", partial(_check, preview, (ENTITIES - bad, bad)), runs=3)
        _report("Approve", partial(memory.review.approve, "points", field_type="integer"))
        retype = partial(memory.schemas.preview, memory.schemas.plan_change("contact", "points", field_type="decimal"))
        _report("Preview of a retype", partial(_check, retype, (readable, UNREADABLE)), runs=3)
