"""What the first release showed of two stores, and its exports of them. Never write these files again."""

import json
import shutil
from pathlib import Path

import pytest

from neotoma_core import Memory
from tests.promises.released_values import values


@pytest.fixture(params=["format-1", "imported-1"])
def store(request):
    return Path(__file__).with_name(f"{request.param}.store")


def test_a_released_store_opens_with_every_value_and_exports_them_all(store, memory, tmp_path):
    shown = json.loads(store.with_suffix(".values.json").read_text())
    with Memory(shutil.copy(store, tmp_path)) as released:
        assert values(released) == shown
        released.export(tmp_path / "all.jsonl")
    memory.import_file(tmp_path / "all.jsonl")
    assert values(memory) == shown


def test_a_released_export_imports_with_every_value_and_source(store, memory, tmp_path):
    memory.import_file("all.jsonl", content=store.with_suffix(".export").read_bytes())
    assert (values(memory), memory.verify().problems) == (json.loads(store.with_suffix(".values.json").read_text()), [])
    with Memory(shutil.copy(store, tmp_path)) as released:
        assert (memory.revision(), memory.sources()) == (released.revision(), released.sources())
