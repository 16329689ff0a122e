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


def test_utf8_with_a_line_in_another_encoding_is_refused_at_that_line(load):
    with pytest.raises(NeotomaError, match=r"line 4: this is not utf-8.*--encoding"):
        load(PEOPLE.encode() + "René,milk\n".encode("cp1252"))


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
