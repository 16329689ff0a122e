"""What a page of mentions costs, with its total, when half of 100,000 messages have to do with one contact."""

import random
import time
from functools import partial
from pathlib import Path

from benchmarks.timing import in_child
from neotoma_core import Memory

MESSAGES = 100_000
TEXT = "we need more milk and bread before the train leaves so please ring when you get there or wait for me"


def _said(chance: random.Random, *name: str) -> str:
    words = chance.choices(TEXT.split(), k=12)
    words[(place := chance.randrange(12)) : place] = name
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}."


def _fill(path: Path, case: str) -> None:
    chance = random.Random(1)
    hers = {"linked to her": {"sent_by": "Marta Lindgren"}}.get(case, {})
    with Memory(path) as memory:
        memory.store({"entity_type": "contact", "name": "Marta Lindgren", "phone": "+46 70 174 06 05"})
        memory.store({"entity_type": "contact", "name": f"Person {n}"} for n in range(500))
        for start in range(0, MESSAGES, 1000):
            records = []
            for n in range(start, start + 1000):
                is_named = n % 2 if case == "naming her" else n % 100 == 0
                speaker = {"speaker": "Marta Lindgren", **hers} if n % 2 and case != "naming her" else {"speaker": "Bo"}
                text = _said(chance, *[chance.choice(("Marta", "Marta Lindgren"))] * is_named)
                records.append({"entity_type": "message", "external_id": f"m{n}", "text": text, **speaker})
            memory.store(records)


def _pages(path: Path) -> str:
    spent = []
    with Memory(path) as memory:
        for offset in (0, 50):
            started = time.process_time()
            page = memory.mentions("Marta Lindgren", offset=offset)
            spent.append(time.process_time() - started)
    return f"{page.total:,} mentions, {spent[0]:.2f} CPU seconds in a new process, {spent[1]:.2f} for the next page"


def run(folder: Path) -> None:
    """Print the figures."""
    for case in ("linked to her", "spoken by her but not linked", "naming her"):
        _fill(path := folder / f"{case}.db", case)
        print(f"{MESSAGES // 2:,} messages {case}: {in_child(partial(_pages, path))[0]}", flush=True)
