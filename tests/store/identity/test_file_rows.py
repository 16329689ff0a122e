import pytest

from neotoma_core.store.write.identity.file_rows import FileRows

RENT = "title,due_date,status\n" + "".join(f"Pay the gym,2026-0{month}-01,open\n" for month in (3, 4, 5))
HEAD, PILOT, NURSE = "name,company,role\n", "Sam Lund,Skyways,Pilot\n", "Sam Lund,Elm Clinic,Nurse\n"
COOK = "Sam Lund,Canteen,Cook\n"


@pytest.fixture
def load(memory, tmp_path):
    def run(entity_type, text):
        path = tmp_path / "table.csv"
        path.write_text(text)
        return memory.import_file(path, entity_type=entity_type)

    return run


def held(memory, entity_type, field):
    items = memory.find(entity_type, limit=500).items
    return {one.id: (one.fields | one.preserved).get(field) for one in items}


def test_rows_with_one_name_and_three_dates_are_three(memory, load):
    load("run", "name,date,km\nMorning run,2026-05-01,5\nMorning run,2026-05-02,5\nMorning run,2026-05-04,7\n")
    assert memory.find("run").total == 3
    assert not [card for card in memory.review.pending().items if card.kind == "duplicate"]


def test_open_tasks_with_one_title_keep_their_due_dates(memory, load):
    report = load("task", RENT)
    assert sorted(held(memory, "task", "due_date").values()) == ["2026-03-01", "2026-04-01", "2026-05-01"]
    assert report.matched_by_name == 0
    assert not [card for card in memory.review.pending().items if card.kind == "duplicate"]


def test_namesakes_that_disagree_stay_two_and_are_queued(memory, load):
    load("contact", HEAD + PILOT + "Sam Lund,Skyways,Captain\n")
    assert sorted(held(memory, "contact", "role").values()) == ["Captain", "Pilot"]
    assert [card.kind for card in memory.review.pending().items] == ["duplicate"]


def test_an_unknown_column_keeps_rows_apart(memory, load):
    load("contact", "name,shoe size\nSam Lund,39\nSam Lund,44\n")
    assert memory.find("contact").total == 2


def test_rows_that_agree_are_joined_and_reported(memory, load):
    report = load("contact", "name,role,phone\nSam Lund,Pilot,+4930111111\nSam Lund,,+4930222222\n")
    [sam] = memory.find("contact").items
    assert len(sam.fields["phone"]) == 2
    assert (report.matched_by_name, [(one.place, one.entity_id) for one in report.name_matches]) == (
        1,
        [("row 3", sam.id)],
    )


def test_a_change_log_is_one_entity(memory, load):
    log = "name,role,observed_at\nSam Lund,Pilot,2024-01-01\nSam Lund,Captain,2025-01-01\n"
    load("contact", log)
    load("contact", log + "Sam Lund,Instructor,2026-01-01\n")
    assert list(held(memory, "contact", "role").values()) == ["Instructor"]


@pytest.mark.parametrize("rows", [(PILOT, NURSE, COOK), (COOK, NURSE, PILOT), (NURSE, COOK, PILOT)])
@pytest.mark.parametrize("first", [PILOT, PILOT + NURSE])
def test_a_grown_file_adds_only_its_new_namesakes(memory, load, first, rows):
    load("contact", HEAD + first)
    before = held(memory, "contact", "role")
    load("contact", HEAD + "".join(rows))
    after = held(memory, "contact", "role")
    assert before.items() <= after.items()
    assert sorted(after.values()) == ["Cook", "Nurse", "Pilot"]


def test_a_changed_row_finds_its_own_namesake(memory, load):
    load("contact", HEAD + PILOT + NURSE)
    before = held(memory, "contact", "role")
    load("contact", HEAD + COOK + "Sam Lund,Elm Clinic,Matron\n" + "Sam Lund,Skyways,Captain\n")
    after = held(memory, "contact", "role")
    assert {before[one]: after[one] for one in before} == {"Pilot": "Captain", "Nurse": "Matron"}
    assert len(after) == 3


def test_a_row_finds_its_entity_after_an_agent_changed_it(memory, agent, load):
    load("contact", HEAD + PILOT + NURSE)
    pilot = memory.find("contact", where=["role=Pilot"]).items[0].id
    agent.store([{"entity_id": pilot, "role": "Farmer", "company": "Hill Farm"}])
    assert load("contact", HEAD + PILOT + NURSE + COOK).created == 1


def test_a_rolling_export_does_not_overwrite_the_row_that_it_dropped(memory, load):
    load("task", RENT)
    load("task", RENT.replace("03-01", "06-01").replace("04-01,open", "04-01,done"))
    assert sorted(held(memory, "task", "due_date").values()) == [f"2026-0{month}-01" for month in (3, 4, 5, 6)]
    assert [one.fields["due_date"] for one in memory.find("task", where=["status=done"]).items] == ["2026-04-01"]


def test_rows_that_the_owner_merged_stay_one(memory, load):
    load("contact", HEAD + PILOT + NURSE)
    memory.merge(*held(memory, "contact", "role"))
    assert load("contact", HEAD + PILOT + NURSE + COOK).created == 1
    assert memory.find("contact").total == 2


def test_a_deleted_namesake_does_not_come_back(memory, load):
    load("contact", HEAD + PILOT + NURSE)
    memory.delete(memory.find("contact", where=["role=Pilot"]).items[0].id)
    load("contact", HEAD + PILOT + NURSE + COOK)
    assert sorted(held(memory, "contact", "role").values()) == ["Cook", "Nurse"]


@pytest.mark.parametrize("entity_type", ["drink", "contact"])
def test_a_crowd_of_namesakes_grows_by_its_new_rows(memory, load, entity_type):
    rows = [f"Flat white,{number}\n" for number in range(70)]
    load(entity_type, "name,cup\n" + "".join(rows[:60]))
    assert load(entity_type, "name,cup\n" + "".join(reversed(rows))).created == 10
    assert sorted(map(int, held(memory, entity_type, "cup").values())) == list(range(70))


def test_rows_that_an_earlier_release_joined_are_not_added_again(memory, load, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(FileRows, "arranged", lambda self, rows: iter(rows))
        load("task", RENT)
    [(first, due)] = held(memory, "task", "due_date").items()
    assert load("task", RENT + "Pay the gym,2026-06-01,open\n").created == 1
    assert held(memory, "task", "due_date")[first] == due
