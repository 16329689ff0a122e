import pytest

from neotoma_core import Memory

LINES = (
    ("2025-02-03", "ZLECENIE STALE CZYNSZ WSPOLNOTA LIPOWA", "-1850.00"),
    ("2025-03-04", "PLATNOSC KARTA BIEDRONKA 3321 TORUN", "-86.47"),
    ("2025-03-05", "PLATNOSC KARTA ORLEN STACJA 114 TORUN", "-240.15"),
    ("2025-03-06", "PLATNOSC KARTA LECZNICA PUSZEK TORUN", "-385.00"),
    ("2025-03-07", "PRZELEW KOWALCZYK MALGORZATA LEKCJE", "-120.00"),
    ("2025-03-08", "PAYU *KSIEGARNIAPODLIPAMI", "-64.90"),
    ("2025-03-09", "PLATNOSC KARTA WARSZTAT SAMOCH TORUN", "-910.00"),
    ("2025-03-10", "PLATNOSC KARTA 4412 TORUN", "-57.30"),
    ("2025-03-11", "PRZELEW ZWROT PODATKU URZAD SKARBOWY", "1420.00"),
    ("2025-03-12", "PLATNOSC KARTA BAECKEREI MUELLER GMBH", "-31.20"),
    ("2025-03-14", "BLIK J WISNIEWSKI", "-75.00"),
)
# Model-labelled: a record, and the line that is the same payment, if any is.
CASES = [
    (("2025-03-06", "-385", "Szczepienie kota"), {"counterparty": "Lecznica Puszek", "currency": "PLN"}, 3),
    (("2025-03-04", "385", "Szczepienie kota"), {"counterparty": "Lecznica Weterynaryjna Puszek"}, 3),
    (("2025-03-07", "-120", "Pianino"), {"counterparty": "Małgorzata Kowalczyk"}, 4),
    (("2025-03-06", "-64.9", "Atlas"), {"counterparty": "Księgarnia Pod Lipami"}, 5),
    (("2025-03-05", "-910", "Nowe hamulce"), {"counterparty": "Warsztat Samochodowy Nowak"}, 6),
    (("2025-03-09", "-57.30", "Kwiaty"), {"counterparty": "Kwiaciarnia Róża"}, 7),
    (("2025-03-11", "1420", "Zwrot podatku za zeszły rok"), {}, 8),
    (("2025-03-10", "-31.20", "Chleb"), {"counterparty": "Bäckerei Müller"}, 9),
    (("2025-03-14", "-75", "Za bilety"), {"counterparty": "Jan Wiśniewski"}, 10),
    (("2025-03-04", "-86.47", "zakupy na weekend"), {}, 1),
    (("2025-03-04", "-86.47", "Zakupy w Biedronce"), {}, 1),
    (("2025-03-05", "240.15", "paliwo"), {"currency": "zł"}, 2),
    (("2025-03-05", "-240.15", None), {}, 2),
    (("2025-03-03", "-1850", "Czynsz za marzec"), {"counterparty": "Wspólnota Lipowa"}, None),
    (("2025-03-04", "-86.47", "Zakupy"), {"counterparty": "Lidl"}, None),
    (("2025-03-04", "-86.47", "Tankowanie Orlen"), {}, None),
    (("2025-03-06", "-385", "Szczepienie"), {"counterparty": "Lecznica Puszek", "currency": "EUR"}, None),
    (("2025-03-06", "-385.50", "Szczepienie"), {"counterparty": "Lecznica Puszek"}, None),
    (("2025-03-14", "-120", "Pianino"), {"counterparty": "Małgorzata Kowalczyk"}, None),
    (("2025-03-12", "-31.20", "Śruby"), {"counterparty": "Schrauben Kern GmbH"}, None),
    (("2025-03-14", "-75", "Za obiad"), {"counterparty": "Jan Zieliński"}, None),
    (("2025-03-07", "-120", "Fryzjer"), {"counterparty": "Salon Ewa"}, None),
]


def pairs(memory):
    return [[one.id for one in card.entities] for card in memory.review.pending(kind="duplicate").items]


