import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.recall.themes import building


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(building, "BATCH", 10)


def say(memory, count, start=0):
    texts = (f"The meter showed {n} units." for n in range(start, start + count))
    return memory.store([{"entity_type": "message", "speaker": "Ana", "text": text} for text in texts])


def steps(memory):
    seen = []
    memory.consolidate(progress=lambda done, total: seen.append((done, total)))
    return seen


def test_an_empty_store_has_nothing_to_consolidate(memory):
    assert set(memory.consolidate().model_dump().values()) == {0}


def test_only_new_messages_are_worked_on(memory, put):
    say(memory, 24)
    put("message", speaker="Ana")
    assert steps(memory) == [(0, 25), (10, 25), (20, 25), (25, 25)]
    assert steps(memory) == []
    say(memory, 2, start=24)
    assert steps(memory) == [(0, 2), (2, 2)]
    assert memory.consolidate().facts == 26


def test_an_interruption_keeps_what_is_done(memory):
    def interrupt(done, _total):
        if done:
            raise KeyboardInterrupt

    say(memory, 25)
    with pytest.raises(KeyboardInterrupt):
        memory.consolidate(progress=interrupt)
    assert sum(theme.fact_count for theme in memory.themes().items) == 10
    assert steps(memory)[-1] == (15, 15)
    assert sum(theme.fact_count for theme in memory.themes().items) == 25


def test_others_can_write_and_delete_while_it_runs(memory, agent):
    last = say(memory, 25).entities[-1].id

    def meddle(done, _total):
        if done == 10:
            say(agent, 1, start=100)
            memory.delete(last)

    assert memory.consolidate(progress=meddle).facts == 24
    assert memory.consolidate().facts == 25


@pytest.mark.parametrize("rival", ["consolidate", "rebuild"])
def test_it_gives_way_to_another_consolidation_or_a_rebuild(memory, rival):
    say(memory, 25)
    with Memory(memory.path) as other, pytest.raises(NeotomaError, match="retry"):
        memory.consolidate(progress=lambda done, _total: done == 10 and getattr(other, rival)())
    assert memory.consolidate().facts == 25


def test_it_leaves_the_log_alone_and_a_rebuild_drops_its_work(memory):
    say(memory, 5)
    before = memory.revision(), memory.digest()
    done = memory.consolidate()
    assert (memory.revision(), memory.digest()) == before
    assert memory.verify().ok
    memory.rebuild()
    assert memory.themes().total == 0
    assert memory.consolidate() == done


def test_progress_must_be_a_function(memory):
    with pytest.raises(NeotomaError, match="progress must be a function"):
        memory.consolidate(progress=True)
