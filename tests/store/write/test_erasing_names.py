import sqlite3
import zlib
from contextlib import closing

import orjson
import pytest

from neotoma_core import NeotomaError

NAME, EMAIL = "Zelda Quixote", "zq@example.com"
RENT = {"entity_type": "transaction", "amount": "-900", "description": "Rent"}
CHAT = "25/01/2026, 10:00 - {0}: Tea at five?\n25/01/2026, 10:01 - Bo: Yes\n25/01/2026, 10:02 - {0}: Code 4711\n"


def file_names(memory):
    return [one.name for one in memory.sources().items][::-1]


def test_a_word_that_is_also_her_name_stays_where_it_is_not_about_her(memory, agent, put):
    put("contact", name="May")
    memory.import_file("tasks-may-2025.csv", "task", content=b"title\nPaint\n")
    memory.import_file("Contacts May 2025.csv", "contact", content=b"name,role\nMay,Cook\nBo,Pilot\n")
    first = agent.store(RENT, "rent-may-2025")
    agent.review.propose("field", entity_type="task", field="effort", reason="This may help")
    month = {"field_type": "choice", "choices": ["April", "May"]}
    memory.schemas.apply(memory.schemas.plan_add("task", "month", **month), "It may help")
    memory.erase("May")
    assert file_names(memory) == ["tasks-may-2025.csv", "Contacts May 2025.csv"]
    assert agent.store(RENT, "rent-may-2025") == first
    assert [one.reason for one in memory.review.pending().items] == ["This may help"]
    schema = memory.schemas.show("task")
    assert (schema.reason, schema.definition.fields["month"].choices) == ("It may help", ["April", "May"])


def test_a_name_of_one_word_goes_from_what_is_about_her(memory, agent, put):
    record = {"entity_type": "contact", "name": "May", "role": "Cook"}
    agent.store(record, "add-may-1")
    memory.import_file("may.csv", "contact", content=b"name,role\nMay,Chef\n")
    memory.import_file("Lunch with May.txt", content=CHAT.format("May").encode())
    agent.review.propose("duplicate", entities=["May", put("contact", name="Cy")], reason="One cook")
    memory.erase("contact:May")
    assert (file_names(memory), memory.review.pending(kind="duplicate").total) == (["[erased]", "[erased]"], 0)
    assert b"add-may" not in memory.path.read_bytes()
    assert agent.store(record, "add-may-1").entities[0].name == "[erased]"
    assert [one.name for one in memory.find("contact").items] == ["Cy"]


def test_a_reason_that_names_her_goes_and_its_proposal_stays(memory, agent, put):
    put("contact", name=NAME)
    agent.review.propose("field", entity_type="task", field="effort", reason=f"{NAME} asked for it")
    memory.erase(NAME)
    assert [(one.field, one.reason) for one in memory.review.pending().items] == [("effort", "[erased]")]


def test_a_namesake_keeps_his_rows_files_keys_and_words(memory, agent, put):
    put("contact", name="Alex Kim", email="gone@example.com")
    his = {"entity_type": "contact", "name": "Alex Kim", "email": "stays@example.com"}
    first = agent.store(his, "alex-kim")
    memory.import_file("Alex Kim.csv", "contact", content=b"email,phone\nstays@example.com,030 1234567\n")
    memory.import_file("WhatsApp Chat with Team.txt", content=CHAT.format("Alex Kim").encode())
    assert memory.preview_erase("gone@example.com").messages == []
    memory.erase("gone@example.com", delete_messages=True)
    assert (agent.store(his, "alex-kim").summary, file_names(memory)[0]) == (first.summary, "Alex Kim.csv")
    assert memory.find("message", where={"speaker": "Alex Kim"}).total == 2
    memory.import_file("roles.csv", "contact", content=b"name,role\nAlex Kim,CTO\n")
    assert all(one.has_bytes for one in memory.sources().items)
    memory.import_file("old.csv", "contact", content=b"name,email,role\nAlex Kim,gone@example.com,Spy\n")
    assert [one.fields["role"] for one in memory.find("contact").items] == ["CTO"]


