import io

import pytest

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import lines

PEOPLE = "Name,Notes\nZoë Müller,tea\nJosé Peña,coffee\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_every_unicode_form_reads_alike_without_a_warning(load, encoding):
    result = load(PEOPLE.encode(encoding))
    assert result.column("Name") == ["Zoë Müller", "José Peña"]
    assert not result.warnings


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Zoë"),
        ("cp1252", "Søren O’Neil £5"),
        ("cp1252", "São João"),
        ("cp1250", "Jiří Dvořák"),
        ("cp1250", "Łukasz Wałęsa"),
        ("mac-roman", "José Müller"),
        ("cp850", "José Müller"),
        ("cp1251", "Анна Смирнова"),
        ("cp932", "佐藤 はなこ"),
    ],
)
def test_a_short_file_in_a_code_page_is_read_and_the_guess_is_reported(load, encoding, name):
    result = load(f"Name,Notes\n{name},tea\n".encode(encoding))
    assert result.column("Name") == [name]
    assert "--encoding" in result.warnings


def test_a_code_page_is_noticed_far_into_the_file(load):
    result = load(("Name\n" + "Plain Person\n" * 30_000 + "Zoë\n").encode("cp1252"))
    assert result.column("Name")[-1] == "Zoë"


def test_a_given_encoding_replaces_the_guess(load):
    result = load("Name\nErdős\n".encode("cp1250"), encoding="windows-1250")
    assert (result.column("Name"), result.warnings) == (["Erdős"], "")


def test_a_byte_order_mark_overrules_a_given_encoding(load):
    result = load(PEOPLE.encode("utf-8-sig"), encoding="cp1252")
    assert result.column("Name")[0] == "Zoë Müller"
    assert "byte-order mark" in result.warnings


@pytest.mark.parametrize("encoding", ["klingon", "base64", "idna"])
def test_a_name_that_is_no_encoding_is_refused(load, encoding):
    with pytest.raises(NeotomaError, match="is not an encoding"):
        load(PEOPLE, encoding=encoding)


def test_a_late_accent_decides_between_code_pages(load):
    result = load(("Name\n" + "Plain Person\n" * 30_000 + "Łukasz Wałęsa\nMałgorzata Żółć\n").encode("cp1250"))
    assert result.column("Name")[-2:] == ["Łukasz Wałęsa", "Małgorzata Żółć"]
    assert result.parsed.warnings[0].details == {"file": "file.csv", "encoding": "cp1250", "sample": "Łukasz"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
@pytest.mark.parametrize("shift", range(3))
def test_sampling_a_file_cuts_no_character(load, encoding, shift):
    text = "Name\n" + "x" * shift + ("Plain Person\n" * 20 + "佐藤さんのソース表\n") * 200
    assert load(text.encode(encoding)).column("Name").count("佐藤さんのソース表") == 200


def test_the_report_names_the_encoding(memory):
    people = "Name,Notes\nSão João,tea\n"
    reports = [memory.import_file("a.csv", "contact", content=people.encode(one)) for one in ("utf-8", "cp1252")]
    assert [one.encoding for one in reports] == ["utf-8", "cp1252"]
    assert [[one.code for one in report.notices] for report in reports] == [[], ["guessed_encoding"]]
    assert reports[1].warnings == [str(reports[1].notices[0])]


def test_utf8_with_a_line_in_another_encoding_shows_a_garbled_word_and_as_utf8_is_refused_at_that_line(load):
    mixed = PEOPLE.encode() + "René,milk\n".encode("cp1252")
    assert 'as in "ZoÃ«"' in load(mixed).warnings
    with pytest.raises(NeotomaError, match=r"line 4: this is not utf-8.*--encoding"):
        load(mixed, encoding="utf-8")


def test_utf16_can_be_given_without_its_byte_order(load):
    assert load(PEOPLE.encode("utf-16-be"), encoding="utf-16").column("Name") == ["Zoë Müller", "José Peña"]
    with pytest.raises(NeotomaError, match="this is not utf-16"):
        load(PEOPLE, encoding="utf-16")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_returns_what_a_place_points_at(load, end, encoding):
    data = 'Name,Notes\n\nAna,"one\ntwo\u2028still two"\nBo,x'.replace("\n", end).encode(encoding)
    result = load(data)
    shown = [
        lines(io.BytesIO(data), result.parsed.encoding, row.place.line, row.place.last_line) for row in result.rows
    ]
    assert shown == [['Ana,"one', 'two\u2028still two"'], ["Bo,x"]]
    assert [row.place.label for row in result.rows] == ["row 3", "row 4"]
    assert lines(io.BytesIO(data), result.parsed.encoding, 1, 1) == ["Name,Notes"]


@pytest.mark.parametrize("shift", range(4))
def test_line_ends_count_once_wherever_a_large_file_is_cut_for_reading(shift):
    data = b"x" * shift + b"a\r\r\n" * 100_000 + b"last"
    assert lines(io.BytesIO(data), "utf-8", 100_000, 100_005) == ["a", "last"]
