from datetime import UTC, datetime

import pytest

from neotoma_core import Memory, NeotomaError, NotFound
from neotoma_core.importers.mail import records
from tests.importers.documents.samples import mail, photo, word
from tests.importers.notes.test_pdf import pdf

LEASE = word("Noor Haddad holds the spare key to the boiler room.")
BEACH = photo(taken="2021:07:04 23:30:05", offset="-05:00")
MAILBOX = mail(
    "One", {"Lease.docx": LEASE, "signature.asc": b"sig"}, inline={"logo.png": photo("PNG"), "beach.jpg": BEACH}
) + mail("Two", {"Copy.docx": LEASE, "../broken.jpg": BEACH[:30]})


def documents(memory, entity_type="document"):
    return {one.name: one for one in memory.find(entity_type).items}


def test_the_type_comes_with_the_first_document_and_goes_with_its_undo(memory):
    before = memory.digest()
    report = memory.import_file("Beach.jpg", content=BEACH)
    assert (report.types, report.warnings) == ({"document": 1}, [])
    taken = documents(memory)["Beach"].fields["taken_at"]
    assert datetime.fromisoformat(taken) == datetime(2021, 7, 5, 4, 30, 5, tzinfo=UTC)
    memory.undo(report.change_id)
    assert memory.digest() == before
    memory.import_file("Beach.jpg", content=BEACH)
    assert memory.originals.read("Beach") == BEACH


def test_the_type_stays_while_another_import_has_documents(memory):
    first = memory.import_file("Beach.jpg", content=BEACH).change_id
    memory.import_file("Lease.docx", content=LEASE)
    undo = memory.undo(first).change_id
    assert {name: one.preserved for name, one in documents(memory).items()} == {"Lease": {}}
    memory.undo(undo)
    assert documents(memory).keys() == {"Lease", "Beach"} and memory.verify().ok


@pytest.mark.parametrize("has_schema", [True, False])
def test_the_owners_own_type_of_that_name_stays_theirs(memory, put, tmp_path, has_schema):
    if has_schema:
        (file := tmp_path / "own.toml").write_text('name = "document"\nname_field = "title"\n[fields.title]')
        memory.schemas.apply(file)
    own = memory.get(put("document", title="Lease", number="7"))
    report = memory.import_file("Lease.docx", content=LEASE)
    memory.import_file("Beach.jpg", content=BEACH)
    assert memory.find("document").items == [own] and "imported_document" in report.warnings[0]
    assert memory.originals.read(documents(memory, "imported_document")["Lease"].id) == LEASE


def test_a_scan_is_a_document_and_a_pdf_with_text_a_note_with_its_original(memory, put, tmp_path):
    memory.import_file("Scan.pdf", content=pdf(""))
    memory.import_file("Bill.pdf", content=(bill := pdf("Pay soon")))
    assert (memory.get("Scan").type, memory.get("Bill").type) == ("document", "note")
    assert memory.originals.save("Bill", tmp_path).size == len(bill) and (tmp_path / "Bill.pdf").read_bytes() == bill
    with pytest.raises(NeotomaError, match="exists already"):
        memory.originals.save("Bill", tmp_path)
    typed = put("note", title="Typed")
    assert memory.originals.get(typed) is None
    with pytest.raises(NotFound, match="no original"):
        memory.originals.read(typed)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_attachments_are_documents_of_their_mails(memory, line_end):
    report = memory.import_file("a.mbox", content=MAILBOX.replace(b"\n", line_end))
    found, mails = documents(memory), [one.id for one in memory.find("message").items]
    assert (report.total, len(mails), found.keys()) == (2, 2, {"Lease", "beach", "broken"})
    assert sorted(found["Lease"].fields["attached_to"]) == sorted(mails)
    assert [memory.originals.read(found[name].id) for name in ("Lease", "broken")] == [LEASE, BEACH[:30]]
    assert memory.originals.get(found["broken"].id).file_name == "broken.jpg" and "damaged" in report.warnings[0]


