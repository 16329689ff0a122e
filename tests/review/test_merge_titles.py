import pytest


@pytest.fixture
def namesakes(memory):
    def store(*sides):
        records = [{"entity_type": "contact", "entity_id": "new", "name": "Ana Ruiz", **side} for side in sides]
        ids = [one.id for one in memory.store(records).entities]
        [card] = memory.review.pending(kind="duplicate").items
        return card, ids

    return store


@pytest.mark.parametrize(
    ("older", "newer", "kept", "dropped"),
    [
        ({"email": "a@example.com"}, {"email": "b@example.com"}, "email a@example.com", "email b@example.com"),
        ({"company": "Tiles Ltd"}, {}, "company Tiles Ltd", "no company"),
        ({}, {}, "the older", "the newer"),
    ],
)
def test_a_card_says_what_tells_two_namesakes_apart(memory, namesakes, older, newer, kept, dropped):
    card, _ = namesakes(older, newer)
    assert card.title == f'Merge "Ana Ruiz" ({dropped}) into "Ana Ruiz" ({kept})'
    memory.review.approve(card.id)
    assert memory.review.decisions().items[0].title == 'Merge the two named "Ana Ruiz"'


def test_namesakes_without_a_differing_value_are_told_apart_by_their_sources(memory):
    memory.import_file("club.csv", "contact", content=b"Name\nAna Ruiz\n")
    memory.store({"entity_type": "contact", "entity_id": "new", "name": "Ana Ruiz"})
    [card] = memory.review.pending(kind="duplicate").items
    assert card.title == 'Merge "Ana Ruiz" (written by owner) into "Ana Ruiz" (club.csv, row 2)'


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_an_erase_takes_the_value_that_a_decided_card_showed(memory, namesakes, verdict):
    card, ids = namesakes({"role": "Zookeeper"}, {})
    assert "Zookeeper" in card.title
    getattr(memory.review, verdict)(card.id)
    memory.erase(ids[0])
    assert not any(b"zookeeper" in file.read_bytes().lower() for file in memory.path.parent.glob("memory.db*"))
