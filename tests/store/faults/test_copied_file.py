"""A copy of the store's file alone, without its WAL, taken while a program has the store open."""

import subprocess
import sys
import threading

from neotoma_core import Memory


def contacts_in_a_copy(memory):
    copy = memory.path.with_name("copy.db")
    # In another process, because closing the file in this one would drop SQLite's locks on it.
    subprocess.run(
        [sys.executable, "-c", "import shutil, sys; shutil.copy(*sys.argv[1:])", memory.path, copy], check=True
    )
    with Memory(copy) as copied:
        assert copied.verify().ok
        return copied.find("contact").total


def test_copy_has_what_a_closed_writer_committed(memory):
    with Memory(memory.path) as writer:
        writer.store([{"entity_type": "contact", "name": name} for name in ("Ana", "Bo")])
    assert contacts_in_a_copy(memory) == 2


def test_copy_has_what_an_open_writer_committed_before_it_went_idle(memory, put):
    earlier = set(threading.enumerate())
    with Memory(memory.path) as writer:
        for name in ("Ana", "Bo", "Cy"):
            writer.store({"entity_type": "contact", "name": name})
        for thread in set(threading.enumerate()) - earlier:
            thread.join(30)
        assert contacts_in_a_copy(memory) == 3
