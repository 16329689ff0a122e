"""A watched vault: its first refresh, one that finds nothing, and how soon an edit shows."""

import hashlib
import random
import statistics
import time
from pathlib import Path

from neotoma_core import Memory
from neotoma_core.api.following import following
from neotoma_core.importing.watching.refreshing import SETTLE_SECONDS

NOTES, RUNS = 5_000, 3


def _write_vault(vault: Path, count: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("aeiounrstlkmd", k=6)) for _ in range(3_000)]
    for number in range(count):
        (file := vault / f"Area {number % 25}" / f"Note {number}.md").parent.mkdir(parents=True, exist_ok=True)
        task = f"\n- [ ] Follow up {number}\n" if number % 5 == 0 else ""
        file.write_text(f"{' '.join(chance.choices(words, k=120))}. See [[Note {chance.randrange(count)}]].\n{task}")


def _digest(store: Path) -> list[str]:
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in (store, Path(f"{store}-wal")) if file.exists()]


def _until_shown(memory: Memory, file: Path, word: str) -> float:
    file.write_text(f"{file.read_text()}\n{word}")
    started = time.perf_counter()
    while not memory.search(word).total:
        time.sleep(0.05)
    return time.perf_counter() - started


def run(folder: Path, count: int = NOTES) -> None:
    """Print each time, and whether a refresh without news changed the store's files."""
    _write_vault(vault := folder / "Notes", count)
    time.sleep(SETTLE_SECONDS)
    with Memory(store := folder / "memory.db", timezone="UTC") as memory:
        memory.watches.add(vault)
        started, cpu = time.perf_counter(), time.process_time()
        files = memory.refresh().imported.files
        print(f"first, {files:,} notes  {time.perf_counter() - started:.1f} s, CPU {time.process_time() - cpu:.1f} s")
    before, times = _digest(store), []
    for _ in range(RUNS):
        started = time.perf_counter()
        with Memory(store) as memory:
            memory.refresh()
        times.append(time.perf_counter() - started)
    print(f"unchanged  {statistics.median(times):.2f} s, the store's bytes are the same: {_digest(store) == before}")
    with following(store), Memory(store) as memory:
        time.sleep(3)
        waits = [
            _until_shown(memory, vault / "Area 0" / "Note 0.md", f"quince{'x' * number}") for number in range(RUNS)
        ]
    print(f"an edit shows after  {statistics.median(waits):.1f} s, at most {max(waits):.1f} s")
