import pytest

from neotoma_core import NeotomaError

PEOPLE = b'Full Name,E-mail,Job Title,Shoe Size\nAna,ana@example.com,CTO,38\n"Bo",bo@example.com,"Pilot\nand more",44\n'


@pytest.fixture
def people(tmp_path):
    (tmp_path / "people.csv").write_bytes(PEOPLE)
    return tmp_path / "people.csv"


def test_value_traces_to_its_lines_in_the_file_even_after_the_file_is_gone(memory, people):
    report = memory.import_file(people, "contact")
    people.unlink()
    assert (report.created, report.preserved) == (2, {"Shoe Size": 2})
    [observation] = memory.why("Bo", "role").observations
    assert str(observation.source) == "people.csv, row 3"
    assert memory.excerpt(observation.id, context=0).lines == ['"Bo",bo@example.com,"Pilot', 'and more",44']


def test_same_bytes_change_nothing_under_any_name(memory, people):
    memory.import_file(people, "contact")
    memory.store({"entity_type": "contact", "name": "Ana", "role": "CEO"})
    again = memory.import_file("copy.csv", "contact", content=PEOPLE)
    assert (again.created, again.updated, again.skipped, again.repeated) == (0, 0, 2, True)
    assert memory.changes().total == 2
    assert memory.get("Ana").fields["role"] == "CEO"


def test_dry_run_lists_the_values_that_would_change_and_stores_nothing(memory, put, people):
    put("contact", name="Ana", role="Engineer")
    report = memory.import_file(people, "contact", dry_run=True)
    assert (report.change_id, report.created, report.updated) == (None, 1, 1)
    assert [(one.entity_name, one.before, one.after) for one in report.overwrites] == [("Ana", "Engineer", "CTO")]
    assert (memory.changes().total, memory.find("contact").total) == (1, 1)


def test_file_dated_in_the_past_does_not_override_a_newer_fact(memory, put, people):
    put("contact", name="Ana", role="CEO")
    memory.import_file(people, "contact", as_of="2020-01-01")
    assert [memory.get("Ana", at=at).fields["role"] for at in ("2021", None)] == ["CTO", "CEO"]


def test_counts_add_up_and_each_bad_row_is_named(memory):
    lines = ['{"title": "A"}', '{"title": "A"}', "{broken", '{"title": "B", "observed_at": "2999-01-01"}']
    lines += ['{"title": "C", "entity_id": "ent_0000000000000000"}', '{"title": "A", "status": "done"}']
    report = memory.import_file("tasks.jsonl", "task", content="\n".join(lines).encode())
    assert (report.total, report.created, report.updated, report.skipped, report.unchanged) == (6, 1, 1, 4, 1)
    assert sorted(problem.line for problem in report.problems) == [3, 4, 5]


def test_record_can_name_one_that_comes_later_in_the_file(memory):
    content = (
        b'{"entity_type": "transaction", "amount": 5, "counterparty": "Ana"}\n{"entity_type": "contact", "name": "Ana"}'
    )
    memory.import_file("mixed.jsonl", content=content)
    assert memory.find("transaction", linked_to="Ana").total == 1


def test_interrupted_import_stores_nothing(memory):
    def interrupt(done, total):
        if done > 2_500:
            raise KeyboardInterrupt

    content = ("title\n" + "".join(f"Task {n}\n" for n in range(4_000))).encode()
    with pytest.raises(KeyboardInterrupt):
        memory.import_file("many.csv", "task", content=content, progress=interrupt)
    assert (memory.find("task").total, memory.changes().total) == (0, 0)


@pytest.mark.parametrize("name", ["missing.csv", "nul\0.csv"])
def test_path_that_is_no_file_is_refused(memory, tmp_path, name):
    with pytest.raises(NeotomaError, match="Name a"):
        memory.import_file(f"{tmp_path}/{name}", "task")


def test_type_that_looks_like_a_slip_is_pointed_out(memory, people):
    assert "If you meant contact" in memory.import_file(people, "contacts").warnings[-1]
