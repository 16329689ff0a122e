from contextlib import suppress

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.store.file import copies

PEOPLE = b"name,email,role\nZelda Quixote,zq@example.com,Spy\nBo Lind,bo@example.com,Pilot\n"
BANK = b"date,amount,description,counterparty\n2026-01-05,-5,Lunch,Zelda Quixote\n"


def traces(folder):
    return [
        file.name
        for file in folder.rglob("*")
        if file.is_file() and any(word in file.read_bytes().lower() for word in (b"quixote", b"zq@example", b"zquix"))
    ]


@pytest.fixture
def zelda(memory, agent, put):
    memory.import_file("early.csv", "transaction", content=BANK)
    memory.import_file("people.csv", "contact", content=PEOPLE)
    memory.import_file("Zelda Quixote.csv", "task", content=b"title,assignee\nCall,Zelda Quixote\n")
    agent.store({"entity_type": "contact", "name": "Z. Quixote", "zquix": "zquix"}, "key")
    memory.undo(agent.store({"entity_type": "contact", "email": "zq@example.com", "notes": "Quixote undone"}).change_id)
    agent.review.propose("duplicate", entities=["Zelda Quixote", "Z. Quixote"], reason="Quixote twice")
    memory.review.approve(memory.review.pending(kind="duplicate").items[0].id)
    put("event", title="Tea", attendees=["zq@example.com", "Bo Lind"])
    memory.link("Bo Lind", "knows", "Zelda Quixote"), memory.link("Zelda Quixote", "knows", "Bo Lind")
    memory.correct("Call", "assignee", "Zelda Quixote"), memory.correct("Zelda Quixote", "role", "Agent Quixote")
    memory.settings.update(owner_id="Zelda Quixote")
    return memory.get("Zelda Quixote").id


def test_erased_person_is_nowhere_and_everything_else_stays(memory, agent, zelda, tmp_path):
    preview = memory.preview_erase(zelda)
    assert ({one.name for one in preview.referrers}, len(preview.files)) == ({"Lunch", "Call", "Tea", "Bo Lind"}, 3)
    change = memory.erase(zelda).change_id
    for form in ("jsonl", "markdown", "csv"):
        memory.export(tmp_path / form, form)
    assert traces(tmp_path) == []
    assert memory.search("Zelda").total == memory.related("Bo Lind", entity_type="contact").total == 0
    assert "Quixote" not in memory.timeline(limit=None).model_dump_json() + memory.changes().model_dump_json()
    assert memory.get("Tea").fields["attendees"] == [memory.get("Bo Lind").id]
    [said] = memory.why("Bo Lind", "role").observations
    assert (str(said.source), "Pilot" in "".join(memory.excerpt(said.id).lines)) == ("people.csv, row 3", True)
    assert (memory.verify().problems, memory.rebuild().changed, memory.settings.get().owner_id) == ([], 0, None)
    assert (memory.review.pending().total, memory.review.decisions().total) == (0, 1)
    assert (
        agent.store({"entity_type": "contact", "name": "Z. Quixote", "zquix": "zquix"}, "key").entities[0].name
        == "[erased]"
    )
    for refused in (
        lambda: memory.undo(change),
        lambda: memory.get(zelda),
        lambda: memory.source_bytes(said.source.id),
    ):
        with pytest.raises(NeotomaError):
            refused()


def test_later_imports_skip_the_erased_and_say_so(memory, zelda, tmp_path):
    memory.erase(zelda)
    again = memory.import_file("people.csv", "contact", content=PEOPLE)
    assert (again.repeated, "stays erased" in again.warnings[-1]) == (True, True)
    report = memory.import_file("newer.csv", "contact", content=PEOPLE + b"Cy,cy@example.com,Cook\n")
    assert (report.created, report.skipped, report.total, "erased" in report.warnings[-1]) == (1, 2, 3, True)
    memory.import_file("more.csv", "task", content=b"title,assignee\nWrite,Zelda Quixote\n")
    assert (traces(tmp_path), memory.get("Write").preserved, memory.verify().problems) == ([], {}, [])
    assert memory.import_file(
        "namesake.csv", "contact", content=b"name,email\nZelda Quixote,other@example.com\n"
    ).created


def test_preview_lists_the_free_text_that_stays(memory, put):
    ana = put("contact", name="Ana Ruiz")
    note = put("note", title="Diary", text="Lunch with ANA RUIZ.")
    put("note", title="Other", text="Ana met Mr Ruiz")
    assert [one.id for one in memory.preview_erase(ana).mentioned_by] == [note]
    memory.erase(ana)
    assert [one.id for one in memory.search("Lunch Ana").items] == [note]


def test_erased_message_takes_its_quotes_with_it(memory, agent, put, tmp_path):
    put("contact", name="Ana")
    message = put("message", text="Ana is CTO at Quixote now")
    fact = {"entities": ["Ana"], "field": "role", "value": "CTO", "source": message, "quote": "is CTO at Quixote"}
    memory.review.approve(agent.review.propose("fact", **fact).suggestion.id)
    memory.erase(message)
    assert (traces(tmp_path), memory.get("Ana").fields["role"], memory.verify().problems) == ([], "CTO", [])


def test_erasing_one_half_of_a_split_leaves_the_other(memory, put):
    first = put("contact", name="Alex", role="Dentist")
    moved = memory.store({"entity_type": "contact", "name": "Alex", "role": "Pilot"}).entities[0].observation_id
    second = memory.split(first, [moved]).entities[0].id
    memory.erase(first)
    assert [(one.id, one.fields["role"]) for one in memory.find("contact").items] == [(second, "Pilot")]
    assert memory.verify().ok


def test_only_the_owner_erases_and_automatic_backups_go_only_when_asked(memory, agent, put, tmp_path):
    first, second = put("contact", name="Ann Quixote"), put("contact", name="Ben Quixote")
    daily = memory.daily_backup()
    with pytest.raises(NeotomaError, match="Only the owner"):
        agent.erase(first)
    assert memory.preview_erase(first).backups == 1
    memory.erase(first)
    with Memory(daily) as earlier:
        assert earlier.find("contact").total == 2
    with suppress(KeyboardInterrupt), copies.new_file(daily.with_name("memory.db.daily-2020-01-01.backup")) as draft:
        raise KeyboardInterrupt
    draft.write_bytes(daily.read_bytes())  # As a backup that was killed leaves it.
    memory.erase(second, delete_backups=True)
    assert (traces(tmp_path), memory.verify().problems) == ([], [])


def test_preview_lists_text_that_holds_only_a_phone_number_in_any_spelling(memory, put):
    ana = put("contact", name="Ana Ruiz", phone=["+44 7700 900123", "112"])
    texts = ["Ring 07700900123.", "On (07700) 900-123", "Dial 112", "Order 077009001234"]
    notes = [put("note", title=f"Note {n}", text=text) for n, text in enumerate(texts)]
    assert [one.id for one in memory.preview_erase(ana).mentioned_by] == notes[:2]
