import json
import os
import shutil
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from neotoma_core import Memory, NeotomaError, NotFound
from neotoma_core.api.chats import Chats, Turn
from neotoma_core.importing.watching import refreshing

GARDEN = "The beds along the fence get sun until noon, so beans go there.\n\n- [ ] Order seeds\n- [ ] Mend the gate\n"
KEY = "sk-ant-api03-" + "aB3dE6gH9j" * 9


@pytest.fixture(autouse=True)
def settled_at_once(monkeypatch):
    monkeypatch.setattr(refreshing, "SETTLE_SECONDS", 0)


@pytest.fixture
def folder(tmp_path, memory):
    (path := tmp_path / "Notes").mkdir()
    memory.watches.add(path)
    return path


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def named(memory, entity_type):
    return sorted(one.name for one in memory.find(entity_type, limit=100).items)


def ids(memory, entity_type):
    return sorted(one.id for one in memory.find(entity_type, limit=100).items)


def left_out(memory):
    return {Path(one.path).name: one.state for one in memory.watches.list().items[0].left_out}


def turns(*texts, cwd="/work/site", session="s1"):
    def line(at, text):
        role = ("user", "assistant")[at % 2]
        own = {"uuid": f"{at:036}", "parentUuid": f"{at - 1:036}" if at else None, "sessionId": session, "cwd": cwd}
        said = {"type": role, "timestamp": f"2026-03-01T10:{at:02}:00Z", "message": {"role": role, "content": text}}
        return json.dumps(own | said) + "\n"

    return "".join(line(at, text) for at, text in enumerate(texts))


def test_each_file_is_its_own_change_and_a_bad_one_is_not_retried_until_it_changes(memory, folder):
    write(folder, {"a.md": "First.", "b.pdf": "%PDF-1.4 torn", "c.md": "Third.", "empty.md": ""})
    first = memory.refresh().imported
    assert (first.files, first.created, len(set(first.change_ids))) == (2, 2, 2)
    assert left_out(memory) == {"b.pdf": "failed"}
    with Memory(memory.path) as other:
        version = other._db.value("pragma data_version")
        assert memory.refresh().imported.files == 0
        assert other._db.value("pragma data_version") == version
    write(folder, {"b.pdf": "Now it is a text that can be read, with a sentence in it."})
    assert memory.refresh().imported.files == 1
    assert left_out(memory) == {}


def test_litter_links_and_the_store_are_left_out_of_a_folder_inside_a_hidden_one(tmp_path, new_store):
    folder = tmp_path / ".app" / "projects"
    litter = ("a.md.crdownload", "a.md~", "#a.md#", ".a.md.swp", "~$a.md", ".trash/b.md", "c.download/c.md")
    write(folder, dict.fromkeys(litter, "Not this.") | {"a.md": "This.", "../outside/d.md": "Nor this."})
    (folder / "linked").symlink_to(folder.parent / "outside")
    (folder / "d.md").symlink_to(folder.parent / "outside" / "d.md")
    with Memory(shutil.copy(new_store, folder / "memory.db")) as memory:
        memory.watches.add(folder)
        (watch,) = memory.refresh().watches
        assert (named(memory, "note"), watch.files, watch.counts) == (["a"], 1, {})


def test_a_question_waits_and_its_answer_imports_the_file_and_holds_for_it(memory, folder):
    write(folder, {"due.csv": "entity_type,title,due_date\ntask,Pay rent,03/04/2027\n"})
    (waiting,) = memory.refresh().watches[0].left_out
    assert (waiting.state, waiting.problem.details["argument"]) == ("waiting", "day_first")
    assert memory.watches.answer(waiting.path, day_first=True).imported.created == 1
    write(folder, {"due.csv": "entity_type,title,due_date\ntask,Pay rent,03/04/2027\ntask,Pay tax,05/06/2027\n"})
    memory.refresh()
    assert sorted(str(one.fields["due_date"]) for one in memory.find("task").items) == ["2027-04-03", "2027-06-05"]
    with pytest.raises(NotFound, match="waits"):
        memory.watches.answer(waiting.path, day_first=False)


def test_a_half_written_file_is_left_and_a_refresh_waits_for_it(memory, folder, monkeypatch):
    monkeypatch.setattr(refreshing, "SETTLE_SECONDS", 0.5)
    write(folder, {"a.md": "Half"})
    monkeypatch.setattr(refreshing.time, "time", lambda: (folder / "a.md").stat().st_ctime)
    assert memory.refresh(wait=0).unsettled == [str(folder / "a.md")]
    assert memory.refresh(wait=0.1).imported.files == 0
    monkeypatch.undo()
    monkeypatch.setattr(refreshing, "SETTLE_SECONDS", 0.3)
    write(folder, {"a.md": "Half, and the rest."})
    os.utime(folder / "a.md", (time.time() + 9999,) * 2)
    assert memory.refresh().imported.files == 1
    assert memory.find("note").items[0].fields["text"] == "Half, and the rest."


