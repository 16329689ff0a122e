"""Invented exports that grow by a row at a time.

`python tests/promises/growing_files.py FILE` imports the first three rows of each. It was run once, with the first
release, to write imported-1.store.
"""

import json
import sqlite3
import sys
from contextlib import closing

from neotoma_core import Memory

NAMES = ("Ana Ruiz", "Bo Lind", "Cy Moss", "Di Wu", "Ed Fox")
ROWS = 3


def lines(header, row, footer=""):
    return lambda count: header + "".join(row(n) for n in range(count)) + footer


def mail(n):
    headers = f"From: Eve Ott <eve@example.com>\nTo: me@example.com\nSubject: Order {n}\nMessage-ID: <m{n}@example.com>"
    return f"From eve Mon Mar  2 10:00:00 2026\n{headers}\nDate: {n + 2} Mar 2026 10:00 +0100\n\nIt is sent.\n\n"


def card(n):
    own = f"UID:card{n}\n" * (n % 2)
    return f"BEGIN:VCARD\nVERSION:3.0\n{own}FN:Dr {NAMES[n]}\nEMAIL:dr{n}@example.com\nORG:Clinic\nEND:VCARD\n"


def event(n):
    guest = "ATTENDEE;CN=Gil Ray:mailto:gil@example.com"
    return f"BEGIN:VEVENT\nUID:{n}@club\nSUMMARY:Choir\nDTSTART:2026030{n + 1}T190000\n{guest}\nEND:VEVENT\n"


# By file name: the type of its rows, and its text with so many of them.
FILES = {
    "keyed.csv": ("contact", lines("name,email,role\n", lambda n: f"{NAMES[n]},p{n}@example.com,Cook\n")),
    "named.csv": ("task", lines("title,status\n", lambda n: f"Job {n},open\n")),
    "namesakes.csv": ("run", lines("name,date,km\n", lambda n: f"Morning run,2026-03-0{n + 1},{n + 4}\n")),
    "keyless.csv": ("weight", lines("day,kg\n", lambda n: f"2026-03-0{n // 2 + 1},80\n")),
    "keyless.jsonl": ("reading", lines("", lambda n: json.dumps({"meter": 7, "units": n // 2}) + "\n")),
    "bank.csv": ("transaction", lines("date,amount,description\n", lambda n: f"2026-03-1{n // 2},-4.00,Tram\n")),
    "card.csv": ("transaction", lines("date,amount,Whither\n", lambda n: f"2026-04-1{n // 2},-6.00,{NAMES[n]}\n")),
    "book.vcf": ("contact", lines("", card)),
    "club.ics": ("event", lines("BEGIN:VCALENDAR\nVERSION:2.0\n", event, "END:VCALENDAR\n")),
    "inbox.mbox": ("message", lines("", mail)),
    "WhatsApp Chat with Bo.txt": ("message", lines("", lambda n: f"25/11/2025, 10:0{n} - {NAMES[n % 2]}: yes\n")),
    "Vault": ("note", None),
}


def imported(memory, name, count, folder):
    entity_type, text = FILES[name]
    if text:
        return memory.import_file(name, entity_type, content=text(count).encode())
    (folder / name).mkdir(exist_ok=True)
    for n in range(count):
        (folder / name / f"Glaze {n}.md").write_text(f"Fire it at {1000 + n} degrees.\n")
    return memory.import_file(folder / name)


if __name__ == "__main__":
    from pathlib import Path
    from tempfile import TemporaryDirectory

    with Memory(sys.argv[1], timezone="Europe/Berlin") as memory, TemporaryDirectory() as folder:
        for name in FILES:
            for count in (ROWS - 1, ROWS) if name == "keyed.csv" else (ROWS,):
                imported(memory, name, count, Path(folder))
        with Memory(memory.path, "assistant") as agent:
            agent.store({"entity_type": "contact", "email": "p0@example.com", "role": "Chef"})
        print(memory.digest())
    with closing(sqlite3.connect(sys.argv[1])) as db:
        db.execute("vacuum")
