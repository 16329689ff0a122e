"""The memory that a large ChatGPT export takes to import, and how an import's time grows with its rows."""

import json
import random
import uuid
from functools import partial
from pathlib import Path

from benchmarks.timing import in_child
from benchmarks.workload import imported
from neotoma_core.model.values.text import Json

EXPORT_BYTES = 200_000_000
MAX_MEGABYTES = 400
ROWS = 10_000
MAX_RATIO = 12


def conversation(number: int, chance: random.Random, words: list[str]) -> dict[str, Json]:
    """Return ten rounds of a question, a tool's output and an answer."""
    mapping: dict[str, Json] = {}
    parent, at = None, 1_600_000_000 + number * 3600
    for step, (role, length) in enumerate([("user", 40), ("tool", 400), ("assistant", 300)] * 10):
        name = str(uuid.UUID(int=chance.getrandbits(128)))
        content = {"content_type": "text", "parts": [" ".join(chance.choices(words, k=length))]}
        message = {"id": name, "author": {"role": role}, "create_time": at + step + 0.5, "content": content}
        mapping[name] = {"id": name, "message": message | {"recipient": "all", "metadata": {}}, "parent": parent}
        parent = name
    return {
        "id": f"c{number}",
        "title": f"Chat {number}",
        "create_time": at,
        "current_node": parent,
        "mapping": mapping,
    }


def write_export(path: Path) -> None:
    """Write conversations until the file has its size."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(2, 9))) for _ in range(20_000)]
    with path.open("w") as file:
        number = 0
        while file.tell() < EXPORT_BYTES:
            file.write(("," if number else "[") + json.dumps(conversation(number, chance, words)))
            number += 1
        file.write("]")


def run(folder: Path) -> None:
    """Print the figures."""
    write_export(export := folder / "conversations.json")
    count, took, peak = in_child(partial(imported, export))
    print(
        f"A ChatGPT export of {export.stat().st_size / 1e6:.0f} MB, {count:,} messages: {took:.0f} s, "
        f"{peak:.0f} MB of memory at the peak (must be under {MAX_MEGABYTES})"
    )
    times = []
    for rows in (ROWS, 10 * ROWS):
        lines = (f"Person {n},person{n}@example.org,Role {n % 50}\n" for n in range(rows))
        (table := folder / f"contacts{rows}.csv").write_text("name,email,role\n" + "".join(lines))
        times.append(in_child(partial(imported, table, "contact"))[1])
    print(
        f"A CSV of {10 * ROWS:,} rows: {times[1]:.1f} s, {times[1] / times[0]:.1f} times the time of {ROWS:,} "
        f"(must be at most {MAX_RATIO})"
    )
