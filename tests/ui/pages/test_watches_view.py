from neotoma_core.importing.watching import refreshing


def test_the_owner_adds_a_watch_answers_its_questions_and_is_told_when_it_is_stale(
    memory, visit, tmp_path, monkeypatch
):
    monkeypatch.setattr(refreshing, "SETTLE_SECONDS", 0)
    (folder := tmp_path / "Bank").mkdir()
    for name, row in (("april", "03/04/2026,Bread,-2.50"), ("may", "05/06/2026,Milk,-1.20")):
        (folder / f"{name}.csv").write_text(f"Date,Description,Amount\n{row}\n")
    page = visit("/sources?view=watches")
    assert "Give the path" in page.press("Watch").text
    page.widget("text_input", "Its path on this computer").set_value(str(folder))
    page.press("Watch").press("Refresh now")
    assert "2 files wait for your answer" in visit("/").text
    page.press("Day first")
    assert sorted(str(one.fields["date"]) for one in memory.find("transaction").items) == ["2026-04-03", "2026-06-05"]
    folder.rename(tmp_path / "away")
    page.press("Refresh now")
    assert "Bank: This source is stale" in visit("/").text
    assert "Nothing is watched" in page.press("Stop watching").text
