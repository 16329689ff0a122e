"""The writes that `faults` kills, each with the store that it starts from."""

import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from neotoma_core import Memory, NeotomaError
from neotoma_core.api import queueing
from neotoma_core.api.chats import Turn, enqueue
from neotoma_core.paths import ROOT
from neotoma_core.store.file.database import LOCK_WAIT_SECONDS

ROWS = 40
SECRET, SECRET_EMAIL = "Zelda Quixote", "zq@example.com"
_AGENT = "assistant"
_DAMAGE = b"No store starts like this."
_TURNS = ["One", "Two", "Two", "Three"]


class Case(NamedTuple):
    """A write to the store at a path, and what is done to that store first.

    One that `resumes` is finished by the next program that opens the store, or else by `again`.
    `flaw` names anything wrong that comparing the store with its states before and after cannot show.
    """

    write: Callable[[Path], object]
    prepare: Callable[[Memory], object] = lambda memory: None
    resumes: bool = False
    again: Callable[[Path], object] = lambda path: None
    flaw: Callable[[Memory], str] = lambda memory: ""
    changes_nothing: bool = False


def _people(start: int) -> list[dict[str, str]]:
    return [
        {"name": f"Person {n}", "email": f"p{n}@example.com", "company": f"Firm {n % 5}", "points": str(n)}
        for n in range(start, start + ROWS)
    ]


def table(start: int) -> bytes:
    """Return some contacts as CSV."""
    rows = _people(start)
    return "\n".join([",".join(rows[0]), *(",".join(row.values()) for row in rows)]).encode()


def _by(action: Callable[[Memory], object], actor: str = "owner") -> Callable[[Path], object]:
    """Return a write that opens the store and never closes it."""
    return lambda path: (memory := Memory(path, actor), action(memory))


