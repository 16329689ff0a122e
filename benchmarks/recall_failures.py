"""Three ways in which similarity fails, with the share of the evidence that each strategy finds.

The stores are invented to show the failures, so the shares say nothing of how often these occur. All the evidence is
in messages, which is what `similar` reads, and those messages together fit the budget.
"""

from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple, get_args

from neotoma_core import Memory
from neotoma_core.model.values.text import Json
from neotoma_core.results import Strategy

NOW = date(2025, 3, 12)
"""A Wednesday."""


class Scenario(NamedTuple):
    """A store, a question, and words of each piece of its evidence."""

    name: str
    fill: Callable[[Memory], None]
    question: str
    evidence: tuple[str, ...]
    budget: int


def _day(days: int) -> str:
    return (NOW + timedelta(days=days)).isoformat()


def _say(memory: Memory, days: int, text: str, *records: dict[str, Json]) -> None:
    """Store a message, and the records that an agent takes from it."""
    at = f"{_day(days)}T12:00:00Z"
    message = {"entity_type": "message", "conversation": "Chat", "speaker": "user", "text": text, "sent_at": at}
    said = memory.store([message | {"observed_at": at}]).entities[0].id
    if records:
        memory.store([record | {"observed_at": at, "source_message": said} for record in records])


_PHRASINGS = (
    "Ana is allergic to peanuts.",
    "Remember that Ana is allergic to peanuts.",
    "As I said, Ana is allergic to peanuts.",
    "Ana is really allergic to peanuts.",
    "Peanuts are what Ana is allergic to.",
    "Ana is allergic to peanuts, by the way.",
    "Just so you know, Ana is allergic to peanuts.",
    "Ana's allergic to peanuts!",
    "Keep in mind that Ana is allergic to peanuts.",
    "Ana is very allergic to peanuts.",
    "Again: Ana is allergic to peanuts.",
    "Yes, Ana is allergic to peanuts.",
    "Ana is badly allergic to peanuts.",
    "You know Ana is allergic to peanuts.",
    "Ana has always been allergic to peanuts.",
    "Please note that Ana is allergic to peanuts.",
    "Ana is definitely allergic to peanuts.",
    "Ana is allergic to peanuts, of course.",
    "Well, Ana is allergic to peanuts.",
    "Ana told me she is allergic to peanuts.",
)


def _crowd(memory: Memory) -> None:
    _say(memory, -90, "The rash came from the penicillin, so the doctor has put Ana down as allergic to it.")
    _say(memory, -70, "We had to leave the party early, since it turns out that Ana is allergic to their cats.")
    _say(memory, -50, "Ana cannot wear those rubber gloves at work, because she is allergic to latex.")
    for n, phrasing in enumerate(_PHRASINGS):
        _say(memory, n * 2 - 45, phrasing)


def _chain(memory: Memory) -> None:
    invoice = {"entity_type": "invoice", "number": "R-77", "issuer": "Ridge Roofing"}
    _say(memory, -120, "Ridge Roofing sent R-77 for the gutters.", invoice | {"amount": "900", "status": "open"})
    _say(
        memory,
        -110,
        "They charged for scaffolding that never went up, so I am holding the money back.",
        invoice | {"status": "disputed", "notes": "Charged for scaffolding that never went up."},
    )
    _say(
        memory,
        -90,
        "The roofer will knock off 200, and I said yes.",
        {"entity_type": "agreement", "title": "They knock off 200", "date": _day(-90), "about": ["R-77"]},
    )
    _say(
        memory,
        -80,
        "I sent the last 700, which should settle the invoice dispute.",
        {"entity_type": "transaction", "description": "The last 700", "date": _day(-80), "invoice": "R-77"},
        invoice | {"status": "paid", "notes": None},
    )
    for n, firm in enumerate(("phone", "gas", "water", "garage", "nursery", "vet", "window cleaner", "accountant")):
        _say(memory, n * 8 - 70, f"The {firm} invoice has come, and I will settle it this week.")
        _say(memory, n * 8 - 66, f"I have no dispute with the {firm} invoice, so go ahead and file it.")


_DUE = (
    ("renew the passport", -1, "I have to renew the passport by the 11th."),
    ("call the bank", 0, "Remind me to call the bank on Wednesday."),
    ("send the meter reading", 1, "They want me to send the meter reading by Thursday."),
    ("book the vet", 1, "I must book the vet no later than 13 March."),
    ("return the drill", 0, "I promised to return the drill on the 12th."),
    ("submit the report", 1, "The task to submit the report is due before Friday."),
)
_LATER = (
    "paint the fence", "order the tiles", "file the taxes", "clean the oven", "service the bike", "prune the roses",
    "sort the photos", "fix the gate", "sell the sofa", "bleed the radiators", "defrost the freezer", "wash the car",
)  # fmt: skip


def _set(memory: Memory) -> None:
    for title, days, text in _DUE:
        _say(memory, -2, text, {"entity_type": "task", "title": title, "due_date": _day(days)})
    for n, title in enumerate(_LATER):
        due = NOW + timedelta(days=9 + 7 * n)
        task = {"entity_type": "task", "title": title, "due_date": due.isoformat()}
        _say(memory, n - 20, f"The task to {title} is due on Friday {due.day} {due:%B}.", task)


SCENARIOS = (
    Scenario("Twenty phrasings", _crowd, "What is Ana allergic to?", ("peanuts", "penicillin", "cats", "latex"), 800),
    Scenario(
        "A chain", _chain, "Did we settle the invoice dispute?", ("scaffolding", "knock off 200", "last 700"), 800
    ),
    Scenario("A set", _set, "Which tasks are due before Friday?", tuple(title for title, *_ in _DUE), 800),
)


def shares(scenario: Scenario, path: Path) -> dict[Strategy, float]:
    """Fill a new store, and return the share of the evidence that each strategy finds in it."""
    with Memory(path, timezone="UTC") as memory:
        scenario.fill(memory)
        memory.consolidate()
        found = {}
        for strategy in get_args(Strategy):
            text = memory.recall(scenario.question, scenario.budget, strategy=strategy, now=NOW).text
            found[strategy] = sum(words in text for words in scenario.evidence) / len(scenario.evidence)
        return found


def run(folder: Path) -> None:
    """Print the figures. NEOTOMA_EMBEDDINGS measures them with a model."""
    for n, scenario in enumerate(SCENARIOS):
        found = ", ".join(f"{name} {share:.0%}" for name, share in shares(scenario, folder / f"{n}.db").items())
        print(f"{scenario.name} ({len(scenario.evidence)} pieces, {scenario.budget} characters): {found}", flush=True)