def test_an_edited_note_updates_also_when_it_changes_back(memory, folder):
    for text in ("One.", "Two.", "One."):
        write(folder, {"a.md": text})
        memory.refresh()
        assert [one.fields["text"] for one in memory.find("note").items] == [text]


@pytest.mark.parametrize("added", ["", "- [ ] Buy twine\n"])
def test_a_renamed_note_stays_one_note_with_its_tasks_and_its_links(memory, folder, added):
    write(folder, {"Garden.md": GARDEN, "Index.md": "See [[Beds]]."})
    memory.refresh()
    notes, tasks = ids(memory, "note"), ids(memory, "task")
    write(folder, {"out/Beds.md": GARDEN + added})
    (folder / "Garden.md").unlink()
    assert memory.refresh().imported.renamed == 1
    assert (ids(memory, "note"), named(memory, "note"), left_out(memory)) == (notes, ["Beds", "Index"], {})
    assert set(tasks) <= set(ids(memory, "task"))
    assert len(ids(memory, "task")) == 2 + bool(added)
    assert links(memory) >= {("Index", "links_to", "Beds"), ("Order seeds", "listed_in", "Beds")}
    (folder / "out/Beds.md").rename(folder / "Garden.md")
    memory.refresh()
    write(folder, {"Garden.md": GARDEN.replace("[ ] Order", "[x] Order") + added})
    memory.refresh()
    memory.import_file(folder)
    assert (ids(memory, "note"), named(memory, "note")) == (notes, ["Garden", "Index"])
    assert (len(ids(memory, "task")), memory.get("Order seeds").fields["status"]) == (2 + bool(added), "done")
    assert memory.verify().ok


@pytest.mark.parametrize("at_once", [False, True])
def test_a_new_note_at_the_path_that_another_has_left_is_a_new_note(memory, folder, at_once):
    write(folder, {"Untitled.md": GARDEN})
    memory.refresh()
    (first,) = ids(memory, "note")
    (folder / "Untitled.md").rename(folder / "Garden.md")
    if not at_once:
        memory.refresh()
    for text in ("Call the plumber.", "Call the plumber on Monday."):
        write(folder, {"Untitled.md": text})
        memory.refresh()
    assert (memory.get(first).name, memory.get("Untitled").fields["text"]) == ("Garden", text)
    assert (len(ids(memory, "note")), len(ids(memory, "task"))) == (2, 2)


def test_a_vanished_note_is_reported_and_is_not_taken_for_a_new_one_from_the_same_template(memory, folder):
    template = "## Plan for the day\n## What went well\n## What to do better\n## People met\n"
    write(folder, {"Mon.md": f"{template}Rain.", "Tue.md": f"{template}Sun."})
    memory.refresh()
    (folder / "Mon.md").unlink()
    write(folder, {"Wed.md": f"{template}Snow."})
    memory.refresh()
    assert (named(memory, "note"), left_out(memory)) == (["Mon", "Tue", "Wed"], {"Mon.md": "vanished"})


def test_a_task_that_is_cut_from_one_note_and_pasted_into_another_stays_one(memory, folder):
    for files in ({"a.md": GARDEN, "b.md": "Jobs."}, {"a.md": "Gone."}, {"b.md": "Jobs.\n- [x] Order seeds"}):
        write(folder, files)
        memory.refresh()
    assert (len(ids(memory, "task")), memory.get("Order seeds").fields["status"]) == (2, "done")


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unmounted_folder_is_one_report(memory, folder, leaves_mount_point):
    write(folder, {f"{number}.md": f"Note {number}." for number in range(3)})
    memory.refresh()
    away = folder.rename(folder.with_name("away"))
    if leaves_mount_point:
        folder.mkdir()
    (watch,) = memory.refresh().watches
    assert (watch.is_reachable, watch.is_stale, watch.left_out) == (False, True, [])
    away.replace(folder)
    again = memory.refresh()
    assert (again.imported.files, again.watches[0].is_stale, again.watches[0].files) == (0, False, 3)


def test_a_watch_whose_files_are_all_old_is_stale(memory, folder):
    write(folder, {"a.md": "Old."})
    os.utime(folder / "a.md", (time.time() - 50 * 86400,) * 2)
    assert memory.refresh().watches[0].is_stale
    write(folder, {"b.md": "New."})
    assert not memory.refresh().watches[0].is_stale


