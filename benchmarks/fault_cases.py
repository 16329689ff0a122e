"""The writes that `faults` kills, each with the store that it starts from."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from neotoma_core import Memory
from neotoma_core.api.chats import Turn, enqueue
from neotoma_core.paths import ROOT

ROWS = 40
SECRET, SECRET_EMAIL = "Zelda Quixote", "zq@example.com"
_AGENT = "assistant"
_TURNS = ["One", "Two", "Two", "Three"]


class Case(NamedTuple):
    """A write to the store at a path, and what is done to that store first.

    One that `resumes` is finished by the next program that opens the store, and then calls `again` if there is one.
    `flaw` names anything wrong that comparing the store with its states before and after cannot show.
    """

    write: Callable[[Path], object]
    prepare: Callable[[Memory], object] = lambda memory: None
    resumes: bool = False
    again: Callable[[Memory], object] | None = None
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


def _enqueue(path: Path, *texts: str) -> None:
    for text in texts:
        enqueue(path, _AGENT, Turn("codex:chat", "user", text))


def _missing_turns(memory: Memory) -> str:
    said = [one.name for one in memory.find("message", sort="sent_at").items]
    return "" if said == _TURNS else f"The queue has left the turns {said}."


def _watch(memory: Memory) -> None:
    (folder := memory.path.parent.with_name("watched")).mkdir(exist_ok=True)
    (folder / "contacts.csv").write_bytes(table(ROWS // 2))
    for name, text in {"Plan": "Ask [[Person 3]].\n\n- [ ] Call", "Diary": "See [[Plan]]."}.items():
        (folder / f"{name}.md").write_text(text, "utf-8")
    memory.watches.add(folder)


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


CASES = {
    "store": Case(_by(_store)),
    "import": Case(_by(lambda memory: memory.import_file("more.csv", "contact", content=table(ROWS // 2)))),
    "approve": Case(_by(lambda memory: memory.review.approve("points", field_type="integer"))),
    "rebuild": Case(_by(Memory.rebuild), changes_nothing=True),
    "filing rule": Case(_by(lambda memory: memory.filing_rules.add("contact", ["company=Firm 1"], {"team": "Red"}))),
    "hold": Case(_by(_store, _AGENT), _review_agent),
    "approve held": Case(_by(_approve_held), _hold),
    "enqueue": Case(lambda path: _enqueue(path, "One")),
    "apply queue": Case(Memory, lambda memory: _enqueue(memory.path, *_TURNS), resumes=True, flaw=_missing_turns),
    "refresh": Case(_by(Memory.refresh), _watch, resumes=True, again=Memory.refresh, flaw=_missing_files),
    "erase": Case(_by(lambda memory: memory.erase(SECRET)), _secret, flaw=_traces),
    "migration": Case(Memory, _released, resumes=True, flaw=_broken_backups),
}
