import multiprocessing
import os
import signal
import sqlite3
from contextlib import closing

import pytest

from neotoma_core import Memory, NeotomaError
from neotoma_core.model.requests import Proposal
from neotoma_core.review import proposals
from neotoma_core.store.file import database
from neotoma_core.store.write import writer

NAME, EMAIL = "Zelda Quixote", "zq@example.com"
ZELDA = {"entity_type": "contact", "name": NAME, "email": EMAIL}
ROW = f"name,email\n{NAME},{EMAIL}\n".encode()

CHAT = f"25/01/2026, 10:00 - {NAME}: Tea at five?\n25/01/2026, 10:01 - Bo: Yes\n25/01/2026, 10:02 - Cy: No\n".encode()
MAIL = (
    f"From: Dr Quixote <{EMAIL}>\nTo: bo@example.com\nDate: 5 Jan 2026 10:00 +0000\nSubject: Tea\n\nAt six?\n".encode()
)


def contact(memory, **fields):
    return memory.store({"entity_type": "contact", **fields}).entities[0]


def merged_into_another(memory, agent):
    memory.merge(contact(memory, name="Z. Q.").id, EMAIL)


def merge_that_was_undone(memory, agent):
    other = contact(memory, name="Bo", email=["bo@example.com", "old@example.com"]).id
    contact(memory, entity_id=EMAIL, email="old@example.com"), memory.remove(other, "email", "old@example.com")
    memory.remove(EMAIL, "email", "old@example.com"), memory.correct(other, "email", ["bo@example.com"])
    memory.undo(memory.merge(other, EMAIL).change_id)


def named_while_merged_by_mistake(memory, agent):
    merge = memory.merge(contact(memory, name="Bo").id, EMAIL).change_id
    memory.store({"entity_type": "task", "title": "Call", "assignee": EMAIL})
    agent.store(ZELDA | {"role": "Spy"})
    memory.undo(merge)


def split_from_another(memory, agent):
    bo = contact(memory, name="Bo")
    memory.merge(EMAIL, bo.id)
    agent.store({"entity_type": "contact", "entity_id": bo.id, "role": "Pilot"}, "key")
    memory.split(EMAIL, [bo.observation_id])


def receipt_from_before_a_split(memory, agent):
    said = agent.store({"entity_type": "contact", "entity_id": EMAIL, "role": "Pilot"}, "key").entities[0]
    memory.split(EMAIL, [said.observation_id])


def receipt_from_a_merge_that_was_undone(memory, agent):
    bo = contact(memory, name="Bo").id
    merge = memory.merge(EMAIL, bo).change_id
    agent.store({"entity_type": "contact", "entity_id": bo, "role": "Pilot"}, "key")
    memory.undo(merge)


def bound_text(memory, agent):
    rows = b"date,amount,description,counterparty\n2026-01-05,-5,Books,QUIXOTE*Z\n"
    memory.import_file("bank.csv", "transaction", content=rows)
    memory.link_text("transaction", "counterparty", "QUIXOTE*Z", EMAIL)
    agent.store({"entity_type": "transaction", "amount": 3, "counterparty": "quixote*z"}, "key")


def idempotency_keys(memory, agent):
    agent.store(ZELDA, f"add {EMAIL}"), agent.store(ZELDA, "zelda-quixote-1"), agent.store(ZELDA, "zelda_quixote_2")


def receipt_of_a_namesake_that_was_undone(memory, agent):
    memory.undo(agent.store(ZELDA | {"entity_id": "new"}, "key").change_id)


def earlier_record_that_was_undone(memory, agent):
    memory.undo(memory.store({"entity_type": "contact", "entity_id": "new", "name": NAME}).change_id)


def file_names(memory, agent):
    for number, name in enumerate(["zelda_quixote.csv", "ZeldaQuixote2.csv", "Quixote, Zelda.csv", f"{EMAIL}.csv"]):
        memory.import_file(name, "contact", content=ROW + b"\n" * number)


def consultation(memory, agent):
    zelda = contact(memory, email=EMAIL, motto="Onward").id
    contact(memory, name="Bo", motto="Upward")
    proposal = Proposal(kind="field", entity_type="contact", field="motto", field_type="text", reason="Both have one")
    with memory._session.reading() as reader:
        card = proposals.card_for(reader, proposal, "model", "echo")
    asked = {"model": "echo", "host": "localhost", "subject": card.subject, "reply": "", "cut_off": False}
    with writer.change(memory._db, memory._session.author, "suggest") as change:
        seq = change.append("consultation", asked | {"prompt": "Quixote: Onward", "entities": [zelda]})
        proposals.file(change, card, proposal, consultation=seq)


