"""Banks' own formats, as banks really write them."""

import contextlib
import random

import pytest

from neotoma_core import NeedsChoice, NeotomaError

SGML = """OFXHEADER:100
DATA:OFXSGML
CHARSET:1252

<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>usd
<BANKACCTFROM><BANKID>1100<ACCTID>4471902<ACCTTYPE>CHECKING</BANKACCTFROM>
<BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260302230000.000[-8:PST]<TRNAMT>-00012.50<FITID>2026030200017
<NAME>Café B&B &amp; Sons<MEMO></STMTTRN>
<stmttrn><trntype>XFER<dtposted>20260303<trnamt>+1,200.00<fitid>2026030200017<name>From savings
<BANKACCTTO><ACCTID>999</BANKACCTTO><MEMO>a < b
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260304<TRNAMT><NAME>Nothing
</BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1>
<CREDITCARDMSGSRSV1><CCSTMTTRNRS><CCSTMTRS><CURDEF>USD<CCACCTFROM><ACCTID>XXXX8812</CCACCTFROM><BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260302<TRNAMT>-12.50<FITID>2026030200017<PAYEE><NAME>Ferry</PAYEE>
<CURRENCY><CURRATE>1.1<CURSYM>EUR</CURRENCY></STMTTRN>
</BANKTRANLIST></CCSTMTRS></CCSTMTTRNRS></CREDITCARDMSGSRSV1></OFX>
"""
XML = """<?xml version="1.0" encoding="UTF-8"?><?OFX OFXHEADER="200" VERSION="220"?>
<OFX><STMTRS><CURDEF>BRL</CURDEF><BANKACCTFROM><ACCTID>77</ACCTID></BANKACCTFROM><BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT</TRNTYPE><DTPOSTED>20260302</DTPOSTED><TRNAMT>8,40</TRNAMT><FITID/>
<NAME><![CDATA[Pão <fresco>]]></NAME><MEMO>Pão &lt;fresco&gt; da vila</MEMO></STMTTRN>
<STMTTRN><TRNTYPE>CREDIT</TRNTYPE><DTPOSTED>20260303</DTPOSTED><TRNAMT>50,00</TRNAMT><NAME>Pix</NAME></STMTTRN>
</BANKTRANLIST></STMTRS></OFX>
"""
CAMT = """<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>
<Acct><Id><IBAN>DE02120300000000202051</IBAN></Id></Acct>
<Bal><Tp><CdOrPrtry><Cd>PRCD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">10</Amt><CdtDbtInd>DBIT</CdtDbtInd></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">65.00</Amt><CdtDbtInd>DBIT</CdtDbtInd></Bal>
<Ntry><Amt Ccy="EUR">70.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts>
<BookgDt><Dt>2026-03-02</Dt></BookgDt><NtryDtls>
<TxDtls><Amt Ccy="EUR">30.00</Amt><RltdPties><Dbtr><Pty><Nm>Me</Nm></Pty></Dbtr>
<Cdtr><Pty><Nm>Chor Süd</Nm></Pty></Cdtr></RltdPties><RmtInf><Ustrd>Beitrag</Ustrd><Ustrd>März</Ustrd></RmtInf></TxDtls>
<TxDtls><AmtDtls><TxAmt><Amt Ccy="EUR">40.00</Amt></TxAmt></AmtDtls><RltdPties><Cdtr><Nm>Hort</Nm></Cdtr></RltdPties>
</TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="EUR">15.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><RvslInd>true</RvslInd><Sts>BOOK</Sts>
<BookgDt><DtTm>2026-03-03T23:30:00-05:00</DtTm></BookgDt><NtryDtls><TxDtls>
<RltdPties><Dbtr><Nm>Me</Nm></Dbtr><Cdtr><Nm>Verlag</Nm></Cdtr></RltdPties></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="EUR">5.00</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>PDNG</Sts><ValDt><Dt>2026-03-05</Dt></ValDt>
<AddtlNtryInf>Kiosk</AddtlNtryInf></Ntry>
</Stmt></BkToCstmrStmt></Document>
"""
MT940 = """{1:F01BANKDEFFAXXX0000000000}{2:I940X}{4:
:20:STARTUMS
:25:12030000/202051
:28C:1/1
:60F:C251230EUR100,00
:61:2512310102DR61,2NDDTNONREF//B7731X99Q
:86:105?00LASTSCHRIFT?20EREF+4711?21SVWZ+Abschlag Januar Wasser?22werk?31DE0212
0300000000202051?32Stadtwerke Nord
:61:260103RD61,20NRTINONREF
:86:Returned
debit
:61:260104RC10.50NMSC
:62F:C260104EUR89,50
-}
:20:2
:25:NL91ABNA0417164300EUR
:60F:D991230EUR0,
:61:991231C7,NTRFA-reference-of-more-than-16
:86:/CNTP/NL02RABO0123456789/RABONL2U/J de Wit///REMI/USTD//Lun
ch 1/2/
:62F:C991231EUR7,
"""
QIF = """!Option:AutoSwitch
!Account
NPurse
^
NVisa
^
!Clear:AutoSwitch
!Type:Cat
NFood
DThings to eat
^
!Account
NPurse
TCash
^
!Type:Cash
D1/ 1' 4
T50.00
POpening Balance
L[Purse]
^
D1/25' 4
T-1,030.00
PHardware Barn
SHouse
$-1,000.00
SGarden
ESeeds
$-30.00
^
!Account
NVisa
^
!Type:CCard
D2/3/99
U-4.00
PTram
MTo work
LTravel
D2/3/99
T9.00
L[Purse]
"""
GOOD = {"a.qfx": SGML, "b.ofx": XML, "c.xml": CAMT, "d.sta": MT940, "e.qif": QIF}
SHOWN = ("date", "amount", "currency", "account", "description", "counterparty")


