"""A store of each released format. Never write these files again: they stand for what users have."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from neotoma_core import Memory
from neotoma_core.paths import ROOT
from neotoma_core.store.file.stamp import FORMAT_VERSION

DIGESTS = {
    1: "59b6175698baa38e5ab00b10dd02850b9735ce0f3069f6eaf5a9b449bc539c5a",
    2: "26fa3a7b5bf0eb169bbeccd4cde7404523cec6debf166fd523f61120680495ae",
}


def copy_of(version, folder):
    return shutil.copy(Path(__file__).with_name(f"format-{version}.store"), folder / "released.db")


@pytest.fixture(params=DIGESTS)
def version(request):
    return request.param


@pytest.fixture
def released(version, tmp_path):
    with Memory(copy_of(version, tmp_path)) as memory:
        yield memory


def test_the_store_of_the_present_format_has_every_kind_of_entry(tmp_path):
    table = (ROOT / "docs/architecture.md").read_text("utf-8").partition("| Entry kind |")[2].partition("\n\n")[0]
    documented = {kind for cell in re.findall(r"^\| (.+?) \|", table, re.M) for kind in re.findall(r"`(\w+)`", cell)}
    with closing(sqlite3.connect(copy_of(FORMAT_VERSION, tmp_path))) as db:
        assert {kind for (kind,) in db.execute("select kind from log")} == documented


def test_a_released_store_opens_whole_and_replays_to_its_digest(released, version):
    assert (released.digest(), released.verify().problems) == (DIGESTS[version], [])
    assert (released.rebuild().changed, released.digest()) == (0, DIGESTS[version])


def test_a_released_store_keeps_its_sources_pins_and_decisions(released):
    ana = released.get("Ana Ruiz")
    assert (ana.fields["role"], ana.fields["shoe_size"], ana.pinned) == ("Foreman", 38, ["role"])
    source = released.why(ana.id, "shoe_size").observations[0].source
    assert (source.name, source.place) == ("people.csv", "row 2")
    assert released.source_bytes(source.id).startswith(b"name,email")
    assert released.totals("transaction", linked_to=ana.id, sum="amount").items[0].sum == "-1234.50"
    assert [one.verdict for one in released.review.decisions().items if one.kind != "write"] == ["rejected", "approved"]
    assert "The tiles come on Friday." in released.recall("When do tiles come?", strategy="themes").text


def test_a_released_store_takes_writes_and_still_skips_whom_it_erased(released):
    rows = b"name,email\nZelda Quixote,zq@example.com\nEd Fox,ed@example.com\n"
    report = released.import_file("new.csv", "contact", content=rows)
    assert (report.created, report.skipped, released.verify().problems) == (1, 1, [])
