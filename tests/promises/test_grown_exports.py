"""A grown export adds only its new rows to a store that the first release wrote. Never write that store again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from neotoma_core import Memory
from tests.promises.growing_files import FILES, NAMES, ROWS, imported

DIGEST = "ffceaaaf57274c004b497f71b75f51e851298de7801aa5d8b3f196052d7982db"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = shutil.copy(Path(__file__).with_name("imported-1.store"), tmp_path_factory.mktemp("store") / "released.db")
    with Memory(path) as memory:
        assert memory.digest() == DIGEST
    return path


def observations(memory):
    with closing(sqlite3.connect(memory.path)) as db:
        return db.execute("select count(*) from log where kind = 'observation'").fetchone()[0]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York"])
@pytest.mark.parametrize("name", FILES)
def test_a_grown_export_adds_only_its_new_rows(opened, tmp_path, name, zone):
    with Memory(shutil.copy(opened, tmp_path / "copy.db"), timezone=zone) as memory:
        before, logged = memory.find(FILES[name][0], limit=None).items, observations(memory)
        report = imported(memory, name, ROWS + 2, tmp_path)
        after = memory.find(FILES[name][0], limit=None).items
        assert (report.created, report.updated, report.unchanged) == (2, 0, ROWS)
        assert [(one.id, one.fields, one.preserved) for one in after[:-2]] == [
            (one.id, one.fields, one.preserved) for one in before
        ]
        # Each new mail also opens a thread.
        assert observations(memory) - logged == (4 if name == "inbox.mbox" else 2)


def test_a_column_that_the_first_release_preserved_is_pointed_out_and_can_be_mapped(opened, tmp_path):
    with Memory(shutil.copy(opened, tmp_path / "copy.db")) as memory:
        report = imported(memory, "card.csv", ROWS + 1, tmp_path)
        assert [one.details["column"] for one in report.notices if one.code == "still_preserved"] == ["Whither"]
        grown = FILES["card.csv"][1](ROWS + 2).encode()
        memory.import_file("card.csv", content=grown, columns={"Whither": "description"})
        assert [one.fields["description"] for one in memory.find("transaction", "amount=-6").items] == list(NAMES)