def test_of_two_namesakes_only_her_decisions_lose_their_words(memory, agent, put):
    for email in ("gone@example.com", "stays@example.com"):
        memory.correct(put("contact", name="Alex Kim", email=email), "role", "Cook")
        agent.store({"entity_type": "contact", "email": email, "role": "Spy"})
        memory.review.reject(memory.review.pending(kind="conflict").items[0].id, f"Asked {email[:4]}")
    memory.erase("gone@example.com")
    assert [one.reason for one in memory.review.decisions().items] == ["Asked stay", "[erased]"]


def test_someone_who_shares_her_email_is_still_imported(memory, put):
    put("contact", name=NAME, email=EMAIL, external_id="book:1")
    put("contact", name="Bo Lind", email=EMAIL, external_id="book:2")
    memory.erase(NAME)
    memory.import_file(
        "a.csv", "contact", content=f"name,email,role\nBo Lind,{EMAIL},Pilot\n{NAME},{EMAIL},Spy\n".encode()
    )
    assert [(one.name, one.fields["role"]) for one in memory.find("contact").items] == [("Bo Lind", "Pilot")]


@pytest.mark.parametrize("at_once", [True, False])
def test_her_messages_go_when_asked_and_stay_out_of_a_grown_chat(memory, put, at_once):
    put("contact", name=NAME)
    chat = CHAT.format(NAME)
    memory.import_file("WhatsApp Chat with Club.txt", content=chat.encode())
    hers = memory.preview_erase(NAME).messages
    assert [memory.get(one).name for one in hers] == ["Tea at five?", "Code 4711"]
    memory.erase(NAME, delete_messages=at_once)
    if not at_once:
        assert memory.erase(hers).summary.startswith("Erased 2 messages")
    memory.import_file("WhatsApp Chat with Club.txt", content=f"{chat}25/01/2026, 10:03 - Bo: Bye\n".encode())
    assert sorted(one.name for one in memory.find("message").items) == ["Bye", "Yes"]
    assert (b"Code 4711" in memory.path.read_bytes(), memory.verify().problems) == (False, [])


def test_newer_exports_that_repeat_or_revise_a_row_with_her_name_lose_their_bytes(memory, put):
    put("contact", name=NAME)
    rows = [f"Call,{NAME},open\nPaint,Bo,open", f"Call,{NAME},open\nPaint,Bo,done", f"Call,{NAME},done\nPaint,Bo,done"]
    for month, text in enumerate([*rows, f"{rows[2]}\nSand,Bo,open", "Paint,Bo,done\nSweep,Bo,open"]):
        memory.import_file(f"{month}.csv", "task", content=f"title,assignee,status\n{text}\n".encode())
    assert memory.preview_erase(NAME).files == ["0.csv", "1.csv", "2.csv", "3.csv"]
    memory.erase(NAME)
    assert (list(places_with("quixote", memory.path)), memory.verify().problems) == ([], [])
    memory.import_file("5.csv", "task", content=f"title,assignee,status\n{rows[2]}\nWax,Bo,open\n".encode())
    assert (list(places_with("quixote", memory.path)), memory.find("task").total) == ([], 5)


def test_only_messages_are_erased_together(memory, put):
    with pytest.raises(NeotomaError, match="Only messages"):
        memory.erase([put("contact", name="Ana"), put("contact", name="Bo")])
    assert memory.find("contact").total == 2


def header(memory, agent, name):
    memory.import_file("split.csv", "expense", content=f"Date,Title,{name},Bo\n2026-01-13,Dinner,-20,20\n".encode())


def promoted_header(memory, agent, name):
    header(memory, agent, name)
    memory.schemas.apply({"name": "expense", "fields": {"share": {"aliases": [name]}}})


def mapped_header(memory, agent, name):
    memory.import_file("a.csv", "task", content=f"title,{name}\nPaint,x\n".encode(), columns={name: None})


