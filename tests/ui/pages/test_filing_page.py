import pytest
from playwright.sync_api import expect


@pytest.fixture
def lines(put):
    return [put("transaction", description=text, amount=-4) for text in ("SQ *GREY HERON 12", "GREY-HERON 7", "SHELL")]


def test_a_filed_record_makes_a_rule_in_two_clicks_which_is_traced_and_removed(page, memory, put, lines):
    memory.correct(lines[0], "counterparty", heron := put("company", name="The <b>Grey</b> Heron"))
    page.goto(f"/entity?id={lines[0]}")
    page.get_by_role("link", name="Always file").click()
    expect(page.get_by_text("Files 1 record now")).to_be_visible()
    page.get_by_role("button", name="Save rule").click()
    page.get_by_role("link", name="a filing rule").click()
    expect(page.get_by_role("link", name="The <b>Grey</b> Heron").first).to_be_visible()
    assert memory.find("transaction", linked_to=heron).total == 2
    page.get_by_role("button", name="Remove rule").click()
    expect(page.get_by_text("No filing rules yet")).to_be_visible()
    assert memory.find("transaction", linked_to=heron).total == 1


def test_a_rule_is_added_edited_and_undone_on_its_page(visit, memory, lines):
    page = visit("/filing?do=add").set("text_area", "Where", "amount:4").set("text_input", "Category", "Pubs")
    assert "does not apply to amount" in page.press("Save rule").text
    assert "Files 2 records now" in page.set("text_area", "Where", "description:grey heron").text
    assert "Description has the words “grey heron” Category Pubs 2 transactions" in page.press("Save rule").text
    [rule] = memory.filing_rules.list().items
    page = visit(f"/filing?id={rule.id}").set("text_input", "Category", "Beer").press("Save rule")
    assert memory.get(lines[1]).fields["category"] == "Beer"
    page.press("Undo")
    assert memory.get(lines[1]).fields["category"] == "Pubs"


def test_the_chain_shows_the_rule_its_match_and_its_maker(visit, memory, lines):
    rule = memory.filing_rules.add("transaction", ["description:grey heron"], {"category": "Pubs"}).rule_id
    page = visit(f"/entity?id={lines[1]}&field=category")
    assert "Matched GREY-HERON 7" in page.text and "Approval Made by you" in page.text
    assert f"/filing?id={rule}" in page.links


def test_a_filed_value_that_is_cleared_in_the_form_stays_cleared(visit, memory, lines):
    memory.filing_rules.add("transaction", ["description:grey heron"], {"category": "Pubs"})
    visit(f"/entity?id={lines[1]}&do=edit").set("text_input", "Category", "").press("Save")
    assert ["category" in memory.get(one).fields for one in lines] == [True, False, False]
