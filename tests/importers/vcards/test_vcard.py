import pytest

from neotoma_core import NeotomaError


def card(*lines, version="3.0"):
    return "\r\n".join(["BEGIN:VCARD", f"VERSION:{version}", *lines, "END:VCARD", ""])


def bring(memory, text, encoding="utf-8"):
    return memory.import_file("people.vcf", content=text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r", "\r\r\n"])
def test_a_card_gives_its_details(memory, encoding, end):
    text = card(
        "N:Müller;Jörg;;Dr.;", "item1.email;type=INTERNET:JM@example.com", "EMAIL;TYPE=pref:j@example.org",
        'TEL;TYPE="cell,voice":tel:+49-30-1234567', "ORG:Acme\\, Inc.;Sales", "TITLE:Head", "BDAY:19800322",
        "ADR:;;1 Elm St;Berlin;;01067;", "NOTE:One\\nT", " wo", "URL:https\\://example.com", "PHOTO;ENCODING=b:AAAA",
    )  # fmt: skip
    bring(memory, text.replace("\r\n", end), encoding)
    (contact,) = memory.find("contact").items
    assert memory.get(contact.fields.pop("company")).name == "Acme, Inc."
    assert contact.fields == {
        "name": "Jörg Müller", "email": ["j@example.org", "jm@example.com"], "phone": ["+49-30-1234567"],
        "role": "Head", "birthday": "1980-03-22", "address": "1 Elm St, Berlin, 01067", "notes": "One\nTwo",
    }  # fmt: skip
    assert contact.preserved == {"department": "Sales", "website": ["https://example.com"]}


def test_version_2_1_has_soft_breaks_character_sets_and_nested_cards(memory):
    name = ("FN;CHARSET=windows-1251;QUOTED-PRINTABLE:=C0=ED=", "=ED=E0=", "")
    bring(memory, card(*name, "AGENT:", card("FN:Aide", "TEL:999"), "TEL;CELL:123", version="2.1"))
    assert [(one.name, one.fields["phone"]) for one in memory.find("contact").items] == [("Анна", ["123"])]


@pytest.mark.parametrize("typed", ["--0203", "--02-03", "1604-02-03"])
def test_a_birthday_without_a_year_is_preserved(memory, typed):
    bring(memory, card("FN:Ana", f"BDAY:{typed}"))
    assert memory.find("contact").items[0].preserved == {"birthday": "--02-03"}


def test_an_old_revision_does_not_override_a_new_one_and_a_future_one_is_kept(memory):
    bring(memory, card("UID:a", "FN:Ana Ruiz", "REV:20200101T100000Z"))
    bring(memory, card("UID:a", "FN:Ana", "REV:2015-01-01T10:00:00Z") + card("FN:Bo", "REV:29990101T000000Z"))
    assert sorted(one.name for one in memory.find("contact").items) == ["Ana Ruiz", "Bo"]


def test_a_broken_card_costs_only_itself(memory):
    report = bring(memory, "BEGIN:VCARD\n???\n" + card("TEL:12345") + "BEGIN:VCARD\nFN:Cut off")
    assert (report.total, report.created, [one.place for one in report.problems]) == (3, 2, ["card 1"])


def test_cards_meet_a_csv_export_by_email(memory):
    memory.import_file("people.csv", "contact", content=b"Name,Email\nA. Ruiz,ana@example.com\n")
    assert bring(memory, card("UID:a", "FN:Ana Ruiz", "EMAIL:Ana@example.com")).updated == 1


def test_namesakes_and_a_family_stay_apart_and_a_newer_export_adds_only_the_new(memory):
    people = [("Al", "TEL:111"), ("Al", "TEL:222"), ("Bo", "EMAIL:us@example.com"), ("Cy", "EMAIL:us@example.com")]
    text = "".join(card(f"FN:{name}", line) for name, line in people)
    assert bring(memory, text).created == 4
    assert bring(memory, card("TEL:333") + text).created == 1


def test_another_type_is_refused(memory):
    with pytest.raises(NeotomaError, match="Leave out --type"):
        memory.import_file("a.vcf", "task", content=card("FN:Ana").encode())


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("TEL;VALUE=uri:tel:555-7042;phone-context=example.com", "phone", ["555-7042"]),
        ('ADR;LABEL="1 Elm St\\nBerlin":;;;;;;', "address", "1 Elm St, Berlin"),
        ("NOTE;ENCODING=BASE64:aGVsbG8=", "notes", "hello"),
        ("ORG:Acme", "name", "Acme"),
    ],
)
def test_rarer_forms_of_a_property_are_read(load, line, field, value):
    assert load(card(line), None, "a.vcf").column(field) == [value]


def test_preferences_are_ranked_and_googles_joined_values_are_split(load):
    lines = ["EMAIL:d@x.org", "EMAIL;PREF=10:b@x.org ::: c@x.org", "EMAIL;PREF=2:a@x.org"]
    lines += [r"ADR:;;1 Elm St \:\:\: 2 Oak Rd;Salem ::: York;;;"]
    (record,) = load("\n".join(["BEGIN:VCARD", "FN:Ana", *lines, "END:VCARD"]), name="a.vcf").records
    assert record["email"] == ["a@x.org", "b@x.org", "c@x.org", "d@x.org"]
    assert (record["address"], record["other_addresses"]) == ("1 Elm St, Salem", ["2 Oak Rd, York"])
