import json

import pytest

from neotoma_core import NeotomaError

T = 1_700_000_000_000_000


def note(created, **more):
    return {
        "isTrashed": False,
        "title": "",
        "createdTimestampUsec": created,
        "userEditedTimestampUsec": T + 10**7,
    } | more


def export(memory, folder, notes):
    folder.mkdir(parents=True)
    for number, one in enumerate(notes):
        (folder / f"{number}.json").write_text(json.dumps(one))
        (folder / f"{number}.html").write_text("<html><body>The same again</body></html>")
    return memory.import_file(folder)


def test_keep_gives_lists_and_labels_leaves_out_the_trash_and_follows_a_new_title(memory, tmp_path):
    boxes = [{"text": "Milk", "isChecked": False}, {"text": "Eggs", "isChecked": True}]
    notes = [
        note(T + 1000, listContent=boxes, labels=[{"name": "Home"}]),
        note(T + 2000, title="Idea", textContent="One", isArchived=True),
        note(T + 3000, title="Idea", textContent="Two"),
        note(T + 4000, title="Old", textContent="Gone", isTrashed=True),
    ]
    report = export(memory, tmp_path / "a" / "Notes", notes)
    assert (report.types, report.discarded, report.total) == ({"note": 3}, {"trash": 1}, 4)
    fields = memory.get("Milk").fields
    assert (fields["text"], fields["tags"], fields["date"]) == ("- [ ] Milk\n- [x] Eggs", ["Home"], "2023-11-14")
    notes[1] |= {"title": "Plan", "userEditedTimestampUsec": T + 10**8}
    report = export(memory, tmp_path / "b" / "Keep", reversed(notes))
    assert (report.created, report.updated, memory.get("Plan").fields["text"]) == (0, 1, "One")
    with pytest.raises(NeotomaError, match="1 in trash"):
        memory.import_file("Old.json", content=json.dumps(notes[3]).encode())


def test_keep_notes_of_one_whole_second_stay_apart(memory, tmp_path):
    assert export(memory, tmp_path / "Keep", [note(T, textContent="One"), note(T, textContent="Two")]).created == 2
