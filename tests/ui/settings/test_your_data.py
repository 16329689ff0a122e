import sqlite3
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect

from neotoma_core import Memory


def test_erase_needs_its_confirmation_and_leaves_every_page_standing(visit, memory):
    memory.import_file("people.csv", "contact", content=b"name,role\nAna Ruiz,CTO\nBo,Pilot\n")
    [link] = [one for one in visit("/entity?id=Ana+Ruiz&do=delete").links if "erase=" in one]
    page = visit(link)
    assert "The stored copy of people.csv" in page.text
    assert page.widget("button", "Erase for good").disabled
    page.set("checkbox", "I understand that this cannot be undone", True).press("Erase for good")
    assert "Erased a contact" in page.text
    for address in ("/", "/timeline", "/sources", "/sources?view=files", "/entity?id=Bo&field=role"):
        shown = visit(address)
        assert ("Ana Ruiz" in shown.text, "notice refusal" in shown.markup) == (False, False)


@pytest.mark.parametrize("at_once", [True, False])
def test_her_messages_and_the_backups_are_shown_before_and_after_and_can_be_removed(visit, memory, put, at_once):
    put("message", sent_by=put("contact", name="Ana Ruiz"), text="My door code is 4711")
    memory.daily_backup()
    page = visit("/settings?view=data&erase=Ana+Ruiz")
    left = ("My door code is 4711", "1 automatic backup")
    assert all(words in page.text.partition("What stays")[2] for words in left)
    if at_once:
        page.set("checkbox", "Erase its messages too", True).set("checkbox", "Delete the automatic backups too", True)
        assert all(words in page.text.partition("What stays")[0] for words in left)
    page.set("checkbox", "I understand that this cannot be undone", True).press("Erase for good")
    if not at_once:
        assert all(words in page.text for words in left)
        page.press("Erase these messages for good").press("Delete the automatic backups")
    assert not any(words in page.text for words in left)
    assert (memory.find("message").total, memory.automatic_backups()) == (0, [])


def test_export_from_a_damaged_log_gives_the_reason(visit, memory, put):
    put("task", title="Paint")
    assert "No store would import" not in visit("/settings?view=data").press("The whole history").text
    with closing(sqlite3.connect(memory.path)) as db, db:
        db.execute("drop trigger payloads_no_update")
        db.execute("update payloads set body = replace(body, 'Paint', 'Print')")
    assert "No store would import this log" in visit("/settings?view=data").press("The whole history").text


def test_export_downloads_and_the_pages_keep_a_daily_backup(memory, put, request, tmp_path):
    put("task", title="Paint")
    page = request.getfixturevalue("page")
    page.goto("/settings?view=data")
    expect(page.get_by_text("Keep daily backups")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV tables").click()
    assert zipfile.ZipFile(download.value.path()).namelist() == ["task.csv"]
    assert len(list(tmp_path.glob("memory.db.daily-*.backup"))) == 1


def test_imported_log_offers_no_undo_of_its_last_change(visit, memory, tmp_path):
    with Memory(tmp_path / "other.db") as other:
        other.store({"entity_type": "task", "title": "Paint"})
        other.export(tmp_path / "all.jsonl")
    page = visit("/")
    page.app.file_uploader[0].set_value(("all.jsonl", (tmp_path / "all.jsonl").read_bytes(), "application/json"))
    page.run().press("Import")
    assert ("Imported all.jsonl" in page.text, "undo this import" in page.text) == (True, False)
    assert memory.find("task").total == 1