def decisions(memory, agent):
    memory.correct(EMAIL, "role", "Spy"), agent.store(ZELDA | {"role": "Cook"})
    memory.review.reject(memory.review.pending(kind="conflict").items[0].id, f"{NAME} said so")
    agent.review.propose("duplicate", entities=[EMAIL, contact(memory, name="Bo").id], reason="Quixote is Bo")
    memory.review.reject(memory.review.pending(kind="duplicate").items[0].id, "Quixote is not Bo")


def long_name_in_a_decision(memory, agent):
    memory.correct(EMAIL, "name", f"{NAME} " + "de la Mancha " * 9)
    memory.correct(EMAIL, "role", "Spy"), agent.store({"entity_type": "contact", "email": EMAIL, "role": "Cook"})
    memory.review.approve(memory.review.pending(kind="conflict").items[0].id)


def refs_in_other_shapes(memory, agent):
    agent.store({"entity_type": "event", "title": "Tea", "attendees": [EMAIL.upper(), "Bo"]}, "key")
    agent.store({"entity_type": "task", "title": "Call", "assignee": {"name": NAME, "email": EMAIL}}, "other")


def removed_and_deleted(memory, agent):
    memory.store({"entity_type": "event", "title": "Tea", "attendees": [NAME, "Bo"]})
    memory.remove("Tea", "attendees", NAME), memory.delete("Tea"), memory.delete(EMAIL)


def speaker(memory, agent):
    memory.import_file("WhatsApp Chat with Tea club.txt", content=CHAT)
    memory.import_file("a.eml", content=MAIL)
    memory.consolidate()


def renamed(memory, agent):
    memory.import_file(f"{NAME}.csv", "task", content=f"title,assignee\nCall,{NAME}\n".encode())
    memory.correct(EMAIL, "name", "Zelda Smith")


def everything_shown(memory):
    pages = [memory.search("Zelda"), memory.timeline(limit=None), memory.changes(limit=None), memory.sources()]
    pages += [memory.review.pending(), memory.review.decisions(), memory.deleted()]
    pages += [memory.related(one.id) for one in memory.find("contact").items]
    return "".join(page.model_dump_json() for page in pages).encode()


def traces(memory, onlooker, folder):
    folder.mkdir()
    memory.export(folder / "log.jsonl")
    places = {file.name: file.read_bytes() for file in folder.iterdir()}
    places |= {"shown": everything_shown(memory), "shown to another": everything_shown(onlooker)}
    # Not the -shm file: it holds no data, and closing it would drop this process's locks.
    places |= {suffix: memory.path.with_suffix(suffix).read_bytes() for suffix in (".db", ".db-wal")}
    for source in memory.sources().items:
        try:
            places[source.id] = memory.source_bytes(source.id)
        except NeotomaError:
            continue
    found = {place: max(data.lower().find(b"quixote"), data.find(EMAIL.encode())) for place, data in places.items()}
    return {place: places[place][max(at - 100, 0) : at + 60] for place, at in found.items() if at >= 0}


@pytest.mark.parametrize(
    "story",
    [
        merged_into_another,
        merge_that_was_undone,
        named_while_merged_by_mistake,
        split_from_another,
        receipt_from_before_a_split,
        receipt_from_a_merge_that_was_undone,
        bound_text,
        consultation,
        idempotency_keys,
        receipt_of_a_namesake_that_was_undone,
        earlier_record_that_was_undone,
        file_names,
        decisions,
        long_name_in_a_decision,
        refs_in_other_shapes,
        removed_and_deleted,
        speaker,
        renamed,
    ],
)
def test_erased_person_leaves_no_trace_and_the_store_works_on(memory, agent, tmp_path, story):
    zelda = memory.store(ZELDA).entities[0].id
    story(memory, agent)
    everything_shown(agent)
    memory.erase(zelda)
    assert traces(memory, agent, tmp_path / "erased") == {}
    assert (memory.verify().problems, memory.rebuild().changed) == ([], 0)
    for change in memory.changes(limit=None).items:
        if change.kind not in ("erase", "setup") and not memory.change(change.id).undone:
            try:
                memory.undo(change.id)
            except NeotomaError as refusal:
                assert "builds on it" in str(refusal)
    memory.import_file("later.csv", "contact", content=ROW + b"Cy,cy@example.com\n")
    assert (traces(memory, agent, tmp_path / "undone"), memory.verify().problems) == ({}, [])


