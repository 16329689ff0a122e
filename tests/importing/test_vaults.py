"""A vault's wikilinks, tasks and names survive its import, in any order and on every later one."""

import io
import itertools
import zipfile

import pytest

from neotoma_core import Memory, NeedsChoice
from neotoma_core.importers.notes import prose

BOOK = """Name,Email,Nickname
Władysław Zięba,w@example.com,Władek
Dr Noor El Amrani,noor@example.com,
Ida Lund,ida@example.com,
Ida Lund,lund@example.com,
Teo Brandt,teo@example.com,
"""
VAULT = {
    "Folk/Władek Zięba.md": "---\naliases:\n  - Beekeeper\n---\n## Hives\nHas twelve.",
    "Folk/Teo Brandt.md": "Lends the trailer.",
    "Plans/Orchard.md": '---\nadviser: "[[Noor El Amrani]]"\nhelpers: [[Teo Brandt]]\n---\n# The orchard\n- [ ] Prune',
    "Plans/Ideas.md": "Cider.",
    "Old/Ideas.md": "Perry.",
    "Monday.md": "[[Beekeeper|He]] ![[plot.png]] [[Plans/Ideas#Drinks]] [[Nobody]]\n- [ ] Ring [[teo brandt|Teo]]",
    "Tuesday.md": "[[Ida Lund]] has [[Ideas]]. `[[Teo Brandt]]`\n```\n[[Orchard]]\n- [ ] Code\n```\n\n    [[Orchard]]",
    "Friday.md": "| who |\n|---|\n| [[Władek\\|W]] [[../Plans/Orchard.md#^a1]] |",
}


def bring(memory, notes):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in notes.items():
            archive.writestr(name, text)
    return memory.import_file("vault.zip", content=buffer.getvalue())


def bring_book(memory):
    return memory.import_file("book.csv", "contact", content=BOOK.encode())


def links(memory):
    return {
        (one.name, link.relation, other.type, other.name)
        for kind in ("note", "task")
        for one in memory.find(kind, limit=None).items
        for other in memory.related(one.id).items
        for link in other.links
        if link.from_id == one.id
    }


def tasks(memory):
    return {one.id: one.fields for one in memory.find("task", limit=None).items}


def add_project(memory):
    memory.store([{"entity_type": "project", "name": "The Orchard"}])


@pytest.mark.parametrize("steps", [*itertools.permutations([lambda one: bring(one, VAULT), bring_book, add_project])])
def test_links_are_the_same_in_any_order_and_none_is_guessed(memory, steps):
    for step in steps:
        step(memory)
    assert links(memory) == {
        ("Władek Zięba", "about", "contact", "Władysław Zięba"),
        ("Teo Brandt", "about", "contact", "Teo Brandt"),
        ("The orchard", "about", "project", "The Orchard"),
        ("The orchard", "links_to", "contact", "Dr Noor El Amrani"),
        ("The orchard", "links_to", "contact", "Teo Brandt"),
        ("The orchard", "links_to", "note", "Teo Brandt"),
        ("Prune", "listed_in", "note", "The orchard"),
        ("Monday", "links_to", "note", "Władek Zięba"),
        ("Monday", "links_to", "contact", "Władysław Zięba"),
        ("Monday", "links_to", "note", "Ideas"),
        ("Monday", "links_to", "note", "Teo Brandt"),
        ("Monday", "links_to", "contact", "Teo Brandt"),
        ("Ring Teo", "listed_in", "note", "Monday"),
        ("Ring Teo", "links_to", "note", "Teo Brandt"),
        ("Ring Teo", "links_to", "contact", "Teo Brandt"),
        ("Friday", "links_to", "contact", "Władysław Zięba"),
        ("Friday", "links_to", "note", "The orchard"),
        ("Friday", "links_to", "project", "The Orchard"),
    }
    assert memory.find("contact").total == 5
    assert memory.verify().ok


def test_name_or_alias_gives_the_person_and_not_their_note(memory):
    bring(memory, VAULT)
    bring_book(memory)
    assert [memory.get(name).type for name in ("Teo Brandt", "note:Teo Brandt")] == ["contact", "note"]
    assert memory.get("Beekeeper").name == memory.get("Władek").name == "Władysław Zięba"
    with pytest.raises(NeedsChoice):
        memory.get("Ida Lund")


def test_links_follow_a_namesake_a_rename_and_their_undo(memory, put):
    bring(memory, {"Day.md": "Met [[Ida Lund]]."})
    first = put("contact", name="Ida Lund", email="ida@example.com")
    linked = {("Day", "links_to", "contact", "Ida Lund")}
    assert links(memory) == linked
    put("contact", name="Ida Lund", email="lund@example.com")
    assert links(memory) == set()
    renamed = memory.correct(first, "name", "Ida Berg")
    assert links(memory) == linked
    assert memory.related(first).total == 0
    memory.undo(renamed.change_id)
    assert links(memory) == set()
    memory.delete(first)
    assert links(memory) == linked
    assert memory.verify().ok


def test_unlinked_note_stays_apart_until_that_is_undone(memory):
    bring_book(memory)
    bring(memory, {"Teo Brandt.md": "The painter.", "Day.md": "[[Teo Brandt]]"})
    before = links(memory)
    unlinked = memory.unlink("note:Teo Brandt", "about", "contact:Teo Brandt")
    assert links(memory) == {("Day", "links_to", "note", "Teo Brandt")}
    assert memory.verify().ok
    memory.undo(unlinked.change_id)
    assert links(memory) == before


