from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core.api.memory import Memory
from neotoma_core.errors import NeedsChoice, NeotomaError

HEADER = "Date,Description,Amount\n"
TEA, BUS, PAY = "2026-03-14,Tea,-3.50\n", "2026-03-15,Bus,-2.00\n", "2026-03-16,Pay,900.00\n"
PREAMBLE = (
    "Kontonummer:;DE02 1203 0000 0000 2020 51 / Giro\nKontostand:;1.000,00 EUR\n\n"
    "Buchungstag;Empfänger;Verwendungszweck;Kontonummer;Soll;Haben\n"
    "14.03.2026;Café Ost;Tee;77;3,50;\n;;und Kuchen;;;\n;;Endsaldo;;;1.000,00\n"
)


@pytest.mark.parametrize(
    "content",
    [
        "Date,Details,Debit,Credit\n14/03/2026,Tea,3.50,0.00\n16/03/2026,Pay,,900",
        "Date;Libellé;Débit euros;Crédit euros\n14/03/2026;Tea;-3,50;\n16/03/2026;Pay;;900",
        "Fecha;Concepto;Importe;Saldo\n14/03/2026;Tea;-3,50;1\n16/03/2026;Pay;900;2",
        "Buchungstag;Buchungstext;Umsatz;\n14.03.26;Tea;3,50;S\n16.03.26;Pay;900;H",
        "Date,Description,Amount,Type\n3/14/2026,Tea,3.50,DEBIT\n3/16/2026,Pay,900,CREDIT",
        "Date,Description,Amount,Type\n3/14/2026,Tea,-3.50,DEBIT\n3/16/2026,Pay,900,CREDIT",
        HEADER + "2026-03-14,Tea,3.50 DR\n2026-03-16,Pay,900 CR",
        HEADER + "2026-03-14,Tea,3.50\n2026-03-16,Pay,900CR",
        HEADER + "2026-03-14,Tea,3.50\n2026-03-16,ONLINE PAYMENT - THANK YOU,-900",
        "Details,Posting Date,Description,Amount\nDEBIT,3/14/2026,Tea,-3.50,\nCREDIT,3/16/2026,Pay,900,",
        "Date,Name,Currency,Gross,Net,Transaction ID\n3/14/2026,Tea,USD,-3.50,-3.50,A\n3/16/2026,Bo,USD,900,890,B",
        "Date;Name / Description;Counterparty;Debit/credit;Amount (EUR)\n"
        "20260314;Tea;NL11;Debit;3,50\n20260316;Pay;NL12;Credit;900",
        "dateOp;label;amount;accountbalance\n2026-03-14;Tea;-3,50;1\n2026-03-16;Pay;900;2",
        "Date de l'opération;Libellé;Montant de l'opération\n14/03/2026;Tea;-3,50\n16/03/2026;Pay;900",
        "Fecha;Concepto;Importe\n14/03/2026;Tea;-3,50\n16/03/2026;Pay;900\n\nBanco SA. Inscrita en el Registro",
        "Datum;Text;Vorgang;Betrag\n14.03.2026;;Tea;-3,50\n16.03.2026;;Pay;900\nKontostand;28.03.2026;;896,50",
        '="0123";01/03/2026;28/03/2026;2;896,50 EUR\nDate;Libellé;Montant\n14/03/2026;Tea;-3,50\n16/03/2026;Pay;900',
        HEADER + "2026-03-14,Tea,3.50\n2026-03-16,DIRECTPAY FULL BALANCE,-900",
        "Date de début,Description,Montant,Solde\n2026-03-14,Tea,-3.50,1\n2026-03-16,Pay,900,2",
        "03/14/2026,-3.50,*,,Tea\n03/16/2026,900.00,*,,Pay",
        "14/03/2026,Tea,-3.50,96.50\n16/03/2026,Pay,900.00,996.50",
    ],
)
def test_a_statement_is_recognised_and_money_out_is_negative(load, content):
    rows = load(content, None).fields
    assert [(row["date"], float(row["amount"])) for row in rows] == [("2026-03-14", -3.5), ("2026-03-16", 900)]
    assert rows[0]["description"] == "Tea"


def test_a_preamble_gives_account_and_currency_and_a_continuation_joins_its_row(load):
    result = load(PREAMBLE, None)
    (row,) = result.rows
    assert (row.record["account"], row.record["currency"]) == ("DE02120300000000202051", "EUR")
    assert (row.record["counterparty"], row.record["description"]) == ("Café Ost", "Tee und Kuchen")
    assert (row.typed["amount"], row.place.line, row.place.last_line) == ("3,50", 5, 6)
    assert [unread.is_meant for unread in result.unread] == [True]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Description,Card Member,Amount\n2026-03-14,Tea,Ana,3.50",
        "Date,Description,Type,Amount\n2026-03-14,Tea,Debit,3.50\n2026-03-15,Bo,Transfer,5",
        "Date,Description,Type,Amount\n2026-03-14,Pay,D,3.50\n2026-03-15,Tea,W,-5",
    ],
)
def test_an_unclear_sign_is_a_question_that_a_mapping_answers(load, content):
    with pytest.raises(NeedsChoice, match="money_out"):
        load(content, None)
    assert load(content, None, columns={"Amount": "money_out"}).column("Amount")[0] == "-3.50"


