import pytest

from neotoma_core.model.values.types import elements


@pytest.fixture
def pay(memory):
    """Store bank lines. A line is its text, with an amount that varies a little, or a pair of text and amount."""

    def store(*lines):
        start = memory.find("transaction").total
        records = [
            {"entity_type": "transaction", "date": f"2027-{1 + n % 3:02}-{1 + n * 7 % 28:02}"}
            | dict(zip(("description", "amount"), line if type(line) is tuple else (line, -30.17 - n), strict=True))
            for n, line in enumerate(lines, start)
        ]
        return [one.id for one in memory.store(records).entities]

    return store


@pytest.fixture
def chat(memory, put):
    """Store a conversation in which each of some speakers says one thing."""

    def store(title, *speakers):
        within = put("conversation", title=title)
        return [put("message", conversation=within, speaker=speaker, text="Hello") for speaker in speakers]

    return store


@pytest.fixture
def cards(memory):
    return lambda: memory.review.pending(kind="filing", limit=None).items


@pytest.fixture
def filed(memory, cards):
    """Approve every card that offers a target, and return the name that each of some records then has in a field."""

    def approve(ids, field="counterparty"):
        if offered := [one.id for one in cards() if one.filing.target or one.filing.new_company]:
            memory.review.approve(offered)
        found = map(memory.get, ids)
        return [", ".join(one.names[target] for target in elements(one.fields.get(field))) or None for one in found]

    return approve
