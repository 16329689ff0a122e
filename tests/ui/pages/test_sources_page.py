from datetime import UTC, datetime, timedelta

import pytest

from neotoma_core import Memory

PEOPLE = b"Name,Role\nAda Byron,Engineer\nBo Chen,Chef\n"
PREVIEW = "Preview the undo"


@pytest.fixture
def file(memory, put):
    put("contact", name="Ada Byron", role="Poet")
    memory.import_file("people.csv", "contact", content=PEOPLE)
    return memory.sources().items[0]


def task(writer, title):
    return writer.store({"entity_type": "task", "title": title})


def titles(memory):
    return sorted(one.name for one in memory.find("task").items)


def test_changes_link_to_their_entities_and_filter_by_actor_and_day(visit, agent, file):
    written = task(agent, "Pack")
    page = visit("/sources")
    assert "3 changes" in page.text
    assert {f"/entity?id={written.entities[0].id}", f"/sources?change={file.change_id}"} <= set(page.links)
    page.set("selectbox", "Who", "assistant")
    assert "Pack" in page.text
    assert "people.csv" not in page.text
    day = agent.changes().items[0].recorded_at.date()
    assert "1 change" in visit(f"/sources?actor=assistant&from={day}&to={day}").text
    assert "No change fits" in visit(f"/sources?from={day + timedelta(days=1)}").text


def test_a_file_links_to_its_timeline_and_is_not_read_to_draw_the_page(visit, file, monkeypatch):
    monkeypatch.setattr(Memory, "source_bytes", None)
    for address in ("/sources?view=files", f"/sources?source={file.id}"):
        page = visit(address)
        assert "CSV · 2 rows · 42 bytes" in page.text
        assert f"/timeline?source={file.id}" in page.links
        assert len(page.app.get("download_button")) == 1


def test_an_import_is_previewed_once_undone_and_brought_back(visit, memory, file, monkeypatch):
    previews, real, digest = [], Memory.preview_undo, memory.digest()
    monkeypatch.setattr(Memory, "preview_undo", lambda self, ids: previews.append(ids) or real(self, ids))
    page = visit(f"/sources?source={file.id}").press(PREVIEW).run().run()
    assert "1 entity disappears 1 entity changes" in page.text
    assert "Role Engineer → Poet" in page.text
    assert memory.digest() == digest
    page.press("Undo 1 change").run()
    assert previews == [[file.change_id]]
    assert "Undid: Imported people.csv" in page.text
    assert memory.find("contact").total == 1
    assert "This was undone" in visit(f"/sources?source={file.id}").text
    assert "Bo Chen Contact Comes back" in page.press(PREVIEW).text
    page.press("Undo 1 change")
    assert memory.digest() == digest
    assert memory.changes(kind="undo").total == 2


def test_the_undo_of_a_link_is_previewed_with_the_name_that_it_led_to(visit, memory, put):
    link = memory.link(put("contact", name="Ana"), "mentors", put("contact", name="Bo Lind"))
    assert "Ana Contact mentors Bo Lind → —" in visit(f"/sources?change={link.change_id}").press(PREVIEW).text


def test_a_cancelled_undo_writes_nothing(visit, memory, file):
    revision = memory.revision()
    assert "If you undo" not in visit(f"/sources?source={file.id}").press(PREVIEW).press("Cancel").text
    assert memory.revision() == revision


def test_undoing_an_agent_takes_only_what_was_previewed(visit, memory, agent):
    task(agent, "Before")
    first = task(agent, "Junk").change_id
    task(memory, "Mine")
    task(agent, "More junk")
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    page = visit(f"/sources?actor=assistant&start={first}&to={tomorrow}").press(PREVIEW)
    task(agent, "After")
    page.press("Undo 2 changes")
    assert titles(memory) == ["After", "Before", "Mine"]


def test_an_undo_whose_outcome_has_changed_asks_again(visit, memory, file, put):
    page = visit(f"/sources?source={file.id}").press(PREVIEW)
    put("contact", name="Bo Chen", notes="Met on Friday")
    assert "nothing was undone" in page.press("Undo 1 change").text
    assert "0 entities disappear 2 entities change" in page.text
    assert not memory.source(file.id).undone
    page.press("Undo 1 change")
    assert memory.source(file.id).undone


def test_a_blocked_undo_links_to_what_blocks_it(visit, memory, file):
    merge = memory.merge("Ada Byron", "Bo Chen").change_id
    page = visit(f"/sources?source={file.id}").press(PREVIEW)
    assert 'a later one (Merged "Bo Chen" into "Ada Byron") builds on it. Undo the later one first.' in page.text
    assert f"/sources?change={merge}" in page.links
    assert "chg_" not in page.text


def test_the_owners_own_words_are_not_reworded(visit, put):
    title = "pass --type, `neotoma changes` and [x](/settings)"
    put("task", title=title)
    assert f'Added the task "{title}"' in visit("/sources").text


def test_a_change_shows_the_values_that_it_wrote_and_no_others(visit, agent, put):
    put("contact", name="Ada", role="Poet")
    records = [{"name": "Ada", "role": "Engineer"}, *({"name": f"Guest {n}"} for n in range(24))]
    change = agent.store([{"entity_type": "contact", **record} for record in records]).change_id
    put("contact", name="Later")
    text = visit(f"/sources?change={change}").text
    assert "Role Poet → Engineer" in text
    assert "of 25" in text
    assert "Later" not in text
