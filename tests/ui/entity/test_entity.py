import re

import pytest

CARD = b"Name,Email,Birthday\nAda Byron,ADA@example.com,10 Dec 1985\n"


@pytest.fixture
def ada(put):
    put("contact", name="Ada", email=["a@example.com", "b@example.com"], role="Poet", observed_at="2024-01-01")
    return put("contact", name="Ada", role="Engineer", company="Looms", observed_at="2024-06-01T23:30:00Z")


@pytest.fixture
def press_and_undo(memory):
    """Press a button, check its receipt and its effect, and check that Undo brings the store back."""

    def press(page, button, receipt, has_worked):
        digest = memory.digest()
        assert receipt in page.press(button).text
        changes = memory.changes().total
        assert has_worked()
        assert "ent_" not in page.run().text
        assert memory.changes().total == changes
        assert "Undone: " in page.press("Undo").text
        assert not has_worked()
        assert memory.digest() == digest

    return press


def test_an_edit_saves_what_was_changed_and_pins_nothing(visit, memory, ada, press_and_undo):
    page = visit("/entity?id=Ada&do=edit")
    page.widget("text_input", "Name").set_value("Ada King")
    page.widget("text_area", "Email").set_value("b@example.com")
    after = memory.get(ada).model_copy(update={"name": "Ada King"})
    after.fields |= {"name": "Ada King", "email": ["b@example.com"]}
    press_and_undo(page, "Save", "Saved your edit of name, email.", lambda: memory.get(ada) == after)


@pytest.mark.parametrize(
    "record",
    [
        {
            "entity_type": "event",
            "title": " Call\nme ",
            "start": "2024-03-01T20:00:07Z",
            "end": "2024-03-02",
            "attendees": ["Bo"],
        },
        {"entity_type": "transaction", "description": "Rent", "amount": "-1250.10", "date": "2024-03-01"},
        {"entity_type": "task", "title": "Pack", "project": "Move"},
    ],
)
def test_an_untouched_form_writes_nothing(visit, memory, record):
    entity = memory.store(record).entities[0].id
    assert "Nothing was changed" in visit(f"/entity?id={entity}&do=edit").press("Save").text
    assert memory.changes().total == 1


def test_a_time_is_edited_in_the_owners_zone(visit, memory, put, monkeypatch):
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Asia/Tokyo")
    event = put("event", title="Call", start="2024-03-01T20:00:00Z")
    page = visit(f"/entity?id={event}&do=edit")
    assert page.widget("text_input", "Start").value == "2024-03-02 05:00"
    page.widget("text_input", "Start").set_value("2024-03-02 10:00")
    page.press("Save")
    assert memory.get(event).fields["start"] == "2024-03-02T01:00:00Z"


def test_a_correction_pins(visit, memory, ada, press_and_undo):
    page = visit(f"/entity?id={ada}&do=correct&field=role")
    page.widget("text_input", "Role").set_value("Countess")
    press_and_undo(page, "Correct and pin", "role to Countess, and pinned it", lambda: memory.get(ada).pinned)


def test_a_correction_that_does_not_fit_is_refused_in_place(visit, memory, put):
    rent = put("transaction", description="Rent", amount="1")
    page = visit(f"/entity?id={rent}&do=correct&field=amount")
    page.widget("text_input", "Amount").set_value("lots")
    assert "not a number" in page.press("Correct and pin").text
    assert memory.changes().total == 1


def test_a_pin_is_released(visit, memory, ada, press_and_undo):
    memory.correct(ada, "role", "Countess")
    page = visit(f"/entity?id={ada}&do=correct&field=role")
    press_and_undo(page, "Release the pin", "Released the role", lambda: not memory.get(ada).pinned)


def test_an_element_is_removed(visit, memory, ada, press_and_undo):
    page = visit(f"/entity?id={ada}&do=correct&field=email")
    page.set("selectbox", "Or take one out of the list", "a@example.com")
    press_and_undo(
        page, "Remove", "Removed a@example.com", lambda: memory.get(ada).fields["email"] == ["b@example.com"]
    )


def test_two_entities_are_linked(visit, memory, put, ada, press_and_undo):
    bo = put("contact", name="Bo")
    page = (
        visit(f"/entity?id={ada}&do=link").set("selectbox", "Relation", "related to").set("text_input", "Link to", "Bo")
    )
    press_and_undo(page, "Link", "Linked: related to → Bo.", lambda: memory.related(bo).total)


