import pytest

HOSTILE = "**b** <img src=x>"


@pytest.fixture
def ada(put):
    return put("contact", name="Ada", role="CTO", met="2024-03-05")


def test_a_type_shows_its_fields_identity_and_downloads(visit, ada):
    page = visit("/schemas")
    assert "Matched by, in order external_id, email" in page.text
    assert "/schemas?type=contact&do=retire&field=role" in page.links
    assert [one.proto.label for one in page.app.get("download_button")] == ["Schema file", "JSON Schema"]


def test_an_added_field_is_previewed_logged_with_its_reason_and_undone(visit, memory, ada):
    before, page = memory.digest(), visit("/schemas?type=contact&do=add")
    page.set("text_input", "Name", "met").set("selectbox", "Field type", "date")
    assert "1 new timeline event" in page.text
    page.set("text_input", "Description", HOSTILE).set("text_input", "Reason", HOSTILE).press("Apply")
    assert memory.get(ada).fields["met"] == "2024-03-05"
    assert f" · {HOSTILE} Added met (date)" in page.text
    assert "<img" not in page.markup
    assert "Version 2 undone" in page.press("Undo").text
    assert memory.digest() == before


def test_a_retype_shows_what_would_not_convert_and_a_rename_keeps_values(visit, memory, ada):
    page = visit("/schemas?type=contact&do=change&field=role")
    assert "nothing to apply yet" in page.press("Apply").text
    assert "1 would not convert" in page.set("selectbox", "Field type", "integer").text
    page.set("selectbox", "Field type", "text").set("text_input", "Name", "post").press("Apply")
    assert memory.get(ada).fields["post"] == "CTO"


def test_a_retired_field_comes_back_with_a_rollback(visit, memory, ada):
    page = visit("/schemas?type=contact&do=retire&field=role")
    assert "role CTO role CTO preserved" in page.text
    [back] = [link for link in page.press("Apply").links if "rollback" in link]
    assert memory.get(ada).preserved["role"] == "CTO"
    assert "Last decision" not in visit("/review").text
    visit(back).press("Apply")
    assert memory.get(ada).fields["role"] == "CTO"


def test_a_type_is_created_and_taken_back(visit, memory):
    page = visit("/schemas?do=create")
    assert "There is a type task already" in page.set("text_input", "Name", "task").text
    assert "Created the type recipe" in page.set("text_input", "Name", "Recipe").press("Apply").text
    assert memory.schemas.show("recipe").version == 1
    assert "Start again" not in page.press("Undo").text
    assert "recipe" not in [one.name for one in memory.schemas.list().items]


def test_a_plan_is_not_applied_to_a_schema_that_has_changed_meanwhile(visit, memory, ada):
    page = visit("/schemas?type=contact&do=rollback&version=1")
    memory.review.approve("met")
    page.run()
    memory.schemas.apply(memory.schemas.plan_add("contact", "hat"))
    assert "Retired hat" in page.press("Apply").text
    assert memory.schemas.show("contact").version == 3


def test_a_field_and_a_type_are_folded_into_another(visit, memory, ada, put):
    page = visit("/schemas?type=contact&do=fold&field=role")
    assert "Choose what to fold it into" in page.press("Apply").text
    page.set("selectbox", "Into the field", "notes").press("Apply")
    assert memory.get(ada).fields["notes"] == "CTO"
    memory.schemas.apply(memory.schemas.plan_create("lead"))
    put("lead", name="Ada")
    page = visit("/schemas?type=lead&do=fold-type").set("selectbox", "Into the type", "contact")
    assert "1 duplicate is merged" in page.text
    assert "Also written as lead" in page.press("Apply").text
