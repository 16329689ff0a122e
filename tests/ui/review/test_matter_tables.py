import re

import pytest

from neotoma_core.ui.review.matters import counting, table


@pytest.fixture
def obvious(put):
    put("contact", name="Ada", aa="1", bb="2", cc="3", once="x"), put("contact", name="Bo", aa="4", bb="5", cc="6")


def pending(memory):
    return [card.field for card in memory.review.pending().items]


def count(page):
    return re.findall(r'Review<span class="count"[^>]*>(\d+)', page.markup)


def test_ticked_rows_share_a_preview_and_are_undone_together_or_alone(visit, memory, obvious):
    page = visit("/review")
    assert "6 values convert" in page.text
    page.app.checkbox[1].uncheck()
    assert "4 values convert" in page.run().text
    assert "Approved 2 suggestions" in page.press("Approve 2").text
    assert pending(memory) == ["bb", "once"]
    page.press("Undo").press("Tick all").press("Approve 3")
    history = visit("/review?view=history")
    [one for one in history.app.button if one.key.startswith("history-undo")][1].click()
    history.run()
    assert pending(memory) == ["bb", "once"]
    history.press("Undo all 2")
    assert pending(memory) == ["aa", "bb", "cc", "once"]


def test_a_press_decides_only_what_was_shown_and_names_what_it_could_not(visit, memory, obvious, put):
    page = visit("/review")
    put("contact", name="Cy", bb="many", once="y")
    shown = page.press("Approve 3").text
    assert "Not decided: Add the field bb to contact. This suggestion is stale" in shown
    assert pending(memory) == ["bb", "once"]


def test_a_long_table_decides_only_the_rows_on_show(visit, memory, obvious, monkeypatch):
    monkeypatch.setattr(table, "_SHORT_ROWS", 2)
    visit("/review").press("Reject 2")
    assert pending(memory) == ["cc", "once"]


def test_payees_take_a_name_and_a_category_in_their_rows(visit, memory, put):
    lines = [put("transaction", description=f"{name} {n}") for name in ("NORVIK", "ZELLMAN") for n in (412, 7731)]
    page = visit("/review")
    page.widget("text_input", "Name").set_value("Norvik Foods")
    page.widget("text_input", "Category").set_value("Groceries")
    page.press("File 2")
    filed = [(*one.names.values(), one.fields.get("category")) for one in map(memory.get, lines[::2])]
    assert filed == [("Norvik Foods", "Groceries"), ("Zellman", None)]


def test_a_row_opens_as_a_card_and_leads_back_to_its_table(visit, memory, obvious):
    link = next(one for one in visit("/review").links if memory.review.get("bb").id in one)
    page = visit(f"/review{link}").set("text_input", "Name", "size").press("Promote")
    assert memory.get("Ada").fields["size"] == 2
    assert "These only add to the schema" in page.text


def test_a_one_off_field_is_out_of_sight_and_of_every_count_until_it_recurs(visit, put):
    put("contact", name="Ada", once="x")
    page = visit("/review")
    assert "Nothing to review1 one-off field waits" in page.text
    assert (count(page), "Nothing waits" in visit("/").text) == ([], True)
    assert "Add the field once" in visit(next(one for one in page.links if "one-offs" in one)).text
    put("contact", name="Bo", once="y")
    home = visit("/")
    assert (count(home), "See all 1 Add the field once" in home.text) == (["1"], True)


@pytest.mark.parametrize("large", [1, 5_000])
def test_the_navigation_is_counted_outside_the_page_and_once_for_a_state(visit, memory, obvious, monkeypatch, large):
    monkeypatch.setattr(counting, "LARGE", large)
    page = visit("/filing")
    (counter := counting._STORES[memory.path].counter).join()
    assert count(page.run()) == ["1"]
    assert counting._STORES[memory.path].counter is counter


def test_duplicates_facts_writes_and_rules_are_each_one_table(visit, memory, agent, put):
    for name in ("Maria Lindqvist", "Maria Lindquist", "Jon Aas", "Jon Aas"):
        put("contact", entity_id="new", name=name)
    put("contact", name="Ines Mora", role="Clerk", observed_at="2020-01-01")
    put("transaction", description="KIOSK", amount=-3), put("transaction", description="PLUMBER", amount=-90)
    text = put("message", speaker="user", text="Ines is a pilot now, at 4 Elm Road.")
    fact = {"kind": "fact", "entities": ["Ines Mora"], "source": text}
    facts = [
        fact | {"field": key, "value": one, "quote": one} for key, one in (("role", "pilot"), ("address", "Elm Road"))
    ]
    rules = [
        {"kind": "filing", "where": [f"description:{one}"], "set": {"category": one}} for one in ("Kiosk", "Plumber")
    ]
    agent.review.propose_all(facts + rules)
    memory.agents.set("assistant", access="review")
    (
        agent.store({"entity_type": "task", "title": "Buy toner"}),
        agent.store({"entity_type": "task", "title": "Ring Jon"}),
    )
    for matter, shown, button in (
        ("writes:assistant", "Buy toner", "Approve 2"),
        ("duplicates:contact", "Maria Lindquist", "Merge 1"),
        ("facts", 'in place of "Clerk"', "Record 2"),
        ("rules", "From assistant PLUMBER", "Approve 2"),
    ):
        page = visit(f"/review?matter={matter}")
        assert shown in page.text
        page.press(button)
    assert [card.title for card in memory.review.pending().items] == ['Merge "Maria Lindquist" into "Maria Lindqvist"']
    assert (memory.get("Ines Mora").fields["role"], memory.find("task").total) == ("pilot", 2)
    assert memory.find("transaction", {"category": "Kiosk"}).total == 1
