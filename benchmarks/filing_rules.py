"""What filing rules add to the import of a bank statement, in CPU time."""

import random
import statistics
import string
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from neotoma_core import Memory

LINES = 10_000
RULES = 200
PAYEES = 250
RUNS = 5


def _payees() -> list[str]:
    chance = random.Random(1)
    words = ["".join(chance.choices(string.ascii_uppercase, k=chance.randint(4, 8))) for _ in range(2 * PAYEES)]
    return [f"{first} {last}" for first, last in zip(words[::2], words[1::2], strict=True)]


def _statement(payees: list[str]) -> bytes:
    chance = random.Random(2)
    lines = (
        f"2026-{n % 12 + 1:02}-{n % 28 + 1:02},-{chance.randint(100, 9999) / 100:.2f},EUR,"
        f"CARD PAYMENT {chance.choice(payees)} {chance.randint(1, 9999)} REF {n}"
        for n in range(LINES)
    )
    return "\n".join(["date,amount,currency,description", *lines]).encode()


def _cpu_seconds(action: Callable[[], object]) -> float:
    started = time.process_time()
    action()
    return time.process_time() - started


def _import(start: Path, statement: bytes) -> float:
    """Return the time of an import into a copy of a store."""
    copy = start.with_name("copy.db")
    copy.write_bytes(start.read_bytes())
    with Memory(copy) as memory:
        return _cpu_seconds(partial(memory.import_file, "statement.csv", "transaction", content=statement))


def run(folder: Path) -> None:
    """Print the figures."""
    payees, bare, ruled = _payees(), folder / "bare.db", folder / "ruled.db"
    for path in (bare, ruled):
        with Memory(path) as memory:
            memory.store({"entity_type": "company", "name": name} for name in payees)
            for n, name in enumerate(payees[: RULES if path is ruled else 0]):
                values = {"counterparty": name, "category": f"Budget {n % 12}"}
                memory.filing_rules.add("transaction", [f"description:{name}"], values)
    statement = _statement(payees)
    pairs = [(_import(bare, statement), _import(ruled, statement)) for _ in range(RUNS)]
    ratios = sorted(slow / plain for plain, slow in pairs)
    with Memory(folder / "copy.db") as memory:
        filed = sum(rule.count for rule in memory.filing_rules.list().items)
        adding = _cpu_seconds(partial(memory.filing_rules.add, "transaction", [f"description:{payees[-1]}"], values))
    print(f"{LINES:,} lines without rules: {statistics.median(plain for plain, _ in pairs):.2f} s")
    spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
    print(f"With {RULES} rules that file {filed:,}: {ratios[RUNS // 2]:.2f} times that ({spread})")
    print(f"Adding one more rule afterwards: {adding:.2f} s")
