import pytest

from neotoma_core.errors import NeotomaError


def test_headers_stay_as_typed_and_map_by_name_or_alias(load):
    result = load("id, FULL NAME ,E-mail,Shoe Size\n1,Ana ,ana@example.com,38\n")
    assert result.rows[0].record == {
        "entity_type": "contact",
        "id": "1",
        "FULL NAME": "Ana",
        "E-mail": "ana@example.com",
        "Shoe Size": "38",
    }
    assert result.rows[0].typed == {"FULL NAME": "Ana "}
    assert result.parsed.columns == {"id": None, "FULL NAME": "name", "E-mail": "email", "Shoe Size": None}


def test_numbered_columns_feed_one_list(load):
    result = load(
        "Name,E-mail 1 - Type,E-mail 1 - Value,E-mail 2 Address,Home Phone,Phone 3 - Value,Business Fax\n"
        "Ana,Home,a@example.com ::: b@example.com,c@example.com,030 555 01,030 555 02,030 555 03\n"
    )
    assert result.records == [
        {
            "Name": "Ana",
            "email": ["a@example.com", "b@example.com", "c@example.com"],
            "phone": ["030 555 01", "030 555 02"],
            "other_details": "E-mail 1 - Type: Home (a@example.com ::: b@example.com)\nBusiness Fax: 030 555 03",
        }
    ]
    assert result.rows[0].typed["email"] == "a@example.com ::: b@example.com | c@example.com"


def test_a_column_named_as_the_field_joins_its_numbered_columns(load):
    assert load("email,Email2\na@example.com,b@example.com\n").records == [
        {"email": ["a@example.com", "b@example.com"]}
    ]


def test_an_address_books_columns_feed_company_role_and_address(load):
    result = load(
        "Name,Title,Organization 1 - Name,Organization 1 - Title,Address 1 - Formatted\nAna,Dr,Acme,CTO,1 Elm"
    )
    assert result.records == [{"Name": "Ana", "Title": "Dr", "company": "Acme", "role": "CTO", "address": "1 Elm"}]


def test_an_address_books_column_does_not_overwrite_the_fields_own(load):
    assert load("role,Organization Title\nCTO,Boss\n").records == [{"role": "CTO", "Organization Title": "Boss"}]


def test_a_name_is_composed_only_where_its_cell_is_blank(load):
    result = load("Last Name,First Name,Middle Name,Name\nRuiz,Ana,M.,\nLee,Robert,,Bo Lee\n")
    assert [fields["name"] for fields in result.fields] == ["Ana M. Ruiz", "Bo Lee"]
    assert result.column("Last Name") == ["Ruiz", "Lee"]
    assert result.rows[0].typed == {"name": "Ana | M. | Ruiz"}


@pytest.mark.parametrize(
    ("entity_type", "header", "cell", "expected"),
    [
        ("contact", "Email", "a@example.com, b@example.com", ["a@example.com", "b@example.com"]),
        ("contact", "Phone", "555 0101; 555 0102", ["555 0101", "555 0102"]),
        ("contact", "Phone", "555 0101, ext 12", "555 0101, ext 12"),
        ("task", "Tags", "next week, home", ["next week", "home"]),
        ("task", "Tags", "a, b; c", ["a, b", "c"]),
        ("event", "Attendees", "Doe, Jane; Roe, Jim", ["Doe, Jane", "Roe, Jim"]),
        ("event", "Attendees", "Doe, Jane", "Doe, Jane"),
        ("stock", "Shelves", "Hall 2, top left", "Hall 2, top left"),
    ],
)
def test_a_list_cell_is_split_only_where_that_is_safe(load, entity_type, header, cell, expected):
    (row,) = load(f'{header}\n"{cell}"\n', entity_type).rows
    assert row.record[header] == expected
    assert row.typed == ({} if expected == cell else {header: cell})


def test_names_parted_only_by_a_comma_are_reported(load):
    assert "read as one name" in load('Title,Guests\nLunch,"Ana Ruiz, Bo Lee"\n', "event").warnings


def test_a_type_without_a_schema_keeps_every_cell_as_text(load):
    result = load("Date,Amount,Email 2\n03/04/2027,007,a;b\n", "Wine Bottle")
    assert result.rows[0].record == {
        "entity_type": "wine_bottle",
        "Date": "03/04/2027",
        "Amount": "007",
        "Email 2": "a;b",
    }


def test_a_rows_own_type_wins_with_one_warning(load):
    result = load("entity_type,Name,Due\ntask,Pay,25/03/2027\ntask,Call,\n,Ana,25/03/2027\n?,Bo,\n")
    assert result.column("entity_type") == ["task", "task", "contact"]
    assert result.column("Due") == ["2027-03-25", None, "25/03/2027"]
    assert len(result.parsed.warnings) == 1
    assert [unread.place.label for unread in result.unread] == ["row 5"]


def test_reserved_columns_pass_through_but_lookalikes_do_not(load):
    result = load("Name,OBSERVED_AT,entity_id,Entity Type\nAcme,25/03/2026,new,LLC\n", "company")
    assert result.records == [{"Name": "Acme", "observed_at": "2026-03-25", "entity_id": "new", "Entity Type": "LLC"}]


@pytest.mark.parametrize(
    ("content", "likely"),
    [
        ("Name,Job Title\nAna,Cook", ["contact"]),
        ("Title,Assigned To\nMow,Bo", ["task"]),
        ("Paid on,Amount\n2027-03-15,4.50", ["transaction"]),
        ("Job Title,Birthday\nCook,1990-03-15", []),
        ("Payee,Amount\nAna,some", []),
        ("Date,City,Low,High\n2027-03-15,Oslo,-2.5,4", []),
    ],
)
def test_a_type_is_suggested_only_if_the_file_reads_well_as_that(load, content, likely):
    with pytest.raises(NeotomaError) as refusal:
        load(content, None)
    assert refusal.value.details["likely"] == likely
    assert [name for name in refusal.value.details["choices"] if name in refusal.value.fix] == likely


def test_a_text_that_is_no_table_gets_no_advice_to_name_a_type(load):
    with pytest.raises(NeotomaError, match="is no table") as refusal:
        load("PROGRAM tides\nREAL h, t\nREAD t\nPRINT h\nEND\n", None, "tides.f")
    assert "--type" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("Date,Amount\n2027-03-15,5\n", "no amount is negative"),
        ("Booked,Amount\nMarch,-5\n", "no column gives the date"),
        ("Booked,Amount\n2027-03-15,-5\n", 'no header names the date, so "Booked" was read as that'),
        ("Monat,Geld\nMärz,-5\n", 'no header names the amount, so "Geld" was read as that'),
    ],
)
def test_a_statement_that_is_only_partly_understood_says_so(load, content, warning):
    assert warning in load(content, "transaction").warnings


def test_a_table_without_amounts_gives_no_payments(load):
    with pytest.raises(NeotomaError, match="no column that gives a payment's amount"):
        load("Date,Food,Rent\n2027-03-15,5,\n", "transaction")
