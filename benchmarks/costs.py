"""What a promotion, an erase and the checks cost, as ratios to the import of the contacts that they work on."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from neotoma_core import Memory

CONTACTS = 30_000
Result = TypeVar("Result")


def table(count: int) -> bytes:
    """Return an address book as CSV, with a column that the schema lacks."""
    rows = (f"Person {n},p{n}@example.com,Role {n % 40},{36 + n % 12}\n" for n in range(count))
    return ("name,email,role,shoe_size\n" + "".join(rows)).encode()


def spent(action: Callable[[], Result]) -> tuple[Result, float]:
    """Make a call, and return its result and its CPU seconds."""
    started = time.process_time()
    return action(), time.process_time() - started


def run(folder: Path, count: int = CONTACTS) -> None:
    """Print the figures."""
    content = table(count)
    with Memory(folder / "costs.db") as memory:
        _, whole = spent(lambda: memory.import_file("contacts.csv", "contact", content=content))
        print(f"Import of {count:,} contacts: {whole:.2f} CPU seconds", flush=True)

        def measured(label: str, action: Callable[[], Result]) -> Result:
            result, took = spent(action)
            print(f"{label}: {took:.2f} CPU seconds, {took / whole:.2f} times the import", flush=True)
            return result

        # No queue was built before, so the promotion's time includes finding its card.
        promotion = measured("Promote a field", lambda: memory.review.approve("shoe_size"))
        promoted = memory.find("contact", "shoe_size>=36", limit=0).total
        measured("Undo the promotion", lambda: memory.undo(promotion.change_id))
        measured("Preview an erase", lambda: memory.preview_erase(f"p{count // 2}@example.com"))
        measured("Erase one contact", lambda: memory.erase(f"p{count // 2}@example.com"))
        checks = measured("verify", memory.verify), measured("verify --quick", lambda: memory.verify(quick=True))
        changed = measured("rebuild", memory.rebuild).changed
        left = memory.find("contact", limit=0).total
    if (promoted, left, changed) != (count, count - 1, 0) or not all(check.ok for check in checks):
        raise SystemExit("The store is not as these operations should have left it.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), *map(int, sys.argv[1:]))