@pytest.fixture
def bank(load):
    return lambda content, name="download.txt", **options: load(content, None, name, **options)


def shown(result):
    return [tuple(record.get(key) for key in SHOWN) for record in result.records]


def test_sgml_ofx_is_read_without_end_tags_or_escapes(bank):
    result = bank(SGML.encode("cp1252"))
    assert shown(result) == [
        ("2026-03-02", "-12.50", "USD", "4471902", "Café B&B & Sons", None),
        ("2026-03-03", "1200.00", "USD", "4471902", "From savings a < b", None),
        ("2026-03-02", "-12.50", "EUR", "XXXX8812", "Ferry", "Ferry"),
    ]
    assert len(set(result.column("external_id"))) == 3
    assert "Transaction id: 2026030200017" in result.records[0]["other_details"]
    assert [(one.place.line, one.reason) for one in result.unread] == [(12, "it has no amount")]
    assert not result.warnings


def test_unsigned_ofx_debits_get_their_sign_from_their_type(bank):
    result = bank(XML)
    assert result.column("amount") == ["-8.40", "50.00"]
    assert result.column("description") == ["Pão <fresco> da vila", "Pix"]
    assert "type gave its sign" in result.warnings


def test_an_ofx_file_that_breaks_off_gives_no_half_amount(bank):
    result = bank(SGML[: SGML.index("200.00")])
    assert result.column("amount") == ["-12.50"]
    assert "breaks off" in result.warnings


@pytest.mark.parametrize("version", ["camt.053.001.02", "camt.053.001.13"])
def test_camt_splits_batches_and_keeps_reversals_and_pending_entries(bank, version):
    result, account = bank(CAMT.replace("camt.053.001.08", version)), "DE02120300000000202051"
    assert shown(result) == [
        ("2026-03-02", "-30.00", "EUR", account, "Beitrag März", "Chor Süd"),
        ("2026-03-02", "-40.00", "EUR", account, "Hort", "Hort"),
        ("2026-03-03", "15.00", "EUR", account, "Verlag", "Verlag"),
        ("2026-03-05", "-5.00", "EUR", account, "Kiosk", None),
    ]
    assert "Status: pending" in result.records[3]["other_details"]
    assert [(one.rows, one.gaps) for one in result.parsed.balances] == [(2, 0)]


def test_a_batch_whose_parts_do_not_add_up_stays_one_payment(bank):
    assert bank(CAMT.replace(">40.00<", ">41.00<")).column("amount")[:2] == ["-70.00", "15.00"]


