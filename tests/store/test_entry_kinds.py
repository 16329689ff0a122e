import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.entries import KINDS, Kind
from neotoma_core.model.entries.entities import Statement
from neotoma_core.store.projections.tables import TABLES


@pytest.fixture
def reminder(monkeypatch):
    """A kind that the store has never heard of, with a table of its own."""

    class Reminder(Kind, name="reminder"):
        text: str

        def project(self):
            return {"reminders": (self.seq, self.text)}

        def describe(self, context):
            return f"Set the reminder {self.text}"

        def redact(self, redactor):
            return redactor.masked(self.payload, "text")

    monkeypatch.setitem(TABLES, "reminders", {"seq": int, "text": str})
    yield Reminder
    KINDS.pop("reminder", None)


def write(memory, entry):
    return memory._session.write("remind", lambda writer: [] if writer.add(entry) else None)


def test_a_new_kind_is_projected_summarised_verified_and_erased(reminder, tmp_path):
    with Memory(tmp_path / "new.db") as memory:
        memory.store([{"entity_type": "contact", "name": "Zelda Quixote"}])
        assert write(memory, reminder(text="Call Zelda Quixote")).summary == "Set the reminder Call Zelda Quixote"
        write(memory, reminder(text="Buy tiles"))
        memory.erase("Zelda Quixote")
        assert memory._db.column("select text from reminders") == ["[erased]", "Buy tiles"]
        assert memory.verify().problems == []
        memory._db.execute("delete from reminders")
        assert "reminders differs" in memory.verify().problems[0]
    assert not any(b"Quixote" in file.read_bytes() for file in tmp_path.glob("new.db*"))


@pytest.mark.parametrize(("base", "parts"), [(Kind, {}), (Kind, {"note": str}), (Statement, {"note": str})])
def test_a_kind_cannot_be_declared_without_a_redaction_of_its_own_parts(base, parts):
    with pytest.raises(TypeError, match="must define `redact`"):
        type("Careless", (base,), {"__annotations__": parts}, name="careless")
    assert "careless" not in KINDS


@pytest.mark.parametrize(("name", "parts"), [("merge", {}), ("other", {"seq": int})])
def test_a_kind_cannot_take_a_name_that_is_in_use(name, parts):
    with pytest.raises(TypeError, match="is taken"):
        type("Twin", (Kind,), {"__annotations__": parts, "redact": Kind.holds_no_text}, name=name)


@pytest.mark.parametrize("payload", [{}, {"hash": "0", "name": "Zelda"}])
def test_a_payload_with_a_missing_or_undeclared_part_is_not_written(memory, payload):
    with pytest.raises(TypeError, match="has the parts"):
        memory._session.write("import", lambda writer: writer.append("withheld", payload))
    assert memory.changes().total == 0


def test_an_unknown_kind_is_refused_in_a_write_a_replay_an_erase_and_an_imported_log(reminder, tmp_path):
    with Memory(tmp_path / "later.db") as later, Memory(tmp_path / "empty.db") as empty:
        later.store([{"entity_type": "contact", "name": "Ana"}])
        write(later, reminder(text="Call Ana"))
        later.export(tmp_path / "log.jsonl")
        del KINDS["reminder"]
        for action in (
            lambda: write(later, reminder(text="Again")),
            later.rebuild,
            lambda: later.erase("Ana"),
            lambda: empty.import_file(tmp_path / "log.jsonl"),
        ):
            with pytest.raises(NeotomaError, match='unknown kind "reminder"') as refusal:
                action()
            assert refusal.value.code == "unknown_kind"
        assert (later.get("Ana").name, empty.verify().problems) == ("Ana", [])


def test_every_part_in_a_released_store_is_declared():
    path = Path(__file__).parents[1] / "promises/format-1.store"
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        parts = db.execute("select distinct kind, key from log join payloads using (seq), json_each(body)").fetchall()
    assert len(parts) > len(KINDS)
    assert [(kind, part) for kind, part in parts if part not in {*KINDS[kind].PARTS, "erased"}] == []
