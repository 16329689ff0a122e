import ctypes
import multiprocessing
import os
import resource
import signal
import sys
import traceback
from pathlib import Path

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.cli import main
from neotoma_core.store.file import database
from neotoma_core.store.write.writer import Writer

CAPABILITIES_V3, CAP_DAC_OVERRIDE = 0x20080522, 1 << 1
PEOPLE = "name,email\n" + "".join(f"Person {n},p{n}@example.com\n" for n in range(1500))


def command(path, *arguments, prepare=lambda: None):
    """Run the command in a child that `prepare` has put in trouble, and return its exit code and messages."""
    reading, writing = os.pipe()

    def run():
        sys.stdout, sys.stderr = Path(os.devnull).open("w"), os.fdopen(writing, "w")  # noqa: SIM115
        prepare()
        try:
            main(["--db", str(path), *map(str, arguments)])
        except Exception:
            traceback.print_exc()
            sys.exit(70)

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    os.close(writing)
    with os.fdopen(reading) as messages:
        said = " ".join(messages.read().split())
    child.join()
    assert "Traceback" not in said, said
    return child.exitcode, said


def state(path):
    with Memory(path) as memory:
        return memory.revision(), memory.digest(), memory.verify().problems


@pytest.fixture
def store(tmp_path):
    Path(tmp_path, "people.csv").write_text(PEOPLE)
    with Memory(tmp_path / "memory.db") as memory:
        memory.store([{"entity_type": "contact", "name": f"Ana {n}", "notes": "word " * 200} for n in range(60)])
    return memory.path


def no_file_beyond(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("size", [0, 40_000])
@pytest.mark.parametrize("arguments", ["import people.csv --type contact", "rebuild"])
def test_full_disk_is_named_and_nothing_is_lost(store, monkeypatch, arguments, size):
    monkeypatch.chdir(store.parent)
    before = state(store)
    code, said = command(store, *arguments.split(), prepare=no_file_beyond(size))
    assert (code, "disk" in said, state(store)) == (1, True, before), said
    assert command(store, *arguments.split())[0] == 0


@pytest.mark.parametrize("method", ["backup", "export"])
def test_copy_that_does_not_fit_leaves_no_file(store, method):
    def copy():
        with Memory(store) as memory:
            no_file_beyond(40_000)()
            with pytest.raises(NeotomaError, match="copy cannot be written"):
                getattr(memory, method)(store.with_name("copy"))

    child = multiprocessing.get_context("fork").Process(target=copy)
    child.start(), child.join()
    assert (child.exitcode, list(store.parent.glob("*copy*"))) == (0, [])


def test_memory_that_met_a_full_disk_goes_on_once_there_is_room(memory, put):
    put("contact", name="Ana")
    before = memory.revision()
    memory._db.execute(f"pragma max_page_count = {memory._db.value('pragma page_count') + 5}")
    with pytest.raises(NeotomaError, match=r"disk is full. Nothing was stored"):
        memory.import_file("people.csv", "contact", content=PEOPLE.encode())
    assert (memory.revision(), memory.find("contact").total) == (before, 1)
    memory._db.execute("pragma max_page_count = 1000000")
    assert memory.import_file("people.csv", "contact", content=PEOPLE.encode()).created == 1500
    assert memory.verify().problems == []


def without_privileges():
    """Take from root the right to ignore a file's mode when writing. It can still read the code, wherever that lies."""
    if os.getuid() == 0:
        libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
        assert libc.capget(header, sets) == 0
        sets[:2] = [bits & ~CAP_DAC_OVERRIDE for bits in sets[:2]]  # The effective and the permitted set.
        assert libc.capset(header, sets) == 0


@pytest.mark.parametrize(("name", "mode"), [("memory.db", 0o666), ("memory.db", 0o444), ("new.db", 0o666)])
def test_read_only_folder_is_named_and_nothing_is_lost(store, name, mode):
    before = state(store)
    store.chmod(mode), store.parent.chmod(0o555)
    code, said = command(store.with_name(name), "delete", "Ana 1", prepare=without_privileges)
    store.parent.chmod(0o700), store.chmod(0o600)
    assert (code, "you may write to" in said, state(store)) == (1, True, before), said


@pytest.mark.parametrize("end", [99, 4096, 100_000, -4096, -2000, -1])
def test_truncated_store_is_called_damaged_and_left_as_it_is(store, end):
    store.write_bytes(rest := store.read_bytes()[:end])
    code, said = command(store, "delete", "Ana 1")
    assert (code, "damaged" in said, store.read_bytes() == rest) == (1, True, True), said


def ctrl_c_at_record(number):
    pause, records = Writer.pause, iter(range(10**6))

    def interrupted(writer):
        if next(records) == number:
            writer.flush()
            os.kill(os.getpid(), signal.SIGINT)
        pause(writer)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    Writer.pause = interrupted


def test_ctrl_c_during_an_import_stores_nothing(store):
    before = state(store)
    arguments = ("import", store.with_name("people.csv"), "--type", "contact")
    code, _ = command(store, *arguments, prepare=lambda: ctrl_c_at_record(700))
    assert (code, state(store)) == (130, before)


def test_ctrl_c_inside_a_query_gives_a_message(store, monkeypatch):
    def unaccented(text):
        signal.default_int_handler(signal.SIGINT, None)

    with Memory(store) as memory:
        memory.store({"entity_type": "contact", "name": "Émile"})
    monkeypatch.setattr(database, "unaccented", unaccented)
    code, said = command(store, "find", "contact", "--sort", "name")
    assert (code, "was interrupted" in said) == (1, True), said
