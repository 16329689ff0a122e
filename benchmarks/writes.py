"""Bulk writes against the floor, and single writes against the length of a history."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import floor
from benchmarks.timing import seconds
from benchmarks.workload import mixed_record, record
from neotoma_core import Memory

RECORDS = 50_000
BATCH = 1_000
RUNS = 3
HISTORY = 10_000


def fill(path: Path, records: list[dict[str, str]]) -> float:
    """Write records in batches, and return the CPU seconds that it took."""
    with Memory(path) as memory:
        started = time.process_time()
        for first in range(0, len(records), BATCH):
            memory.store(records[first : first + BATCH])
        return time.process_time() - started


def bulk(folder: Path, make: Callable[[int], dict[str, str]]) -> Path:
    """Print the speed and the size of a workload, and return one of its stores."""
    records, name = list(map(make, range(RECORDS))), make.__name__
    paths = [folder / f"{name}{run}.db" for run in range(RUNS)]
    pairs = [(floor.write(path.with_suffix(".floor"), records), fill(path, records)) for path in paths]
    bare, ours = sorted(pairs, key=lambda pair: pair[1] / pair[0])[RUNS // 2]
    size = paths[0].stat().st_size / RECORDS
    print(f"{name}: {RECORDS / ours:,.0f} a second, {ours / bare:.2f} times the floor's time, {size:,.0f} bytes each")
    return paths[0]


def run(folder: Path) -> None:
    """Print the figures."""
    path = bulk(folder, record)
    bulk(folder, mixed_record)
    with Memory(path) as memory:
        memory.store({"entity_type": "task", "title": "Old", "notes": f"note {n}"} for n in range(HISTORY))
        for label, when in (("A write", None), ("A backdated write", "2020-01-01")):
            times: dict[bool, list[float]] = {True: [], False: []}
            for n in range(400):
                title = "Old" if n % 2 else f"{label} {n}"
                one = {"entity_type": "task", "title": title, "notes": f"again {n}", "observed_at": when}
                times[title == "Old"].append(seconds(partial(memory.store, one)))
            old, new = statistics.median(times[True]), statistics.median(times[False])
            print(f"{label} after {HISTORY:,} observations: {old / new:.2f} times the time of one to a new entity")
