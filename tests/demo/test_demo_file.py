import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest

from neotoma_core import Memory, NeotomaError, config, demo
from neotoma_core.demo import build, demo_path, ensure_demo
from tests.demo.conftest import TODAY


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Move the user's folder on every system, as only Linux reads XDG_DATA_HOME."""
    monkeypatch.setattr(config, "data_folder", lambda: tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def prebuilt(monkeypatch, demo_of):
    """Copy a demo in place of writing its year, for the tests of how the file is put in place."""
    built = demo_of(TODAY)
    monkeypatch.setattr(demo, "build", lambda path, *_: shutil.copy(built, path))


def is_whole(path):
    with Memory(path) as memory:
        return memory.verify().ok and memory.get("Daniel Weiss").pinned == ["role"]


def test_demo_is_one_file_in_the_users_folder_and_leaves_the_owners_store_alone(memory, put, folder):
    put("note", title="Mine")
    before = memory.changes().items
    assert ensure_demo() == demo_path() == folder / "demo.db"
    assert list(folder.iterdir()) == [demo_path()]
    assert is_whole(demo_path())
    assert memory.changes().items == before


def test_demo_is_built_once_and_keeps_what_was_done_in_it(prebuilt):
    with Memory(ensure_demo()) as memory:
        memory.review.approve("nickname")
    with Memory(ensure_demo()) as memory:
        assert memory.get("Sam Hale").fields["nickname"] == "Sammy"


def test_times_of_day_are_the_owners(monkeypatch):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Asia/Tokyo")
    with Memory(ensure_demo()) as memory:
        assert memory.get("Dentist: filling").fields["start"].endswith("T00:00:00Z")


def test_interrupted_build_leaves_no_demo(monkeypatch, folder):
    def interrupt(memory, *_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Memory, "correct", interrupt)
        with pytest.raises(KeyboardInterrupt):
            ensure_demo()
    assert list(folder.iterdir()) == []
    assert is_whole(ensure_demo())


def test_callers_that_start_together_all_get_a_whole_demo(prebuilt):
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: is_whole(ensure_demo()), range(2))) == [True, True]


def test_slower_caller_does_not_replace_a_demo_in_use(monkeypatch, prebuilt):
    quickly = demo.build

    def build_slowly(*arguments):
        quickly(*arguments)
        with Memory(demo_path()) as winner:
            winner.store({"entity_type": "note", "title": "First"})

    monkeypatch.setattr(demo, "build", build_slowly)
    with Memory(ensure_demo()) as memory:
        assert [note.name for note in memory.find("note").items] == ["First"]


def test_demo_is_built_on_a_drive_without_hard_links(monkeypatch, prebuilt):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    assert is_whole(ensure_demo())


def test_journal_of_a_deleted_demo_does_not_reach_the_new_one(memory, put, folder, prebuilt):
    put("note", title="Stale")
    folder.mkdir()
    shutil.copy(f"{memory.path}-wal", folder / "demo.db-wal")
    assert is_whole(ensure_demo())


def test_folder_that_cannot_be_made_is_a_refusal(folder):
    folder.write_text("A file is in the way.")
    with pytest.raises(NeotomaError, match="demo cannot be built"):
        ensure_demo()


def test_build_refuses_a_store_that_exists(memory):
    before = memory.digest()
    with pytest.raises(NeotomaError, match="store of its own"):
        build(memory.path, date(2025, 6, 18))
    assert memory.digest() == before