def test_a_mailbox_whose_attachments_were_not_read_gains_them_once(memory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(records, "attachments_of", lambda _: [])
        memory.import_file("a.mbox", content=MAILBOX)
    assert memory.import_file("a.mbox", content=MAILBOX).types["document"] == 3
    assert memory.import_file("a.mbox", content=MAILBOX).repeated
    memory.import_file("b.mbox", content=mail("Three", {"Again.docx": LEASE}) + MAILBOX)
    memory.import_file("Lease.docx", content=LEASE)
    assert (memory.find("message").total, memory.find("document").total) == (3, 3)
    assert len(documents(memory)["Lease"].fields["attached_to"]) == 3 and memory.verify().ok


def test_a_document_is_searched_recalled_exported_and_listed_by_an_erase(memory, put, tmp_path):
    person = put("contact", name="Noor Haddad")
    memory.import_file("a.mbox", content=MAILBOX)
    lease = documents(memory)["Lease"].id
    assert lease in memory.search("boiler").model_dump_json() and lease in memory.mentions(person).model_dump_json()
    assert "holds the spare key" in memory.recall("Who has the spare key for the boiler room?").text
    memory.export(tmp_path / "log.jsonl")
    with Memory(tmp_path / "copy.db") as copy:
        copy.import_file(tmp_path / "log.jsonl")
        assert copy.originals.read(lease) == LEASE
    left = memory.preview_erase(person)
    assert ([one.id for one in left.mentioned_by], [one.name for one in left.remnants]) == ([lease], ["a.mbox"])
    memory.erase(lease)
    assert not memory.originals.get("beach").has_bytes and not memory.search("boiler").total
    memory.import_file("Lease.docx", content=LEASE)
    assert "Lease" not in documents(memory) and not any(one.has_bytes for one in memory.sources().items)


def test_an_erased_mails_attachments_do_not_come_in_later(memory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(records, "attachments_of", lambda _: [])
        memory.import_file("a.mbox", content=MAILBOX)
    memory.erase(memory.find("message", where={"subject": "One"}).items[0].id)
    memory.import_file("a.mbox", content=MAILBOX)
    assert documents(memory).keys() == {"Lease", "broken"}


@pytest.mark.parametrize("hidden", ["document", "message"])
def test_a_hidden_type_hides_originals(memory, agent, hidden):
    agent.import_file("a.mbox", content=MAILBOX)
    lease = documents(memory)["Lease"].id
    assert agent.originals.read(lease) == LEASE
    memory.agents.set("assistant", hidden_types=[hidden])
    with pytest.raises(NeotomaError) as refusal:
        agent.originals.read(lease)
    assert isinstance(refusal.value, NotFound) if hidden == "document" else refusal.value.code == "partly_hidden"


def test_a_folders_pictures_are_documents_unless_they_belong_to_notes_a_chat_or_a_page(memory, tmp_path):
    files = {
        "vault/Home.md": b"See [[Plan]].",
        "notes/Trip.md": b"![map](../maps/old%20town.png)",
        "chat/_chat.txt": b"[20.06.19, 15:58:53] Ana: Hello\n[20.06.19, 15:59:53] Bo: Hi\n",
        "web/Recipe.html": b"<html><p>Stir well.",
        "web/Recipe_files/advert.html": b"<html><p>Buy.",
    }
    pictures = ["vault/files/a.png", "maps/old town.png", "chat/b.png", "web/Recipe_files/c.png", "photos/Dog.png"]
    for name, content in (files | {name: photo("PNG", size=(9, at)) for at, name in enumerate(pictures, 1)}).items():
        (tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "all" / name).write_bytes(content)
    assert "4 pictures and recordings were left out." in memory.import_file(tmp_path / "all").warnings
    assert memory.import_file(tmp_path / "all").repeated and documents(memory).keys() == {"Recipe", "Dog"}


def test_a_word_file_that_was_saved_again_updates_its_document(memory):
    for revision, rent in enumerate(("800", "850", "900"), 1):
        report = memory.import_file("Lease.docx", content=(saved := word(f"Rent is {rent}.", revision=revision)))
    (lease,) = memory.find("document").items
    assert (report.updated, lease.fields["text"]) == (1, "Rent is 900.")
    assert memory.originals.read(lease.id) == saved
    memory.undo(report.change_id)
    assert memory.get(lease.id).fields["text"] == "Rent is 850."


@pytest.mark.parametrize(("name", "revision"), [("Invoice.docx", 1), ("Copy.docx", 2)])
def test_a_generated_namesake_and_an_edited_copy_are_documents_of_their_own(memory, name, revision):
    memory.import_file("Invoice.docx", content=word("March: 40"))
    assert memory.import_file(name, content=word("April: 40", revision=revision)).created == 1
