"""The kitchen, a to-do list from another app, and a book club whose books have no schema."""

import json

from neotoma_core.demo.script import ASSISTANT, MAIL_AGENT, ROBIN, Line, Record, Script, record
from neotoma_core.model.history import OWNER
from neotoma_core.model.values.text import Json

KITCHEN = "Kitchen renovation"
JOINER = "Oak & Ash Joinery"
JOINERS_INVOICE = "OA-0417"

# Title, project, state, the day on which it is due, and an estimate in hours.
TO_DO = (
    ("Measure the kitchen", KITCHEN, "completed", -80, 1),
    ("Get three quotes for cabinets", KITCHEN, "completed", -50, 4),
    ("Choose the worktop", KITCHEN, "todo", 2, 2),
    ("Order the tiles", KITCHEN, "todo", 6, 1),
    ("Book an electrician", KITCHEN, "todo", -4, 1),
    ("Empty the cupboards", KITCHEN, "todo", 20, 3),
    ("Paint the ceiling", KITCHEN, "todo", 27, 6),
    ("File the tax return", None, "doing", 14, 5),
    ("Renew the home insurance", None, "todo", 3, 1),
    ("Return the library books", None, "todo", -2, 1),
    ("Service the bike", None, "todo", -15, 2),
    ("Back up the laptop", None, "completed", -44, 1),
)

BOOKS = (
    ("The Salt Orchard", "Mirela Dancu", 312, 5),
    ("A Map of Small Rivers", "Jonah Achterberg", 248, 3),
    ("Winter Lodgers", "Edith Marlowe-Obi", 401, 4),
    ("The Clockmaker's Tide", "Ravi Castellan", 356, 2),
    ("Notes from a Slow Train", "Ilse Varga", 189, 4),
    ("Nine Lamps", "Tomoko Ferreira", 274, 5),
)


def write(script: Script) -> None:
    """Add the household to a script."""
    _kitchen(script)
    _to_do(script)
    _book_club(script)
    script.store(-290, ASSISTANT, record("preference", name="Coffee", value="Flat white"))
    script.store(-88, ASSISTANT, record("preference", name="Coffee", value="Decaf after noon"))
    script.store(-215, ASSISTANT, record("preference", name="Meetings", value="Not before ten"))


def _task(title: str, **fields: Json) -> Record:
    return record("task", title=title, project=KITCHEN, **fields)


def _kitchen(script: Script) -> None:
    script.store(-86, OWNER, record("project", name=KITCHEN, status="planning"))
    script.chat(
        -36,
        "Kitchen quotes",
        Line(ROBIN, "All three quotes are in. Ingrid is not the cheapest, but she can keep the old dresser."),
        Line(
            ROBIN,
            "We are going with her.",
            [
                record("project", name=KITCHEN, status="active"),
                record(
                    "decision",
                    title="Oak & Ash builds the cabinets",
                    text="It costs 300 euros more than the cheapest quote, but keeps the old dresser.",
                    date=script.on(-36),
                    about=[KITCHEN, JOINER, "Ingrid Solberg"],
                ),
            ],
        ),
        Line(
            ASSISTANT,
            "Shall I add the old cooker to the list? It has to go first.",
            [_task("Sell the old cooker", due_date="before the fitting", assignee="Sam Hale")],
        ),
    )
    script.store(
        -21,
        MAIL_AGENT,
        record(
            "invoice",
            number=JOINERS_INVOICE,
            issuer=JOINER,
            amount="4200.00",
            currency="EUR",
            status="open",
            date=script.on(-21),
            due_date=script.on(30),
            notes="Kitchen cabinets",
        ),
        record(
            "event",
            title="Cabinet fitting",
            start=script.on(script.workday(24)),
            status="confirmed",
            attendees=["Ingrid Solberg"],
            project=KITCHEN,
        ),
    )
    script.store(-12, OWNER, _task("Choose the worktop", status="in_progress", notes="Oak or slate."))
    script.store(-8, ASSISTANT, _task("Order the tiles", status="blocked", notes="The colour depends on the worktop."))
    script.now(OWNER, lambda memory: memory.link("Choose the worktop", "blocks", "Order the tiles"))


def _to_do(script: Script) -> None:
    tasks = [
        {"task": title, "state": state, "due": script.on(due), "estimate_hours": hours}
        | ({"project": project, "labels": ["home"]} if project else {})
        for title, project, state, due, hours in TO_DO
    ]
    script.file(-40, "tasks.json", "task", json.dumps(tasks, indent=2))
    script.store(-14, OWNER, record("task", title="Service the bike", status="done", outcome="New chain and brakes."))


def _book_club(script: Script) -> None:
    def meeting(day: int, book: str) -> Record:
        return record(
            "event",
            title="Book club",
            start=script.at(day, "19:30"),
            location="Lantern Books",
            attendees=["Aoife Byrne", "Chen Wei", "Leila Haddad"],
            notes=f"On {book}.",
        )

    for day, (title, author, pages, rating) in zip(range(-326, 0, 56), BOOKS, strict=True):
        script.store(day - 28, MAIL_AGENT, meeting(day, title))
        script.store(
            day + 1,
            ASSISTANT,
            record("book", title=title, author=author, pages=pages, rating=rating, finished_on=script.on(day - 2)),
        )
    script.store(-18, MAIL_AGENT, meeting(10, "The Glass Ferry"))
