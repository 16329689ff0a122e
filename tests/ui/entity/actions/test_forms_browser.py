"""Types as people do: with Tab or a click elsewhere, and never with Enter."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def trip(memory, put):
    """A type with every kind of field, and more projects than any list would offer."""
    memory.schemas.apply(memory.schemas.plan_create("trip", "A journey.", "name"))
    for name, definition in {
        "tags": {"field_type": "text", "is_list": True},
        "email": {"field_type": "email", "is_list": True},
        "phone": {"field_type": "phone"},
        "cost": {"field_type": "decimal"},
        "booked": {"field_type": "date"},
        "start": {"field_type": "datetime"},
        "mode": {"field_type": "choice", "choices": ["rail", "air"]},
        "paid": {"field_type": "boolean"},
        "project": {"field_type": "ref", "targets": ["project"]},
        "guests": {"field_type": "ref", "targets": ["contact"], "is_list": True},
        "legs": {"field_type": "json"},
    }.items():
        memory.schemas.apply(memory.schemas.plan_add("trip", name, **definition))
    memory.store([{"entity_type": "project", "name": f"Plan {n}"} for n in range(60)])
    return {
        name: put(kind, name=name) for kind, name in [("project", "Kitchen"), ("contact", "Ada"), ("contact", "Bo")]
    }


def settle(page):
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")


def write(page, label, typed):
    """Click into a box and type over what it holds."""
    page.get_by_role("textbox", name=label, exact=True).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(typed)


def choose(page, label, option):
    settle(page)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def press(page, button, answer):
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.locator(".notice", has_text=answer)).to_be_visible()
    settle(page)


def add(page, memory, trip):
    page.goto("/browse?type=trip&do=add")
    choose(page, "Mode", "rail")
    page.keyboard.type("air")
    expect(page.get_by_role("combobox", name="Mode")).to_have_value("rail")
    choose(page, "Paid", "No")
    write(page, "Name", "Oslo")
    for typed in ("north\nwinter", "desk@example.com, inn@example.com", "+47 22 00 00 00", "1,200.50", "3 Jan 2027"):
        page.keyboard.press("Tab")
        page.keyboard.insert_text(typed)
    write(page, "Start", "2027-02-31 09:00")
    write(page, "Legs", '{"out": [1, 2]}')
    write(page, "Project", "kitchen")
    write(page, "Guests", "Ada\nCy")
    press(page, "Add", "no such day")
    assert memory.find("trip").total == 0
    write(page, "Start", "2027-02-27 09:00")
    press(page, "Add", "Added Oslo. Created the contact Cy.")
    assert memory.get("Oslo").fields == {
        "name": "Oslo",
        "tags": ["north", "winter"],
        "email": ["desk@example.com", "inn@example.com"],
        "phone": "+47 22 00 00 00",
        "cost": "1200.50",
        "booked": "2027-01-03",
        "start": "2027-02-27T09:00:00Z",
        "mode": "rail",
        "paid": False,
        "project": trip["Kitchen"],
        "guests": [trip["Ada"], memory.get("Cy").id],
        "legs": {"out": [1, 2]},
    }


def edit_while_an_agent_writes(page, memory, agent):
    page.get_by_role("link", name="Oslo").click()
    page.get_by_role("link", name="Edit", exact=True).click()
    write(page, "Cost", "900")
    write(page, "Project", "Plan 5")
    choose(page, "Project: which one?", "Plan 59")
    write(page, "Tags", "north\nfjord")
    agent.store({"entity_type": "trip", "name": "Oslo", "cost": "1000", "tags": ["ferry"], "mode": "air"})
    press(page, "Save", "the cost became 1,000")
    press(page, "Save mine", "Saved your edit of tags, cost, project.")
    oslo = memory.get("Oslo")
    assert (oslo.fields["cost"], oslo.fields["mode"], oslo.names[oslo.fields["project"]]) == ("900", "air", "Plan 59")
    assert set(oslo.fields["tags"]) == {"north", "fjord", "ferry"}


def correct_and_link(page, memory, trip):
    page.get_by_title("Trace Email").click()
    page.locator('.neotoma a[href*="do=correct"][href*="field=email"]').click()
    write(page, "Email", "new@example.com")
    press(page, "Correct and pin", "Corrected the email to new@example.com")
    assert memory.get("Oslo").fields["email"] == ["new@example.com"]

    page.get_by_role("link", name="Link", exact=True).click()
    choose(page, "Relation", "another relation")
    write(page, "Its name", "paid by")
    write(page, "Link to", "Bo")
    press(page, "Link", "Linked: paid by → Bo.")
    assert [one.id for one in memory.related("Oslo", relation="paid_by").items] == [trip["Bo"]]


def change_settings(page, memory):
    page.get_by_role("link", name="Settings").click()
    write(page, "Address", "http://localhost:11434/v1")
    page.keyboard.press("Tab")
    page.keyboard.insert_text("small")
    page.get_by_role("button", name="Save the model").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    settle(page)
    page.get_by_label("Fewest entities").fill("7")
    page.get_by_role("heading", name="Promotion rule").click()
    for _ in range(200):
        if (saved := memory.settings.get()).promote_min_entities == 7:
            break
        page.wait_for_timeout(100)
    assert (saved.llm_url, saved.llm_model, saved.promote_min_entities) == ("http://localhost:11434/v1", "small", 7)


def test_every_form_saves_what_it_shows(page, memory, agent, trip):
    add(page, memory, trip)
    edit_while_an_agent_writes(page, memory, agent)
    correct_and_link(page, memory, trip)
    change_settings(page, memory)
