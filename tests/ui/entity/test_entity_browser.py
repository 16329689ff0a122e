import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect


def test_three_clicks_lead_from_a_search_to_the_message_that_paid_an_invoice(page, with_demo):
    page.goto("/?demo=1")
    page.get_by_role("textbox", name="Search").fill("HP-2291")
    page.keyboard.press("Enter")
    page.locator(".lines li", has=page.get_by_role("link", name="Invoice", exact=True)).get_by_role(
        "link", name="HP-2291", exact=True
    ).first.click()
    page.get_by_title("Trace Status").click()
    expect(page.locator(".chain .value")).to_have_text("paid")
    page.get_by_role("link", name="this message").click()
    expect(page.get_by_role("heading", name="In Paying the plumber")).to_be_visible()
    expect(page.locator(".chat [aria-current]").first).to_contain_text("so the boiler invoice is paid")


def test_a_contact_is_shown_as_she_was_six_months_ago(page, with_demo):
    then = datetime.now(UTC).date() - timedelta(days=183)
    page.goto("/entity?demo=1&id=Maya+Okafor")
    fields = page.locator(".facts").first
    expect(fields).to_contain_text("Tidewater Labs")
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.get_by_test_id("stDateInput").first.get_by_role("spinbutton").first.click()
    page.keyboard.type(f"{then:%Y%m%d}")
    page.get_by_role("heading", level=1).click()
    expect(fields).to_contain_text(re.compile("Alder Studio.*Senior product designer.*14 Mill Lane"))
    expect(page).to_have_url(re.compile(f"at={then}"))
    page.get_by_role("link", name="Compare with now").click()
    expect(page.locator(".difference")).to_contain_text(re.compile("Company.*Alder Studio.*Tidewater Labs"))


def test_a_click_on_a_bar_traces_that_value(page, with_demo):
    page.goto("/entity?demo=1&id=Maya+Okafor")
    for _ in range(2):
        page.locator(".vega-embed").get_by_text("Alder Studio").click()
        expect(page.locator(".chain .value")).to_have_text("Alder Studio")
        expect(page.locator(".excerpt .own")).to_contain_text("Maya Okafor,maya@example.com")
        page.get_by_title("Trace Phone").click()
        expect(page.get_by_role("heading", name="Why this phone?")).to_be_visible()
        expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")


def test_a_typed_date_counts_on_enter(page, put):
    page.goto(f"/entity?id={put('contact', name='Ada', observed_at='2024-01-01')}")
    page.get_by_role("spinbutton").first.click()
    page.keyboard.type("20240301\n")
    expect(page.get_by_text("As it was at the end of 1 Mar 2024")).to_be_visible()


def test_a_narrow_window_keeps_the_name_and_the_open_panel_in_view(page, put):
    page.set_viewport_size({"width": 420, "height": 800})
    page.goto(f"/entity?id={put('contact', name='Ada Byron')}&do=delete")
    expect(page.get_by_role("button", name="Yes, delete it")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Delete", exact=True)).to_be_in_viewport(ratio=1)
    assert page.get_by_role("heading", level=1).bounding_box()["height"] < 60
