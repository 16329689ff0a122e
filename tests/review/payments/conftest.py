import pytest


@pytest.fixture
def statement(memory):
    """Import lines of a date, a description and an amount in złoty, and return their ids by description."""

    def load(*lines, name="wyciag.csv"):
        rows = "".join(f'{day},"{words}",{amount},PLN\n' for day, words, amount in lines)
        memory.import_file(name, "transaction", content=f"Date,Description,Amount,Currency\n{rows}".encode())
        return {one.name: one.id for one in memory.find("transaction", limit=None).items}

    return load


@pytest.fixture
def record(agent):
    """Store a payment as the assistant, and return its id."""

    def store(day, amount, words=None, **more):
        fields = {"date": day, "amount": amount, "description": words, **more}
        given = {name: value for name, value in fields.items() if value is not None}
        return agent.store({"entity_type": "transaction", **given}).entities[0].id

    return store
