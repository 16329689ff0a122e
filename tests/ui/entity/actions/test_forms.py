import pytest


def fill(page, **typed):
    for label, value in typed.items():
        kind = "text_area" if any(box.label == label for box in page.app.text_area) else "text_input"
        page.widget(kind, label).set_value(value)
    return page


@pytest.fixture
def ada(put):
    return put("contact", name="Ada", email="ada@example.com", role="Poet", address="1 Mill Lane")


@pytest.mark.parametrize(("answer", "role"), [("Save mine", "Countess"), ("Keep theirs", "Engineer")])
def test_an_edit_that_meets_an_agents_write_asks_which_stands(visit, memory, agent, ada, answer, role):
    page = fill(visit(f"/entity?id={ada}&do=edit"), Role="Countess", Notes="Likes tea")
    agent.store({"entity_id": ada, "role": "Engineer", "address": "2 Pier Road"})
    revision = memory.revision()
    assert "the role became Engineer (written by " in page.press("Save").text
    assert memory.revision() == revision
    page.press(answer)
    fields = memory.get(ada).fields
    assert (fields["role"], fields["notes"], fields["address"]) == (role, "Likes tea", "2 Pier Road")


def test_a_correction_asks_again_when_an_agent_writes_again(visit, memory, agent, ada):
    page = fill(visit(f"/entity?id={ada}&do=correct&field=role"), Role="Countess")
    for role, button in (("Engineer", "Correct and pin"), ("Analyst", "Save mine")):
        agent.store({"entity_id": ada, "role": role})
        assert f"became {role}" in page.press(button).text
    assert "was not corrected" in page.press("Keep theirs").text
    assert memory.get(ada).pinned == []


def test_a_form_that_is_opened_again_starts_from_the_present(visit, agent, ada):
    page = visit(f"/entity?id={ada}&do=edit")
    page.app.query_params.pop("do")
    page.run()
    agent.store({"entity_id": ada, "role": "Engineer"})
    page.app.query_params["do"] = "edit"
    assert page.run().widget("text_input", "Role").value == "Engineer"


def test_a_receipt_does_not_claim_an_edit_that_the_field_ignores(visit, memory, put):
    memory.schemas.apply(memory.schemas.plan_change("contact", "role", merge="earliest"))
    page = fill(visit(f"/entity?id={put('contact', name='Bo', role='Poet')}&do=edit"), Role="Cook", Address="Pier")
    assert "Saved your edit of address. Not as you typed it: role." in page.press("Save").text


def test_a_receipt_does_not_claim_a_new_spelling_that_a_list_ignores(visit, memory, put):
    task = put("task", title="Paint", tags=["home"])
    assert "Not as you typed it: tags." in fill(visit(f"/entity?id={task}&do=edit"), Tags="Home").press("Save").text
    fill(visit(f"/entity?id={task}&do=correct&field=tags"), Tags="Home").press("Correct and pin")
    assert memory.get(task).fields["tags"] == ["Home"]


@pytest.mark.parametrize(
    ("entity_type", "label", "typed", "reason"),
    [
        ("event", "Start", "2027-02-31", "no such day"),
        ("event", "Start", "2027-03-01 25:00", "no such day or time"),
        ("task", "Due date", "03/04/2027", "may be 3 April or 4 March"),
        ("contact", "Email", "ada@example.com\nask Bo", "not an email address"),
        ("transaction", "Amount", "12,5", "not a number"),
    ],
)
def test_an_unreadable_value_is_refused_and_stays_in_the_form(visit, memory, entity_type, label, typed, reason):
    page = fill(visit(f"/browse?type={entity_type}&do=add"), **{label: typed}).press("Add")
    assert "Nothing was saved" in page.text
    assert reason in page.text
    assert typed in [box.value for box in (*page.app.text_input, *page.app.text_area)]
    assert memory.changes().total == 0


def test_a_filter_refuses_a_day_that_does_not_exist(visit, put):
    put("transaction", description="Rent", date="2027-02-28")
    assert "no such day" in fill(visit("/browse?type=transaction"), Value="2027-02-31").press("Add filter").text