def test_a_link_is_ended_from_its_far_end(visit, memory, ada, press_and_undo):
    page = visit("/entity?id=Looms&do=unlink").set("selectbox", "Link to end", "Ada → company → Looms")
    press_and_undo(page, "Unlink", "Ended the link", lambda: "company" not in memory.get(ada).fields)


def test_unresolved_text_is_linked_everywhere(visit, memory, put, press_and_undo):
    shop = put("company", name="Amazon")
    first, _ = (put("transaction", amount=amount, counterparty="AMZN*2K4") for amount in ("1", "2"))
    link = next(link for link in visit(f"/entity?id={first}").links if "do=resolve" in link)
    page = visit("/entity" + link).set("text_input", "It means", "Amazon")
    press_and_undo(page, "Link the text", "now leads to Amazon", lambda: memory.related(shop).total == 2)


def test_a_duplicate_is_merged(visit, memory, put, ada, press_and_undo):
    twin = put("contact", name="Lady Lovelace")
    page = visit(f"/entity?id={ada}&do=merge").set("text_input", "The duplicate", "Lovelace")
    press_and_undo(page, "Merge them", "Merged Lady Lovelace into this one", lambda: memory.get(twin).id == ada)


def test_a_merged_id_leads_to_the_survivor(visit, memory, put, ada):
    memory.merge(ada, twin := put("contact", name="Ada L"))
    page = visit(f"/entity?id={twin}")
    assert "was merged into this one" in page.text
    assert "Role Engineer" in page.text


def test_observations_are_split_off(visit, memory, ada, press_and_undo):
    page = visit(f"/entity?id={ada}&do=split")
    page.set("multiselect", "Observations to move", page.widget("multiselect", "Observations to move").options[1:])
    receipt = "Split off 1 observation. Created the contact Ada."
    press_and_undo(page, "Move to a new entity", receipt, lambda: memory.find("contact").total == 2)


def test_an_entity_is_deleted_after_a_question(visit, memory, ada, press_and_undo):
    press_and_undo(
        visit(f"/entity?id={ada}&do=delete"), "Yes, delete it", "Deleted Ada.", lambda: memory.deleted().total
    )


def test_a_deleted_entity_is_restored(visit, memory, ada, press_and_undo):
    memory.delete(ada)
    press_and_undo(visit(f"/entity?id={ada}"), "Restore", "Restored Ada.", lambda: not memory.deleted().total)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("at=2024-05-31", "Role Poet"),
        ("at=2024-05-31&field=role", "Value Poet The value now: Engineer"),
        ("at=2024-06-01", "Role Engineer"),
        ("at=2023-01-01", "Nothing is known of it by 1 Jan 2023"),
        ("at=2024-06-01&clock=recorded", "Memory had not heard of it"),
        ("versus=2024-02-01", "Field 1 Feb 2024 Now Role Poet Engineer Company — Looms"),
        ("at=2024-02-01&versus=2024-07-01", "Field 1 Feb 2024 1 Jul 2024 Role Poet Engineer"),
        ("at=soon", "is not a date"),
        ("clock=sundial", "is not a clock"),
        ("do=wish", "is not one of"),
        ("do=correct&field=hat", "is not a field"),
    ],
)
def test_the_address_chooses_what_is_shown(visit, ada, query, words):
    assert words in visit(f"/entity?id={ada}&{query}").text


def test_the_chain_shows_a_conversion_and_links_to_its_origins(visit, memory):
    change = memory.import_file("card.csv", "contact", content=CARD).change_id
    page = visit("/entity?id=Ada+Byron&field=birthday")
    assert "“10 Dec 1985” → " in page.text
    assert "Schema Contact, version 1" in page.text
    file = memory.sources().items[0].id
    assert {f"/sources?source={file}", f"/sources?change={change}", "/sources?actor=owner"} <= set(page.links)


def test_many_preserved_values_are_folded_and_lists_are_laid_out(visit, put):
    entity = put("contact", name="Ada", **{f"odd {n:02}": ["x", f"y{n}"] for n in range(12)})
    folded = visit(f"/entity?id={entity}").text
    assert "odd 00 x y0 not a field" in folded
    assert "Show all 12 preserved values" in folded
    assert "odd 11 x y11" not in folded
    assert "odd 11 x y11" in visit(f"/entity?id={entity}&all=1").text