def choice(memory, agent, name):
    for field, choices in (("driver", [name, "Bo"]), ("cook", [name])):
        memory.schemas.apply(memory.schemas.plan_add("task", field, field_type="choice", choices=choices))
    memory.store({"entity_type": "task", "title": "Trip", "driver": name})


def description(memory, agent, name):
    memory.schemas.apply(memory.schemas.plan_add("task", "size", description=f"As {name} counts"))


def account(memory, agent, name):
    memory.import_file("bank.csv", "transaction", content=b"date,amount,description\n2026-01-05,-5,Tea\n", account=name)


def calendar_reply(memory, agent, name):
    lines = ["BEGIN:VCALENDAR", "METHOD:REPLY", "BEGIN:VEVENT", "UID:tea@example.com", "SUMMARY:Tea"]
    lines += ["DTSTART:20260105T100000Z", f"ATTENDEE;CN={name};PARTSTAT=DECLINED:mailto:{EMAIL}"]
    memory.import_file("reply.ics", content="\r\n".join([*lines, "END:VEVENT", "END:VCALENDAR", ""]).encode())


def undone_note(memory, agent, name):
    memory.undo(memory.store({"entity_type": "note", "title": "Plan", "text": f"Ask {name}"}).change_id)


def receipt_of_another_record(memory, agent, name):
    agent.store([{"entity_type": "task", "title": f"Call {name}"}, RENT], f"call {name}")


def rejected_field(memory, agent, name):
    memory.store({"entity_type": "task", "title": "Paint", name: {"share": 2}})
    agent.review.propose("field", entity_type="task", field=name, reason=f"For {name}")
    memory.review.reject(memory.review.pending().items[0].id, f"Not for {name}")


def places_with(word, path):
    """Yield, for each entry of the log and each stored file that holds a word, the ids under which it may be listed."""
    with closing(sqlite3.connect(path)) as db:
        for seq, change, kind, body in db.execute("select seq, change, kind, body from log join payloads using (seq)"):
            payload = orjson.loads(body)
            if word in body.lower():
                own = payload.get("entity"), payload.get("schema", {}).get("name"), ("file_details", f"src_{seq}")
                yield body, {*own, f"chg_{change}"}
            for (data,) in db.execute("select data from blobs where hash = ?", (kind == "source" and payload["hash"],)):
                if word.encode() in zlib.decompress(data).lower():
                    yield payload["name"], {("file", f"src_{seq}")}


@pytest.mark.parametrize("name", [NAME, "Quixote"])
@pytest.mark.parametrize(
    "story",
    [
        header,
        promoted_header,
        mapped_header,
        choice,
        description,
        account,
        calendar_reply,
        undone_note,
        receipt_of_another_record,
        rejected_field,
    ],
)
def test_the_preview_lists_every_place_where_the_name_stays(memory, agent, put, story, name):
    put("contact", name=name, email=EMAIL)
    story(memory, agent, name)
    preview = memory.preview_erase(EMAIL)
    memory.erase(EMAIL)
    listed = {one.id for one in preview.mentioned_by}
    listed |= {(one.kind, one.id) if one.id.startswith("src") else one.id for one in preview.remnants}
    found = list(places_with("quixote", memory.path))
    assert [place for place, ids in found if not ids & listed] == []
    # A file is listed if one of its records has the name, since not every format can be searched.
    assert {one for one in listed if one[0] != "file"} <= {one for _, ids in found for one in ids}
    assert memory.verify().problems == []


@pytest.mark.parametrize("story", [header, mapped_header, choice, description, account])
def test_a_full_name_is_gone_once_the_listed_entities_are_erased_too(memory, agent, put, story):
    put("contact", name=NAME)
    story(memory, agent, NAME)
    for one in (memory.get(NAME), *memory.preview_erase(NAME).mentioned_by):
        memory.erase(one.id)
    assert (list(places_with("quixote", memory.path)), b"quixote" in memory.path.read_bytes().lower()) == ([], False)
