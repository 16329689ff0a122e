import pytest


@pytest.fixture
def write(memory):
    """Store records of one type, each as a write of its own. Those without a name are numbered."""

    def store(entity_type, *records):
        for record in records:
            name = f"{entity_type} {sum(one.count for one in memory.schemas.list().items)}"
            memory.store({"entity_type": entity_type, "name": name} | record)

    return store


@pytest.fixture
def settle(memory):
    """Approve every card as it is offered, taking the first of the queue each time, or the last."""

    def approve(place=0):
        while cards := memory.review.pending().items:
            memory.review.approve(cards[place].id)

    return approve
