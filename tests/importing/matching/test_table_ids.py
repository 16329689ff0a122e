"""A short id is unique only within its table, and a table that is only spelt otherwise is pointed out."""

import json

import pytest

from neotoma_core.errors import NeedsChoice
from tests.importers.tables.test_xlsx import sheet, workbook

NOVELS, GUIDES = ["Emma", "Ulysses", "Beloved"], ["Knots", "Mosses", "Bread"]
UUID = "0b0e7c1e-55a1-4c0b-9a59-3f1f6f0c2d11"


def load(memory, name, text, entity_type="book", **options):
    return memory.import_file(name, entity_type, content=text.encode(), **options)


def table(names, suffix="csv", key="external_id"):
    if suffix == "json":
        return json.dumps([{key: at, "name": name, "shelf": "hall"} for at, name in enumerate(names, 1)])
    return f"{key},name,shelf\n" + "".join(f"{at},{name},hall\n" for at, name in enumerate(names, 1))


def names(memory, entity_type="book"):
    return sorted(one.name for one in memory.find(entity_type).items)


def codes(report):
    return [one.code for one in report.notices]


@pytest.mark.parametrize("entity_type", ["book", "project"])
@pytest.mark.parametrize(("suffix", "key"), [("csv", "external_id"), ("csv", "External ID"), ("json", "external_id")])
def test_two_tables_with_the_same_ids_stay_apart_and_each_updates_its_own_rows(memory, entity_type, suffix, key):
    def imported(name, rows):
        return load(memory, f"{name}.{suffix}", table(rows, suffix, key), entity_type)

    imported("export", NOVELS)
    assert "ids_kept_apart" in codes(imported("export", GUIDES))
    guides = imported("a", ["Knots", "Lichens", "Bread", "Tides"])
    novels = imported("b", [*NOVELS, "Middlemarch"])
    again = imported("c", ["Knots", "Lichens", "Bread", "Tides", "Owls"])

    assert [(one.created, one.updated) for one in (guides, novels, again)] == [(1, 1), (1, 0), (1, 0)]
    assert "ids_kept_apart" not in codes(again)
    assert names(memory, entity_type) == sorted([*NOVELS, "Middlemarch", "Knots", "Lichens", "Bread", "Tides", "Owls"])


def test_tables_of_one_folder_and_sheets_of_one_workbook_stay_apart(memory, tmp_path):
    (folder := tmp_path / "lists").mkdir()
    (folder / "novels.csv").write_text(table(NOVELS))
    (folder / "guides.csv").write_text(table(GUIDES))
    sheets = {rows[0]: sheet([("external_id", "name"), *enumerate(rows, 1)]) for rows in (NOVELS, GUIDES)}

    memory.import_file(folder, "book")
    memory.import_file("lists.xlsx", "film", content=workbook(sheets))

    assert names(memory) == names(memory, "film") == sorted(NOVELS + GUIDES)


def test_rows_without_names_are_told_by_their_cells(memory):
    head = "external_id,day,kg\n"
    load(memory, "mine.csv", head + "1,2026-01-05,71\n2,2026-01-06,72\n", "weight")
    other = load(memory, "dog.csv", head + "1,2026-01-05,9\n2,2026-01-06,10\n", "weight")
    later = load(memory, "new.csv", head + "1,2026-01-05,71\n2,2026-01-06,73\n", "weight")

    assert (other.created, later.created, later.updated) == (2, 0, 1)
    assert sorted(int(one.preserved["kg"]) for one in memory.find("weight").items) == [9, 10, 71, 73]


@pytest.mark.parametrize(("name", "code", "total"), [("a.csv", "ids_joined", 2), ("b.csv", "ids_kept_apart", 4)])
def test_the_file_name_settles_what_the_rows_leave_open_and_the_report_says_so(memory, name, code, total):
    load(memory, "a.csv", "external_id,level\n1,40\n2,50\n", "tank")

    assert code in codes(load(memory, name, "external_id,level\n1,35\n2,20\n", "tank"))
    assert memory.find("tank").total == total