def test_a_mark_far_down_the_file_still_gives_the_signs(load):
    result = load("Date,Description,Amount,\n" + "2026-03-14,Tea,3.50,\n" * 60 + "2026-03-15,Refund,2,CR", None)
    assert result.column("Amount")[-2:] == ["-3.50", "2"]


def test_a_payments_id_does_not_depend_on_how_its_accents_are_encoded(load):
    one, other = (load(f"{HEADER}2026-03-14,{shop},-3", None) for shop in ("Caf\u00e9", "Cafe\u0301"))
    assert one.column("external_id") == other.column("external_id")


def test_a_pending_payment_has_no_date_and_is_reported(load):
    result = load(HEADER + "Pending,Tea,-3.50\n" + BUS, None)
    assert result.column("Date") == [None, "2026-03-15"]
    assert "1 payment is pending" in result.warnings


def test_a_reverted_payment_is_left_out_and_a_pending_one_is_found_again_once_it_completes(memory):
    header = "Started Date,Description,Amount,Fee,State,Balance\n"
    rows = "2026-03-04 10:00:00,Taxi,-12,0,REVERTED,\n2026-03-05 10:00:00,Cash,-50,1.00,PENDING,\n"
    first = memory.import_file("a.csv", content=(header + rows).encode())
    assert all(words in " ".join(first.warnings) for words in ("1 row in which no money moved", "1 fee is preserved"))
    memory.import_file("b.csv", content=(header + rows.replace("PENDING,", "COMPLETED,49")).encode())
    assert [(one.name, one.preserved["State"]) for one in memory.find("transaction").items] == [("Cash", "COMPLETED")]


def test_overlapping_statements_give_each_payment_once(tmp_path):
    later = "Datum;Beschreibung;Betrag\n16.03.2026;Pay;900\n14.03.2026;TEA;-3,5\n14.03.2026;Tea;-3,50\n"
    with Memory(tmp_path / "memory.db") as memory:
        first = memory.import_file("a.csv", content=(HEADER + TEA + TEA + BUS).encode())
        second = memory.import_file("b.csv", content=later.encode("utf-16"))
        other = memory.import_file("c.csv", content=(HEADER + TEA).encode(), account="Visa")
    assert [report.created for report in (first, second, other)] == [3, 1, 1]
    assert ["--account" in " ".join(report.warnings) for report in (first, other)] == [True, False]


def test_a_second_table_is_not_read_by_the_columns_of_the_first(load):
    result = load(f"{HEADER}{TEA}\nDate,Reference,Description,Amount\n2026-03-15,77,Hotel,-120\n", None)
    assert (result.column("Amount"), "2 rows of a second table" in result.warnings) == (["-3.50"], True)


def test_amounts_that_are_mostly_positive_get_a_warning(load):
    assert "most amounts are positive" in load(HEADER + PAY * 4 + TEA, None).warnings


def test_a_french_preamble_gives_the_accounts_number(load):
    assert load(f"Compte de Dépôt n° 12345678901\n\n{HEADER}{TEA}", None).column("account") == ["12345678901"]


@pytest.mark.parametrize("clue", ["Account", "Balance"])
def test_equal_payments_on_two_accounts_stay_two(load, clue):
    one, other = (load(f"Date,Description,Amount,{clue}\n2026-03-14,Tea,-3.50,{n}", None) for n in (11, 22))
    assert one.column("external_id") != other.column("external_id")
    assert not one.warnings


def test_the_reported_mapping_reads_the_file_the_same_way(load):
    first = load(PREAMBLE, None)
    assert load(PREAMBLE, None, columns=first.parsed.columns).records == first.records


SAMPLES = [
    PREAMBLE,
    HEADER + TEA + "Pending,Bus,2 CR\nTotal,,5",
    "14/03/2026,Tea,-3.50,96.50\n16/03/2026,Pay,900.00,996.50",
    "TYPE,CONTENT,PRIORITY,INDENT,DATE\ntask,Pay @home,1,1,2026-01-01\nnote,Soon,,,",
    "List Name,Title,Status,Created Time,Due Date,Timezone\nA,B,0,2026-01-01,2026-01-01T23:00+0000,Europe/Berlin",
    "First Name,Primary Email,Birth Year,Birth Month,Birth Day\nAna,a@example.com,1990,2,3",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(SAMPLES), st.integers(0, 200), st.integers(0, 9), st.text('0129,;.-\n"/e\0 é²', max_size=6))
def test_a_mangled_export_gives_records_or_a_refusal(load, sample, at, cut, insert):
    with suppress(NeotomaError):
        assert load(sample[:at] + insert + sample[at + cut :], None).rows
