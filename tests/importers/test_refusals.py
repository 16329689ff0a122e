import pytest

from neotoma_core import NeedsChoice
from neotoma_core.ui.importing.wording import fix_for

DATES = "Date,Description,Amount\n03/04/2027,Tea,-2.50\n"


@pytest.mark.parametrize(
    ("content", "options", "details"),
    [
        (DATES, {}, {"argument": "day_first", "choices": [True, False], "column": "Date", "sample": "03/04/2027"}),
        (DATES + "13/04/2027,Tea,-1\n", {"day_first": False}, {"argument": "day_first", "sample": "13/04/2027"}),
        ('Date,Description,Amount\n2027-04-03,Rent,"-1,234"\n', {}, {"argument": "decimal_mark", "sample": "-1,234"}),
        ("a,b\n1,2\n", {}, {"argument": "entity_type"}),
        ("BEGIN:VCARD\nFN:Ana\nEND:VCARD\n", {"entity_type": "task"}, {"choices": ["contact"]}),
        ('{"a": [{"x": 1}], "b": [{"x": 2}]}', {}, {"argument": "entity_type", "choices": ["a", "b"]}),
        ("Name\nZoë\n", {"entity_type": "contact", "encoding": "ascii"}, {"argument": "encoding", "line": 2}),
    ],
)
def test_a_question_says_in_data_what_settles_it_and_only_its_fix_names_a_flag(memory, content, options, details):
    with pytest.raises(NeedsChoice) as raised:
        memory.import_file("a.csv", content=content.encode(), **options)
    error = raised.value
    assert error.details.items() >= (details | {"file": "a.csv"}).items()
    assert "--" in error.fix
    assert "--" not in error.cause + fix_for(error.code, error.details)


def test_a_file_of_unknown_type_in_a_folder_is_left_out_with_its_code(memory, tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "a.csv").write_text("a,b\n1,2\n")
    (folder / "b.md").write_text("# Plans\n")
    report = memory.import_file(folder)
    assert (report.created, [one.code for one in report.notices]) == (1, ["no_type_given"])
