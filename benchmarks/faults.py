"""Kills writers at random moments, and checks that each store then holds all of the write or none of it.

`python -m benchmarks.faults KILLS [SEED]` makes another number of kills.
"""

import logging
import multiprocessing
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.fault_cases import CASES, Case, table
from neotoma_core import Memory
from neotoma_core.importing.watching import refreshing

KILLS = 200

_PROCESSES = multiprocessing.get_context("fork")
_STEPS_A_TICK = 20
_STATEMENTS = ("begin", "commit", "vacuum", "pragma wal_checkpoint")
_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.link", "os.mkdir", "sqlite3.connect"}


class _Moment(NamedTuple):
    """When to kill: at the `nth` of some `events`, or after a `wait` in seconds, or else once the write is done.

    A `tick` is some of SQLite's steps. An `edge` is the start or end of a transaction, or an operation on a file.
    """

    events: str = ""
    nth: int = 0
    wait: float | None = None


class _State(NamedTuple):
    problems: list[str]
    contents: tuple[object, ...]


def _write(path: Path, case: Case, moment: _Moment, pipe: Connection) -> None:
    """Make a write and acknowledge it, with how many events it had and how long it took."""
    seen, connect = Counter[str](), sqlite3.connect

    def note(events: str, happened: bool = True) -> None:
        seen[events] += happened
        if (events, seen[events]) == moment[:2]:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched(*arguments: Any, **options: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = connect(*arguments, **options)
        connection.set_progress_handler(partial(note, "tick"), _STEPS_A_TICK)
        connection.set_trace_callback(lambda sql: note("edge", sql.lower().startswith(_STATEMENTS)))
        return connection

    def audit(event: str, arguments: tuple[object, ...]) -> None:
        if event in _FILE_EVENTS and str(arguments[0]).startswith(str(path.parent)):
            note("edge")

    sys.addaudithook(audit)
    patch("sqlite3.connect", watched).start()
    pipe.send("started")
    started, _kept_open = time.perf_counter(), case.write(path)
    pipe.send((dict(seen), time.perf_counter() - started))
    pipe.recv()


def _killed(path: Path, case: Case, moment: _Moment) -> tuple[dict[str, int], float] | None:
    """Kill a writer at a moment. Return its events and seconds if it had acknowledged the write."""
    here, there = _PROCESSES.Pipe()
    child = _PROCESSES.Process(target=_write, args=(path, case, moment, there))
    child.start()
    there.close()
    with here:
        try:
            here.recv()
            here.poll(moment.wait)
        finally:
            child.kill()
            child.join()
        if child.exitcode != -signal.SIGKILL:
            raise SystemExit("A write failed by itself.")
        try:
            done: tuple[dict[str, int], float] = here.recv()
        except EOFError:
            return None
    return done


class _Trial:
    """A case's store, which is put back as it was for each kill."""

    def __init__(self, folder: Path, case: Case) -> None:
        self._case, self._origin, self._path = case, folder / "origin", folder / "store" / "memory.db"
        self._checked: dict[bytes, _State] = {}
        with Memory(self._path) as memory:
            memory.import_file("people.csv", "contact", content=table(0))
            case.prepare(memory)
        if not case.resumes:  # An acknowledged write that is still only in the WAL, and that no kill may lose.
            note = Case(lambda path: (one := Memory(path), one.store({"entity_type": "note", "title": "Kept"})))
            _killed(self._path, note, _Moment())
        self._path.parent.rename(self._origin)

    @contextmanager
    def _copy(self) -> Iterator[None]:
        shutil.copytree(self._origin, self._path.parent)
        yield
        shutil.rmtree(self._path.parent)

    def untouched(self) -> _State:
        with self._copy():
            return self._state()

    def kill(self, moment: _Moment) -> tuple[tuple[dict[str, int], float] | None, _State]:
        with self._copy():
            return _killed(self._path, self._case, moment), self._state()

    def _state(self) -> _State:
        """Open the store as the next program would, and describe it. The same bytes are verified only once."""
        self._case.again(self._path)
        with Memory(self._path) as memory:
            flaw = self._case.flaw(memory)
        if (key := sha256(self._path.read_bytes()).digest()) not in self._checked:
            with Memory(self._path) as memory:
                check, changes = memory.verify(), memory.changes(limit=None).items
                summaries = [(one.actor, one.summary) for one in changes]
                # The digest of a captured turn depends on its time.
                values = memory.digest() if not memory.find("message", limit=0).total else _said(memory)
                self._checked[key] = _State(check.problems, (check.entries, summaries, values, memory.sources().total))
        problems, contents = self._checked[key]
        return _State([*problems, flaw] if flaw else problems, contents)


def _said(memory: Memory) -> list[str]:
    return [one.name for one in memory.find("message", limit=None).items]


def kill(folder: Path, name: str, kills: int, seed: int = 1) -> Counter[str]:
    """Kill a write many times, and count where the kills landed and what they left."""
    case, chance, counts = CASES[name], random.Random(f"{name} {seed}"), Counter[str]()
    with tempfile.TemporaryDirectory(dir=folder) as own, patch.object(refreshing, "SETTLE_SECONDS", 0):
        trial = _Trial(Path(own), case)
        before, (done, after) = trial.untouched(), trial.kill(_Moment())
        if not done or before.problems or after.problems or (before == after) != (case.resumes or case.changes_nothing):
            raise SystemExit(f"Without a kill, the write {name!r} leads from {before} to {after}.")
        if not (case.resumes or 'Added the note "Kept"' in str(before)):
            raise SystemExit("A kill lost the write that was acknowledged before it.")
        events, seconds = done
        for number in range(kills):
            # A tick or an edge is inside the write however busy the machine is; the clock reaches what lies between.
            if (kind := ("edge", "tick", "")[number % 3]) in events:
                done, state = trial.kill(_Moment(kind, chance.randint(1, events[kind])))
            else:
                done, state = trial.kill(_Moment(wait=chance.uniform(0, 1.2 * seconds)))
            counts["acknowledged" if done else "inside"] += 1
            counts["inside, committed"] += not done and state == after != before
            counts["lost"] += bool(done) and state != after
            counts["half applied"] += state not in (before, after)
            if state not in (before, after):
                print(f"{name}, kill {number + 1}: {state}")
    return counts


def run(folder: Path, kills: int = KILLS, seed: int = 1) -> None:
    """Print the figures."""
    logging.getLogger("neotoma").setLevel(logging.ERROR)  # Each migration announces itself.
    total = Counter[str]()
    for place, name in enumerate(CASES):
        total.update(counts := kill(folder, name, len(range(place, kills, len(CASES))), seed))
        print(f"{name}: {dict(sorted(counts.items()))}", flush=True)
    print(f"{kills:,} kills in {sum(os.times()[:4]):.0f} CPU seconds: {dict(sorted(total.items()))}")
    if total["lost"] or total["half applied"]:
        raise SystemExit("A kill lost a write or left part of one.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), *map(int, sys.argv[1:]))
