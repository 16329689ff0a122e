from neotoma_core.importing.watching import refreshing


def test_a_watch_is_added_refreshed_answered_and_removed(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(refreshing, "SETTLE_SECONDS", 0)
    (folder := tmp_path / "Bank").mkdir()
    (folder / "april.csv").write_text("Date,Description,Amount\n03/04/2026,Bread,-2.50\n")
    assert cli("watch", "add", folder, "--account", "Joint", "--json").json["options"] == {"account": "Joint"}
    assert "--day-first" in cli("refresh").row("03/04/2026")
    assert cli("watch", "answer", folder / "april.csv", "--day-first").row("Imported 1 file: 1 new record")
    assert cli("watch", "list").row(f"{folder}: 1 file")
    assert cli("watch", "remove", folder).row("No longer watching")
    assert cli("watch", "list", "--json").json["total"] == 0
