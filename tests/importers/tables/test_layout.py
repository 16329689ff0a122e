import pytest

from neotoma_core.errors import NeotomaError

HEADER = "Name,Role,Shoe Size\n"
BODY = "Ana,CTO,38\nBo,Cook,44\n"


@pytest.mark.parametrize("entity_type", ["contact", "thing"])
@pytest.mark.parametrize(
    ("content", "reported"),
    [
        ("Team list,,\n,,\n" + HEADER + BODY, 'above the header (row 1: "Team list")'),
        ("Account:,123\n" + HEADER + BODY, "above the header"),
        ("# made by a, b, c and d\n" + HEADER + BODY, "above the header"),
        ("Who,,Size\n" + HEADER + BODY, "above the header"),
        ("```csv\n" + HEADER + BODY + "```\n", "as a comment"),
        (HEADER + "# seniors, then juniors\n" + BODY, "as a comment"),
        (HEADER + ",,(EU)\n" + BODY, "as a row of units"),
        (HEADER + BODY + HEADER, "as a repeat of the header"),
        (HEADER + "Ana,CTO,38\nSubtotal,,38\nBo,Cook,44\n", "as a subtotal"),
        (HEADER + BODY + "Total,,82\n", 'as a footer (row 4: "Total, 82")'),
        (HEADER + BODY + "\nExported on 2027-03-15\n2 rows\n", "2 rows as a footer"),
    ],
)
def test_rows_around_the_data_are_left_out_and_reported(load, entity_type, content, reported):
    result = load(content, entity_type)
    assert result.column("Name") == ["Ana", "Bo"]
    assert reported in result.warnings


@pytest.mark.parametrize("last", ["Cy,,", "Cy", "Total,,", "Total,Supplier,40", "#1 Fan,,", "Total,,40\nCy,,"])
def test_a_sparse_or_oddly_named_row_is_data(load, last):
    result = load(HEADER + BODY + last)
    assert (result.column("Name")[2], result.warnings) == (last.split(",")[0], "")


def test_a_contact_named_total_with_a_phone_number_is_no_footer(load):
    assert load("Name,Phone\nAna,5550101\nTotal,5550102\n").column("Name") == ["Ana", "Total"]


def test_a_title_above_unknown_headers_is_left_out(load):
    assert load("Harvest\ncrop;2026;2027\nrye;4;5\n", "thing").records == [{"crop": "rye", "2026": "4", "2027": "5"}]


def test_a_header_may_start_with_a_hash(load):
    assert load("#,crop\n1,rye\n", "thing").records == [{"#": "1", "crop": "rye"}]


def test_data_that_spells_field_names_is_not_taken_for_the_header(load):
    assert load("Wer,Art,Text\nAna,Mobile,Note\nBo,Tel,x\n").column("name") == ["Ana", "Bo"]


def test_blank_and_repeated_headers_and_extra_cells_lose_nothing(load):
    result = load("Name,Notes,Notes,,Notes (2)\nAna,a,b,c,d,e\n")
    expected = {"Name": "Ana", "Notes": "a", "Notes (3)": "b", "column 4": "c", "Notes (2)": "d", "column 6": "e"}
    assert result.records == [expected]
    assert list(result.parsed.columns) == list(expected)
    assert "beyond the header" in result.warnings


def test_a_file_without_a_header_is_refused(load):
    with pytest.raises(NeotomaError, match=r"row 1: .* no header"):
        load("Ana,ana@example.com\nBo,bo@example.com\n")


def test_a_header_alone_is_refused(load):
    with pytest.raises(NeotomaError, match="no rows of data"):
        load(HEADER)


def test_the_limit_on_columns_counts_only_those_in_use(load):
    assert load("Name" + "," * 16_383 + "\nAna" + "," * 16_383).records == [{"Name": "Ana"}]
    with pytest.raises(NeotomaError, match="more than 2,000 columns"):
        load("Name\nAna" + ",x" * 2_000)


@pytest.mark.parametrize(
    ("content", "names", "totals"),
    [
        ("name,employees\nShell,90000\nBP,60000\nTotal,100000\n", ["Shell", "BP", "Total"], 0),
        ("name,employees\nShell,90000\nBP,60000\nTotal,150000\n", ["Shell", "BP"], 1),
        ("name,employees\nShell,9\nTotal,4\nSum:,13\n2 rows\n", ["Shell", "Total"], 1),
        ("name,priority\nTotal,3\nSum,4\n", ["Total", "Sum"], 0),
    ],
)
def test_a_row_named_total_is_a_footer_only_if_it_adds_up(load, content, names, totals):
    result = load(content, "thing")
    assert result.column("name") == names
    assert [unread.is_meant for unread in result.unread] == [True] * totals


def test_a_total_of_very_many_digits_that_adds_up_nothing_is_a_row(load):
    assert load(f"Name,Price\nBolt,1\nTotal,{'1' * 70}\n", "stock").column("Name") == ["Bolt", "Total"]
