"""Lines that two imports read differently."""

HEADER = b"Date,Description,Amount\n"
MARCH = HEADER + b"03/04/2026,Tea,-3.50\n03/05/2026,Pay,900.00\n"
LATER = MARCH + b"03/19/2026,Bus,-2.00\n"


def named(report):
    return [one.details["change_id"] for one in report.notices if one.code == "read_differently"]


def test_lines_that_were_read_differently_name_the_import_to_undo(memory):
    first = memory.import_file("a.csv", content=MARCH, day_first=True)
    assert named(memory.import_file("b.csv", content=LATER, dry_run=True)) == [first.change_id]
    assert named(memory.import_file("b.csv", content=LATER)) == [first.change_id]
    memory.undo(first.change_id)
    assert sorted(one.fields["date"][5:] for one in memory.find("transaction").items) == ["03-04", "03-05", "03-19"]


def test_an_overlap_a_second_equal_line_and_another_account_are_no_misreading(memory):
    memory.import_file("a.csv", content=MARCH, day_first=False, account="Joint")
    twice = LATER + MARCH.removeprefix(HEADER)
    reports = [
        memory.import_file("b.csv", content=twice, account="Joint"),
        memory.import_file("c.csv", content=LATER, account="Own"),
    ]
    assert [(one.created, named(one)) for one in reports] == [(3, []), (3, [])]
