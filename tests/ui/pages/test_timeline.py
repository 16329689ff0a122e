import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from neotoma_core.ui.timeline.bins import overview


@pytest.fixture
def year(memory):
    memory.store(
        [{"entity_type": "task", "title": f"Task {n}", "observed_at": f"2024-{n:02}-15"} for n in range(1, 13)]
    )


def test_an_invoice_reads_as_one_story(visit, with_demo):
    words = visit("/timeline?demo=1&entity=HP-2291").text
    assert re.search("open → disputed.*Partial refund on the boiler repair.*partly refunded → paid", words)
    assert "GREENMARKET" not in words


def test_the_filters_and_the_clock_narrow_the_list(visit, memory, agent):
    memory.import_file("people.csv", "contact", content=b"Name\nAda\nBo\n")
    agent.store({"entity_type": "task", "title": "Pack", "observed_at": "2020-05-05"})
    source = memory.sources().items[0].id
    page = visit(f"/timeline?source={source}")
    assert "2 items" in page.text
    assert f"/sources?source={source}" in page.links
    for query in ("actor=assistant", "type=task", "q=pack", "until=2021-01-01", "from=2020-05-05&to=2020-05-05"):
        assert re.search("1 item,.*Pack", visit(f"/timeline?{query}").text)
    assert "Nothing fits" in visit("/timeline?until=2021-01-01&clock=recorded").text


def test_one_birthday_does_not_squash_even_a_short_timeline(memory, put):
    put("contact", name="Ada", birthday="1950-06-01", observed_at="2024-03-01")
    assert [column.label for column in overview(memory, None, None).columns] == ["Earlier", "1 Mar 2024"]


@pytest.mark.parametrize("days", [(None, None), (20, None), (None, 100), (40, 50), (10, 130), (-9000, 9000)])
def test_each_column_counts_what_a_zoom_into_it_lists(memory, put, year, days):
    put("task", title="Far", due_date="9998-01-01", observed_at="1950-01-01")
    since, until = (n and date(2024, 1, 1) + timedelta(days=n) for n in days)
    drawn = overview(memory, since, until)
    assert drawn.counts.total() == memory.timeline(since=since, until=until).total
    for label, start, end in drawn.columns:
        assert drawn.counts["task", label] == memory.timeline(since=start, until=end).total


def test_a_drag_zooms_on_release_and_a_link_leads_back(page, year):
    page.goto("/timeline?since=2024-01-01&until=2025-01-01")
    blocks = page.locator(".vega-embed .mark-rect.role-mark path[aria-label]")
    expect(blocks).to_have_count(12)
    march, may = (blocks.nth(n).bounding_box() for n in (2, 4))
    page.mouse.move(march["x"] + 20, march["y"] + 5)
    page.mouse.down()
    page.mouse.move(march["x"] + 40, march["y"] + 5, steps=3)
    page.wait_for_timeout(600)  # A pause in the drag must not end it.
    page.mouse.move(may["x"] + 20, may["y"] + 5, steps=3)
    page.mouse.up()
    expect(page).to_have_url(re.compile("since=2024-03-01&until=2024-06-01"), timeout=15_000)
    expect(page.locator(".day")).to_have_count(3)
    page.get_by_role("link", name="Zoom out").click()
    expect(page.locator(".day")).to_have_count(12)
    page.go_back()
    page.go_back()
    expect(page).to_have_url(re.compile("since=2024-01-01&until=2025-01-01"), timeout=15_000)


def test_a_payment_shows_its_amount_on_its_day(visit, put):
    put("transaction", description="Rent", date="2024-03-01", amount="-1200.00", currency="EUR")
    assert "-1,200.00 EUR" in visit("/timeline?kind=dated").text


def test_a_message_is_listed_once(visit, put):
    put("message", text="Hello there", sent_at="2024-03-01T09:00:00Z", observed_at="2024-03-01T09:00:00Z")
    assert visit("/timeline").text.count("Hello there") == 1


def test_switching_the_clock_keeps_the_range(visit, year):
    links = visit("/timeline?since=2024-03-01&until=2024-06-01").links
    [switch] = {link for link in links if "clock=recorded" in link}
    assert "since=2024-03-01" in switch and "until=2024-06-01" in switch


def test_a_merge_shows_with_its_reason_in_the_chain_and_on_the_timeline(visit, memory, put):
    ana, _ = put("contact", name="Ana Silva"), put("contact", name="Ana Silvia")
    memory.review.approve(memory.review.pending().items[0].id, "Same <b>phone</b>", onto=ana)
    for address in (f"/entity?id={ana}&field=name", "/timeline"):
        page = visit(address)
        assert 'Merged "Ana Silvia" into "Ana Silva"' in page.text
        assert "Reason: “Same <b>phone</b>”" in page.text
        assert "orrected" not in page.text and "→" not in page.text


def test_the_list_starts_today_and_leads_to_what_is_ahead_in_its_order(visit, put):
    for title, year in (("Past", 2020), ("Near", 2900), ("Far", 2950)):
        put("event", title=title, start=f"{year}-05-05")
    page = visit("/timeline?kind=dated")
    assert ("3 items" in page.text, "2 still to come" in page.text, "Near" in page.text) == (True, True, False)
    [ahead] = [link for link in page.links if "since=" in link]
    assert re.findall("Past|Near|Far", visit(f"/timeline{ahead}").text) == ["Near", "Far"]