def test_text_that_was_bound_by_mistake_stays_with_its_record(memory):
    memory.store([ZELDA, {"entity_type": "transaction", "description": "Books", "counterparty": "AMZN*2K4"}])
    memory.undo(memory.link_text("transaction", "counterparty", "AMZN*2K4", EMAIL).change_id)
    memory.erase(EMAIL)
    assert memory.get("Books").preserved == {"counterparty": "AMZN*2K4"}


def test_erase_says_when_a_reader_holds_traces_and_they_go_once_it_closes(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
    with Memory() as memory, Memory() as reader:
        memory.store(ZELDA)
        with reader._db.transaction():
            reader.get(EMAIL)
            assert "traces stay" in memory.erase(EMAIL).summary
    assert [b"quixote" in file.read_bytes().lower() for file in tmp_path.glob("memory.db*")] == [False]


def leave_copies(path):
    """Put the name into free pages and into the free space of pages, as a program without `secure_delete` would."""
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("pragma secure_delete = off")
        other.executemany("insert into settings values (?, ?)", [("short", NAME), ("long", NAME * 20_000)])
        other.execute("delete from settings where name in ('short', 'long')")


@pytest.mark.parametrize("step", ["vacuum", "empty_wal"])
def test_erase_that_is_killed_before_it_scrubs_is_finished_by_the_next_program(tmp_path, step):
    def erase():
        setattr(database.Database, step, lambda db: os.kill(os.getpid(), signal.SIGKILL))
        Memory().erase(EMAIL)

    def has_traces():
        return any(b"quixote" in (tmp_path / name).read_bytes().lower() for name in ("memory.db", "memory.db-wal"))

    with Memory() as memory:
        memory.store([ZELDA | {"notes": "Quixote " * 2000}, *({"entity_type": "task", "title": n} for n in "abcdefg")])
    leave_copies(memory.path)
    child = multiprocessing.get_context("fork").Process(target=erase)
    child.start(), child.join()
    assert (child.exitcode, has_traces()) == (-signal.SIGKILL, True)
    with Memory() as memory:
        assert (memory.find("contact").total, has_traces()) == (0, False)
        assert memory._db.column("select name from settings where name like 'scrub%'") == []


def test_erase_clears_the_words_and_copies_that_many_earlier_writes_left(memory):
    for number in range(70):
        memory.store([ZELDA | {"role": f"Quixote{number}"}, {"entity_type": "task", "title": f"Job {number}"}])
    leave_copies(memory.path)
    memory.erase(EMAIL)
    assert memory.search("Job").total == 70
    # The full-text index leaves out what a word shares with the one before.
    assert [b"uixot" in memory.path.with_suffix(end).read_bytes() for end in (".db", ".db-wal")] == [False, False]


def test_erase_refuses_to_give_an_altered_entry_a_new_digest(memory):
    memory.store(ZELDA | {"role": "Spy"})
    memory._db.execute("drop trigger payloads_no_update")
    memory._db.execute("update payloads set body = replace(body, 'Spy', 'Sly')")
    with pytest.raises(NeotomaError, match="was altered"):
        memory.erase(EMAIL)
    assert not memory.verify().ok


def test_erased_name_goes_from_the_choices_of_a_schema_and_the_values_are_read_anew(memory, put):
    memory.store(ZELDA)
    memory.schemas.apply({"name": "shift", "fields": {"who": {"type": "choice", "choices": [NAME, "Bo"]}}})
    shift = put("shift", who=NAME)
    memory.erase(EMAIL)
    assert (memory.get(shift).preserved, memory.verify().problems) == ({"who": NAME}, [])


def test_preview_lists_an_entity_that_named_the_person_only_in_an_earlier_value(memory, put):
    memory.store(ZELDA)
    put("note", title="Plan", text=f"Ask {NAME}."), put("note", title="Plan", text="Ask nobody.")
    put("task", title="Call", assignee=NAME)
    preview = memory.preview_erase(EMAIL)
    assert ([one.name for one in preview.mentioned_by], [one.name for one in preview.referrers]) == (["Plan"], ["Call"])


def test_later_messages_come_in_without_the_erased_speaker_and_a_namesake_keeps_hers(memory, agent, put, tmp_path):
    memory.store(ZELDA)
    namesake = put("contact", name=NAME, email="other@example.com")
    hers = put("message", speaker=NAME, sent_by=namesake, text="Hello")
    memory.erase(EMAIL)
    assert memory.get(hers).fields["speaker"] == NAME
    memory.erase(namesake)
    speaker(memory, agent)
    said = {one.name: one.fields.get("speaker") for one in memory.find("message").items}
    assert said == {"Hello": None, "Tea at five?": None, "Yes": "Bo", "No": "Cy", "At six?": None}
    assert traces(memory, agent, tmp_path / "later") == {}
