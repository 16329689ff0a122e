import shutil
from datetime import date

import pytest

from neotoma_core import Memory

TODAY = date(2025, 6, 18)  # A Wednesday.


@pytest.fixture(scope="module")
def demo(tmp_path_factory, demo_of):
    path = shutil.copy(demo_of(TODAY), tmp_path_factory.mktemp("demo"))
    with Memory(path, timezone="UTC") as memory:
        yield memory
