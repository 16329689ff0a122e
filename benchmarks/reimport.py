"""What the next export of an address book costs, when it has one new contact."""

import time
from pathlib import Path

from neotoma_core import Memory

CONTACTS = 10_000


def table(count: int) -> bytes:
    """Return an address book as CSV."""
    rows = (f"Person {n},p{n}@example.com,+49 30 {1_000_000 + n},Role {n % 40},Firm {n % 500}\n" for n in range(count))
    return ("name,email,phone,role,company\n" + "".join(rows)).encode()


def cards(count: int) -> bytes:
    """Return an address book as vCards."""
    card = "BEGIN:VCARD\nVERSION:3.0\nUID:{0:032x}\nFN:Person {0}\nEMAIL:p{0}@example.com\nTITLE:Role {1}\nEND:VCARD\n"
    return "".join(card.format(n, n % 40) for n in range(count)).encode()


def run(folder: Path) -> None:
    """Print the figures."""
    for suffix, export in (("csv", table), ("vcf", cards)):
        path = folder / f"{suffix}.db"
        Memory(path).close()
        for label, count in (("first", CONTACTS), ("second", CONTACTS + 1)):
            content, size, started = export(count), path.stat().st_size, time.process_time()
            with Memory(path) as memory:
                report = memory.import_file(f"{label}.{suffix}", "contact", content=content)
            spent, grown = time.process_time() - started, path.stat().st_size - size
            print(f"{suffix}, {label} import: {report.created:,} new, {spent:.2f} CPU seconds, {grown:,} bytes")
