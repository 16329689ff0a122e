import csv
import io
from datetime import UTC

import pytest
from playwright.sync_api import expect

from neotoma_core.exporting.spreadsheet import as_csv


def rows(data):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_totals_keep_currencies_apart_and_count_the_unreadable(visit, put):
    for amount, currency in (("-10.10", "EUR"), ("-0.20", "EUR"), ("5", "GBP"), ("lots", "EUR")):
        put("transaction", description="Tea", amount=amount, currency=currency, date="2024-03-01")
    page = visit("/browse?type=transaction")
    assert "-10.30 EUR 5.00 GBP" in page.text
    assert "Never summed: 1 value" in page.text
    page.set("selectbox", "Group by", "description").set("selectbox", "Currency", "GBP")
    chart = page.app.get("vega_lite_chart")[0].proto
    assert "5.00 GBP" in str(chart)
    assert "EUR" not in str(chart)


def test_chosen_columns_go_into_the_address_and_lists_read_as_lists(visit, put):
    put("contact", name="Ada", role="Countess", hats=["red", "blue"])
    page = visit("/browse?type=contact").set("multiselect", "Columns", ["hats"])
    assert "Ada red, blue" in page.text
    assert "Countess" not in page.text
    assert any("column=hats" in link for link in page.links)


def test_a_record_is_added_once_and_undone(visit, memory):
    page = visit("/browse?type=transaction&do=add").set("text_input", "Amount", "-4.50")
    assert "Added" in page.press("Add").text
    assert "The record is empty" in page.press("Add").text
    assert [one.fields for one in memory.find("transaction").items] == [{"amount": "-4.50"}]
    page.press("Undo")
    assert memory.find("transaction").total == 0


def test_a_deleted_entity_is_listed_and_restored(visit, memory, put):
    memory.delete(put("task", title="Pack"))
    assert "Restored Pack" in visit("/browse?view=deleted").press("Restore").text
    assert memory.find("task").total == 1


@pytest.mark.parametrize(
    ("given", "written"),
    [("=1+1", "'=1+1"), ("+A1", "'+A1"), ("-1+A1", "'-1+A1"), ("@A1", "'@A1"), ("a;=1", "a;'=1"), ("a-b", "a-b")],
)
def test_no_cell_or_header_is_a_formula(memory, put, given, written):
    entity = memory.get(put("thing", **{f"{given}x": given}))
    assert rows(as_csv([entity], None, UTC)) == [{f"{written}x": written}]


def test_the_download_holds_the_whole_filtered_result(page, memory, put):
    put("company", name="Café")
    payment = {"entity_type": "transaction", "description": "=1+1", "counterparty": "Café"}
    memory.store([payment | {"amount": f"-{n}.50"} for n in range(40)])
    page.goto("/browse?type=transaction&where=amount<-10&sort=amount&column=amount&column=counterparty")
    expect(page.locator("tbody tr")).to_have_count(25)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    found = rows(download.value.path().read_bytes())
    assert len(found) == 30
    assert found[0] == {"description": "'=1+1", "amount": "-39.50", "counterparty": "Café"}


def test_a_restoring_is_undone(visit, memory, put):
    memory.delete(put("contact", name="Ada"))
    page = visit("/browse?view=deleted").press("Restore").press("Undo")
    assert memory.deleted().total == 1
    assert "Restored" not in page.text


def test_typed_values_become_filters(page, put):
    put("transaction", description="Rent", date="2024-03-01")
    page.goto("/browse?type=transaction")
    page.get_by_role("textbox", name="Value").press_sequentially("2024-03-01")
    page.get_by_role("button", name="Add filter").click()
    page.get_by_text("Date is on 1 Mar 2024").wait_for()
    page.get_by_role("combobox", name="Filter by").click()
    page.get_by_role("option", name="Description").click()
    expect(page.get_by_role("textbox", name="Value")).to_have_value("")  # The date's box has gone.
    page.get_by_role("textbox", name="Value").fill("ren")
    page.keyboard.press("Enter")
    page.get_by_text("Description contains ren").wait_for()
    assert page.url.count("where=") == 2


def test_linked_to_narrows_the_list_and_its_total_and_a_chip_removes_it(visit, put):
    ana = put("contact", name="Ana Ruiz")
    put("transaction", description="Tiles", amount="-5", currency="EUR", counterparty=ana)
    put("transaction", description="Bread", amount="-2", currency="EUR")
    page = visit(f"/browse?type=transaction&where=amount<0&linked_to={ana}")
    assert [words for words in ("Linked to Ana Ruiz", "-5.00 EUR", "1 of 2", "Tiles") if words not in page.text] == []
    assert "Bread" not in page.text
    assert {"?type=transaction&where=amount%3C0", f"?type=transaction&linked_to={ana}"} <= set(page.links)
    assert "No entity is called" in visit("/browse?type=transaction&linked_to=Nobody").text


def test_the_list_and_its_total_go_back_to_the_end_of_a_day(visit, put):
    put("invoice", number="A-1", amount="70", status="open", observed_at="2025-03-01T15:00")
    put("invoice", number="A-1", amount="90", status="paid", observed_at="2025-04-01")
    page = visit("/browse?type=invoice&where=status=open&at=2025-03-01")
    assert [words for words in ("end of 1 Mar 2025", "Total amount 70", "1 then, of 1") if words not in page.text] == []
    assert "Nothing fits" in visit("/browse?type=invoice&at=2025-03-01&clock=recorded").text


def test_preserved_values_are_filtered_and_summed_once_the_switch_is_on(visit, put):
    for name, cost in (("Tap", "40.50"), ("Door", "75.25"), ("Roof", "?")):
        put("repair", name=name, cost=cost)
    page = visit("/browse?type=repair")
    assert "115.75" not in page.text
    page.set("toggle", "Also filter and add up preserved values", True)
    assert "115.75" in page.text
    assert "Never summed: 1 value" in page.text
    page = visit("/browse?type=repair&preserved=1&where=cost>50")
    assert "1 of 3 entities" in page.text
    assert "Tap" in page.set("toggle", "Also filter and add up preserved values", False).text