def test_camt_entities_are_not_expanded(bank, tmp_path):
    (tmp_path / "private").write_text("private")
    doctype = f'?><!DOCTYPE d [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(NeotomaError, match="entities"):
        bank(CAMT.replace("?>", doctype).replace("Kiosk", "&x;"))


def test_mt940_gives_each_statement_its_account_and_reads_structured_texts(bank):
    result = bank(MT940)
    assert shown(result) == [
        ("2026-01-02", "-61.2", "EUR", "12030000/202051", "Abschlag Januar Wasserwerk", "Stadtwerke Nord"),
        ("2026-01-03", "61.20", "EUR", "12030000/202051", "Returned debit", None),
        ("2026-01-04", "-10.50", "EUR", "12030000/202051", None, None),
        ("1999-12-31", "7", "EUR", "NL91ABNA0417164300", "Lunch 1/2", "J de Wit"),
    ]
    assert [(one.rows, one.gaps) for one in result.parsed.balances] == [(4, 0)]


@pytest.mark.parametrize(("text", "line"), [(MT940.replace("89,50", "80,"), 13), (CAMT.replace("65.00", "6"), 5)])
def test_a_closing_balance_that_the_payments_miss_is_named(bank, text, line):
    assert [one.details["line"] for one in bank(text).parsed.warnings if "adding up" in str(one)] == [line]


def test_qif_gives_accounts_and_keeps_a_split_payment_whole(bank):
    result = bank(QIF)
    assert shown(result) == [
        ("2004-01-25", "-1030.00", None, "Purse", "Hardware Barn", "Hardware Barn"),
        ("1999-02-03", "-4.00", None, "Visa", "To work", "Tram"),
        ("1999-02-03", "9.00", None, "Visa", None, None),
    ]
    assert result.records[0]["other_details"] == "Splits: House -1,000.00; Garden Seeds -30.00"
    assert result.column("category") == [None, "Travel", None]


def test_qif_asks_when_nothing_shows_the_order_of_day_and_month(bank):
    text = "!Type:Bank\nD03/04/26\nT-4.00\nPTram\n^\n"
    with pytest.raises(NeedsChoice) as refusal:
        bank(text)
    assert refusal.value.details["argument"] == "day_first"
    assert bank(text, day_first=True).column("date") == ["2026-04-03"]
    assert bank("!Option:MDY\n" + text).column("date") == ["2026-03-04"]


@pytest.mark.parametrize("name", GOOD)
def test_line_ends_and_encodings_change_nothing(bank, name):
    saved = ("\r\n" + GOOD[name].replace("\n", "\r\n")).encode("utf-16")
    assert bank(saved).records == bank(GOOD[name], name).records


@pytest.mark.parametrize("name", GOOD)
def test_a_damaged_file_gives_records_or_a_refusal(bank, name):
    chance, good, read = random.Random(name), GOOD[name].encode(), 0
    for _ in range(60):
        data = bytearray(good)
        for _ in range(chance.randint(1, 4)):
            at, start = chance.randrange(len(data) + 1), chance.randrange(len(good))
            new = (b"", good[start : start + 30], chance.randbytes(3), b"9" * 40, b",", b"\n")
            data[at : at + chance.choice((0, 1, 20, 2000))] = chance.choice(new)
        for content in (bytes(data), good[: chance.randrange(200)] + chance.randbytes(40)):
            with contextlib.suppress(NeotomaError):
                read += len(bank(content, name).rows)
    assert read


@pytest.mark.parametrize(("closed", "day"), [("2026-03-02", "2026-03-02"), ("2026-03-09", None)])
def test_an_undated_entry_has_its_statements_day_if_that_is_only_one(bank, closed, day):
    balances = "".join(f"<Bal><Dt><Dt>{one}</Dt></Dt></Bal>" for one in ("2026-03-02", closed))
    entry = '<Ntry><Amt Ccy="EUR">5.00</Amt><CdtDbtInd>DBIT</CdtDbtInd></Ntry>'
    result = bank(f"<Document><BkToCstmrStmt><Stmt>{balances}{entry}</Stmt></BkToCstmrStmt></Document>")
    assert result.column("date") == [day]
