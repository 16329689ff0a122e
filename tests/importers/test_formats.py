import io
import zipfile
from contextlib import suppress

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core.errors import NeotomaError
from neotoma_core.importers import MAX_BYTES, Options, read
from neotoma_core.model.schema.lens import Catalog


def zipped(member):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(member), "x")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped("xl/workbook.xml"), "damaged"),
        (zipped("people.csv"), "zip archive.*Unpack"),
        (bytes(range(256)), "binary"),
        (bytes(1000), "binary"),
        ("<!DOCTYPE html>\n<p>Sign in</p>\n", "HTML"),
        ("", "empty"),
        ("\ufeff \n\n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_what_cannot_be_read_is_refused_by_name(load, content, message):
    with pytest.raises(NeotomaError, match=f"file.csv is .*{message}"):
        load(content)


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ('{"name": "Ana"}\n{"name": "Bo"}\n', "a.json", "jsonl"),
        ('[\n{"name": "Ana"},\n{"name": "Bo"}\n]', "a.jsonl", "json"),
        ('[{"name": "Ana"}, {"name": "Bo"}]', "a.csv", "json"),
        ("name,role\nAna,x\nBo,y\n", "a.json", "csv"),
        ("[Name],[Role]\nAna,x\nBo,y\n", "a.csv", "csv"),
        ("From Time,Name\n10:30,Ana\n11:00,Bo\n", "a.csv", "csv"),
    ],
)
def test_the_content_decides_the_format(load, content, name, expected):
    result = load(content, name=name)
    assert (result.parsed.format, [fields["name"] for fields in result.fields]) == (expected, ["Ana", "Bo"])


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("w+b") as stream:
        stream.truncate(MAX_BYTES + 1)
        with pytest.raises(NeotomaError, match="limit is 500 MB"):
            read(stream, "big.csv", Options("contact"), Catalog([]))


PIECES = [*',;\t|"\n\r {}[]:#-.()$€\0\\', '""', "\r\n", "\ufeff", "sep=", "```", "Name", "Date", "Amount",
          "First Name", "entity_type", "observed_at", "task", "Total", "03/04/2027", "31/12/99", "0/0/00", "1,234", "7",
          "1e99", "a@b.co", " ::: ", '"name"', '"entity_type"', '"date"', '"\\ud800"', "null", '{"a":', '[{"name":"x"}',
          "1e9999999999999999999999", "Email 2", "Tags"]  # fmt: skip
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
STARTS = st.sampled_from(["", "Date,Amount,Tags,Email 2,First Name,entity_type\n", '{"name":"x"}\n', '{"a":[{', "[{"])
ENCODED = st.builds(
    lambda start, text, form: (start + text).encode(form), STARTS, TEXTS, st.sampled_from(["utf-8", "utf-16"])
)


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(
    content=st.binary(max_size=200) | ENCODED | st.builds(bytes.__add__, ENCODED, st.binary(max_size=4)),
    entity_type=st.sampled_from([None, "contact", "transaction", "task", "thing"]),
    name=st.sampled_from(["a.csv", "a.json", "a.jsonl"]),
)
def test_any_bytes_give_rows_or_a_refusal(load, content, entity_type, name):
    with suppress(NeotomaError):
        result = load(content, entity_type, name)
        assert result.rows
        assert all(row.record["entity_type"] and 1 <= row.place.line <= row.place.last_line for row in result.rows)
        assert orjson.dumps([result.records, result.parsed.columns, result.parsed.choices, result.warnings])
