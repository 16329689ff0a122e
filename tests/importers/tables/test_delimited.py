import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core.errors import NeotomaError
from neotoma_core.importers.tables.delimited import split

CLEAN = 'Name,Role,Notes\nAna,CTO,"tea, no milk"\nBo,,007\n'
RECORDS = [{"Name": "Ana", "Role": "CTO", "Notes": "tea, no milk"}, {"Name": "Bo", "Notes": "007"}]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN + "\n,,\n  \n",
        "Name;Role;Notes\nAna;CTO;tea, no milk\nBo;;007\n",
        "Name\tRole\tNotes\nAna\tCTO\ttea, no milk\nBo\t\t007\n",
        "Name|Role|Notes\nAna|CTO|tea, no milk\nBo||007\n",
        "sep=^\nName^Role^Notes\nAna^CTO^tea, no milk\nBo^^007\n",
        'Name , Role, Notes\n Ana, CTO , "tea, no milk" \n\nBo, , 007\n',
        ',Name,,Role,Notes,\n,Ana,,CTO,"tea, no milk",\n,Bo,,,007,\n',
    ],
)
def test_a_table_reads_alike_however_it_was_saved(load, content):
    result = load(content)
    assert (result.records, result.warnings) == (RECORDS, "")
    assert result.parsed.columns == {"Name": "name", "Role": "role", "Notes": "notes"}


def test_a_separator_line_is_a_line_but_no_row(load):
    result = load("sep=;\nName;Role\nAna;CTO\n")
    assert (result.rows[0].place.logged, result.parsed.choices["separator"]) == (("row 2", 3, 3), ";")


def test_commas_in_the_cells_do_not_hide_a_semicolon_separator(load):
    assert load("item;cost, net\nnails;1,5\nglue;2,5\n", "thing").column("cost, net") == ["1,5", "2,5"]


def test_a_single_column_is_not_split_at_semicolons(load):
    assert load("Title\nWash; dry\nFold; store\n", "task").column("Title") == ["Wash; dry", "Fold; store"]


@pytest.mark.parametrize("rest", ["Bo,x\n", 'Bo,"x, y"\n', ""])
def test_an_unclosed_quote_is_refused_at_its_line(load, rest):
    with pytest.raises(NeotomaError, match=r"file\.csv, line 2: a quote"):
        load('Name,Notes\nAna,"tea\n' + rest)


def test_stray_quotes_stay_in_the_text(load):
    result = load('Name,Notes\n"Bo" Lee,a 55" screen\nAna,"said "hi", then left"\n')
    assert result.records == [
        {"Name": '"Bo" Lee', "Notes": 'a 55" screen'},
        {"Name": "Ana", "Notes": 'said "hi", then left'},
    ]


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_very_long_cell_is_kept_whole(load, quote):
    assert load(f"Name,Notes\nAna,{quote}{'x' * 300_000}{quote}\n").column("Notes") == ["x" * 300_000]


@settings(derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(st.lists(st.text('a ,;"\n', max_size=6), min_size=2, max_size=4), max_size=4),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_splitting_undoes_what_a_csv_writer_does(rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    assert [row.cells for row in split(text.getvalue().split("\n")[:-1], separator, "file.csv")] == rows
