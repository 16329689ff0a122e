"""The CPU time of the agenda over 400 endless series, and of `find` and `totals` at an earlier time."""

import statistics
import time
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path

from neotoma_core import Memory

SERIES, INVOICES, CHANGED, RUNS = 400, 100_000, 2_000, 3
RULES = ("FREQ=DAILY", "FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH", "FREQ=MONTHLY;BYDAY=-1FR")
THEN = "2025-06-01"


def _print_cpu(name: str, action: Callable[[], object]) -> None:
    times = []
    for _ in range(RUNS):
        started = time.process_time()
        action()
        times.append(time.process_time() - started)
    print(f"{name:38} {statistics.median(times) * 1000:5.0f} ms, first {times[0] * 1000:5.0f}")


def series(path: Path) -> None:
    """Time the readers of series that began seven to eight years before the last write."""
    with Memory(path, timezone="Europe/Berlin") as memory:
        today = datetime.now(memory.timezone).date()
        first = today - timedelta(days=8 * 365)
        memory.store(
            {
                "entity_type": "event",
                "title": f"Class {n}",
                "start": f"{first + timedelta(days=n)}T{8 + n % 12:02}:{n % 60:02}",
                "recurrence": RULES[n % len(RULES)],
            }
            for n in range(SERIES)
        )
        _print_cpu("timeline, all of it", memory.timeline)
        print(f"{'':38} {memory.timeline(limit=0).total:,} items")
        _print_cpu("activity by month", lambda: memory.activity(period="month"))
        _print_cpu("agenda, 30 days", memory.agenda)
        _print_cpu("brief", memory.brief)
        _print_cpu("recall, what is on next week", lambda: memory.recall("What is on next week?"))


def earlier(path: Path, count: int = INVOICES) -> None:
    """Time queries of a day after which some invoices were paid."""
    with Memory(path, timezone="UTC") as memory:
        for start in range(0, count, 1_000):
            memory.store(
                {
                    "entity_type": "invoice",
                    "external_id": f"i{n}",
                    "amount": str(n % 900),
                    "currency": "EUR",
                    "due_date": str(date(2025, 1, 1) + timedelta(days=n % 365)),
                    "status": "paid" if n % 10 else "open",
                    "observed_at": "2025-01-01",
                }
                for n in range(start, start + 1_000)
            )
        paid = {"entity_type": "invoice", "status": "paid", "observed_at": "2025-07-01"}
        memory.store(paid | {"external_id": f"i{10 * n}"} for n in range(CHANGED))
        for name, at in (("now", None), (f"at {THEN}", THEN)):
            _print_cpu(f"find {name}", partial(memory.find, "invoice", ["status=open"], sort="due_date", at=at))
            _print_cpu(f"totals {name}", partial(memory.totals, "invoice", by="status", sum="amount", at=at))


def run(folder: Path) -> None:
    """Print the figures."""
    series(folder / "series.db")
    earlier(folder / "invoices.db")
