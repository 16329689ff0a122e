import pytest

RUNS = b"Unnamed: 0,mood,valid_until,Datum,Strecke,km\n0,good,2030-01-01,2024-03-01,River loop,5.2\n1,good,2030-01-01,2024-03-04,Hill road,8.0\n2,bad,2030-01-01,2024-03-09,River loop,5.1\n"  # noqa: E501


def test_a_table_gets_a_name_its_main_date_and_no_row_numbers(memory):
    memory.import_file("runs.csv", "run", content=RUNS)
    assert memory.review.get("run").left_out == ["Unnamed: 0"]
    memory.review.approve("run")
    schema = memory.schemas.show("run").definition
    assert list(schema.fields)[:2] == [schema.name_field, "datum"] == ["strecke", "datum"]
    assert sorted(one.name for one in memory.find("run").items) == ["Hill road", "River loop", "River loop"]
    assert memory.review.pending(entity_type="run", kind="field").total == 0
    memory.store({"entity_type": "run", "Strecke": "Hill road", "Datum": "2024-04-01"})
    assert memory.find("run").total == 4


def test_rows_without_words_are_named_by_their_date(memory):
    memory.import_file(
        "w.csv", "weight", content=b"index,day,kg\n1,2024-03-01,70.5\n2,2024-03-02,70.1\n3,2024-03-03,70\n"
    )
    memory.review.approve("weight")
    assert sorted(one.name for one in memory.find("weight").items) == ["2024-03-01", "2024-03-02", "2024-03-03"]


@pytest.mark.parametrize(("edits", "fields"), [({}, set()), ({"name": "row"}, {"row"})])
def test_row_numbers_of_a_known_type_are_left_out_unless_they_are_given_a_name(memory, edits, fields):
    memory.import_file("p.csv", "project", content=b"Unnamed: 0,name\n0,Roof\n1,Shed\n")
    before, [card] = set(memory.schemas.show("project").definition.fields), memory.review.pending().items
    assert card.left_out == ["Unnamed: 0"]
    assert memory.review.preview(card.id, **edits).converted == 2 * len(fields)
    receipt = memory.review.approve(card.id, **edits)
    assert (set(memory.schemas.show("project").definition.fields) - before, memory.review.pending().total) == (
        fields,
        0,
    )
    memory.undo(receipt.change_id)
    assert memory.review.pending().total == 1


def test_a_name_that_is_a_list_names_nothing(memory):
    memory.store({"entity_type": "duo", "name": ["Ana", "Bo"]})
    memory.review.approve("duo")
    assert memory.schemas.show("duo").definition.name_field is None


def test_a_later_stage_does_not_tell_a_thing_from_itself(memory, write, settle):
    write("order", {"name": "Desk", "placed_on": "2026-03-02", "shipped_on": "2026-03-09"})
    write("order", {"name": "Lamp", "placed_on": "2026-04-01"}, {"name": "Sofa", "placed_on": "2026-04-20"})
    settle()
    write("order", {"name": "Lamp", "shipped_on": "2026-04-06"}, {"name": "Sofa", "placed_on": "2026-05-11"})
    assert sorted(one.name for one in memory.find("order").items) == ["Desk", "Lamp", "Sofa", "Sofa"]