def _store(memory: Memory) -> object:
    return memory.store([{"entity_type": "contact", **row} for row in _people(ROWS // 2)], "key")


def _review_agent(memory: Memory) -> None:
    memory.agents.set(_AGENT, access="review")


def _hold(memory: Memory) -> None:
    _review_agent(memory)
    with Memory(memory.path, _AGENT) as agent:
        _store(agent)


def _approve_held(memory: Memory) -> None:
    memory.review.approve(memory.review.pending(kind="write").items[0].id)


def _queue_turns(path: Path, *texts: str) -> None:
    for text in texts:
        enqueue(path, _AGENT, Turn("codex:chat", "user", text))


def _queue_call(path: Path, action: Callable[[Memory], object]) -> None:
    """Make a server's call that has outwaited another program's write."""
    with Memory(path, _AGENT) as agent, closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("begin immediate")
        with queueing.allowed(queueing.Call(started=time.monotonic() - LOCK_WAIT_SECONDS)):
            action(agent)


def _fill_queue(memory: Memory) -> None:
    """Queue a store, two turns, a correction that will become a card, and two more turns."""

    def calls(agent: Memory) -> None:
        _store(agent)
        _queue_turns(agent.path, *_TURNS[:2])
        agent.correct("Person 1", "role", "Pilot")
        _queue_turns(agent.path, *_TURNS[2:])

    _queue_call(memory.path, calls)
    folder = Path(f"{memory.path}.queue")
    aside = folder.rename(folder.with_suffix(".aside"))
    memory.delete("Person 1")
    aside.rename(folder)


def _missing_from_queue(memory: Memory) -> str:
    said = [one.name for one in memory.find("message", sort="sent_at").items]
    found = said, memory.find("contact", limit=0).total, memory.review.pending(kind="write").total
    return "" if found == (_TURNS, ROWS * 3 // 2 - 1, 1) else f"The queue has left turns, contacts and cards: {found}."


def _watch(memory: Memory) -> None:
    (folder := memory.path.parent.with_name("watched")).mkdir(exist_ok=True)
    (folder / "contacts.csv").write_bytes(table(ROWS // 2))
    for name, text in {"Plan": "Ask [[Person 3]].\n\n- [ ] Call", "Diary": "See [[Plan]]."}.items():
        (folder / f"{name}.md").write_text(text, "utf-8")
    memory.watches.add(folder)


def _refresh(path: Path) -> None:
    with Memory(path) as memory:
        memory.refresh()


def _missing_files(memory: Memory) -> str:
    names = sorted(Path(one.name).stem for one in memory.sources().items)
    return "" if names == ["Diary", "Plan", "contacts", "people"] else f"The refresh has left the sources {names}."


def _secret(memory: Memory) -> None:
    memory.import_file("more.csv", "contact", content=f"name,email\n{SECRET},{SECRET_EMAIL}\nBo,\n".encode())
    memory.store({"entity_type": "task", "title": "Call", "assignee": SECRET}, SECRET)
    memory.filing_rules.add("task", ["title~call"], {"assignee": SECRET})
    # What SQLite leaves in a file's free space as it moves rows.
    with closing(sqlite3.connect(memory.path, isolation_level=None)) as other:
        other.execute("pragma secure_delete = off")
        other.execute("insert into settings values ('copy', ?)", (SECRET * 30_000,))
        other.execute("delete from settings where name = 'copy'")


def _traces(memory: Memory) -> str:
    if memory.find("contact", {"email": SECRET_EMAIL}).total:
        return ""
    files = [memory.path, Path(f"{memory.path}-wal")]
    left = [one.name for one in files if one.exists() and b"quixote" in one.read_bytes().lower()]
    return f"The erased name stays in {left}." if left else ""


def _released(memory: Memory) -> None:
    memory.close()
    shutil.copy(ROOT / "tests" / "promises" / "format-1.store", memory.path)
    with closing(sqlite3.connect(memory.path)) as old:
        old.execute("pragma journal_mode = wal")


def _broken_backups(memory: Memory) -> str:
    for backup in (backups := memory.automatic_backups()):
        with closing(sqlite3.connect(backup)) as copy:
            if copy.execute("select * from pragma_user_version, pragma_integrity_check").fetchall() != [(1, "ok")]:
                return "A backup from before the upgrade is not whole."
    return "" if backups else "The upgrade left no backup."


def _back_up(memory: Memory) -> None:
    memory.backup(memory.path.with_name("earlier"))
    _store(memory)


def _recover(path: Path) -> object:
    return Memory.recover(path.with_name("earlier"), path)


def _replaced(memory: Memory) -> list[Path]:
    return sorted(memory.path.parent.glob(f"{memory.path.name}.replaced-*.backup"))


def _replaced_is_lost(memory: Memory) -> str:
    for kept in _replaced(memory):
        with Memory(kept) as old:
            if (old.find("note").total, old.verify(quick=True).ok) != (1, True):
                return "The copy of the replaced store is not whole."
    return "" if _replaced(memory) or memory.find("note").total else "The replaced store was not kept."


def _damage(memory: Memory) -> None:
    _back_up(memory)
    memory.close()
    with memory.path.open("r+b") as file:
        file.write(_DAMAGE)


def _recover_if_damaged(path: Path) -> None:
    try:
        Memory(path).close()
    except NeotomaError:
        _recover(path)


def _damaged_is_lost(memory: Memory) -> str:
    kept = [one.read_bytes().startswith(_DAMAGE) for one in _replaced(memory)]
    is_recovered = memory.find("contact", limit=0).total == ROWS
    return "" if kept and all(kept) and is_recovered else "The damaged store was not kept, or not replaced."


CASES = {
    "store": Case(_by(_store)),
    "import": Case(_by(lambda memory: memory.import_file("more.csv", "contact", content=table(ROWS // 2)))),
    "approve": Case(_by(lambda memory: memory.review.approve("points", field_type="integer"))),
    "rebuild": Case(_by(Memory.rebuild), changes_nothing=True),
    "filing rule": Case(_by(lambda memory: memory.filing_rules.add("contact", ["company=Firm 1"], {"team": "Red"}))),
    "hold": Case(_by(_store, _AGENT), _review_agent),
    "approve held": Case(_by(_approve_held), _hold),
    "queue a turn": Case(lambda path: _queue_turns(path, "One")),
    "queue a call": Case(lambda path: _queue_call(path, _store)),
    "apply the queue": Case(Memory, _fill_queue, resumes=True, flaw=_missing_from_queue),
    "refresh": Case(_by(Memory.refresh), _watch, resumes=True, again=_refresh, flaw=_missing_files),
    "erase": Case(_by(lambda memory: memory.erase(SECRET)), _secret, flaw=_traces),
    "migration": Case(Memory, _released, resumes=True, flaw=_broken_backups),
    "recover": Case(_recover, _back_up, flaw=_replaced_is_lost),
    "recover damaged": Case(_recover, _damage, resumes=True, again=_recover_if_damaged, flaw=_damaged_is_lost),
}