def links(memory):
    sql = "select a.name, relation, b.name from links join entities a on a.n = source join entities b on b.n = target"
    return set(memory._db.execute(sql))


def test_a_watched_vault_equals_an_imported_one_and_an_imported_one_is_not_doubled(memory, folder, tmp_path, new_store):
    daily = "- [ ] Stretch\nSaw [[Garden]] and [[a/Index]]."
    write(folder, {"Garden.md": GARDEN, "Index.md": "The top.", "a/Index.md": "The top.", "1.md": daily, "2.md": daily})
    memory.refresh()
    with Memory(shutil.copy(new_store, tmp_path / "other.db")) as other:
        other.import_file(folder)
        assert [named(other, one) for one in ("note", "task")] == [named(memory, one) for one in ("note", "task")]
        assert links(other) == links(memory)
        (folder / "Garden.md").rename(folder / "Beds.md")
        other.watches.add(folder)
        assert other.refresh().imported.files == 1
        assert (named(other, "note"), len(ids(other, "task"))) == (["1", "2", "Beds", "Index", "Index"], 4)


def test_what_was_undone_stays_out_after_a_touch_a_rename_and_a_new_watch(memory, folder):
    write(folder, {"Garden.md": GARDEN})
    memory.undo(memory.refresh().imported.change_ids)
    (folder / "Garden.md").touch()
    memory.refresh()
    (folder / "Garden.md").rename(folder / "Beds.md")
    memory.refresh()
    memory.watches.remove(folder)
    memory.watches.add(folder)
    assert memory.refresh().watches[0].counts == {"undone": 1}
    assert ids(memory, "note") == ids(memory, "task") == []
    memory.import_file(folder)
    assert memory.watches.list().items[0].counts == {}


def test_a_note_whose_rename_was_undone_takes_its_tasks_along_when_it_is_edited(memory, folder):
    write(folder, {"Garden.md": GARDEN})
    memory.refresh()
    (folder / "Garden.md").rename(folder / "Beds.md")
    memory.undo(memory.refresh().imported.change_ids)
    write(folder, {"Beds.md": f"{GARDEN}More."})
    memory.refresh()
    assert links(memory) == {("Order seeds", "listed_in", "Beds"), ("Mend the gate", "listed_in", "Beds")}


def test_a_transcript_that_grows_without_a_turn_makes_no_change(memory, folder):
    write(folder, {"s1.jsonl": turns("Hello", "Hi")})
    memory.refresh()
    write(folder, {"s1.jsonl": turns("Hello", "Hi") + '{"type": "progress"}\n'})
    assert (memory.refresh().watches[0].files, memory.changes().total) == (1, 1)
    write(folder, {"s1.jsonl": turns("Hello", "Hi") + '{"type": "ai-title", "aiTitle": "Greetings"}\n'})
    memory.refresh()
    assert named(memory, "conversation") == ["Greetings"]


def test_undone_rows_stay_out_of_a_file_that_grows(memory, folder):
    header = "entity_type,name\n"
    write(folder, {"chat.jsonl": turns("Secret plan", "Noted"), "people.csv": f"{header}contact,Ana Ruiz\n"})
    memory.undo(memory.refresh().imported.change_ids)
    write(folder, {"chat.jsonl": turns("Secret plan", "Noted") + '{"type": "progress"}\n'})
    assert memory.refresh().imported.files == 0
    write(folder, {"chat.jsonl": turns("Secret plan", "Noted", "Hello", "Hi")})
    write(folder, {"people.csv": f"{header}contact,Ana Ruiz\ncontact,Bo Lind\n"})
    memory.refresh()
    assert [named(memory, one) for one in ("message", "conversation", "contact")] == [
        ["Hello", "Hi"], ["Hello"], ["Bo Lind"]
    ]  # fmt: skip


def test_an_erased_note_stays_out_and_its_name_is_kept_nowhere(memory, folder):
    write(folder, {"Quillon Marsh.md": GARDEN, "quillon_marsh_scan.pdf": "%PDF-1.4 torn", "b.md": "Other."})
    memory.refresh()
    memory.erase("Quillon Marsh")
    for file in folder.iterdir():
        file.touch()
    memory.refresh()
    write(folder, {"Quillon Marsh.md": f"{GARDEN}More."})
    memory.refresh()
    (folder / "Quillon Marsh.md").rename(folder / "Other name.md")
    memory.refresh()
    write(folder, {"Other name.md": f"{GARDEN}And more."})
    memory.refresh()
    assert (named(memory, "note"), left_out(memory)) == (["b"], {})
    assert not memory._db.value("select count(*) from settings where value like '%Quillon%'")