@pytest.mark.parametrize(
    ("typed", "answer", "roles"),
    [
        ({"Name": "ada"}, "Add a new one", ["Poet", "Cook"]),
        ({"Name": "Ada"}, "The same one", ["Cook"]),
        ({"Name": "A. Byron", "Email": "ada@example.com"}, "Add a new one", ["Poet", "Cook"]),
    ],
)
def test_a_known_name_or_key_asks_whether_it_is_the_same_one(visit, memory, ada, typed, answer, roles):
    page = fill(visit("/browse?type=contact&do=add"), Role="Cook", **typed).press("Add")
    assert "role Poet" in page.text.partition("Would replace: ")[2]
    assert memory.changes().total == 1
    page.press(answer)
    assert [one.fields["role"] for one in memory.find("contact").items] == roles


def test_an_event_of_the_same_name_on_another_day_is_added_without_a_question(visit, put):
    put("event", title="Dentist", start="2027-03-01")
    page = fill(visit("/browse?type=event&do=add"), Title="Dentist", Start="2027-09-01")
    assert "Added Dentist" in page.press("Add").text


@pytest.mark.parametrize("typed", ["Kit", "Kitchn"])
def test_a_part_of_a_name_creates_nothing_until_that_is_chosen(visit, memory, put, typed):
    put("project", name="Kitchen")
    page = fill(visit("/browse?type=task&do=add"), Title="Paint", Project=typed).press("Add")
    assert "Choose what is meant" in page.text
    assert memory.changes().total == 1
    existing, create = page.widget("selectbox", "Project: which one?").options
    assert existing.startswith("Kitchen")
    page.set("selectbox", "Project: which one?", create)
    assert f"Added Paint. Created the project {typed}." in page.press("Add").text
    page.press("Undo")
    assert (memory.find("project").total, memory.find("task").total) == (1, 0)


def test_a_payee_that_is_nobody_known_stays_text_and_the_receipt_says_so(visit, memory):
    page = fill(visit("/browse?type=transaction&do=add"), Description="Bread", Counterparty="Bakery").press("Add")
    assert "Counterparty is kept as text, without a link" in page.text
    assert memory.get("Bread").preserved == {"counterparty": "Bakery"}


def test_deleting_warns_of_links_and_they_are_marked_afterwards(visit, put):
    task = put("task", title="Paint", project="Kitchen")
    page = visit("/entity?id=Kitchen&do=delete")
    assert "Still linked to it: Task (1)" in page.text
    page.press("Yes, delete it")
    for address in (f"/entity?id={task}", "/browse?type=task"):
        assert "Kitchen (deleted)" in visit(address).text


def test_not_compared_leads_to_the_entities_that_it_counts(visit, put):
    put("transaction", description="Bread", counterparty="BAKERY 12", date="Easter")
    put("transaction", description="Cake", counterparty="BAKERY 12", date="2024-03-01")
    put("transaction", description="Nails", counterparty="IRON 7", date="Easter")
    assert "Not compared" not in visit("/browse?type=transaction&where=counterparty~bakery").text
    page = visit("/browse?type=transaction&where=counterparty~bakery&where=date>2024-01-01")
    assert "Not compared: 1 entity" in page.text
    listed = visit("/browse" + next(link for link in page.links if "unreadable=1" in link)).text
    assert [name for name in ("Bread", "Cake", "Nails") if name in listed] == ["Bread"]


def test_an_import_takes_a_typed_type_and_refuses_a_day_that_does_not_exist(visit, memory):
    page = visit("/")
    page.app.get("file_uploader")[0].set_value([("shelf.csv", b"Name,Year\nRioja,1999\n", "text/plain")])
    page.run().set("selectbox", "What does it hold?", "a new type…")
    assert "no such day" in fill(page, **{"Its name": "wine", "True as of": "2024-02-31"}).run().text
    fill(page, **{"True as of": "2024-02-28"}).run().press("Import")
    assert memory.get("Rioja", at="2024-03-01").type == "wine"
