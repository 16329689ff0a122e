import pytest


@pytest.fixture
def rules(memory):
    return memory.filing_rules


@pytest.fixture
def pay(put):
    return lambda description, **more: put("transaction", description=description, **{"amount": "-4.50", **more})


@pytest.fixture
def heron(put):
    return put("company", name="The Grey Heron")


@pytest.fixture(autouse=True)
def projections_agree_with_a_replay(memory):
    yield
    assert memory.verify().problems == []
