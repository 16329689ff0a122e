"""Tables that people make themselves, under headers that no program wrote."""

import json

import pytest

from neotoma_core.errors import NeotomaError


def some(result, *names):
    return [tuple(fields.get(name) for name in names) for fields in result.fields]


@pytest.mark.parametrize(
    "content",
    [
        "NAME:,TEL. NO.:,E-MAIL ADDR.:,D.O.B.\nAna Ruiz,0612345678,a@example.com,23/04/1980",
        "Name;Vorname;Handy-Nr.;E-Mail (geschäftl.);Geb.-Datum\nRuiz;Ana;0612345678;a@example.com;23.04.1980",
        "NOM;PRÉNOM;N° de tél.;Mél;Né(e) le\nRuiz;Ana;0612345678;a@example.com;23 avril 1980",
        "Nombre;Primer apellido;Tfno.;Correo-e;F. nacimiento\nAna;Ruiz;0612345678;a@example.com;23 de abril de 1980",
        "Name,Surname,Cell #,Email,Bday\nAna,Ruiz,0612345678,a@example.com,1980-04-23",
        "Name,Surname,Cell #,Email,Bday\nAna Ruiz,Ruiz,0612345678,a@example.com,1980-04-23",
        '{"name": {"first": "Ana", "last": "Ruiz"}, "Tél": "0612345678", "mail": "a@example.com", "dob": "1980-04-23"}',
    ],
)
def test_a_contact_list_is_recognised_and_read(load, content):
    found = some(load(content, None), "name", "phone", "email", "birthday")
    assert found == [("Ana Ruiz", ["0612345678"], ["a@example.com"], "1980-04-23")]


def test_an_address_is_made_of_its_parts_and_the_details_of_others_are_not_taken(load):
    result = load("Name,Straße,PLZ,Ort,Spouse email,Name (spouse)\nAna,Weg 5,01067,Dresden,b@example.com,Bo")
    assert result.fields == [{"name": "Ana", "address": "Weg 5, 01067, Dresden"}]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Item,Cost (€)\n2026-02-03,Tea,850.00",
        "Datum:;Bezeichnung:;Einnahmen [€]:;Ausgaben [€]:\n03.02.2026;Tea;;850,-",
        "DATE;DÉSIGNATION;DÉPENSES (€);RECETTES (€)\nmar. 3 févr. 2026;Tea;850,00;",
        "Día;Concepto;Gastos (€);Ingresos (€)\n03-feb-26;Tea;850,00; - €",
        "Txn Dt,Desc.,Amt. (EUR),Bal.\n2026-02-03,Tea,-850.00,1.00",
        "Buch.-Tag;Verw.-Zweck;Betrag/EUR\n3. Februar 2026;Tea;850,00-",
        "Date (DD/MM/YYYY),Description,Amount,In/Out\n03/02/2026,Tea,850.00 euros,out",
        "Date,Description,Amount,Income,Expense\n2026-02-03,Tea,-€850.00,no,yes",
        '{"Datum": "03.02.2026", "Verwendungszweck": "Tea", "Betrag (€)": "-850,00"}',
        '{"date": "2026-02-03", "description": "Tea", "amount": {"value": "-850.00", "currency": "EUR"}}',
    ],
)
def test_a_ledger_is_recognised_and_read(load, content):
    found = some(load(content, None), "date", "description", "amount", "currency")
    assert found == [("2026-02-03", "Tea", "-850.00", "EUR")]


@pytest.mark.parametrize(
    ("last", "count"), [(",,-5.00", 2), (",Total spent:,-5.00", 2), (",Total Energies,-9.00", 3), (",,-9.00", 3)]
)
def test_a_row_without_a_date_is_a_total_only_if_it_adds_up(load, last, count):
    result = load(f"Date,Description,Amount\n2026-01-13,A,-2.00\n2026-01-14,B,-3.00\n{last}", None)
    assert (len(result.rows), len(result.unread)) == (count, 3 - count)


@pytest.mark.parametrize(
    "content",
    [
        "TO-DO:,BY WHEN:,DONE?\nA,2026-05-20,✓\nB,2026-06-01,x",
        "Was;Bis wann;Erledigt (ja/nein)\nA;Mi, 20.05.2026;ja\nB;Mo, 01.06.2026;nein",
        "À faire;Pour le;Fait ?\nA;20 mai 2026;oui\nB;1er juin 2026;non",
        "Tareas;F. límite;¿Hecha?\nA;20/05/2026;Sí\nB;01/06/2026;",
        "Description,Due,% Complete\nA,2026-05-20,100%\nB,2026-06-01,0%",
        "Task,Due,Status\nA,2026-05-20,x\nB,2026-06-01,",
        '[{"text": "A", "due": "2026-05-20", "done": true}, {"text": "B", "due": "2026-06-01", "done": false}]',
    ],
)
def test_a_to_do_sheet_is_recognised_and_read(load, content):
    first, second = some(load(content, None), "title", "due_date", "status")
    assert (first, second[:2], second[2] or "open") == (("A", "2026-05-20", "done"), ("B", "2026-06-01"), "open")


@pytest.mark.parametrize("content", ["Date,Meal,Amount\n2026-01-01,Rice,2", "Date,Item,In,Out\n2026-01-01,Bolts,9,2"])
def test_vague_headers_do_not_show_a_type(load, content):
    with pytest.raises(NeotomaError, match="--type"):
        load(content, None)


def test_a_column_that_is_taken_for_its_cells_is_reported(load):
    result = load("No.,Around the house\n1,Fix the tap", "task")
    assert some(result, "title") == [("Fix the tap",)]
    assert '"Around the house" was read as that' in result.warnings


ANA, BO = {"name": "Ana", "email": "a@example.com"}, {"name": "Bo", "email": "b@example.com"}


@pytest.mark.parametrize(
    "document",
    [
        {"ok": True, "data": {"contacts": [ANA, BO]}},
        {"u1": ANA, "u2": BO},
        {"version": 1, "contacts": {"a": ANA, "b": BO}},
        {"name": "My list", "items": [ANA, BO]},
        {"records": [{"id": "r1", "fields": ANA}, {"id": "r2", "fields": BO}]},
        [["name", "email"], list(ANA.values()), list(BO.values())],
    ],
)
def test_records_are_found_wherever_json_holds_them(load, document):
    result = load(json.dumps(document), None, "a.json")
    assert some(result, "name", "email") == [("Ana", ["a@example.com"]), ("Bo", ["b@example.com"])]


def test_json_that_is_read_as_a_table_keeps_its_other_values_and_its_places(load):
    result = load('7\n{"title": "A", "done": true, "size": 3, "due": null, "steps": [{"a": 1}]}', "task", "a.jsonl")
    assert result.records == [{"title": "A", "status": "done", "size": 3, "due": None, "steps": [{"a": 1}]}]
    assert (result.rows[0].place.label, result.unread[0].place.label) == ("line 2", "line 1")


def test_overlapping_json_statements_give_each_payment_once(memory):
    tea = b'{"date": "2026-01-13", "amount": -1.234, "description": "Tea"}\n'
    for content in (tea, tea + tea):
        memory.import_file("bank.jsonl", content=content)
    assert [one.fields["amount"] for one in memory.find("transaction").items] == ["-1.234", "-1.234"]


def test_an_html_table_under_a_workbook_name_is_read(load):
    content = "<table><tr><td colspan=2>Club<tr><th>Name<th>Email<tr><td>A &amp;<br>B</td><td>a@example.com</table>"
    assert some(load(content, None, "club.xls"), "name", "email") == [("A & B", ["a@example.com"])]
