import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core.api.memory import Memory
from neotoma_core.errors import NeotomaError

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def cell(place, value):
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
    style, number = (1, value[0]) if isinstance(value, tuple) else (0, value)
    return f'<c r="{place}" s="{style}"><v>{number!r}</v></c>'


def sheet(rows, first=1):
    return "".join(
        f'<row r="{n}">{"".join(cell(f"{letter}{n}", value) for letter, value in zip("BCDE", row, strict=False))}</row>'
        for n, row in enumerate(rows, first)
    )


def workbook(sheets, is_1904=False):
    """Return a workbook of the given sheets, in which a number in a tuple is formatted as a date."""
    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/{n}.xml"/>'
        for n in range(1, len(sheets) + 1)
    )
    main = f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f"<Relationships>{main}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{RELATIONS}"><workbookPr date1904="{is_1904:d}"/>'
        f"<sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    }
    for n, rows in enumerate(sheets.values(), 1):
        parts[f"xl/worksheets/{n}.xml"] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return stream.getvalue()


PAYMENTS = sheet([["March"], ["Date", "Description", "Amount"], [(46095,), 40.0, -1.234, 0.1 + 0.2]], first=2)


@pytest.mark.parametrize(("is_1904", "day"), [(False, "2026-03-14"), (True, "2030-03-15")])
def test_dates_and_numbers_are_read_as_the_sheet_shows_them(load, is_1904, day):
    result = load(workbook({"empty": "", "data": PAYMENTS}, is_1904), None, decimal_mark=",")
    (row,) = result.rows
    assert [row.record[key] for key in ("Date", "Description", "Amount", "column 5")] == [day, "40", "-1.234", "0.3"]
    assert row.place[:3] == ('sheet "data", row 4', 0, 0)


def test_every_sheet_is_read_as_its_own_type_or_reported(tmp_path):
    people, other = sheet([["Name", "Email"], ["Ana", "ana@example.com"]]), sheet([["a", "b"], [1, 2]])
    content = workbook({"one": PAYMENTS, "two": PAYMENTS, "people": people, "other": other})
    with Memory(tmp_path / "memory.db") as memory:
        report = memory.import_file("book.xlsx", content=content)
    assert (report.types, report.total, report.unreadable) == ({"transaction": 2, "contact": 1}, 4, 1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "only empty sheets"),
        (PAYMENTS + f'<row r="1048576">{cell("XFD1048576", 1)}</row>', "spans more than"),
        ("<row><c><v>1</c></oops", "damaged"),
    ],
)
def test_an_unfit_workbook_is_refused(load, rows, cause):
    with pytest.raises(NeotomaError, match=cause):
        load(workbook({"data": rows}))


def ods(repeats):
    row = (
        '<table:table-row table:number-rows-repeated="{0}"><table:table-cell table:number-columns-repeated="{0}" '
        'office:value-type="string"><text:p>{1}</text:p></table:table-cell></table:table-row>'
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        rows = row.format(1, "Name") + row.format(repeats, "Ana")
        archive.writestr("content.xml", f'<doc><table:table table:name="s">{rows}</table:table></doc>')
    return stream.getvalue()


def test_an_ods_file_is_read_unless_its_repeats_would_fill_the_memory(load):
    assert load(ods(1)).records == [{"Name": "Ana"}]
    with pytest.raises(NeotomaError, match="spans more than"):
        load(ods(9000))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.integers(0, len(PAYMENTS)), st.integers(0, 9), st.text('0199AZe<>"/-', max_size=6))
def test_a_mangled_sheet_gives_records_or_a_refusal(load, at, cut, insert):
    with suppress(NeotomaError):
        assert load(workbook({"data": PAYMENTS[:at] + insert + PAYMENTS[at + cut :]}), "transaction").rows


def test_a_summary_sheet_gives_no_payments(load):
    summary = sheet([["Category", "Total"], ["Food", 9.6]])
    result = load(workbook({"Summary": summary, "March": PAYMENTS}), "transaction", "a.xlsx")
    assert (len(result.rows), len(result.unread)) == (1, 1)
    assert "seems to sum up" in result.warnings
