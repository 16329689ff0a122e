import re

import pytest
from playwright.sync_api import expect

from neotoma_core import demo


@pytest.fixture
def say(put):
    def say(text, sent_at="2025-03-01T23:30:00Z", speaker="Ana"):
        return put("message", conversation="Chat", speaker=speaker, text=text, sent_at=sent_at)

    return say


def link(page, part):
    return next(one for one in page.links if part in one)


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("/ask", "Nothing to ask about yet"),
        ("/ask?q=boiler", "No evidence was found"),
        ("/ask?view=themes", "No messages yet"),
        ("/ask?view=brief", "Nothing to brief on yet"),
        ("/ask?q=boiler&budget=lots", "is not a budget"),
        ("/ask?q=boiler&budget=0", "from 1 to 1,000,000"),
        ("/ask?q=boiler&strategy=luck", "is not one of"),
    ],
)
def test_an_empty_store_or_a_bad_address_is_explained(visit, address, words):
    assert words in visit(address).text


def test_each_of_two_periods_has_its_figure(visit, put):
    for day, amount in (("2025-01-02", "-10.50"), ("2025-03-09", "-12")):
        put("transaction", description="Bakery", date=day, amount=amount, currency="EUR")
    page = visit("/ask?q=how+much+did+I+spend+in+January+and+March&now=2025-04-01")
    assert "Together 22.50 EUR paid out" in page.text
    assert "sum -10.5" in page.text
    assert "sum -12" in page.text


def test_a_set_shows_its_query_and_browse_has_the_same_members(visit, put):
    put("contact", name="Ana Ruiz")
    for day, amount in (("2025-03-02", "-10.50"), ("2025-03-09", "-1200"), ("2025-02-02", "-7")):
        put("transaction", description=f"On {day}", date=day, amount=amount, currency="EUR", counterparty="Ana Ruiz")
    page = visit("/ask?q=payments+to+Ana+in+March&now=2025-04-01")
    assert "2 payments out: Ana Ruiz" in page.text
    assert "Counterparty is Ana Ruiz" in page.text
    assert "Date Name Amount 2 Mar 2025 On 2025-03-02 -10.50 EUR" in page.text
    assert "2 in all · sum -1,210.50 EUR" in page.text
    assert "2 of 3 entities" in visit(link(page, "where=")).text


def test_a_member_that_cannot_be_judged_is_counted(visit, put):
    put("task", title="Pack", due_date="soon")
    assert "0 in all · by due date 1 entity could not be judged" in visit("/ask?q=tasks+due+before+Friday").text


def test_what_is_left_out_is_said_without_a_command(visit, memory):
    memory.store([{"entity_type": "task", "title": f"Pack box {n}"} for n in range(150)])
    page = visit("/ask?q=list+all+tasks&budget=1000")
    assert re.search(r"\d+ of 150 left out\. Raise the budget\. Date Name", page.text)
    assert "1–100 of 150" in page.set("selectbox", "Budget", "16000").text
    assert page.app.query_params["budget"] in ("16000", ["16000"])


def test_a_change_leads_to_its_own_observation(visit, memory, put):
    for day, status in (("01", "open"), ("02", "disputed"), ("03", "paid")):
        invoice = put("invoice", number="A-17", status=status, observed_at=f"2025-03-{day}")
    page = visit("/ask?q=What+happened+with+A-17")
    assert "2 Mar 2025 A-17 Invoice Status open → disputed A change to A-17" in page.text
    disputed = memory.why(invoice, "status").observations[1]
    assert f"/entity?id={invoice}&field=status&observation={disputed.id}" in page.links


def test_a_message_has_its_speaker_its_local_time_and_its_reason(visit, memory, say, monkeypatch):
    said = say("The boiler leaks.")
    monkeypatch.setenv("NEOTOMA_TIMEZONE", "Asia/Tokyo")
    page = visit("/ask").set("text_input", "Question", "boiler")
    assert "2 Mar 2025 Ana 08:30 The boiler leaks. Shares words with the question" in page.text
    assert f"/entity?id={said}&field=text" in page.links
    assert "# Chat 2025-03-02 Ana: The boiler leaks." in page.text
    page.set("selectbox", "Strategy", "themes")
    assert "have no themes yet. Consolidate." in page.text


def test_themes_lead_to_facts_and_to_each_message_in_its_episode(visit, say):
    first = say("The boiler leaks again.", "2025-01-01T09:00:00Z")
    say("Oh?", "2025-01-01T09:01:00Z", "Bo")
    say("The boiler leaks again.", "2025-02-01T09:00:00Z")
    page = visit("/ask?view=themes")
    assert "No themes yet" in page.text
    assert "Up to date: 3 messages" in page.press("Consolidate").text
    assert "said 2 times" in page.text
    assert "Oh?" not in page.text
    assert "Bo 1 Jan 2025, 09:01 Oh?" in visit("/ask" + link(page, f"message={first}")).text
    assert "There is no theme" in visit("/ask?view=themes&theme=thm_99").text


def test_examples_show_with_an_empty_box_and_all_through_the_demo(visit, put, with_demo):
    put("task", title="Pack")
    assert "Which tasks are overdue?" in visit("/ask").text
    assert "Which tasks are overdue?" not in visit("/ask?q=pack").text
    for query in ("q=dentist", "view=themes", "view=brief"):
        page = visit(f"/ask?demo=1&{query}")
        assert [one for one in page.links if "demo=1" not in one] == ["/"]
        assert (demo.QUESTIONS[0] in page.text) == (query == "q=dentist")


def test_a_deep_link_works_cold_and_the_brief_downloads(page, memory, put, say):
    say("The boiler leaks.")
    put("preference", name="Coffee", value="Black")
    page.goto("/ask?q=boiler&budget=2000&strategy=similar")
    expect(page.locator(".piece")).to_contain_text("The boiler leaks.")
    page.get_by_label("Question", exact=True).fill("zebra")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No evidence was found", exact=True)).to_be_visible()
    expect(page).to_have_url(re.compile("q=zebra"))
    page.get_by_role("link", name="Brief").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download MEMORY.md").click()
    assert download.value.suggested_filename == "MEMORY.md"
    assert download.value.path().read_text("utf-8") == memory.brief().text


def test_a_passage_is_shown_as_a_part_without_the_rest_of_its_text(visit, say):
    say("\n\n".join(f"The {room} was looked at, and is in good order. " * 8 for room in ("attic", "cellar", "porch")))
    page = visit("/ask?q=cellar")
    assert "Part 2 of 3" in page.text
    assert ("The cellar" in page.text, "The attic" in page.text) == (True, False)