def test_a_long_story_still_traces_its_first_value(visit, memory):
    memory.store([{"entity_type": "contact", "name": "Ada", "role": f"Role {n}"} for n in range(150)])
    first = memory.observations("Ada").items[0].id
    page = visit(f"/entity?id=Ada&field=role&observation={first}")
    assert "Value Role 0 The value now: Role 149" in page.text
    assert "1–5 of 149" in page.text


def test_a_message_without_a_time_is_shown_where_it_was_observed(visit, memory, put):
    chat = {"role": "user", "conversation": put("conversation", title="Tiles")}
    memory.store([chat | {"content": f"Later {n}", "sent_at": f"2024-02-01T10:{n:02}Z"} for n in range(25)])
    first = memory.store(chat | {"content": "Opening", "observed_at": "2024-01-01"}).entities[0].id
    shown = visit(f"/entity?id={first}").text.partition("26 in all")[2]
    assert shown.index("Opening") < shown.index("Later 0")


def test_a_message_is_shown_on_its_page_of_the_chat(visit, memory, put):
    memory.settings.update(owner_id=put("contact", name="Ada"))
    line = {"entity_type": "message", "conversation": "Tea", "sent_at": "2024-01-01T10:00:00Z"}
    said = memory.store([line | {"speaker": ("Ada", "Bo", "user")[n % 3], "text": f"Line {n}."} for n in range(26)])
    assert "1–20 of 26" in visit("/entity?id=Tea").text
    page = visit(f"/entity?id={said.entities[22].id}")
    assert "21–26 of 26" in page.text
    assert page.markup.count('<li class="mine"') == 4
    assert '<li aria-current="true">' in page.markup


def test_no_link_stands_inside_another(visit, memory, ada):
    memory.import_file("card.csv", "contact", content=b"Name,Role,Hat\nAda,Countess,Tall\n")
    markup = visit(f"/entity?id={ada}&field=role").markup
    assert "Also said" in markup
    assert not re.search(r"<a [^>]*>(?:(?!</a>).)*<a ", markup)


def test_a_duplicate_is_found_by_a_part_of_its_name(visit, put, ada):
    put("contact", name="Augusta King")
    page = visit(f"/entity?id={ada}&do=merge").set("text_input", "The duplicate", "augu")
    assert page.widget("selectbox", "Matches").value.startswith("Augusta King")


def test_a_split_names_fields_and_cannot_take_everything(visit, ada):
    page = visit(f"/entity?id={ada}&do=split")
    page.set("multiselect", "Observations to move", page.widget("multiselect", "Observations to move").options)
    assert "Role: Poet" in page.text
    assert page.widget("button", "Move to a new entity").disabled


def test_a_type_without_a_schema_can_be_edited(visit, memory, put):
    wine = put("wine", name="Rioja", year=1999, shelf="top", grapes=["tempranillo"])
    page = visit(f"/entity?id={wine}&do=edit")
    page.widget("text_input", "Shelf").set_value("cellar")
    assert "does not fit" not in page.press("Save").text
    assert memory.get(wine).preserved == {"name": "Rioja", "year": 1999, "shelf": "cellar", "grapes": ["tempranillo"]}


def test_linked_namesakes_differ_by_date_and_amount(visit, put, ada):
    put("transaction", description="Rent", date="2024-03-01", amount="-1200.00", currency="EUR", counterparty=ada)
    assert "Rent 1 Mar 2024 · -1,200.00 EUR · counterparty" in visit(f"/entity?id={ada}").text


def test_deleting_also_leads_to_erasing(visit, ada):
    assert f"/settings?view=data&erase={ada}" in visit(f"/entity?id={ada}&do=delete").links


def test_a_rate_shows_the_value_in_force_before_the_coming_one(visit, put):
    put("rate", name="Lesson", amount=40, valid_from="2020-01-01")
    rate = put("rate", name="Lesson", amount=50, valid_from="2090-01-01")
    assert "In force 40 1 Jan 2020 31 Dec 2089 Coming 50 1 Jan 2090" in visit(f"/entity?id={rate}").text