@pytest.mark.parametrize(("given", "more", "line"), CASES)
def test_a_record_is_paired_with_its_line_and_no_other(memory, statement, record, given, more, line):
    own = record(*given, **more)
    ids = statement(*LINES)
    assert pairs(memory) == ([] if line is None else [[ids[LINES[line][1]], own]])


def test_lines_of_statements_are_never_paired_nor_are_records(memory, statement, record):
    statement(("2025-03-04", "BILET MZK", "-4.40"), ("2025-03-04", "BILET MZK", "-4.40"))
    statement(("2025-03-05", "BILET MZK 2", "-4.40"), name="karta.csv")
    record("2025-04-01", "-9", "Kawa"), record("2025-04-01", "-9", "Kawa")
    assert pairs(memory) == []


def test_a_line_takes_one_record_even_after_the_merge(memory, statement, record):
    line = statement(("2025-03-04", "KAWIARNIA MIS", "-14"))["KAWIARNIA MIS"]
    _, same_day = (record(day, "-14", counterparty="Kawiarnia Miś") for day in ("2025-03-03", "2025-03-04"))
    assert pairs(memory) == [[line, same_day]]
    memory.review.approve(memory.totals("transaction").duplicate_ids)
    assert (pairs(memory), memory.find("transaction").total) == ([], 2)


def test_a_recorded_refund_goes_with_the_refund_and_not_the_purchase(memory, statement, record):
    ids = statement(("2025-03-04", "OBUWIE KROK", "-199"), ("2025-03-08", "OBUWIE KROK ZWROT", "199"))
    own = record("2025-03-05", "199", counterparty="Obuwie Krok")
    assert pairs(memory) == [[ids["OBUWIE KROK ZWROT"], own]]


@pytest.mark.parametrize("record_first", [True, False])
def test_approving_keeps_the_banks_facts_and_the_records_words_and_links(memory, statement, record, put, record_first):
    vet, cat = put("company", name="Lecznica Puszek"), put("pet", name="Mruczek")
    if not record_first:
        statement(*LINES)
    own = record("2025-03-04", "385", "Szczepienie kota", counterparty=vet, external_id="chat:1")
    memory.link(own, "about", cat)
    line = memory.get(statement(*LINES)[LINES[3][1]])
    before, [card] = memory.digest(), memory.review.pending(kind="duplicate").items
    shown = memory.review.preview(card.id)
    receipt = memory.review.approve(card.id)
    merged = memory.get(own)
    assert merged.id == line.id
    assert merged.fields == line.fields | {"counterparty": vet, "description": f"{line.name} · Szczepienie kota"}
    assert merged in [row.after for row in shown.rows]
    assert {one.id for one in memory.related(line.id).items} == {vet, cat}
    statement(*LINES, ("2025-03-20", "APTEKA", "-12"))
    assert (memory.get(own), memory.find("transaction").total) == (merged, len(LINES) + 1)
    assert memory.verify().ok
    memory.undo([memory.changes(limit=1).items[0].id, receipt.change_id])
    assert (memory.digest(), pairs(memory)) == (before, [[line.id, own]])


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_sums_that_hold_both_say_so_until_it_is_settled(memory, statement, record, verdict):
    statement(*LINES)
    record("2025-03-04", "-385", "Szczepienie", counterparty="Lecznica Puszek", currency="PLN")
    [card] = memory.review.pending(kind="duplicate").items

    def recalled():
        return memory.recall("transactions in March 2025", now="2025-04-01")

    whole = memory.totals("transaction", sum="amount")
    assert (whole.counted_twice, whole.duplicate_ids) == (1, [card.id])
    assert memory.totals("transaction", "date>=2025-03-05", sum="amount").counted_twice == 0
    assert recalled().query.duplicate_ids == [card.id]
    assert "1 payment may be counted twice" in recalled().text
    with Memory(memory.path) as owner:
        getattr(owner.review, verdict)(card.id)
    assert memory.totals("transaction", sum="amount").notices == []
    assert "twice" not in recalled().text