@pytest.mark.parametrize("key", [UUID, "google:123"])
def test_a_global_id_joins_across_tables(memory, key):
    load(memory, "a.csv", f"external_id,name\n{key},Emma\n")
    load(memory, "b.csv", f"external_id,name,year\n{key},Knots,1944\n")

    assert names(memory) == ["Knots"]


def test_an_id_that_is_a_word_joins_rows_that_do_not_plainly_differ(memory):
    load(memory, "a.csv", "external_id,level\ncellar,40\n", "tank")

    assert load(memory, "b.csv", "external_id,level\ncellar,35\n", "tank").updated == 1


def test_an_id_that_an_agent_stored_joins_a_table(memory):
    memory.store([{"entity_type": "book", "external_id": "2", "name": "That long one"}])
    load(memory, "a.csv", table(NOVELS))

    assert names(memory) == sorted(NOVELS)


def test_a_table_of_ids_and_further_cells_adds_to_the_named_rows(memory):
    load(memory, "a.csv", table(NOVELS), "project")

    assert load(memory, "b.csv", "external_id,status\n1,done\n2,done\n", "project").updated == 2


def test_a_ref_by_id_means_the_row_of_its_own_file(memory):
    for project, task in (("Garden", "Dig"), ("Attic", "Sweep")):
        records = [
            {"entity_type": "project", "external_id": "p1", "name": project},
            {"entity_type": "task", "external_id": "t1", "title": task, "project": "p1"},
        ]
        load(memory, f"{project}.json", json.dumps(records), None)

    assert [memory.get(task).fields["project"] for task in ("Dig", "Sweep")] == [
        memory.get(project).id for project in ("Garden", "Attic")
    ]


def test_an_id_of_two_tables_offers_both_rows(memory):
    load(memory, "a.csv", table(NOVELS))
    load(memory, "b.csv", table([*GUIDES, "Tides"]))

    with pytest.raises(NeedsChoice) as raised:
        memory.get("2")

    assert [one["name"] for one in raised.value.details["choices"]] == ["Ulysses", "Mosses"]
    assert [memory.get(key).name for key in ("2~2", "4")] == ["Mosses", "Tides"]


def test_a_filter_on_an_id_finds_the_row_of_each_table(memory):
    load(memory, "a.csv", table(NOVELS), "project")
    load(memory, "b.csv", table(GUIDES), "project")

    assert [one.name for one in memory.find("project", ["external_id=2"]).items] == ["Ulysses", "Mosses"]
    assert [one.name for one in memory.find("project", ["external_id=2~2"]).items] == ["Mosses"]


def test_an_undone_or_replaced_import_leaves_its_ids_free(memory):
    memory.undo(load(memory, "a.csv", table(NOVELS), "project").change_id)
    load(memory, "b.csv", table(GUIDES), "project")
    report = load(memory, "b.csv", table(GUIDES), "project", columns={"shelf": "description"})

    assert "replaces_import" in codes(report)
    assert [one.fields["external_id"] for one in memory.find("project").items] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("text", "is_warned"),
    [
        ("day;kg\n05/01/2026;71,5\n06/01/2026;72\n", True),
        ("day,kg\n1/5/26,71.5\n1/6/26,72\n1/7/26,70\n", True),
        ("day,kg\n2026-01-05,71.50\n2026-01-06,72.00\n2026-01-06,72.00\n", False),
        ("day;kg\n07/01/2026;71,5\n08/01/2026;72\n", False),
    ],
)
def test_a_table_that_is_only_spelt_otherwise_is_pointed_out(memory, text, is_warned):
    load(memory, "a.csv", "day,kg\n2026-01-05,71.50\n2026-01-06,72.00\n", "weight")

    assert ("respelt_rows" in codes(load(memory, "b.csv", text, "weight", dry_run=True))) == is_warned
