import pytest

from neotoma_core import Memory, NeotomaError


@pytest.fixture
def other(tmp_path):
    """A second store, to compare with the first."""
    with Memory(tmp_path / "other.db") as opened:
        yield opened


@pytest.fixture
def write(memory):
    """Store one record, as the owner unless `by` is another memory, and return its part of the receipt."""
    return lambda entity_type, by=memory, **fields: by.store([{"entity_type": entity_type, **fields}]).entities[0]


@pytest.fixture
def load(memory):
    """Import text as a file."""
    return lambda name, entity_type, text, **options: memory.import_file(
        name, entity_type, content=text.encode(), **options
    )


@pytest.fixture
def names():
    """Return the names on a page, which must be the whole list."""

    def listed(page):
        assert page.total == len(page.items)
        return [entity.name for entity in page.items]

    return listed


@pytest.fixture
def refused(memory):
    """Check that a call is refused in one line and leaves the store as it was, and return the message."""

    def check(call, *arguments, **options):
        before = memory.digest(), memory.changes().total
        with pytest.raises(NeotomaError) as refusal:
            call(*arguments, **options)
        assert (memory.digest(), memory.changes().total) == before
        assert "\n" not in str(refusal.value)
        return str(refusal.value)

    return check


@pytest.fixture
def suggested(memory):
    """Return the pending suggestions of one kind."""
    return lambda kind: [one for one in memory.review.pending(limit=None).items if one.kind == kind]
