import pytest

OPERATIONS = {
    "verify": lambda memory, progress: memory.verify(progress=progress),
    "quick": lambda memory, progress: memory.verify(quick=True, progress=progress),
    "rebuild": lambda memory, progress: memory.rebuild(progress=progress),
    "approve": lambda memory, progress: memory.review.approve("effort", progress=progress),
    "each": lambda memory, progress: memory.review.approve_each(memory.review.pending().items, progress=progress),
    "apply": lambda memory, progress: memory.schemas.apply(
        memory.schemas.plan_add("task", "effort"), progress=progress
    ),
    "undo": lambda memory, progress: memory.undo(memory.changes().items[0].id, progress=progress),
}


@pytest.fixture
def tasks(memory, monkeypatch):
    monkeypatch.setattr("neotoma_core.store.projections.projector.BATCH", 5)
    memory.store({"entity_type": "task", "title": f"Job {n}", "effort": n, "room": "attic"} for n in range(30))
    return memory


@pytest.mark.parametrize("name", OPERATIONS)
def test_progress_rises_to_a_hundred(tasks, name):
    heard = []
    OPERATIONS[name](tasks, lambda done, total: heard.append((done, total)))
    assert heard == sorted(set(heard))
    assert (heard[0], heard[-1]) == ((0, 100), (100, 100))
    assert any(30 < done < 70 for done, _ in heard)


@pytest.mark.parametrize("name", ["rebuild", "approve", "apply", "undo"])
def test_a_write_whose_progress_function_raises_changes_nothing(tasks, name):
    def stop(done, total):
        if done > 40:
            raise KeyboardInterrupt

    before = tasks.digest()
    with pytest.raises(KeyboardInterrupt):
        OPERATIONS[name](tasks, stop)
    assert tasks.digest() == before
    assert tasks.verify().ok
