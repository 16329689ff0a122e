def test_export_goes_into_a_new_store_and_a_backup_opens(cli, memory, put, tmp_path):
    put("task", title="Paint")
    assert cli("export", tmp_path / "all.jsonl", "--json").json["files"] == 1
    assert cli("import", tmp_path / "all.jsonl", "--db", tmp_path / "new.db").out.startswith("Restored the log")
    assert "copy.db" in cli("backup", tmp_path / "copy.db").out
    assert {cli("digest", "--db", tmp_path / name).out.strip() for name in ("new.db", "copy.db")} == {memory.digest()}
    assert cli("export", tmp_path / "notes", "--format", "markdown", "--json").json["files"] == 1


def test_erase_shows_what_would_go_and_needs_a_yes(cli, memory, put):
    put("contact", name="Ana Ruiz"), put("note", title="Diary", text="Saw Ana Ruiz")
    preview = cli("erase", "Ana Ruiz", "--dry-run").out
    assert [words for words in ("Diary", "stored file of theirs", "you made yourself") if words not in preview] == []
    unasked = cli("erase", "Ana Ruiz")
    assert (unasked.status, "--yes" in unasked.err, memory.find("contact").total) == (1, True, 1)
    assert "Erased a contact" in cli("erase", "Ana Ruiz", "--yes").out
    assert memory.find("contact").total == 0


def test_erase_lists_other_places_and_takes_messages_when_asked(cli, memory, put):
    put("message", sent_by=put("contact", name="May"), text="See you")
    memory.import_file("tasks-may.csv", "task", content=b"title\nPaint\n")
    preview = cli("erase", "May", "--dry-run").out
    assert [words for words in ("tasks-may.csv", "1 message that it wrote stays") if words not in preview] == []
    assert "- 1 message that it wrote" in cli("erase", "May", "--dry-run", "--delete-messages").out
    assert "and 1 message" in cli("erase", "May", "--yes", "--delete-messages").out
    assert memory.find("message").total == 0