def test_an_erase_ends_a_watch_that_bears_the_name_and_says_so(memory, folder, put):
    (own := folder.with_name("Quillon Marsh")).mkdir()
    memory.watches.add(own)
    assert "ended 1 watch" in memory.erase(put("contact", name="Quillon Marsh")).summary
    assert [one.path for one in memory.watches.list().items] == [str(folder)]


def test_an_erased_task_stays_out_of_its_renamed_note(memory, folder):
    write(folder, {"Garden.md": GARDEN})
    memory.refresh()
    memory.erase("Order seeds")
    (folder / "Garden.md").rename(folder / "Beds.md")
    memory.refresh()
    write(folder, {"Beds.md": f"{GARDEN}More."})
    memory.refresh()
    assert (named(memory, "note"), named(memory, "task")) == (["Beds"], ["Mend the gate"])


def test_a_transcript_is_masked_its_bytes_are_not_kept_and_an_erased_turn_stays_out(memory, folder):
    write(folder, {"site/s1.jsonl": turns(f"Please deploy the site today with this key {KEY}", "Done with it")})
    memory.refresh()
    assert not memory._db.value("select count(*) from payloads where instr(body, ?)", (KEY[:14],))
    assert not memory.sources().items[0].has_bytes
    memory.erase("Done with it")
    write(folder, {"site/s1.jsonl": turns(f"Please deploy the site today with this key {KEY}", "Done with it", "Bye")})
    memory.refresh()
    assert named(memory, "message") == ["Bye", "Please deploy the site today with this key [secret]"]
    assert memory.verify().ok


def test_a_turn_that_a_hook_stored_is_stored_once(memory, folder):
    said = [f"Use {KEY}", "Done"]
    with closing(Chats(memory.path, ["claude-code"])) as chats:
        for speaker, text in zip(("user", "assistant"), said, strict=True):
            chats.keep(Turn("claude-code:s1", speaker, text))
            chats.catch_up()
    for more in ([], ["Bye"]):
        write(folder, {"s1.jsonl": turns(*said, *more)})
        assert memory.refresh().watches[0].counts == {}
        assert named(memory, "message") == [*more, "Done", "Use [secret]"]
    assert len(ids(memory, "conversation")) == 1


def test_a_chat_in_an_excluded_folder_is_left_out_while_that_is_excluded(memory, folder):
    memory.settings.update(excluded_folders=["/work/private"])
    write(folder, {"s1.jsonl": turns("Hush", "Yes", cwd="/work/private/deep")})
    memory.refresh()
    assert (ids(memory, "message"), left_out(memory)) == ([], {"s1.jsonl": "excluded"})
    memory.settings.update(excluded_folders=None)
    assert memory.refresh().imported.created == 2


def test_two_refreshes_at_once_import_each_file_once(memory, folder):
    write(folder, {f"{number}.md": f"Note {number}." for number in range(20)})
    with Memory(memory.path) as other:
        thread = threading.Thread(target=other.refresh)
        thread.start()
        memory.refresh()
        thread.join()
    assert memory.changes(kind="import").total == 20


def test_one_file_can_be_watched_with_options(memory, tmp_path):
    for rows in ("Dune\n", "Dune\nEmma\n"):
        write(tmp_path, {"books.csv": f"title\n{rows}"})
        memory.watches.add(tmp_path / "books.csv", entity_type="book")
        memory.refresh()
    assert (named(memory, "book"), memory.watches.list().total) == (["Dune", "Emma"], 1)


def test_folders_of_one_name_keep_their_notes_apart(memory, folder, tmp_path):
    write(tmp_path, {"Notes/todo.md": "Paint the hall.", "work/Notes/todo.md": "Send invoices by Friday."})
    memory.watches.add(tmp_path / "work" / "Notes")
    assert memory.refresh().imported.created == 2


def test_bad_watches_and_agents_are_refused(memory, agent, folder):
    (folder / "sub").mkdir()
    for code, call in (
        ("no_file", lambda: memory.watches.add(folder / "none")),
        ("watch_overlaps", lambda: memory.watches.add(folder / "sub")),
        ("bad_argument", lambda: memory.watches.add(folder, dayfirst=True)),
        ("bad_argument", lambda: memory.watches.add(memory.path)),
        ("bad_argument", lambda: memory.refresh(wait=-1)),
        ("no_watch", lambda: memory.watches.remove(folder / "sub")),
        ("owner_only", lambda: agent.watches.add(folder)),
        ("owner_only", lambda: agent.watches.remove(folder)),
        ("owner_only", agent.watches.list),
        ("owner_only", agent.refresh),
    ):
        with pytest.raises(NeotomaError) as refused:
            call()
        assert refused.value.code == code
