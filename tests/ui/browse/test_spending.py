import html
import re

import pytest

LINES = """Date,Description,Payee,Amount,Currency
2025-01-31,Chleb,Piekarnia,-10.50,PLN
2025-03-01,Bułki,Piekarnia,-4.50,PLN
2025-03-02,Bankomat,,-100,PLN
2025-03-03,Pensja,Urząd,5000,PLN
2025-03-04,Hotel,<b>Adler</b>,-80,EUR
"""


@pytest.fixture(autouse=True)
def statement(memory):
    memory.import_file("konto.csv", "transaction", content=LINES.encode())


def bars(page):
    found = re.findall(r'<a class="(?:one|rest|unfiled)" href="([^"]*)"[^>]*>(.*?)</a>', page.markup)
    return {html.unescape(re.sub("<[^>]*>", "", words)): html.unescape(link) for link, words in found}


def test_spending_is_money_out_in_one_currency_and_each_bar_leads_to_its_payments(visit):
    shown = bars(visit("/browse?type=transaction"))
    by_month = ["Jan 2025 10.50", "Feb 2025 0", "Mar 2025 104.50"]
    assert list(shown) == ["Piekarnia 15.00", "No payee yet 100.00", "Not filed 115.00", *by_month]
    for bar, count in (("Piekarnia 15.00", 2), ("No payee yet 100.00", 1), ("Jan 2025 10.50", 1)):
        assert f"{count} of 5 entities" in visit(f"/browse{shown[bar]}").text
    assert "<b>Adler</b> 80.00" in bars(visit("/browse?type=transaction&currency=EUR"))


def test_a_sum_that_holds_a_payment_twice_links_to_its_card(visit, memory, agent):
    agent.store({"entity_type": "transaction", "date": "2025-03-01", "amount": 100, "description": "Bankomat"})
    [card] = memory.review.pending(kind="duplicate").items
    for page in map(visit, ("/browse?type=transaction", "/ask?q=transactions+in+March+2025")):
        assert "1 payment may be counted twice" in page.text
        assert f"/review?id={card.id}" in page.links


def test_the_owner_chooses_which_invoice_a_payment_settles(visit, memory, put):
    ids = [put("invoice", number=number, issuer="Piekarnia", amount="4.50", date="2025-02-20") for number in "AB"]
    [card] = [one for one in memory.review.pending(kind="fact").items if one.settles_invoice]
    page = visit(f"/review?id={card.id}")
    assert "Several fit equally well" in page.text
    page.set("selectbox", "Which one?", ids[1]).press("Link")
    assert [memory.get(one).fields.get("status") for one in ids] == [None, "paid"]
