"""How the time to find filing cards grows with the store, and what the queue costs after a write."""

import random
import time
from functools import partial
from pathlib import Path

from benchmarks.timing import in_child
from neotoma_core import Memory

SIZES = (10_000, 100_000)
FORMS = ("{name} {store} {town}", "CARD 4417 {name} {town}", "SQ *{cut}", "{name} REF {reference}", "DD {name} {code}")


def _word(chance: random.Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(chance.randint(3, 4)))


def _fill(path: Path, size: int) -> None:
    """Store four bank lines to one message, with a payee for every 50 records and a contact for every 200."""
    chance = random.Random(1)
    towns = [_word(chance) for _ in range(40)]
    firms = [(f"{_word(chance)} {_word(chance)}", chance.lognormvariate(3, 1)) for _ in range(size // 50)]
    people = [f"{_word(chance)} {_word(chance)}".title() for _ in range(size // 200)]

    def record(n: int) -> dict[str, object]:
        (name, price), person = chance.choice(firms), chance.choice(people)
        if n % 5 == 0:
            return {"entity_type": "message", "conversation": person, "speaker": person, "text": f"Note {n}"}
        parts = {"store": chance.randrange(100, 9999), "reference": chance.randrange(10**9), "code": f"{n * 7919:X}7"}
        text = chance.choice(FORMS).format(name=name, cut=name[:12], town=chance.choice(towns), **parts)
        amount, day = -round(price * chance.uniform(0.5, 2), 2), f"2027-{1 + n % 12:02}-{1 + n % 28:02}"
        text = f"FP {person[0]} {person.split()[1]}" if n % 50 == 1 else text
        return {"entity_type": "transaction", "description": text.upper(), "amount": amount, "date": day}

    with Memory(path) as memory:
        memory.store({"entity_type": "contact", "name": name} for name in people)
        for start in range(0, size, 1000):
            memory.store(map(record, range(start, start + 1000)))


def _find(path: Path) -> str:
    with Memory(path) as memory:

        def timed() -> float:
            started = time.process_time()
            memory.review.pending(kind="filing", limit=1)
            return time.process_time() - started

        first, cards = timed(), memory.review.pending(kind="filing", limit=1)
        memory.store({"entity_type": "task", "title": "Pack"})
        after_task = timed()
        memory.review.approve(cards.items[0].id)
        after = f"{after_task:.2f} after a task, {timed():.2f} after an approval"
        return f"{cards.total:,} cards, {first:.2f} CPU seconds in a new process, {after}"


def run(folder: Path) -> None:
    """Print the figures."""
    for size in SIZES:
        _fill(path := folder / f"{size}.db", size)
        print(f"{size:,} records: {in_child(partial(_find, path))[0]}", flush=True)