def test_removed_wikilink_ends_its_link(memory):
    bring_book(memory)
    bring(memory, {"Day.md": "Saw [[Teo Brandt]]."})
    bring(memory, {"Day.md": "Saw [[Władek]]."})
    assert links(memory) == {("Day", "links_to", "contact", "Władysław Zięba")}


def test_wikilink_in_a_ref_starts_no_entity(memory, put):
    bring_book(memory)
    known, unknown = (put("task", title=name, assignee=f"[[{name}]]") for name in ("Teo Brandt", "Nobody"))
    assert memory.get(known).fields["assignee"] == memory.get("contact:Teo Brandt").id
    assert memory.get(unknown).preserved == {"assignee": "[[Nobody]]"}


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("- [ ] Prune 📅 2027-02-01", {"due_date": "2027-02-01"}),
        ("* [X] Prune ✅ 2027-02-02 ^a1", {"status": "done", "other_details": "Completion: 2027-02-02"}),
        ("1. [-] Prune [due:: 2027-02-01]", {"status": "cancelled", "due_date": "2027-02-01"}),
        ("> - [/] Prune (due:: 2027-02-01)", {"status": "in_progress", "due_date": "2027-02-01"}),
        ("- Trees\n\t- [ ] Prune ⏫ #garden", {"priority": "high", "tags": ["garden"]}),
        ("- [ ] Prune 🔁 every year 🗓️ 2027-02-01", {"due_date": "2027-02-01", "other_details": "Repeat: every year"}),
        ("- [ ] Prune\n- [ ] \n- [i] A remark\n- [x](https://example.com)", {}),
    ],
)
def test_checkbox_is_a_task_with_its_state_and_dates(memory, line, fields):
    bring(memory, {"Plan.md": line})
    [task] = tasks(memory).values()
    assert task == {"title": "Prune", "status": "open", "external_id": task["external_id"]} | fields


def test_task_traces_to_its_line(memory):
    bring(memory, {"Plan.md": "---\r\ntags: a\r\n---\r\n\r\n# Plan\r\n- [ ] Prune 📅 2027-02-01\r\nMore"})
    assert "line 6" in memory.why("Prune", "due_date").model_dump_json()


def test_ticked_moved_and_redated_lines_update_their_tasks(memory):
    bring(memory, {"A.md": "- [ ] Prune 📅 2027-02-01\n- [ ] Mow", "B.md": "Lawn\n- [ ] Mow"})
    prune, mow_a, mow_b = tasks(memory)
    bring(memory, {"A.md": "- [x] Mow\n- [ ] Prune 📅 2027-03-01", "B.md": "Lawn\n- [ ] Mow"})
    now = tasks(memory)
    assert (now[prune]["due_date"], now[mow_a]["status"], now[mow_b]["status"]) == ("2027-03-01", "done", "open")
    for home, notes in (
        ("B", {"A.md": "- [ ] Mow", "B.md": "Lawn\n- [ ] Mow\n- [ ] Prune"}),
        ("A", {"A.md": "- [ ] Mow\n- [ ] Prune", "B.md": "Lawn\n- [ ] Mow"}),
    ):
        bring(memory, notes)
        now = tasks(memory)
        assert list(now) == [prune, mow_a, mow_b]
        assert ("due_date" in now[prune], now[mow_a]["status"]) == (False, "open")
        assert [one.name for one in memory.related(prune).items] == [home]
    assert memory.verify().ok


def test_next_turn_of_a_repeating_task_is_a_new_task(memory):
    bring(memory, {"A.md": "- [ ] Mow 📅 2027-05-01"})
    [first] = tasks(memory)
    bring(memory, {"A.md": "- [ ] Mow 📅 2027-05-08\n- [x] Mow 📅 2027-05-01"})
    states = [(key == first, one["status"], one["due_date"]) for key, one in tasks(memory).items()]
    assert states == [(True, "done", "2027-05-01"), (False, "open", "2027-05-08")]


def test_unchanged_line_leaves_what_an_agent_wrote(memory, agent):
    bring(memory, {"A.md": "- [ ] Mow"})
    agent.store([{"entity_type": "task", "title": "Mow", "status": "done", "due_date": "2027-05-01"}])
    bring(memory, {"A.md": "Soon:\n- [ ] Mow"})
    assert [(one["status"], one["due_date"]) for one in tasks(memory).values()] == [("done", "2027-05-01")]


def test_note_that_comes_alone_keeps_its_tasks(memory):
    bring(memory, {"Plans/A.md": "What the lawn needs this spring:\n- [ ] Mow"})
    memory.import_file("A.md", content=b"What the lawn needs this spring:\n- [x] Mow")
    assert [one["status"] for one in tasks(memory).values()] == ["done"]


def test_vault_from_before_tasks_were_read_gains_them_once(tmp_path, monkeypatch):
    with Memory(tmp_path / "old.db") as memory:
        with monkeypatch.context() as earlier:
            earlier.setattr(prose, "tasks_in", lambda *_: ())
            bring(memory, VAULT)
        assert not bring(memory, VAULT).repeated
        assert bring(memory, VAULT).repeated
        assert (memory.find("note").total, memory.find("task").total) == (len(VAULT), 2)


@pytest.mark.parametrize(
    ("text", "title"),
    [("## Gifts\nTea", "Ida"), ("Tea\n# Gifts", "Ida"), ("\n# Gifts\nTea", "Gifts"), ("# For [[Teo]]", "For Teo")],
)
def test_only_a_leading_first_level_heading_is_the_title(memory, text, title):
    bring(memory, {"Ida.md": text})
    assert [one.name for one in memory.find("note").items] == [title]
