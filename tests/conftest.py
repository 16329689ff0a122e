import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from neotoma_core import Memory, NeotomaError, demo
from neotoma_core.recall.embeddings import embedder

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Spare the garbage collector the libraries and the tests themselves, which it would walk again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def private_user(tmp_path, monkeypatch):
    """Keep every test away from the real user's store and settings."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("NEOTOMA_DB", str(tmp_path / "memory.db"))
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "UTC")
    monkeypatch.delenv("GEMINI_CLI_HOME", raising=False)


@pytest.fixture(scope="session")
def new_store(tmp_path_factory):
    """A store that nothing was written to. Copying it takes a twentieth of the time of setting one up."""
    with Memory(tmp_path_factory.mktemp("new") / "memory.db") as opened:
        return opened.path


@pytest.fixture(scope="session")
def demo_of(tmp_path_factory):
    """Give the file of a day's demo, which is built once for all workers. Copy it before opening it."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def built(day):
        with FileLock(shared / f"demo-{day}.lock"):
            if not (path := shared / f"demo-{day}.db").exists():
                demo.build(draft := tmp_path_factory.mktemp("demo") / "demo.db", day)
                draft.rename(path)
        return path

    return built


@pytest.fixture(scope="session")
def embedding_model():
    """The default embedding model, downloaded if need be."""
    try:
        return embedder.load(embedder.DEFAULT_MODEL, download=True)
    except NeotomaError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture
def memory(tmp_path, new_store):
    if not (tmp_path / "memory.db").exists():
        shutil.copy(new_store, tmp_path / "memory.db")
    with Memory(tmp_path / "memory.db") as opened:
        yield opened


@pytest.fixture
def agent(memory):
    with Memory(memory.path, actor="assistant") as opened:
        yield opened


@pytest.fixture
def put(memory):
    """Store one record as the owner, and return its entity's id."""
    return lambda entity_type, **fields: memory.store([{"entity_type": entity_type, **fields}]).entities[0].id
