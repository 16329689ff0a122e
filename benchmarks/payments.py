"""What it costs to find payments that were entered twice and those that settle invoices, and to fill Home."""

import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from random import Random

from neotoma_core import Memory

SIZES = (10_000, 100_000)


def cpu(action: Callable[[], object]) -> str:
    """Return the CPU time of one call."""
    started = time.process_time()
    action()
    return f"{(time.process_time() - started) * 1000:,.0f} ms"


def fill(memory: Memory, size: int) -> None:
    """Import ten years of lines. One in a hundred is also recorded, and one in five hundred has an open invoice."""
    dice = Random(size)
    shops = ["".join(dice.choices("ABCDEFGHIKLMNOPRSTUVZ", k=9)) for _ in range(400)]
    days = (date(2015, 1, 1) + timedelta(days=n * 3650 // size) for n in range(size))
    lines = [(str(day), dice.choice(shops), f"{dice.randint(100, 20_000) / 100:.2f}") for day in days]
    rows = "".join(f"{day},CARD {shop} {n},-{amount},EUR\n" for n, (day, shop, amount) in enumerate(lines))
    memory.import_file("statement.csv", content=f"Date,Description,Amount,Currency\n{rows}".encode())
    for entity_type, party, own in (
        ("transaction", "counterparty", lines[::100]),
        ("invoice", "issuer", lines[1::500]),
    ):
        records = ({"entity_type": entity_type, "date": d, party: shop, "amount": amount} for d, shop, amount in own)
        memory.store(records)


def measure(memory: Memory) -> None:
    """Print the figures for one store."""

    def total() -> int:
        return memory.totals("transaction", sum="amount").counted_twice

    print(f"  totals after a payment was written: {cpu(total)}; again: {cpu(total)}; {total():,} counted twice")
    print(f"  the whole queue: {cpu(memory.review.pending)}; {memory.review.pending(kind='fact').total:,} invoices fit")
    print(f"  a day: {cpu(lambda: memory.day('2024-06-01'))}; coverage: {cpu(memory.coverage)}")


def run(folder: Path) -> None:
    """Print the figures."""
    for size in SIZES:
        with Memory(folder / f"{size}.db") as memory:
            fill(memory, size)
            print(f"{size:,} payments")
            measure(memory)
